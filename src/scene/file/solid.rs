//! The keys that a `[[solid]]` has and a `[[cloth]]` does not.

use super::knob::{Field, Fields, keys, read_fields};
use super::node::{Node, Parsed};
use super::params::{MOTION_KEYS, read_common};
use crate::desc::{ClothParams, Fiber, Stretch};

const FORMS: [Option<Stretch>; 4] =
    [Some(Stretch::ScaleInvariant), Some(Stretch::Linear), Some(Stretch::Nonlinear), None];

pub(crate) const SOLID: &Fields<ClothParams> = &[
    (
        "model",
        Field::Name(
            &["stretch", "stretch-linear", "stretch-nonlinear", "volume"],
            |p| FORMS.iter().position(|form| *form == p.solid.stretch).unwrap_or(0),
            |p, index| p.solid.stretch = FORMS[index],
        ),
    ),
    ("density", Field::Number(|p| &mut p.solid.density, 10.0..=1e4)),
    ("stiffness", Field::Number(|p| &mut p.solid.stiffness, 1e3..=1e7)),
    ("preserve_volume", Field::Flag(|p| &mut p.solid.preserve_volume)),
    ("viscosity", Field::Number(|p| &mut p.solid.viscosity, 0.0..=0.01)),
];

pub(crate) const FIBER: &Fields<Fiber> = &[
    ("stiffness", Field::Number(|f| &mut f.stiffness, 0.0..=1e6)),
    ("rest_scale", Field::Number(|f| &mut f.rest_scale, 0.0..=2.0)),
    ("scale_invariant", Field::Flag(|f| &mut f.scale_invariant)),
];

/// Of a cloth's parameters, those that a solid has too, besides [`MOTION_KEYS`].
pub(crate) const SHARED_KEYS: [&str; 10] = [
    "rest_scale",
    "virtual_particles",
    "collision_mass_scale",
    "cloth_distance",
    "cloth_stiffness",
    "cloth_friction",
    "layer",
    "velocity",
    "scale_distances",
    "self_collision",
];

const OWN_KEYS: [&str; 19] = [
    "name",
    "mesh",
    "surface",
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
    "max_distance",
    "backstop",
    "mass",
    "collides",
];

pub(crate) fn read_solid_params(node: &Node, solver: Option<&Node>) -> Parsed<ClothParams> {
    node.allow(OWN_KEYS.into_iter().chain(keys(SOLID)).chain(SHARED_KEYS).chain(MOTION_KEYS))?;
    let mut params = read_common(node, solver)?;
    read_fields(SOLID, node, &mut params)?;
    if !params.solid.preserve_volume && params.solid.stretch.is_none() {
        return node.require("preserve_volume")?.expected("left out with the `volume` model, which holds nothing else");
    }
    if let Some(fiber) = node.get("fiber") {
        fiber.allow(keys(FIBER).chain(["direction"]))?;
        read_fields(FIBER, fiber, &mut params.solid.fiber)?;
    }
    params.check().map(|()| params).map_err(|error| node.blame(error))
}

/// The material at each of a solid's keys.
#[derive(Clone, Debug, Default)]
pub(crate) struct MaterialKeys {
    /// Stiffness and rest scale, and then the fibres'. `None` is the solid's own.
    keys: Vec<(f64, [Option<f32>; 4])>,
}

impl MaterialKeys {
    pub const KEYS: [&str; 3] = ["stiffness", "rest_scale", "fiber"];

    /// What a key leaves out stays as the key before it has it.
    pub fn read(solid: &Node) -> Parsed<Self> {
        let mut last = [None; 4];
        let mut key = |key: &Node| {
            let fiber = key.read("fiber", |fiber| fiber.allow(["stiffness", "rest_scale"]).map(|()| fiber))?;
            let places = [
                (Some(key), "stiffness", 0.0..1e15),
                (Some(key), "rest_scale", 0.01..100.0),
                (fiber, "stiffness", 0.0..1e15),
                (fiber, "rest_scale", 0.0..100.0),
            ];
            for (value, (table, name, range)) in last.iter_mut().zip(places) {
                let given = table.and_then(|table| table.get(name)).map(|node| node.within(range.start, range.end));
                *value = given.transpose()?.map(|number| number as f32).or(*value);
            }
            Ok((key.require("time")?.within(-1e9, 1e9)?, last))
        };
        let keys = solid.read("keys", |keys| keys.list(&mut key))?.unwrap_or_default();
        Ok(Self { keys: if last == [None; 4] { Vec::new() } else { keys } })
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    pub fn apply(&self, params: &mut ClothParams, time: f64) {
        let next = self.keys.partition_point(|key| key.0 <= time);
        let Some(from) = self.keys.get(next.saturating_sub(1)) else { return };
        let to = self.keys.get(next).filter(|_| next > 0);
        let (share, to) = to.map_or((0.0, from), |to| (((time - from.0) / (to.0 - from.0)) as f32, to));
        let solid = &mut params.solid;
        let places =
            [&mut solid.stiffness, &mut params.rest_scale, &mut solid.fiber.stiffness, &mut solid.fiber.rest_scale];
        for (index, place) in places.into_iter().enumerate() {
            let [from, to] = [from, to].map(|key| key.1[index].unwrap_or(*place));
            *place = if from == to || share == 0.0 { from } else { from * (1.0 - share) + to * share };
        }
    }
}
