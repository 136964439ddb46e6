//! The keys of a scene file. Nothing here opens another file or cooks.

mod collider;
mod document;
mod fog;
mod keys;
mod knob;
#[cfg(test)]
mod manual;
mod node;
mod params;
mod pins;
mod schema;
mod settings;
mod solid;
mod strokes;
mod tables;
mod wind;

pub(crate) use collider::{Owner, SceneCollider, SceneShape};
pub(crate) use document::{decimal, document_of, replace, to_toml, with_comments_of};
pub(crate) use keys::{Keyed, MOTION_KEYS, placement, read_track};
pub(crate) use knob::{ANY, knobs};
pub use knob::{Knob, Setting};
pub(crate) use node::{BACKSLASH_ADVICE, Data, Node, Parsed};
pub(crate) use params::{is_only_inferred, live_maps, parameter_keys};
pub(crate) use pins::Carrier;
pub use schema::json_schema;
#[cfg(feature = "train")]
pub(crate) use settings::TRAIN_KEYS;
pub(crate) use settings::{Ground, MAX_FRAMES, Settings};
pub(crate) use solid::modulus_of_map;
#[cfg(feature = "window")]
pub(crate) use strokes::paintable;
pub(crate) use strokes::{Action, Stroke};
pub(crate) use tables::{ATTACHMENT_KEYS, CHARACTER_KEYS, CROWD_KEYS, GRID_KEYS, PIN_KEYS};
pub(crate) use wind::add_winds;
