//! Runs a scene in a solver, and draws it.

mod bystanders;
mod directing;
mod fallen;
mod framing;
mod members;
mod overlay;
mod pace;
mod playback;
mod sewing;
mod stage;
mod strain;
mod timeline;

pub use overlay::Overlay;
pub use playback::Playback;
pub use stage::Stage;
pub use strain::Strain;
