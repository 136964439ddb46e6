//! Meshes from distance fields: smooth bodies, and the garments that are cut from them.

use std::collections::{HashMap, HashSet};

use glam::{IVec3, Vec3};

use crate::mesh::{Face, Mesh, Surface, bounds};

/// Metres from a surface, negative inside. It may fall short of the true distance.
pub(super) type Field<'a> = &'a dyn Fn(Vec3) -> f32;

const RELAXING_ROUNDS: usize = 24;

#[derive(Clone, Copy)]
pub(super) enum Form {
    /// Two ends, with the radius at each.
    Limb([Vec3; 2], [f32; 2]),
    /// A centre, and the radii along the axes.
    Egg(Vec3, Vec3),
}

pub(super) fn limb(from: impl Into<Vec3>, to: impl Into<Vec3>, radii: [f32; 2]) -> Form {
    Form::Limb([from.into(), to.into()], radii)
}

pub(super) fn egg(centre: impl Into<Vec3>, radii: [f32; 3]) -> Form {
    Form::Egg(centre.into(), radii.into())
}

impl Form {
    pub fn distance(self, at: Vec3) -> f32 {
        match self {
            Self::Limb([from, to], [first, last]) => {
                let share = ((at - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
                at.distance(from.lerp(to, share)) - first - (last - first) * share
            }
            Self::Egg(centre, radii) => {
                let scaled = (at - centre) / radii;
                (scaled.length() - 1.0) * (scaled.length() + 1e-9) / ((scaled / radii).length() + 1e-7)
            }
        }
    }
}

/// The union of two shapes, with a fillet where they are within `blend` of each other.
pub(super) fn merged(a: f32, b: f32, blend: f32) -> f32 {
    a.min(b) - (blend - (a - b).abs()).max(0.0).powi(2) / (4.0 * blend)
}

/// Forms that are merged in turn, each with its own blend.
pub(super) fn clay(forms: &[(Form, f32)], at: Vec3) -> f32 {
    forms.iter().fold(f32::MAX, |sum, (form, blend)| merged(sum, form.distance(at), *blend))
}

fn gradient(field: Field, at: Vec3) -> Vec3 {
    let corners = [Vec3::ONE, Vec3::new(1.0, -1.0, -1.0), Vec3::new(-1.0, 1.0, -1.0), Vec3::new(-1.0, -1.0, 1.0)];
    corners.map(|way| way * field(at + way * 1e-3)).into_iter().sum::<Vec3>().normalize_or_zero()
}

fn onto(field: Field, at: Vec3) -> Vec3 {
    at - gradient(field, at) * field(at)
}

/// Surface nets (Gibson 1998): a vertex in each cell that the surface passes through, and a quad across each edge.
pub(super) fn surface(field: Field, [low, high]: [Vec3; 2], cell: f32) -> Mesh {
    let size = ((high - low) / cell).ceil().as_ivec3() + 1;
    let (place, mut values) = (|at: IVec3| low + at.as_vec3() * cell, Vec::new());
    let points =
        || (0..size.element_product()).map(|n| IVec3::new(n % size.x, n / size.x % size.y, n / size.x / size.y));
    for at in points() {
        // Far from the surface, only the sign matters.
        let known = values.last().copied().filter(|last: &f32| at.x > 0 && last.abs() > 4.0 * cell);
        values.push(known.map_or_else(|| field(place(at)), |last| last - last.signum() * 1.5 * cell));
    }
    let value = |at: IVec3| values[(at.x + size.x * (at.y + size.y * at.z)) as usize];
    let (mut numbers, mut sums, mut faces) = (HashMap::new(), Vec::new(), Vec::new());
    for (at, axis) in points().flat_map(|at| (0..3).map(move |axis| (at, axis))) {
        let [along, u, v] = [0, 1, 2].map(|turn| IVec3::AXES[(axis + turn) % 3]);
        if (at + along).cmpge(size).any() || (value(at) < 0.0) == (value(at + along) < 0.0) {
            continue;
        }
        let crossing = place(at).lerp(place(at + along), value(at) / (value(at) - value(at + along)));
        let mut face = Face::Quad([at - u - v, at - v, at, at - u].map(|own| {
            let number = *numbers.entry(own).or_insert(sums.len());
            sums.resize(numbers.len(), glam::Vec4::ZERO);
            sums[number] += crossing.extend(1.0);
            number as u32
        }));
        if value(at) >= 0.0 {
            face.flip();
        }
        faces.push(face);
    }
    let mut mesh = Mesh::new(sums.iter().map(|sum| onto(field, sum.truncate() / sum.w)).collect(), faces);
    mesh.normals = mesh.positions.iter().map(|&at| gradient(field, at)).collect();
    mesh
}

/// A box that holds some forms, with room round it.
pub(super) fn extent(forms: &[(Form, f32)], room: f32) -> [Vec3; 2] {
    let corners = |&(form, _): &(Form, f32)| match form {
        Form::Limb([from, to], [first, last]) => [from - first, from + first, to - last, to + last],
        Form::Egg(centre, radii) => [centre - radii, centre + radii, centre, centre],
    };
    let (low, high) = bounds(forms.iter().flat_map(corners));
    [low - room, high + room]
}

/// For each vertex, those that an edge joins it to; or for one on the rim, those that the rim does.
fn neighbours(surface: &Surface) -> Vec<(Vec<u32>, bool)> {
    let sides: Vec<[u32; 2]> = surface.faces.iter().flat_map(Face::wedges).map(|[a, b, _]| [a, b]).collect();
    let known: HashSet<_> = sides.iter().collect();
    let mut all = vec![[Vec::new(), Vec::new()]; surface.positions.len()];
    for &[a, b] in &sides {
        let is_rim = !known.contains(&[b, a]);
        all[a as usize][usize::from(is_rim)].push(b);
        all[b as usize][1].extend(is_rim.then_some(a));
    }
    all.into_iter().map(|[inner, rim]| if rim.is_empty() { (inner, false) } else { (rim, true) }).collect()
}

/// The part of a field's surface where `cut` is negative, in even triangles with a smooth rim.
pub(super) fn garment(field: Field, cut: Field, extent: [Vec3; 2], cell: f32) -> Mesh {
    // Where a ridge grazes the grid, four faces can meet at an edge. Another grid misses that ridge.
    let is_manifold = |mesh: &Mesh| {
        let mut sides = HashSet::new();
        mesh.faces.iter().flat_map(Face::wedges).all(|[from, to, _]| sides.insert([from, to]))
    };
    let shifted =
        |turn: u8| surface(field, extent.map(|end| end + Vec3::new(0.0, 0.37, 0.13) * f32::from(turn) * cell), cell);
    let Mesh { mut positions, mut faces, .. } = (0..16).map(shifted).find(is_manifold).unwrap_or_else(|| shifted(0));
    faces.retain(|face| cut(face.corners().iter().map(|&own| positions[own as usize]).sum::<Vec3>() / 4.0) < 0.0);
    let around = loop {
        let around = neighbours(&Surface::unwelded(positions.clone(), &faces));
        // A face that is all rim would be flattened into it.
        let (before, is_inner) = (faces.len(), |&own: &u32| !around[own as usize].1);
        faces.retain(|face| face.corners().iter().any(is_inner));
        if faces.len() == before {
            break around;
        }
    };
    for _ in 0..RELAXING_ROUNDS {
        let relaxed = |((others, is_rim), &own): (&(Vec<u32>, bool), &Vec3)| {
            let mean =
                others.iter().fold(own, |sum, &other| sum + positions[other as usize]) / (others.len() + 1) as f32;
            onto(field, if *is_rim { onto(cut, mean) } else { mean })
        };
        positions = around.iter().zip(&positions).map(relaxed).collect();
    }
    let halves = |face: &Face| {
        let corner = |place: usize| face.corners()[place % 4];
        let cost = |first: usize| {
            let [from, to] = [corner(first), corner(first + 2)].map(|own| own as usize);
            positions[from].distance(positions[to]) + f32::from(around[from].1 && around[to].1)
        };
        let first = usize::from(cost(1) < cost(0));
        [first, first + 2].map(|start| Face::Triangle([0, 1, 2].map(|step| corner(start + step))))
    };
    let faces = faces.iter().flat_map(halves).collect::<Vec<_>>();
    let (mut numbers, mut used) = (HashMap::new(), Vec::new());
    let mut renumber = |own: u32| {
        *numbers.entry(own).or_insert_with(|| {
            used.push(positions[own as usize]);
            used.len() as u32 - 1
        })
    };
    let faces = faces.iter().map(|face| face.map(&mut renumber)).collect();
    Mesh::new(used, faces)
}
