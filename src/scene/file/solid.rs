//! The keys that a `[[solid]]` has and a `[[cloth]]` does not.

use std::borrow::Cow;

use super::knob::{ANY, keys, read_rows};
use super::node::{Data, Node, Parsed};
use super::params::{SELECTING_KEYS, read_common};
use crate::desc::{ClothParams, Fiber, Solid, Table, Takers};

pub(super) const OWN_KEYS: [&str; 23] = [
    "name",
    "mesh",
    "surface",
    "check_size",
    "element_size",
    "elements",
    "fiber",
    "scale",
    "rotate",
    "translate",
    "keys",
    "character",
    "color",
    "fade",
    "collides_with",
    "pin",
    "pins",
    "strokes",
    "regions",
    "max_distance",
    "backstop",
    "mass",
    "collides",
];

/// A solid whose `stiffness` is a map has the least of that for its modulus, since that is where fibres can move it.
pub(crate) fn modulus_of_map(map: &Node) -> Parsed<f32> {
    let values = match (map.get("gradient"), map.get("range")) {
        (Some(stops), _) => stops.list(|stop| stop.array(Node::number).map(|[_, value]| value))?,
        (_, Some(range)) => range.list(Node::number)?,
        _ if matches!(map.data, Data::List(_)) => map.list(Node::number)?,
        _ => return map.expected("a number, a list, a `gradient`, or a map with a `range` in pascals"),
    };
    let most = values.iter().copied().fold(0.0, f32::max);
    if !most.is_normal() {
        return map.expected("finite, and above 0 somewhere");
    }
    Ok(values.into_iter().fold(most, f32::min).max(most * 1e-5))
}

pub(super) fn read_solid_params(node: &Node, solver: Option<&Node>) -> Parsed<ClothParams> {
    node.allow(OWN_KEYS.into_iter().chain(keys::<Solid>(ANY)).chain(keys::<ClothParams>(Takers::SOLID)))?;
    let (mut params, mut plain) = (read_common(Takers::SOLID, node, solver)?, Cow::Borrowed(node));
    if let Some(map) = node.get("stiffness").filter(|own| own.is_map()) {
        params.solid.stiffness = modulus_of_map(map)?;
        plain.to_mut().remove("stiffness");
    }
    read_rows(ANY, &plain, &mut params.solid)?;
    if !params.solid.preserve_volume && params.solid.stretch.is_none() {
        return node.require("preserve_volume")?.expected("left out with the `volume` model, which holds nothing else");
    }
    for (place, set) in node.parts_of("fiber").iter().enumerate() {
        set.allow(keys::<Fiber>(ANY).chain(SELECTING_KEYS).chain(["name", "direction", "keys"]))?;
        let mut fiber = Fiber::default();
        read_rows(ANY, set, &mut fiber)?;
        fiber.check_rows().map_err(|error| set.blame(error))?;
        if place == 0 { params.solid.fiber = fiber } else { params.more_fibers.push(fiber) }
    }
    params.check().map(|()| params).map_err(|error| node.blame(error))
}
