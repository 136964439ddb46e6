//! Tells the solver what a scene's keys and sets of pins ask for in a step.

use crate::cook::InnerAnchors;
use crate::desc::{AreaWind, ClothId, Environment, PinSet, Space};
use crate::error::Result;
use crate::scene::Scene;
use crate::scene::file::{Carrier, Owner, add_winds};
use crate::solver::Solver;
use crate::transform::Transform;

use super::bystanders::posed_joint;

impl Scene {
    /// Where a carrier has taken its rest pose at a time.
    fn frame_of(&self, carrier: Carrier, time: f64) -> Transform {
        match carrier {
            Carrier::Character(own, joint) => {
                let character = &self.characters[own];
                let posed = joint.map(|joint| posed_joint(character.posture(time).joints[usize::from(joint)]));
                character.track.at(time) * posed.unwrap_or_default()
            }
            Carrier::Collider(own) => {
                let owner = self.owner_of(own).map(|owner| self.frame_of(owner, time));
                owner.unwrap_or_default() * self.settings.colliders[own].track.at(time)
            }
        }
    }

    fn owner_of(&self, collider: usize) -> Option<Carrier> {
        let Owner::Character(own, space) = self.settings.colliders[collider].owner else { return None };
        Some(Carrier::Character(own, if let Space::Joint(joint) = space { Some(joint) } else { None }))
    }

    /// Whether a carrier jumps between two times, and leaves this object behind.
    fn jumps_away(&self, carrier: Carrier, object: usize, [from, to]: [f64; 2]) -> bool {
        let is_left = self.track(object).jump(from, to).is_none();
        match carrier {
            Carrier::Character(own, _) if self.cloths[object].character == Some(own) => false,
            Carrier::Character(own, _) => {
                let character = &self.characters[own];
                is_left && character.track.jump(from, to).is_some()
                    || character.playing.top_speed(&character.rig, from, to).is_none()
            }
            Carrier::Collider(own) => {
                is_left && self.settings.colliders[own].track.jump(from, to).is_some()
                    || self.owner_of(own).is_some_and(|owner| self.jumps_away(owner, object, [from, to]))
            }
        }
    }

    /// Gravity and the winds that blow everywhere, and those that have an area.
    pub(crate) fn air(&self, time: f64) -> (Environment, Vec<AreaWind>) {
        let frame = |carrier: Option<Carrier>| carrier.map(|own| self.frame_of(own, time)).unwrap_or_default();
        let winds = self.settings.winds.iter().map(|wind| wind.at(time, frame(wind.carrier)));
        add_winds(self.settings.keyed_world.at(time).unwrap_or(self.settings.world), winds)
    }

    pub(super) fn direct_air(&self, solver: &mut Solver, time: f64) -> Result<()> {
        let (environment, area_winds) = self.air(time);
        solver.set_environment(environment).and_then(|()| solver.set_area_winds(&area_winds))
    }

    /// Gives one of the [`objects`](Self::objects) the parameters and maps that its keys have at a time.
    pub(super) fn direct_object(&self, solver: &mut Solver, (object, id): (usize, ClothId), time: f64) -> Result<()> {
        if !self.settings.keyed_params[object].is_empty() {
            solver.set_params(id, &self.params(object, time))?;
        }
        let Some([maps, inner]) = self.cloths.get(object).and_then(|cloth| cloth.keyed_maps.at(time)) else {
            return Ok(());
        };
        let shape = solver.shape(id)?;
        if (&maps, &inner) == (shape.maps(), &shape.anchors.inner.maps) {
            return Ok(());
        }
        let inner = InnerAnchors { pins: shape.anchors.inner.pins.clone(), maps: inner };
        let shape = shape.anchored(shape.pins().to_vec(), maps, inner)?;
        solver.set_anchors(id, shape)
    }

    /// Has an object's sets of pins hold through the step between two times, or let go before it.
    pub(super) fn direct_pins(
        &self,
        solver: &mut Solver,
        (object, id): (usize, ClothId),
        step: [f64; 2],
    ) -> Result<()> {
        let Some(cloth) = self.cloths.get(object) else { return Ok(()) };
        for ((times, set), number) in self.settings.pins[object].iter().zip(&cloth.pin_sets).zip(0..) {
            let Some(strength) = times.strength_at(step[0].midpoint(step[1])) else {
                solver.let_go(id, number)?;
                continue;
            };
            // Cloth stays where it is when its target jumps, and is held from there.
            let jumps = times.target.is_some_and(|carrier| step[0] < step[1] && self.jumps_away(carrier, object, step));
            if jumps {
                solver.let_go(id, number)?;
            }
            let target = times.target.map(|carrier| self.frame_of(carrier, step[usize::from(jumps)]));
            solver.hold(id, number, &PinSet { strength, target, ..set.clone() })?;
        }
        Ok(())
    }

    /// Says where the targets of those that have hold are at the end of the next step.
    pub(super) fn move_pins(&self, solver: &mut Solver, (object, id): (usize, ClothId), time: f64) -> Result<()> {
        let targets = self.settings.pins.get(object).into_iter().flatten().zip(0..);
        let mut targets = targets.filter_map(|(times, number)| Some((times.target?, number)));
        targets.try_for_each(|(carrier, number)| solver.move_pin_set(id, number, || self.frame_of(carrier, time)))
    }
}
