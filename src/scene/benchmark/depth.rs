//! How far cloth gets into its colliders, worked out on the host.

use std::collections::BTreeMap;

use glam::{Mat4, Vec3};

use super::workload::Workload;
use crate::desc::{Collider, Space};
use crate::error::Result;
use crate::mesh::{Mesh, Nearest, Surface, bounds};
use crate::scene::gpu::Gpu;

/// A garment may start inside its wearer, so this many frames are left out.
const SETTLING_FRAMES: usize = 10;
/// Figures or cloths. The first this many figures are spread over a whole stride, and other cloths are all alike.
const MOST_MEASURED: usize = 12;

/// The triangles of each piece of a mesh.
fn shells_of(body: &Mesh) -> Vec<Vec<[u32; 3]>> {
    let (surface, mut shells) = (Surface::weld(body), BTreeMap::<u32, Vec<_>>::new());
    for triangle in body.triangles() {
        let particle = surface.particle_of[triangle[0] as usize];
        shells.entry(surface.piece_of[particle as usize]).or_default().push(triangle);
    }
    shells.into_values().collect()
}

fn depth_in_shell(points: &[Vec3], positions: &[Vec3], shell: &[[u32; 3]]) -> f32 {
    let (low, high) = bounds(shell.iter().flatten().map(|&corner| positions[corner as usize]));
    let near: Vec<Vec3> = points.iter().copied().filter(|point| *point == point.clamp(low, high)).collect();
    if near.is_empty() {
        return 0.0;
    }
    let tree = Nearest::new(positions, shell.to_vec());
    let inside = near.into_iter().filter(|&point| tree.encloses(point));
    inside.map(|point| tree.sample(point, Vec3::ZERO).point(positions).distance(point)).fold(0.0, f32::max)
}

/// `frame` takes the collider to the space of the points. No case scales one.
fn depth_in(points: &[Vec3], collider: &Collider, frame: Mat4) -> f32 {
    let to_shape = (frame * collider.transform.matrix()).inverse();
    let distances = points.iter().filter_map(|&point| collider.shape.distance(to_shape.transform_point3(point)));
    distances.fold(0.0, |deepest, distance| (-distance).max(deepest))
}

impl Workload {
    /// Of points in the world, in what one figure or cloth meets.
    fn depth_of(&self, points: &[Vec3], figure: usize, shells: &[Vec<[u32; 3]>]) -> f32 {
        let place = self.runners.place(figure, self.frame).matrix();
        let joints = || self.runners.joints(figure, self.frame);
        let own = self.obstacles.own.iter().map(|collider| match collider.space {
            Space::Joint(joint) => depth_in(points, collider, place * joints()[usize::from(joint)]),
            _ => depth_in(points, collider, place),
        });
        let shared = self.obstacles.shared.iter().map(|collider| depth_in(points, collider, Mat4::IDENTITY));
        let skinned = self.obstacles.body.iter().flat_map(|body| body.positions.iter().zip(&body.influences));
        let positions: Vec<Vec3> =
            skinned.map(|(&at, influences)| (place * influences.matrix(joints())).transform_point3(at)).collect();
        let in_body = shells.iter().map(|shell| depth_in_shell(points, &positions, shell));
        own.chain(shared).chain(in_body).fold(0.0, f32::max)
    }

    /// Runs `frames` frames, and gives the farthest that a free vertex is inside a collider in any after the case's
    /// tenth, in metres. If there is no such frame or no vertex, it runs nothing and gives `None`.
    pub fn depth_max(&mut self, gpu: &Gpu, frames: u32) -> Result<Option<f32>> {
        let measured: Vec<_> = self.cloths.iter().copied().take(MOST_MEASURED * self.each).collect();
        if self.frame + frames as usize <= SETTLING_FRAMES
            || self.solver.shape(measured[0])?.mesh().positions.is_empty()
        {
            return Ok(None);
        }
        let (shells, mut deepest) = (self.obstacles.body.as_ref().map_or(Vec::new(), shells_of), 0f32);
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
                deepest = deepest.max(self.depth_of(&free, figure, &shells));
            }
        }
        Ok(Some(deepest))
    }
}
