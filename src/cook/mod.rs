//! Turns a mesh into the tables that the shaders read. Nothing here needs a GPU.

mod aabb_tree;
mod abutting;
mod anchors;
mod block;
mod body;
mod bones;
mod collider_mesh;
mod constraints;
mod flexibility;
mod geometry;
mod layout;
mod levels;
mod neural;
mod particle_maps;
mod pose_table;
mod proxy;
mod regions;
mod rope;
mod shape;
mod shells;
mod solid;
mod stored;
mod vertices;

pub(crate) use aabb_tree::{AabbTree, CLUSTER_SIZE, MOST_MATES, TREE_LEAF};
#[cfg(feature = "scene")]
pub(crate) use anchors::InnerAnchors;
pub(crate) use anchors::{FLEXIBILITY_MASK, HeldSet, LEFT_OUT, NOT_HELD};
pub(crate) use block::Block;
#[cfg(all(test, feature = "train"))]
pub(crate) use body::WeaveOptions;
pub(crate) use body::{Body, Jointed};
pub(crate) use collider_mesh::{BRANCH_LEAVES, ColliderMesh, LEAF_SIZE};
pub(crate) use constraints::{
    COMPLIANCE_FLOOR, Form, KINDS, Kind, LIMP, Limits, MATERIAL_NUMBERS, MOST_PULL, Material, STRETCH_FLOOR, kind_of,
    with_second_fibers,
};
#[cfg(feature = "train")]
pub(crate) use constraints::{Element, weave};
pub(crate) use geometry::Geometry;
pub(crate) use layout::{COUNT_MASK, Layout, MAX_RESIDENT, Order, Packing, TILE_CAPACITY};
pub use neural::Network;
#[cfg(feature = "formats")]
pub(crate) use neural::Tensors;
pub(crate) use neural::{DESCRIPTOR_SIZE, History, LAYER_TABLE, MAX_WIDTH, Packed, describe_shape, pose_size};
#[cfg(feature = "train")]
pub(crate) use neural::{InputJoint, InputMorph, MAX_JOINTS, MAX_MORPHS};
pub use shape::ClothShape;
#[cfg(feature = "scene")]
pub(crate) use shells::{Shell, Shells};
pub(crate) use stored::Codec;
#[cfg(feature = "formats")]
pub(crate) use stored::codec;
