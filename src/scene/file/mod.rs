//! The keys of a scene file. Nothing here opens another file or cooks.

mod collider;
mod document;
mod knob;
mod node;
mod params;
mod settings;
mod solid;
mod track;
mod wind;

pub(crate) use collider::{Owner, SceneCollider, SceneShape};
pub(crate) use document::{decimal, document_of, replace, to_toml, with_comments_of};
pub(crate) use knob::knobs;
pub use knob::{Knob, Setting};
pub(crate) use node::{Data, Node, Parsed};
pub(crate) use params::{BONES, CLOTH, FABRIC, MODEL, MOTION_KEYS, NEURAL, SELF_COLLISION, SOLVER, UNITY};
#[cfg(feature = "train")]
pub(crate) use settings::TRAIN_KEYS;
pub(crate) use settings::{CURVES, FOG, Ground, MAX_FRAMES, STAGES, Settings, WORLD};
pub(crate) use solid::{FIBER, MaterialKeys, SHARED_KEYS, SOLID};
pub(crate) use track::{placement, read_track};
pub(crate) use wind::WIND;
