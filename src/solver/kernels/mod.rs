//! Assembles the shaders, and makes their pipelines.

mod kernel;
mod records;
#[cfg(test)]
mod tests;

pub(crate) use kernel::{Features, Kernel, Kernels, NUMBER_COUNT, Stage};
pub(crate) use records::{
    BOX, CAPSULE, COLLIDER_SIZE, ClothRecord, ColliderRecord, FORCE_SUM_SIZE, Flags, ForceSum, IN_FRAME, IN_WORLD,
    LOCAL_COLLIDER_SIZE, MESH, MESH_CACHE_SIZE, NOISE_PERIOD, ON_JOINTS, PLANE, Pairing, SLEEP_DELAY, STATUS_SIZE,
    SUM_SIZE, ShapeRecord, StatusRecord, WIND_SIZE,
};
