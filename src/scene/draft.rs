//! The edits that the viewer makes beyond a single key, and a scene's text before it is read.

use std::path::{Path, PathBuf};

use toml_edit::{Array, DocumentMut, Item, TableLike, Value};

use super::Scene;
use super::edit::{Section, table_of};
use super::file::{Node, Stroke, paintable, replace, with_comments_of};
use super::objects::{Assets, usual_value};
use super::save::Copies;
use crate::formats::{FileError, Inputs};

/// All that is needed to read a scene again.
#[derive(Clone, Debug)]
pub(crate) struct Draft {
    pub path: PathBuf,
    pub text: String,
    pub(super) inputs: Inputs,
    copies: Copies,
    cache_unit: f32,
}

impl Draft {
    /// Opens its files afresh, so it gives what a bake of the saved scene would read.
    pub fn read(&self) -> Result<Scene, FileError> {
        let scene = Scene::read(&self.text, Assets::new(&self.inputs, &self.path), &self.path)?;
        Ok(Scene { copies: self.copies.clone(), cache_unit: self.cache_unit, ..scene })
    }
}

pub(super) fn character_table(document: &mut DocumentMut, index: usize) -> Option<&mut dyn TableLike> {
    document.get_mut("character")?.get_mut(index)?.as_table_like_mut()
}

impl Scene {
    pub(crate) fn draft(&self) -> Draft {
        Draft {
            path: self.path.clone(),
            text: self.text.clone(),
            inputs: self.inputs.clone(),
            copies: self.copies.clone(),
            cache_unit: self.cache_unit,
        }
    }

    pub(super) fn draft_of(&self, document: &DocumentMut) -> Draft {
        Draft { text: with_comments_of(&self.text, document.to_string()), ..self.draft() }
    }

    /// For each character: its name, its clips, and the place of the one that it plays alone.
    pub(crate) fn clips(&self) -> Vec<(String, Vec<String>, Option<usize>)> {
        let document = self.document().unwrap_or_default();
        let of = |index: usize| {
            let character = &self.characters[index];
            let names = Vec::from_iter(character.file.rig.clips().into_iter().map(|clip| clip.0.to_string()));
            let given = document.get("character").and_then(|all| all.get(index)?.get("animation"));
            let by_name = |own: &Item| names.iter().position(|name| Some(&**name) == own.as_str());
            let playing = given.and_then(|own| by_name(own).or(own.as_integer().map(|number| number as usize)));
            (character.name.clone(), names, playing)
        };
        (0..self.characters.len()).map(of).collect()
    }

    /// With a character playing another of its file's clips.
    pub(crate) fn with_clip(&self, character: usize, clip: usize) -> Result<Draft, FileError> {
        let (mut document, names) = (self.document()?, self.clips().swap_remove(character).1);
        let is_plain = !names[clip].is_empty() && !crate::formats::is_motion_file(Path::new(&names[clip]));
        let is_unique = names.iter().filter(|name| **name == names[clip]).count() == 1;
        let value = if is_plain && is_unique { Value::from(&names[clip]) } else { Value::from(clip as i64) };
        if let Some(table) = character_table(&mut document, character) {
            replace(table.entry("animation").or_insert(Item::None), value);
        }
        Ok(self.draft_of(&document))
    }

    /// The maps of a cloth, solid or rope that a stroke would change something with.
    pub(crate) fn paintable(&self, object: usize) -> Vec<&'static str> {
        let Some(cloth) = self.cloths.get(object) else { return Vec::new() };
        let geometry = &cloth.shape.geometry;
        let kind = if geometry.is_rope() {
            "rope"
        } else if geometry.body.is_sheet() {
            "cloth"
        } else {
            "solid"
        };
        let mut maps = Node::parse("", &self.path).map_or(Vec::new(), |root| paintable(&root.renamed(kind)));
        let idle = self.idle_keys(object);
        maps.retain(|map| !idle.contains(map));
        maps
    }

    /// One of those, for each vertex of the object's file.
    pub(crate) fn map(&self, object: usize, map: &str) -> Vec<f32> {
        let (cloth, maps) = (&self.cloths[object], self.cloths[object].shape.maps());
        let mut values = match map {
            "max_distance" => maps.max_distance.clone(),
            "backstop" => maps.backstop.clone(),
            "mass" => maps.mass.clone(),
            "stiffness" => maps.stiffness.clone(),
            "collides" => maps.collides.clone(),
            "bending_stiffness" => cloth.bending.clone(),
            _ => Vec::new(),
        };
        values.resize(cloth.file.mesh.positions.len(), usual_value(map));
        if map == "pin" {
            let pins = std::collections::HashSet::<&u32>::from_iter(cloth.shape.pins());
            (0..).zip(&mut values).for_each(|(vertex, own)| *own = pins.contains(&cloth.file.original(vertex)).into());
        }
        values
    }

    pub(crate) fn with_stroke(&self, object: usize, stroke: &Stroke) -> Result<Self, FileError> {
        let (mut document, section) = (self.document()?, Section::Cloth(object));
        if let Some(table) = table_of(&mut document, section) {
            let strokes = table.entry("strokes").or_insert(Item::None);
            let mut list = match std::mem::take(strokes).into_value() {
                Ok(Value::Array(list)) => list,
                other => Array::from_iter(other),
            };
            list.push_formatted(Value::from(stroke.to_table()).decorated("\n    ", ""));
            list.set_trailing_comma(true);
            list.set_trailing("\n");
            *strokes = toml_edit::value(list);
        }
        self.with_document(&document, section, "strokes")
    }
}
