//! `strokes`: what a brush has done to an object's pins and maps.

use glam::Vec3;

use super::node::{Node, Parsed};
use super::params::live_maps;

pub(super) const STROKE_KEYS: [&str; 7] = ["map", "action", "value", "radius", "strength", "mirror", "points"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Paint,
    /// Towards the mean of the neighbours.
    Smooth,
    /// Back to what the map's own key gives.
    Erase,
}

impl Action {
    pub const ALL: [Self; 3] = [Self::Paint, Self::Smooth, Self::Erase];
    pub const NAMES: [&str; 3] = ["paint", "smooth", "erase"];
}

#[derive(Clone, Debug)]
pub(crate) struct Stroke {
    /// The key of a map, or `pin`.
    pub map: &'static str,
    pub action: Action,
    pub value: f32,
    /// Metres.
    pub radius: f32,
    pub strength: f32,
    /// Whether it is repeated across x = 0.
    pub mirror: bool,
    /// On the mesh at rest, scaled and turned.
    pub points: Vec<Vec3>,
}

/// The keys of an object that strokes can change.
pub(crate) fn paintable(object: &Node) -> Vec<&'static str> {
    let bending = (!object.is_solid() && !object.is_rope()).then_some("bending_stiffness");
    ["pin"].into_iter().chain(live_maps(object).iter().copied()).chain(bending).collect()
}

impl Stroke {
    pub fn read_all(object: &Node) -> Parsed<Vec<Self>> {
        let maps = paintable(object);
        object.parts_of("strokes").iter().map(|node| Self::read(node, &maps)).collect()
    }

    fn read(node: &Node, maps: &[&'static str]) -> Parsed<Self> {
        node.allow(STROKE_KEYS)?;
        let map = maps[node.require("map")?.choice(maps)?];
        let action = Action::ALL[node.read("action", |own| own.choice(&Action::NAMES))?.unwrap_or(0)];
        let (is_pin, mut stray) = (map == "pin", Vec::new());
        stray.extend((is_pin || action != Action::Paint).then_some("value"));
        stray.extend(is_pin.then_some("strength"));
        if let Some(key) = stray.into_iter().find_map(|key| node.get(key)) {
            return Err(key.error(format!("remove `{}`: it does nothing in this stroke", key.key)));
        }
        if is_pin && action == Action::Smooth {
            return node.require("action")?.expected("\"paint\" or \"erase\" for pins");
        }
        let has_value = !is_pin && action == Action::Paint;
        Ok(Self {
            map,
            action,
            value: if has_value { node.require("value")?.within(0.0, 1e6)? as f32 } else { 1.0 },
            radius: node.require("radius")?.within(1e-5, 1e5)? as f32,
            strength: node.read("strength", |own| own.within(0.0, 1.0))?.unwrap_or(1.0) as f32,
            mirror: node.read("mirror", Node::flag)?.unwrap_or(false),
            points: node.require("points")?.list(Node::vector)?,
        })
    }

    #[cfg(feature = "window")]
    pub fn to_table(&self) -> toml_edit::InlineTable {
        use toml_edit::Array;

        use super::document::decimal;
        let (is_pin, mut table) = (self.map == "pin", toml_edit::InlineTable::from_iter([("map", self.map)]));
        match self.action {
            Action::Paint => table.extend((!is_pin).then(|| ("value", decimal(self.value)))),
            other => table.extend([("action", Action::NAMES[other as usize])]),
        }
        table.extend([("radius", decimal(self.radius))]);
        table.extend((!is_pin && self.strength != 1.0).then(|| ("strength", decimal(self.strength))));
        table.extend(self.mirror.then_some(("mirror", true)));
        let point = |at: &Vec3| Array::from_iter(at.to_array().map(|part| decimal((part * 1e4).round() / 1e4)));
        table.extend([("points", Array::from_iter(self.points.iter().map(point)))]);
        table
    }
}
