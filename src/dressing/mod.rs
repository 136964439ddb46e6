//! Puts garments on bodies: colliders, skin weights and sewing.

mod capsules;
#[cfg(feature = "scene")]
mod clear_pins;
mod inpaint;
#[cfg(feature = "scene")]
mod sewing;
#[cfg(feature = "scene")]
mod waypoints;
mod weights;

#[cfg(feature = "scene")]
pub(crate) use clear_pins::clear_pins;
#[cfg(feature = "scene")]
pub(crate) use sewing::sew;
#[cfg(feature = "train")]
pub(crate) use weights::skin_under;
