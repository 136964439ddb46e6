//! One cloth for one step. It is uploaded for every cloth in every step, so it should grow only for cause.

use glam::Vec4;

use super::bounds::BoundsRecord;
use super::collision::{ClothContactRecord, CollisionRecord};
use super::conditions::Conditions;
use super::constants::MIX_SIZE;
use super::forces::{AirRecord, ForcesRecord};
use super::material::{MaterialRecord, MixRecord};
use super::motion::MotionRecord;
use super::offsets::{InputsRecord, LeapRecord, NetworkRecord, PartsRecord, RegionStarts, TopologyRecord};
use super::tethers::TethersRecord;
use crate::cook::{Form, Kind};
use crate::desc::Method;
use crate::gpu::record;
use crate::solver::kernels::Features;

bitflags::bitflags! {
    /// What is special about this step for one cloth.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Flags: u32 {
        /// Start again from the pose.
        const RESET = 1;
        const WAKE = 1 << 1;
        /// The shift is not the identity.
        const SHIFTED = 1 << 2;
        const JUMPED = 1 << 3;
        /// The animated pose in the state holds nothing yet.
        const NEW_ANIMATED_POSE = 1 << 4;
        /// Write the vertices even in sleep.
        const REFRESH = 1 << 5;
        const PIN_TARGETS = 1 << 6;
        const COLLIDERS_MOVE_PINS = 1 << 7;
        const HAS_MAPS = 1 << 8;
        /// Its network runs; and has no past.
        const INFERS = 1 << 9;
        const NEW_NETWORK = 1 << 10;
        /// What is carried starts again from no force.
        const FORGETS = 1 << 11;
        /// The shift turns or scales.
        const TURNED = 1 << 12;
        /// It or a collider has been put somewhere at once, since it was last solved.
        const MAY_OVERLAP = 1 << 13;
        /// Its vertices are not its particles, so they are pushed out of colliders once they are written.
        const KEEPS_OUTSIDE = 1 << 14;
        /// But not until time passes: it is shown as it was put there, or as it was saved.
        const AS_PLACED = 1 << 15;
        /// Its pose jumps, and it is carried over.
        const LEAPS = 1 << 16;
        const IS_ROPE = 1 << 17;
        /// Its particles start from another level of detail's.
        const INHERITS = 1 << 18;
        /// Its filter leaves out some of the colliders that are listed for it.
        const FILTERS = 1 << 19;
        /// More colliders may be near it than workgroup memory caches.
        const CROWDED = 1 << 20;
    }
}

// They share one word.
const _: () = assert!(Flags::all().bits() & Form::all().bits() == 0);

/// Words in the parts that have no vector, and so need not fill their last 16 bytes; and in the odd field at the end.
const LOOSE_WORDS: usize = (size_of::<MaterialRecord>()
    + size_of::<BoundsRecord>()
    + size_of::<TethersRecord>()
    + size_of::<CollisionRecord>()
    + size_of::<ClothContactRecord>()
    + size_of::<NetworkRecord>()
    + size_of::<LeapRecord>()
    + size_of::<PartsRecord>()
    + size_of::<TopologyRecord>()
    + size_of::<RegionStarts>())
    / 4
    + 1;

record! {
    struct ClothRecord as "Cloth" {
        motion: MotionRecord,
        forces: ForcesRecord,
        air: AirRecord,
        inputs: InputsRecord,
        material: MaterialRecord,
        bounds: BoundsRecord,
        tethers: TethersRecord,
        collision: CollisionRecord,
        contact: ClothContactRecord,
        network: NetworkRecord,
        leap: LeapRecord,
        parts: PartsRecord,
        topology: TopologyRecord,
        regions: RegionStarts,
        flags: u32,
        particle_count: u32,
        /// The diagonal of its bounds at rest, and the distance between particles, m.
        size: f32,
        spacing: f32,
        substeps: u32,
        /// Substeps between two meetings with other cloth; all of them, for a cloth that meets none.
        round_substeps: u32,
        substep_dt: f32,
        iterations: u32,
        /// Of a global step.
        sweeps: u32,
        sweep_rate: f32,
        /// Of VRM's rule or a network in this step, and the share of one from the last to the step's end.
        ticks: u32,
        since_tick: f32,
        /// The most that impulses add to a particle's speed as the step starts, m/s.
        kick_speed: f32,
        padding: [u32; LOOSE_WORDS.next_multiple_of(4) - LOOSE_WORDS],
    }
}

impl ClothRecord {
    /// Writes all that follows from the parameters, once the motion and the substep are known. Regions add
    /// their materials to `inputs`.
    pub fn fill(&mut self, kind: &Kind, now: &Conditions, inputs: &mut Vec<Vec4>) {
        let (params, geometry, scale, substep_dt) = (now.params, &*now.shape.geometry, now.scale, now.substep_dt);
        (self.size, self.spacing, self.iterations) =
            (geometry.size * scale, geometry.spacing * scale, params.iterations);
        if params.method == Method::Projective {
            (self.sweeps, self.sweep_rate) = params.sweeps(now.shape, scale, substep_dt);
        }
        let material = now.material(kind, params);
        self.parts.mixes_at = inputs.len() as u32;
        for &mix in geometry.regions.iter().flat_map(|regions| &regions.mixes) {
            inputs.extend(bytemuck::cast::<_, [Vec4; MIX_SIZE as usize]>(MixRecord::new(kind, now, mix)));
        }
        let now = &Conditions { params: &params.envelope(), ..*now };
        self.flags |= material.form.bits();
        self.material = MaterialRecord::new(&material);
        if now.features.contains(Features::CARRIED) {
            self.bounds = BoundsRecord::new(now, material.inverse_density);
        }
        if now.features.contains(Features::TETHERS) {
            self.tethers = TethersRecord::new(now);
        }
        self.motion.fill(now);
        self.forces = ForcesRecord::new(now);
        self.air = AirRecord::new(now, &self.motion);
        self.collision = CollisionRecord::new(now, Some(self.round_substeps).filter(|&each| each < self.substeps));
        self.contact.fill(now);
    }
}
