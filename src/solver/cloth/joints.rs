//! The joints that bone cloth ends in.

use std::ops::Range;

use glam::{Mat4, Vec4};

use crate::desc::ClothId;
use crate::error::{Result, invalid};
use crate::gpu::Readback;
use crate::solver::Solver;
use crate::solver::region::{Region, Store};

/// The three rows of each joint's matrix, and after all those each joint's last swing.
pub(crate) static JOINTS: Region =
    Region { name: "joints", store: Store::State, length: |cloth| 4 * cloth.setup.posed_joints() };

impl Solver {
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
