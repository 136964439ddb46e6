//! Loads and cooks what a scene names.

mod assets;
mod attachment;
mod bones;
mod brush;
mod cached_body;
mod carriers;
mod character;
mod cloth;
mod containers;
mod idle_keys;
mod maps;
mod mesh_collider;
mod overlaps;
mod units;

pub(crate) use assets::{Assets, BUILTIN};
pub(crate) use attachment::SceneAttachment;
pub(crate) use bones::joint_named;
#[cfg(feature = "window")]
pub(crate) use brush::usual_value;
pub(super) use cached_body::{CacheOwner, Wrap};
pub(crate) use character::{Character, PatternFit};
#[cfg(feature = "train")]
pub(crate) use character::{choose_clip, morphs_named};
pub use cloth::SceneCloth;
pub(crate) use cloth::{read_pairs, worn_by};
pub(crate) use mesh_collider::SceneMeshCollider;
pub(crate) use units::LARGEST_GARMENT;
