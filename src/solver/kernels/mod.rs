//! Assembles the shaders, and makes their pipelines.

mod kernel;
mod records;
#[cfg(test)]
mod tests;

pub(crate) use kernel::{Features, Kernel, Kernels, NUMBER_COUNT, Stage};
pub(crate) use records::{
    BOX, CAPSULE, COLLIDER_SIZE, ClothRecord, ColliderRecord, FOOT_SIZE, Flags, IN_FRAME, IN_WORLD, MESH, NOISE_PERIOD,
    OBSTACLE_SIZE, ON_JOINTS, PLANE, Pairing, SLEEP_DELAY, STATUS_SIZE, SUM_SIZE, ShapeRecord, StatusRecord,
    TALLY_SIZE, Tally, WIND_SIZE,
};
