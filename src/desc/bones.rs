//! What a user says about joints that move by themselves.

use glam::Vec3;

use super::shape::Shape;
use crate::error::{Result, check_range, invalid};

/// One joint of a skeleton, at rest.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Joint {
    /// The joint that it hangs from.
    pub parent: Option<u16>,
    /// The point that it turns about, in the mesh's space, m.
    pub origin: Vec3,
}

impl Joint {
    /// A joint from its two parts.
    pub const fn new(parent: Option<u16>, origin: Vec3) -> Self {
        Self { parent, origin }
    }
}

/// How neighbouring chains are joined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Join {
    /// They are not, as in hair.
    #[default]
    None,
    /// Each to the next, as in a cape.
    Open,
    /// And the last to the first, as in a skirt.
    Closed,
}

/// Chains of bones that swing. Each pair of numbers is the value at the roots, and then at the farthest tip.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Chains {
    /// The first joint of each chain. It stays in its animated place; it and all below it turn.
    pub roots: Vec<u16>,
    /// Whether the chains make a surface, in the order of `roots`.
    pub join: Join,
    /// How far joined chains may spread, as a ratio of their animated distance.
    pub spread: f32,
    /// The length of a bone added past each last joint, as a ratio of the one before. `None` adds a whole one where
    /// that joint moves some of the mesh, or is the chain's only one.
    pub tip: Option<f32>,
    /// Hz at which a joint swings back to its animated angle, were all below it rigid. 0 is limp.
    pub frequency: [f32; 2],
    /// The most that a bone turns from its animated angle, degrees.
    pub angle_limit: [f32; 2],
    /// The gap kept to colliders, beyond the cloth's thickness, m.
    pub radius: [f32; 2],
    /// At each joint, kg.
    pub mass: [f32; 2],
    /// Added to the cloth's, 1/s.
    pub damping: [f32; 2],
    /// A factor on the cloth's gravity.
    pub gravity_scale: [f32; 2],
    /// Deceleration over squared speed in air of 1.2 kg/m³, 1/m.
    pub drag: [f32; 2],
}

impl Chains {
    /// Loose chains that behave like hair.
    pub fn new(roots: impl IntoIterator<Item = u16>) -> Self {
        Self {
            roots: roots.into_iter().collect(),
            join: Join::None,
            spread: 1.5,
            tip: None,
            frequency: [1.0; 2],
            angle_limit: [180.0; 2],
            radius: [0.015; 2],
            mass: [0.01; 2],
            damping: [3.0; 2],
            gravity_scale: [1.0; 2],
            drag: [0.3; 2],
        }
    }
}

/// A joint, or a region of the mesh, that lags and bounces round its animated place.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spring {
    /// The joint that bounces, or that carries the region.
    pub joint: u16,
    /// For a region: each vertex's share of the bounce, from 0 to 1. Empty moves the joint, and all below it.
    pub weights: Vec<f32>,
    /// Undamped, up to 30 Hz.
    pub frequency: f32,
    /// 1 is critical.
    pub damping_ratio: f32,
    /// The farthest that it goes from its animated place, m.
    pub travel: f32,
}

impl Spring {
    /// A joint that bounces at 3 Hz, with a damping ratio of 0.2, by up to 5 cm.
    pub fn new(joint: u16) -> Self {
        Self { joint, weights: Vec::new(), frequency: 3.0, damping_ratio: 0.2, travel: 0.05 }
    }
}

/// A bone that moves by VRM's rule. The numbers are the format's own.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct VrmBone {
    /// The joint that turns.
    pub joint: u16,
    /// The bone's far end at rest, in the mesh's space, m.
    pub tail: Vec3,
    /// Towards the rest direction, m/s.
    pub stiffness: f32,
    /// `gravityDir` times `gravityPower`, m/s.
    pub gravity: Vec3,
    /// The share of its motion that the tail loses in 1/60 s.
    pub drag_force: f32,
    /// Of the tail, m.
    pub hit_radius: f32,
}

impl VrmBone {
    /// With the format's defaults.
    pub const fn new(joint: u16, tail: Vec3) -> Self {
        Self { joint, tail, stiffness: 1.0, gravity: Vec3::ZERO, drag_force: 0.5, hit_radius: 0.0 }
    }
}

/// A collider for VRM's bones.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct VrmCollider {
    /// The joint that carries it.
    pub joint: u16,
    /// A sphere, an untapered capsule or a plane, at rest in the mesh's space.
    pub shape: Shape,
    /// Keeps tails in a sphere or capsule instead of out of it.
    pub inside: bool,
}

impl VrmCollider {
    /// One that keeps tails out.
    pub const fn new(joint: u16, shape: Shape) -> Self {
        Self { joint, shape, inside: false }
    }
}

/// Bones that move by VRM's rule, and what they share.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct VrmSpring {
    /// In any order.
    pub bones: Vec<VrmBone>,
    /// In the order in which they push.
    pub colliders: Vec<VrmCollider>,
    /// A joint whose own motion causes no swing.
    pub center: Option<u16>,
}

/// A skeleton, and those of its joints that move by themselves. No joint may be in two chains or VRM bones.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Bones {
    /// In the order of the skeleton's matrices.
    pub joints: Vec<Joint>,
    /// Bone cloth.
    pub chains: Vec<Chains>,
    /// Bone springs and mesh springs.
    pub springs: Vec<Spring>,
    /// VRM's spring bones.
    pub vrm: Vec<VrmSpring>,
}

impl Chains {
    pub(crate) fn check(&self) -> Result<()> {
        let pairs = [
            ("frequency", self.frequency, 0.0..=30.0),
            ("angle_limit", self.angle_limit, 0.0..=180.0),
            ("radius", self.radius, 0.0..=100.0),
            ("mass", self.mass, 1e-6..=1e6),
            ("damping", self.damping, 0.0..=1e3),
            ("gravity_scale", self.gravity_scale, -1e3..=1e3),
            ("drag", self.drag, 0.0..=1e3),
            ("spread", [self.spread; 2], 1.0..=1e3),
            ("tip", [self.tip.unwrap_or(0.0); 2], 0.0..=1e3),
        ];
        for (name, values, range) in pairs {
            values.into_iter().try_for_each(|value| check_range(name, value, range.clone()))?;
        }
        let needed =
            [(Join::Open, 2), (Join::Closed, 3)].iter().find(|join| join.0 == self.join).map_or(1, |join| join.1);
        if self.roots.len() < needed {
            return Err(invalid("roots", format!("has {} joint(s), but needs at least {needed}", self.roots.len())));
        }
        Ok(())
    }
}

impl Spring {
    pub(crate) fn check(&self, vertex_count: usize) -> Result<()> {
        check_range("frequency", self.frequency, 0.01..=30.0)?;
        check_range("damping_ratio", self.damping_ratio, 0.0..=4.0)?;
        check_range("travel", self.travel, 1e-6..=f32::INFINITY)?;
        self.weights.iter().try_for_each(|&weight| check_range("a spring's weight", weight, 0.0..=1.0))?;
        if !self.weights.is_empty() && (self.weights.len() != vertex_count || self.weights.iter().sum::<f32>() < 1e-9) {
            return Err(invalid(
                "a spring's weight",
                format!("needs a value for each of {vertex_count} vertices, and some above 0"),
            ));
        }
        Ok(())
    }
}
