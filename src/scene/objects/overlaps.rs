//! Warns of cloth that starts through itself, its partners or a mesh collider.

use std::cell::OnceCell;

use glam::Vec3;

use super::containers::oriented_triangles;
use crate::desc::SelfCollision;
use crate::mesh::{Mesh, Nearest, Surface, bounds, doubled_area};
use crate::scene::Scene;

/// Metres. Shallower is touching; deeper is more likely the far side of an open mesh.
const INSIDE: std::ops::Range<f32> = 1e-3..0.05;

/// Whether two boxes come within `INSIDE` of each other.
fn are_near(a: (Vec3, Vec3), b: (Vec3, Vec3)) -> bool {
    (a.0 - b.1).max(b.0 - a.1).max_element() <= INSIDE.end
}

/// The edges of `edged` that pass through a triangle of `faced`.
fn crossings(edged: &Surface, faced: &Surface) -> usize {
    let tree = Nearest::new(&faced.positions, faced.triangles());

    edged.edges.iter().map(|edge| tree.piercings(edge.ends.map(|end| edged.position(end)))).sum()
}

fn count_inside(points: &[Vec3], body: &Mesh, tree: &Nearest) -> usize {
    let inside = |point: &&Vec3| {
        let closest = tree.sample(**point, Vec3::ZERO);
        let offset = closest.point(&body.positions) - **point;
        INSIDE.contains(&offset.length())
            && offset.dot(doubled_area(closest.vertices, &body.positions).normalize_or_zero()) > 0.5 * offset.length()
    };
    points.iter().filter(inside).count()
}

impl Scene {
    /// A cloth's simulated surface at rest, where the scene puts it; and its bounds.
    fn placed_surface(&self, cloth: usize) -> (Surface, (Vec3, Vec3)) {
        let (mut surface, place) = (self.cloths[cloth].shape.geometry.surface.clone(), self.transform(cloth, 0.0));
        surface.positions.iter_mut().for_each(|at| *at = place.apply(*at));
        let extent = bounds(surface.positions.iter().copied());
        (surface, extent)
    }

    pub(crate) fn overlap_warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        let placed: Vec<OnceCell<_>> = self.cloths.iter().map(|_| OnceCell::new()).collect();
        let placed = |cloth: usize| placed[cloth].get_or_init(|| self.placed_surface(cloth));
        let solid = (0..self.cloths.len())
            .filter(|&cloth| self.settings.params[cloth].self_collision == SelfCollision::Surfaces);
        let open: Vec<usize> = (0..self.cloths.len()).filter(|&cloth| self.cloths[cloth].meets_all).collect();
        let unnamed = open.iter().enumerate().flat_map(|(place, &a)| open[..place].iter().map(move |&b| [a, b]));
        for [a, b] in solid.map(|cloth| [cloth; 2]).chain(self.pairs.iter().copied()).chain(unnamed) {
            let ((first, first_extent), (second, second_extent)) = (placed(a), placed(b));
            if !are_near(*first_extent, *second_extent) {
                continue;
            }
            let count = crossings(first, second) + if a == b { 0 } else { crossings(second, first) };
            let other = if a == b { "itself" } else { &self.cloths[b].name };
            warnings.extend((count > 0).then(|| {
                format!(
                    "{} starts with {count} edge(s) through {other}; it is untangled as it runs",
                    self.cloths[a].name
                )
            }));
        }
        for (mesh_collider, object) in self.mesh_colliders.iter().zip(self.cloths.len() + self.characters.len()..) {
            let mut body = mesh_collider.file.mesh.clone();
            body.transform(self.transform(object, 0.0).matrix());
            let (extent, tree) = (bounds(body.positions.iter().copied()), OnceCell::new());
            let triangles = || match mesh_collider.open_air[..] {
                [] => body.triangles(),
                _ => oriented_triangles(&mesh_collider.file.mesh, &mesh_collider.open_air),
            };
            for (index, cloth) in self.cloths.iter().enumerate().filter(|(index, _)| are_near(placed(*index).1, extent))
            {
                let tree = tree.get_or_init(|| Nearest::new(&body.positions, triangles()));
                let count = count_inside(&placed(index).0.positions, &body, tree);
                warnings.extend((count > 0).then(|| {
                    format!(
                        "{} starts with {count} vertex(es) inside {}; those that are free are moved out",
                        cloth.name, mesh_collider.name
                    )
                }));
            }
        }
        warnings
    }
}
