//! Assembles the shaders. A feature that a cloth does not use is a false constant, and compiles to nothing.

use std::collections::HashMap;
use std::fmt::Write;

use super::records::{
    BOX, CAPSULE, COLLIDER_SIZE, FORCE_SUM_SIZE, Flags, IN_WORLD, LOCAL_COLLIDER_SIZE, MESH, MESH_CACHE_SIZE,
    NOISE_PERIOD, ON_JOINTS, PLANE, Pairing, SLEEP_DELAY, STATUS_SIZE, SUM_SIZE, WIND_SIZE,
};
use crate::cook::{DESCRIPTOR_SIZE, LAYER_TABLE, LEFT_OUT, MAX_WIDTH, TREE_LEAF};
use crate::gpu;
use crate::solver::Solver;

/// Numbers below this can be passed to a dispatch.
pub(crate) const NUMBER_COUNT: u32 = 4096;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct Features: u64 {
        const TETHERS = 1;
        const COLLIDERS = 1 << 1;
        /// Some collider is not a sphere or a capsule.
        const NON_CAPSULE = 1 << 2;
        const FRICTION = 1 << 3;
        const CONTINUOUS = 1 << 4;
        const VIRTUAL = 1 << 5;
        const TRIANGLES = 1 << 6;
        const AIR = 1 << 7;
        const NOISY = 1 << 8;
        /// Moves are kept apart from positions, for very small substeps.
        const PRECISE = 1 << 9;
        const ITERATED = 1 << 10;
        /// Mass or stiffness varies by vertex.
        const MAPPED = 1 << 11;
        /// Every particle's skinned pose is kept.
        const ANIMATED = 1 << 12;
        const LIMITS = 1 << 13;
        const SKINNED = 1 << 14;
        const PRESKINNED = 1 << 15;
        const RESIDENT = 1 << 16;
        const MESHES = 1 << 17;
        /// Some collider reports its force.
        const FORCES = 1 << 18;
        /// It meets cloth, in rounds; and some of that as surfaces.
        const ROUNDS = 1 << 19;
        const SURFACES = 1 << 20;
        /// Its particles meet each other through a spatial hash.
        const HASHED = 1 << 21;
        const PRESSURE = 1 << 22;
        const AREA_WINDS = 1 << 23;
        const ATTACHED = 1 << 24;
        const WOVEN = 1 << 25;
        /// Its triangles are as rigid as possible.
        const MEMBRANE = 1 << 26;
        /// It ends in joints, from particles that are solved as bones, moved by VRM's rule, or both.
        const JOINTED = 1 << 27;
        const BONES = 1 << 28;
        const VRM = 1 << 29;
        /// It is tetrahedra, with these constraints, and perhaps a surface inside them.
        const SOLID = 1 << 30;
        const STRETCH = 1 << 31;
        const VOLUME = 1 << 32;
        const FIBERS = 1 << 33;
        const EMBEDDED = 1 << 34;
        /// A network poses it.
        const NEURAL = 1 << 35;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stage {
    Prepare,
    Resident,
    Advance,
    LinkTiles,
    TriangleTiles,
    LinkColour,
    TriangleColour,
    Jacobi,
    Projective,
    Gather,
    Attach,
    Vertex,
    Frames,
    ProxySkin,
    Refit,
    Detect,
    Separate,
    Commit,
    Joints,
    Skin,
    Embed,
    Infer,
    Displace,
}

macro_rules! files {
    ($($name:literal),*) => { &[$(include_str!(concat!("../../../shaders/", $name, ".wgsl"))),*] };
}

/// What a point needs in order to meet colliders, and every kind of constraint.
const CONTACT: &[&str] =
    files!["collision/shapes", "collision/mesh", "collision/forces", "collision/contact", "cloth/bone_particles"];
const CONSTRAINTS: &[&str] = files![
    "constraints/links",
    "constraints/elements",
    "constraints/woven",
    "constraints/bones",
    "shared/rotation",
    "constraints/tetrahedra",
    "constraints/models",
    "collision/triangles"
];

impl Stage {
    #[cfg(test)]
    pub const ALL: &[Self] = {
        use Stage::*;
        &[
            Prepare,
            Resident,
            Advance,
            LinkTiles,
            TriangleTiles,
            LinkColour,
            TriangleColour,
            Jacobi,
            Projective,
            Gather,
            Attach,
            Vertex,
            Frames,
            ProxySkin,
            Refit,
            Detect,
            Separate,
            Commit,
            Joints,
            Skin,
            Embed,
            Infer,
            Displace,
        ]
    };

    fn files(self) -> Vec<&'static str> {
        let shared: &[&[&str]] = match self {
            Self::Advance => &[CONTACT],
            Self::Resident | Self::LinkTiles | Self::TriangleTiles | Self::LinkColour | Self::TriangleColour => {
                &[CONTACT, CONSTRAINTS]
            }
            _ => &[],
        };
        [&shared.concat(), self.own_files()].concat()
    }

    fn own_files(self) -> &'static [&'static str] {
        match self {
            Self::Prepare => files![
                "cloth/pose",
                "collision/shapes",
                "collision/mesh",
                "collision/forces",
                "collision/colliders",
                "cloth/prepare"
            ],
            Self::Resident => files![
                "cloth/air",
                "cloth/particles",
                "collision/cloth/hash",
                "cloth/gather",
                "schedule/tile",
                "schedule/resident"
            ],
            Self::Advance => {
                files!["cloth/air", "cloth/particles", "schedule/untiled", "schedule/advance", "shared/each"]
            }
            Self::LinkTiles | Self::TriangleTiles => files!["schedule/tile", "schedule/tiled"],
            Self::LinkColour | Self::TriangleColour => files!["schedule/untiled", "schedule/per_colour", "shared/each"],
            Self::Projective => files!["constraints/links", "schedule/untiled", "schedule/projective", "shared/each"],
            Self::Attach => files!["cloth/attach"],
            Self::Jacobi => files!["constraints/links", "schedule/untiled", "schedule/jacobi", "shared/each"],
            Self::Gather => {
                files!["schedule/untiled", "collision/cloth/hash", "cloth/gather", "cloth/gather_each", "shared/each"]
            }
            Self::Vertex => files!["output/surface", "output/vertex", "shared/each"],
            Self::Frames => files!["output/surface", "output/frames", "shared/each"],
            Self::Refit => files!["collision/cloth/pairs", "collision/cloth/refit"],
            Self::Detect => files!["collision/cloth/pairs", "collision/cloth/detect", "shared/each"],
            Self::Separate => files!["collision/cloth/pairs", "collision/cloth/separate", "shared/each"],
            Self::Commit => files!["collision/cloth/pairs", "collision/cloth/commit", "shared/each"],
            Self::ProxySkin => files!["output/surface", "output/proxy_skin", "shared/each"],
            Self::Joints => files![
                "cloth/pose",
                "collision/shapes",
                "collision/mesh",
                "cloth/air",
                "cloth/bone_particles",
                "output/surface",
                "cloth/vrm",
                "cloth/joints",
                "shared/each"
            ],
            Self::Skin => files!["output/surface", "output/skin", "shared/each"],
            Self::Infer => files!["cloth/infer"],
            Self::Displace => files!["cloth/pose", "cloth/displace", "shared/each"],
            Self::Embed => files!["output/surface", "output/embed", "shared/each"],
        }
    }

    /// The features that change this stage. Leaving out the rest lets more cloths share a pipeline.
    fn reads(self, features: Features) -> Features {
        use Features as F;
        let links = F::PRECISE | F::ITERATED | F::MAPPED;
        let contact = F::PRECISE | F::NON_CAPSULE | F::FRICTION | F::CONTINUOUS | F::MESHES | F::FORCES | F::BONES;
        let particles = contact
            | F::TRIANGLES
            | F::TETHERS
            | F::COLLIDERS
            | F::AIR
            | F::NOISY
            | F::MAPPED
            | F::LIMITS
            | F::AREA_WINDS;
        let (elements, gathered) = (
            F::WOVEN | F::MEMBRANE | F::BONES | F::SOLID | F::STRETCH | F::VOLUME | F::FIBERS,
            F::HASHED | F::PRESSURE,
        );
        let triangles = contact | F::VIRTUAL | F::TRIANGLES;
        match self {
            Self::Prepare => {
                F::COLLIDERS
                    | F::FORCES
                    | F::ANIMATED
                    | F::SKINNED
                    | F::PRESKINNED
                    | F::NEURAL
                    | if features.contains(F::NEURAL) { F::LIMITS } else { F::empty() }
            }
            Self::Resident => links | particles | triangles | elements | gathered | F::RESIDENT,
            Self::Gather => F::PRECISE | gathered,
            Self::Advance => particles,
            Self::LinkTiles | Self::LinkColour => links | elements,
            Self::Jacobi | Self::Projective => links,
            Self::TriangleTiles | Self::TriangleColour => triangles,
            Self::Vertex | Self::Frames => F::ANIMATED | F::AIR,
            Self::Refit => F::MAPPED,
            Self::Detect | Self::Separate => F::SURFACES,
            Self::Joints => F::VRM | F::AIR | F::NOISY | F::AREA_WINDS | F::COLLIDERS | F::NON_CAPSULE | F::MESHES,
            Self::Embed => F::ANIMATED,
            Self::ProxySkin | Self::Commit | Self::Attach | Self::Skin | Self::Infer | Self::Displace => F::empty(),
        }
    }
}

/// One variant of one stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Kernel {
    stage: Stage,
    features: Features,
    threads: u32,
    /// Particles in workgroup memory, or items for each workgroup.
    size: u32,
}

impl Kernel {
    pub fn new(stage: Stage, features: Features, threads: u32, size: u32) -> Self {
        Self { stage, features: features & stage.reads(features), threads, size }
    }

    pub fn source(&self) -> String {
        let mut source = format!("const SLEEP_DELAY = {:?};\n", SLEEP_DELAY);
        for (name, feature) in Features::all().iter_names() {
            _ = writeln!(source, "const {name} = {};", self.features.contains(feature));
        }
        let numbers = [
            ("THREADS", self.threads),
            ("CAPACITY", self.size),
            ("CHUNK", self.size),
            ("COUNT_MASK", (1 << 30) - 1),
            ("NOISE_CELLS", 2 * NOISE_PERIOD as u32),
            ("MAX_COLLIDERS", Solver::MAX_COLLIDERS as u32),
            ("STATUS_SIZE", STATUS_SIZE),
            ("LOCAL_COLLIDER_SIZE", LOCAL_COLLIDER_SIZE),
            ("WIND_SIZE", WIND_SIZE),
            ("MESH_CACHE_SIZE", MESH_CACHE_SIZE),
            ("COLLIDER_SIZE", COLLIDER_SIZE),
            ("CAPSULE", CAPSULE),
            ("BOX", BOX),
            ("PLANE", PLANE),
            ("MESH", MESH),
            ("SUM_SIZE", SUM_SIZE),
            ("TREE_LEAF", TREE_LEAF as u32),
            ("LEFT_OUT", LEFT_OUT),
            ("FORCE_SUM_SIZE", FORCE_SUM_SIZE),
            ("IN_WORLD", IN_WORLD),
            ("MAX_WIDTH", MAX_WIDTH as u32),
            ("LAYER_TABLE", LAYER_TABLE),
            ("DESCRIPTOR_SIZE", DESCRIPTOR_SIZE as u32),
            ("ON_JOINTS", ON_JOINTS),
        ];
        let flags = Flags::all().iter_names().map(|(name, flag)| (name, flag.bits()));
        let pairings = Pairing::all().iter_names().map(|(name, flag)| (name, flag.bits()));
        for (name, value) in numbers.into_iter().chain(flags).chain(pairings) {
            _ = writeln!(source, "const {name} = {value}u;");
        }
        let shared: &[&str] = files!["shared/common", "shared/maths", "collision/mesh_layout"];
        source.extend(shared.iter().copied().chain(self.stage.files()));
        source
    }
}

/// The layouts that every stage shares, and the pipelines made so far.
pub(crate) struct Kernels {
    pub pools_layout: wgpu::BindGroupLayout,
    /// Bound at five dynamic offsets, each `number_stride` times the number wanted.
    pub numbers: wgpu::BindGroup,
    pub number_stride: u32,
    layout: wgpu::PipelineLayout,
    pipelines: HashMap<Kernel, wgpu::ComputePipeline>,
}

impl Kernels {
    pub fn new(device: &wgpu::Device) -> Self {
        let compute = wgpu::ShaderStages::COMPUTE;
        let storage = |read_only| gpu::buffer_binding(wgpu::BufferBindingType::Storage { read_only }, false);
        let pools_layout =
            gpu::group_layout(device, compute, &[true, true, true, false, false, false, false, true].map(storage));
        let number = gpu::buffer_binding(wgpu::BufferBindingType::Uniform, true);
        let numbers_layout = gpu::group_layout(device, compute, &[number; 5]);
        let number_stride = device.limits().min_uniform_buffer_offset_alignment;
        let table: Vec<u32> = (0..NUMBER_COUNT * number_stride / 4).map(|word| word / (number_stride / 4)).collect();
        let table =
            gpu::filled_buffer(device, "drapery.numbers", bytemuck::cast_slice(&table), wgpu::BufferUsages::UNIFORM);
        let numbers = gpu::group(device, &numbers_layout, (0..5).map(|_| gpu::window(&table, 16)));
        let layout = gpu::pipeline_layout(device, &[&pools_layout, &numbers_layout]);
        Self { pools_layout, numbers, number_stride, layout, pipelines: HashMap::new() }
    }

    pub fn pipeline(&mut self, device: &wgpu::Device, kernel: Kernel) -> wgpu::ComputePipeline {
        let compile = || {
            let label = format!("drapery.{:?}", kernel.stage);
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(&label),
                layout: Some(&self.layout),
                module: &gpu::shader(device, &label, kernel.source()),
                entry_point: Some("main"),
                // Every stage writes its workgroup memory before it uses it.
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: &[],
                    zero_initialize_workgroup_memory: false,
                },
                cache: None,
            })
        };
        self.pipelines.entry(kernel).or_insert_with(compile).clone()
    }
}
