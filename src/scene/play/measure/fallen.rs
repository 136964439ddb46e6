//! Tells a garment that has fallen off a body from one that hangs on it.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::mesh::{Nearest, Vertex, bounds};
use crate::scene::Playback;

/// Metres. A piece whose nearest point is this much farther from the body than at the start has left it.
const LEAVING: f32 = 0.1;

impl Playback {
    /// How many pieces of a cloth have left a body: they are unpinned, and have got away from it or are wholly below
    /// it. Both are places in [`Scene::objects`](crate::scene::Scene::objects); the body is one with
    /// [`posed_vertices`](Self::posed_vertices), and `vertices` are the cloth's, read back.
    pub fn fallen_pieces(&self, cloth: usize, vertices: &[Vertex], body: usize) -> usize {
        let scene = self.scene();
        let (Some(own), Some(posed), Some((_, file))) =
            (scene.cloths.get(cloth), self.posed_vertices(body), scene.objects().nth(body))
        else {
            return 0;
        };
        let (surface, place) = (&own.shape.geometry.surface, scene.transform(cloth, 0.0));
        let mut pieces = BTreeMap::<u32, [Vec<Vec3>; 2]>::new();
        for particle in (0..surface.positions.len() as u32).filter(|&particle| !surface.rings.get(particle).is_empty())
        {
            let [start, now] = pieces.entry(surface.piece_of[particle as usize]).or_default();
            start.push(place.apply(surface.position(particle)));
            now.extend(vertices.get(own.shape.vertex_near(particle) as usize).map(|vertex| vertex.position));
        }
        own.shape.anchors.pinned_particles.iter().for_each(|&pin| _ = pieces.remove(&surface.piece_of[pin as usize]));

        if pieces.is_empty() || file.mesh.faces.is_empty() {
            return 0;
        }

        let skin: Vec<Vec3> = posed.iter().map(|vertex| vertex.position).collect();
        let (tree, lowest) = (Nearest::new(&skin, file.mesh.triangles()), bounds(skin.iter().copied()).0.y);
        let is_below = |points: &[Vec3]| points.iter().all(|at| at.y < lowest);
        let gap = |at: &Vec3| tree.distance(*at);
        let has_left = |[start, now]: &&[Vec<Vec3>; 2]| {
            let limit = start.iter().map(gap).fold(f32::MAX, f32::min) + LEAVING;
            is_below(now) && !is_below(start) || now.iter().all(|at| gap(at) > limit)
        };
        pieces.values().filter(has_left).count()
    }
}
