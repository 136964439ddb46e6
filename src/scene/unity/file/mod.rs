//! The objects of a Unity scene or prefab, in drapery's axes.

mod prefabs;

use std::collections::HashMap;
use std::path::Path;

use glam::{Mat4, Quat, Vec3};
use yaml_rust2::parser::{Event, MarkedEventReceiver, Parser};
use yaml_rust2::scanner::{Marker, TScalarStyle};
use yaml_rust2::{Yaml, YamlLoader};

use self::prefabs::source_of;
use crate::formats::{FileError, Inputs};

/// Transforms nest no deeper than this unless the file has a cycle.
const MAX_DEPTH: usize = 1000;
const MAX_INDENT: usize = 200;

pub(super) struct Object {
    pub id: i64,
    pub class: String,
    /// Whether it only stands for an object of a prefab, and has none of its fields.
    pub is_stripped: bool,
    line: usize,
    text: String,
}

/// An object's fields. Objects are parsed only when needed: the rest of a scene need not be valid YAML.
pub(super) struct Fields<'a> {
    pub yaml: Yaml,
    pub is_stripped: bool,
    path: &'a Path,
    pub line: usize,
}

pub(super) struct File<'a> {
    path: &'a Path,
    pub objects: Vec<Object>,
    /// Places in `objects`: by their id, and of each game object's components.
    places: HashMap<i64, usize>,
    components: HashMap<i64, Vec<usize>>,
}

/// Loads every value as text, since Unity does not quote a name such as `01` or `true`.
#[derive(Default)]
struct TextLoader {
    loader: YamlLoader,
    /// Unity writes none, and nested ones can ask for any amount of memory.
    has_alias: bool,
}

impl MarkedEventReceiver for TextLoader {
    fn on_event(&mut self, event: Event, mark: Marker) {
        self.has_alias |= matches!(event, Event::Alias(_));
        match event {
            _ if self.has_alias => {}
            Event::Scalar(text, ..) => {
                self.loader.on_event(Event::Scalar(text, TScalarStyle::SingleQuoted, 0, None), mark)
            }
            event => self.loader.on_event(event, mark),
        }
    }
}

pub(super) fn number(yaml: &Yaml) -> Option<f32> {
    yaml.as_str()?.parse().ok().filter(|value: &f32| !value.is_nan())
}

/// The object that a `{fileID: …}` names, unless it is null.
pub(super) fn reference(yaml: &Yaml) -> Option<i64> {
    yaml["fileID"].as_str()?.parse().ok().filter(|&id| id != 0)
}

/// The game object of a component, found without parsing it.
fn owner_in(text: &str) -> Option<i64> {
    let id = text.split_once("m_GameObject:")?.1.split_once("fileID:")?.1;
    id.split([',', '}', '\n']).next()?.trim().parse().ok()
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
                let is_stripped = header.split_whitespace().any(|word| word == "stripped");
                objects.push(Object {
                    id: id.unwrap_or(0),
                    class: String::new(),
                    is_stripped,
                    line,
                    text: String::new(),
                });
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
        let (mut places, mut components) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        for (place, object) in objects.iter().enumerate() {
            places.entry(object.id).or_insert(place);
            owner_in(&object.text).into_iter().for_each(|owner| components.entry(owner).or_default().push(place));
        }
        Ok(Self { path, objects, places, components })
    }

    pub fn fields(&self, object: &Object) -> Result<Fields<'a>, FileError> {
        let malformed = |error: yaml_rust2::ScanError| {
            FileError::at(
                self.path,
                object.line + error.marker().line(),
                format!("is not valid YAML: {}", error.info()),
            )
        };
        // The parser bounds the nesting of brackets, but not that of lists and indents.
        let depth = |line: &str| line.len() - line.trim_start_matches([' ', '-', '?', ':']).len();
        if object.text.lines().any(|line| depth(line) > MAX_INDENT) {
            return Err(FileError::at(
                self.path,
                object.line,
                format!("is indented past the limit of {MAX_INDENT} columns; save it again from Unity"),
            ));
        }
        let mut loaded = TextLoader::default();
        Parser::new_from_str(&object.text).load(&mut loaded, true).map_err(malformed)?;
        let Some(root) = loaded.loader.documents().first().filter(|_| !loaded.has_alias) else {
            let problem = "has a YAML alias or a repeated key, which Unity does not write; save it again from Unity";
            return Err(FileError::at(self.path, object.line, problem));
        };
        let yaml = root[object.class.as_str()].clone();
        Ok(Fields { yaml, is_stripped: object.is_stripped, path: self.path, line: object.line })
    }

    pub fn get(&self, id: Option<i64>) -> Result<Option<Fields<'a>>, FileError> {
        id.and_then(|id| self.places.get(&id)).map(|&place| self.fields(&self.objects[place])).transpose()
    }

    /// The component of this class on the same game object.
    pub fn sibling(&self, of: &Fields, class: &str) -> Result<Option<Fields<'a>>, FileError> {
        let places = reference(&of.yaml["m_GameObject"]).and_then(|owner| self.components.get(&owner));
        let mut components = places.into_iter().flatten().map(|&place| &self.objects[place]);
        components.find(|object| object.class.ends_with(class)).map(|object| self.fields(object)).transpose()
    }

    /// A component's game object, with what its prefab instance changes if it is a prefab's.
    fn owner(&self, component: &Fields) -> Result<Option<Fields<'a>>, FileError> {
        match self.get(reference(&component.yaml["m_GameObject"]))? {
            Some(owner) if owner.is_stripped => Ok(Some(self.instance_of(&owner)?.changes_to(source_of(&owner)))),
            owner => Ok(owner),
        }
    }

    /// Of a component's game object.
    pub fn name(&self, component: &Fields) -> Result<Option<String>, FileError> {
        let name = self.owner(component)?.and_then(|owner| owner.yaml["m_Name"].as_str().map(String::from));
        Ok(name.filter(|name| !name.is_empty()))
    }

    /// Whether a component is enabled, on a game object that is active, as are all above it.
    pub fn is_live(&self, component: &Fields) -> Result<bool, FileError> {
        let is_active = |part: &Fields| match self.owner(part)? {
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
    pub fn transforms(&self, component: &Fields) -> Result<Vec<Fields<'a>>, FileError> {
        let of_prefab = self.get(reference(&component.yaml["m_GameObject"]))?.filter(|owner| owner.is_stripped);
        let (mut all, mut next) = (Vec::new(), self.sibling(component, "Transform")?.or(of_prefab));
        for _ in 0..MAX_DEPTH {
            let Some(mut transform) = next else { return Ok(all) };
            if transform.is_stripped {
                let root = self.instance_of(&transform)?.root_transform(&transform, self)?;
                transform = root.ok_or_else(|| self.needs_prefab(component, &transform))?;
            }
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
