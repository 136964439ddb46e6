//! Draws cloth straight from the solver's buffers, and fog that a host renderer can match.

mod camera;
mod fog;
mod fog_pass;
mod material;
mod model;
mod occlusion;
mod pipelines;
mod renderer;
#[cfg(test)]
mod tests;
mod view;

pub use camera::Camera;
pub use fog::{Fog, FogCurve, FogMeasure, FogStage};
pub use fog_pass::FogPass;
pub use material::Material;
pub use model::Model;
#[cfg(feature = "scene")]
pub(crate) use pipelines::attachment;
#[cfg(feature = "window")]
pub(crate) use pipelines::texture_descriptor;
pub use renderer::Renderer;
pub use view::{Draw, Line, View};
