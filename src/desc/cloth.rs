//! How a cloth starts, and what poses it.

use super::handles::{Key, SkeletonId};
use super::params::ClothParams;
use crate::transform::Transform;

/// How a cloth starts.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ClothDesc {
    /// Its fabric and settings.
    pub params: ClothParams,
    /// Where it is. Its pins follow this.
    pub transform: Transform,
    /// What poses it.
    pub skin: Skin,
    /// The [level of detail](crate::Solver::set_level) that it starts at.
    pub level: usize,
}

/// Where a skeleton's pose lies in a buffer of the caller's, which needs `STORAGE`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointBuffer {
    /// Holds a `Mat4` for each joint, column by column, and after those an `f32` for each morph weight.
    pub buffer: wgpu::Buffer,
    /// Bytes before the first joint, a multiple of 4.
    pub offset: u64,
    /// How many joints there are.
    pub joints: usize,
    /// And how many morph weights.
    pub weights: usize,
}

impl JointBuffer {
    /// With no morph weights.
    pub fn new(buffer: &wgpu::Buffer, offset: u64, joints: usize) -> Self {
        Self { buffer: buffer.clone(), offset, joints, weights: 0 }
    }
}

/// What poses a cloth, before its transform is applied. Pins, max distance and backstop follow that pose.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Skin {
    /// Nothing: the pose is the mesh at rest.
    #[default]
    None,
    /// A skeleton, through the mesh's influences.
    Skeleton(SkeletonId),
    /// The caller's own skinned vertices, in the mesh's order. Each step copies them, so the buffer needs `COPY_SRC`.
    Positions {
        /// Holds three `f32` for each vertex.
        buffer: wgpu::Buffer,
        /// Bytes before the first vertex, a multiple of 4.
        offset: u64,
        /// Bytes from one vertex to the next, a multiple of 4 from 12 to 256.
        stride: u32,
    },
}

impl Skin {
    pub(crate) fn copied_bytes(&self, vertex_count: usize) -> u64 {
        match self {
            Self::Positions { stride, .. } => (vertex_count as u64 - 1) * u64::from(*stride) + 12,
            _ => 0,
        }
    }

    pub(crate) fn skeleton(&self) -> Option<Key> {
        if let Self::Skeleton(id) = self { Some(id.0) } else { None }
    }
}
