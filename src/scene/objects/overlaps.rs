//! Warns of cloth that starts through itself, its partners or a mesh collider.

use std::cell::OnceCell;
use std::collections::HashMap;

use glam::Vec3;

use super::containers::oriented_triangles;
use crate::desc::SelfCollision;
use crate::mesh::{Mesh, Nearest, Surface, bounds, doubled_area};
use crate::scene::Scene;
use crate::scene::file::Owner;
use crate::transform::Transform;

/// Metres. Shallower is touching; deeper is more likely the far side of an open mesh.
const INSIDE: std::ops::Range<f32> = 1e-3..0.05;
/// A cloth is tried against this many of the earlier ones that it is near, so that a heap does not cost its square.
const MOST_NEIGHBOURS: usize = 4;

/// Whether two boxes come within `INSIDE` of each other.
fn are_near(a: (Vec3, Vec3), b: (Vec3, Vec3)) -> bool {
    (a.0 - b.1).max(b.0 - a.1).max_element() <= INSIDE.end
}

/// The edges of `edged` that pass through a triangle of `faced`.
fn crossings(edged: &Surface, faced: &Nearest) -> usize {
    edged.edges.iter().map(|edge| faced.piercings(edge.ends.map(|end| edged.position(end)))).sum()
}

/// `place` puts the body in the world.
fn count_inside(points: &[Vec3], body: &Mesh, place: Transform, tree: &Nearest) -> usize {
    let unplace = place.inverse();
    let inside = |point: &Vec3| {
        let closest = tree.sample(*point, Vec3::ZERO);
        let offset = closest.point(&body.positions) - *point;
        INSIDE.contains(&(offset.length() * place.scale.abs()))
            && offset.dot(doubled_area(closest.vertices, &body.positions).normalize_or_zero()) > 0.5 * offset.length()
    };
    points.iter().map(|&point| unplace.apply(point)).filter(inside).count()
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
        let is_near = |&[a, b]: &[usize; 2]| are_near(placed(a).1, placed(b).1);
        let unnamed = open.iter().enumerate().flat_map(|(place, &a)| {
            open[..place].iter().rev().map(move |&b| [a, b]).filter(is_near).take(MOST_NEIGHBOURS)
        });
        let trees: Vec<OnceCell<_>> = self.cloths.iter().map(|_| OnceCell::new()).collect();
        let through = |edged: usize, faced: usize| {
            let build = || Nearest::new(&placed(faced).0.positions, placed(faced).0.triangles());
            crossings(&placed(edged).0, trees[faced].get_or_init(build))
        };
        for [a, b] in solid.map(|cloth| [cloth; 2]).chain(self.pairs.iter().copied().filter(is_near)).chain(unnamed) {
            let count = through(a, b) + if a == b { 0 } else { through(b, a) };
            let other = if a == b { "itself" } else { &self.cloths[b].name };
            warnings.extend((count > 0).then(|| {
                format!(
                    "{} starts with {count} edge(s) through {other}; it is untangled as it runs",
                    self.cloths[a].name
                )
            }));
        }
        let mut bodies = HashMap::new();
        for (mesh_collider, object) in self.mesh_colliders.iter().zip(self.cloths.len() + self.characters.len()..) {
            let (body, place) = (&mesh_collider.file.mesh, self.transform(object, 0.0));
            let extent = bounds(body.positions.iter().map(|&at| place.apply(at)));
            let triangles = || match mesh_collider.open_air[..] {
                [] => body.triangles(),
                _ => oriented_triangles(body, &mesh_collider.open_air),
            };
            let owner = self.settings.colliders[mesh_collider.collider].owner;
            let meets = |index: usize| match owner {
                Owner::World => true,
                Owner::Cloth(cloth) => cloth == index,
                Owner::Character(wearer, _) => self.cloths[index].character == Some(wearer),
            };
            let near = |(index, _): &(usize, _)| meets(*index) && are_near(placed(*index).1, extent);
            for (index, cloth) in self.cloths.iter().enumerate().filter(near) {
                let tree = bodies
                    .entry(mesh_collider.identity())
                    .or_insert_with(|| Nearest::new(&body.positions, triangles()));
                let count = count_inside(&placed(index).0.positions, body, place, tree);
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
