//! Reads back what cloth does to colliders. `shaders/collision/forces.wgsl` keeps the sums.

use glam::Vec3;

use crate::desc::{ColliderId, Key, Scope};
use crate::error::{Result, invalid};
use crate::gpu::Readback;
use crate::solver::Solver;
use crate::solver::kernels::Features;
use crate::solver::records::{FORCE_SUM_SIZE, ForceSum};
use crate::solver::region::{Demand, Region, Store};

pub(crate) static FORCE_SUMS: Region = Region {
    name: "force_sums",
    store: Store::Counters,
    length: |Demand { around, .. }| {
        if around.features.contains(Features::FORCES) { FORCE_SUM_SIZE * around.capacity as u32 } else { 0 }
    },
};

/// What all cloths did to a collider, averaged over the last step, in the world's axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ColliderForce {
    /// N.
    pub force: Vec3,
    /// N·m, about a sphere's or box's centre, a capsule's `a`, a plane's point, or a mesh's origin.
    pub torque: Vec3,
}

fn add(sum: ColliderForce, bytes: &&[u8]) -> ColliderForce {
    let own: ForceSum = bytemuck::pod_read_unaligned(bytes);
    let force = own.impulse.as_vec3() * own.units[0];
    let torque = own.angular_impulse.as_vec3() * own.units[1] - own.pivot.cross(force);
    ColliderForce { force: sum.force + force, torque: sum.torque + torque }
}

impl Solver {
    /// Records a copy to the host of the force on each collider, which must have
    /// [`reports_force`](crate::Collider::reports_force). Call it right after a step: an edit clears the sums. A sleeping
    /// cloth goes on pressing as it last did.
    pub fn read_forces(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        ids: &[ColliderId],
    ) -> Result<Readback<Vec<ColliderForce>>> {
        self.step(encoder, 0.0)?;
        let (mut parts, mut counts) = (Vec::new(), Vec::new());
        for &id in ids {
            if !self.collider(id)?.reports_force {
                return Err(invalid("this collider", "does not report its force; set `reports_force` before the step"));
            }
            let mut keys = self.cloths_in(*self.collider_scopes.get(id.0)?)?;
            keys.retain(|&key| self.cloths.get(key).is_ok_and(|own| self.is_running(own) && !own.detail.is_outgoing));
            keys.sort_by_key(|key| key.slot);
            counts.push(keys.len());
            for key in keys {
                let cloth = self.cloths.get(key)?;
                let skeleton = cloth.setup.skin.skeleton().map(|key| self.skeletons.get(key)).transpose()?;
                let sets = [
                    Some(&self.shared_colliders),
                    skeleton.map(|skeleton| &skeleton.colliders),
                    Some(&cloth.colliders),
                ];
                let index = sets
                    .into_iter()
                    .flatten()
                    .flat_map(|set| set.listed().map(|at| set.members[at].0))
                    .position(|member| member == id)
                    .unwrap_or(0);
                let start = cloth.allocation.span(&FORCE_SUMS).start + FORCE_SUM_SIZE * index as u32;
                parts.push(self.pages[cloth.allocation.page].counters.part(start..start + FORCE_SUM_SIZE));
            }
        }
        Ok(Readback::record(&self.device, encoder, &parts, move |parts| {
            let mut parts = parts.iter();
            counts.iter().map(|&count| parts.by_ref().take(count).fold(ColliderForce::default(), add)).collect()
        }))
    }

    /// The cloths that are in batches.
    pub(crate) fn simulated(&self) -> impl Iterator<Item = Key> {
        self.pages.iter().flat_map(|page| &page.batches).flat_map(|batch| &batch.members).copied()
    }

    pub(crate) fn cloths_in(&self, scope: Scope) -> Result<Vec<Key>> {
        Ok(match scope {
            // One that is only skinned meets nothing.
            Scope::All => self.simulated().collect(),
            Scope::Cloth(cloth) => vec![cloth.0],
            Scope::Skeleton(skeleton) => self.skeletons.get(skeleton.0)?.wearers.clone(),
        })
    }
}
