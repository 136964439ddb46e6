//! The parts of a scene that need no files and no cooking, and so can be read again after every edit.

use glam::Vec3;

use super::collider::SceneCollider;
use super::knob::{Field, Fields, keys, read_fields};
use super::node::{Data, Node, Parsed};
use super::params::{cloth_keys, read_cloth_params, read_dynamics};
use super::solid::read_solid_params;
use super::wind::read_winds;
use crate::desc::{AreaWind, ClothParams, Environment};
use crate::render::{Camera, Fog, FogCurve, FogMeasure, FogStage};

const VERSION: u32 = 1;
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
const MEASURES: [FogMeasure; 3] = [FogMeasure::Depth, FogMeasure::Height, FogMeasure::Point(Vec3::ZERO)];
pub(crate) const CURVES: [FogCurve; 4] =
    [FogCurve::Linear, FogCurve::Exponential, FogCurve::Polynomial, FogCurve::Table];
pub(crate) const STAGES: [FogStage; 3] = [FogStage::Vertex, FogStage::Fragment, FogStage::Post];

pub(crate) const WORLD: &Fields<Environment> = &[
    ("gravity", Field::Vector(|e| &mut e.gravity)),
    ("air_density", Field::Number(|e| &mut e.air_density, 0.0..=10.0)),
];

/// Fog with its measure in parts, since each has a key of its own.
#[derive(Clone, Debug, Default)]
pub(crate) struct FogKeys {
    fog: Fog,
    measure: usize,
    point: Vec3,
    degree: u32,
}

/// The measure is last, because the file may give it as a table.
pub(crate) const FOG: &Fields<FogKeys> = &[
    ("color", Field::Vector(|k| &mut k.fog.color)),
    ("start", Field::Number(|k| &mut k.fog.start, -10.0..=50.0)),
    ("end", Field::Number(|k| &mut k.fog.end, -10.0..=50.0)),
    (
        "curve",
        Field::Name(
            &["linear", "exponential", "polynomial", "table"],
            |k| k.fog.curve as usize,
            |k, index| k.fog.curve = CURVES[index],
        ),
    ),
    ("density", Field::Number(|k| &mut k.fog.density, 0.1..=8.0)),
    ("degree", Field::Count(|k| &mut k.degree, 0.0..=32.0)),
    (
        "stage",
        Field::Name(&["vertex", "fragment", "post"], |k| k.fog.stage as usize, |k, index| k.fog.stage = STAGES[index]),
    ),
    ("point", Field::Vector(|k| &mut k.point)),
    ("measure", Field::Name(&["depth", "height", "point"], |k| k.measure, |k, index| k.measure = index)),
];

impl FogKeys {
    fn read(node: &Node) -> Parsed<Self> {
        node.allow(keys(FOG).chain(["table"]))?;
        let (mut keys, mut fields) = (Self::default(), FOG);
        if let Some(measure) = node.get("measure").filter(|measure| matches!(measure.data, Data::Table(_))) {
            measure.allow(["point"])?;
            (keys.measure, keys.point, fields) = (2, measure.require("point")?.vector()?, &FOG[..FOG.len() - 1]);
        }
        read_fields(fields, node, &mut keys)?;
        keys.fog.table = node.read("table", |table| table.list(Node::number))?.unwrap_or_default();
        if node.get("table").is_some() && node.get("curve").is_none() {
            keys.fog.curve = FogCurve::Table;
        }
        keys.fog().uniform().map(|_| keys).map_err(|error| node.blame(error))
    }

    pub fn fog(&self) -> Fog {
        let measure = if self.measure == 2 { FogMeasure::Point(self.point) } else { MEASURES[self.measure] };
        Fog { measure, degree: Some(self.degree).filter(|&degree| degree > 0), ..self.fog.clone() }
    }
}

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
            && version.count()? != VERSION
        {
            return version.expected(&format!("{VERSION}; a scene of a later version needs a later drapery"));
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
        root.allow(sections.into_iter().chain(keys(WORLD)))?;
        root.tables("cloth")?.iter().try_for_each(|node| node.allow(cloth_keys()))?;
        root.read("train", |node| node.allow(super::TRAIN_KEYS))?;
        let mut environment = Environment::default();
        read_fields(WORLD, root, &mut environment)?;
        let (first_wind, area_winds) = read_winds(root.tables("wind")?, &mut environment)?;
        environment.check().map_err(|error| root.blame(error))?;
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
