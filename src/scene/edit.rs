//! Changing a scene by changing its text, so that saving keeps the author's layout and comments.

use toml_edit::{ArrayOfTables, DocumentMut, InlineTable, Item, Table, TableLike};

use super::Scene;
use super::file::{ANY, Knob, Node, Setting, Settings, knobs, replace, to_toml, with_comments_of};
use super::objects::Assets;
use crate::cook::Body;
use crate::desc::Takers;
use crate::formats::FileError;

/// A table of a scene. Cloths and colliders are numbered in file order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Section {
    /// The keys at the top.
    World,
    /// The first `[[wind]]`.
    Wind,
    /// `[fog]`, or the first `[[fog]]`.
    Fog,
    /// `[camera]`.
    Camera,
    /// A `[[cloth]]`, or after those a `[[solid]]` and then a `[[rope]]`.
    Cloth(usize),
    /// A cloth's `fabric`.
    Fabric(usize),
    /// A `[[collider]]`.
    Collider(usize),
    /// A solid's `fiber`, or the first of them.
    Fiber(usize),
    /// A character's `dynamics`.
    Dynamics(usize),
}

/// The section's table, which is added if a scene may lack it.
pub(super) fn table_of(document: &mut DocumentMut, section: Section) -> Option<&mut dyn TableLike> {
    let (key, index) = match section {
        Section::World => return Some(document.as_table_mut()),
        Section::Fog if document.get("fog").is_some_and(|fog| !fog.is_table_like()) => ("fog", 0),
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
            let count = |key: &str| {
                (0..).take_while(|&own: &usize| document.get(key).and_then(|all| all.get(own)).is_some()).count()
            };
            let (cloths, solids) = (count("cloth"), count("solid"));
            match index.checked_sub(cloths) {
                None => ("cloth", index),
                Some(later) => later.checked_sub(solids).map_or(("solid", later), |rope| ("rope", rope)),
            }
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
    if fabric.is_table_like() { fabric.as_table_like_mut() } else { fabric.get_mut(0)?.as_table_like_mut() }
}

impl Scene {
    /// The section's keys that [`Playback::set`](super::Playback::set) can change, with their values. Keys that would do
    /// nothing are left out, and so is fog that the scene does not have.
    pub fn knobs(&self, section: Section) -> Vec<Knob> {
        let settings = &self.settings;
        let body = |index: usize| self.cloths.get(index).map(|cloth| &cloth.shape.geometry.body);
        let is_solid = |index: usize| matches!(body(index), Some(Body::Solid(_)));
        let of_sheet = |index: usize| body(index).filter(|body| body.is_sheet()).map(|_| &settings.params[index]);
        let of_solid = |index: usize| settings.params.get(index).filter(|_| is_solid(index));
        let found = match section {
            Section::World => Some(knobs(Takers::WORLD, &settings.world)),
            Section::Wind => {
                Some(knobs(Takers::WIND, &settings.winds.first().map(|wind| wind.set.air).unwrap_or_default()))
            }
            Section::Fog => settings.fog.first().map(|fog| knobs(ANY, &fog.set)),
            Section::Cloth(index) if is_solid(index) => {
                of_solid(index).map(|own| [knobs(ANY, &own.solid), knobs(Takers::SOLID, own)].concat())
            }
            Section::Cloth(index) if matches!(body(index), Some(Body::Rope(_))) => {
                Some([knobs(ANY, &settings.params[index].rope), knobs(Takers::ROPE, &settings.params[index])].concat())
            }
            Section::Cloth(index) => of_sheet(index).map(|own| {
                let neural = if self.cloths[index].shape.network.is_some() { Takers::NEURAL } else { Takers::empty() };
                knobs(Takers::SHEET | neural, own)
            }),
            Section::Fabric(index) => of_sheet(index).map(|own| knobs(ANY, &own.fabric)),
            Section::Fiber(index) => of_solid(index).map(|own| knobs(ANY, &own.solid.fiber)),
            Section::Dynamics(index) => {
                let bones = self.characters.get(index).and_then(|character| character.bones.as_ref());
                bones.map(|_| knobs(Takers::BONES, &settings.params[self.cloths.len() + index]))
            }
            Section::Camera | Section::Collider(_) => None,
        };
        let mut found = found.unwrap_or_default();
        let (object, prefix) = match section {
            Section::Cloth(index) => (index, ""),
            Section::Fabric(index) => (index, "fabric."),
            _ => return found,
        };
        if found.is_empty() {
            return found;
        }
        let idle = self.idle_keys(object);
        if self.has_one_stretch(object)
            && let Some(warp) = found.iter_mut().find(|knob| knob.key == "warp")
        {
            let value = Setting::Number(settings.params[object].fabric.stretch());
            *warp = Knob {
                key: "stretch",
                meaning: "Stiffness against stretch, the same both ways.",
                value,
                ..warp.clone()
            };
            found.retain(|knob| knob.key != "weft");
        }
        found.retain(|knob| !idle.iter().any(|key| key.strip_prefix(prefix) == Some(knob.key)));
        found
    }

    /// Whether changing this key of a cloth changes its pins or maps.
    pub(crate) fn moves_anchors(key: &str) -> bool {
        ["pin", "max_distance", "strokes"].contains(&key)
    }

    pub(super) fn document(&self) -> Result<DocumentMut, FileError> {
        self.text.parse().map_err(|error| FileError::new(&self.path, error))
    }

    /// The scene with one key changed. Keys that would need another mesh are refused.
    pub(crate) fn with(&self, section: Section, key: &str, setting: &Setting) -> Result<Self, FileError> {
        let live = match section {
            Section::World => key == "fog" && *setting == Setting::Absent,
            Section::Cloth(_) => ["fabric", "pin", "max_distance"].contains(&key),
            _ => true,
        };
        let mut document = self.document()?;
        let is_offered = || self.knobs(section).iter().any(|knob| knob.key == key);
        // An idle key is refused further on, with its reason.
        let is_idle = || matches!(section, Section::Cloth(index) if self.idle_keys(index).contains(&key));
        let table = table_of(&mut document, section).filter(|_| live || is_offered() || is_idle());
        // A solid's map of stiffness is cooked into its tetrahedra.
        let table = table
            .filter(|table| key != "stiffness" || table.get(key).is_none_or(|old| old.is_float() || old.is_integer()));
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
        self.with_document(&document, section, key)
    }

    /// Reads again what a change of this key alone can have changed.
    pub(super) fn with_document(&self, document: &DocumentMut, section: Section, key: &str) -> Result<Self, FileError> {
        let text = with_comments_of(&self.text, document.to_string());
        let root = Node::parse(&text, &self.path)?;
        let mut scene = Self { settings: Settings::read(&root)?, text, ..self.clone() };
        if let (Section::Cloth(index), true) = (section, Self::moves_anchors(key)) {
            scene.cloths[index].read_anchors(root.simulated()?[index], &Assets::new(&self.inputs, &self.path))?;
        }
        scene.check_names(&root)?;
        scene.check_idle_keys(&root, false).map(|_| scene)
    }
}
