//! What bone cloth, solids and ropes ask of a step that a sheet does not.

use super::setup::Setup;
use crate::cook::{Body, Jointed};
use crate::desc::{Environment, Model, SelfCollision, Skin};
use crate::error::{Result, invalid};
use crate::solver::kernels::Features;

impl Setup {
    pub fn jointed(&self) -> Option<&Jointed> {
        self.shape.geometry.jointed()
    }

    /// Refuses settings that mean nothing for this kind of shape.
    pub fn check_body(&self) -> Result<()> {
        let (params, geometry) = (&self.params, &self.shape.geometry);
        let is_plain =
            !params.needs_links() && matches!(params.model, Model::Auto | Model::Links) && params.pressure == 0.0;
        let model = self.shape.model(params);
        let meets = params.self_collision != SelfCollision::Off || !self.partners.is_empty() || self.attachments > 0;
        let [region_count, fiber_set_count] = self.shape.part_counts.map(usize::from);
        let (what, problem) = match &geometry.body {
            _ if self.shape.network.is_some() && self.skin.skeleton().is_none() => {
                ("a neural garment", "needs `Skin::Skeleton`")
            }
            _ if self.is_plain && (self.attachments > 0 || !self.sets.is_empty()) => {
                ("a cloth that is only skinned", "takes no attachment or set of pins; give it a finer level first")
            }
            _ if params.regions.len() > region_count => {
                ("regions", "has more entries than the shape has regions; cook it with `CookOptions::regions`")
            }
            _ if params.fibers().count() > fiber_set_count => (
                "more_fibers",
                "has more entries than the shape has further sets; cook it with `CookOptions::fiber_sets`",
            ),
            Body::Sheet(_)
                if params.regions.iter().any(|own| own.stiffness.or(own.density).or(own.viscosity).is_some()) =>
            {
                ("a sheet's region", "takes a `fabric`, and no solid's `stiffness`, `density` or `viscosity`")
            }
            Body::Solid(_) if params.regions.iter().any(|own| own.fabric.is_some()) => {
                ("a solid's region", "takes no `fabric`")
            }
            Body::Sheet(_) if params.rest_scale != 1.0 && model == Model::Links => {
                ("rest_scale", "needs a solid, woven cloth or one of the stretch models")
            }
            Body::Sheet(weaving) if !weaving.elements.is_empty() && !matches!(model, Model::Stretch(_)) => {
                ("a map of elements", "needs a solid, or one of the stretch models")
            }
            Body::Sheet(weaving) if !weaving.bending_stiffness.is_empty() && model == Model::Links => {
                ("bending_stiffness", "needs woven cloth or one of the stretch models")
            }
            Body::Sheet(_) => return Ok(()),
            _ if !is_plain => (
                "a solid, a rope or bone cloth",
                "takes no `method`, `model`, `pressure` or Unity stiffness of a sheet's",
            ),
            Body::Jointed(_) if !matches!(self.skin, Skin::Skeleton(_)) => ("bone cloth", "needs `Skin::Skeleton`"),
            Body::Jointed(_) if meets || params.rest_scale != 1.0 => {
                ("bone cloth", "meets only colliders, and takes no partner, attachment or `rest_scale`")
            }
            _ => return Ok(()),
        };
        Err(invalid(what, problem))
    }

    /// Changes the features of a sheet into this body's.
    pub fn body_features(&self, mut features: Features, environment: &Environment) -> Features {
        match &self.shape.geometry.body {
            Body::Sheet(_) => {
                features.set(Features::PROXY, self.shape.geometry.has_proxy);
                if self.shape.network.is_some() {
                    features |= Features::NEURAL | Features::ANIMATED;
                    features.set(Features::LIMITED_NEURAL, features.contains(Features::LIMITS));
                }
            }
            Body::Jointed(jointed) => {
                features |= Features::JOINTED | Features::ANIMATED;
                features.set(Features::AIR, environment.air_density > 0.0);
                features.set(Features::BONES, jointed.is_solved);
                features.set(Features::VRM, jointed.has_vrm);
                features -= Features::COVERS;
                if self.shape.geometry.surface.faces.is_empty() {
                    features -= Features::TRIANGLES | Features::VIRTUAL;
                }
            }
            Body::Solid(_) => {
                let solid = &self.params.solid;
                features -= Features::AIR | Features::AREA_WINDS;
                features.set(Features::VISCOUS, self.params.envelope().solid.viscosity > 0.0);
                features.set(Features::STRETCH, solid.stretch.is_some());
                features.set(Features::VOLUME, solid.holds_volume());
                features.set(Features::FIBERS, self.had_fibers);
                let mut mixes = self.shape.geometry.regions.iter().flat_map(|regions| &regions.mixes);
                features.set(Features::CROSSED_FIBERS, self.had_fibers && mixes.any(|mix| mix.fibers[1].is_some()));
                features.set(Features::EMBEDDED, self.shape.geometry.has_proxy);
            }
            Body::Rope(elements) => {
                features = (features | Features::TUBES) - Features::VISCOUS;
                features.set(Features::AIR, environment.air_density * self.params.rope.drag > 0.0);
                // Single points have no sides.
                if elements.is_empty() {
                    features -= Features::TRIANGLES | Features::VIRTUAL | Features::COVERS | Features::CURBED;
                }
            }
        }
        features
    }
}
