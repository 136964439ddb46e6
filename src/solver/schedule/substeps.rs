//! How much work a cloth needs. `docs/physics.md` gives the laws and their measured constants.

use crate::cook::{Body, COMPLIANCE_FLOOR, ClothShape, Limits, MOST_PULL};
use crate::desc::{ClothParams, EARTH_GRAVITY, Environment, MAX_FREQUENCY, Method, Mix, Model, Solid};

/// Hz. Less lets fast limbs pass through cloth, however coarse the mesh.
const MIN_CHOSEN_FREQUENCY: f32 = 300.0;
/// One pass a substep leaves N hanging links, L long, stretched by about this times g N² / (L f²).
const STRETCH_LAW: f32 = 0.42;
/// The most that the law may give: for a cloth whose weight is on its tethers, in general, in a wind, and on a
/// character.
const BORNE_STRAIN: f32 = 0.025;
const USUAL_STRAIN: f32 = 0.00714;
const FLAPPING_STRAIN: f32 = 0.00625;
const WORN_STRAIN: f32 = 0.0036;
/// A fabric's own strain starts to show at the first of these, and has to be true from the second.
const SHOWING_STRAINS: [f32; 2] = [0.001, 0.0025];
/// The most strain in a hanging cloth, over its mean.
const PEAK_STRAIN: f32 = 3.0;
/// A body that droops by less than this share of its overhang looks rigid.
const RIGID_DROOP: f32 = 0.002;
/// A sheet turns its edge to a wind. Of what it would feel face on, it feels these shares: steadily, and as it flaps.
const STEADY_SHARE: f32 = 0.02;
const FLAPPING_SHARE: f32 = 0.1;
/// A ball's tension over its pressure and the diagonal of its bounds.
const PRESSURE_TENSION: f32 = 0.15;
/// A sling's tension, times the diagonal of its bounds, over the weight in it.
const SLING_TENSION: f32 = 4.0;
/// Shear times the squared bending length, over the rigidity. This much gives a fabric its drape, and more only makes
/// coarse triangles lock.
const UNSHEARED: f32 = 500.0;
/// Radians of the longest wave in a cloth that a global step should let through.
const FOLDS: f32 = 6.0;
/// Hz. The most that real time allows.
const REAL_TIME_FREQUENCY: f32 = 19_200.0;
/// Hz. A solid gets this much, if it can use it, even where less would bear its weight: it may yet be struck.
const SOLID_FREQUENCY: f32 = 4800.0;
/// Particles of a sheet, or tetrahedra, times Hz: what real time allows for the sake of true stiffness.
const SHEET_WORK: f32 = 1e7;
const SOLID_WORK: f32 = 1.5e7;
/// What the floor may add to a rope: strain where it hangs, and sag, over the length, between two pins.
const ROPE_STRAIN: f32 = 1e-3;
const ROPE_SAG: f32 = 0.005;
/// A parabola would give 4. Measured spans sag up to twice as much.
const SPAN_LAW: f32 = 2.0;
/// Hz. A rope has so few particles that this costs little, and a thrown one then lands within a few millimetres.
const ROPE_FREQUENCY: f32 = 1200.0;
/// With this a waistband holds trousers up through a run, at the usual friction. The floor leaves the stretch models softer.
const GRIP_LAW: f32 = 4.0;
const STRETCH_GRIP_LAW: f32 = 25.0;
/// Each global step cuts its error by the hyperbolic cosine of this.
const SWEEP_DEPTH: f32 = 2.5;
const MAX_SWEEPS: f32 = 2048.0;

/// What a cloth has to stand up to.
#[derive(Clone, Copy)]
pub(crate) struct Load {
    /// Without the sign.
    pub scale: f32,
    pub worn: bool,
    pub collides: bool,
    /// From its transform's travel, m/s.
    pub headwind: f32,
    /// Kilograms of other objects that could come to rest on it.
    pub burden: f32,
}

/// Substeps a second.
#[derive(Clone, Copy)]
pub(crate) struct Frequency {
    pub taken: f32,
    /// For the material's own stiffness, wherever that would show.
    pub needed: f32,
    /// The most that the solver may choose.
    pub most: f32,
}

/// What a body asks for, Hz.
#[derive(Default)]
struct Wants {
    /// To bear its load with no stretch that shows, however stiff its material.
    to_hold: f32,
    /// To be as stiff as its material.
    to_be_true: f32,
    /// What real time allows of the second.
    affordable: f32,
}

impl Wants {
    fn max(self, other: Self) -> Self {
        Self {
            to_hold: self.to_hold.max(other.to_hold),
            to_be_true: self.to_be_true.max(other.to_be_true),
            affordable: self.affordable.max(other.affordable),
        }
    }
}

/// A multiple of 60 gives the same substep at 30 and 60 frames a second.
fn rounded(frequency: f32) -> f32 {
    (frequency / 60.0).ceil() * 60.0
}

/// How much of a limit is wanted, for a fabric that strains by this much.
fn where_it_shows(strain: f32, limit: f32) -> f32 {
    let [first, whole] = SHOWING_STRAINS;
    // A link that is much stretched meets its cap before its floor.
    let pull = 1.0 - (1.0 + PEAK_STRAIN * strain).recip();
    let limit = limit * (pull / (MOST_PULL * COMPLIANCE_FLOOR)).max(1.0).sqrt();
    if strain > first { limit * ((strain - first) / (whole - first)).min(1.0) } else { 0.0 }
}

impl ClothParams {
    pub(crate) fn frequency_for(&self, shape: &ClothShape, load: Load, environment: &Environment) -> Frequency {
        let weight = (environment.gravity * self.gravity_scale + self.acceleration).length();
        let wants = match &shape.geometry.regions {
            None => self.wants(shape, load, environment, weight),
            Some(regions) => {
                // Each is judged as if it were the whole object, and had to bear all of that.
                let (body, whole) = (&shape.geometry.body, shape.mass(self, 1.0));
                let extent = shape.geometry.mean_area * shape.particle_count() as f32;
                let of_mix = |(&mix, &share): (&Mix, &f32)| {
                    let own = self.of_mix(mix);
                    let laden = weight * (whole / (extent * body.density(&own))).max(1.0);
                    let mut wants = own.wants(shape, load, environment, laden);
                    if own.rest_scale < self.rest_scale {
                        wants.to_be_true =
                            wants.to_be_true.max(own.to_grip(shape, load, laden, (share, own.rest_scale)));
                    }
                    let second = mix.fibers[1].map(|set| self.of_mix(Mix { fibers: [Some(set), None], ..mix }));
                    second.into_iter().map(|own| own.wants(shape, load, environment, laden)).fold(wants, Wants::max)
                };
                regions.mixes.iter().zip(&regions.shares).map(of_mix).fold(Wants::default(), Wants::max)
            }
        };
        let whole = |frequency: f32| rounded(frequency / (self.iterations as f32).sqrt()).max(MIN_CHOSEN_FREQUENCY);
        let needed = whole(wants.to_hold.max(wants.to_be_true));
        let affordable = whole(wants.to_hold).max(rounded(wants.affordable / self.iterations as f32));
        let cap = if self.real_time { affordable.min(REAL_TIME_FREQUENCY) } else { MAX_FREQUENCY };
        Frequency { taken: self.frequency.unwrap_or(needed.min(cap)), needed, most: cap }
    }

    /// Of an object that is of one material. `weight` is for each kilogram.
    fn wants(&self, shape: &ClothShape, load: Load, environment: &Environment, weight: f32) -> Wants {
        let laden = || weight * (1.0 + load.burden / shape.mass(self, load.scale));
        match &shape.geometry.body {
            Body::Solid(volume) => self.solid_wants(shape, volume.thickness * load.scale, load.scale, laden()),
            Body::Rope(_) => self.rope_wants(shape, load.scale, laden()),
            _ if self.method == Method::Projective => self.projective_wants(shape, load.scale),
            Body::Sheet(weaving) => {
                let wants = self.sheet_wants(shape, load, environment, weight);
                let to_grip = weaving.elastic.map_or(0.0, |elastic| self.to_grip(shape, load, weight, elastic));
                Wants { to_be_true: wants.to_be_true.max(to_grip), ..wants }
            }
            Body::Jointed(_) => self.sheet_wants(shape, load, environment, weight),
        }
    }

    /// For an elastic band, which is this share of a sheet and has this rest scale, to hold all of that up by friction.
    /// The floor lets it pull inwards by its strain times the squared spacing over its radius in each substep.
    fn to_grip(&self, shape: &ClothShape, load: Load, weight: f32, (share, rest_scale): (f32, f32)) -> f32 {
        let geometry = &shape.geometry;
        if !geometry.body.is_sheet() || !load.collides || self.method == Method::Projective {
            return 0.0;
        }
        let strain = (rest_scale.recip() - 1.0).clamp(0.02, MOST_PULL);
        let pull = share * strain * geometry.spacing.powi(2) * load.scale / geometry.size;
        let law = if matches!(shape.model(self), Model::Stretch(_)) { STRETCH_GRIP_LAW } else { GRIP_LAW };
        (law * weight / pull).sqrt().min(shape.limits(self, load.scale).stretch) * self.slowness()
    }

    /// A span between pins must stretch far less than a hanging rope, or it would sag visibly when it is taut.
    fn rope_wants(&self, shape: &ClothShape, scale: f32, weight: f32) -> Wants {
        let (anchors, limits) = (&shape.anchors, shape.limits(self, scale));
        let pull =
            COMPLIANCE_FLOOR * weight.max(EARTH_GRAVITY) * anchors.overhang / (shape.geometry.spacing.powi(2) * scale);
        let to_keep = |strain: f32| (pull / strain).sqrt().min(limits.stretch);
        // A shallow span sags by the root of 3/8 of its slack, and its tension is its weight over 8 times that.
        let to_span = anchors.slack.map_or(0.0, |slack| {
            // Sets of pins may yet pull it taut.
            let slack =
                if anchors.live.sets.is_empty() { (1.0 - (1.0 - slack) / self.rest_scale).max(0.0) } else { 0.0 };
            let sag = (0.375 * slack).sqrt() + ROPE_SAG;
            to_keep(SPAN_LAW * sag * (sag * sag / 0.375 - slack))
        });
        Wants {
            to_hold: to_keep(ROPE_STRAIN).max(ROPE_FREQUENCY),
            to_be_true: to_span.max(if self.rope.bending.is_finite() { limits.bending } else { 0.0 }),
            affordable: SOLID_FREQUENCY,
        }
    }

    /// The constant of the law of stretch, for this method and these iterations.
    pub(crate) fn added_stretch(&self) -> f32 {
        STRETCH_LAW * self.slowness().powi(2) / self.iterations as f32
    }

    /// How many times more substeps this method needs.
    fn slowness(&self) -> f32 {
        if self.method == Method::Jacobi { 2.45 } else { 1.0 }
    }

    /// Of a sheet, m/N: along its softest yarn, and what shear adds on the bias.
    pub(crate) fn compliances(&self, shape: &ClothShape) -> [f32; 2] {
        let (fabric, compliance) = (&self.fabric, |stiffness: f32| stiffness.max(1e-9).recip());
        match shape.model(self) {
            Model::Woven => [fabric.warp.min(fabric.weft), 4.0 * fabric.shear].map(compliance),
            Model::Stretch(_) => [compliance(fabric.stretch()), 0.0],
            _ => [compliance(fabric.stretch()), compliance(4.0 * fabric.shear) * shape.geometry.quad_share],
        }
    }

    /// Which of a sheet's two shares of bias counts: that of its quads, or that of its yarns.
    pub(crate) fn bias(&self, shape: &ClothShape) -> usize {
        usize::from(shape.model(self) == Model::Woven)
    }

    /// `weight` is for each kilogram.
    fn sheet_wants(&self, shape: &ClothShape, load: Load, environment: &Environment, weight: f32) -> Wants {
        let (fabric, geometry, anchors) = (&self.fabric, &shape.geometry, &shape.anchors);
        let (drop, flexibility) = (anchors.drop.max(f32::MIN_POSITIVE), anchors.flexibility);
        let drag = 0.5 * environment.air_density * fabric.drag / fabric.density;
        let blown = drag * environment.wind.length().max(load.headwind).powi(2);
        // N/m for each unit of scale.
        let inflation = PRESSURE_TENSION * self.pressure.abs() * geometry.size;

        let is_held = anchors.tether_count > 0;
        let pressure = fabric.density * (weight + STEADY_SHARE * blown);
        let load_per_length = if is_held || load.collides { pressure / drop } else { 0.0 };
        // N/m.
        let borne = if is_held { SLING_TENSION * load.burden * weight / (geometry.size * load.scale) } else { 0.0 };
        let ([along, on_bias], limits) = (self.compliances(shape), shape.limits(self, load.scale));
        let strain =
            |own: f32, compliance: f32| ((own * load_per_length).max(inflation) * load.scale + borne) * compliance;
        let (stretch, shear) =
            (strain(flexibility.along, along), strain(flexibility.on_bias[self.bias(shape)], on_bias));
        // A taut span must stretch far more than a hanging one to bear the same weight.
        let stretch = if anchors.is_sling { stretch.max((stretch * stretch / 6.0).cbrt()) } else { stretch };
        let to_be_true = where_it_shows(stretch, limits.stretch)
            .max(where_it_shows(shear, limits.shear))
            .max(self.bending_limit(shape, load.scale, &limits))
            .max(self.share_for_drape(shape, load.scale) * limits.shear);

        // Tethers bear a hanging cloth's weight, unless they must give way to its shear. They do not bear a collider's
        // push, a body's jerks or flapping in a wind.
        let is_borne = is_held && self.tethers && shear < SHOWING_STRAINS[1] && geometry.regions.is_none();
        let allowed = match load {
            // Carried forces lag behind a body's jerks. Bones carry none.
            Load { worn: true, .. } if geometry.body.is_sheet() => WORN_STRAIN,
            Load { collides: false, .. } if is_borne => BORNE_STRAIN,
            _ => USUAL_STRAIN,
        };
        let allowed = allowed.min((BORNE_STRAIN / (1.0 + FLAPPING_SHARE * blown / EARTH_GRAVITY)).max(FLAPPING_STRAIN));
        let even_rows = (drop / geometry.spacing).powi(2);
        let rows = if is_borne { even_rows } else { flexibility.at_floor.max(even_rows) };
        let pull = (EARTH_GRAVITY * rows / drop).max(4.0 * inflation / (fabric.density * geometry.spacing.powi(2)));
        // A giant's clip plays as fast as anyone's.
        let scale = if load.worn { load.scale.min(1.0) } else { load.scale };
        Wants {
            to_hold: (STRETCH_LAW * pull / (scale * allowed)).sqrt() * self.slowness(),
            to_be_true: to_be_true * self.slowness(),
            affordable: SHEET_WORK / shape.particle_count() as f32,
        }
    }

    /// How well the mesh can show the fabric's own folds, from 0 to 1.
    fn folds_shown(&self, shape: &ClothShape, scale: f32) -> f32 {
        (self.fabric.bending_length() / (shape.geometry.spacing * scale) - 0.5).clamp(0.0, 1.0)
    }

    /// Of the limit for shear. Cloth must shear to curve both ways, so that decides its folds wherever the mesh is fine
    /// enough to show them, however small the strain.
    fn share_for_drape(&self, shape: &ClothShape, scale: f32) -> f32 {
        let (fabric, length) = (&self.fabric, self.fabric.bending_length());
        if shape.model(self) != Model::Woven || !length.is_normal() || !fabric.shear.is_normal() {
            return 0.0;
        }
        self.folds_shown(shape, scale) * (UNSHEARED * fabric.bending / (fabric.shear * length * length)).sqrt().min(1.0)
    }

    /// A local step holds each spring's direction, which drags on folding unless a step is shorter than a wave takes to
    /// cross a fold.
    fn projective_wants(&self, shape: &ClothShape, scale: f32) -> Wants {
        let wave_speed = (self.fabric.stretch().min(1e5) / self.fabric.density).sqrt();
        let folds = FOLDS / (shape.anchors.drop.max(shape.geometry.spacing) * scale);
        Wants { to_hold: wave_speed * folds, to_be_true: 0.0, affordable: 0.0 }
    }

    /// Enough to follow the material's own stiffness; but for a very stiff one, only enough that it looks rigid.
    fn solid_wants(&self, shape: &ClothShape, thickness: f32, scale: f32, weight: f32) -> Wants {
        let (solid, anchors, limits) = (&self.solid, &shape.anchors, shape.limits(self, scale));
        let (exact, is_pinned) = (limits.stretch.max(limits.volume), !anchors.pinned_particles.is_empty());
        let allowed = if is_pinned { 0.0005 } else { 0.01 };
        let to_hold =
            (STRETCH_LAW * EARTH_GRAVITY * anchors.drop * scale / allowed).sqrt() / (shape.geometry.spacing * scale);

        // A cantilever droops by 1.5 density g L⁴ / (E t²).
        let overhang = if is_pinned { anchors.overhang * scale } else { 0.0 };
        let rigid_modulus = 1.5 * solid.density * weight * overhang.powi(3) / (thickness * thickness * RIGID_DROOP);
        let rigid = Self { solid: Solid { stiffness: rigid_modulus, ..*solid }, ..self.plain() };
        let to_look_rigid = shape.limits(&rigid, scale).stretch.max(SOLID_FREQUENCY);
        Wants {
            to_hold: to_hold.min(exact),
            to_be_true: to_look_rigid.min(exact).max(limits.contraction),
            affordable: (SOLID_WORK / shape.tetrahedron_count() as f32).min(SOLID_FREQUENCY),
        }
    }

    /// With one iteration. An infinite rigidity asks for what the substep gives, and no more.
    fn bending_limit(&self, shape: &ClothShape, scale: f32, limits: &Limits) -> f32 {
        match shape.model(self) {
            _ if self.method == Method::Projective || self.fabric.bending.is_infinite() => 0.0,
            // Links resist only sharp folds, and a coarse mesh has those at every edge anyway.
            Model::Links => limits.bending * self.folds_shown(shape, scale),
            _ => limits.bending,
        }
    }

    /// The substeps a second below which the cloth bends too easily.
    pub(crate) fn bending_frequency(&self, shape: &ClothShape, scale: f32) -> f32 {
        rounded(
            self.bending_limit(shape, scale, &shape.limits(self, scale)) * self.slowness()
                / (self.iterations as f32).sqrt(),
        )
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
