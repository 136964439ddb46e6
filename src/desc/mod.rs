//! What a user describes, and the handles that name it in a solver. Plain data, and the checks on it.

mod attachment;
mod bones;
mod cloth;
mod collider;
mod environment;
mod fabric;
mod handles;
mod maps;
mod options;
mod params;
mod shape;
mod solid;
mod table;
mod unity;

pub use attachment::Attachment;
pub use bones::{Bones, Chains, Join, Joint, Spring, VrmBone, VrmCollider, VrmSpring};
pub use cloth::{ClothDesc, Skin};
pub use collider::{Collider, Scope, Space};
#[cfg(feature = "scene")]
pub(crate) use collider::{DEFAULT_FRICTION, check_friction};
pub(crate) use environment::EARTH_GRAVITY;
pub use environment::{Area, AreaWind, Environment};
pub use fabric::Fabric;
pub(crate) use handles::Key;
pub use handles::{AttachmentId, ClothId, ColliderId, MeshId, SkeletonId};
pub(crate) use maps::check_lists;
pub use maps::{ElementMaps, VertexMaps};
pub use options::{CookOptions, Proxy};
pub use params::{ClothParams, Convergence, Method, Model, MotionScale, SelfCollision};
pub(crate) use params::{MAX_FREQUENCY, MAX_PATTERN};
pub use shape::Shape;
pub use solid::{Fiber, Solid, Stretch};
#[cfg(feature = "scene")]
pub(crate) use table::{Choice, Takers, Value};
pub(crate) use table::{Parameter, Stored, Table, row};
pub use unity::UnityCloth;
