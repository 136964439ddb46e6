//! Rigs, clips, retargeting and keyed tracks.

#[cfg(feature = "scene")]
mod borrow;
#[cfg(feature = "scene")]
mod humanoid;
#[cfg(feature = "scene")]
mod playing;
#[cfg(feature = "scene")]
mod pose;
#[cfg(feature = "scene")]
mod retarget;
mod rig;
#[cfg(feature = "scene")]
mod take;
#[cfg(feature = "scene")]
mod track;
#[cfg(feature = "scene")]
mod upright;

#[cfg(feature = "scene")]
pub(crate) use borrow::borrow_clip;
#[cfg(feature = "scene")]
pub(crate) use humanoid::limbs_by_name;
#[cfg(feature = "scene")]
pub(crate) use playing::{Cue, Playing};
#[cfg(feature = "scene")]
pub(crate) use pose::Pose;
#[cfg(feature = "scene")]
pub(crate) use retarget::retarget;
pub use rig::Rig;
pub(crate) use rig::{Channel, Clip, Interpolation, Morph, Node, Property};
#[cfg(feature = "train")]
pub(crate) use take::travel;
#[cfg(feature = "scene")]
pub(crate) use track::{Ease, Keyframe, NO_KEY, Track, Travel, euler_rotation};
#[cfg(feature = "scene")]
pub(crate) use upright::nearest_axis;
