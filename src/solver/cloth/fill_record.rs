//! Turns a cloth's parameters into the numbers of one step.

use glam::Vec3;

use super::setup::Cloth;
use crate::desc::{ClothParams, Environment, Fabric, Method, Model, SelfCollision};
use crate::solver::Solver;
use crate::solver::collision::rounds_in;
use crate::solver::kernels::{ClothRecord, Features, Flags, NOISE_PERIOD};

/// A distance link has no stiffness against a small bend. With this times B / length², a link across two edges stores
/// the energy of a true hinge at a bend of half a radian.
const BEND_LINK_FACTOR: f32 = 256.0;
/// Cloth keeps at least this share of its spacing from other cloth, or rounding could carry it through.
const MIN_GAP_SHARE: f32 = 0.02;
/// Stands for no stiffness, since shaders cannot rely on infinity.
const LIMP: f32 = 1e25;
/// N/m. Stiffer than this is rigid.
const RIGID: f32 = 1e12;
/// Seconds. A shorter step would divide by almost nothing, so it counts as none.
pub(crate) const MIN_STEP: f32 = 1e-6;

/// Over the squared substep.
pub(crate) fn compliance(stiffness: f32, substep_dt: f32) -> f32 {
    (stiffness * substep_dt * substep_dt).recip().min(LIMP)
}

impl Cloth {
    /// Advances the host's side of the cloth by `dt`. `None` if the GPU has nothing to do for it.
    pub fn fill_record(&mut self, dt: f32, environment: &Environment, stirred: bool) -> Option<ClothRecord> {
        let (params, fade) = (&self.setup.params, &mut self.setup.fade);
        let was_weight = fade.weight;
        fade.weight += (fade.target - fade.weight).clamp(-fade.rate * dt, fade.rate * dt);
        let skinned_only = fade.weight == 0.0 && dt > 0.0;
        let simulated = if params.paused || skinned_only { 0.0 } else { dt.min(Solver::MAX_STEP) };

        let mut record = self.allocation.record;
        let mut flags = std::mem::take(&mut self.pending) | self.motion.advance(dt, simulated, params, &mut record);
        if stirred
            || fade.weight != was_weight
            || self.allocation.planned.plan.features.contains(Features::NOISY) && simulated > 0.0
        {
            flags |= Flags::WAKE;
        }
        if skinned_only || was_weight == 0.0 && !params.paused {
            flags |= Flags::RESET;
            record.velocity = record.frame_velocity;
        } else if flags.contains(Flags::RESET) {
            record.velocity = params.initial_velocity;
        }
        // A paused cloth still holds up what is attached to it.
        let holds = self.setup.attachments > 0 && dt > 0.0;
        if simulated == 0.0 && (flags - Flags::JUMPED).is_empty() && !holds {
            return None;
        }
        flags.set(Flags::HAS_MAPS, self.allocation.planned.plan.features.contains(Features::MAPPED));
        flags.set(Flags::COLLIDERS_MOVE_PINS, params.colliders_move_pins);
        (record.flags, record.blend, record.time) = (flags.bits(), fade.weight, self.time);
        self.time = (self.time + simulated) % NOISE_PERIOD;

        // Rounding in the frame time must not add a substep.
        let substeps = (simulated * self.frequency(record.scale, environment) * 0.9999).ceil();
        let rounds =
            if self.setup.meets_cloth() || self.setup.attachments > 0 { rounds_in(simulated).max(1) } else { 1 };
        record.round_substeps = (substeps as u32).div_ceil(rounds);
        record.substeps = record.round_substeps * rounds;
        record.substep_dt = if substeps > 0.0 { simulated / record.substeps as f32 } else { 1.0 };
        self.fill_forces(environment, &mut record);
        self.fill_fabric(&mut record);
        self.fill_body(simulated, environment, &mut record);
        Some(record)
    }

    fn fill_forces(&self, environment: &Environment, record: &mut ClothRecord) {
        let params = &self.setup.params;
        let headwind = self.motion.velocity * params.world_velocity_scale.linear;
        let whirl = self.motion.spin * params.world_velocity_scale.angular;
        record.acceleration =
            environment.gravity * params.gravity_scale + params.acceleration - headwind * params.frame_drag;
        record.drag_spin = whirl * params.frame_drag;
        record.decay = (-params.damping * record.substep_dt).exp();
        record.air_velocity = environment.wind + record.frame_velocity - headwind;
        record.air_spin = record.frame_spin - whirl;
        record.gusts = environment.gusts();
        record.top_wind = record.air_velocity.length() + 2.0 * record.gusts;
        let (fabric, coefficient) = (&params.fabric, params.fabric.air_coefficient());
        record.drag = 0.5 * environment.air_density * coefficient / fabric.density;
        record.air_shares = [fabric.drag, fabric.lift.unwrap_or(fabric.drag)].map(|own| own / coefficient.max(1e-9));
    }

    fn fill_fabric(&self, record: &mut ClothRecord) {
        let (params, shape, scale) = (&self.setup.params, &self.setup.shape, record.scale.abs());
        let fabric = &params.fabric;
        (record.size, record.spacing) = (shape.geometry.size * scale, shape.geometry.spacing * scale);
        let usual = if params.self_collision == SelfCollision::Particles { record.spacing } else { params.thickness };
        record.contact_gap = params.cloth_distance.unwrap_or(usual).max(MIN_GAP_SHARE * record.spacing);
        record.distance_scale = if params.scale_distances { scale } else { 1.0 };
        record.inverse_density = (fabric.density * scale * scale).recip();
        let substep_dt = record.substep_dt;
        let compliance = |stiffness: f32| compliance(stiffness, substep_dt);
        if params.model == Model::Links {
            (record.compliance, record.share) = link_terms(params, shape.geometry.quad_share, record);
        } else {
            record.compliance = [fabric.bending, fabric.shear, fabric.warp].map(compliance).into();
            (record.weft_compliance, record.viscosity) =
                (compliance(fabric.weft), fabric.viscosity / record.substep_dt);
        }
        if let Model::Stretch(form) = params.model {
            (record.compliance.z, record.flags) = (compliance(fabric.stretch()), record.flags | form.flags().bits());
            let triangles = shape.geometry.surface.faces.len() as f32 * (1.0 + shape.geometry.quad_share);
            let mean_area = record.spacing * record.spacing * shape.particle_count() as f32 / triangles;
            record.share = Vec3::new(params.rest_scale, 0.0, mean_area);
        }
        if params.method == Method::Projective {
            (record.sweeps, record.sweep_rate) = params.sweeps(shape, scale, record.substep_dt);
        }
        let softest = if params.model == Model::Links { fabric.stretch() } else { fabric.warp.min(fabric.weft) };
        // Tethers must allow the stretch that the fabric shows under its own weight.
        let weight = fabric.density * record.acceleration.length() * shape.anchors.drop * scale;
        let slack = if params.convergence.is_some() { 0.0 } else { (weight / softest.max(1e-9)).min(1e3) };
        record.tether_scale = scale * params.rest_scale * shape.geometry.most_growth() * (1.0 + slack);
    }
}

/// Of bend, shear and stretch links. The first two also resist stretching, so the last has only what they leave.
fn link_stiffness(fabric: &Fabric, quad_share: f32, spacing: f32) -> Vec3 {
    let (whole, bending, shear) = (fabric.stretch(), fabric.bending * BEND_LINK_FACTOR, fabric.shear);
    if whole == 0.0 || whole > RIGID || bending.is_infinite() {
        return Vec3::new(bending, shear, whole);
    }
    // A lattice of sides k and diagonals g has the modulus k (k + 2g) / (k + g).
    let diagonals = 2.0 * shear.min(RIGID) * quad_share;
    let sides = (whole + whole * whole / (whole.hypot(diagonals) + diagonals)) / 2.0;
    let spans = (bending / (spacing * spacing)).min(sides / 2.0);
    Vec3::new(spans * spacing * spacing, shear, sides - spans)
}

/// Compliance over the squared substep, and the share of each correction, for bend, shear and stretch.
fn link_terms(params: &ClothParams, quad_share: f32, record: &ClothRecord) -> (Vec3, Vec3) {
    let substep_dt = record.substep_dt;
    if let Some(rates) = params.convergence {
        let share = |rate: f32| 1.0 - (1.0 - rate).powf(substep_dt / 0.1);
        return (Vec3::ZERO, Vec3::new(share(rates.bending), share(rates.stretch), share(rates.stretch)));
    }
    let stiffness = link_stiffness(&params.fabric, quad_share, record.spacing);
    (stiffness.map(|stiffness| compliance(stiffness, substep_dt)), Vec3::ONE)
}
