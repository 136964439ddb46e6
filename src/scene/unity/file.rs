//! The objects of a Unity scene or prefab, in drapery's axes.

use std::path::Path;

use glam::{Mat4, Quat, Vec3};
use yaml_rust2::{Yaml, YamlLoader};

use crate::formats::{FileError, Inputs};

/// Transforms nest no deeper than this unless the file has a cycle.
const MAX_DEPTH: usize = 1000;
const MAX_INDENT: usize = 200;

pub(super) struct Object {
    pub id: i64,
    pub class: String,
    line: usize,
    text: String,
}

/// An object's fields. Objects are parsed only when needed: the rest of a scene need not be valid YAML.
pub(super) struct Fields<'a> {
    pub yaml: Yaml,
    path: &'a Path,
    line: usize,
}

pub(super) struct File<'a> {
    path: &'a Path,
    pub objects: Vec<Object>,
}

pub(super) fn number(yaml: &Yaml) -> Option<f32> {
    match yaml {
        Yaml::Integer(value) => Some(*value as f32),
        Yaml::Real(text) | Yaml::String(text) => text.parse().ok().filter(|value: &f32| !value.is_nan()),
        _ => None,
    }
}

/// The object that a `{fileID: …}` names, unless it is null.
pub(super) fn reference(yaml: &Yaml) -> Option<i64> {
    yaml["fileID"].as_i64().filter(|&id| id != 0)
}

impl Fields<'_> {
    pub fn error(&self, problem: impl std::fmt::Display) -> FileError {
        FileError::at(self.path, self.line, problem)
    }

    fn parts<const N: usize>(&self, key: &str, names: [&str; N]) -> Result<Option<[f32; N]>, FileError> {
        let value = &self.yaml[key];
        if value.is_badvalue() {
            return Ok(None);
        }
        let parts = names
            .map(|name| number(if name.is_empty() { value } else { &value[name] }).filter(|part| part.is_finite()));
        parts
            .iter()
            .all(Option::is_some)
            .then(|| Some(parts.map(Option::unwrap_or_default)))
            .ok_or_else(|| self.error(format!("this object's {key} is not a number")))
    }

    pub fn number(&self, key: &str, default: f32) -> Result<f32, FileError> {
        Ok(self.parts(key, [""])?.map_or(default, |[value]| value))
    }

    /// Unity is left-handed; like its own importers, we negate x.
    pub fn vector(&self, key: &str) -> Result<Vec3, FileError> {
        Ok(self.parts(key, ["x", "y", "z"])?.map_or(Vec3::ZERO, |[x, y, z]| Vec3::new(0.0 - x, y, z)))
    }
}

impl<'a> File<'a> {
    pub fn open(inputs: &Inputs, path: &'a Path) -> Result<Self, FileError> {
        let mut objects: Vec<Object> = Vec::new();
        for (text, line) in inputs.text(path)?.lines().zip(1..) {
            if let Some(header) = text.strip_prefix("--- !u!") {
                let id = header.split_whitespace().find_map(|word| word.strip_prefix('&')?.parse().ok());
                objects.push(Object { id: id.unwrap_or(0), class: String::new(), line, text: String::new() });
            } else if let Some(object) =
                objects.last_mut().filter(|_| !text.trim().is_empty() && !text.trim().starts_with('#'))
            {
                if object.class.is_empty() {
                    object.class = text.trim().trim_end_matches(':').into();
                }
                object.text.extend([&text.replace('\t', "  "), "\n"]);
            }
        }
        if objects.is_empty() {
            return Err(FileError::new(
                path,
                "is not a Unity scene or prefab as text; set Asset Serialization to Force Text and save it again",
            ));
        }
        Ok(Self { path, objects })
    }

    pub fn fields(&self, object: &Object) -> Result<Fields<'a>, FileError> {
        let malformed = |error: yaml_rust2::ScanError| {
            FileError::at(
                self.path,
                object.line + error.marker().line(),
                format!("is not valid YAML: {}", error.info()),
            )
        };
        // Unity writes no aliases, and nested ones can ask for any amount of memory.
        if object
            .text
            .split([' ', '[', '{', ','])
            .any(|word| word.starts_with('*') && object.text.contains(&word.trim().replace('*', "&")))
        {
            return Err(FileError::at(
                self.path,
                object.line,
                "has a YAML alias, which Unity does not write; save it again from Unity",
            ));
        }
        // The parser bounds the nesting of brackets, but not that of lists and indents.
        let depth = |line: &str| line.len() - line.trim_start_matches([' ', '-', '?', ':']).len();
        if object.text.lines().any(|line| depth(line) > MAX_INDENT) {
            return Err(FileError::at(
                self.path,
                object.line,
                format!("is indented past the limit of {MAX_INDENT} columns; save it again from Unity"),
            ));
        }
        let documents = YamlLoader::load_from_str(&object.text).map_err(malformed)?;
        Ok(Fields {
            yaml: documents.first().map_or(Yaml::BadValue, |root| root[object.class.as_str()].clone()),
            path: self.path,
            line: object.line,
        })
    }

    pub fn get(&self, id: Option<i64>) -> Result<Option<Fields<'a>>, FileError> {
        self.objects.iter().find(|object| Some(object.id) == id).map(|object| self.fields(object)).transpose()
    }

    /// The component of this class on the same game object.
    pub fn sibling(&self, of: &Fields, class: &str) -> Result<Option<Fields<'a>>, FileError> {
        let Some(owner) = reference(&of.yaml["m_GameObject"]) else { return Ok(None) };
        for object in
            self.objects.iter().filter(|object| object.class == class && object.text.contains(&owner.to_string()))
        {
            let fields = self.fields(object)?;
            if reference(&fields.yaml["m_GameObject"]) == Some(owner) {
                return Ok(Some(fields));
            }
        }
        Ok(None)
    }

    /// Whether a component is enabled, on a game object that is active, as are all above it.
    pub fn is_live(&self, component: &Fields) -> Result<bool, FileError> {
        let is_active = |part: &Fields| match self.get(reference(&part.yaml["m_GameObject"]))? {
            Some(owner) => owner.number("m_IsActive", 1.0).map(|active| active != 0.0),
            None => Ok(true),
        };
        let mut is_live = component.number("m_Enabled", 1.0)? != 0.0 && is_active(component)?;
        for transform in self.transforms(component)? {
            is_live &= is_active(&transform)?;
        }
        Ok(is_live)
    }

    /// A component's transform, and then each one above it.
    fn transforms(&self, component: &Fields) -> Result<Vec<Fields<'a>>, FileError> {
        let (mut all, mut next) = (Vec::new(), self.sibling(component, "Transform")?);
        for _ in 0..MAX_DEPTH {
            let Some(transform) = next else { return Ok(all) };
            next = self.get(reference(&transform.yaml["m_Father"]))?;
            all.push(transform);
        }
        Err(component.error("this object's transform is its own ancestor"))
    }

    /// From a component's space to the world.
    pub fn world_matrix(&self, component: &Fields) -> Result<Mat4, FileError> {
        let mut matrix = Mat4::IDENTITY;
        for transform in self.transforms(component)? {
            let [x, y, z, w] =
                transform.parts("m_LocalRotation", ["x", "y", "z", "w"])?.unwrap_or([0.0, 0.0, 0.0, 1.0]);
            let rotation = Quat::from_vec4(glam::vec4(x, -y, -z, w).normalize_or(glam::Vec4::W));
            let scale = transform.parts("m_LocalScale", ["x", "y", "z"])?.map_or(Vec3::ONE, Vec3::from);
            matrix =
                Mat4::from_scale_rotation_translation(scale, rotation, transform.vector("m_LocalPosition")?) * matrix;
        }
        Ok(matrix)
    }
}
