//! Measures of a result, written apart from the library's own.

use std::f32::consts::TAU;

use crate::rig::*;

pub fn centre(points: &[Vec3]) -> Vec3 {
    (points.iter().map(|point| point.as_dvec3()).sum::<glam::DVec3>() / points.len() as f64).as_vec3()
}

/// `f32::max` alone would pass over a NaN.
pub fn largest(values: impl IntoIterator<Item = f32>) -> f32 {
    let finite = values.into_iter().inspect(|value| assert!(value.is_finite(), "a measured value is {value}"));
    finite.reduce(f32::max).expect("nothing was measured")
}

pub fn smallest(values: impl IntoIterator<Item = f32>) -> f32 {
    -largest(values.into_iter().map(|value| -value))
}

pub fn farthest(a: &[Vec3], b: &[Vec3]) -> f32 {
    assert_eq!(a.len(), b.len());
    largest(a.iter().zip(b).map(|(a, b)| a.distance(*b)))
}

pub fn placed(points: &[Vec3], transform: Transform) -> Vec<Vec3> {
    points.iter().map(|&point| transform.apply(point)).collect()
}

/// Of each side of each face.
pub fn strains(mesh: &Mesh, rest: &[Vec3], now: &[Vec3]) -> Vec<f32> {
    let sides = mesh.faces.iter().flat_map(|face| face.corners().iter().zip(face.corners().iter().cycle().skip(1)));
    let lengths = sides.map(|(&a, &b)| [rest, now].map(|pose| pose[a as usize].distance(pose[b as usize])));
    lengths.filter(|[rest, _]| *rest > 1e-4).map(|[rest, now]| (now / rest - 1.0).abs()).collect()
}

pub fn mean_strain(mesh: &Mesh, rest: &[Vec3], now: &[Vec3]) -> f32 {
    let strains = strains(mesh, rest, now);
    strains.iter().sum::<f32>() / strains.len() as f32
}

pub fn strain_of(shape: &ClothShape, now: &[Vec3]) -> f32 {
    mean_strain(shape.mesh(), &shape.mesh().positions, now)
}

/// How far inside the union of the spheres along a capsule, by a search along its axis.
pub fn capsule_depth(point: Vec3, a: Vec3, b: Vec3, radii: [f32; 2]) -> f32 {
    let depth = |t: f32| radii[0] + (radii[1] - radii[0]) * t - point.distance(a.lerp(b, t));
    let narrow = |(low, high): (f32, f32), _| {
        let third = (high - low) / 3.0;
        if depth(low + third) < depth(high - third) { (low + third, high) } else { (low, high - third) }
    };
    depth((0..20).fold((0.0, 1.0), narrow).0)
}

/// Whether the segment passes through the triangle. In f32, rounding would decide it for two that lie in one plane.
pub fn pierces(segment: [Vec3; 2], triangle: [Vec3; 3]) -> bool {
    let ([from, to], [a, b, c]) = (segment.map(Vec3::as_dvec3), triangle.map(Vec3::as_dvec3));
    let side = |p: glam::DVec3, q: glam::DVec3| (to - from).dot((p - from).cross(q - from)) > 0.0;
    let normal = (b - a).cross(c - a);
    normal.dot(from - a) * normal.dot(to - a) < 0.0 && side(a, b) == side(b, c) && side(b, c) == side(c, a)
}

/// Whether a point is inside, by the solid angle that the triangles cover, and how far it is from the nearest.
pub fn depth(point: Vec3, triangles: &[[Vec3; 3]]) -> f32 {
    let (mut angle, mut nearest) = (0.0, f32::MAX);
    for [a, b, c] in triangles.iter().map(|corners| corners.map(|corner| corner - point)) {
        let (normal, [x, y, z]) = ((b - a).cross(c - a), [a, b, c].map(Vec3::length));
        angle += 2.0 * a.dot(b.cross(c)).atan2(x * y * z + a.dot(b) * z + b.dot(c) * x + c.dot(a) * y);
        let sides = [(a, b), (b, c), (c, a)];
        let to_side = |(from, to): (Vec3, Vec3)| {
            from.lerp(to, (from.dot(from - to) / from.distance_squared(to).max(1e-20)).clamp(0.0, 1.0)).length()
        };
        let over_face = sides.iter().all(|(from, to)| from.cross(*to).dot(normal) > 0.0);
        nearest = nearest.min(if over_face {
            a.dot(normal.normalize()).abs()
        } else {
            sides.map(to_side).into_iter().fold(f32::MAX, f32::min)
        });
    }
    if angle.abs() > TAU { nearest } else { -nearest }
}

pub fn corners(mesh: &Mesh, positions: &[Vec3]) -> Vec<[Vec3; 3]> {
    mesh.triangles().iter().map(|triangle| triangle.map(|corner| positions[corner as usize])).collect()
}

/// Edges that pierce a triangle with which they share no position.
pub fn crossings_among(triangles: &[[Vec3; 3]]) -> usize {
    let mut boxed: Vec<_> = triangles.iter().map(|&[a, b, c]| (a.min(b).min(c), a.max(b).max(c), [a, b, c])).collect();
    boxed.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
    let through = |edges: [Vec3; 3], face: [Vec3; 3]| {
        (0..3)
            .map(|k| [edges[k], edges[(k + 1) % 3]])
            .filter(|edge| !edge.iter().any(|end| face.contains(end)) && pierces(*edge, face))
            .count()
    };
    let of = |(index, (low, high, first)): (usize, &(Vec3, Vec3, [Vec3; 3]))| {
        let near = boxed[index + 1..]
            .iter()
            .take_while(|other| other.0.x <= high.x)
            .filter(|other| other.0.cmple(*high).all() && other.1.cmpge(*low).all());
        near.map(|other| through(*first, other.2) + through(other.2, *first)).sum::<usize>()
    };
    boxed.iter().enumerate().map(of).sum()
}
