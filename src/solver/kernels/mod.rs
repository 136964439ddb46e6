//! Assembles the shaders, and makes their pipelines.

mod features;
mod kernel;
mod pipelines;
mod source;
#[cfg(test)]
mod tests;
mod warm;

pub(crate) use features::{Features, features};
pub(crate) use kernel::{
    Bindings, COMMON, CONSTRAINTS, CONTACT, EACH, EACH_OF_JOB, EVERY_KIND, Kernel, MESH_JOBS, PAGE_JOBS, PARTICLES,
    SIFT, TRANSFER, Workgroup, shaders,
};
pub(crate) use pipelines::Compiling;
pub use pipelines::Pipelines;
pub(crate) use source::Variant;
pub use warm::Uses;
