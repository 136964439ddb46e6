//! The joints that bone cloth ends in, and the garments that follow them.

use std::ops::Range;

use glam::{Mat4, Vec4};

use crate::desc::{ClothId, Key};
use crate::error::{Result, invalid};
use crate::gpu::Readback;
use crate::solver::Solver;
use crate::solver::kernels::{Features, features};
use crate::solver::region::{Region, Store};

/// The three rows of each joint's matrix, and after all those each joint's last swing.
pub(crate) static JOINTS: Region =
    Region { name: "joints", store: Store::State, length: |cloth| 4 * cloth.setup.posed_joints() };

/// A garment that follows bone cloth in this step.
pub(crate) struct Follower {
    pub bones: Key,
    pub page: usize,
    /// Where in its page's inputs it reads the joints at the start of the step, if those are not the skeleton's; and
    /// where those at the end.
    pub joints_at: [Option<u32>; 2],
}

/// Whether cloths of these features are stepped before all others, when some garment follows bones.
pub(crate) fn can_lead(features: Features) -> bool {
    features.contains(Features::JOINTED) && !features.intersects(features![TIED, ROUNDS])
}

impl Solver {
    /// Poses a garment by the joints that a bone cloth on the same skeleton has simulated, so that a cape can hang from
    /// a swinging chain. `None` gives it back to the skeleton, as does removing the bone cloth.
    ///
    /// The garment has the joints of the same step, unless the bone cloth meets or is attached to other cloth: then it
    /// has those of the step before. It does not sleep.
    pub fn follow_bones(&mut self, id: ClothId, bones: Option<ClothId>) -> Result<()> {
        let own = &self.cloths.get(id.0)?.setup;
        if let Some(bones) = bones {
            self.joint_rows(bones)?;
            if own.jointed().is_some() || own.network().is_some() {
                return Err(invalid(
                    "this cloth",
                    "is bone cloth or a neural garment, which follow only their skeleton",
                ));
            }
            if own.skin.skeleton().is_none() || own.skin.skeleton() != self.cloths.get(bones.0)?.setup.skin.skeleton() {
                return Err(invalid("this cloth", "is not on the bone cloth's skeleton; give both the same skin"));
            }
        }
        self.edit(id, |setup| setup.follows = bones.map(|bones| bones.0))
    }

    /// Gives each follower its bones' joints as they are now, for the start of its step (0) or the end (1).
    pub(in crate::solver) fn hand_on_joints(&self, encoder: &mut wgpu::CommandEncoder, moment: usize) {
        for follower in &self.step_inputs.followers {
            let (Ok((from, bytes)), Some(at)) = (self.joint_rows(ClothId(follower.bones)), follower.joints_at[moment])
            else {
                continue;
            };
            let to = &self.pages[follower.page].inputs;
            encoder.copy_buffer_to_buffer(from, bytes.start, to.buffer(), to.bytes(at), bytes.end - bytes.start);
        }
    }

    fn joint_rows(&self, id: ClothId) -> Result<(&wgpu::Buffer, Range<u64>)> {
        let cloth = self.cloths.get(id.0)?;
        let jointed =
            cloth.setup.jointed().ok_or_else(|| invalid("this cloth", "has no joints; cook it with `cook_bones`"))?;
        let pool = &self.pages[cloth.allocation.page].state;
        let (buffer, bytes) = match cloth.before_trim.as_deref() {
            Some([_, (buffer, bytes)]) => (buffer, bytes.clone()),
            None => pool.part(cloth.allocation.span(&JOINTS)),
        };
        Ok((buffer, bytes.start..bytes.start + pool.bytes(3 * jointed.joint_count)))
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
