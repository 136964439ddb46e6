//! Casts rays at the triangles that are drawn.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use glam::Vec3;

use super::bounds::BOX_WORDS;
use super::{Transfer, VERTEX_WORDS};
use crate::cook::Geometry;
use crate::desc::ClothId;
use crate::error::{MAX_MAGNITUDE, Result, check_limit, check_range, check_vector, invalid};
use crate::gpu::{self, Pool, Readback, Span};
use crate::solver::Solver;
use crate::solver::jobs::words;
use crate::solver::kernels::{Features, Kernel, TRANSFER, Workgroup, shaders};

pub(super) static CAST: Kernel = Kernel {
    name: "Cast",
    sources: &[TRANSFER, shaders!["transfer/cast"]],
    features: Features::empty(),
    workgroup: Workgroup::Fixed(64),
};

const MOST_RAYS: usize = 1 << 16;
/// That one workgroup tests against each other.
const RAYS_A_GROUP: u32 = 64;
const TRIANGLES_A_GROUP: u32 = 2048;
const HIT_WORDS: u32 = 4;

/// A line from a point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// In the world.
    pub origin: Vec3,
    /// Of any length.
    pub direction: Vec3,
    /// How far it goes, m.
    pub reach: f32,
    /// The [categories](crate::Filter::category) of cloth that it can hit.
    pub mask: u32,
}

impl Ray {
    /// One that has no end, and hits any cloth.
    pub fn new(origin: Vec3, direction: Vec3) -> Self {
        Self { origin, direction, reach: f32::INFINITY, mask: u32::MAX }
    }

    fn with_unit_direction(&self) -> Result<Self> {
        check_vector("a ray's origin", self.origin)?;
        check_range("a ray's reach", self.reach, 0.0..=f32::INFINITY)?;
        let has_none = || invalid("a ray's direction", format!("is {}, which points nowhere", self.direction));
        Ok(Self { direction: self.direction.try_normalize().ok_or_else(has_none)?, ..*self })
    }
}

/// Where a ray first meets cloth, from either side.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The cloth.
    pub cloth: ClothId,
    /// A place in the [`triangles`](crate::Mesh::triangles) of its shape's mesh.
    pub triangle: u32,
    /// The weight of each corner.
    pub weights: Vec3,
    /// In the world.
    pub point: Vec3,
    /// From the ray's origin, m.
    pub distance: f32,
}

/// The drawn triangles of each shape that a ray has been cast at.
pub(crate) struct Triangles {
    pool: Pool,
    /// By the number of the shape's block.
    spans: HashMap<u64, (Weak<Geometry>, Span)>,
}

impl Triangles {
    pub fn new(device: &wgpu::Device) -> Self {
        let pool = Pool::new(device, "drapery.triangles", size_of::<[u32; 3]>(), wgpu::BufferUsages::empty());
        Self { pool, spans: HashMap::new() }
    }

    pub fn bytes(&self) -> u64 {
        if self.spans.is_empty() { 0 } else { self.pool.buffer().size() }
    }

    fn forget_dropped_shapes(&mut self, device: &wgpu::Device) {
        let dropped = self.spans.extract_if(|_, own| own.0.strong_count() == 0);
        dropped.for_each(|(_, (_, span))| self.pool.free(span));
        self.pool.truncate(device);
    }

    fn of(&mut self, device: &wgpu::Device, geometry: &Arc<Geometry>) -> Result<Span> {
        if let Some((_, span)) = self.spans.get(&geometry.block.id) {
            return Ok(span.clone());
        }
        let triangles = geometry.mesh.triangles();
        let too_many = || invalid("these cloths", "have more triangles than one buffer holds; cast at fewer");
        let span = self.pool.allocate(device, triangles.len() as u32).ok_or_else(too_many)?;
        self.pool.write(device, span.start, bytemuck::cast_slice(&triangles));
        self.spans.insert(geometry.block.id, (Arc::downgrade(geometry), span.clone()));
        Ok(span)
    }
}

impl Solver {
    /// Records a search for the first hit of each ray on these cloths, as they are drawn, and a copy of the hits to the
    /// host.
    pub fn cast_rays(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        ids: &[ClothId],
        rays: &[Ray],
    ) -> Result<Readback<Vec<Option<Hit>>>> {
        check_limit("rays", rays.len(), MOST_RAYS, "cast them in several calls")?;
        let rays = rays.iter().map(Ray::with_unit_direction).collect::<Result<Vec<_>>>()?;
        self.settle(encoder, ids.iter().copied())?;
        self.triangles.forget_dropped_shapes(&self.device);
        // Triangles are numbered through all the cloths. The boxes follow the hits.
        let (boxes_at, mut firsts, mut total) = (HIT_WORDS * rays.len() as u32, Vec::new(), 0);
        let mut of_pages = vec![Vec::new(); self.pages.len()];
        for (&id, number) in ids.iter().zip(0..) {
            let ((page, vertices), setup) = (self.output_of(id)?, &self.cloths.get(id.0)?.setup);
            let span = self.triangles.of(&self.device, setup.shape.finest())?;
            check_limit("triangles to cast rays at", total as usize + span.len(), 1 << 31, "cast at fewer cloths")?;
            for start in span.clone().step_by(TRIANGLES_A_GROUP as usize) {
                let count = TRIANGLES_A_GROUP.min(span.end - start);
                of_pages[page].push([VERTEX_WORDS * vertices.start, 3 * start, count, total + start - span.start]);
                of_pages[page].push([boxes_at + BOX_WORDS * number, setup.params.filter.category, 0, 0]);
            }
            firsts.push((id, total));
            total += span.len() as u32;
        }
        let mut transfers = Vec::new();
        self.triangles.pool.flush(&mut transfers);
        self.journal.transfer(encoder, transfers);

        let results = self.result_buffer(4 * u64::from(boxes_at + BOX_WORDS * ids.len() as u32));
        let mut pass = gpu::begin_pass(encoder, "drapery.rays");
        self.bound(&mut pass, ids, &results, boxes_at)?;
        let elements = |ray: &Ray| {
            let [x, y, z, _] = words(ray.direction.extend(0.0));
            [words(ray.origin.extend(ray.reach.min(4.0 * MAX_MAGNITUDE))), [x, y, z, ray.mask]]
        };
        let packed: Vec<[u32; 4]> = rays.iter().flat_map(elements).collect();
        for stage in (0..3).filter(|_| !rays.is_empty()) {
            for (runs, page) in of_pages.iter().zip(&self.pages).filter(|own| !own.0.is_empty()) {
                let (ray_count, run_count) = (rays.len() as u32, runs.len() as u32 / 2);
                let jobs = &[&[[run_count, ray_count, RAYS_A_GROUP, stage]][..], &packed, runs].concat();
                let ([across, rows], source) = (gpu::grid(run_count), page.output.buffer());
                let (table, groups) =
                    (Some(self.triangles.pool.buffer()), [across, rows, ray_count.div_ceil(RAYS_A_GROUP)]);
                self.transfer(
                    &mut pass,
                    Transfer { kernel: &CAST, jobs, source, destination: &results, table, groups },
                );
            }
        }
        drop(pass);
        Ok(Readback::record(&self.device, encoder, &[(&results, 0..4 * u64::from(boxes_at))], move |parts| {
            let found = bytemuck::pod_collect_to_vec::<u8, [u32; HIT_WORDS as usize]>(parts[0]);
            found.into_iter().zip(&rays).map(|(words, ray)| decode(words, ray, &firsts)).collect()
        }))
    }
}

/// `firsts` has each cloth with the number of its first triangle.
fn decode([distance, number, second, third]: [u32; 4], ray: &Ray, firsts: &[(ClothId, u32)]) -> Option<Hit> {
    let number = (number != 0).then_some(!number)?;
    let (cloth, first) = firsts[firsts.partition_point(|own| own.1 <= number) - 1];
    let [distance, second, third] = [!distance, second, third].map(f32::from_bits);
    let (weights, point) = (Vec3::new(1.0 - second - third, second, third), ray.origin + ray.direction * distance);
    Some(Hit { cloth, triangle: number - first, weights, point, distance })
}
