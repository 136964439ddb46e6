//! When each of an object's `pins` holds, how hard, and to what.

use super::keys::Keyed;
use super::node::{Node, Parsed};

pub(super) const SET_KEYS: [&str; 10] =
    ["vertices", "group", "box", "top", "from", "until", "strength", "follow", "character", "keys"];

/// What a set of pins follows or an area wind rides on, once the scene has found it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Carrier {
    Collider(usize),
    /// Itself, or one of its joints.
    Character(usize, Option<u16>),
}

#[derive(Clone, Debug)]
pub(crate) struct PinTimes {
    /// Seconds.
    pub from: f64,
    pub until: f64,
    strength: f32,
    keyed: Keyed<f32>,
    /// `None` is the object's own pose.
    pub target: Option<Carrier>,
}

impl PinTimes {
    pub(super) fn read(node: &Node) -> Parsed<Self> {
        node.allow(SET_KEYS)?;
        let time = |key, default| Ok(node.read(key, |own| own.within(0.0, f64::INFINITY))?.unwrap_or(default));
        let (from, until) = (time("from", 0.0)?, time("until", f64::INFINITY)?);
        if until <= from {
            return node.get("until").unwrap_or(node).expected(&format!("later than `from`, which is {from}"));
        }
        let strength = |node: &Node| Ok(node.read("strength", |own| own.within(0.0, 1.0))?.unwrap_or(1.0) as f32);
        Ok(Self {
            from,
            until,
            strength: strength(node)?,
            keyed: Keyed::read_only(node, &["strength"], strength)?,
            target: None,
        })
    }

    /// `None` while it has no hold.
    pub fn strength_at(&self, time: f64) -> Option<f32> {
        (self.from..self.until).contains(&time.max(0.0)).then(|| self.keyed.at(time).unwrap_or(self.strength))
    }
}
