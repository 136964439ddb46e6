//! A cloth's parameters in a scene.

use super::knob::{ANY, keys, read_rows};
use super::node::{Data, Node, Parsed};
use crate::desc::{ClothParams, Fabric, Method, SelfCollision, Takers, UnityCloth};

const CLOTH: Takers = Takers::SHEET.union(Takers::NEURAL);

/// Those that are no row of the parameter table.
const OWN_KEYS: &[&str] = &[
    "neural",
    "elements",
    "pattern",
    "edge_length",
    "grain",
    "pattern_scale",
    "name",
    "mesh",
    "grid",
    "weld",
    "check_size",
    "scale",
    "rotate",
    "translate",
    "keys",
    "proxy",
    "character",
    "color",
    "fade",
    "collides_with",
    "collides",
    "pin",
    "max_distance",
    "backstop",
    "mass",
    "stiffness",
    "bending_stiffness",
    "fabric",
    "unity",
    "virtual_pattern",
];

pub(crate) fn cloth_keys() -> impl Iterator<Item = &'static str> {
    OWN_KEYS.iter().copied().chain(keys::<ClothParams>(CLOTH))
}

/// Whether a network poses it, with no hand-over to the solver.
pub(crate) fn is_only_inferred(cloth: &Node) -> bool {
    cloth.get("neural").is_some() && cloth.get("fade").is_none()
}

/// Unity's numbers come first, then `[solver]`, then the cloth's own keys.
pub(crate) fn read_cloth_params(cloth: &Node, solver: Option<&Node>) -> Parsed<ClothParams> {
    let mut params = ClothParams::default();
    if !is_only_inferred(cloth) {
        params.self_collision = SelfCollision::Surfaces;
    }
    if let Some(node) = cloth.get("unity") {
        let mut unity = UnityCloth::default();
        node.allow(keys::<UnityCloth>(ANY))?;
        read_rows(ANY, node, &mut unity)?;
        params = ClothParams::from_unity(&unity).map_err(|error| node.blame(error))?;
    }
    read_solver(solver, &mut params)?;
    if let Some(node) = cloth.get("fabric") {
        (params.fabric, params.convergence) = (fabric(node)?, None);
    }
    if let Some(node) = cloth.get("virtual_pattern") {
        params.virtual_pattern = node.list(Node::vector)?;
    }
    read_own(CLOTH, cloth, params)
}

fn read_solver(solver: Option<&Node>, params: &mut ClothParams) -> Parsed<()> {
    // A scene is as a bake has it, wherever it runs; and its keys say where it jumps.
    (params.real_time, params.teleport_distance, params.teleport_angle) = (false, None, None);
    let Some(solver) = solver else { return Ok(()) };
    solver.allow(keys::<ClothParams>(Takers::SOLVER))?;
    read_rows(Takers::SOLVER, solver, params)?;
    params.check().map_err(|error| solver.blame(error))
}

/// For a solid or bones, which have one method whatever `[solver]` says.
pub(crate) fn read_common(taker: Takers, node: &Node, solver: Option<&Node>) -> Parsed<ClothParams> {
    let mut params = ClothParams::default();
    if taker == Takers::SOLID {
        (params.self_collision, params.thickness) = (SelfCollision::Surfaces, 0.0);
    }
    read_solver(solver, &mut params)?;
    read_own(taker, node, ClothParams { method: Method::GaussSeidel, ..params })
}

pub(crate) fn read_dynamics(character: &Node, solver: Option<&Node>) -> Parsed<ClothParams> {
    let Some(node) = character.get("dynamics") else { return read_common(Takers::BONES, &character.emptied(), solver) };
    node.allow(keys::<ClothParams>(Takers::BONES))?;
    read_common(Takers::BONES, node, solver)
}

fn read_own(takers: Takers, cloth: &Node, mut params: ClothParams) -> Parsed<ClothParams> {
    // The angular scales follow the linear ones unless they have keys of their own.
    for (key, scale) in [
        ("world_velocity_scale", &mut params.world_velocity_scale),
        ("world_acceleration_scale", &mut params.world_acceleration_scale),
    ] {
        scale.angular = cloth.read(key, Node::number)?.unwrap_or(scale.angular);
    }
    params.damping_brakes_flight |= cloth.get("damping").is_some();
    read_rows(takers, cloth, &mut params)?;
    params.check().map(|()| params).map_err(|error| cloth.blame(error))
}

fn fabric(node: &Node) -> Parsed<Fabric> {
    let names: Vec<&str> = Fabric::PRESETS.iter().map(|preset| preset.0).collect();
    let preset = |name: &Node| Ok(Fabric::PRESETS[name.choice(&names)?].1);
    if matches!(node.data, Data::Text(_)) {
        return preset(node);
    }
    node.allow(keys::<Fabric>(ANY).chain(["preset", "stretch"]))?;
    let mut fabric = node.read("preset", preset)?.unwrap_or_default();
    if let Some(stretch) = node.read("stretch", Node::number)? {
        (fabric.warp, fabric.weft) = (stretch, stretch);
        // A preset's limit belongs to the preset's own stiffness.
        fabric.strain_limit = f32::INFINITY;
    }
    read_rows(ANY, node, &mut fabric)?;
    Ok(fabric)
}
