//! Levels of detail, from the shape itself through its proxies to plain skinning.

mod budget;
mod claims;
mod cost;
mod cross_fade;
mod levels;
mod posing;

pub use budget::{Budget, Spending};
pub(crate) use claims::Claims;
pub(crate) use cost::Costs;
pub(crate) use levels::Detail;
pub(super) use levels::MOST_THINNING;
pub(crate) use posing::{POSE_JOB_SIZE, Posing};

use super::kernels::Kernel;

pub(super) static DETAIL_KERNELS: [&Kernel; 4] =
    [&posing::POSE, &posing::POSE_POSITIONS, &cross_fade::INHERIT, &cross_fade::BLEND];
