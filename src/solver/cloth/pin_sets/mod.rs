//! Sets of pins that take hold and let go. `shaders/cloth/prepare/pin_sets.wgsl` finds where each holds its particles.

mod saved;

pub(crate) use saved::SavedSets;

use glam::{Vec3, Vec4};

use super::setup::Setup;
use crate::cook::{Geometry, HeldSet};
use crate::desc::{ClothId, EARTH_GRAVITY, PinSet};
use crate::error::{Result, check_limit, check_vertex, invalid};
use crate::solver::Solver;
use crate::solver::kernels::Features;
use crate::solver::records::{ClothRecord, Flags};
use crate::solver::region::{Region, Store};
use crate::transform::Transform;

/// That hold one cloth at a time.
const MAX_SETS: usize = 256;
/// Metres that a set of half strength gives under its object's whole weight.
const HALF_STRENGTH_SAG: f32 = 0.05;
/// Of the object on the springs of one set.
const DAMPING_RATIO: f32 = 0.7;

/// For each particle: where it is held, in the frame of its set's target; and the serial of the grip that found that.
pub(crate) static HELD_PLACES: Region = Region {
    name: "held_places",
    store: Store::AnimatedPose,
    length: |cloth| cloth.per_particle_if(Features::PIN_SETS, 1),
};

/// What changes from step to step in a set that has hold.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Grip {
    /// The caller's.
    number: u32,
    /// From 1. A particle that last had another finds its place again.
    serial: u32,
    strength: f32,
    /// At the start of the next step and at its end.
    target: Option<[Transform; 2]>,
}

/// One for each of the cloth's sets, in the order that they took hold.
#[derive(Clone, Debug, Default)]
pub(crate) struct Grips {
    grips: Vec<Grip>,
    last_serial: u32,
}

impl Grips {
    /// Adds each set to `inputs`, for a step of `dt`.
    pub fn pack(&mut self, setup: &Setup, dt: f32, record: &mut ClothRecord, inputs: &mut Vec<Vec4>) {
        let (motion, leaps) = (&record.motion, record.flags & Flags::LEAPS.bits() != 0);
        let mass = setup.shape.mass(&setup.params, motion.scale.abs());
        let from = |origin: Vec3, target: Transform| {
            [(target.translation - origin).extend(target.scale), target.rotation.normalize().into()]
        };
        record.parts.pin_sets_at = inputs.len() as u32;
        for (grip, &count) in self.grips.iter_mut().zip(&setup.shape.anchors.held_counts) {
            let [start, end] = grip.target.unwrap_or_default();
            // What jumps with its pose is already where the step ends.
            inputs.extend(from(motion.last_origin, if leaps && setup.skin.skeleton().is_some() { end } else { start }));
            inputs.extend(from(motion.origin, end));
            // Rad/s.
            let rate = (EARTH_GRAVITY * grip.strength / (HALF_STRENGTH_SAG * (1.0 - grip.strength).max(1e-9))).sqrt();
            let spring =
                [rate * rate, 2.0 * DAMPING_RATIO * rate].map(|own| (own * mass / count.max(1) as f32).to_bits());
            inputs.push(bytemuck::cast([grip.serial, grip.target.is_some().into(), spring[0], spring[1]]));
            grip.target = grip.target.map(|path| if dt > 0.0 { [end; 2] } else { path });
        }
    }

    fn place_of(&self, number: u32) -> Option<usize> {
        self.grips.iter().position(|grip| grip.number == number)
    }
}

fn check_set(set: &HeldSet, geometry: &Geometry) -> Result<()> {
    if geometry.jointed().is_some() {
        return Err(invalid("bone cloth", "has no pins; its chains' roots hold it"));
    }
    set.vertices.iter().try_for_each(|&vertex| check_vertex("a set of pins", vertex, geometry.input_count))?;
    set.particles.iter().try_for_each(|&particle| check_vertex("a set of pins", particle, geometry.samples.len()))
}

impl Solver {
    /// Has a set of pins take hold of a cloth where that now is, under a `number` of the caller's choice.
    ///
    /// Call it again with the same number and vertices to change its strength, or to say where its target is at the end
    /// of the next step. Of two sets on one vertex, one of full strength wins, and else the one that took hold later.
    pub fn hold(&mut self, id: ClothId, number: u32, pins: &PinSet) -> Result<()> {
        pins.check()?;
        let cloth = self.cloths.get(id.0)?;
        let (mut grips, known) = (cloth.grips.clone(), cloth.grips.place_of(number));
        let goes_on = known.filter(|&place| {
            let set = &cloth.setup.sets[place];
            (&set.vertices, &set.particles) == (&pins.vertices, &pins.particles)
                && grips.grips[place].target.is_some() == pins.target.is_some()
        });
        let is_soft = pins.strength < 1.0;
        if let Some(place) = goes_on {
            let grip = &mut grips.grips[place];
            (grip.strength, grip.target) =
                (pins.strength, grip.target.zip(pins.target).map(|(was, end)| [was[0], end]));
            if cloth.setup.sets[place].is_soft != is_soft {
                self.edit_load(id, |setup| setup.sets[place].is_soft = is_soft)?;
            }
        } else {
            let set = HeldSet { vertices: pins.vertices.clone(), particles: pins.particles.clone(), is_soft };
            check_set(&set, &cloth.setup.shape.geometry)?;
            known.into_iter().for_each(|place| _ = grips.grips.remove(place));
            check_limit("sets of pins on one cloth", grips.grips.len() + 1, MAX_SETS, "let go of some")?;
            grips.last_serial = grips.last_serial.wrapping_add(1).max(1);
            let target = pins.target.map(|target| [target; 2]);
            grips.grips.push(Grip { number, serial: grips.last_serial, strength: pins.strength, target });
            self.edit_load(id, |setup| {
                known.into_iter().for_each(|place| _ = setup.sets.remove(place));
                setup.sets.push(set);
            })?;
        }
        let cloth = self.cloths.get_mut(id.0)?;
        if grips.grips != cloth.grips.grips {
            cloth.pending |= Flags::WAKE;
        }
        cloth.grips = grips;
        Ok(())
    }

    /// Gives a set that has hold, and a target, the one that it has at the end of the next step.
    #[cfg(feature = "scene")]
    pub(crate) fn move_pin_set(&mut self, id: ClothId, number: u32, target: impl FnOnce() -> Transform) -> Result<()> {
        let cloth = self.cloths.get_mut(id.0)?;
        let grip = cloth.grips.grips.iter_mut().find(|grip| grip.number == number);
        let Some([start, end]) = grip.and_then(|grip| grip.target.as_mut()) else { return Ok(()) };
        *end = target();
        cloth.pending.set(Flags::WAKE, start != end || cloth.pending.contains(Flags::WAKE));
        Ok(())
    }

    /// Lets go of the set that [took hold](Self::hold) under this number, if one has. Its vertices keep their speed.
    pub fn let_go(&mut self, id: ClothId, number: u32) -> Result<()> {
        let Some(place) = self.cloths.get(id.0)?.grips.place_of(number) else { return Ok(()) };
        self.edit_load(id, |setup| _ = setup.sets.remove(place))?;
        self.cloths.get_mut(id.0)?.grips.grips.remove(place);
        Ok(())
    }
}
