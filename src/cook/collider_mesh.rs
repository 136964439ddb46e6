//! Packs a mesh for colliding with. `shaders/collision/mesh/layout.wgsl` describes the result; the GPU fills in the boxes.

use std::collections::{HashMap, HashSet};

use glam::Vec3;

use super::shells::Shells;
use crate::error::{Result, check_limit, invalid};
use crate::mesh::{Mesh, Morphs, Surface, bounds, doubled_area};

pub(crate) const LEAF_SIZE: usize = 2;
/// In a subtree that one workgroup fits.
pub(crate) const BRANCH_LEAVES: usize = 128;
const MAX_TRIANGLES: usize = 1 << 20;
/// Elements before the shells.
const HEADER_SIZE: usize = 3;
const NODE_SIZE: usize = 2;
/// How far behind a room's single skin its wall reaches, in the depths of an open shell: 30 cm, so that what is thrown
/// through the third side of a corner is brought back.
const ROOM_DEPTH: u32 = 10;

/// A little off the axes, so that a row of a grid is cut in one place instead of by rounding.
const SPLIT_AXES: [Vec3; 3] = [Vec3::new(1.0, 3e-4, 7e-4), Vec3::new(7e-4, 1.0, 3e-4), Vec3::new(3e-4, 7e-4, 1.0)];

type Triangle = [u32; 3];

pub(crate) struct ColliderMesh {
    pub elements: Vec<[u32; 4]>,
    /// One more than the highest joint that moves a vertex.
    pub joint_count: usize,
    pub morph_count: usize,
    pub branch_count: u32,
    /// Above the branches, in the largest shell.
    pub trunk_levels: u32,
}

impl ColliderMesh {
    pub fn check(mesh: &Mesh) -> Result<()> {
        mesh.check()?;
        check_limit("vertices in a collider", mesh.positions.len(), MAX_TRIANGLES, "use a coarser mesh")?;
        let triangles = mesh.triangles().into_iter().filter(|&own| doubled_area(own, &mesh.positions) != Vec3::ZERO);
        check_limit("triangles in a collider", triangles.count(), MAX_TRIANGLES, "use a coarser mesh")
    }

    /// `keeps_shape` is for a mesh that nothing but its own skin weights deforms. `open_air` are points in its
    /// cavities.
    pub fn cook(mesh: &Mesh, keeps_shape: bool, open_air: &[Vec3]) -> Result<Self> {
        Self::check(mesh)?;
        let surface = Surface::weld_across_objects(mesh);
        // Vertices stay the caller's own: two that meet at rest may follow different joints.
        let welded = |triangle: &Triangle| triangle.map(|corner| surface.particle_of[corner as usize]);
        let mut triangles = surface.wound_alike(mesh).triangles();
        triangles.retain(|&triangle| doubled_area(welded(&triangle), &surface.positions) != Vec3::ZERO);
        if triangles.is_empty() {
            return Err(invalid("the collider's mesh", "has no area; check its scale"));
        }
        let rims = Rims::find(triangles.iter().map(welded));
        let (shells, bare_rooms): (Vec<_>, Vec<_>) =
            Shells::new(triangles, &surface, &mesh.positions).oriented(open_air).into_iter().unzip();

        let mut elements = vec![[0; 4]; HEADER_SIZE + shells.len()];
        let shell_count = shells.len() as u32;
        let leaves_of = |shell: &[Triangle]| shell.len().div_ceil(LEAF_SIZE).next_power_of_two();
        let branches_of = |shell: &[Triangle]| leaves_of(shell).div_ceil(BRANCH_LEAVES) as u32;
        for (shell, index) in shells.iter().zip(0..) {
            elements.extend((branches_of(shell)..2 * branches_of(shell)).map(|node| [index, node, 0, 0]));
        }
        let (branch_count, trunk_levels) = (
            shells.iter().map(|shell| branches_of(shell)).sum(),
            shells.iter().map(|shell| branches_of(shell).ilog2()).max().unwrap_or(0),
        );
        for (index, mut shell) in shells.into_iter().enumerate() {
            let leaves = leaves_of(&shell);
            order(&mut shell, leaves * LEAF_SIZE, LEAF_SIZE, &mesh.positions);
            let nodes_at = elements.len();
            let triangles_at = nodes_at + 2 * NODE_SIZE * leaves;
            let corners: Vec<Triangle> = shell.iter().map(welded).collect();
            elements[HEADER_SIZE + index] = [nodes_at, leaves, triangles_at, shell.len()].map(|value| value as u32);
            elements.resize(triangles_at, [0; 4]);
            let is_open = corners.iter().any(|&triangle| rims.bits(triangle) != 0);
            elements[nodes_at][0] = if bare_rooms[index] { ROOM_DEPTH } else { is_open.into() };
            let across = neighbours(&corners);
            let weights = |&corner: &u32| mesh.influences.get(corner as usize);
            let is_morphed = |&corner: &u32| mesh.morphs.get(corner as usize).is_some_and(|own| own.iter().len() > 0);
            let is_rigid = keeps_shape
                && shell.iter().flatten().all(|corner| weights(corner) == weights(&shell[0][0]) && !is_morphed(corner));
            let is_whole = elements[nodes_at][0] == 0
                && corners
                    .iter()
                    .all(|own| surface.piece_of[own[0] as usize] == surface.piece_of[corners[0][0] as usize]);
            elements[nodes_at][1] = (is_rigid && is_whole && is_convex(&corners, &across, &surface.positions)).into();
            for ((&[a, b, c], &welded), across) in shell.iter().zip(&corners).zip(across) {
                let [x, y, z] = across.map(|neighbour| (triangles_at + 2 * neighbour) as u32);
                elements.extend([[a, b, c, rims.bits(welded)], [x, y, z, 0]]);
            }
        }
        let weights = mesh.influences.iter().map(|each| each.iter().count()).max().unwrap_or(0).div_ceil(2);
        elements[0] = [shell_count, mesh.positions.len() as u32, elements.len() as u32, 3 + weights as u32];
        for (vertex, position) in mesh.positions.iter().enumerate() {
            elements.extend([position.extend(0.0).to_array().map(f32::to_bits); 3]);
            let own = mesh.influences.get(vertex).into_iter().flat_map(|each| each.iter());
            let words: Vec<u32> = own
                .flat_map(|(joint, weight)| [joint.into(), weight.to_bits()])
                .chain(std::iter::repeat(0))
                .take(4 * weights)
                .collect();
            elements.extend_from_slice(words.as_chunks().0);
        }
        for (vertex, morphs) in mesh.morphs.iter().enumerate().filter(|(_, own)| own.iter().len() > 0) {
            let rest_at = elements[0][2] as usize + (3 + weights) * vertex + 2;
            elements[rest_at][3] = elements.len() as u32;
            for ((target, offset), left) in morphs.iter().zip((0..morphs.iter().len() as u32).rev()) {
                let [x, y, z] = offset.to_array().map(f32::to_bits);
                elements.push([x, y, z, u32::from(target) | left << 16]);
            }
        }
        let morph_count = Morphs::count(&mesh.morphs);
        let joints = mesh.influences.iter().flat_map(|each| each.iter()).map(|(joint, _)| usize::from(joint) + 1);
        Ok(Self { elements, joint_count: joints.max().unwrap_or(0), morph_count, branch_count, trunk_levels })
    }
}

/// The sides that only one triangle has, and their ends.
struct Rims {
    sides: HashSet<[u32; 2]>,
    ends: HashSet<u32>,
}

fn side_facing(triangle: Triangle, corner: usize) -> [u32; 2] {
    let (a, b) = (triangle[(corner + 1) % 3], triangle[(corner + 2) % 3]);
    [a.min(b), a.max(b)]
}

/// For each triangle, one that shares the side facing each corner; itself if none does.
fn neighbours(triangles: &[Triangle]) -> Vec<[usize; 3]> {
    let (mut across, mut waiting): (Vec<_>, _) = ((0..triangles.len()).map(|own| [own; 3]).collect(), HashMap::new());
    for (own, corner) in (0..triangles.len()).flat_map(|own| [0, 1, 2].map(|corner| (own, corner))) {
        let (other, its_corner) = *waiting.entry(side_facing(triangles[own], corner)).or_insert((own, corner));
        (across[own][corner], across[other][its_corner]) = (other, own);
    }
    across
}

/// Of a closed shell: whether no triangle rises above the plane of its neighbour, but for rounding.
fn is_convex(triangles: &[Triangle], across: &[[usize; 3]], positions: &[Vec3]) -> bool {
    triangles.iter().zip(across).all(|(&own, across)| {
        let (normal, base) = (doubled_area(own, positions).normalize_or_zero(), positions[own[0] as usize]);
        let mut offsets = across.iter().flat_map(|&other| triangles[other]).map(|at| positions[at as usize] - base);
        offsets.all(|offset| offset.dot(normal) <= 1e-3 * offset.length())
    })
}

impl Rims {
    fn find(triangles: impl Iterator<Item = Triangle>) -> Self {
        let mut uses = HashMap::new();
        triangles
            .flat_map(|triangle| [0, 1, 2].map(|corner| side_facing(triangle, corner)))
            .for_each(|side| *uses.entry(side).or_insert(0) += 1);
        let sides: HashSet<_> = uses.into_iter().filter(|(_, count)| *count == 1).map(|(side, _)| side).collect();
        Self { ends: sides.iter().flatten().copied().collect(), sides }
    }

    fn bits(&self, triangle: Triangle) -> u32 {
        let of = |corner: usize| {
            (u32::from(self.ends.contains(&triangle[corner]))
                | u32::from(self.sides.contains(&side_facing(triangle, corner))) << 3)
                << corner
        };
        (0..3).map(of).sum()
    }
}

/// Sorts triangles into a tree with room for `capacity`, which fills from the left.
pub(super) fn order(triangles: &mut [Triangle], capacity: usize, leaf: usize, positions: &[Vec3]) {
    let half = capacity / 2;
    if capacity <= leaf {
        return;
    }
    if triangles.len() > half {
        // Along an axis, or long triangles apart from short ones: whichever gives the smaller boxes.
        let split = |triangles: &mut [Triangle], way: usize| {
            let key = |triangle: &Triangle| {
                // The middle of the longest side keeps the halves of a quad together.
                let [a, b, c] = triangle.map(|corner| positions[corner as usize]);
                let sides = [(a, b), (b, c), (c, a)].map(|(from, to)| (from.distance_squared(to), from + to));
                let (size, place) =
                    sides.into_iter().fold(sides[0], |best, side| if side.0 > best.0 { side } else { best });
                SPLIT_AXES.get(way).map_or(size, |axis| place.dot(*axis))
            };
            triangles.select_nth_unstable_by(half, |a, b| key(a).total_cmp(&key(b)));
            let cost = |part: &[Triangle]| {
                let (low, high) = bounds(part.iter().flatten().map(|&corner| positions[corner as usize]));
                (high - low).length_squared() * part.len() as f32
            };
            cost(&triangles[..half]) + cost(&triangles[half..])
        };
        let costs = [0, 1, 2, 3].map(|way| split(triangles, way));
        split(triangles, (0..costs.len()).min_by(|&a, &b| costs[a].total_cmp(&costs[b])).unwrap_or(0));
        order(&mut triangles[half..], half, leaf, positions);
    }
    let left = half.min(triangles.len());
    order(&mut triangles[..left], half, leaf, positions);
}
