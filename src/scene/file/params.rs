//! A cloth's parameters in a scene.

use super::keys::{KeyedParams, allow_in_keys};
use super::knob::{ANY, keys, read_rows};
use super::node::{Data, Node, Parsed};
use super::solid::read_solid_params;
use crate::desc::{ClothParams, Fabric, Method, RegionParams, Rope, SelfCollision, Solid, Table, Takers, UnityCloth};

pub(super) const CLOTH: Takers = Takers::SHEET.union(Takers::NEURAL);

/// Those that are no row of the parameter table.
pub(super) const OWN_KEYS: &[&str] = &[
    "neural",
    "elements",
    "pattern",
    "edge_length",
    "grain",
    "pattern_scale",
    "name",
    "mesh",
    "grid",
    "cache",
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
    "pins",
    "strokes",
    "regions",
    "merge_distance",
    "max_distance",
    "backstop",
    "mass",
    "stiffness",
    "bending_stiffness",
    "fabric",
    "unity",
    "virtual_pattern",
];

pub(super) const ROPE_KEYS: [&str; 15] = [
    "name",
    "mesh",
    "points",
    "spacing",
    "check_size",
    "scale",
    "rotate",
    "translate",
    "keys",
    "color",
    "fade",
    "collides_with",
    "pin",
    "pins",
    "strokes",
];

/// Those that say where a region or a set of fibres lies.
pub(super) const SELECTING_KEYS: [&str; 8] = ["group", "node", "panel", "material", "primitive", "box", "top", "map"];

fn cloth_keys() -> impl Iterator<Item = &'static str> {
    OWN_KEYS.iter().copied().chain(keys::<ClothParams>(CLOTH))
}

/// The maps that can change while it runs. A solid's `stiffness` is its modulus.
pub(crate) fn live_maps(object: &Node) -> &'static [&'static str] {
    let all = &["max_distance", "mass", "collides", "backstop", "stiffness"];
    &all[..if object.is_rope() { 3 } else { 5 - usize::from(object.is_solid()) }]
}

/// The entries of a cloth, a solid or a rope that its parameters are read from.
pub(crate) fn parameter_keys(object: &Node) -> Vec<&'static str> {
    if object.is_rope() {
        keys::<ClothParams>(Takers::ROPE).chain(keys::<Rope>(ANY)).collect()
    } else if object.is_solid() {
        keys::<ClothParams>(Takers::SOLID).chain(keys::<Solid>(ANY)).chain(["fiber", "regions"]).collect()
    } else {
        keys::<ClothParams>(CLOTH).chain(["fabric", "unity", "virtual_pattern", "regions"]).collect()
    }
}

pub(super) fn read_params(object: &Node, solver: Option<&Node>) -> Parsed<ClothParams> {
    let mut params = if object.is_rope() {
        read_rope_params(object, solver)?
    } else if object.is_solid() {
        read_solid_params(object, solver)?
    } else {
        read_cloth_params(object, solver)?
    };
    for region in object.parts_of("regions") {
        params.regions.push(read_region(region, object.is_solid())?);
    }
    Ok(params)
}

fn read_region(node: &Node, is_solid: bool) -> Parsed<RegionParams> {
    let (taker, own): (_, &[&str]) =
        if is_solid { (Takers::SOLID, &[]) } else { (Takers::SHEET, &["fabric", "grain", "color"]) };
    let own = || keys::<RegionParams>(taker).chain(own.iter().copied());
    node.allow(own().chain(SELECTING_KEYS).chain(["name", "keys"]))?;
    allow_in_keys(node, own().filter(|key| !["grain", "color"].contains(key)))?;
    let mut region = RegionParams { fabric: node.read("fabric", fabric)?, ..RegionParams::default() };
    read_rows(taker, node, &mut region)?;
    let checked = region.check_rows().and_then(|()| region.fabric.iter().try_for_each(Fabric::check_rows));
    checked.map(|()| region).map_err(|error| node.blame(error))
}

fn read_rope_params(node: &Node, solver: Option<&Node>) -> Parsed<ClothParams> {
    node.allow(ROPE_KEYS.into_iter().chain(parameter_keys(node)).chain(live_maps(node).iter().copied()))?;
    let mut params = read_common(Takers::ROPE, node, solver)?;
    read_rows(ANY, node, &mut params.rope)?;
    params.check().map(|()| params).map_err(|error| node.blame(error))
}

/// Whether a network poses it, with no hand-over to the solver.
pub(crate) fn is_only_inferred(cloth: &Node) -> bool {
    cloth.get("neural").is_some() && cloth.get("fade").is_none()
}

/// Unity's numbers come first, then `[solver]`, then the cloth's own keys.
fn read_cloth_params(cloth: &Node, solver: Option<&Node>) -> Parsed<ClothParams> {
    cloth.allow(cloth_keys())?;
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

/// For a solid, a rope or bones, which have one method whatever `[solver]` says.
pub(crate) fn read_common(taker: Takers, node: &Node, solver: Option<&Node>) -> Parsed<ClothParams> {
    let mut params = ClothParams::default();
    if taker != Takers::BONES {
        (params.self_collision, params.thickness) = (SelfCollision::Surfaces, 0.0);
    }
    read_solver(solver, &mut params)?;
    read_own(taker, node, ClothParams { method: Method::GaussSeidel, ..params })
}

pub(crate) fn read_dynamics(character: &Node, solver: Option<&Node>) -> Parsed<(ClothParams, KeyedParams)> {
    let node = character.get("dynamics").cloned().unwrap_or_else(|| character.emptied());
    let (names, read) =
        (Vec::from_iter(keys::<ClothParams>(Takers::BONES)), |node: &Node| read_common(Takers::BONES, node, solver));
    node.allow(names.iter().copied().chain(["keys"]))?;
    allow_in_keys(&node, names.iter().copied())?;
    Ok((read(&node)?, KeyedParams::read(&node, &names, read)?))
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

/// A sheet's preset, and those of its regions.
pub(super) fn presets_of(object: &Node) -> Vec<Option<&'static str>> {
    let named = |table: &Node| {
        let name = table.get("fabric").map(|own| own.get("preset").unwrap_or(own))?.text().ok()?;
        Fabric::PRESETS.iter().map(|preset| preset.0).find(|preset| *preset == name)
    };
    let own = named(object).or((!object.is_solid()).then_some(Fabric::PRESETS[0].0));
    [own].into_iter().chain(object.parts_of("regions").iter().map(named)).collect()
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
