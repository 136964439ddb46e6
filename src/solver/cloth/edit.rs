//! Adding, changing and removing cloths.

use glam::Vec3;

use super::motion::Motion;
use super::setup::{Fade, Setup};
use super::state::Cloth;
use crate::cook::ClothShape;
use crate::desc::{ClothDesc, ClothId, ClothParams, Model, Skin, VertexMaps};
use crate::error::{MAX_MAGNITUDE, Result, check_memory, check_range, check_vector, check_vertex, invalid};
use crate::solver::Solver;
use crate::solver::collision::{ColliderSet, Membership};
use crate::solver::records::Flags;
use crate::transform::Transform;

/// For each particle, at the peak of laying its constraints out.
const LAYOUT_BYTES: usize = 1200;

impl Solver {
    /// Adds a cloth, in its pose. Buffers that it needs are created now, not in the next step. So are pipelines, unless
    /// they are [deferred](Self::defer_compiling).
    pub fn add_cloth(&mut self, shape: &ClothShape, desc: &ClothDesc) -> Result<ClothId> {
        self.add_member(shape, desc, None)
    }

    /// The same, perhaps to the collision group. Call [`weigh_all`](Self::weigh_all) once that is complete.
    pub(crate) fn add_member(
        &mut self,
        shape: &ClothShape,
        desc: &ClothDesc,
        group: Option<Membership>,
    ) -> Result<ClothId> {
        desc.params.check()?;
        desc.transform.check()?;
        self.check_skin(&desc.skin, shape.geometry.input_count, shape.joint_count())?;
        let setup = Setup { group, ..Setup::new(shape, &desc.params, &desc.skin) }.at_level(desc.level)?;
        let fix = "use a proxy or a coarser mesh";
        check_memory("particles", setup.shape.particle_count(), LAYOUT_BYTES, fix)?;
        let allocation = self.allocate(&setup, &ColliderSet::default(), desc.transform.scale, None)?;
        let key = self.cloths.insert(Cloth::new(setup, allocation, Motion::at_rest(desc.transform)));
        self.join(key)?;
        Ok(ClothId(key))
    }

    /// Removes a cloth and its own colliders. A buffer that is then mostly empty is replaced by a smaller one.
    pub fn remove_cloth(&mut self, id: ClothId) -> Result<()> {
        for partner in self.cloths.get(id.0)?.setup.partners.clone() {
            self.edit(ClothId(partner), |setup| setup.partners.retain(|&other| other != id.0))?;
            self.weigh(&[partner])?;
        }
        self.detach(id)?;
        self.end_fade(id.0)?;
        self.leave(id.0)?;
        let cloth = self.cloths.remove(id.0)?;
        self.forget_colliders(&cloth.colliders);
        self.pages[cloth.allocation.page].release(&cloth.allocation.lease, &Default::default());
        self.trim(cloth.allocation.page)
    }

    /// A cloth's shape, with its present pins and maps, at its level of detail.
    pub fn shape(&self, id: ClothId) -> Result<&ClothShape> {
        Ok(&self.cloths.get(id.0)?.setup.shape)
    }

    #[cfg(feature = "scene")]
    pub(crate) fn scale_of(&self, id: ClothId) -> Result<f32> {
        Ok(self.cloths.get(id.0)?.motion.last.scale)
    }

    /// A cloth's parameters.
    pub fn params(&self, id: ClothId) -> Result<&ClothParams> {
        Ok(&self.cloths.get(id.0)?.setup.params)
    }

    /// A cloth's model: the one asked for, or the solver's choice. It is `Links` for anything but a sheet.
    pub fn model(&self, id: ClothId) -> Result<Model> {
        Ok(self.shape(id)?.model(self.params(id)?))
    }

    /// A cloth's substeps a second: those asked for, or the solver's choice. Contact with cloth and attachments round
    /// them up to a multiple of 600.
    pub fn frequency(&self, id: ClothId) -> Result<f32> {
        let cloth = self.cloths.get(id.0)?;
        Ok(cloth.setup.in_rounds(cloth.frequency(cloth.motion.target.scale, &self.environment).taken))
    }

    /// The substeps a second at which a cloth is as stiff as its material, wherever that would show. It may be more
    /// than can be asked for.
    pub fn needed_frequency(&self, id: ClothId) -> Result<f32> {
        let cloth = self.cloths.get(id.0)?;
        Ok(cloth.frequency(cloth.motion.target.scale, &self.environment).needed)
    }

    /// Whether the solver chose fewer substeps than a cloth [needs](Self::needed_frequency), so that it is softer than
    /// its material. Turning [`real_time`](ClothParams::real_time) off lifts the cap to 76,800 Hz.
    pub fn is_frequency_capped(&self, id: ClothId) -> Result<bool> {
        Ok(self.params(id)?.frequency.is_none() && self.frequency(id)? < self.needed_frequency(id)?)
    }

    /// The substeps a second below which a cloth bends more easily than its fabric says.
    pub fn bending_frequency(&self, id: ClothId) -> Result<f32> {
        let cloth = self.cloths.get(id.0)?;
        Ok(cloth.setup.params.bending_frequency(&cloth.setup.shape, cloth.motion.target.scale.abs()))
    }

    /// Changes a cloth's parameters.
    pub fn set_params(&mut self, id: ClothId, params: &ClothParams) -> Result<()> {
        params.check()?;
        if self.params(id)? == params {
            return Ok(());
        }
        self.edit_load(id, |setup| {
            setup.params = params.clone();
            setup.had_fibers |= params.has_fibers();
        })
    }

    /// Refuses the parameters that [`set_params`](Self::set_params) would for this cloth's shape.
    #[cfg(feature = "scene")]
    pub(crate) fn check_params(&self, id: ClothId, params: &ClothParams) -> Result<()> {
        Setup { params: params.clone(), ..self.cloths.get(id.0)?.setup.clone() }.check_body()
    }

    /// Changes what poses a cloth.
    pub fn set_skin(&mut self, id: ClothId, skin: &Skin) -> Result<()> {
        let shape = self.shape(id)?;
        self.check_skin(skin, shape.geometry.input_count, shape.joint_count())?;
        let skeleton = self.cloths.get(id.0)?.setup.skin.skeleton();
        self.edit(id, |setup| setup.skin = skin.clone())?;
        self.cloths.get_mut(id.0)?.posed_in.take_if(|_| skeleton != skin.skeleton());
        Ok(())
    }

    /// Pins these vertices and no others, and finds the tethers again. Pins that stay keep their targets.
    pub fn set_pins(&mut self, id: ClothId, pins: &[u32]) -> Result<()> {
        let shape = self.shape(id)?;
        let mut inner = shape.anchors.inner.clone();
        inner.pins.retain(|_| pins == shape.pins());
        self.set_anchors(id, shape.anchored(pins.to_vec(), shape.maps().clone(), inner)?)
    }

    /// Replaces a cloth's per-vertex maps.
    pub fn set_maps(&mut self, id: ClothId, maps: &VertexMaps) -> Result<()> {
        let shape = self.shape(id)?;
        let mut inner = shape.anchors.inner.clone();
        if maps != shape.maps() {
            inner.maps = VertexMaps::default();
        }
        self.set_anchors(id, shape.anchored(shape.pins().to_vec(), maps.clone(), inner)?)
    }

    /// `shape` must have the cloth's own geometry.
    pub(crate) fn set_anchors(&mut self, id: ClothId, shape: ClothShape) -> Result<()> {
        self.edit_load(id, |setup| setup.shape = shape)
    }

    /// Sends a pinned vertex to a place in the world by the end of the next step, and holds it there. `None` gives it
    /// back to the cloth's pose.
    pub fn set_pin_target(&mut self, id: ClothId, vertex: u32, target: Option<Vec3>) -> Result<()> {
        check_vector("the pin's target", target.unwrap_or_default())?;
        let geometry = &self.shape(id)?.geometry;
        check_vertex("the pin's target", vertex, geometry.input_count.min(geometry.particle_of.len()))?;
        let particle = geometry.particle_of[vertex as usize];
        if target.is_some() && self.cloths.get(id.0)?.setup.is_plain {
            return Err(invalid("a cloth that is only skinned", "takes no pin target; give it a finer level first"));
        }
        for outgoing in self.outgoing(id.0)? {
            let own = self.shape(ClothId(outgoing))?.geometry.particle_of[vertex as usize];
            self.aim_particle(ClothId(outgoing), own, target)?;
        }
        match self.aim_particle(id, particle, target)? {
            true => Ok(()),
            false => Err(invalid(format!("vertex {vertex}"), "is not pinned; pin it first with `set_pins`")),
        }
    }

    /// The same for a particle. Returns whether that is pinned.
    pub(crate) fn aim_particle(&mut self, id: ClothId, particle: u32, target: Option<Vec3>) -> Result<bool> {
        let cloth = self.cloths.get_mut(id.0)?;
        let pinned = &cloth.setup.shape.anchors.pinned_particles;
        let Ok(slot) = pinned.binary_search(&particle) else { return Ok(false) };
        cloth.pin_targets.resize(pinned.len(), None);
        if std::mem::replace(&mut cloth.pin_targets[slot], target) != target {
            cloth.pending |= Flags::WAKE;
        }
        Ok(true)
    }

    /// Sets where the cloth's transform is at the end of the next step. The cloth feels the motion.
    pub fn set_transform(&mut self, id: ClothId, transform: Transform) -> Result<()> {
        transform.check()?;
        let motion = &mut self.cloths.get_mut(id.0)?.motion;
        let was =
            std::mem::replace(&mut motion.target, Transform { rotation: transform.rotation.normalize(), ..transform });
        if was.scale == transform.scale {
            return Ok(());
        }
        // The scale changes the chosen frequency, and with it perhaps the pipeline.
        self.reallocate(id.0, None)
            .inspect_err(|_| _ = self.cloths.get_mut(id.0).map(|cloth| cloth.motion.target = was))
    }

    /// Puts the cloth's transform somewhere at once, taking the cloth and its motion along. A later
    /// [`set_transform`](Self::set_transform) before the same step moves on from there. If its pose moves
    /// faster than 2 m/s in that step, the cloth is carried over to the new pose too.
    pub fn teleport(&mut self, id: ClothId, transform: Transform) -> Result<()> {
        self.set_transform(id, transform)?;
        let motion = &mut self.cloths.get_mut(id.0)?.motion;
        (motion.start, motion.is_teleported) = (motion.target, true);
        Ok(())
    }

    /// Gives every particle this much more velocity as the next step starts, m/s.
    #[cfg(feature = "scene")]
    pub(crate) fn add_velocity(&mut self, id: ClothId, velocity: Vec3) -> Result<()> {
        self.cloths.get_mut(id.0).map(|cloth| cloth.motion.kick += velocity)
    }

    /// Starts the cloth again from its pose at its present transform, exactly as if it had just been added. Its
    /// skeleton jumps to the joints that were last set.
    pub fn reset(&mut self, id: ClothId) -> Result<()> {
        self.end_fade(id.0)?;
        let cloth = self.cloths.get_mut(id.0)?;
        (cloth.motion, cloth.time) = (Motion::at_rest(cloth.motion.target), 0.0);
        cloth.pending = (cloth.pending - Flags::AS_PLACED - Flags::INHERITS) | Flags::RESET;
        (cloth.kicks, cloth.is_posed, cloth.delivered) = (Vec::new(), false, None);
        (cloth.since_tick, cloth.history, cloth.posed_in) = (0.0, None, None);
        if let Some(skeleton) = cloth.setup.skin.skeleton() {
            self.jump_joints(skeleton)?;
        }
        self.mend_attachments(id);
        Ok(())
    }

    /// Fades between the skinned pose or a network's (`weight` 0) and the simulation (1) over `seconds`. At 0 nothing is
    /// solved, and at 1 no network runs.
    pub fn fade(&mut self, id: ClothId, weight: f32, seconds: f32) -> Result<()> {
        check_range("the fade's weight", weight, 0.0..=1.0)?;
        check_range("the fade's time", seconds, 0.0..=MAX_MAGNITUDE)?;
        let cloth = self.cloths.get_mut(id.0)?;
        if cloth.history.is_some() && cloth.setup.fade.weight == 0.0 && weight > 0.0 {
            // The solver starts from the network's motion as well as its pose.
            cloth.pending |= Flags::RESET;
        }
        self.edit(id, |setup| {
            let from = if seconds > 0.0 { setup.fade.weight } else { weight };
            setup.fade = Fade { weight: from, target: weight, rate: (weight - from).abs() / seconds.max(1e-6) };
        })
    }

    pub(crate) fn edit(&mut self, id: ClothId, change: impl FnOnce(&mut Setup)) -> Result<()> {
        let mut setup = self.cloths.get(id.0)?.setup.clone();
        change(&mut setup);
        self.reallocate(id.0, Some(setup.adapted()))
    }
}
