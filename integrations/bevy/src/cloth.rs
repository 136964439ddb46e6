//! The components of a cloth.

use bevy::prelude::*;

use crate::params::ClothParams;

/// Simulates the entity's mesh. Its pins follow the entity, or its skeleton if the mesh is skinned.
///
/// The entity is given a copy of the mesh to draw, and its `SkinnedMesh` is taken off. Both come back when this is
/// removed.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform)]
#[non_exhaustive]
pub struct Cloth {
    /// What holds it.
    pub pins: Pins,
    /// Its fabric and settings.
    pub params: ClothParams,
    /// For each vertex, how far it may move from its animated place, m; or empty.
    pub max_distance: Vec<f32>,
    /// For each vertex, how far it may sink behind that place, m; or empty.
    pub backstop: Vec<f32>,
    /// Simulates about this many particles in place of a finer mesh; a coarser one stays as it is. A change starts the cloth again.
    pub proxy: Option<usize>,
    /// Other cloths that it meets. Only one of two need name the other.
    #[entities]
    pub collides_with: Vec<Entity>,
}

impl Cloth {
    /// Cotton that is held by these pins.
    pub fn pinned(pins: Pins) -> Self {
        Self { pins, ..default() }
    }

    /// The same in another fabric, such as [`drapery::Fabric::SILK`].
    pub fn with_fabric(mut self, fabric: drapery::Fabric) -> Self {
        self.params.fabric = fabric.into();
        self
    }
}

/// The vertices that follow the animation exactly. Directions and lengths are in the mesh's own space.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Pins {
    /// None: the cloth is free.
    #[default]
    None,
    /// Those that lie farthest in this direction, such as the hoist of a flag.
    Side(Vec3),
    /// Those within this length of the top, such as a collar or a waistband.
    Top(f32),
    /// These, by their numbers.
    Vertices(Vec<u32>),
}

impl Pins {
    pub(crate) fn among(&self, positions: &[Vec3]) -> Result<Vec<u32>, String> {
        /// Of the mesh's extent. It allows for rounding along an edge.
        const SLACK: f32 = 1e-4;
        let (direction, depth) = match *self {
            Self::None => return Ok(Vec::new()),
            Self::Vertices(ref vertices) => return Ok(vertices.clone()),
            Self::Side(side) => (side.try_normalize().ok_or("`Pins::Side` needs a direction that is not zero")?, 0.0),
            Self::Top(depth) if depth >= 0.0 => (Vec3::Y, depth),
            Self::Top(depth) => return Err(format!("`Pins::Top` is {depth}, but must be 0 or more")),
        };
        let heights = || positions.iter().map(|position| position.dot(direction));
        let (low, high) = heights().fold((f32::MAX, f32::MIN), |(low, high), own| (low.min(own), high.max(own)));
        let least = high - depth - SLACK * (high - low);
        Ok((0..).zip(heights()).filter(|&(_, height)| height >= least).map(|(vertex, _)| vertex).collect())
    }
}

/// Puts a [`Cloth`] with no skin weights of its own on an entity with a `SkinnedMesh`, whose weights it is given.
/// Model it round that body as it was bound.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
pub struct WornBy(#[entities] pub Entity);

/// A message that acts on an entity and all under it.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClothAction {
    /// Starts the cloths again from their present pose.
    Reset(Entity),
    /// Says that this frame's move is a jump: cloth keeps its shape, and colliders sweep nothing on the way. A move of
    /// over 5 m is one anyway.
    Teleport(Entity),
}

impl ClothAction {
    pub(crate) fn reaches(self, entity: Entity, parents: &Query<&ChildOf>) -> bool {
        let (Self::Reset(root) | Self::Teleport(root)) = self;
        entity == root || parents.iter_ancestors(entity).any(|ancestor| ancestor == root)
    }
}
