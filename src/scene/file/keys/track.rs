//! An object's placement, and its `keys`.

use super::{Key, allow_in_keys, keys_of};
use crate::animation::{Ease, Keyframe, NO_KEY, Track, euler_rotation};
use crate::scene::file::node::{Node, Parsed};
use crate::transform::Transform;

pub(crate) const MOTION_KEYS: [&str; 4] = ["translate", "rotate", "scale", "teleport"];

/// The table's `rotate` and `translate`.
pub(crate) fn placement(table: &Node) -> Parsed<Transform> {
    let [translate, rotate] =
        ["translate", "rotate"].map(|key| table.read(key, Node::vector).map(Option::unwrap_or_default));
    Ok(Transform::new(translate?, euler_rotation(rotate?), 1.0))
}

/// What a key leaves out stays as the key before it has it. Keys may also hold those named in `more`.
pub(crate) fn read_track(table: &Node, placement: Transform, more: &[&str]) -> Parsed<Track> {
    allow_in_keys(table, MOTION_KEYS.into_iter().chain(more.iter().copied()))?;
    placement.check().map_err(|error| table.blame(error))?;
    let (mut keys, mut last) = (keys_of(table)?, NO_KEY);
    // Keys that move nothing need not end a step.
    if keys.iter().all(|key| MOTION_KEYS.iter().all(|name| key.value.get(name).is_none())) {
        keys.clear();
    }
    let frame = |Key { time, ease, value: node }: Key<&Node>| {
        let was = last;
        last = Keyframe {
            time,
            ease,
            translate: node.read("translate", Node::vector)?.unwrap_or(last.translate),
            rotate: node.read("rotate", Node::vector)?.unwrap_or(last.rotate),
            scale: node.read("scale", |scale| scale.within(1e-2, 1e2))?.map_or(last.scale, |scale| scale as f32),
            teleport: node.read("teleport", Node::flag)?.unwrap_or(false),
        };
        last.teleport |=
            ease == Ease::Step && (was.translate, was.rotate, was.scale) != (last.translate, last.rotate, last.scale);
        Ok(last)
    };
    Ok(Track::new(placement, keys.into_iter().map(frame).collect::<Parsed<_>>()?))
}
