//! Fills a closed surface with tetrahedra: those of a body-centred cubic lattice whose centres are inside, with the
//! outer points then drawn onto the surface.

mod gaps;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use glam::{IVec3, Vec3, Vec4};

use self::gaps::{Cell, shared_corners, without_crumbs};
use super::buckets::Buckets;
use super::nearest::Nearest;
use super::surface::Surface;
use super::tetrahedra::TetMesh;
use super::{Mesh, bounds, doubled_area};
use crate::error::{Error, Result, check_limit, check_memory, check_range, invalid};

const USUAL_COUNT: f32 = 3000.0;
/// A fill that holds less of the volume than this is too coarse for the parts between its gaps.
const LEAST_HELD: f32 = 0.96;
const MAX_CELLS: usize = 1 << 22;
/// For each tetrahedron, at the peak.
const FILLING_BYTES: usize = 250;
/// Drawing a point onto the surface leaves every tetrahedron this share of its volume.
const LEAST_VOLUME: f32 = 0.3;
const SNAPPING_ROUNDS: usize = 6;

/// The twelve tetrahedra between a cube's centre and those of three of its neighbours, in half sides.
fn lattice_tetrahedra(centre: IVec3) -> impl Iterator<Item = [IVec3; 4]> {
    (0..12).map(move |index| {
        let [along, u, v] = [0, 1, 2].map(|turn| IVec3::AXES[(index / 4 + turn) % 3]);
        let round = [u + v, v - u, -u - v, u - v];
        [centre, centre + 2 * along, centre + along + round[index % 4], centre + along + round[(index + 1) % 4]]
    })
}

/// What a surface holds, m³. A piece that faces inwards is a cavity if it is within the largest, and else is inside out.
fn enclosed_volume(surface: &Surface, middle: Vec3) -> f32 {
    let mut pieces = BTreeMap::<u32, (f32, Vec3, Vec3)>::new();
    for corners in surface.triangles() {
        let (piece, at) = (surface.piece_of[corners[0] as usize], surface.position(corners[0]));
        let (volume, low, high) = pieces.entry(piece).or_insert((0.0, at, at));
        *volume += doubled_area(corners, &surface.positions).dot(at - middle) / 6.0;
        (*low, *high) = bounds(corners.map(|corner| surface.position(corner)).into_iter().chain([*low, *high]));
    }
    let largest = pieces.values().copied().max_by(|a, b| a.0.abs().total_cmp(&b.0.abs())).unwrap_or_default();
    let held =
        |&(volume, low, high): &(f32, Vec3, Vec3)| match low.cmpge(largest.1).all() && high.cmple(largest.2).all() {
            true => volume * largest.0.signum(),
            false => volume.abs(),
        };
    pieces.values().map(held).sum()
}

fn hollow() -> Error {
    invalid("the surface", "encloses too little to fill; close it, or use a smaller `element_size`")
}

impl TetMesh {
    /// Fills a closed surface with tetrahedra whose long edges are about `size` metres; `None` gives some 3,000 of them,
    /// or twice as many if narrow gaps leave parts too thin for those.
    ///
    /// Small holes do no harm. Parts thinner than half the size get none, and parts with a gap between them stay apart.
    pub fn fill(surface: &Mesh, size: Option<f32>) -> Result<Self> {
        surface.check()?;
        let (welded, (low, high)) = (Surface::weld_across_objects(surface), bounds(surface.positions.iter().copied()));
        let volume = enclosed_volume(&welded, low.midpoint(high)).max(1e-3 * (high - low).element_product());
        let nearest = Nearest::new(&surface.positions, welded.wound_alike(surface).triangles());
        let of_size = |size: f32| Self::fill_lattice(surface, &nearest, volume, size);
        if let Some(size) = size {
            return check_range("element_size", size, 1e-5..=1e4).and_then(|()| Ok(of_size(size)?.0));
        }
        let of_count =
            |count: f32| of_size(Some((12.0 * volume / count).cbrt()).filter(|&size| size >= 1e-5).ok_or_else(hollow)?);
        let (usual, has_gaps) = of_count(USUAL_COUNT)?;
        Ok(if has_gaps && usual.volume()? < LEAST_HELD * volume { of_count(2.0 * USUAL_COUNT)?.0 } else { usual })
    }

    /// `nearest` has the surface's triangles, which hold `volume`. Also returns whether it met narrow gaps.
    fn fill_lattice(surface: &Mesh, nearest: &Nearest, volume: f32, size: f32) -> Result<(Self, bool)> {
        let (low, high) = bounds(surface.positions.iter().copied());
        let middle = low.midpoint(high);
        // A whole number of cubes on each axis puts a box's faces on the lattice.
        let counts = ((high - low) / size).round().max(Vec3::ONE);
        check_limit(
            "cubes of the lattice",
            (counts + 1.0).element_product() as usize,
            MAX_CELLS,
            "use a larger `element_size`",
        )?;
        let half = (high - low) / counts / 2.0;

        let place = |point: IVec3| low + point.as_vec3() * half;
        let counts = counts.as_ivec3();
        let cubes = (-1..counts.x)
            .flat_map(|x| (-1..counts.y).flat_map(move |y| (-1..counts.z).map(move |z| IVec3::new(x, y, z))));
        // Off centre, so that a ray meets no edge and a centre that lies on a flat side counts as in, on every side.
        let inside = |corners: [IVec3; 4]| {
            let centre = corners.iter().map(|&corner| place(corner)).sum::<Vec3>() / 4.0;
            let inner = centre + (middle - centre).signum() * half * Vec3::new(0.0013, 0.0029, 0.0047);
            nearest.encloses(inner).then_some(Cell { corners, inner })
        };
        let expected = volume / (2.0 * half).element_product() * 12.0;
        check_memory("tetrahedra", expected as usize, FILLING_BYTES, "use a larger `element_size`")?;
        let cells = cubes.flat_map(|cube| lattice_tetrahedra(2 * cube + 1)).filter_map(inside).collect();
        let (cells, joins) = without_crumbs(cells, nearest);

        let (mut solid, mut numbers) = (Self::default(), shared_corners(&cells, joins, nearest));
        let mut copies = HashMap::<IVec3, u32>::new();
        for corner in 0..numbers.len() {
            let (first, point) = (numbers[corner] as usize, cells[corner / 4].corners[corner % 4]);
            if first == corner {
                *copies.entry(point).or_default() += 1;
                solid.positions.push(place(point));
            }
            numbers[corner] = if first == corner { solid.positions.len() as u32 - 1 } else { numbers[first] };
        }
        solid.tetrahedra = numbers.as_chunks().0.to_vec();
        solid.tetrahedra = solid.sound().map(|(_, corners)| corners).collect();
        let boundary = solid.boundary().map_err(|_| hollow())?;

        // A copy that lies across a gap goes back to its own side, though the other may be nearer.
        let mut sides = HashMap::<u32, Vec4>::new();
        for (cell, numbers) in cells.iter().zip(numbers.as_chunks::<4>().0) {
            for (&point, &number) in cell.corners.iter().zip(numbers).filter(|(point, _)| copies[*point] > 1) {
                if let Some(exit) = nearest.exit(cell.inner, place(point)) {
                    *sides.entry(number).or_default() += exit.extend(1.0);
                }
            }
        }
        let closest_point = |point: u32, at: Vec3| {
            let on_side = sides.get(&point).map_or(at, |exits| exits.truncate() / exits.w);
            nearest.sample(on_side, Vec3::ZERO).point(&surface.positions)
        };
        let outer: BTreeSet<u32> = boundary.triangles().into_iter().flatten().collect();
        // Those go first, or their neighbours would use up the room that they need.
        solid.snap(
            &outer.iter().copied().filter(|point| sides.contains_key(point)).collect(),
            closest_point,
            4.0 * half.element_product(),
        );
        solid.snap(&outer, closest_point, 4.0 * half.element_product());
        Ok((solid, !sides.is_empty()))
    }

    /// `whole` is the determinant of a lattice tetrahedron's edges.
    fn snap(&mut self, outer: &BTreeSet<u32>, closest_point: impl Fn(u32, Vec3) -> Vec3, whole: f32) {
        let around = Buckets::new(self.positions.len(), || {
            self.tetrahedra.iter().flat_map(|&corners| corners.map(|corner| (corner, corners)))
        });
        for round in (1..=SNAPPING_ROUNDS).rev() {
            for &point in outer {
                let from = self.positions[point as usize];
                self.positions[point as usize] = from.lerp(closest_point(point, from), 1.0 / round as f32);
                if around.get(point).iter().any(|&corners| self.edges(corners).determinant() < LEAST_VOLUME * whole) {
                    self.positions[point as usize] = from;
                }
            }
        }
    }
}
