//! Each cloth's parameters.

use glam::Vec3;

use super::collider::Filter;
use super::material::{Fabric, Fiber, RegionParams, Rope, Solid, Stretch};
use super::table::{Choice, Table, Takers, parameters};
use crate::error::{MAX_MAGNITUDE, Result, check_limit, check_range, invalid};

pub(crate) const MAX_FREQUENCY: f32 = 76_800.0;
pub(crate) const MAX_PATTERN: usize = 16;

/// How the links are solved in a substep.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// One colour of links after another.
    #[default]
    GaussSeidel,
    /// All links at once. Each pass is cheaper and softer, so the solver chooses a higher frequency for it.
    Jacobi,
    /// Local and global steps (Liu et al. 2013). It is stable at any frequency, and takes many more dispatches.
    Projective,
}

impl Choice for Method {
    const ALL: &[Self] = &[Self::GaussSeidel, Self::Jacobi, Self::Projective];
    const NAMES: &[&str] = &["gauss-seidel", "jacobi", "projective"];
}

/// The constraints that stand for a fabric.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Model {
    /// The cheapest of the others that gives this fabric's drape on this mesh. [`Solver::model`](crate::Solver::model)
    /// says which.
    #[default]
    Auto,
    /// Distance links for stretch, shear and bend. This is the fastest.
    Links,
    /// Triangles with warp, weft and shear, and hinges. Their stiffness is the fabric's on any mesh.
    Woven,
    /// Triangles that are as rigid as possible, with the fabric's [`stretch`](Fabric::stretch), and hinges.
    Stretch(Stretch),
}

impl Choice for Model {
    const ALL: &[Self] = &[
        Self::Auto,
        Self::Links,
        Self::Woven,
        Self::Stretch(Stretch::ScaleInvariant),
        Self::Stretch(Stretch::Linear),
        Self::Stretch(Stretch::Nonlinear),
    ];
    const NAMES: &[&str] = &["auto", "links", "woven", "stretch", "stretch-linear", "stretch-nonlinear"];
}

/// How a cloth collides with itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SelfCollision {
    /// It does not.
    #[default]
    Off,
    /// Particles keep their distance. This is the cheap kind, and cloth can pass between them.
    Particles,
    /// Vertices meet triangles and edges meet edges, so surfaces that start apart do not cross.
    Surfaces,
}

impl Choice for SelfCollision {
    const ALL: &[Self] = &[Self::Off, Self::Particles, Self::Surfaces];
    const NAMES: &[&str] = &["off", "particles", "surfaces"];
    const SWITCH: Option<[usize; 2]> = Some([0, 2]);
}

/// How much of the transform's motion a cloth feels, from 0 (none) to 1 (all).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MotionScale {
    /// Of travel.
    pub linear: f32,
    /// Of turning.
    pub angular: f32,
}

impl MotionScale {
    /// The same share of both.
    pub const fn splat(share: f32) -> Self {
        Self { linear: share, angular: share }
    }
}

/// Stiffness as Unity means it: the share of a link's error that is removed in 0.1 s, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Convergence {
    /// Of stretch and shear links.
    pub stretch: f32,
    /// Of bend links.
    pub bending: f32,
}

impl Default for Convergence {
    fn default() -> Self {
        Self { stretch: 1.0, bending: 0.0 }
    }
}

const SHEETS: Takers = Takers::SHEET;
const BODIES: Takers = SHEETS.union(Takers::SOLID).union(Takers::ROPE);
const OBJECTS: Takers = BODIES.union(Takers::BONES);

parameters! {
    /// Everything about a cloth that can change while it runs.
    #[derive(Clone, Debug, PartialEq)]
    pub struct ClothParams {
        /// What it is made of.
        fabric: Fabric = Fabric::default();
        /// What it is made of instead, if its shape is a solid.
        solid: Solid = Solid::default();
        /// Or a rope.
        rope: Rope = Rope::default();
        /// For each of the shape's [`regions`](crate::CookOptions::regions). One that has none is like the rest.
        regions: Vec<RegionParams> = Vec::new();
        /// For each of a solid's [`fiber_sets`](crate::CookOptions::fiber_sets) after the first, whose are in `solid`.
        more_fibers: Vec<Fiber> = Vec::new();
        /// Replaces the stiffnesses of the fabric's links.
        convergence: Option<Convergence> = None;
        /// A factor on the stiffness of every chain, spring and VRM bone.
        bone_stiffness: f32 = 1.0 => {
            key: "stiffness", called: Some("the bone stiffness"), valid: 0.0..=1e4, slider: 0.0..=4.0,
            takers: Takers::BONES,
        };
        /// A factor on the motion of a neural garment. At 0 it only drapes.
        motion_scale: f32 = 1.0 => { valid: 0.0..=10.0, slider: 0.0..=3.0, takers: Takers::NEURAL };
        /// Pushes a neural garment's vertices out of its colliders. Far crowds can do without.
        keep_outside: bool = true => { takers: Takers::NEURAL };
        /// The constraints that stand for the fabric.
        model: Model = Model::Auto => { takers: SHEETS };

        /// Substeps a second. `None` chooses them from the material and the mesh.
        frequency: Option<f32> ["Hz"] = None => {
            valid: 1.0..=MAX_FREQUENCY, slider: 60.0..=9600.0, when_on: 600.0, takers: OBJECTS.union(Takers::SOLVER),
        };
        /// Caps the chosen frequency at what a game can afford, even if the object is then softer than it should be.
        /// A scene starts with it off.
        real_time: bool = true => { takers: BODIES.union(Takers::SOLVER) };
        /// How links are solved.
        method: Method = Method::GaussSeidel => { takers: SHEETS.union(Takers::SOLVER) };
        /// Passes over the constraints in each substep. A higher frequency is the better buy.
        iterations: u32 = 1 => { valid: 1.0..=1000.0, slider: 1.0..=16.0, takers: OBJECTS.union(Takers::SOLVER) };

        /// How it collides with itself. A scene starts a cloth with `"surfaces"`.
        self_collision: SelfCollision = SelfCollision::Off => { takers: BODIES };
        /// Which colliders and partners it meets, and which rays and blasts.
        filter: Filter = Filter::default();
        /// The ratio of lengths that it grows to. Links have none.
        rest_scale: f32 = 1.0 => { valid: 0.01..=100.0, slider: 0.5..=2.0, takers: BODIES };
        /// Pressure above the air outside, on the back of each face; or on the inside, if the cloth is closed.
        pressure: f32 ["Pa"] = 0.0 => { valid: -1e6..=1e6, slider: 0.0..=200.0, takers: SHEETS };
        /// The rate at which velocity relative to the cloth's transform dies away.
        damping: f32 ["1/s"] = 0.5 => { valid: 0.0..=MAX_MAGNITUDE, slider: 0.0..=20.0, takers: OBJECTS };
        /// Lets damping slow the flight and spin of a body that has no pins, and not only the motion within it.
        /// A scene that gives `damping` starts with it on.
        damping_brakes_flight: bool = false => { takers: BODIES };
        /// The gap kept between the cloth and a collider. A scene starts a solid with 0, and a rope, to whose radius
        /// it is added.
        thickness: f32 ["m"] = 0.004 => { valid: 0.0..=100.0, slider: 0.0..=0.05, takers: OBJECTS };
        /// A Coulomb coefficient that replaces every collider's own.
        friction: Option<f32> = None => { valid: 0.0..=100.0, slider: 0.0..=2.0, when_on: 0.4, takers: OBJECTS };
        /// Holds each particle to the pins with the stiffness that too long a substep takes from the fabric.
        tethers: bool = true => { takers: SHEETS };
        /// Lets points inside each triangle collide too.
        virtual_particles: bool = true => { takers: BODIES };
        /// The barycentric weights of those points, up to 16. Empty gives the centre and the middle of each side.
        virtual_pattern: Vec<Vec3> = Vec::new();
        /// Sweeps particles and edges against fast colliders.
        continuous_collision: bool = true => { takers: OBJECTS };
        /// Curbs stretch on colliders. A particle that was pushed by p is heavier by this times p², up to double, and
        /// the edges at it take up more of their stretch: half at 10.
        collision_mass_scale: f32 ["1/m²"] = 0.0 => {
            valid: 0.0..=MAX_MAGNITUDE, slider: 0.0..=200.0, takers: BODIES,
        };

        /// The gap kept to other cloth; of two, the larger counts. `None` is the thickness, plus as much as a solid's
        /// surface stands out from its tetrahedra; or the particles' own spacing where they collide as particles. Parts
        /// that are closer at rest keep 70% of that distance.
        cloth_distance: Option<f32> ["m"] = None => {
            valid: 1e-5..=100.0, slider: 0.001..=0.1, when_on: 0.01, takers: BODIES,
        };
        /// The share of an overlap with cloth that one pass undoes.
        cloth_stiffness: f32 = 1.0 => { valid: 0.0..=1.0, takers: BODIES };
        /// The Coulomb coefficient on other cloth; of two, the larger counts.
        cloth_friction: f32 = 0.4 => { valid: 0.0..=100.0, slider: 0.0..=2.0, takers: BODIES };
        /// Where two cloths pass through each other, the higher layer comes out on the front of the lower.
        layer: u32 = 0 => { valid: 0.0..=1e6, slider: 0.0..=8.0, takers: BODIES };

        /// A factor on the world's gravity.
        gravity_scale: f32 = 1.0 => { valid: -1e3..=1e3, slider: 0.0..=4.0, takers: OBJECTS };
        /// Added to gravity.
        acceleration: Vec3 ["m/s²"] = Vec3::ZERO => { takers: OBJECTS };
        /// The amplitude on each axis of a smoothly varying acceleration.
        random_acceleration: Vec3 ["m/s²"] = Vec3::ZERO => { takers: OBJECTS };
        /// Picks the random acceleration and the gusts.
        seed: u32 = 0 => { slider: 0.0..=100.0, takers: OBJECTS };
        /// Its velocity at the start and after a reset.
        initial_velocity: Vec3 ["m/s"] = Vec3::ZERO => { key: "velocity", takers: BODIES };

        /// How much headwind and frame drag the transform's velocity gives.
        world_velocity_scale: MotionScale = MotionScale::splat(1.0)
            => .linear { valid: 0.0..=1.0, takers: OBJECTS }
            => .angular {
                key: "angular_velocity_scale",
                meaning: "The same for turning. Left out, it follows the key above.",
                valid: 0.0..=1.0, takers: OBJECTS,
            };
        /// How much inertia the transform's acceleration gives.
        world_acceleration_scale: MotionScale = MotionScale::splat(1.0)
            => .linear { valid: 0.0..=1.0, takers: OBJECTS }
            => .angular {
                key: "angular_acceleration_scale",
                meaning: "The same for turning. Left out, it follows the key above.",
                valid: 0.0..=1.0, takers: OBJECTS,
            };
        /// Accelerates the cloth against the transform's velocity, with or without air.
        frame_drag: f32 ["1/s"] = 0.0 => { valid: 0.0..=1e3, slider: 0.0..=20.0, takers: OBJECTS };
        /// A move of the transform or the pose by more than this in one step is a teleport. With `None`, no move is.
        /// A scene starts with it off.
        teleport_distance: Option<f32> ["m"] = Some(5.0) => {
            valid: 0.0..=f32::INFINITY, slider: 0.1..=50.0, when_on: 5.0, takers: OBJECTS,
        };
        /// A turn of either by more than this in one step is a teleport. With `None`, no turn is.
        /// A scene starts with it off.
        teleport_angle: Option<f32> ["degrees"] = Some(135.0) => {
            valid: 0.0..=180.0, slider: 1.0..=180.0, when_on: 135.0, takers: OBJECTS,
        };
        /// The cloth sleeps once no particle has been faster than this for half a second. With `None`, it never does.
        sleep_speed: Option<f32> ["m/s"] = Some(0.002) => {
            valid: 0.0..=MAX_MAGNITUDE, slider: 0.0..=0.5, when_on: 0.002, takers: OBJECTS,
        };

        /// Lets colliders move pinned particles, as Unity does.
        colliders_move_pins: bool = false => { takers: SHEETS };
        /// Multiplies max distance and backstop by the transform's scale, as Unity does. Otherwise they are metres.
        scale_distances: bool = false => { takers: BODIES };
        /// Freezes the cloth. It still moves with its transform, and resumes on the present pose.
        paused: bool = false => { takers: OBJECTS };
    }
}

impl ClothParams {
    /// Whether it asks for what only links have.
    pub(crate) fn needs_links(&self) -> bool {
        self.method != Method::GaussSeidel || self.convergence.is_some()
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.fabric.check_rows()?;
        self.solid.check_rows()?;
        self.fibers().try_for_each(Fiber::check_rows)?;
        self.rope.check_rows()?;
        self.regions.iter().try_for_each(RegionParams::check_rows)?;
        self.regions.iter().filter_map(|region| region.fabric.as_ref()).try_for_each(Fabric::check_rows)?;
        self.check_rows()?;
        if let Some(rates) = self.convergence {
            check_range("convergence.stretch", rates.stretch, 0.0..=1.0)?;
            check_range("convergence.bending", rates.bending, 0.0..=1.0)?;
        }
        if !matches!(self.model, Model::Auto | Model::Links) && self.needs_links() {
            return Err(invalid("the model", "must be links for Jacobi, projective steps, or Unity's stiffness"));
        }
        check_limit("virtual particles a triangle", self.virtual_pattern.len(), MAX_PATTERN, "use a finer mesh")?;
        let fits = |weights: &&Vec3| weights.cmpge(Vec3::ZERO).all() && (weights.element_sum() - 1.0).abs() < 1e-2;
        match self.virtual_pattern.iter().find(|weights| !fits(weights)) {
            Some(weights) => {
                Err(invalid("virtual_pattern", format!("has {weights}; weights are 0 or more and sum to 1")))
            }
            None => Ok(()),
        }
    }
}
