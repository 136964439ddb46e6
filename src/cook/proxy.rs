//! Chooses the surface that is simulated in a mesh's place.

use glam::Vec3;

use crate::desc::Proxy;
use crate::mesh::{Mesh, Nearest, Sample, Surface, reduce, refine};

/// A surface to simulate, and how it relates to the mesh that is drawn.
pub(super) struct Simulated {
    pub mesh: Mesh,
    pub surface: Surface,
    pub samples: Vec<Sample>,
    /// For each vertex of `mesh`, its place on a proxy.
    pub places: Option<Vec<Sample>>,
}

impl Simulated {
    /// `held` are the vertices that a reduction may merge only with each other.
    pub fn choose(input: &Mesh, welded: Surface, proxy: &Proxy, held: &[u32]) -> Self {
        let nearest_samples = |surface: &Surface| {
            let nearest = Nearest::new(&input.positions, input.triangles());
            surface.positions.iter().zip(surface.normals()).map(|(&at, normal)| nearest.sample(at, normal)).collect()
        };
        match proxy {
            Proxy::Vertices(target) if *target < welded.positions.len() => {
                let mut pinned = vec![false; welded.positions.len()];
                held.iter().for_each(|&vertex| pinned[welded.particle_of[vertex as usize] as usize] = true);
                let reduction = reduce(&welded, &pinned, *target);
                let surface = Surface::unwelded(reduction.mesh.positions.clone(), &reduction.mesh.faces);
                let original =
                    |&kept: &u32| Sample::at_vertex(welded.vertex_of[reduction.kept[kept as usize] as usize]);
                let place = |&particle: &u32| {
                    let place = reduction.places[particle as usize];
                    Sample { vertices: place.vertices.map(|kept| surface.particle_of[kept as usize]), ..place }
                };
                let samples = surface.vertex_of.iter().map(original).collect();
                let places = Some(welded.particle_of.iter().map(place).collect());
                Self { mesh: input.clone(), surface, samples, places }
            }
            Proxy::Vertices(target) => {
                let mesh = refine(input, welded.positions.len(), *target);
                let surface = Surface::weld(&mesh);
                Self { samples: nearest_samples(&surface), mesh, surface, places: None }
            }
            Proxy::Mesh(own) => {
                let surface = Surface::weld(own);
                let nearest = Nearest::new(&surface.positions, surface.triangles());
                let bind = |(&at, normal): (&Vec3, Vec3)| nearest.sample(at, normal);
                let bound: Vec<Sample> = welded.positions.iter().zip(welded.normals()).map(bind).collect();
                let places = Some(welded.particle_of.iter().map(|&particle| bound[particle as usize]).collect());
                Self { mesh: input.clone(), samples: nearest_samples(&surface), surface, places }
            }
            Proxy::None => {
                let samples = welded.vertex_of.iter().copied().map(Sample::at_vertex).collect();
                Self { mesh: input.clone(), surface: welded, samples, places: None }
            }
        }
    }
}
