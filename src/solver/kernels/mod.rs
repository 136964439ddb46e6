//! Assembles the shaders, and makes their pipelines.

mod features;
mod kernel;
mod pipelines;
mod source;
#[cfg(test)]
mod tests;

pub(crate) use features::{Features, features};
pub(crate) use kernel::{COMMON, CONSTRAINTS, CONTACT, EACH, EVERY_KIND, Kernel, PARTICLES, SIFT, Workgroup, shaders};
pub(crate) use pipelines::Pipelines;
