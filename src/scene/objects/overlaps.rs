//! Warns of cloth that starts through itself, its partners, its wearer or a mesh collider.

use std::cell::OnceCell;
use std::collections::HashMap;

use glam::Vec3;

use super::SceneCloth;
use super::containers::oriented_triangles;
use crate::cook::Shells;
use crate::desc::SelfCollision;
use crate::mesh::{Mesh, Nearest, Posture, Surface, bounds, doubled_area};
use crate::scene::Scene;
use crate::scene::file::Owner;
use crate::transform::Transform;

/// Metres. Shallower is touching; deeper is more likely the far side of an open mesh.
const INSIDE: std::ops::Range<f32> = 1e-3..0.05;
/// A cloth is tried against this many of the earlier ones that it is near, so that a heap does not cost its square.
const MOST_NEIGHBOURS: usize = 4;
const FREE_MOVED: &str = "those that are free are moved out";
const ALL_MOVED: &str = "they are moved out, but `drapery dress` would fit it better";

/// Whether two boxes come within `INSIDE` of each other.
fn are_near(a: (Vec3, Vec3), b: (Vec3, Vec3)) -> bool {
    (a.0 - b.1).max(b.0 - a.1).max_element() <= INSIDE.end
}

/// Of each point that is inside a body, how far, m. `place` puts the body in the world.
fn depths_in(points: &[Vec3], body: &Mesh, place: Transform, tree: &Nearest) -> Vec<f32> {
    let unplace = place.inverse();
    let depth = |point: Vec3| {
        let closest = tree.sample(point, Vec3::ZERO);
        let offset = closest.point(&body.positions) - point;
        let is_behind = offset.dot(doubled_area(closest.vertices, &body.positions).normalize_or_zero());
        Some(offset.length() * place.scale.abs())
            .filter(|depth| INSIDE.contains(depth) && is_behind > 0.5 * offset.length())
    };
    points.iter().map(|&point| unplace.apply(point)).filter_map(depth).collect()
}

fn depth_warning(cloth: &str, body: &str, depths: &[f32], outcome: &str) -> Option<String> {
    let (count, deepest) = (depths.len(), depths.iter().copied().reduce(f32::max)? * 1e3);
    Some(format!("{cloth} starts with {count} vertex(es) inside {body}, up to {deepest:.0} mm deep; {outcome}"))
}

impl Scene {
    /// A cloth's simulated surface at rest, where the scene puts it; and its bounds.
    fn placed_surface(&self, cloth: usize) -> (Surface, (Vec3, Vec3)) {
        let (mut surface, place) = (self.cloths[cloth].shape.geometry.surface.clone(), self.transform(cloth, 0.0));
        surface.positions.iter_mut().for_each(|at| *at = place.apply(*at));
        let extent = bounds(surface.positions.iter().copied());
        (surface, extent)
    }

    /// Whether one of the scene's colliders is there for a cloth.
    pub(crate) fn meets(&self, cloth: usize, collider: usize) -> bool {
        match self.settings.colliders[collider].owner {
            Owner::World => true,
            Owner::Cloth(own) => own == cloth,
            Owner::Character(wearer, _) => self.cloths[cloth].character == Some(wearer),
        }
    }

    /// Each sheet that a character wears in a pose, with the depths of its vertices that are inside the body, m.
    pub(crate) fn depths_in_wearer(&self, wearer: usize, posture: &Posture) -> Vec<(usize, Vec<f32>)> {
        let character = &self.characters[wearer];
        // A network has a drape of its own.
        let is_worn = |cloth: &SceneCloth| {
            cloth.character == Some(wearer) && cloth.shape.geometry.body.is_sheet() && cloth.shape.network.is_none()
        };
        if !character.collides() || !self.cloths.iter().any(is_worn) {
            return Vec::new();
        }
        let (body, scale) = (character.firm_body(), character.track.at(0.0).scale.abs());
        let positions = body.skinned(posture);
        let shells = Shells::of_body(&body, &Surface::weld_across_objects(&body), &positions);
        let depths = |cloth: &SceneCloth| {
            let own = cloth.file.mesh.skinned(posture).into_iter().take(cloth.file.vertex_count);
            own.map(|at| shells.depth(at) * scale).filter(|&depth| depth > INSIDE.start).collect()
        };
        self.cloths
            .iter()
            .enumerate()
            .filter(|(_, own)| is_worn(own))
            .map(|(index, own)| (index, depths(own)))
            .collect()
    }

    pub(crate) fn overlap_warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for (wearer, character) in self.characters.iter().enumerate() {
            for (cloth, depths) in self.depths_in_wearer(wearer, &character.posture(self.start)) {
                let outcome = if self.brings_out_pins(cloth) { ALL_MOVED } else { FREE_MOVED };
                warnings.extend(depth_warning(&self.cloths[cloth].name, &character.name, &depths, outcome));
            }
        }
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
            trees[faced].get_or_init(build).crossings(&placed(edged).0)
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
            let near = |(index, _): &(usize, _)| {
                self.meets(*index, mesh_collider.collider) && are_near(placed(*index).1, extent)
            };
            for (index, cloth) in self.cloths.iter().enumerate().filter(near) {
                let tree = bodies
                    .entry(mesh_collider.identity())
                    .or_insert_with(|| Nearest::new(&body.positions, triangles()));
                let depths = depths_in(&placed(index).0.positions, body, place, tree);
                let follows = cloth.wrap.as_ref().is_some_and(|wrap| wrap.collider() == Some(mesh_collider.collider));
                let outcome = if follows && self.brings_out_pins(index) { "they are moved out" } else { FREE_MOVED };
                warnings.extend(depth_warning(&cloth.name, &mesh_collider.name, &depths, outcome));
            }
        }
        warnings
    }
}
