//! Chooses a schedule and workgroup sizes for a cloth on a device. Cloths with equal plans share dispatches.

use std::sync::Arc;

use super::caches::{Room, SCALAR_BYTES, VECTOR_BYTES};
use super::routes::{Memory, Route};
use super::turns::Turns;
use crate::cook::{ClothShape, KINDS, Kind, Layout, MAX_RESIDENT, Order, TILE_CAPACITY, kind_of};
use crate::desc::Method;
use crate::error::{Result, check_limit};
use crate::solver::cloth::Setup;
use crate::solver::kernels::Features;
use crate::solver::records::{CACHED_COLLIDERS, NUMBER_COUNT};

/// Particles. Workgroup memory that a cloth does not fill would keep other cloths off its processor.
const RESIDENT_CLASSES: [usize; 5] = [512, TILE_CAPACITY, 2032, 3056, MAX_RESIDENT];

/// In a workgroup of a GPU. Contact gathers in a few places, and more would leave those to a few processors.
const GROUP_CLUSTERS: u32 = 8;
/// In a row of a dispatch, as WebGPU guarantees.
const MOST_GROUPS: usize = 65_535;
/// In a workgroup. More would gather the slow ones into fewer warps, but also onto fewer processors.
pub(super) const SIFTED_ITEMS: u32 = 128;
/// Clusters times elements in each list: what one workgroup of a software driver can go through.
const MOST_LISTED: u32 = 384;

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
    /// The same as `solve_threads`, for a step in which few of the world's colliders are near.
    pub uncrowded_threads: u32,
    /// In one workgroup of a round of contact.
    pub group_clusters: u32,
}

impl Plan {
    /// Whether it can run a cloth that was given the other. Fewer caches, and more threads to prepare it, do no harm.
    pub fn can_replace(&self, other: &Self) -> bool {
        let features = self.features | (other.features & Features::OF_CACHES);
        Self { features, prepare_threads: other.prepare_threads, ..*self } == *other
            && self.prepare_threads >= other.prepare_threads
    }
}

pub(crate) struct Planned {
    pub plan: Plan,
    pub kind: &'static Kind,
    pub links: Arc<Layout>,
    /// The most substeps in one resident dispatch: among few of the world's colliders, and among many.
    pub bursts: [u32; 2],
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
    pub fn resident_threads(&self, plan: &Plan, least: u32, cloth_count: usize) -> u32 {
        let wide = (plan.size_class / 2).next_power_of_two().min(self.max_threads);
        match cloth_count {
            _ if self.is_software => least,
            ..=256 => wide.max(least),
            _ if least == self.threads => self.threads.min(wide / 2),
            _ => least,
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

    /// The threads that solve a substep, and the most substeps in one resident dispatch. It takes `given`, if those are
    /// enough.
    fn solving(&self, turns: &Turns, frequency: f32, given: Option<u32>) -> Result<(u32, u32)> {
        let mut threads = self.threads_for(|threads| turns.in_substep(threads))?.max(given.unwrap_or(0));
        // More threads let one dispatch hold more substeps: up to a point, enough for a third of a 60 Hz frame.
        let splits =
            |threads: u32| turns.in_substep(threads as usize) * (frequency / 180.0).ceil() as usize > self.loop_budget;
        let may_widen = turns.features.contains(Features::RESIDENT) && given.is_none();
        while may_widen && splits(threads) && threads < self.max_threads.min(256) {
            threads *= 2;
        }
        Ok((
            threads,
            (self.loop_budget / turns.in_substep(threads as usize)).clamp(1, NUMBER_COUNT as usize - 1) as u32,
        ))
    }

    /// A cluster has about 16 items. On a GPU each gets a thread; a software driver pays for every workgroup, even an
    /// idle one, so it takes as many as its limit on loops allows.
    fn group_clusters(&self, particles: usize, list_size: u32) -> u32 {
        if self.is_software {
            return (MOST_LISTED / list_size).clamp(2, 32);
        }
        // A sheet has a cluster for every four particles.
        let is_too_wide = particles > 2 * MOST_GROUPS * GROUP_CLUSTERS as usize;
        if is_too_wide { 2 * GROUP_CLUSTERS } else { GROUP_CLUSTERS }
    }

    /// Refuses a cloth whose searches would need more workgroups than a dispatch has.
    fn check_widths(&self, shape: &ClothShape, features: Features) -> Result<()> {
        let (count, fix) = (shape.particle_count(), "use a proxy");
        if features.contains(Features::ROUNDS) {
            let most = MOST_GROUPS * self.threads as usize / 5;
            check_limit("particles in a cloth that collides with cloth", count, most, fix)?;
        }
        if features.contains(Features::MESHES) {
            let (items, most) =
                (count.max(shape.geometry.triangle_count() as usize), MOST_GROUPS * SIFTED_ITEMS as usize);
            check_limit("triangles in a cloth that meets a collider mesh", items, most, fix)?;
        }
        Ok(())
    }

    /// It takes the threads that `warmed` solves with, if those are enough.
    pub fn plan(
        &self,
        setup: &Setup,
        mut features: Features,
        colliders: usize,
        frequency: f32,
        scale: f32,
        warmed: Option<&Plan>,
    ) -> Result<Planned> {
        let (shape, params) = (&setup.shape, &setup.params);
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
        let place = kind_of(geometry, params);
        let kind = &KINDS[place];
        features |= Features::of_kind(place);
        features.set(Features::RESIDENT, resident);
        features.set(Features::SLICED, !fits);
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

        self.check_widths(shape, features)?;

        let own = if resident { count } else { self.chunk as usize };
        let turns = Turns { shape, params, kind, links: &links, features, colliders, own };
        self.threads_for(|_| turns.in_vrm_rule())?;
        let prepare_threads = self.threads_for(|threads| turns.in_prepare(threads))?;

        let class = RESIDENT_CLASSES.into_iter().find(|&class| count <= class).filter(|_| resident);
        let size_class =
            class.map_or(1 << count.ilog2().next_multiple_of(2), |class| class.min(self.resident_capacity)) as u32;
        let tile_size = if route == Route::Tiled { geometry.tile_size() } else { 0 };
        features |= match route {
            Route::Resident => Room::new(self.workgroup_memory, size_class as usize)
                .for_cloth(setup, features, colliders, frequency, scale),
            Route::Tiled => Room::new(self.workgroup_memory, tile_size).for_tile(),
            _ => Features::empty(),
        };
        let (solve_threads, burst) = self.solving(&turns, frequency, warmed.map(|own| own.solve_threads))?;
        let colliders = if features.contains(Features::WORLD) { CACHED_COLLIDERS as usize } else { colliders };
        let given = warmed.map(|own| own.uncrowded_threads);
        let (uncrowded_threads, uncrowded_burst) = self.solving(&Turns { colliders, ..turns }, frequency, given)?;
        let plan = Plan {
            features,
            route,
            group_clusters: self.group_clusters(count, setup.list_room()),
            size_class,
            tile_size: tile_size as u32,
            solve_threads,
            prepare_threads,
            uncrowded_threads,
        };
        Ok(Planned {
            plan,
            kind,
            links,
            bursts: [uncrowded_burst, burst],
            trees: geometry.jointed().map_or(0, |jointed| jointed.tree_count),
        })
    }
}
