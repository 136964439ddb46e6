//! Objects that belong to an instance of a prefab. The file holds only what the instance changes, which always includes
//! its root's name and place. The rest is in the prefab's own file.

use std::collections::BTreeSet;

use yaml_rust2::Yaml;

use super::{Fields, File, reference};
use crate::formats::FileError;

pub(super) struct Instance<'a> {
    id: Option<i64>,
    fields: Fields<'a>,
}

/// What Unity 2018.3 renamed.
fn either<'a>(fields: &'a Fields, keys: [&str; 2]) -> &'a Yaml {
    keys.map(|key| &fields.yaml[key]).into_iter().find(|value| !value.is_badvalue()).unwrap_or(&Yaml::BadValue)
}

fn source_link<'a>(stripped: &'a Fields) -> &'a Yaml {
    either(stripped, ["m_CorrespondingSourceObject", "m_PrefabParentObject"])
}

/// The object of the prefab that a stripped one stands for.
pub(super) fn source_of(stripped: &Fields) -> Option<i64> {
    reference(source_link(stripped))
}

fn instance_id(stripped: &Fields) -> Option<i64> {
    reference(either(stripped, ["m_PrefabInstance", "m_PrefabInternal"]))
}

/// Sets a value at a path such as `m_LocalPosition.x`.
fn put(fields: &mut Yaml, path: &str, value: Yaml) {
    if let Yaml::Hash(entries) = fields {
        match path.split_once('.') {
            Some((key, part)) if !part.contains('.') => {
                put(entries.entry(Yaml::String(key.into())).or_insert(Yaml::Hash(Default::default())), part, value)
            }
            _ => _ = entries.insert(Yaml::String(path.into()), value),
        }
    }
}

impl<'a> Instance<'a> {
    /// The object that each changes, its property and its value.
    fn changes(&self) -> impl Iterator<Item = (Option<i64>, &str, &Yaml)> {
        let all = self.fields.yaml["m_Modification"]["m_Modifications"].as_vec().into_iter().flatten();
        all.filter_map(|own| Some((reference(&own["target"]), own["propertyPath"].as_str()?, &own["value"])))
    }

    /// The objects for which all of these properties are changed.
    fn with_changed(&self, paths: &[&str]) -> BTreeSet<Option<i64>> {
        let changed = |path: &&str| self.changes().filter(|own| own.1 == *path).map(|own| own.0).collect();
        paths.iter().map(changed).reduce(|a: BTreeSet<_>, b| &a & &b).unwrap_or_default()
    }

    /// Those of an object's fields that the instance changes, over a transform that moves nothing.
    pub fn changes_to(&self, source: Option<i64>) -> Fields<'a> {
        let mut yaml = Yaml::Hash(Default::default());
        for axis in ["x", "y", "z"] {
            put(&mut yaml, &format!("m_LocalRotation.{axis}"), Yaml::String("0".into()));
            put(&mut yaml, &format!("m_LocalScale.{axis}"), Yaml::String("1".into()));
        }
        put(&mut yaml, "m_LocalRotation.w", Yaml::String("1".into()));
        self.changes().filter(|own| own.0 == source).for_each(|(_, path, value)| put(&mut yaml, path, value.clone()));
        Fields { yaml, is_stripped: false, ..self.fields }
    }

    /// The transform of a stripped transform or game object. `None` unless the file shows that it is the prefab's root.
    pub fn root_transform(&self, stripped: &Fields, file: &File) -> Result<Option<Fields<'a>>, FileError> {
        let mut roots = self.with_changed(&["m_LocalPosition.x", "m_LocalPosition.y", "m_LocalPosition.z"]);
        if roots.len() > 1 {
            roots = &roots & &self.with_changed(&["m_RootOrder"]);
        }
        let Some(&root) = roots.first().filter(|_| roots.len() == 1) else { return Ok(None) };
        let mut named = self.with_changed(&["m_Name"]);
        if named.is_empty() {
            for object in file.objects.iter().filter(|object| object.is_stripped && object.class == "GameObject") {
                let fields = file.fields(object)?;
                named.extend((instance_id(&fields) == self.id).then(|| source_of(&fields)));
            }
        }
        if source_of(stripped) != root && named != BTreeSet::from([source_of(stripped)]) {
            return Ok(None);
        }
        let mut transform = self.changes_to(root);
        put(&mut transform.yaml, "m_Father", self.fields.yaml["m_Modification"]["m_TransformParent"].clone());
        Ok(Some(transform))
    }
}

impl<'a> File<'a> {
    pub(super) fn instance_of(&self, stripped: &Fields) -> Result<Instance<'a>, FileError> {
        let (id, missing) =
            (instance_id(stripped), "this object's prefab instance is missing; save it again from Unity");
        Ok(Instance { id, fields: self.get(id)?.ok_or_else(|| stripped.error(missing))? })
    }

    /// For a component that is, or hangs from, a `stripped` object that the file says too little about.
    pub fn needs_prefab(&self, component: &Fields, stripped: &Fields) -> FileError {
        let guid = source_link(stripped)["guid"].as_str().unwrap_or("unknown");
        let object = self.objects.iter().find(|object| object.line == component.line);
        let what = object.map(|object| format!("{} {}", object.class, object.id)).unwrap_or_default();
        let name = self.name(component).ok().flatten().map(|name| format!(" of `{name}`")).unwrap_or_default();
        component.error(format!(
            "the {what}{name} is placed by the prefab with guid {guid}, which is another file; unpack that prefab in \
             Unity and save again"
        ))
    }
}
