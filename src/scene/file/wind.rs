//! `[[wind]]`.

use glam::Vec3;

use super::knob::{keys, read_rows};
use super::node::{Node, Parsed};
use crate::animation::euler_rotation;
use crate::desc::{Area, AreaWind, Environment, Table, Takers};

const AREA_KEYS: [&str; 3] = ["area", "outflow", "falloff"];

fn read_area(node: &Node) -> Parsed<Area> {
    node.allow(["shape", "center", "radius", "size", "rotate"])?;
    let vector = |key| node.read(key, Node::vector).map(Option::unwrap_or_default);
    let is_box = node
        .read("shape", |shape| shape.choice(&["sphere", "box"]))?
        .map_or(node.get("size").is_some(), |shape| shape == 1);
    if is_box {
        node.allow(["shape", "center", "size", "rotate"])?;
        return Ok(Area::Box {
            center: vector("center")?,
            size: node.require("size")?.vector()?,
            rotation: euler_rotation(vector("rotate")?),
        });
    }
    node.allow(["shape", "center", "radius"])?;
    Ok(Area::Sphere { center: vector("center")?, radius: node.require("radius")?.number()? })
}

/// Adds the winds that blow everywhere to `sum`. Returns the first wind's own keys, and the winds that have an area.
pub(crate) fn read_winds(nodes: &[Node], sum: &mut Environment) -> Parsed<(Environment, Vec<AreaWind>)> {
    let (mut first, mut gusts, mut areas) = (None, 0.0, Vec::new());
    for node in nodes {
        let mut wind = Environment::default();
        node.allow(keys::<Environment>(Takers::WIND).chain(AREA_KEYS))?;
        read_rows(Takers::WIND, node, &mut wind)?;
        wind.check_rows().map_err(|error| node.blame(error))?;
        first.get_or_insert(wind);
        if AREA_KEYS.iter().all(|key| node.get(key).is_none()) {
            (sum.wind, gusts) = (sum.wind + wind.wind, gusts + wind.gusts());
            continue;
        }
        let plain = AreaWind::new(read_area(node.require("area")?)?, Vec3::ZERO);
        let area = AreaWind {
            velocity: wind.wind,
            turbulence: wind.turbulence,
            outflow: node.read("outflow", Node::number)?.unwrap_or(plain.outflow),
            falloff: node.read("falloff", Node::number)?.unwrap_or(plain.falloff),
            ..plain
        };
        area.check().map_err(|error| node.blame(error))?;
        areas.push(area);
    }
    sum.turbulence = (gusts / sum.wind.length().max(1e-9)).min(10.0);
    Ok((first.unwrap_or_default(), areas))
}
