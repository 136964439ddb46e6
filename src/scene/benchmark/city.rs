//! `city`: running figures over a square kilometre, under a budget. Their joints come from a buffer, as a game's would.

use glam::{Vec3, vec3};

use super::runners::{POSES, SKIRT, STAGGER, runner_in};
use super::workload::{Workload, plain_links};
use crate::desc::{ClothDesc, ClothId, JointBuffer, Scope, Skin};
use crate::error::Result;
use crate::gpu;
use crate::solver::{Budget, Spending};

/// Metres.
const SIDE: f32 = 1000.0;
const EYE: Vec3 = vec3(0.0, 1.7, 0.0);
/// Particles.
const LEVELS: [usize; 2] = [500, 120];
const MILLISECONDS: f32 = 2.6;
const NEAREST: usize = 100;
const MOST_SIMULATED: usize = 250;

#[derive(Debug)]
pub(super) struct City {
    budget: Budget,
    importance: Vec<(ClothId, f32)>,
    pub spending: Spending,
    /// Every pose of the run, twice over; and a window on those, which moves on in each frame. Each figure reads its
    /// own place in the window.
    clip: wgpu::Buffer,
    joints: wgpu::Buffer,
}

/// On a grid round the eye. The nearest dozen come first, since depth is measured on those.
fn spots(count: usize) -> Vec<Vec3> {
    let columns = (count as f32).sqrt().ceil() as usize;
    let along = |place: usize| SIDE * ((place as f32 + 0.5) / columns as f32 - 0.5);
    let mut spots =
        Vec::from_iter((0..count).map(|figure| vec3(along(figure % columns), 0.0, along(figure / columns))));
    spots.select_nth_unstable_by(11.min(count - 1), |a, b| a.length().total_cmp(&b.length()));
    spots
}

impl Workload {
    pub(super) fn add_city(&mut self, device: &wgpu::Device, count: usize) -> Result<()> {
        let scene = runner_in(SKIRT, "capsules")?;
        let (character, shape) = (&scene.characters[0], scene.cloths[0].shape.with_levels(&LEVELS)?);
        self.start_run(character, 1);
        self.runners.spots = spots(count);
        let matrices = Vec::from_iter(self.runners.poses.iter().flat_map(|pose| pose.joints.iter().copied()));
        let (bytes, joint_count): (&[u8], _) = (bytemuck::cast_slice(&matrices), matrices.len() / POSES);
        let clip = gpu::filled_buffer(device, "drapery.clip", &bytes.repeat(2), wgpu::BufferUsages::COPY_SRC);
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST;
        let joints = gpu::filled_buffer(device, "drapery.joints", bytes, usage);
        for figure in 0..count {
            let offset = (STAGGER * figure % POSES * bytes.len() / POSES) as u64;
            let skeleton = self.solver.add_skeleton_from(&JointBuffer::new(&joints, offset, joint_count))?;
            let mut capsules = character.capsules.iter();
            capsules.try_for_each(|capsule| self.solver.add_collider(Scope::Skeleton(skeleton), capsule).map(drop))?;
            let (transform, skin) = (self.runners.place(figure, 0), Skin::Skeleton(skeleton));
            let desc = ClothDesc { params: plain_links(), transform, skin, level: shape.level_count() };
            self.cloths.push(self.solver.add_cloth(&shape, &desc)?);
        }
        let (budget, spending) = (
            Budget { full: NEAREST, most_simulated: MOST_SIMULATED, ..Budget::new(MILLISECONDS) },
            Spending::default(),
        );
        self.city = Some(City { budget, importance: Vec::new(), spending, clip, joints });
        self.rank_city()
    }

    pub(super) fn pose_city(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        let Some(City { clip, joints, .. }) = &self.city else { return Ok(()) };
        let offset = (self.frame % POSES) as u64 * joints.size() / POSES as u64;
        encoder.copy_buffer_to_buffer(clip, offset, joints, 0, joints.size());
        self.rank_city()
    }

    fn rank_city(&mut self) -> Result<()> {
        let Some(city) = &mut self.city else { return Ok(()) };
        city.importance.clear();
        for (figure, &cloth) in self.cloths.iter().enumerate() {
            let place = self.runners.place(figure, self.frame);
            self.solver.set_transform(cloth, place)?;
            city.importance.push((cloth, place.translation.distance(EYE).recip()));
        }
        city.spending = self.solver.spend(&city.budget, &city.importance)?;
        Ok(())
    }
}
