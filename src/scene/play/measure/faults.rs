//! What is wrong with each cloth in one frame.

use glam::Vec3;

use super::strain::Strain;
use crate::cook::Shells;
use crate::mesh::{Mesh, Nearest, Surface, Vertex, bounds};
use crate::scene::Playback;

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
    fn depths_in_meshes(&self, cloths: &[Vec<Vec3>], depths: &mut [f32]) {
        let scene = self.scene();
        let mut measure = |body: &Mesh, posed: Vec<Vertex>, collider: Option<usize>| {
            let positions: Vec<Vec3> = posed.iter().map(|vertex| vertex.position).collect();
            let shells = Shells::of_body(body, &Surface::weld_across_objects(body), &positions);
            for cloth in (0..cloths.len()).filter(|&cloth| collider.is_none_or(|own| scene.meets(cloth, own))) {
                depths[cloth] = cloths[cloth].iter().map(|&at| shells.depth(at)).fold(depths[cloth], f32::max);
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

    fn depths(&self, cloths: &[Vec<Vec3>]) -> Vec<f32> {
        let (scene, colliders) = (self.scene(), self.world_colliders());
        let in_shapes = |(cloth, points): (usize, &Vec<Vec3>)| {
            let met = colliders.iter().take(scene.settings.colliders.len()).enumerate();
            let depths = met.filter(|(collider, _)| scene.meets(cloth, *collider)).flat_map(|(_, (shape, matrix))| {
                let (unplace, scale) = (matrix.inverse(), matrix.x_axis.length());
                points.iter().filter_map(move |&at| Some(-shape.distance(unplace.transform_point3(at))? * scale))
            });
            let sunk = self.floor_of(cloth).map(|height| height - bounds(points.iter().copied()).0.y);
            depths.chain(sunk).fold(0.0, f32::max)
        };
        let mut depths: Vec<f32> = cloths.iter().enumerate().map(in_shapes).collect();
        self.depths_in_meshes(cloths, &mut depths);
        depths
    }

    /// A rope's tubes are not counted, since they overlap wherever it bends.
    fn crossings(&self, cloths: &[Vec<Vec3>]) -> Vec<usize> {
        let posed = |(cloth, points): (&crate::scene::SceneCloth, &Vec<Vec3>)| {
            let mut surface = Surface::weld(cloth.shape.mesh());
            surface.positions =
                surface.vertex_of.iter().map(|&own| points.get(own as usize).copied()).collect::<Option<_>>()?;
            (!cloth.shape.geometry.is_rope() && !surface.faces.is_empty()).then_some(surface)
        };
        let surfaces: Vec<Option<Surface>> = self.scene().cloths.iter().zip(cloths).map(posed).collect();
        let trees: Vec<Nearest> =
            surfaces.iter().flatten().map(|own| Nearest::new(&own.positions, own.triangles())).collect();
        let count = |own: &Surface| trees.iter().map(|tree| tree.crossings(own)).sum();
        surfaces.iter().map(|own| own.as_ref().map_or(0, count)).collect()
    }

    /// Measures every cloth, solid and rope as the scene is now. `cloths` are their vertices, read back.
    pub fn faults(&self, cloths: &[Vec<Vertex>]) -> Vec<Faults> {
        let cloths = &cloths[..cloths.len().min(self.cloths().len())];
        let points: Vec<Vec<Vec3>> =
            cloths.iter().map(|own| own.iter().map(|vertex| vertex.position).collect()).collect();
        let (depths, crossings) = (self.depths(&points), self.crossings(&points));
        let of = |own: usize| Faults {
            depth: depths[own],
            strain: self.strain(own, &cloths[own]),
            crossings: crossings[own],
        };
        (0..cloths.len()).map(of).collect()
    }
}
