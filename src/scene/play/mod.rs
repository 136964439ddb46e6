//! Runs a scene in a solver, and draws it.

mod bodies;
mod buried_pins;
mod bystanders;
mod directing;
mod framing;
mod ground;
mod looping;
mod measure;
mod members;
mod overlay;
mod pace;
mod playback;
mod preroll;
mod recorder;
mod sewing;
mod stage;
mod timeline;

pub use looping::Loop;
pub use measure::{Faults, Strain};
pub use overlay::Overlay;
pub use playback::Playback;
pub use recorder::{Recorder, Recording};
pub use stage::Stage;
