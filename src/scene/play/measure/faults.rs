//! What is wrong with each cloth in one frame.

use glam::{Mat4, Vec3};

use super::strain::Strain;
use crate::cook::Shells;
use crate::desc::Shape;
use crate::error::Result;
use crate::mesh::{Mesh, Nearest, Surface, Vertex, bounds};
use crate::scene::Playback;
use crate::scene::run::too_many_near;
use crate::solver::Solver;

/// How far a cloth is from right.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Faults {
    /// The farthest that a vertex is inside a character, a collider or the ground, m.
    pub depth: f32,
    /// Of its edges.
    pub strain: Strain,
    /// How often one of its edges passes through itself or another cloth.
    pub crossings: usize,
}

impl Playback {
    /// For each cloth, in the bodies of characters and mesh colliders.
    fn depths_in_meshes(&self, cloths: &[Vec<Vec3>], depths: &mut [Vec<f32>]) {
        let scene = self.scene();
        let mut measure = |body: &Mesh, posed: Vec<Vertex>, collider: Option<usize>| {
            let positions: Vec<Vec3> = posed.iter().map(|vertex| vertex.position).collect();
            let shells = Shells::of_body(body, &Surface::weld_across_objects(body), &positions);
            for cloth in (0..cloths.len()).filter(|&cloth| collider.is_none_or(|own| scene.meets(cloth, own))) {
                depths[cloth].iter_mut().zip(&cloths[cloth]).for_each(|(own, &at)| *own = own.max(shells.depth(at)));
            }
        };
        for character in scene.characters.iter().filter(|character| character.collides()) {
            let body = character.firm_body();
            measure(&body, character.skinned(&body, &[], self.time()), None);
        }
        let colliders = self.world_colliders();
        for own in scene.mesh_colliders.iter().filter(|own| own.open_air.is_empty()) {
            measure(&own.file.mesh, own.posed(colliders[own.collider].1, self.time()), Some(own.collider));
        }
    }

    /// Of each vertex, m.
    fn depths(&self, cloths: &[Vec<Vec3>]) -> Vec<Vec<f32>> {
        let (scene, colliders) = (self.scene(), self.world_colliders());
        let in_shapes = |(cloth, points): (usize, &Vec<Vec3>)| {
            let met = colliders.iter().take(scene.settings.colliders.len()).enumerate();
            let floor = self.floor_of(cloth).unwrap_or(f32::MIN);
            let mut depths: Vec<f32> = points.iter().map(|at| (floor - at.y).max(0.0)).collect();
            for (_, (shape, matrix)) in met.filter(|(collider, _)| scene.meets(cloth, *collider)) {
                let (unplace, scale) = (matrix.inverse(), matrix.x_axis.length());
                for (depth, &at) in depths.iter_mut().zip(points) {
                    *depth = depth.max(-shape.distance(unplace.transform_point3(at)).unwrap_or(0.0) * scale);
                }
            }
            depths
        };
        let mut depths: Vec<Vec<f32>> = cloths.iter().enumerate().map(in_shapes).collect();
        self.depths_in_meshes(cloths, &mut depths);
        depths
    }

    /// The edges that pass through cloth, and how often each does. A rope's tubes are not counted, since they overlap wherever it bends.
    fn crossings(&self, cloths: &[Vec<Vec3>]) -> Vec<Vec<([Vec3; 2], usize)>> {
        let posed = |(cloth, points): (&crate::scene::SceneCloth, &Vec<Vec3>)| {
            let mut surface = Surface::weld(cloth.shape.mesh());
            surface.positions =
                surface.vertex_of.iter().map(|&own| points.get(own as usize).copied()).collect::<Option<_>>()?;
            (!cloth.shape.geometry.is_rope() && !surface.faces.is_empty()).then_some(surface)
        };
        let surfaces: Vec<Option<Surface>> = self.scene().cloths.iter().zip(cloths).map(posed).collect();
        let trees: Vec<Nearest> =
            surfaces.iter().flatten().map(|own| Nearest::new(&own.positions, own.triangles())).collect();
        let crossed = |own: &Surface| {
            let edges = own.edges.iter().map(|edge| edge.ends.map(|end| own.position(end)));
            let counted = edges.map(|ends| (ends, trees.iter().map(|tree| tree.piercings(ends)).sum()));
            counted.filter(|edge| edge.1 > 0).collect()
        };
        surfaces.iter().map(|own| own.as_ref().map_or(Vec::new(), crossed)).collect()
    }

    /// Refuses a cloth that starts within reach of more colliders than it can meet. A run may find more.
    pub(in crate::scene::play) fn check_crowding(&self) -> Result<()> {
        let (scene, colliders) = (self.scene(), self.world_colliders());
        for (index, cloth) in scene.cloths.iter().enumerate().filter(|_| colliders.len() > Solver::MAX_COLLIDERS) {
            let place = scene.transform(index, 0.0);
            let (low, high) = bounds(cloth.shape.mesh().positions.iter().map(|&at| place.apply(at)));
            let is_near = |&(number, (shape, matrix)): &(usize, &(Shape, Mat4))| {
                let (local, scale) = (matrix.inverse().transform_point3(low.midpoint(high)), matrix.x_axis.length());
                let reach = low.distance(high) / 2.0;
                scene.meets(index, number) && shape.distance(local).is_some_and(|gap| gap * scale < reach)
            };
            if colliders.iter().take(scene.settings.colliders.len()).enumerate().filter(is_near).count()
                > Solver::MAX_COLLIDERS
            {
                return Err(too_many_near(&cloth.name, 0));
            }
        }
        Ok(())
    }

    fn points_of(&self, cloths: &[Vec<Vertex>]) -> Vec<Vec<Vec3>> {
        cloths.iter().take(self.cloths().len()).map(|own| own.iter().map(|vertex| vertex.position).collect()).collect()
    }

    /// The vertices that are inside something, and the edges that pass through cloth.
    pub(in crate::scene::play) fn penetrations(&self, cloths: &[Vec<Vertex>]) -> (Vec<(Vec3, f32)>, Vec<[Vec3; 2]>) {
        let points = self.points_of(cloths);
        let inside = points.iter().flatten().copied().zip(self.depths(&points).concat()).filter(|own| own.1 > 0.0);
        (inside.collect(), self.crossings(&points).into_iter().flatten().map(|edge| edge.0).collect())
    }

    /// Measures every cloth, solid and rope as the scene is now. `cloths` are their vertices, read back.
    pub fn faults(&self, cloths: &[Vec<Vertex>]) -> Vec<Faults> {
        let points = self.points_of(cloths);
        let (depths, crossings) = (self.depths(&points), self.crossings(&points));
        let of = |own: usize| Faults {
            depth: depths[own].iter().copied().fold(0.0, f32::max),
            strain: self.strain(own, &cloths[own]),
            crossings: crossings[own].iter().map(|edge| edge.1).sum(),
        };
        (0..points.len()).map(of).collect()
    }
}
