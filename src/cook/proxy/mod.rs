//! Chooses the surface that is simulated in a mesh's place.

mod trims;

use std::cell::OnceCell;

use glam::Vec3;

use self::trims::Trimmed;
use crate::desc::{CookOptions, Proxy};
use crate::mesh::{Mesh, Nearest, Sample, Surface, reduce, refine};

/// A surface to simulate, and how it relates to the mesh that is drawn.
pub(super) struct Simulated {
    pub mesh: Mesh,
    pub surface: Surface,
    pub samples: Vec<Sample>,
    /// For each vertex of `mesh`, its place on a proxy.
    pub places: Option<Vec<Sample>>,
    /// For each vertex of `mesh`, whether its whole piece rides on another; or empty.
    pub riders: Vec<bool>,
}

fn nearest_samples(input: &Mesh, surface: &Surface) -> Vec<Sample> {
    let nearest = Nearest::new(&input.positions, input.triangles());
    surface.positions.iter().zip(surface.normals()).map(|(&at, normal)| nearest.sample(at, normal)).collect()
}

/// For each particle, whether a reduction may merge it only with others that are held.
fn held_particles(welded: &Surface, options: &CookOptions) -> Vec<bool> {
    let at_zero = options.maps.max_distance.iter().zip(0..).filter(|(distance, _)| **distance == 0.0);
    let mut held = vec![false; welded.positions.len()];
    for vertex in options.pins.iter().copied().chain(at_zero.map(|(_, vertex)| vertex)) {
        held[welded.particle_of[vertex as usize] as usize] = true;
    }
    held
}

impl Simulated {
    pub fn choose(input: &Mesh, welded: Surface, options: &CookOptions) -> Self {
        match &options.proxy {
            Proxy::Vertices(target) if *target < welded.positions.len() => {
                let held = held_particles(&welded, options);
                let trimmed = Trimmed::find(&welded, &held, options);
                Self::reduced(input.clone(), &welded, trimmed, &held, *target)
            }
            Proxy::Vertices(target) => {
                let mesh = refine(input, welded.positions.len(), *target);
                let surface = Surface::weld(&mesh);
                let held = held_particles(&surface, options);
                let own = match Trimmed::find(&surface, &held, options) {
                    None => Self { mesh, surface, samples: Vec::new(), places: None, riders: Vec::new() },
                    trimmed => Self::reduced(mesh, &surface, trimmed, &held, usize::MAX),
                };
                Self { samples: nearest_samples(input, &own.surface), ..own }
            }
            Proxy::Mesh(own) => {
                let surface = Surface::weld(own);
                let nearest = Nearest::new(&surface.positions, surface.triangles());
                let bind = |(&at, normal): (&Vec3, Vec3)| nearest.sample(at, normal);
                let bound: Vec<Sample> = welded.positions.iter().zip(welded.normals()).map(bind).collect();
                let places = Some(welded.particle_of.iter().map(|&particle| bound[particle as usize]).collect());
                let samples = nearest_samples(input, &surface);
                Self { mesh: input.clone(), samples, surface, places, riders: Vec::new() }
            }
            Proxy::None => {
                let samples = welded.vertex_of.iter().copied().map(Sample::at_vertex).collect();
                Self { mesh: input.clone(), surface: welded, samples, places: None, riders: Vec::new() }
            }
        }
    }

    /// With no trims, and about `target` particles.
    fn reduced(mesh: Mesh, welded: &Surface, trimmed: Option<Trimmed>, held: &[bool], target: usize) -> Self {
        let whole = trimmed.as_ref().map_or(welded, |trimmed| &trimmed.surface);
        let was = |particle: u32| trimmed.as_ref().map_or(particle, |own| own.kept[particle as usize]) as usize;
        let heir = |particle: u32| trimmed.as_ref().map_or(Some(particle), |own| own.heirs[particle as usize]);
        let held: Vec<bool> = (0..whole.positions.len() as u32).map(|particle| held[was(particle)]).collect();
        let reduction = reduce(whole, &held, target);
        let surface = Surface::unwelded(reduction.mesh.positions.clone(), &reduction.mesh.faces);
        let samples = reduction.kept.iter().map(|&kept| Sample::at_vertex(welded.vertex_of[was(kept)])).collect();
        let nearest = OnceCell::new();
        let place = |&particle: &u32| match heir(particle) {
            Some(heir) => reduction.places[heir as usize],
            None => nearest
                .get_or_init(|| Nearest::new(&reduction.mesh.positions, reduction.mesh.triangles()))
                .sample(welded.position(particle), Vec3::ZERO),
        };
        let places = Some(welded.particle_of.iter().map(place).collect());
        let riders = welded.particle_of.iter().map(|&particle| heir(particle).is_none()).collect();
        Self { mesh, surface, samples, places, riders }
    }
}
