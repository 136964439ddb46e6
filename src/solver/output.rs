//! The kernels that write the vertex buffer, and reading results back.

use super::Solver;
use super::cloth::{Cloth, STATUS};
use super::collision::{CONTACT_SUMS, MISSED_COLLIDERS};
use super::kernels::{COMMON, EACH, Features, Kernel, Workgroup, features, shaders};
use super::records::{BROKEN, SLEEP_DELAY, StatusRecord};
use super::region::{Region, Store};
use super::schedule::Dispatcher;
use crate::desc::ClothId;
use crate::error::{Result, invalid};
use crate::gpu::Readback;
use crate::mesh::Vertex;

static VERTEX: Kernel = Kernel {
    name: "Vertex",
    sources: &[COMMON, shaders!["output/surface", "output/vertex"], EACH],
    features: features![ANIMATED, AIR],
    workgroup: Workgroup::Chunk,
};

static PROXY_FRAMES: Kernel = Kernel {
    name: "ProxyFrames",
    sources: &[COMMON, shaders!["output/surface", "output/frames"], EACH],
    features: features![ANIMATED, AIR],
    workgroup: Workgroup::Chunk,
};

static PROXY_SKIN: Kernel = Kernel {
    name: "ProxySkin",
    sources: &[COMMON, shaders!["output/surface", "output/proxy_skin"], EACH],
    features: Features::empty(),
    workgroup: Workgroup::Chunk,
};

static EMBED: Kernel = Kernel {
    name: "Embed",
    sources: &[COMMON, shaders!["output/surface", "output/embed"], EACH],
    features: Features::ANIMATED,
    workgroup: Workgroup::Chunk,
};

static TUBES: Kernel = Kernel {
    name: "Tubes",
    sources: &[COMMON, shaders!["output/surface", "output/tubes"], EACH],
    features: features![ANIMATED, AIR],
    workgroup: Workgroup::Chunk,
};

static POSE_JOINTS: Kernel = Kernel {
    name: "Joints",
    sources: &[
        COMMON,
        shaders![
            "cloth/morph",
            "cloth/pose",
            "collision/shapes",
            "collision/mesh/nearest",
            "cloth/air",
            "output/surface",
            "cloth/vrm",
            "cloth/joints"
        ],
        EACH,
    ],
    features: features![VRM, AIR, NOISY, AREA_WINDS, COLLIDERS, NON_CAPSULE, MESHES, JOINT_BUFFER],
    workgroup: Workgroup::Items,
};

static SKIN: Kernel = Kernel {
    name: "Skin",
    sources: &[COMMON, shaders!["cloth/morph", "output/surface", "output/skin"], EACH],
    features: features![MORPHED, JOINT_BUFFER],
    workgroup: Workgroup::Chunk,
};

static KEEP_OUTSIDE: Kernel = Kernel {
    name: "KeepOutside",
    sources: &[
        COMMON,
        shaders!["collision/shapes", "collision/mesh/nearest", "output/surface", "output/outside"],
        EACH,
    ],
    features: features![SHAPES, NON_CAPSULE, MESHES, PROXY, EMBEDDED, NEURAL, ANIMATED],
    workgroup: Workgroup::Items,
};

pub(crate) static OUTPUT: Region =
    Region { name: "output", store: Store::Output, length: |cloth| cloth.setup.shape.mesh().positions.len() as u32 };

/// How each of a proxy's particles, or each joint, has turned.
pub(crate) static FRAMES: Region = Region {
    name: "frames",
    store: Store::Scratch,
    length: |cloth| cloth.per_particle_if(Features::PROXY, 3) + 2 * cloth.setup.posed_joints(),
};

pub(crate) fn dispatch_output(out: &mut Dispatcher) {
    let extent = out.extent;
    let last = if out.has(Features::JOINTED) {
        out.call(&POSE_JOINTS, extent.trees, [0; 3]);
        &SKIN
    } else if out.has(Features::PROXY) {
        out.call(&PROXY_FRAMES, extent.particles, [0; 3]);
        &PROXY_SKIN
    } else if out.has(Features::EMBEDDED) {
        &EMBED
    } else if out.has(Features::TUBES) {
        &TUBES
    } else {
        &VERTEX
    };
    if extent.vertices > 0 {
        out.call(last, extent.vertices, [0; 3]);
    }
    if extent.keeps_outside && out.features.draws_apart() {
        out.call(&KEEP_OUTSIDE, extent.vertices, [0; 3]);
    }
}

/// What only the GPU knows about a cloth.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClothStatus {
    /// Whether the last step left it alone.
    pub asleep: bool,
    /// How many colliders were within its reach.
    pub near_colliders: u32,
    /// How many more of the world's were, past [`Solver::MAX_COLLIDERS`]. It did not meet those.
    pub missed_colliders: u32,
    /// How often in the last step a particle's or edge's contact list had no room. Such pairs move slowly instead of
    /// crossing; [`Solver::grow_contact_lists`] makes room.
    pub full_contact_lists: u32,
    /// How often since it was added or reset the GPU has found it not finite, and started it again from its pose.
    pub recoveries: u32,
}

impl Solver {
    /// A cloth's [`Vertex`] array on the GPU, in the order of [`ClothShape::mesh`](crate::ClothShape::mesh), for use as
    /// a vertex, storage or copy source. Adding or removing a cloth may replace the buffer, so ask again after each step.
    pub fn vertices(&self, id: ClothId) -> Result<wgpu::BufferSlice<'_>> {
        let Cloth { allocation, before_trim, .. } = self.cloths.get(id.0)?;
        if allocation.span(&OUTPUT).is_empty() {
            return Err(invalid("this bone cloth", "was cooked with no mesh; take its `joints` instead"));
        }
        if let Some([(buffer, range), _]) = before_trim.as_deref() {
            return Ok(buffer.slice(range.clone()));
        }
        let (buffer, range) = self.pages[allocation.page].output.part(allocation.span(&OUTPUT));
        Ok(buffer.slice(range))
    }

    /// Records a copy of each cloth's vertices to the host.
    pub fn read_vertices(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        ids: &[ClothId],
    ) -> Result<Readback<Vec<Vec<Vertex>>>> {
        self.step(encoder, 0.0)?;
        let locate = |id: &ClothId| {
            self.cloths
                .get(id.0)
                .map(|cloth| self.pages[cloth.allocation.page].output.part(cloth.allocation.span(&OUTPUT)))
        };
        let parts = ids.iter().map(locate).collect::<Result<Vec<_>>>()?;
        Ok(Readback::record(&self.device, encoder, &parts, |parts| {
            parts.iter().map(|bytes| bytemuck::pod_collect_to_vec(bytes)).collect()
        }))
    }

    /// Records a copy of each cloth's status to the host.
    pub fn read_status(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        ids: &[ClothId],
    ) -> Result<Readback<Vec<ClothStatus>>> {
        self.step(encoder, 0.0)?;
        let locate = |id: &ClothId| {
            let Cloth { allocation, is_posed, .. } = self.cloths.get(id.0)?;
            let span = |region| if *is_posed { 0..0 } else { allocation.span(region) };
            let (page, sums) = (&self.pages[allocation.page], span(&CONTACT_SUMS));
            Ok([
                page.state.part(span(&STATUS)),
                page.counters.part(sums.start..sums.end.min(sums.start + 1)),
                page.counters.part(span(&MISSED_COLLIDERS)),
            ])
        };
        let decode = |parts: &[&[u8]]| {
            let status: StatusRecord = bytemuck::try_pod_read_unaligned(parts[0]).unwrap_or_default();
            let [full_contact_lists, missed_colliders] =
                [parts[1], parts[2]].map(|word| bytemuck::try_pod_read_unaligned(word).unwrap_or(0));
            ClothStatus {
                asleep: status.calm >= SLEEP_DELAY,
                near_colliders: status.near_count,
                recoveries: status.recoveries + (status.condition & BROKEN),
                full_contact_lists,
                missed_colliders,
            }
        };
        let parts = ids.iter().map(locate).collect::<Result<Vec<_>>>()?.concat();
        Ok(Readback::record(&self.device, encoder, &parts, move |parts| parts.chunks(3).map(decode).collect()))
    }
}
