//! The keys that a `[[solid]]` has and a `[[cloth]]` does not.

use super::knob::{ANY, keys, read_rows};
use super::node::{Node, Parsed};
use super::params::read_common;
use crate::desc::{ClothParams, Fiber, Solid, Takers};

const OWN_KEYS: [&str; 20] = [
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
    "max_distance",
    "backstop",
    "mass",
    "collides",
];

pub(crate) fn read_solid_params(node: &Node, solver: Option<&Node>) -> Parsed<ClothParams> {
    node.allow(OWN_KEYS.into_iter().chain(keys::<Solid>(ANY)).chain(keys::<ClothParams>(Takers::SOLID)))?;
    let mut params = read_common(Takers::SOLID, node, solver)?;
    read_rows(ANY, node, &mut params.solid)?;
    if !params.solid.preserve_volume && params.solid.stretch.is_none() {
        return node.require("preserve_volume")?.expected("left out with the `volume` model, which holds nothing else");
    }
    if let Some(fiber) = node.get("fiber") {
        fiber.allow(keys::<Fiber>(ANY).chain(["direction"]))?;
        read_rows(ANY, fiber, &mut params.solid.fiber)?;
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
