//! The parts of a scene that need no files and no cooking, and so can be read again after every edit.

use glam::Vec3;

use super::collider::SceneCollider;
use super::fog::SceneFog;
use super::keys::{Keyed, KeyedParams};
use super::knob::{keys, read_rows};
use super::node::{Data, Node, Parsed};
use super::params::{parameter_keys, presets_of, read_dynamics, read_params};
use super::pins::PinTimes;
use super::wind::{SceneWind, add_winds};
use crate::desc::{ClothParams, Environment, Table, Takers};
use crate::render::Camera;

pub(super) const VERSION: u32 = 2;
pub(super) const ROOT_KEYS: [&str; 17] = [
    "version",
    "fps",
    "frames",
    "preroll",
    "ground",
    "solver",
    "cloth",
    "train",
    "solid",
    "rope",
    "keys",
    "collider",
    "character",
    "attachment",
    "wind",
    "camera",
    "fog",
];
pub(super) const CAMERA_KEYS: [&str; 3] = ["eye", "target", "fov"];
/// From a camera's target to its eye.
const USUAL_OUTLOOK: Vec3 = Vec3::new(2.0, 1.0, 3.0);
pub(crate) const MAX_FRAMES: u32 = 10_000_000;
/// Seconds.
const MAX_PREROLL: f64 = 60.0;
pub(crate) const TRAIN_KEYS: [&str; 13] = [
    "cloth",
    "clips",
    "morphs",
    "steps",
    "seed",
    "batch",
    "learning_rate",
    "width",
    "components",
    "weight_smoothing",
    "rest_smoothing",
    "max_stretch",
    "max_spin",
];

#[derive(Clone, Copy, Debug)]
pub(crate) enum Ground {
    Chosen,
    None,
    At(f32),
}

#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub fps: f64,
    pub frames: u32,
    /// Seconds.
    pub preroll: f64,
    /// With no wind. These are as they are set, and have their keys beside them.
    pub world: Environment,
    pub keyed_world: Keyed<Environment>,
    pub winds: Vec<SceneWind>,
    /// For each cloth, solid and rope; and after those for each character's bones.
    pub params: Vec<ClothParams>,
    pub keyed_params: Vec<KeyedParams>,
    /// For each cloth, solid and rope: the preset that it looks like, and then any that each of its regions names.
    pub presets: Vec<Vec<Option<&'static str>>>,
    /// For each cloth, solid and rope.
    pub pins: Vec<Vec<PinTimes>>,
    pub colliders: Vec<SceneCollider>,
    pub camera: Option<Camera>,
    pub keyed_camera: Keyed<Camera>,
    pub follow: Option<String>,
    pub ground: Ground,
    pub fog: Vec<SceneFog>,
}

impl Settings {
    pub fn read(root: &Node) -> Parsed<Self> {
        if let Some(version) = root.get("version")
            && !(1..=VERSION).contains(&version.count()?)
        {
            return version.expected(&format!("from 1 to {VERSION}; a scene of a later version needs a later drapery"));
        }
        root.allow(ROOT_KEYS.into_iter().chain(keys::<Environment>(Takers::WORLD)))?;
        root.read("train", |node| node.allow(TRAIN_KEYS))?;
        let world = read_world(root)?;
        let winds: Vec<SceneWind> = root.tables("wind")?.iter().map(SceneWind::read).collect::<Parsed<_>>()?;
        add_winds(world, winds.iter().map(|wind| wind.set)).0.check_rows().map_err(|error| root.blame(error))?;
        let ground = |node: &Node| match node.data {
            Data::Flag(false) => Ok(Ground::None),
            _ => Ok(Ground::At(node.within(-1e7, 1e7)? as f32)),
        };
        let frames = |node: &Node| node.within(0.0, MAX_FRAMES.into()).and_then(|_| node.count());
        let (camera, solver) = (root.get("camera"), root.get("solver"));
        let (objects, read) = (root.simulated()?, |object: &Node| read_params(object, solver));
        let of_objects =
            objects.iter().map(|own| Ok((read(own)?, KeyedParams::read(own, &parameter_keys(own), read)?)));
        let of_bones = root.tables("character")?.iter().map(|character| read_dynamics(character, solver));
        let (params, keyed_params) = of_objects.chain(of_bones).collect::<Parsed<_>>()?;
        let keyed_camera = |node| {
            Keyed::read_only(node, &CAMERA_KEYS, |state| {
                Ok(read_camera(state)?.unwrap_or(Camera::new(USUAL_OUTLOOK, Vec3::ZERO)))
            })
        };
        Ok(Self {
            fps: root.read("fps", |node| node.within(0.1, 10_000.0))?.unwrap_or(60.0),
            frames: root.read("frames", frames)?.unwrap_or(240),
            preroll: root.read("preroll", |node| node.within(0.0, MAX_PREROLL))?.unwrap_or(0.0),
            pins: objects
                .iter()
                .map(|own| own.parts_of("pins").iter().map(PinTimes::read).collect())
                .collect::<Parsed<_>>()?,
            presets: objects.iter().map(|own| presets_of(own)).collect(),
            colliders: SceneCollider::read_all(root.tables("collider")?)?,
            camera: camera.map(read_camera).transpose()?.flatten(),
            follow: camera.and_then(|camera| camera.get("follow")).map(Node::text).transpose()?.map(String::from),
            ground: root.read("ground", ground)?.unwrap_or(Ground::Chosen),
            fog: root.read("fog", SceneFog::read_all)?.unwrap_or_default(),
            keyed_camera: camera.map(keyed_camera).transpose()?.unwrap_or_default(),
            keyed_world: Keyed::read_only(root, &Vec::from_iter(keys::<Environment>(Takers::WORLD)), read_world)?,
            world,
            winds,
            params,
            keyed_params,
        })
    }
}

fn read_world(root: &Node) -> Parsed<Environment> {
    let mut world = Environment::default();
    read_rows(Takers::WORLD, root, &mut world)?;
    world.check_rows().map(|()| world).map_err(|error| root.blame(error))
}

/// `None` for a table that only says what to follow.
fn read_camera(node: &Node) -> Parsed<Option<Camera>> {
    node.allow(CAMERA_KEYS.into_iter().chain(["follow", "keys"]))?;
    if CAMERA_KEYS.iter().all(|key| node.get(key).is_none()) {
        return Ok(None);
    }
    let target = node.read("target", Node::vector)?.unwrap_or_default();
    let mut camera = Camera::new(node.read("eye", Node::vector)?.unwrap_or(target + USUAL_OUTLOOK), target);
    camera.fov = node.read("fov", Node::number)?.unwrap_or(camera.fov);
    camera.check().map(|()| Some(camera)).map_err(|error| node.blame(error))
}
