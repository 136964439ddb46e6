//! A cloth's parameters in a scene.

use super::knob::{Field, Fields, keys, read_fields};
use super::node::{Data, Node, Parsed};
use crate::desc::{ClothParams, Fabric, Method, Model, SelfCollision, Stretch, UnityCloth};

const METHODS: [Method; 3] = [Method::GaussSeidel, Method::Jacobi, Method::Projective];
const MODELS: [Model; 5] = [
    Model::Links,
    Model::Woven,
    Model::Stretch(Stretch::ScaleInvariant),
    Model::Stretch(Stretch::Linear),
    Model::Stretch(Stretch::Nonlinear),
];

const SELF_COLLISIONS: [SelfCollision; 3] = [SelfCollision::Off, SelfCollision::Particles, SelfCollision::Surfaces];
const SELF_COLLISION_NAMES: &[&str] = &["off", "particles", "surfaces"];

/// Only for the viewer's control: the file may also say `true` or `false`, so it is read apart.
pub(crate) const SELF_COLLISION: &Fields<ClothParams> = &[(
    "self_collision",
    Field::Name(
        SELF_COLLISION_NAMES,
        |p| p.self_collision as usize,
        |p, index| p.self_collision = SELF_COLLISIONS[index],
    ),
)];

/// These can also stand in `[solver]`, for every cloth.
pub(crate) const SOLVER: &Fields<ClothParams> = &[
    ("frequency", Field::Optional(|p| &mut p.frequency, 60.0..=9600.0, 600.0)),
    (
        "method",
        Field::Name(
            &["gauss-seidel", "jacobi", "projective"],
            |p| p.method as usize,
            |p, index| p.method = METHODS[index],
        ),
    ),
    ("iterations", Field::Count(|p| &mut p.iterations, 1.0..=16.0)),
];

pub(crate) const MODEL: &Fields<ClothParams> = &[(
    "model",
    Field::Name(
        &["links", "woven", "stretch", "stretch-linear", "stretch-nonlinear"],
        |p| MODELS.iter().position(|model| *model == p.model).unwrap_or(0),
        |p, index| p.model = MODELS[index],
    ),
)];

pub(crate) const NEURAL: &Fields<ClothParams> = &[("motion_scale", Field::Number(|p| &mut p.motion_scale, 0.0..=3.0))];

/// Of a character's `dynamics`.
pub(crate) const BONES: &Fields<ClothParams> = &[("stiffness", Field::Number(|p| &mut p.bone_stiffness, 0.0..=4.0))];

/// The keys of [`SOLVER`] and [`CLOTH`] that solids and bones have too.
pub(crate) const MOTION_KEYS: [&str; 19] = [
    "frequency",
    "iterations",
    "damping",
    "thickness",
    "friction",
    "continuous_collision",
    "gravity_scale",
    "acceleration",
    "random_acceleration",
    "seed",
    "world_velocity_scale",
    "world_acceleration_scale",
    "angular_velocity_scale",
    "angular_acceleration_scale",
    "frame_drag",
    "teleport_distance",
    "teleport_angle",
    "sleep_speed",
    "paused",
];

pub(crate) const CLOTH: &Fields<ClothParams> = &[
    ("rest_scale", Field::Number(|p| &mut p.rest_scale, 0.5..=2.0)),
    ("pressure", Field::Number(|p| &mut p.pressure, 0.0..=200.0)),
    ("damping", Field::Number(|p| &mut p.damping, 0.0..=20.0)),
    ("thickness", Field::Number(|p| &mut p.thickness, 0.0..=0.05)),
    ("friction", Field::Optional(|p| &mut p.friction, 0.0..=2.0, 0.4)),
    ("tethers", Field::Flag(|p| &mut p.tethers)),
    ("virtual_particles", Field::Flag(|p| &mut p.virtual_particles)),
    ("continuous_collision", Field::Flag(|p| &mut p.continuous_collision)),
    ("collision_mass_scale", Field::Number(|p| &mut p.collision_mass_scale, 0.0..=1e6)),
    ("cloth_distance", Field::Optional(|p| &mut p.cloth_distance, 0.001..=0.1, 0.01)),
    ("cloth_stiffness", Field::Number(|p| &mut p.cloth_stiffness, 0.0..=1.0)),
    ("cloth_friction", Field::Number(|p| &mut p.cloth_friction, 0.0..=2.0)),
    ("layer", Field::Count(|p| &mut p.layer, 0.0..=8.0)),
    ("gravity_scale", Field::Number(|p| &mut p.gravity_scale, 0.0..=4.0)),
    ("acceleration", Field::Vector(|p| &mut p.acceleration)),
    ("random_acceleration", Field::Vector(|p| &mut p.random_acceleration)),
    ("seed", Field::Count(|p| &mut p.seed, 0.0..=100.0)),
    ("velocity", Field::Vector(|p| &mut p.initial_velocity)),
    ("world_velocity_scale", Field::Number(|p| &mut p.world_velocity_scale.linear, 0.0..=1.0)),
    ("world_acceleration_scale", Field::Number(|p| &mut p.world_acceleration_scale.linear, 0.0..=1.0)),
    ("angular_velocity_scale", Field::Number(|p| &mut p.world_velocity_scale.angular, 0.0..=1.0)),
    ("angular_acceleration_scale", Field::Number(|p| &mut p.world_acceleration_scale.angular, 0.0..=1.0)),
    ("frame_drag", Field::Number(|p| &mut p.frame_drag, 0.0..=20.0)),
    ("teleport_distance", Field::Optional(|p| &mut p.teleport_distance, 0.1..=50.0, 5.0)),
    ("teleport_angle", Field::Optional(|p| &mut p.teleport_angle, 1.0..=180.0, 135.0)),
    ("sleep_speed", Field::Optional(|p| &mut p.sleep_speed, 0.0..=0.5, 0.002)),
    ("colliders_move_pins", Field::Flag(|p| &mut p.colliders_move_pins)),
    ("scale_distances", Field::Flag(|p| &mut p.scale_distances)),
    ("paused", Field::Flag(|p| &mut p.paused)),
];

pub(crate) const FABRIC: &Fields<Fabric> = &[
    ("density", Field::Number(|f| &mut f.density, 0.01..=2.0)),
    ("warp", Field::Number(|f| &mut f.warp, 1.0..=1e5)),
    ("weft", Field::Number(|f| &mut f.weft, 1.0..=1e5)),
    ("shear", Field::Number(|f| &mut f.shear, 0.1..=1e4)),
    ("bending", Field::Number(|f| &mut f.bending, 1e-7..=1e-2)),
    ("viscosity", Field::Number(|f| &mut f.viscosity, 0.0..=0.01)),
    ("strain_limit", Field::Number(|f| &mut f.strain_limit, 0.0..=1.0)),
    ("drag", Field::Number(|f| &mut f.drag, 0.0..=4.0)),
    ("lift", Field::Optional(|f| &mut f.lift, 0.0..=4.0, 1.17)),
];

pub(crate) const UNITY: &Fields<UnityCloth> = &[
    ("stretching_stiffness", Field::Number(|u| &mut u.stretching_stiffness, 0.0..=1.0)),
    ("bending_stiffness", Field::Number(|u| &mut u.bending_stiffness, 0.0..=1.0)),
    ("use_tethers", Field::Flag(|u| &mut u.use_tethers)),
    ("use_gravity", Field::Flag(|u| &mut u.use_gravity)),
    ("damping", Field::Number(|u| &mut u.damping, 0.0..=1.0)),
    ("external_acceleration", Field::Vector(|u| &mut u.external_acceleration)),
    ("random_acceleration", Field::Vector(|u| &mut u.random_acceleration)),
    ("world_velocity_scale", Field::Number(|u| &mut u.world_velocity_scale, 0.0..=1.0)),
    ("world_acceleration_scale", Field::Number(|u| &mut u.world_acceleration_scale, 0.0..=1.0)),
    ("friction", Field::Number(|u| &mut u.friction, 0.0..=1.0)),
    ("collision_mass_scale", Field::Number(|u| &mut u.collision_mass_scale, 0.0..=100.0)),
    ("use_continuous_collision", Field::Flag(|u| &mut u.use_continuous_collision)),
    ("use_virtual_particles", Field::Flag(|u| &mut u.use_virtual_particles)),
    ("solver_frequency", Field::Number(|u| &mut u.solver_frequency, 30.0..=1200.0)),
    ("self_collision_distance", Field::Number(|u| &mut u.self_collision_distance, 0.0..=1.0)),
    ("self_collision_stiffness", Field::Number(|u| &mut u.self_collision_stiffness, 0.0..=1.0)),
    ("sleep_threshold", Field::Number(|u| &mut u.sleep_threshold, 0.0..=1.0)),
];

const OWN_KEYS: [&str; 24] = [
    "neural",
    "elements",
    "pattern",
    "edge_length",
    "grain",
    "pattern_scale",
    "name",
    "mesh",
    "grid",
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
];

pub(crate) fn cloth_keys() -> impl Iterator<Item = &'static str> {
    OWN_KEYS.into_iter().chain(keys(SOLVER)).chain(keys(CLOTH)).chain(keys(MODEL)).chain(keys(NEURAL)).chain([
        "fabric",
        "unity",
        "virtual_pattern",
        "self_collision",
    ])
}

/// Unity's numbers come first, then `[solver]`, then the cloth's own keys.
pub(crate) fn read_cloth_params(cloth: &Node, solver: Option<&Node>) -> Parsed<ClothParams> {
    let mut params = ClothParams::default();
    if cloth.get("pattern").or(cloth.get("pattern_scale")).is_some() {
        params.model = Model::Woven;
    }
    if let Some(node) = cloth.get("unity") {
        let mut unity = UnityCloth::default();
        node.allow(keys(UNITY))?;
        read_fields(UNITY, node, &mut unity)?;
        params = ClothParams::from_unity(&unity).map_err(|error| node.blame(error))?;
    }
    read_solver(solver, &mut params)?;
    read_fields(MODEL, cloth, &mut params)?;
    read_fields(NEURAL, cloth, &mut params)?;
    if let Some(node) = cloth.get("fabric") {
        (params.fabric, params.convergence) = (fabric(node)?, None);
    }
    read_own(cloth, params)
}

fn read_solver(solver: Option<&Node>, params: &mut ClothParams) -> Parsed<()> {
    let Some(solver) = solver else { return Ok(()) };
    solver.allow(keys(SOLVER))?;
    read_fields(SOLVER, solver, params)?;
    ClothParams { model: Model::Links, ..params.clone() }.check().map_err(|error| solver.blame(error))
}

/// For a solid or bones, which have one method whatever `[solver]` says.
pub(crate) fn read_common(node: &Node, solver: Option<&Node>) -> Parsed<ClothParams> {
    let mut params = ClothParams::default();
    read_solver(solver, &mut params)?;
    read_own(node, ClothParams { method: Method::GaussSeidel, ..params })
}

pub(crate) fn read_dynamics(character: &Node, solver: Option<&Node>) -> Parsed<ClothParams> {
    let Some(node) = character.get("dynamics") else { return read_common(&character.emptied(), solver) };
    node.allow(keys(BONES).chain(MOTION_KEYS))?;
    let mut params = read_common(node, solver)?;
    read_fields(BONES, node, &mut params)?;
    params.check().map(|()| params).map_err(|error| node.blame(error))
}

fn read_own(cloth: &Node, mut params: ClothParams) -> Parsed<ClothParams> {
    // The angular scales follow the linear ones unless they have keys of their own.
    for (key, scale) in [
        ("world_velocity_scale", &mut params.world_velocity_scale),
        ("world_acceleration_scale", &mut params.world_acceleration_scale),
    ] {
        scale.angular = cloth.read(key, Node::number)?.unwrap_or(scale.angular);
    }
    read_fields(SOLVER, cloth, &mut params)?;
    read_fields(CLOTH, cloth, &mut params)?;
    if let Some(node) = cloth.get("virtual_pattern") {
        params.virtual_pattern = node.list(Node::vector)?;
    }

    if let Some(node) = cloth.get("self_collision") {
        params.self_collision = match node.data {
            Data::Flag(on) => {
                if on {
                    SelfCollision::Surfaces
                } else {
                    SelfCollision::Off
                }
            }
            _ => SELF_COLLISIONS[node.choice(SELF_COLLISION_NAMES)?],
        };
    }
    params.check().map(|()| params).map_err(|error| cloth.blame(error))
}

fn fabric(node: &Node) -> Parsed<Fabric> {
    let names: Vec<&str> = Fabric::PRESETS.iter().map(|preset| preset.0).collect();
    let preset = |name: &Node| Ok(Fabric::PRESETS[name.choice(&names)?].1);
    if matches!(node.data, Data::Text(_)) {
        return preset(node);
    }
    node.allow(keys(FABRIC).chain(["preset", "stretch"]))?;
    let mut fabric = node.read("preset", preset)?.unwrap_or_default();
    if let Some(stretch) = node.read("stretch", Node::number)? {
        (fabric.warp, fabric.weft) = (stretch, stretch);
        // A preset's limit belongs to the preset's own stiffness.
        fabric.strain_limit = f32::INFINITY;
    }
    read_fields(FABRIC, node, &mut fabric)?;
    Ok(fabric)
}
