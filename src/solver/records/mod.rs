//! What the host and the shaders share: the per-cloth record in its parts, smaller records, and constants. The shaders'
//! side of all this is printed from here.

mod bounds;
mod cloth;
mod colliders;
mod collision;
mod conditions;
mod constants;
mod forces;
mod material;
mod motion;
mod offsets;
mod status;
mod tethers;

pub(crate) use cloth::{ClothRecord, Flags};
pub(crate) use colliders::{ColliderRecord, ForceSum, ShapeRecord};
pub(crate) use collision::{ClothContactRecord, Pairing, ROUNDS_A_SEARCH};
pub(crate) use conditions::Conditions;
pub(crate) use constants::{
    ABSENT, BEGINS, BRANCH_CLUSTERS, BROKEN, CACHED_COLLIDERS, CACHED_PINS, COLLIDER_NOTES_SIZE, COLLIDER_SIZE, ENDS,
    EXPOSURE_SIZE, FORCE_SUM_SIZE, FROM_FIRST_POSITIONS, FROM_HOST, FROM_JOINTS, FROM_POSITIONS, FROM_REST, GROUP_MASK,
    IN_FRAME, IN_WORLD, JOB_CHUNK, KEPT_OUTSIDE, LOCAL_COLLIDER_SIZE, MAX_COLLIDERS, MIX_SIZE, MOST_KICK_SPEED,
    NOISE_PERIOD, NUMBER_COUNT, ON_JOINTS, PARTICLE_PLANES_SIZE, PIN_SET_SIZE, PLANE_SIZE, PUSH_SIZE, RECALL,
    RECALL_PERIOD, ROUND_TOTALS_SIZE, SLEEP_DELAY, SLICE, SLICE_SUMS_SIZE, STATUS_SIZE, STORED, SUM_SIZE, TICK_RATE,
    TRIANGLE_PLANES, UNMEASURED, WIND_SIZE, WORLD_LEAF_COLLIDERS, WORLD_LEAF_SIZE, wgsl_constants,
};
pub(crate) use motion::MotionRecord;
pub(crate) use offsets::{LeapRecord, REGION_COUNT, RegionStarts, TopologyRecord};
pub(crate) use status::StatusRecord;
