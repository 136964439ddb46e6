//! The searches that find what each particle could meet, and the memory in which they leave it for the substeps.
//! `shaders/collision/candidates.wgsl` lays that out.

use super::overlaps::measures_overlaps;
use crate::solver::kernels::{COMMON, CONTACT, EACH, Features, Kernel, SIFT, Workgroup, features, shaders};
use crate::solver::records::{
    EXPOSURE_SIZE, LOCAL_COLLIDER_SIZE, PARTICLE_PLANES_SIZE, PLANE_SIZE, PUSH_SIZE, TRIANGLE_PLANES,
};
use crate::solver::region::{Demand, Region, Store};
use crate::solver::schedule::Dispatcher;

static SURVEY: Kernel = Kernel {
    name: "Survey",
    sources: &[COMMON, CONTACT, shaders!["collision/survey"], EACH],
    features: features![SHAPES, NON_CAPSULE, MESHES, TRIANGLES, CONTINUOUS, VIRTUAL, COVERS, BONES, TUBES],
    workgroup: Workgroup::CollidingChunk,
};

const MESH_SEARCH: &[&str] = shaders!["collision/mesh/nearest", "collision/mesh/walk", "collision/mesh/planes"];

static SEARCH_PARTICLES: Kernel = Kernel {
    name: "SearchParticles",
    sources: &[COMMON, CONTACT, MESH_SEARCH, shaders!["collision/mesh/particle_planes"], SIFT],
    features: features![MESHES, CONTINUOUS, VIRTUAL],
    workgroup: Workgroup::Sifted,
};

static SEARCH_TRIANGLES: Kernel = Kernel {
    name: "SearchTriangles",
    sources: &[COMMON, CONTACT, MESH_SEARCH, shaders!["collision/mesh/triangle_planes"], SIFT],
    features: features![MESHES, COVERS, TUBES],
    workgroup: Workgroup::Sifted,
};

/// The colliders in the cloth's own space, the near ones first.
pub(crate) static LOCAL_COLLIDERS: Region = Region {
    name: "local_colliders",
    store: Store::Scratch,
    length: |cloth| LOCAL_COLLIDER_SIZE * cloth.around.capacity as u32,
};

pub(crate) static CANDIDATES: Region = Region {
    name: "candidates",
    store: Store::Scratch,
    length: |cloth| cloth.per_particle_if(Features::CANDIDATES, 1),
};

pub(crate) static PLANES: Region = Region {
    name: "particle_planes",
    store: Store::Scratch,
    length: |cloth| cloth.per_particle_if(Features::MESHES, PARTICLE_PLANES_SIZE),
};

pub(crate) static EXPOSED_TRIANGLES: Region = Region {
    name: "exposed_triangles",
    store: Store::Scratch,
    length: |cloth| per_triangle_if(cloth, features![TRIANGLES, SHAPES], 1),
};

pub(crate) static EXPOSED_POINTS: Region = Region {
    name: "exposed_points",
    store: Store::Scratch,
    length: |cloth| per_triangle_if(cloth, features![VIRTUAL, MESHES], TRIANGLE_PLANES * PLANE_SIZE),
};

/// The lengths of those two lists, and then what its triangles push each particle by.
pub(crate) static TRIANGLE_PUSHES: Region = Region {
    name: "triangle_pushes",
    store: Store::Counters,
    length: |cloth| match cloth.per_particle_if(Features::TRIANGLES, PUSH_SIZE) {
        0 => 0,
        pushes => EXPOSURE_SIZE + pushes,
    },
};

fn per_triangle_if(cloth: &Demand, all: Features, each: u32) -> u32 {
    if cloth.planned.plan.features.contains(all) { each * cloth.setup.shape.geometry.triangle_count() } else { 0 }
}

pub(crate) fn survey_shapes(out: &mut Dispatcher) {
    if out.has(Features::CANDIDATES) {
        out.call(&SURVEY, out.extent.particles, [0; 3]);
    }
    if out.features.contains(features![TRIANGLES, SHAPES]) && !measures_overlaps(out) {
        out.call(&SURVEY, out.extent.triangles, [0, 1, 0]);
    }
}

/// Before this substep of the round.
pub(crate) fn search_meshes(out: &mut Dispatcher, substep: u32) {
    if out.has(Features::MESHES) {
        out.call(&SEARCH_PARTICLES, out.extent.particles, [substep, 0, 0]);
    }
    if out.features.contains(features![VIRTUAL, MESHES]) {
        out.call(&SEARCH_TRIANGLES, out.extent.triangles, [substep, 0, 0]);
    }
}
