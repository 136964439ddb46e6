//! What bone cloth and solids ask of a step that a sheet does not.

use std::ops::Range;

use glam::{Mat4, Vec3, Vec4};

use super::fill_record::compliance;
use super::motion::advance_ticks;
use super::setup::{Cloth, Setup};
use crate::cook::{Body, Jointed};
use crate::desc::{ClothId, Environment, Method, Model, SelfCollision, Skin, Stretch};
use crate::error::{Result, invalid};
use crate::gpu::Readback;
use crate::solver::Solver;
use crate::solver::kernels::{ClothRecord, Features, Flags, STATUS_SIZE};
use crate::solver::output::part;

/// Of VRM's rule, Hz.
const TICK_RATE: f32 = 60.0;

impl Stretch {
    pub(crate) fn flags(self) -> Flags {
        match self {
            Self::ScaleInvariant => Flags::SCALE_INVARIANT,
            Self::Linear => Flags::empty(),
            Self::Nonlinear => Flags::NONLINEAR,
        }
    }
}

impl Setup {
    pub fn jointed(&self) -> Option<&Jointed> {
        self.shape.geometry.jointed()
    }

    /// Refuses settings that mean nothing for this kind of shape.
    pub fn check_body(&self) -> Result<()> {
        let (params, geometry) = (&self.params, &self.shape.geometry);
        let is_plain = params.method == Method::GaussSeidel
            && params.model == Model::Links
            && params.convergence.is_none()
            && params.pressure == 0.0;
        let meets = params.self_collision != SelfCollision::Off || !self.partners.is_empty() || self.attachments > 0;
        let (what, problem) = match &geometry.body {
            _ if self.shape.network.is_some() && self.skin.skeleton().is_none() => {
                ("a neural garment", "needs `Skin::Skeleton`")
            }
            Body::Sheet(_) if params.rest_scale != 1.0 && !matches!(params.model, Model::Stretch(_)) => {
                ("rest_scale", "needs a solid, or one of the stretch models")
            }
            Body::Sheet(weaving) if !weaving.elements.is_empty() && !matches!(params.model, Model::Stretch(_)) => {
                ("a map of elements", "needs a solid, or one of the stretch models")
            }
            Body::Sheet(_) => return Ok(()),
            _ if !is_plain => {
                ("a solid or bone cloth", "takes no `method`, `model`, `pressure` or Unity stiffness of a sheet's")
            }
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
            Body::Sheet(_) if self.shape.network.is_some() => features |= Features::NEURAL | Features::ANIMATED,
            Body::Sheet(_) => {}
            Body::Jointed(jointed) => {
                features |= Features::JOINTED | Features::PRECISE | Features::ANIMATED;
                features.set(Features::AIR, environment.air_density > 0.0);
                features.set(Features::BONES, jointed.is_solved);
                features.set(Features::VRM, jointed.has_vrm);
                if self.shape.geometry.surface.faces.is_empty() {
                    features -= Features::TRIANGLES | Features::VIRTUAL;
                }
            }
            Body::Solid(_) => {
                let solid = &self.params.solid;
                features = (features | Features::SOLID | Features::PRECISE) - Features::AIR - Features::AREA_WINDS;
                features.set(Features::STRETCH, solid.stretch.is_some());
                features.set(Features::VOLUME, solid.preserve_volume);
                features.set(Features::FIBERS, solid.fiber.stiffness > 0.0 || self.had_fibers);
                features.set(Features::EMBEDDED, self.shape.geometry.has_proxy);
            }
        }
        features
    }
}

impl Cloth {
    /// Overwrites what the record says of a sheet's fabric.
    pub(crate) fn fill_body(&mut self, simulated: f32, environment: &Environment, record: &mut ClothRecord) {
        let (params, scale, dt) = (&self.setup.params, record.scale.abs(), record.substep_dt);
        match &self.setup.shape.geometry.body {
            Body::Sheet(_) => {}
            Body::Jointed(jointed) => {
                record.ticks = advance_ticks(&mut self.since_tick, simulated, TICK_RATE);
                record.since_tick = self.since_tick * TICK_RATE;
                record.thickness += jointed.largest_radius * scale;
                record.compliance = Vec3::new(params.bone_stiffness, params.gravity_scale, 0.0);
                (record.inverse_density, record.distance_scale) = ((scale * scale).recip(), scale);
                (record.drag, record.air_shares) = (environment.air_density / 1.2, [1.0; 2]);
            }
            Body::Solid(volume) => {
                let solid = &params.solid;
                record.inverse_density = (solid.density * scale.powi(3)).recip();
                record.compliance = Vec3::new(solid.stiffness, solid.bulk_modulus(), solid.fiber.stiffness)
                    .map(|own| compliance(own, dt));
                record.share = Vec3::new(params.rest_scale, solid.fiber.rest_scale, volume.mean_volume * scale.powi(3));
                (record.viscosity, record.drag) = (solid.viscosity / dt, 0.0);
                let fiber = if solid.fiber.scale_invariant { Flags::empty() } else { Flags::PLAIN_FIBER };
                record.flags |= (solid.stretch.unwrap_or_default().flags() | fiber).bits();
            }
        }
    }
}

impl Solver {
    fn joint_rows(&self, id: ClothId) -> Result<(&wgpu::Buffer, Range<u64>)> {
        let cloth = self.cloths.get(id.0)?;
        let jointed =
            cloth.setup.jointed().ok_or_else(|| invalid("this cloth", "has no joints; cook it with `cook_bones`"))?;
        let start = cloth.allocation.lease.state.start + STATUS_SIZE + 2 * cloth.allocation.record.particle_count;
        Ok(part(&self.pages[cloth.allocation.page].state, start..start + 3 * jointed.joint_count))
    }

    /// A bone cloth's joints on the GPU, as the last step left them: the skeleton's matrices, with the simulation's turns
    /// and shifts. Each is three rows of four `f32`. Ask again after each step, as for [`vertices`](Self::vertices).
    pub fn joints(&self, id: ClothId) -> Result<wgpu::BufferSlice<'_>> {
        self.joint_rows(id).map(|(buffer, range)| buffer.slice(range))
    }

    /// Records a copy of each bone cloth's [`joints`](Self::joints) to the host.
    pub fn read_joints(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        ids: &[ClothId],
    ) -> Result<Readback<Vec<Vec<Mat4>>>> {
        self.step(encoder, 0.0)?;
        let parts = ids.iter().map(|&id| self.joint_rows(id)).collect::<Result<Vec<_>>>()?;
        let matrices = |bytes: &&[u8]| {
            let rows: Vec<[Vec4; 3]> = bytemuck::pod_collect_to_vec(bytes);
            rows.into_iter().map(|[x, y, z]| Mat4::from_cols(x, y, z, Vec4::W).transpose()).collect()
        };
        Ok(Readback::record(&self.device, encoder, &parts, move |parts| parts.iter().map(matrices).collect()))
    }
}
