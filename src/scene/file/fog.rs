//! `[fog]`, or several `[[fog]]`.

use glam::Vec3;

use super::keys::{Blend, Keyed, blend_rows};
use super::knob::{ANY, keys, read_rows};
use super::node::{Data, Node, Parsed};
use crate::desc::{Choice, Parameter, Table, row};
use crate::render::{Fog, FogCurve, FogMeasure, FogStage};

impl Choice for FogCurve {
    const ALL: &[Self] = &[Self::Linear, Self::Exponential, Self::Polynomial, Self::Table];
    const NAMES: &[&str] = &["linear", "exponential", "polynomial", "table"];
}

impl Choice for FogStage {
    const ALL: &[Self] = &[Self::Vertex, Self::Fragment, Self::Post];
    const NAMES: &[&str] = &["vertex", "fragment", "post"];
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Measure {
    #[default]
    Depth,
    Height,
    Point,
}

impl Choice for Measure {
    const ALL: &[Self] = &[Self::Depth, Self::Height, Self::Point];
    const NAMES: &[&str] = &["depth", "height", "point"];
}

/// Fog with its measure in parts, since each has a key of its own.
#[derive(Clone, Debug, Default)]
pub(crate) struct FogKeys {
    fog: Fog,
    measure: Measure,
    point: Vec3,
    degree: u32,
}

// The renderer checks these, since a program can give it fog with no scene.
impl Table for FogKeys {
    const ROWS: &[&[Parameter<Self>]] = &[&[
        row!(fog.color { key: "color" }),
        row!(fog.start { key: "start", slider: -10.0..=50.0 }),
        row!(fog.end { key: "end", slider: -10.0..=50.0 }),
        row!(fog.curve { key: "curve" }),
        row!(fog.density { key: "density", slider: 0.1..=8.0 }),
        row!(fog.visibility { key: "visibility", slider: 0.0..=50.0 }),
        row!(degree { slider: 0.0..=32.0 }),
        row!(fog.stage { key: "stage" }),
        row!(point {}),
        row!(measure {}),
    ]];
}

impl Blend for FogKeys {
    fn blend(&mut self, to: &Self, share: f32) {
        blend_rows(self, to, share);
    }
}

#[derive(Clone, Debug)]
pub(crate) struct SceneFog {
    /// Where nothing is keyed.
    pub set: FogKeys,
    keyed: Keyed<FogKeys>,
}

impl SceneFog {
    pub(super) fn read_all(node: &Node) -> Parsed<Vec<Self>> {
        if node.parts().is_empty() {
            return node.expected("a table, or a list of tables");
        }
        let read = |(place, layer): (usize, &Node)| {
            let read = |state: &Node| match (FogKeys::read_one(state)?, state.get("stage")) {
                (own, _) if place == 0 => Ok(own),
                (own, Some(stage)) if own.fog.stage != FogStage::Post => {
                    stage.expected("\"post\" or left out, in every fog but the first")
                }
                (own, _) => Ok(FogKeys { fog: Fog { stage: FogStage::Post, ..own.fog }, ..own }),
            };
            Ok(Self { set: read(layer)?, keyed: Keyed::read_only(layer, &Vec::from_iter(keys::<FogKeys>(ANY)), read)? })
        };
        node.parts().iter().enumerate().map(read).collect()
    }

    pub fn at(&self, time: f64) -> Fog {
        self.keyed.at(time).as_ref().unwrap_or(&self.set).fog()
    }
}

impl FogKeys {
    fn read_one(node: &Node) -> Parsed<Self> {
        node.allow(keys::<Self>(ANY).chain(["table", "keys"]))?;
        let (mut keys, mut plain) = (Self::default(), node.clone());
        if let Some(measure) = node.get("measure").filter(|measure| matches!(measure.data, Data::Table(_))) {
            measure.allow(["point"])?;
            (keys.measure, keys.point) = (Measure::Point, measure.require("point")?.vector()?);
            plain.remove("measure");
        }
        read_rows(ANY, &plain, &mut keys)?;
        keys.fog.table = node.read("table", |table| table.list(Node::number))?.unwrap_or_default();
        if node.get("table").is_some() && node.get("curve").is_none() {
            keys.fog.curve = FogCurve::Table;
        }
        keys.fog().uniform().map(|_| keys).map_err(|error| node.blame(error))
    }

    fn fog(&self) -> Fog {
        let measure = match self.measure {
            Measure::Depth => FogMeasure::Depth,
            Measure::Height => FogMeasure::Height,
            Measure::Point => FogMeasure::Point(self.point),
        };
        Fog { measure, degree: Some(self.degree).filter(|&degree| degree > 0), ..self.fog.clone() }
    }
}
