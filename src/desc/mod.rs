//! What a user describes, and the handles that name it in a solver. Plain data, and the checks on it.

mod attachment;
mod bones;
mod by_key;
mod cloth;
mod collider;
mod environment;
mod handles;
mod maps;
mod material;
mod options;
mod params;
mod pin_set;
mod shape;
mod table;
mod unity;

pub use attachment::Attachment;
pub use bones::{Bones, Chains, Join, Joint, Spring, VrmBone, VrmCollider, VrmSpring};
pub use by_key::ParamValue;
pub use cloth::{ClothDesc, JointBuffer, Skin};
pub use collider::{Collider, Filter, Scope, Space};
#[cfg(feature = "scene")]
pub(crate) use collider::{DEFAULT_FRICTION, check_friction};
pub(crate) use environment::EARTH_GRAVITY;
pub use environment::{Area, AreaWind, Environment};
pub(crate) use handles::Key;
pub use handles::{AttachmentId, ClothId, ColliderId, MeshId, SkeletonId};
pub(crate) use maps::check_lists;
pub use maps::{ElementMaps, VertexMaps};
pub use material::{Fabric, Fiber, Region, RegionParams, Rope, Solid, Stretch};
pub(crate) use material::{MAX_REGIONS, Mix};
pub use options::{CookOptions, Proxy};
pub use params::{ClothParams, Convergence, Method, Model, MotionScale, SelfCollision};
pub(crate) use params::{MAX_FREQUENCY, MAX_PATTERN};
pub use pin_set::PinSet;
pub use shape::Shape;
#[cfg(feature = "scene")]
pub(crate) use table::{Choice, Takers, Value};
pub(crate) use table::{Parameter, Stored, Table, row};
pub use unity::UnityCloth;
