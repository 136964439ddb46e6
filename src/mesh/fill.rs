//! Fills a closed surface with tetrahedra: those of a body-centred cubic lattice whose centres are inside, with the
//! outer points then drawn onto the surface.

use std::collections::{BTreeMap, HashMap};

use glam::{IVec3, Vec3};

use super::buckets::Buckets;
use super::nearest::Nearest;
use super::surface::components;
use super::tetrahedra::{TetMesh, faces_of};
use super::{Mesh, bounds, doubled_area};
use crate::error::{Result, check_limit, check_range, invalid};

const USUAL_COUNT: f32 = 3000.0;
const MAX_CELLS: usize = 1 << 22;
/// Drawing a point onto the surface leaves every tetrahedron this share of its volume.
const LEAST_VOLUME: f32 = 0.3;
const SNAPPING_ROUNDS: usize = 6;
/// Fewer tetrahedra than this that share no face with the rest would only dangle.
const SMALLEST_PIECE: usize = 8;

/// The twelve tetrahedra between a cube's centre and those of three of its neighbours, in half sides.
fn lattice_tetrahedra(centre: IVec3) -> impl Iterator<Item = [IVec3; 4]> {
    (0..12).map(move |index| {
        let [along, u, v] = [0, 1, 2].map(|turn| IVec3::AXES[(index / 4 + turn) % 3]);
        let round = [u + v, v - u, -u - v, u - v];
        [centre, centre + 2 * along, centre + along + round[index % 4], centre + along + round[(index + 1) % 4]]
    })
}

fn without_crumbs(tetrahedra: Vec<[IVec3; 4]>) -> Vec<[IVec3; 4]> {
    let (mut owners, mut joins) = (HashMap::new(), Vec::new());
    for (corners, index) in tetrahedra.iter().zip(0..) {
        // The sum of a face's corners names it.
        for face in
            faces_of([0, 1, 2, 3]).map(|face| face.iter().map(|&corner| corners[corner as usize]).sum::<IVec3>())
        {
            joins.extend(owners.insert(face, index).map(|other| [other, index]));
        }
    }
    let (piece_of, mut sizes) = (components(tetrahedra.len(), joins.into_iter()), vec![0; tetrahedra.len()]);
    piece_of.iter().for_each(|&piece| sizes[piece as usize] += 1);
    let kept = tetrahedra.into_iter().zip(piece_of).filter(|(_, piece)| sizes[*piece as usize] >= SMALLEST_PIECE);
    kept.map(|(corners, _)| corners).collect()
}

impl TetMesh {
    /// Fills a closed surface with tetrahedra whose long edges are about `size` metres; `None` gives some 3,000 of them.
    /// Small holes do no harm. Parts thinner than half the size get none.
    pub fn fill(surface: &Mesh, size: Option<f32>) -> Result<Self> {
        surface.check()?;
        let (triangles, (low, high)) = (surface.triangles(), bounds(surface.positions.iter().copied()));
        let middle = low.midpoint(high);
        let cone = |&corners: &[u32; 3]| {
            doubled_area(corners, &surface.positions).dot(surface.positions[corners[0] as usize] - middle)
        };
        let volume = (triangles.iter().map(cone).sum::<f32>() / 6.0).abs().max(1e-3 * (high - low).element_product());
        let hollow =
            || invalid("the surface", "encloses too little to fill; close it, or use a smaller `element_size`");
        size.map_or(Ok(()), |size| check_range("element_size", size, 1e-5..=1e4))?;
        let size = Some(size.unwrap_or((12.0 * volume / USUAL_COUNT).cbrt()))
            .filter(|&size| size >= 1e-5)
            .ok_or_else(hollow)?;
        // A whole number of cubes on each axis puts a box's faces on the lattice.
        let counts = ((high - low) / size).round().max(Vec3::ONE);
        check_limit(
            "cubes of the lattice",
            (counts + 1.0).element_product() as usize,
            MAX_CELLS,
            "use a larger `element_size`",
        )?;
        let half = (high - low) / counts / 2.0;

        let nearest = Nearest::new(&surface.positions, triangles);
        let place = |point: IVec3| low + point.as_vec3() * half;
        let counts = counts.as_ivec3();
        let cubes = (-1..counts.x)
            .flat_map(|x| (-1..counts.y).flat_map(move |y| (-1..counts.z).map(move |z| IVec3::new(x, y, z))));
        // Off centre, so that a ray meets no edge and a centre that lies on a flat side counts as in, on every side.
        let inside = |corners: &[IVec3; 4]| {
            let centre = corners.iter().map(|&corner| place(corner)).sum::<Vec3>() / 4.0;
            nearest.encloses(centre + (middle - centre).signum() * half * Vec3::new(0.0013, 0.0029, 0.0047))
        };
        let kept = without_crumbs(cubes.flat_map(|cube| lattice_tetrahedra(2 * cube + 1)).filter(inside).collect());

        let (mut solid, mut numbers) = (Self::default(), BTreeMap::new());
        for corners in kept {
            let mut number = |point: IVec3| {
                *numbers.entry(point.to_array()).or_insert_with(|| {
                    solid.positions.push(place(point));
                    solid.positions.len() as u32 - 1
                })
            };
            let corners = corners.map(&mut number);
            solid.tetrahedra.push(corners);
        }
        solid.tetrahedra = solid.sound().map(|(_, corners)| corners).collect();
        let boundary = solid.boundary().map_err(|_| hollow())?;
        solid.snap(
            &boundary,
            |at| nearest.sample(at, Vec3::ZERO).point(&surface.positions),
            4.0 * half.element_product(),
        );
        Ok(solid)
    }

    /// `whole` is the determinant of a lattice tetrahedron's edges.
    fn snap(&mut self, boundary: &Mesh, closest_point: impl Fn(Vec3) -> Vec3, whole: f32) {
        let around = Buckets::new(self.positions.len(), || {
            self.tetrahedra.iter().flat_map(|&corners| corners.map(|corner| (corner, corners)))
        });
        let mut outer = boundary.triangles().concat();
        outer.sort_unstable();
        outer.dedup();
        for round in (1..=SNAPPING_ROUNDS).rev() {
            for &point in &outer {
                let from = self.positions[point as usize];
                self.positions[point as usize] = from.lerp(closest_point(from), 1.0 / round as f32);
                if around.get(point).iter().any(|&corners| self.edges(corners).determinant() < LEAST_VOLUME * whole) {
                    self.positions[point as usize] = from;
                }
            }
        }
    }
}
