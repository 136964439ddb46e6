//! Trained garments: a network's tables, and its inputs.

mod descriptors;
mod network;

#[cfg(feature = "train")]
pub(crate) use descriptors::InputJoint;
pub(crate) use descriptors::{DESCRIPTOR_SIZE, History};
#[cfg(feature = "train")]
pub(crate) use network::MAX_JOINTS;
pub use network::Network;
#[cfg(feature = "formats")]
pub(crate) use network::Tensors;
pub(crate) use network::{LAYER_TABLE, MAX_WIDTH, Packed};
