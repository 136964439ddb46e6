//! Meshes to collide with, which are posed once a step for all cloths. They lie in the one buffer that every page
//! binds, with the world's tree and the joints that come from the caller's buffers.

use wgpu::BufferUsages as Usage;

use super::deform::{Deformer, Posing};
use crate::cook::ColliderMesh;
use crate::desc::{ColliderId, Key, MeshId, Shape, Skin};
use crate::error::{Error, Result, check_limit, check_vector, invalid};
use crate::gpu::{self, Belt, Pool, Span};
use crate::mesh::Mesh;
use crate::solver::Solver;
use crate::solver::arena::Arena;
use crate::solver::kernels::{Bindings, Pipelines};
use crate::solver::records::{FROM_FIRST_POSITIONS, FROM_HOST, FROM_JOINTS, FROM_POSITIONS, FROM_REST, STORED};
use crate::solver::schedule::Launch;
use crate::solver::skeleton::Skeleton;

/// Elements. A collider's record holds its mesh's offset as an f32.
const MAX_ELEMENTS: u32 = 1 << 24;
/// A row of workgroups each.
const MAX_MESHES: usize = 65_535;

/// Elements that each posed mesh has before the joints.
const JOB_SIZE: u32 = 2;

pub(crate) struct StoredMesh {
    span: Span,
    pub skin: Skin,
    /// Bytes of the caller's positions, which are copied to the end of the span.
    copied: u64,
    /// If the host poses it: its vertices at the end of the next step, and then at the start.
    driven: Vec<glam::Vec4>,
    is_morphed: bool,
    /// Elements of the jobs buffer that it can take.
    job_size: u32,
    pub vertex_count: u32,
    branch_count: u32,
    trunk_levels: u32,
    /// Nothing of an earlier step is to be used.
    pub fresh: bool,
    /// Its vertices start and end in different places.
    pub moving: bool,
}

pub(crate) struct Meshes {
    pub pool: Pool,
    pub stored: Arena<StoredMesh>,
    jobs: Pool,
    belt: Belt,
    /// Made with the first mesh.
    deformer: Option<Deformer>,
    group: Option<wgpu::BindGroup>,
    /// In this step.
    posing: Posing,
}

impl Meshes {
    pub fn new(device: &wgpu::Device) -> Self {
        let [pool, jobs] = ["drapery.meshes", "drapery.jobs"].map(|label| Pool::new(device, label, 16, Usage::empty()));
        Self {
            pool,
            jobs,
            stored: Arena::new("mesh"),
            belt: Belt::default(),
            deformer: None,
            group: None,
            posing: Posing::default(),
        }
    }

    pub fn bytes(&self) -> u64 {
        let is_unused = self.group.is_none() && self.pool.used() == 0;
        if is_unused { 0 } else { self.pool.buffer().size() + self.jobs.buffer().size() + self.belt.bytes() }
    }

    /// Call when the meshes or their buffer have changed.
    pub fn make_ready(&mut self, pipelines: &Pipelines) {
        if self.deformer.is_none() && self.stored.values().next().is_none() {
            return;
        }
        let device = pipelines.device();
        let size = self.stored.values().map(|mesh| mesh.job_size).sum();
        self.jobs.resize(device, size);
        self.belt.reserve(device, self.jobs.bytes(size));
        self.deformer.get_or_insert_with(|| Deformer::new(pipelines));
        let buffers = [&self.jobs, &self.pool].map(|pool| pool.buffer().as_entire_binding());
        self.group = Some(gpu::group(device, pipelines.layout(Bindings::Meshes), buffers));
    }

    /// Uploads a job for each mesh that must be posed in this step. Returns the bytes sent.
    pub fn upload(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        skeletons: &Arena<Skeleton>,
        steps: bool,
    ) -> Result<u64> {
        self.posing = Posing::default();
        let (mut jobs, mut joints): (Vec<[u32; 4]>, Vec<[u32; 4]>) = (Vec::new(), Vec::new());
        for mesh in self.stored.values_mut().filter(|_| steps) {
            let (fresh, was_moving) = (std::mem::take(&mut mesh.fresh), mesh.moving);
            let mut weights_offset = 0;
            let (source, at, extra) = match &mesh.skin {
                Skin::None if !mesh.driven.is_empty() => {
                    let at = joints.len() as u32;
                    joints.extend_from_slice(bytemuck::cast_slice(&mesh.driven));
                    (FROM_HOST, at, 0)
                }
                Skin::None if fresh => (FROM_REST, 0, 0),
                Skin::None => continue,
                Skin::Skeleton(id) => {
                    let (skeleton, at) = (skeletons.get(id.0)?, joints.len() as u32);
                    mesh.moving = skeleton.moved || skeleton.feed.is_some();
                    if !(fresh || was_moving || mesh.moving) {
                        continue;
                    }
                    [&skeleton.joints, skeleton.last()]
                        .into_iter()
                        .filter(|_| skeleton.feed.is_none())
                        .for_each(|pose| joints.extend_from_slice(bytemuck::cast_slice(pose)));
                    weights_offset = if mesh.is_morphed { skeleton.weights_offset() } else { 0 };
                    (FROM_JOINTS, skeleton.stored_at().unwrap_or(at), skeleton.joints.len() as u32)
                }
                Skin::Positions { buffer, offset, stride } => {
                    let at = mesh.span.end - mesh.copied.div_ceil(16) as u32;
                    encoder.copy_buffer_to_buffer(
                        buffer,
                        *offset,
                        self.pool.buffer(),
                        self.pool.bytes(at),
                        mesh.copied,
                    );
                    (if fresh { FROM_FIRST_POSITIONS } else { FROM_POSITIONS }, at, stride / 4)
                }
            };
            jobs.extend([
                [mesh.span.start, source, at, extra],
                [mesh.branch_count, mesh.trunk_levels, weights_offset, 0],
            ]);
            let Posing { meshes, vertices, branches } = self.posing;
            self.posing = Posing {
                meshes: meshes + 1,
                vertices: vertices.max(mesh.vertex_count),
                branches: branches.max(mesh.branch_count),
            };
        }
        let skinned =
            jobs.iter_mut().step_by(JOB_SIZE as usize).filter(|job| [FROM_JOINTS, FROM_HOST].contains(&job[1]));
        skinned.filter(|job| job[2] < STORED).for_each(|job| job[2] += JOB_SIZE * self.posing.meshes);
        jobs.append(&mut joints);
        if !jobs.is_empty() {
            self.belt.upload(device, encoder, [(self.jobs.buffer(), bytemuck::cast_slice(&jobs))])?;
        }
        Ok(self.jobs.bytes(jobs.len() as u32))
    }

    pub fn launches<'a>(&'a self, sink: &mut dyn FnMut(Launch<'a>)) {
        if let Some((deformer, group)) =
            self.deformer.as_ref().zip(self.group.as_ref()).filter(|_| self.posing.meshes > 0)
        {
            deformer.launches(self.posing, group, sink);
        }
    }
}

impl Solver {
    /// Stores a mesh for [`Shape::Mesh`] colliders, posed by `skin` in every step. Its pieces may overlap and need not be
    /// closed. Cloth is kept on the side from which the faces run counter-clockwise; a closed piece that is inside out
    /// is turned.
    pub fn add_mesh(&mut self, mesh: &Mesh, skin: &Skin) -> Result<MeshId> {
        self.add_hollow_mesh(mesh, skin, &[])
    }

    /// As [`add_mesh`](Self::add_mesh), for a room, a jar or a cage. `open_air` are points of the mesh at rest where
    /// cloth may be. The innermost piece round each is a cavity, whichever way it faces, and the next one out is the
    /// other side of its wall.
    pub fn add_hollow_mesh(&mut self, mesh: &Mesh, skin: &Skin, open_air: &[glam::Vec3]) -> Result<MeshId> {
        self.store_mesh(mesh, skin, open_air, false)
    }

    /// As [`add_hollow_mesh`](Self::add_hollow_mesh), for one that [`drive_mesh`](Self::drive_mesh) poses.
    #[cfg(feature = "scene")]
    pub(crate) fn add_driven_mesh(&mut self, mesh: &Mesh, open_air: &[glam::Vec3]) -> Result<MeshId> {
        self.store_mesh(mesh, &Skin::None, open_air, true)
    }

    /// Says where the vertices are at the start of the next step and at its end. Call it before each.
    #[cfg(feature = "scene")]
    pub(crate) fn drive_mesh(&mut self, id: MeshId, [start, end]: [&[glam::Vec3]; 2]) -> Result<()> {
        let driven = &mut self.meshes.stored.get_mut(id.key)?.driven;
        driven.iter_mut().zip(end.iter().chain(start)).for_each(|(stored, at)| *stored = at.extend(0.0));
        Ok(())
    }

    fn store_mesh(&mut self, mesh: &Mesh, skin: &Skin, open_air: &[glam::Vec3], is_driven: bool) -> Result<MeshId> {
        open_air.iter().try_for_each(|&point| check_vector("a point of open air", point))?;
        let cooked = ColliderMesh::cook(mesh, !is_driven && !matches!(skin, Skin::Positions { .. }), open_air)?;
        self.check_skin(skin, mesh.positions.len(), cooked.joint_count)?;
        let skeleton = skin.skeleton().map(|key| self.skeletons.get(key)).transpose()?;
        let is_morphed = skeleton.map(|own| own.moves_morphs(cooked.morph_count)).transpose()? == Some(true);
        let rest = mesh.positions.iter().filter(|_| is_driven).map(|at| at.extend(0.0));
        let (joints, driven) = (skeleton.map_or(0, |own| own.joints.len()), Vec::from_iter(rest).repeat(2));
        let (meshes, copied, job_size) =
            (&mut self.meshes, skin.copied_bytes(mesh.positions.len()), JOB_SIZE + (6 * joints + driven.len()) as u32);
        let fix = "use fewer or coarser collider meshes";
        let (count, jobs) = meshes
            .stored
            .values()
            .fold((1, job_size as usize), |sums, mesh| (sums.0 + 1, sums.1 + mesh.job_size as usize));
        check_limit("collider meshes", count, MAX_MESHES, fix)?;
        check_limit(
            "bytes of poses for collider meshes",
            16 * jobs,
            meshes.jobs.bytes(meshes.jobs.limit()) as usize,
            fix,
        )?;
        let (length, limit) =
            (cooked.elements.len() as u32 + copied.div_ceil(16) as u32, meshes.pool.limit().min(MAX_ELEMENTS));
        let end = meshes.pool.end() + length;
        check_limit("bytes of collider meshes", 16 * end as usize, 16 * limit as usize, fix)?;
        let span = meshes
            .pool
            .allocate(&self.device, length)
            .ok_or_else(|| invalid("the collider's mesh", format!("does not fit; {fix}")))?;
        meshes.pool.write(&self.device, span.start, bytemuck::cast_slice(&cooked.elements));
        let at = span.start;
        let key = meshes.stored.insert(StoredMesh {
            span,
            skin: skin.clone(),
            copied,
            driven,
            is_morphed,
            job_size,
            vertex_count: mesh.positions.len() as u32,
            branch_count: cooked.branch_count,
            trunk_levels: cooked.trunk_levels,
            fresh: true,
            moving: false,
        });
        self.bind_shared();
        let is_rigid = !is_driven && *skin == Skin::None;
        let radius = mesh.positions.iter().map(|at| at.length()).fold(0.0, f32::max);
        Ok(MeshId { key, at, radius: if is_rigid { radius } else { f32::INFINITY }.to_bits() })
    }

    /// Removes a mesh that no collider uses.
    pub fn remove_mesh(&mut self, id: MeshId) -> Result<()> {
        let uses = |key: &Key| self.collider(ColliderId(*key)).is_ok_and(|collider| collider.shape == Shape::Mesh(id));
        if self.collider_scopes.keys().iter().any(uses) {
            return Err(invalid("this mesh", "is still a collider's shape; remove the collider first"));
        }
        let mesh = self.meshes.stored.remove(id.key)?;
        self.free_shared(mesh.span);
        self.bind_shared();
        Ok(())
    }

    /// A span of the buffer that every page binds.
    pub(crate) fn allocate_shared(&mut self, length: u32, fix: &'static str) -> Result<Span> {
        let (was, pool) = (self.meshes.pool.buffer().clone(), &mut self.meshes.pool);
        let needed = pool.bytes(pool.used().saturating_add(length));
        let too_large =
            Error::TooLarge { what: "bytes in one GPU buffer", needed, limit: pool.bytes(pool.limit()), fix };
        let span = pool.allocate(&self.device, length).ok_or(too_large);
        if *pool.buffer() != was {
            self.bind_shared();
        }
        span
    }

    /// Handles and records hold the places of the other spans, so those stay where they are.
    pub(crate) fn free_shared(&mut self, span: Span) {
        let was = self.meshes.pool.buffer().clone();
        self.meshes.pool.free(span);
        self.meshes.pool.truncate(&self.device);
        if *self.meshes.pool.buffer() != was {
            self.bind_shared();
        }
    }

    fn bind_shared(&mut self) {
        self.meshes.make_ready(&self.pipelines);
        self.joint_buffers.make_ready(&self.pipelines, self.meshes.pool.buffer());
        (0..self.pages.len()).for_each(|page| self.make_ready(page));
    }

    pub(crate) fn check_mesh(&self, id: MeshId) -> Result<()> {
        self.meshes.stored.get(id.key).map(drop)
    }
}
