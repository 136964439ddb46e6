//! How much work a cloth needs. `docs/physics.md` gives the laws and their measured constants.

use crate::cook::{Body, ClothShape};
use crate::desc::{ClothParams, EARTH_GRAVITY, Environment, MAX_FREQUENCY, Method, Model};

/// Hz. Less lets fast limbs pass through cloth, however coarse the mesh.
const MIN_CHOSEN_FREQUENCY: f32 = 300.0;
/// One pass a substep leaves N hanging links, L long, stretched by about this times g N² / (L f²).
const STRETCH_LAW: f32 = 0.42;
/// It leaves hinges a apart softer than they should be, by about this times B / (density a⁴ f²).
const BENDING_LAW: f32 = 2.0;
/// A ball's tension over its pressure and the diagonal of its bounds.
const PRESSURE_TENSION: f32 = 0.15;
/// Radians of the longest wave in a cloth that a global step should let through.
const FOLDS: f32 = 6.0;
/// In the time that a wave takes from one particle of a solid to the next; and with its volume preserved.
const SUBSTEPS_A_CROSSING: [f32; 2] = [6.0, 15.0];
/// Hz, and tetrahedra times that. A solid gets this much, if it can use it, even where less would bear its weight.
const AFFORDABLE_FREQUENCY: f32 = 4800.0;
const AFFORDABLE_WORK: f32 = 1.5e7;
/// Each global step cuts its error by the hyperbolic cosine of this.
const SWEEP_DEPTH: f32 = 2.5;
const MAX_SWEEPS: f32 = 2048.0;

/// What a cloth has to stand up to.
#[derive(Clone, Copy)]
pub(crate) struct Load {
    pub scale: f32,
    pub worn: bool,
    pub collides: bool,
}

/// A multiple of 60 gives the same substep at 30 and 60 frames a second.
fn rounded(frequency: f32) -> f32 {
    (frequency / 60.0).ceil() * 60.0
}

impl ClothParams {
    /// The strain that the solver may add to the fabric's own.
    fn allowed_strain(&self, shape: &ClothShape, load: Load, environment: &Environment) -> f32 {
        let fabric = &self.fabric;
        // Tethers bear a hanging cloth's weight, but not a collider's push, a body's jerks or flapping in a wind.
        let drag = 0.5 * environment.air_density * fabric.drag / fabric.density;
        let flapping = (1.0 + 0.1 * drag * environment.wind.length_squared() / EARTH_GRAVITY).min(4.0);
        let held = shape.anchors.tether_count > 0;
        let strictness = match load {
            Load { worn: true, .. } => 3.5,
            _ if held && !self.tethers => 3.2,
            Load { collides: false, .. } if held => 1.0,
            _ => 2.5,
        };
        // A fabric whose stretch shows is chosen for that stretch, so less may be added to it.
        let weight = if held { fabric.density * EARTH_GRAVITY * shape.anchors.drop / 2.0 } else { 0.0 };
        let own = weight.max(PRESSURE_TENSION * self.pressure.abs() * shape.geometry.size) * load.scale.abs()
            / fabric.stretch().max(1e-9);
        let stretchy = if self.convergence.is_none() { (own / 0.02).min(1.0).powi(2) } else { 0.0 };
        0.025 / flapping.max(strictness + (10.0 - strictness) * stretchy)
    }

    /// Substeps a second.
    pub(crate) fn frequency_for(&self, shape: &ClothShape, load: Load, environment: &Environment) -> f32 {
        self.frequency.unwrap_or_else(|| {
            if matches!(shape.geometry.body, Body::Solid(_)) {
                return rounded(self.solid_frequency(shape, load.scale.abs()))
                    .clamp(MIN_CHOSEN_FREQUENCY, MAX_FREQUENCY / 2.0);
            }
            if self.method == Method::Projective {
                // A local step holds each spring's direction, which drags on folding unless a step is shorter than a
                // wave takes to cross a fold.
                let wave_speed = (self.fabric.stretch().min(1e5) / self.fabric.density).sqrt();
                let folds = FOLDS / (shape.anchors.drop.max(shape.geometry.spacing) * load.scale.abs());
                return rounded(wave_speed * folds / (self.iterations as f32).sqrt())
                    .clamp(MIN_CHOSEN_FREQUENCY, MAX_FREQUENCY / 2.0);
            }
            let softness = if self.method == Method::Jacobi { 6.0 } else { 1.0 };
            // A giant's clip plays as fast as anyone's.
            let scale = if load.worn { load.scale.abs().min(1.0) } else { load.scale.abs() };
            // Tension over density, m²/s², for each unit of scale.
            let tension = (EARTH_GRAVITY * shape.anchors.drop)
                .max(4.0 * PRESSURE_TENSION * self.pressure.abs() * shape.geometry.size / self.fabric.density);
            let squared = STRETCH_LAW * softness * tension
                / (self.iterations as f32
                    * shape.geometry.spacing.powi(2)
                    * scale
                    * self.allowed_strain(shape, load, environment));
            // Viscosity multiplies the error by 1 + its time × the frequency.
            let half = if self.model == Model::Links { 0.0 } else { squared * self.fabric.viscosity / 2.0 };
            rounded(half + (half * half + squared).sqrt()).clamp(MIN_CHOSEN_FREQUENCY, MAX_FREQUENCY / 2.0)
        })
    }

    /// Enough to follow the material's own stiffness; but for a very stiff one, only enough that it looks rigid.
    fn solid_frequency(&self, shape: &ClothShape, scale: f32) -> f32 {
        let (solid, spacing) = (&self.solid, shape.geometry.spacing * scale);
        let exact = SUBSTEPS_A_CROSSING[usize::from(solid.preserve_volume)] * (solid.stiffness / solid.density).sqrt()
            / spacing;
        let allowed = if shape.anchors.pinned_particles.is_empty() { 0.01 } else { 0.0005 };
        let rigid = (STRETCH_LAW * EARTH_GRAVITY * shape.anchors.drop * scale / allowed).sqrt() / spacing;
        let affordable = (AFFORDABLE_WORK / shape.tetrahedron_count() as f32).min(AFFORDABLE_FREQUENCY);
        exact.min(rigid.max(affordable)) / (self.iterations as f32).sqrt()
    }

    /// The substeps a second below which the cloth bends more than a quarter too easily.
    pub(crate) fn bending_frequency(&self, shape: &ClothShape, scale: f32) -> f32 {
        let fabric = &self.fabric;
        let is_sheet = shape.geometry.body.is_sheet();
        if !is_sheet || self.convergence.is_some() || self.method == Method::Projective || fabric.bending.is_infinite()
        {
            return 0.0;
        }
        let inertia = fabric.density * (shape.geometry.spacing * scale).powi(4) * self.iterations as f32;
        rounded((BENDING_LAW * fabric.bending / (0.25 * inertia)).sqrt())
    }

    /// The sweeps of a global step, and the rate at which each cuts the error.
    pub(crate) fn sweeps(&self, shape: &ClothShape, scale: f32, substep_dt: f32) -> (u32, f32) {
        let (fabric, spacing) = (&self.fabric, shape.geometry.spacing);
        let springs = if self.convergence.is_some() { f32::INFINITY } else { 4.0 * (fabric.stretch() + fabric.shear) };
        let inertia = fabric.density * (spacing * scale / substep_dt).powi(2);
        // However stiff the springs, the slowest error spans no more than the cloth.
        let rate =
            (1.0 + inertia / springs.max(1e-9)).acosh().max(0.8 * spacing / shape.anchors.drop.max(spacing)).min(2.0);
        ((SWEEP_DEPTH / rate).ceil().min(MAX_SWEEPS) as u32, rate)
    }
}
