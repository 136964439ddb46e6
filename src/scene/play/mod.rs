//! Runs a scene in a solver, and draws it.

mod bodies;
mod buried_pins;
mod bystanders;
mod crowd;
mod directing;
mod framing;
mod ground;
mod measure;
mod members;
mod overlay;
mod pace;
mod playback;
mod preroll;
mod recording;
mod sewing;
mod stage;
mod timeline;

pub use measure::{Faults, Strain};
pub use overlay::Overlay;
pub use playback::Playback;
pub use recording::{Loop, Recorder, Recording};
pub use stage::Stage;
#[cfg(feature = "window")]
pub(crate) use stage::heat;
