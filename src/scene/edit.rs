//! Changing a scene by changing its text, so that saving keeps the author's layout and comments.

use std::collections::HashMap;

use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, TableLike, Value};
use toml_parser::lexer::TokenKind;

use super::assets::Assets;
use super::knob::{Knob, Setting, knobs};
use super::node::Node;
use super::settings::{FOG, Settings, WORLD};
use super::wind::WIND;
use super::{Scene, params, solid};
use crate::formats::FileError;

/// A table of a scene. Cloths and colliders are numbered in file order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Section {
    /// The keys at the top.
    World,
    /// The first `[[wind]]`.
    Wind,
    /// `[fog]`.
    Fog,
    /// `[camera]`.
    Camera,
    /// A `[[cloth]]`, or after those a `[[solid]]`.
    Cloth(usize),
    /// A cloth's `fabric`.
    Fabric(usize),
    /// A `[[collider]]`.
    Collider(usize),
    /// A solid's `fiber`.
    Fiber(usize),
    /// A character's `dynamics`.
    Dynamics(usize),
}

/// The shortest decimal that reads back as the same f32.
pub(super) fn decimal(number: f32) -> Value {
    number.to_string().parse::<f64>().unwrap_or(number.into()).into()
}

pub(super) fn to_toml(setting: &Setting) -> Option<Value> {
    Some(match setting {
        Setting::Absent => return None,
        Setting::Flag(flag) => (*flag).into(),
        Setting::Number(number) => decimal(*number),
        Setting::Count(count) => i64::from(*count).into(),
        Setting::Vector(vector) => Array::from_iter(vector.to_array().map(decimal)).into(),
        Setting::Name(name) => name.into(),
        Setting::Numbers(numbers) => Array::from_iter(numbers.iter().copied().map(decimal)).into(),
        Setting::Counts(counts) => Array::from_iter(counts.iter().copied().map(i64::from)).into(),
    })
}

/// A scene of these `[[tables]]`.
pub(super) fn document_of<'a>(tables: impl IntoIterator<Item = (&'a str, Table)>) -> DocumentMut {
    let mut document = DocumentMut::new();
    document["version"] = toml_edit::value(1);
    for (key, table) in tables {
        let all = document.entry(key).or_insert(toml_edit::array());
        all.as_array_of_tables_mut().into_iter().for_each(|all| all.push(table.clone()));
    }
    document
}

/// Keeps the spaces round the old value, and the comment after it.
fn replace(item: &mut Item, mut value: Value) {
    if let Some(old) = item.as_value() {
        *value.decor_mut() = old.decor().clone();
    }
    *item = Item::Value(value);
}

fn comments(text: &str) -> impl Iterator<Item = &str> {
    let tokens = toml_parser::Source::new(text).lex().filter(|token| token.kind() == TokenKind::Comment);
    tokens.map(|token| &text[token.span().start()..token.span().end()])
}

/// An edit takes with it the comments inside what it replaces or removes. They are put back above the changed line.
fn with_comments_of(old: &str, mut new: String) -> String {
    let mut kept = HashMap::<&str, i32>::new();
    comments(&new).for_each(|comment| *kept.entry(comment).or_default() += 1);
    let mut is_lost = |comment| *kept.entry(comment).and_modify(|left| *left -= 1).or_insert(-1) < 0;
    let lost: String = comments(old).filter(|comment| is_lost(*comment)).flat_map(|comment| [comment, "\n"]).collect();
    let same_lines = new.split_inclusive('\n').zip(old.split_inclusive('\n')).take_while(|(new, old)| new == old);
    new.insert_str(same_lines.map(|(line, _)| line.len()).sum(), &lost);
    new
}

/// The section's table, which is added if a scene may lack it.
fn table_of(document: &mut DocumentMut, section: Section) -> Option<&mut dyn TableLike> {
    let (key, index) = match section {
        Section::World => return Some(document.as_table_mut()),
        Section::Fog | Section::Camera => {
            return document
                .entry(if section == Section::Fog { "fog" } else { "camera" })
                .or_insert(toml_edit::table())
                .as_table_like_mut();
        }
        Section::Wind => {
            document.entry("wind").or_insert(Item::ArrayOfTables(ArrayOfTables::from_iter([Table::new()])));
            ("wind", 0)
        }
        Section::Cloth(index) | Section::Fabric(index) | Section::Fiber(index) => {
            let cloths = (0..)
                .take_while(|&cloth: &usize| document.get("cloth").and_then(|all| all.get(cloth)).is_some())
                .count();
            index.checked_sub(cloths).map_or(("cloth", index), |solid| ("solid", solid))
        }
        Section::Dynamics(index) => ("character", index),
        Section::Collider(index) => ("collider", index),
    };
    let table = document.get_mut(key)?.get_mut(index)?.as_table_like_mut()?;
    let inner = match section {
        Section::Fabric(_) => "fabric",
        Section::Fiber(_) => "fiber",
        Section::Dynamics(_) => "dynamics",
        _ => return Some(table),
    };
    let fabric = table.entry(inner).or_insert(toml_edit::value(InlineTable::new()));
    if let Some(preset) = fabric.as_str().map(|preset| InlineTable::from_iter([("preset", preset)])) {
        replace(fabric, preset.into());
    }
    fabric.as_table_like_mut()
}

impl Scene {
    /// The section's keys that [`Playback::set`](super::Playback::set) can change, with their values. Empty for fog that
    /// the scene does not have.
    pub fn knobs(&self, section: Section) -> Vec<Knob> {
        let settings = &self.settings;
        let of_cloth = |index: usize| settings.params.get(index).cloned();
        let is_solid = |index: usize| self.cloths.get(index).is_some_and(|cloth| cloth.shape.tetrahedron_count() > 0);
        // All of a cloth's, or only those of motion and some more.
        let common = |own: crate::ClothParams, only: Option<&[&str]>| {
            let all = [params::SOLVER, params::SELF_COLLISION, params::CLOTH]
                .into_iter()
                .flat_map(|fields| knobs(fields, own.clone()));
            all.filter(|knob| {
                only.is_none_or(|more| more.contains(&knob.key) || params::MOTION_KEYS.contains(&knob.key))
            })
            .collect::<Vec<_>>()
        };
        let found = match section {
            Section::World => Some(knobs(WORLD, settings.environment)),
            Section::Wind => Some(knobs(WIND, settings.first_wind)),
            Section::Fog => settings.fog.clone().map(|fog| knobs(FOG, fog)),
            Section::Cloth(index) if is_solid(index) => of_cloth(index)
                .map(|own| [knobs(solid::SOLID, own.clone()), common(own, Some(&solid::SHARED_KEYS))].concat()),
            Section::Cloth(index) => of_cloth(index).map(|own| {
                let neural = if self.cloths[index].shape.network.is_some() { params::NEURAL } else { &[] };
                [knobs(neural, own.clone()), knobs(params::MODEL, own.clone()), common(own, None)].concat()
            }),
            Section::Fabric(index) => {
                of_cloth(index).filter(|_| !is_solid(index)).map(|own| knobs(params::FABRIC, own.fabric))
            }
            Section::Fiber(index) => {
                of_cloth(index).filter(|_| is_solid(index)).map(|own| knobs(solid::FIBER, own.solid.fiber))
            }
            Section::Dynamics(index) => {
                self.characters.get(index).and_then(|character| character.bones.as_ref()).map(|_| {
                    let own = &settings.dynamics[index];
                    [knobs(params::BONES, own.clone()), common(own.clone(), Some(&[]))].concat()
                })
            }
            Section::Camera | Section::Collider(_) => None,
        };
        found.unwrap_or_default()
    }

    pub(super) fn document(&self) -> Result<DocumentMut, FileError> {
        self.text.parse().map_err(|error| FileError::new(&self.path, error))
    }

    /// The scene with one key changed. Keys that would need another mesh are refused.
    pub(super) fn with(&self, section: Section, key: &str, setting: &Setting) -> Result<Self, FileError> {
        let live = match section {
            Section::World => key == "fog" && *setting == Setting::Absent,
            Section::Cloth(_) => ["fabric", "pin", "max_distance"].contains(&key),
            _ => true,
        };
        let mut document = self.document()?;
        let table =
            table_of(&mut document, section).filter(|_| live || self.knobs(section).iter().any(|knob| knob.key == key));
        let table = table.ok_or_else(|| {
            FileError::new(
                &self.path,
                format!("`{key}` of {section:?} cannot change while the scene runs; edit the file"),
            )
        })?;
        match to_toml(setting) {
            Some(value) => replace(table.entry(key).or_insert(Item::None), value),
            None => _ = table.remove(key),
        }
        let text = with_comments_of(&self.text, document.to_string());
        let root = Node::parse(&text, &self.path)?;
        let mut scene = Self { settings: Settings::read(&root)?, text, ..self.clone() };
        if let (Section::Cloth(index), "pin" | "max_distance") = (section, key) {
            scene.cloths[index].read_anchors(root.simulated()?[index], &Assets::new(&self.inputs, &self.path))?;
        }
        scene.check_names(&root).map(|()| scene)
    }
}
