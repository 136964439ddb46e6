//! The parts of a scene that need no files and no cooking, and so can be read again after every edit.

use glam::Vec3;

use super::collider::SceneCollider;
use super::fog::FogKeys;
use super::knob::{keys, read_rows};
use super::node::{Data, Node, Parsed};
use super::params::{cloth_keys, read_cloth_params, read_dynamics};
use super::solid::read_solid_params;
use super::wind::read_winds;
use crate::desc::{AreaWind, ClothParams, Environment, Table, Takers};
use crate::render::Camera;

const VERSION: u32 = 2;
pub(crate) const MAX_FRAMES: u32 = 10_000_000;
pub(crate) const TRAIN_KEYS: [&str; 12] = [
    "cloth",
    "clips",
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
    /// With all the winds summed.
    pub environment: Environment,
    pub first_wind: Environment,
    pub area_winds: Vec<AreaWind>,
    /// For each cloth and solid; and for each character's bones.
    pub params: Vec<ClothParams>,
    pub dynamics: Vec<ClothParams>,
    pub colliders: Vec<SceneCollider>,
    pub camera: Option<Camera>,
    pub follow: Option<String>,
    pub ground: Ground,
    pub fog: Option<FogKeys>,
}

impl Settings {
    pub fn read(root: &Node) -> Parsed<Self> {
        if let Some(version) = root.get("version")
            && !(1..=VERSION).contains(&version.count()?)
        {
            return version.expected(&format!("from 1 to {VERSION}; a scene of a later version needs a later drapery"));
        }
        let sections = [
            "version",
            "fps",
            "frames",
            "ground",
            "solver",
            "cloth",
            "train",
            "solid",
            "collider",
            "character",
            "attachment",
            "wind",
            "camera",
            "fog",
        ];
        root.allow(sections.into_iter().chain(keys::<Environment>(Takers::WORLD)))?;
        root.tables("cloth")?.iter().try_for_each(|node| node.allow(cloth_keys()))?;
        root.read("train", |node| node.allow(TRAIN_KEYS))?;
        let mut environment = Environment::default();
        read_rows(Takers::WORLD, root, &mut environment)?;
        let (first_wind, area_winds) = read_winds(root.tables("wind")?, &mut environment)?;
        environment.check_rows().map_err(|error| root.blame(error))?;
        let ground = |node: &Node| match node.data {
            Data::Flag(false) => Ok(Ground::None),
            _ => Ok(Ground::At(node.within(-1e7, 1e7)? as f32)),
        };
        let frames = |node: &Node| node.within(0.0, MAX_FRAMES.into()).and_then(|_| node.count());
        let (camera, solver) = (root.get("camera"), root.get("solver"));
        Ok(Self {
            fps: root.read("fps", |node| node.within(0.1, 10_000.0))?.unwrap_or(60.0),
            frames: root.read("frames", frames)?.unwrap_or(240),
            params: root
                .simulated()?
                .into_iter()
                .map(
                    |node| {
                        if node.is_solid() { read_solid_params(node, solver) } else { read_cloth_params(node, solver) }
                    },
                )
                .collect::<Parsed<_>>()?,
            dynamics: root
                .tables("character")?
                .iter()
                .map(|node| read_dynamics(node, solver))
                .collect::<Parsed<_>>()?,
            colliders: SceneCollider::read_all(root.tables("collider")?)?,
            camera: camera.map(read_camera).transpose()?.flatten(),
            follow: camera.and_then(|camera| camera.get("follow")).map(Node::text).transpose()?.map(String::from),
            ground: root.read("ground", ground)?.unwrap_or(Ground::Chosen),
            fog: root.read("fog", FogKeys::read)?,
            environment,
            first_wind,
            area_winds,
        })
    }
}

/// `None` for a table that only says what to follow.
fn read_camera(node: &Node) -> Parsed<Option<Camera>> {
    node.allow(["eye", "target", "fov", "follow"])?;
    if ["eye", "target", "fov"].iter().all(|key| node.get(key).is_none()) {
        return Ok(None);
    }
    let target = node.read("target", Node::vector)?.unwrap_or_default();
    let mut camera = Camera::new(node.read("eye", Node::vector)?.unwrap_or(target + Vec3::new(2.0, 1.0, 3.0)), target);
    camera.fov = node.read("fov", Node::number)?.unwrap_or(camera.fov);
    camera.check().map(|()| Some(camera)).map_err(|error| node.blame(error))
}
