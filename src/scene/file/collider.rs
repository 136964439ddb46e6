//! `[[collider]]`.

use glam::Vec3;

use super::keys::{Keyed, placement, read_track};
use super::node::{Data, Node, Parsed};
use crate::animation::Track;
use crate::desc::{DEFAULT_FRICTION, Shape, Space, check_friction};

pub(super) const SHAPES: [(&str, &[&str]); 6] = [
    ("sphere", &["center", "radius"]),
    ("capsule", &["a", "b", "radius"]),
    ("plane", &["point", "normal"]),
    ("box", &["center", "size"]),
    ("pair", &["spheres"]),
    ("mesh", &["mesh", "scale", "animation", "cache", "container", "check_size"]),
];
const FRICTION_KEYS: [&str; 2] = ["friction", "static_friction"];
const PLACING_KEYS: [&str; 6] = ["translate", "rotate", "keys", "cloth", "character", "joint"];

const COMMON_KEYS: [&str; 5] = ["shape", "name", "friction", "static_friction", "visible"];

/// Those of any shape.
pub(super) fn collider_keys() -> impl Iterator<Item = &'static str> {
    COMMON_KEYS.into_iter().chain(PLACING_KEYS).chain(SHAPES.iter().flat_map(|shape| shape.1).copied())
}

/// A [`Shape`], before those that need handles have them.
#[derive(Clone, Copy, Debug)]
pub(crate) enum SceneShape {
    /// Centred on its own origin, so that the track turns it about its centre.
    Primitive(Shape),
    /// Two spheres, by their place in the scene.
    Pair([usize; 2]),
    Mesh,
}

/// A pair has the track and the owner of its first sphere.
#[derive(Clone, Debug)]
pub(crate) struct SceneCollider {
    pub shape: SceneShape,
    /// Sliding, and at rest.
    friction: [f32; 2],
    keyed_friction: Keyed<[f32; 2]>,
    pub track: Track,
    /// Whether it is drawn as a solid. The overlay shows it either way.
    pub visible: bool,
    /// The key's own value, which dragging adds to.
    pub translate: Vec3,
    /// For pairs and pins to name.
    pub name: Option<String>,
    pub cloth: Option<String>,
    pub character: Option<String>,
    pub joint: Option<String>,
    /// What those three name, once the scene has found it.
    pub owner: Owner,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    World,
    Cloth(usize),
    Character(usize, Space),
}

fn centred_shape(node: &Node, kind: &str) -> Parsed<(Vec3, SceneShape)> {
    let vector = |key, default| node.read(key, Node::vector).map(|vector| vector.unwrap_or(default));
    let center = Vec3::ZERO;
    let (place, shape) = match kind {
        "sphere" => (vector("center", center)?, Shape::Sphere { center, radius: node.require("radius")?.number()? }),
        "box" => (vector("center", center)?, Shape::Box { center, size: node.require("size")?.vector()? }),
        "mesh" => return node.require("mesh").map(|_| (center, SceneShape::Mesh)),
        "plane" => (vector("point", center)?, Shape::Plane { point: center, normal: vector("normal", Vec3::Y)? }),
        _ => {
            let (a, b, radius) = (node.require("a")?.vector()?, node.require("b")?.vector()?, node.require("radius")?);
            let radii =
                if matches!(radius.data, Data::List(_)) { radius.array(Node::number)? } else { [radius.number()?; 2] };
            (a.midpoint(b), Shape::Capsule { a: (a - b) / 2.0, b: (b - a) / 2.0, radii })
        }
    };
    shape.check().map(|()| (place, SceneShape::Primitive(shape))).map_err(|error| node.blame(error))
}

impl SceneCollider {
    pub fn read_all(nodes: &[Node]) -> Parsed<Vec<Self>> {
        let mut all = Vec::new();
        for node in nodes {
            all.push(Self::read(node, &all)?);
        }
        Ok(all)
    }

    fn read(node: &Node, earlier: &[Self]) -> Parsed<Self> {
        node.allow(collider_keys())?;
        let (kind, own_keys) = SHAPES[node.require("shape")?.choice(&SHAPES.map(|shape| shape.0))?];
        node.allow(
            own_keys.iter().copied().chain(COMMON_KEYS).chain(PLACING_KEYS.into_iter().filter(|_| kind != "pair")),
        )?;
        let text = |key| node.read(key, Node::text).map(|text| text.map(String::from));
        let mut read = if kind == "pair" {
            let spheres = node.require("spheres")?.array(|name| Self::find_sphere(name, earlier))?;
            let visible = spheres.iter().all(|&sphere| earlier[sphere].visible);
            Self { shape: SceneShape::Pair(spheres), visible, ..earlier[spheres[0]].clone() }
        } else {
            let ((centre, shape), mut placement) = (centred_shape(node, kind)?, placement(node)?);
            let translate = placement.translation;
            placement.translation += centre;
            let (cloth, character, joint) = (text("cloth")?, text("character")?, text("joint")?);
            Self {
                shape,
                friction: [DEFAULT_FRICTION; 2],
                keyed_friction: Keyed::default(),
                track: read_track(node, placement, &FRICTION_KEYS)?,
                // One on a joint stands for a limb, which is drawn already.
                visible: joint.is_none(),
                translate,
                name: None,
                cloth,
                character,
                joint,
                owner: Owner::World,
            }
        };
        read.name = text("name")?;
        read.visible = node.read("visible", Node::flag)?.unwrap_or(read.visible);
        let usual = read.friction[0];
        let friction = |node: &Node| {
            let sliding = node.read("friction", Node::number)?.unwrap_or(usual);
            let at_rest = node.read("static_friction", Node::number)?;
            check_friction(sliding, at_rest)
                .map(|()| [sliding, at_rest.unwrap_or(sliding)])
                .map_err(|error| node.blame(error))
        };
        if kind != "pair" || FRICTION_KEYS.iter().any(|key| node.get(key).is_some()) {
            read.keyed_friction = Keyed::read(node, &FRICTION_KEYS, friction)?;
        }
        Ok(Self { friction: friction(node)?, ..read })
    }

    /// Sliding, and at rest if that is more.
    pub fn friction_at(&self, time: f64) -> (f32, Option<f32>) {
        let [sliding, at_rest] = self.keyed_friction.at(time).unwrap_or(self.friction);
        (sliding, (at_rest > sliding).then_some(at_rest))
    }

    fn find_sphere(name: &Node, earlier: &[Self]) -> Parsed<usize> {
        let wanted = name.text()?;
        let is_it = |other: &Self| {
            other.name.as_deref() == Some(wanted) && matches!(other.shape, SceneShape::Primitive(Shape::Sphere { .. }))
        };
        earlier
            .iter()
            .position(is_it)
            .ok_or_else(|| name.error(format!("no sphere above this pair is named `{wanted}`")))
    }
}
