//! Puts garments on bodies: fitting, colliders, skin weights and sewing.

mod capsules;
#[cfg(feature = "scene")]
mod clear_pins;
#[cfg(feature = "scene")]
mod fit;
mod inpaint;
#[cfg(feature = "scene")]
mod morphed_capsules;
#[cfg(feature = "scene")]
mod sewing;
#[cfg(feature = "scene")]
mod waypoints;
mod weights;

#[cfg(feature = "scene")]
pub(crate) use clear_pins::clear_pins;
#[cfg(feature = "scene")]
pub use fit::{Decisions, Hints, PieceKind, Worn};
#[cfg(feature = "scene")]
pub(crate) use fit::{Fitted, Fitting, Garment, MOST_FREEDOM, inflate};
#[cfg(feature = "scene")]
pub(crate) use morphed_capsules::CapsuleMorphs;
#[cfg(feature = "scene")]
pub(crate) use sewing::sew;
#[cfg(feature = "train")]
pub(crate) use weights::skin_under;
