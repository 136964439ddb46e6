//! Cloth and soft bodies simulated in WGSL compute shaders, on any GPU that wgpu drives.
//!
//! Cook a [`Mesh`] once into a [`ClothShape`], add any number of cloths of that shape to a [`Solver`], and record a
//! step into your own encoder each frame. The result is a vertex buffer. Units are metres, kilograms and seconds, +Y
//! is up, and the axes are right-handed.
//!
//! ```
//! use drapery::{ClothDesc, ClothShape, CookOptions, Mesh, Solver, glam::Vec2, wgpu};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
//! # let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
//! let shape = ClothShape::cook(&Mesh::grid(Vec2::ONE, [16, 16]), &CookOptions::pinned(0..16))?;
//! let mut solver = Solver::new(&device)?;
//! let banner = solver.add_cloth(&shape, &ClothDesc::default())?;
//!
//! let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
//! solver.step(&mut encoder, 1.0 / 60.0)?;
//! // A renderer would draw `solver.vertices(banner)?` here. Reading back is a separate call.
//! let readback = solver.read_vertices(&mut encoder, &[banner])?;
//! queue.submit([encoder.finish()]);
//! assert!(readback.wait()?[0][255].position.y < 0.0);
//! # Ok(())
//! # }
//! ```

#![warn(missing_docs)]

#[cfg(feature = "formats")]
mod animation;
#[cfg(feature = "cli")]
pub mod cli;
mod cook;
mod desc;
mod dressing;
mod error;
#[cfg(feature = "formats")]
pub mod formats;
mod gpu;
mod mesh;
#[cfg(any(feature = "formats", feature = "render"))]
mod picture;
#[cfg(feature = "render")]
pub mod render;
#[cfg(feature = "scene")]
pub mod scene;
mod solver;
mod transform;
#[cfg(feature = "window")]
pub mod viewer;

pub use cook::{ClothShape, Network};
pub use desc::{
    Area, AreaWind, Attachment, AttachmentId, Bones, Chains, ClothDesc, ClothId, ClothParams, Collider, ColliderId,
    Convergence, CookOptions, ElementMaps, Environment, Fabric, Fiber, Filter, Join, Joint, JointBuffer, MeshId,
    Method, Model, MotionScale, ParamValue, PinSet, Proxy, Region, RegionParams, Rope, Scope, SelfCollision, Shape,
    SkeletonId, Skin, Solid, Space, Spring, Stretch, UnityCloth, VertexMaps, VrmBone, VrmCollider, VrmSpring,
};
pub use error::{Error, Result};
pub use gpu::Readback;
pub use mesh::{Face, Influences, Mesh, MeshReport, Morphs, TetMesh, Vertex};
#[cfg(any(feature = "formats", feature = "render"))]
pub use picture::Picture;
pub use solver::{
    Blast, Bounds, Budget, ClothStatus, ColliderForce, Hit, Impulse, Pipelines, Ray, Schedule, Snapshot, Solver,
    Spending, StepStats, Uses, VertexTarget,
};
pub use transform::Transform;
pub use {glam, wgpu};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
