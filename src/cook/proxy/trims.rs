//! Finds the pieces of a mesh that move with a larger one: buttons, frills and linings.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use glam::Vec3;

use crate::desc::CookOptions;
use crate::mesh::{Face, Nearest, Sample, Surface, bounds};

/// Of the area, and of the size, of the piece that would carry it. A trim that is no larger, and reaches no farther from
/// that, rides on it rigidly.
const LARGEST_TRIM: f32 = 0.25;
const LONGEST_TRIM: f32 = 0.2;

#[derive(Default)]
struct Piece<'a> {
    particles: Vec<u32>,
    triangles: Vec<[u32; 3]>,
    area: f32,
    extent: (Vec3, Vec3),
    tree: OnceCell<Nearest<'a>>,
}

/// What is left to simulate.
pub(super) struct Trimmed {
    pub surface: Surface,
    /// For each of its particles, the one that it was.
    pub kept: Vec<u32>,
    /// For each particle that there was, the one that it is or is sewn to; `None` if it rides.
    pub heirs: Vec<Option<u32>>,
}

/// Largest first.
fn pieces_of(surface: &Surface) -> Vec<Piece<'_>> {
    let mut pieces = BTreeMap::<u32, Piece>::new();
    surface
        .piece_of
        .iter()
        .zip(0..)
        .for_each(|(&piece, particle)| pieces.entry(piece).or_default().particles.push(particle));
    for face in &surface.faces {
        let piece = pieces.entry(surface.piece_of[face.corners()[0] as usize]).or_default();
        piece.triangles.extend(face.triangles());
        piece.area += face.area(&surface.positions);
    }
    let mut pieces: Vec<Piece> = pieces.into_values().collect();
    pieces.iter_mut().for_each(|piece| piece.extent = bounds(piece.particles.iter().map(|&at| surface.position(at))));
    pieces.sort_by(|a, b| b.area.total_cmp(&a.area));
    pieces
}

impl<'a> Piece<'a> {
    /// The nearest place on it, and how far that is.
    fn nearest(&self, surface: &'a Surface, point: Vec3) -> (Sample, f32) {
        let tree = self.tree.get_or_init(|| Nearest::new(&surface.positions, self.triangles.clone()));
        let place = tree.sample(point, Vec3::ZERO);
        (place, place.point(&surface.positions).distance(point))
    }
}

impl Trimmed {
    /// `None` if no piece comes within the merge distance of a larger one that it could move with.
    pub fn find(surface: &Surface, pinned: &[bool], options: &CookOptions) -> Option<Self> {
        // Whether a piece that has no pin would fall from the rest.
        let (distance, would_fall) = (options.merge_distance, pinned.contains(&true) && !options.maps.limits_motion());
        let pieces = (distance > 0.0).then(|| pieces_of(surface))?;
        let mut heirs: Vec<Option<u32>> = (0..pinned.len() as u32).map(Some).collect();
        // For each piece, the size of the one that carries it, which may be itself.
        let mut sizes: Vec<f32> = pieces.iter().map(|piece| piece.extent.0.distance(piece.extent.1)).collect();
        for (own, piece) in pieces.iter().enumerate() {
            let is_near = |other: &Piece| {
                let apart = (piece.extent.0 - other.extent.1).max(other.extent.0 - piece.extent.1);
                apart.max_element() <= distance && other.area > 0.0
            };
            let hosts: Vec<usize> = (0..own).filter(|&other| is_near(&pieces[other])).collect();
            let under = |&particle: &u32| {
                let places =
                    hosts.iter().map(|&host| (host, pieces[host].nearest(surface, surface.position(particle))));
                places.min_by(|a, b| a.1.1.total_cmp(&b.1.1)).map(|(host, (place, gap))| (particle, host, place, gap))
            };
            let places: Vec<_> = piece.particles.iter().filter_map(under).collect();
            let touching = || places.iter().filter(|place| place.3 <= distance);
            let Some(size) = touching().map(|place| sizes[place.1]).reduce(f32::max) else { continue };
            let reach = places.iter().map(|place| place.3).fold(0.0, f32::max);
            let is_small = touching().any(|place| piece.area <= LARGEST_TRIM * pieces[place.1].area);
            if reach <= distance || is_small && reach <= LONGEST_TRIM * size {
                piece.particles.iter().for_each(|&particle| heirs[particle as usize] = None);
                sizes[own] = size;
            } else if (is_small || would_fall) && !piece.particles.iter().any(|&particle| pinned[particle as usize]) {
                for &(particle, _, place, _) in touching() {
                    let corner = heirs[place.vertices[place.weights.max_position()] as usize];
                    heirs[particle as usize] = corner.or(Some(particle));
                }
            }
        }
        heirs.iter().zip(0..).any(|(heir, particle)| *heir != Some(particle)).then(|| Self::new(surface, heirs))
    }

    fn new(whole: &Surface, mut heirs: Vec<Option<u32>>) -> Self {
        let kept: Vec<u32> = (0..heirs.len() as u32).filter(|&own| heirs[own as usize] == Some(own)).collect();
        heirs.iter_mut().flatten().for_each(|heir| *heir = kept.partition_point(|own| own < heir) as u32);
        let is_simulated = |face: &&Face| heirs[face.corners()[0] as usize].is_some();
        let faces =
            whole.faces.iter().filter(is_simulated).map(|face| face.map(|own| heirs[own as usize].unwrap_or(0)));
        let positions = kept.iter().map(|&particle| whole.position(particle)).collect();
        Self { surface: Surface::unwelded(positions, &faces.collect::<Vec<_>>()), kept, heirs }
    }
}
