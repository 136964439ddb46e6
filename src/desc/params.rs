//! Each cloth's parameters.

use glam::Vec3;

use super::fabric::Fabric;
use super::solid::{Solid, Stretch};
use crate::error::{MAX_MAGNITUDE, Result, check_limit, check_range, check_vector, invalid};

pub(crate) const MAX_FREQUENCY: f32 = 38_400.0;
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

/// The constraints that stand for a fabric.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Model {
    /// Distance links for stretch, shear and bend. This is the fastest.
    #[default]
    Links,
    /// Triangles with warp, weft and shear, and hinges. Their stiffness is the fabric's on any mesh.
    Woven,
    /// Triangles that are as rigid as possible, with the fabric's [`stretch`](Fabric::stretch), and hinges.
    Stretch(Stretch),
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

/// Everything about a cloth that can change while it runs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClothParams {
    /// What it is made of.
    pub fabric: Fabric,
    /// The constraints that stand for it.
    pub model: Model,
    /// What it is made of instead, if its shape is a solid.
    pub solid: Solid,
    /// The ratio of lengths that a solid, or a cloth with [`Model::Stretch`], grows to.
    pub rest_scale: f32,
    /// A factor on the stiffness of every chain, spring and VRM bone, if its shape has those.
    pub bone_stiffness: f32,
    /// A factor on the motion of a [neural garment](crate::ClothShape::with_network). At 0 it only drapes.
    pub motion_scale: f32,
    /// Pa above the air outside, pressing on the back of each face; or on the inside, if the cloth is closed.
    pub pressure: f32,
    /// Replaces the stiffnesses of the fabric's links.
    pub convergence: Option<Convergence>,
    /// 1/s, on velocity relative to the cloth's transform.
    pub damping: f32,
    /// The gap kept between the cloth and a collider, m.
    pub thickness: f32,
    /// A factor on the world's gravity.
    pub gravity_scale: f32,
    /// Added to gravity, m/s².
    pub acceleration: Vec3,
    /// The amplitude on each axis of a smoothly varying acceleration, m/s².
    pub random_acceleration: Vec3,
    /// Picks the random acceleration and the gusts.
    pub seed: u32,
    /// At the start and after a reset, m/s.
    pub initial_velocity: Vec3,
    /// Substeps a second. `None` chooses them from the mesh; [`Solver::frequency`](crate::Solver::frequency) says how
    /// many.
    pub frequency: Option<f32>,
    /// How links are solved.
    pub method: Method,
    /// Passes over the constraints in each substep, from 1 to 1,000. A higher frequency is the better buy.
    pub iterations: u32,
    /// Keeps each particle within its distance along the cloth from the pins.
    pub tethers: bool,
    /// Lets points inside each triangle collide too.
    pub virtual_particles: bool,
    /// The barycentric weights of those points, up to 16. Empty gives the centre and the middle of each side.
    pub virtual_pattern: Vec<Vec3>,
    /// Sweeps particles and edges against fast colliders.
    pub continuous_collision: bool,
    /// A Coulomb coefficient that replaces every collider's own.
    pub friction: Option<f32>,
    /// 1/m². A particle that a collider pushed by p is heavier by this times p² in the next substep.
    pub collision_mass_scale: f32,
    /// Lets colliders move pinned particles, as Unity does.
    pub colliders_move_pins: bool,
    /// How it collides with itself.
    pub self_collision: SelfCollision,
    /// The gap kept to other cloth, m; of two, the larger counts. `None` is the thickness, or the particles' own spacing
    /// for [`SelfCollision::Particles`]. Parts that are closer at rest keep 70% of that distance.
    pub cloth_distance: Option<f32>,
    /// The share of an overlap with cloth that one pass undoes, from 0 to 1.
    pub cloth_stiffness: f32,
    /// The Coulomb coefficient on other cloth; of two, the larger counts.
    pub cloth_friction: f32,
    /// Where two cloths pass through each other, the higher layer comes out on the front of the lower.
    pub layer: u32,
    /// Multiplies max distance and backstop by the transform's scale, as Unity does. Otherwise they are metres.
    pub scale_distances: bool,
    /// How much headwind and frame drag the transform's velocity gives.
    pub world_velocity_scale: MotionScale,
    /// How much inertia the transform's acceleration gives.
    pub world_acceleration_scale: MotionScale,
    /// 1/s. Accelerates the cloth against the transform's velocity, with or without air.
    pub frame_drag: f32,
    /// A move of the transform by more than this in one step is a teleport, m.
    pub teleport_distance: Option<f32>,
    /// A turn by more than this in one step is a teleport, degrees.
    pub teleport_angle: Option<f32>,
    /// The cloth sleeps once no particle has been faster than this for half a second, m/s.
    pub sleep_speed: Option<f32>,
    /// Freezes the cloth. It still moves with its transform.
    pub paused: bool,
}

impl Default for ClothParams {
    fn default() -> Self {
        Self {
            fabric: Fabric::default(),
            model: Model::default(),
            solid: Solid::default(),
            rest_scale: 1.0,
            bone_stiffness: 1.0,
            motion_scale: 1.0,
            pressure: 0.0,
            convergence: None,
            damping: 0.5,
            thickness: 0.004,
            gravity_scale: 1.0,
            acceleration: Vec3::ZERO,
            random_acceleration: Vec3::ZERO,
            seed: 0,
            initial_velocity: Vec3::ZERO,
            frequency: None,
            method: Method::default(),
            iterations: 1,
            tethers: true,
            virtual_particles: true,
            virtual_pattern: Vec::new(),
            continuous_collision: true,
            friction: None,
            collision_mass_scale: 0.0,
            colliders_move_pins: false,
            self_collision: SelfCollision::Off,
            cloth_distance: None,
            cloth_stiffness: 1.0,
            cloth_friction: 0.4,
            layer: 0,
            scale_distances: false,
            world_velocity_scale: MotionScale::splat(1.0),
            world_acceleration_scale: MotionScale::splat(1.0),
            frame_drag: 0.0,
            teleport_distance: Some(5.0),
            teleport_angle: Some(135.0),
            sleep_speed: Some(0.002),
            paused: false,
        }
    }
}

impl ClothParams {
    pub(crate) fn check(&self) -> Result<()> {
        self.fabric.check()?;
        self.solid.check()?;
        let numbers = [
            ("convergence.stretch", self.convergence.map(|rates| rates.stretch), 0.0..=1.0),
            ("convergence.bending", self.convergence.map(|rates| rates.bending), 0.0..=1.0),
            ("damping", Some(self.damping), 0.0..=MAX_MAGNITUDE),
            ("thickness", Some(self.thickness), 0.0..=100.0),
            ("gravity_scale", Some(self.gravity_scale), -1e3..=1e3),
            ("frequency", self.frequency, 1.0..=MAX_FREQUENCY),
            ("iterations", Some(self.iterations as f32), 1.0..=1000.0),
            ("pressure", Some(self.pressure), -1e6..=1e6),
            ("motion_scale", Some(self.motion_scale), 0.0..=10.0),
            ("rest_scale", Some(self.rest_scale), 0.01..=100.0),
            ("bone_stiffness", Some(self.bone_stiffness), 0.0..=1e4),
            ("friction", self.friction, 0.0..=100.0),
            ("collision_mass_scale", Some(self.collision_mass_scale), 0.0..=MAX_MAGNITUDE),
            ("world_velocity_scale", Some(self.world_velocity_scale.linear), 0.0..=1.0),
            ("world_velocity_scale", Some(self.world_velocity_scale.angular), 0.0..=1.0),
            ("world_acceleration_scale", Some(self.world_acceleration_scale.linear), 0.0..=1.0),
            ("world_acceleration_scale", Some(self.world_acceleration_scale.angular), 0.0..=1.0),
            ("cloth_distance", self.cloth_distance, 1e-5..=100.0),
            ("cloth_stiffness", Some(self.cloth_stiffness), 0.0..=1.0),
            ("cloth_friction", Some(self.cloth_friction), 0.0..=100.0),
            ("layer", Some(self.layer as f32), 0.0..=1e6),
            ("frame_drag", Some(self.frame_drag), 0.0..=1e3),
            ("teleport_distance", self.teleport_distance, 0.0..=f32::INFINITY),
            ("teleport_angle", self.teleport_angle, 0.0..=180.0),
            ("sleep_speed", self.sleep_speed, 0.0..=MAX_MAGNITUDE),
        ];
        for (name, value, range) in numbers {
            value.map_or(Ok(()), |value| check_range(name, value, range))?;
        }
        if self.model != Model::Links && (self.method != Method::GaussSeidel || self.convergence.is_some()) {
            return Err(invalid("the model", "must be links for Jacobi, projective steps, or Unity's stiffness"));
        }
        check_vector("acceleration", self.acceleration)?;
        check_vector("random_acceleration", self.random_acceleration)?;
        check_vector("velocity", self.initial_velocity)?;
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
