//! The memory that meeting colliders takes.

use crate::solver::kernels::Features;
use crate::solver::records::{LOCAL_COLLIDER_SIZE, MESH_CACHE_SIZE};
use crate::solver::region::{Region, Store};

/// The colliders in the cloth's own space, the near ones first.
pub(crate) static LOCAL_COLLIDERS: Region = Region {
    name: "local_colliders",
    store: Store::Scratch,
    length: |cloth| LOCAL_COLLIDER_SIZE * cloth.around.capacity as u32,
};

/// What each particle last learned of a collider mesh.
pub(crate) static MESH_CACHE: Region = Region {
    name: "mesh_cache",
    store: Store::Scratch,
    length: |cloth| cloth.per_particle_if(Features::MESHES, MESH_CACHE_SIZE),
};
