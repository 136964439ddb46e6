//! Warns of cloth that starts through itself, its partners or a mesh collider.

use glam::Vec3;

use crate::desc::SelfCollision;
use crate::mesh::{Mesh, Nearest, Surface, doubled_area};
use crate::scene::Scene;

/// Metres. Shallower is touching; deeper is more likely the far side of an open mesh.
const INSIDE: std::ops::Range<f32> = 1e-3..0.05;

/// The edges of `edged` that pass through a triangle of `faced`.
fn crossings(edged: &Surface, faced: &Surface) -> usize {
    let tree = Nearest::new(&faced.positions, faced.triangles());

    edged.edges.iter().map(|edge| tree.piercings(edge.ends.map(|end| edged.position(end)))).sum()
}

fn count_inside(points: &[Vec3], body: &Mesh) -> usize {
    let tree = Nearest::new(&body.positions, body.triangles());
    let inside = |point: &&Vec3| {
        let closest = tree.sample(**point, Vec3::ZERO);
        let offset = closest.point(&body.positions) - **point;
        INSIDE.contains(&offset.length())
            && offset.dot(doubled_area(closest.vertices, &body.positions).normalize_or_zero()) > 0.5 * offset.length()
    };
    points.iter().filter(inside).count()
}

impl Scene {
    /// A cloth's simulated surface at rest, where the scene puts it.
    fn placed_surface(&self, cloth: usize) -> Surface {
        let (mut surface, place) = (self.cloths[cloth].shape.geometry.surface.clone(), self.transform(cloth, 0.0));
        surface.positions.iter_mut().for_each(|at| *at = place.apply(*at));
        surface
    }

    pub(crate) fn overlap_warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        let solid = (0..self.cloths.len())
            .filter(|&cloth| self.settings.params[cloth].self_collision == SelfCollision::Surfaces);
        for [a, b] in solid.map(|cloth| [cloth; 2]).chain(self.pairs.iter().copied()) {
            let (first, second) = (self.placed_surface(a), self.placed_surface(b));
            let count = crossings(&first, &second) + if a == b { 0 } else { crossings(&second, &first) };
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
            for (index, cloth) in self.cloths.iter().enumerate() {
                let count = count_inside(&self.placed_surface(index).positions, &body);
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
