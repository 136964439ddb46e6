//! Chooses a schedule and workgroup sizes for a cloth on a device. Cloths with equal plans share dispatches.

use std::sync::Arc;

use super::caches::{Room, SCALAR_BYTES, VECTOR_BYTES};
use super::routes::{Memory, Route};
use crate::cook::{ClothShape, KINDS, Kind, Layout, MAX_RESIDENT, Order, TILE_CAPACITY, kind_of};
use crate::desc::{ClothParams, MAX_PATTERN, Method};
use crate::error::{Result, check_limit};
use crate::solver::Solver;
use crate::solver::kernels::Features;
use crate::solver::records::{NUMBER_COUNT, SLICE, TICK_RATE};
use crate::solver::wind::MAX_WINDS;

/// Particles. Workgroup memory that a cloth does not fill would keep other cloths off its processor.
const RESIDENT_CLASSES: [usize; 5] = [512, TILE_CAPACITY, 2032, 3056, MAX_RESIDENT];

/// Loop turns in a long search of a mesh collider.
const MESH_SEARCH_TURNS: usize = 800;
/// In a workgroup of a GPU. Contact gathers in a few places, and more would leave those to a few processors.
const GROUP_CLUSTERS: u32 = 8;
/// In a row of a dispatch, as WebGPU guarantees.
const MOST_GROUPS: usize = 65_535;
/// In a workgroup. More would gather the slow ones into fewer warps, but also onto fewer processors.
pub(super) const SIFTED_ITEMS: u32 = 128;
/// Clusters times elements in each list: what one workgroup of a software driver can go through.
const MOST_LISTED: u32 = 384;
/// The most loop turns for a particle in `shaders/collision/cloth/hash.wgsl`.
const HASH_TURNS: usize = 112;

/// How a solver orders its work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Schedule {
    /// A whole cloth in one workgroup where it fits, and tiles where it does not.
    #[default]
    Tuned,
    /// The textbook baseline: one dispatch for each colour of each substep.
    PerColour,
    /// The baseline in the tuned schedule's order of constraints, as a reference for its results.
    Replay,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Plan {
    pub features: Features,
    pub route: Route,
    /// The most particles. A dispatch is as wide as its largest cloth, so sizes within a batch stay alike.
    pub size_class: u32,
    /// The most particles in a tile.
    pub tile_size: u32,
    /// The fewest threads that keep a workgroup's loops within the budget.
    pub solve_threads: u32,
    pub prepare_threads: u32,
    /// In one workgroup of a round of contact.
    pub group_clusters: u32,
}

pub(crate) struct Planned {
    pub plan: Plan,
    pub kind: &'static Kind,
    pub links: Arc<Layout>,
    /// The most substeps in one resident dispatch.
    pub burst: u32,
    /// Of a bone cloth's joints.
    pub trees: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Tuning {
    schedule: Schedule,
    is_software: bool,
    /// Bytes.
    workgroup_memory: usize,
    resident_capacity: usize,
    max_threads: u32,
    /// Threads of an ordinary workgroup.
    pub threads: u32,
    /// Items for each workgroup of a stage with no barriers.
    pub chunk: u32,
    /// Loop turns for one invocation. Mesa's software driver ends all loops after 65,535; GPUs have watchdogs.
    loop_budget: usize,
}

impl Tuning {
    pub fn new(device: &wgpu::Device, schedule: Schedule) -> Self {
        let limits = device.limits();
        let is_software = device.adapter_info().device_type == wgpu::DeviceType::Cpu;
        let max_threads =
            limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x).min(1024);
        let (threads, chunk, loop_budget) = if is_software { (32, 512, 50_000) } else { (256, 256, 1_000_000) };
        let workgroup_memory = limits.max_compute_workgroup_storage_size as usize;
        let resident_capacity = (workgroup_memory.saturating_sub(SCALAR_BYTES) / VECTOR_BYTES).min(MAX_RESIDENT);
        Self {
            schedule,
            is_software,
            workgroup_memory,
            resident_capacity,
            max_threads,
            threads: threads.min(max_threads),
            chunk,
            loop_budget,
        }
    }

    /// Few cloths cannot fill a GPU, so each gets as many threads as a colour has links. Among many, threads that a
    /// small one leaves idle would keep others off its processor.
    pub fn resident_threads(&self, plan: &Plan, cloth_count: usize) -> u32 {
        let wide = (plan.size_class / 2).next_power_of_two().min(self.max_threads);
        match cloth_count {
            _ if self.is_software => plan.solve_threads,
            ..=256 => wide.max(plan.solve_threads),
            _ if plan.solve_threads == self.threads => self.threads.min(wide / 2),
            _ => plan.solve_threads,
        }
    }

    /// The fewest threads for which `turns` stays within the budget.
    fn threads_for(&self, turns: impl Fn(usize) -> usize) -> Result<u32> {
        let mut threads = self.threads;
        while turns(threads as usize) > self.loop_budget && threads * 2 <= self.max_threads {
            threads *= 2;
        }
        let fix = "use a proxy, fewer colliders or fewer iterations";
        check_limit("loop turns in one shader invocation", turns(threads as usize), self.loop_budget, fix)?;
        Ok(threads)
    }

    pub fn plan(
        &self,
        shape: &ClothShape,
        params: &ClothParams,
        mut features: Features,
        colliders: usize,
        frequency: f32,
        list_size: u32,
    ) -> Result<Planned> {
        let (geometry, count) = (&shape.geometry, shape.particle_count());
        let fits = count <= self.resident_capacity;
        let route = match (params.method, self.schedule) {
            (Method::Jacobi, _) => Route::Jacobi,
            (Method::Projective, _) => Route::Projective,
            (_, Schedule::Tuned) if fits => Route::Resident,
            (_, Schedule::Tuned) => Route::Tiled,
            _ => Route::PerColour,
        };
        let (resident, spec, packing) = (route == Route::Resident, route.spec(), route.spec().packing);
        let is_tiled = route == Route::Tiled || self.schedule == Schedule::Replay && !fits;
        let order = if is_tiled { Order::Tiled(geometry.tile_size()) } else { Order::Whole };
        let place = kind_of(&geometry.body, params);
        let kind = &KINDS[place];
        features |= Features::of_kind(place);
        features.set(Features::RESIDENT, resident);
        features.set(Features::CARRIED, spec.memory == Memory::Forces && kind.carried_pairs > 0);
        if !features.contains(Features::CARRIED) || kind.data_pairs == 0 {
            features -= Features::VISCOUS;
        }
        let links = (spec.layout)(kind, geometry, order, packing);
        check_limit(
            "passes",
            links.passes.len(),
            NUMBER_COUNT as usize,
            "remesh the vertices where thousands of edges meet",
        )?;

        // A loop that no lane enters still turns once on the software driver. Few colliders touch one place at once.
        let (touching, iterations) = (colliders.min(4), if resident { params.iterations as usize } else { 1 });
        let search = if features.contains(Features::MESHES) { MESH_SEARCH_TURNS } else { 0 };
        let extras = [(Features::HASHED, HASH_TURNS), (Features::PRESSURE, 16), (Features::AREA_WINDS, MAX_WINDS + 1)];
        let extra: usize = extras.iter().filter(|extra| features.contains(extra.0)).map(|extra| extra.1).sum();
        let pattern = params.virtual_pattern.len().clamp(4, MAX_PATTERN);
        let rounds = |layout: &Layout, threads: usize| layout.tile_constraints / threads + 2 * layout.tile_colours;
        if let Some(jointed) = geometry.jointed().filter(|jointed| jointed.has_vrm) {
            let ticks = (TICK_RATE * Solver::MAX_STEP) as usize + 1;
            self.threads_for(|_| ticks * (jointed.walk_turns + jointed.longest_tree * (colliders + search)))?;
        }
        let exposed = if features.contains(Features::TRIANGLES) { geometry.triangle_count() as usize } else { 0 };
        let parts = pattern + if features.contains(Features::BONES) { 8 } else { 3 };
        let turns = |threads: usize| {
            let own = if resident { count } else { self.chunk as usize };
            let particles = own.div_ceil(threads) * (24 + 8 * colliders + 8 * touching + extra);
            let each_triangle = 2 + 2 * colliders + 3 * touching * parts;
            let triangles = (exposed * own).div_ceil(count.max(1) * threads) * each_triangle;
            particles + (iterations * kind.loop_turns + 1) * rounds(&links, threads) + triangles
        };
        let mut solve_threads = self.threads_for(turns)?;
        // More threads let one dispatch hold more substeps: up to a point, enough for a third of a 60 Hz frame.
        let splits = |threads: u32| turns(threads as usize) * (frequency / 180.0).ceil() as usize > self.loop_budget;
        while resident && splits(solve_threads) && solve_threads < self.max_threads.min(256) {
            solve_threads *= 2;
        }
        let posed = if features.contains(Features::ANIMATED) { count } else { 0 };
        let skinning =
            2 + geometry.influence_count as usize + if features.contains(Features::PRESKINNED) { 8 } else { 0 };
        if features.contains(Features::ROUNDS) {
            let fix = "use a proxy";
            check_limit(
                "particles in a cloth that collides with cloth",
                count,
                MOST_GROUPS * self.threads as usize / 5,
                fix,
            )?;
        }
        if features.contains(Features::MESHES) {
            let what = "triangles in a cloth that meets a collider mesh";
            check_limit(what, exposed.max(count), MOST_GROUPS * SIFTED_ITEMS as usize, "use a proxy")?;
        }
        features.set(Features::SLICED, !fits);
        let slices = if fits { 1 } else { count.div_ceil(SLICE as usize) };
        let carried = links.cooked_numbers.len() * kind.carried_pairs as usize;
        let prepare_threads = self.threads_for(|threads| {
            let pins = shape.anchors.pinned_particles.len();
            ((7 * count + carried + (count + 2 * posed) * skinning) / slices + 2 * pins * skinning + 2 * slices)
                / threads
                + 12 * colliders
        })?;

        let class = RESIDENT_CLASSES.into_iter().find(|&class| count <= class).filter(|_| resident);
        let size_class =
            class.map_or(1 << count.ilog2().next_multiple_of(2), |class| class.min(self.resident_capacity)) as u32;
        let burst =
            (self.loop_budget / turns(solve_threads as usize).max(1)).clamp(1, NUMBER_COUNT as usize - 1) as u32;
        let tile_size = if route == Route::Tiled { geometry.tile_size() } else { 0 };
        features |= match route {
            Route::Resident => {
                Room::new(self.workgroup_memory, size_class as usize).for_cloth(shape, features, colliders, frequency)
            }
            Route::Tiled => Room::new(self.workgroup_memory, tile_size).for_tile(),
            _ => Features::empty(),
        };
        // A cluster has about 16 items. On a GPU each gets a thread; a software driver pays for every workgroup, even an
        // idle one, so it takes as many as its limit on loops allows.
        let group_clusters = if self.is_software {
            (MOST_LISTED / list_size).clamp(2, 32)
        } else {
            GROUP_CLUSTERS << u32::from(count > MOST_GROUPS * GROUP_CLUSTERS as usize * 2)
        };
        let plan = Plan {
            features,
            route,
            group_clusters,
            size_class,
            tile_size: tile_size as u32,
            solve_threads,
            prepare_threads,
        };
        Ok(Planned { plan, kind, links, burst, trees: geometry.jointed().map_or(0, |jointed| jointed.tree_count) })
    }
}
