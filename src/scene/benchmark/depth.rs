//! How far cloth gets into its colliders, worked out on the host.

use glam::{Mat4, Vec3};

use super::workload::Workload;
use crate::cook::Shells;
use crate::desc::{Collider, Space};
use crate::error::Result;
use crate::mesh::Surface;
use crate::scene::gpu::Gpu;

/// A garment may start inside its wearer, so this many frames are left out.
const SETTLING_FRAMES: usize = 10;
/// Figures or cloths. The first this many figures are spread over a whole stride, and other cloths are all alike.
const MOST_MEASURED: usize = 12;

/// `frame` takes the collider to the space of the points. No case scales one.
fn depth_in(points: &[Vec3], collider: &Collider, frame: Mat4) -> f32 {
    let to_shape = (frame * collider.transform.matrix()).inverse();
    let distances = points.iter().filter_map(|&point| collider.shape.distance(to_shape.transform_point3(point)));
    distances.fold(0.0, |deepest, distance| (-distance).max(deepest))
}

impl Workload {
    /// Of points in the world, in what one figure or cloth meets.
    fn depth_of(&self, points: &[Vec3], figure: usize, welded: Option<&Surface>) -> f32 {
        let place = self.runners.place(figure, self.frame).matrix();
        let posture = || self.runners.posture(figure, self.frame);
        let own = self.obstacles.own.iter().map(|collider| match collider.space {
            Space::Joint(joint) => depth_in(points, collider, place * posture().joints[usize::from(joint)]),
            _ => depth_in(points, collider, place),
        });
        let shared = self.obstacles.shared.iter().map(|collider| depth_in(points, collider, Mat4::IDENTITY));
        let in_body = self.obstacles.body.iter().zip(welded).map(|(body, surface)| {
            let positions: Vec<Vec3> =
                body.skinned(posture()).into_iter().map(|at| place.transform_point3(at)).collect();
            let shells = Shells::of_body(body, surface, &positions);
            points.iter().map(|&point| shells.depth(point)).fold(0.0, f32::max)
        });
        own.chain(shared).chain(in_body).fold(0.0, f32::max)
    }

    /// Runs `frames` frames, and gives the farthest that a free vertex is inside a collider in any after the case's
    /// tenth, in metres. If there is no such frame or no vertex that stays, it runs nothing and gives `None`.
    pub fn depth_max(&mut self, gpu: &Gpu, frames: u32) -> Result<Option<f32>> {
        let measured: Vec<_> = self.cloths.iter().copied().take(MOST_MEASURED * self.each).collect();
        if self.frame + frames as usize <= SETTLING_FRAMES
            || self.churn.is_some()
            || self.solver.shape(measured[0])?.mesh().positions.is_empty()
        {
            return Ok(None);
        }
        let (welded, mut deepest) = (self.obstacles.body.as_ref().map(Surface::weld), 0f32);
        for _ in 0..frames {
            let (read, _) =
                gpu.submit(|encoder| self.step(encoder).and_then(|_| self.solver.read_vertices(encoder, &measured)));
            let poses = read?.wait()?;
            for (figure, (cloths, poses)) in measured.chunks(self.each).zip(poses.chunks(self.each)).enumerate() {
                let mut free = Vec::new();
                for (&cloth, pose) in cloths.iter().zip(poses).filter(|_| self.frame > SETTLING_FRAMES) {
                    let pins = self.solver.shape(cloth)?.pins();
                    let unpinned = pose.iter().zip(0..).filter(|(_, vertex)| !pins.contains(vertex));
                    free.extend(unpinned.map(|(vertex, _)| vertex.position));
                }
                deepest = deepest.max(self.depth_of(&free, figure, welded.as_ref()));
            }
        }
        Ok(Some(deepest))
    }
}
