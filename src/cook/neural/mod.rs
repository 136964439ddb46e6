//! Trained garments: a network's tables, and its inputs.

mod descriptors;
mod network;

pub(crate) use descriptors::{DESCRIPTOR_SIZE, History, describe_shape, pose_size};
#[cfg(feature = "train")]
pub(crate) use descriptors::{InputJoint, InputMorph};
pub use network::Network;
#[cfg(feature = "formats")]
pub(crate) use network::Tensors;
pub(crate) use network::{LAYER_TABLE, MAX_WIDTH, Packed};
#[cfg(feature = "train")]
pub(crate) use network::{MAX_JOINTS, MAX_MORPHS};
