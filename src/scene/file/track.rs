//! An object's placement, and its `keys`.

use super::node::{Node, Parsed};
use crate::animation::{Keyframe, NO_KEY, Track, euler_rotation};
use crate::transform::Transform;

/// The table's `rotate` and `translate`.
pub(crate) fn placement(table: &Node) -> Parsed<Transform> {
    let [translate, rotate] =
        ["translate", "rotate"].map(|key| table.read(key, Node::vector).map(Option::unwrap_or_default));
    Ok(Transform::new(translate?, euler_rotation(rotate?), 1.0))
}

/// What a key leaves out stays as the key before it has it. Keys may also hold those named in `more`.
pub(crate) fn read_track(table: &Node, placement: Transform, more: &[&str]) -> Parsed<Track> {
    let mut last = Keyframe { time: f64::MIN, ..NO_KEY };
    let mut key = |node: &Node| {
        node.allow(["time", "translate", "rotate", "scale", "teleport"].into_iter().chain(more.iter().copied()))?;
        let time = node.require("time")?.within(-1e9, 1e9)?;
        if time <= last.time {
            return Err(
                node.error("each key's time must be later than the one before; for a jump, use `teleport = true`")
            );
        }
        last = Keyframe {
            time,
            translate: node.read("translate", Node::vector)?.unwrap_or(last.translate),
            rotate: node.read("rotate", Node::vector)?.unwrap_or(last.rotate),
            scale: node.read("scale", |scale| scale.within(1e-2, 1e2))?.map_or(last.scale, |scale| scale as f32),
            teleport: node.read("teleport", Node::flag)?.unwrap_or(false),
        };
        Ok(last)
    };
    placement.check().map_err(|error| table.blame(error))?;
    Ok(Track::new(placement, table.read("keys", |keys| keys.list(&mut key))?.unwrap_or_default()))
}
