//! Splits a face of more than four corners into triangles that lie inside it.

use glam::Vec3;

/// Places among the corners, two triangles fewer than there are of those. A convex polygon gives a fan from its first
/// corner.
pub(super) fn split_polygon(corners: &[Vec3]) -> Vec<[u32; 3]> {
    let fan = (1..corners.len() as u32 - 1).map(|k| [0, k, k + 1]);
    let area = |[a, b, c]: [u32; 3]| {
        (corners[b as usize] - corners[a as usize]).cross(corners[c as usize] - corners[a as usize])
    };
    let whole: Vec3 = fan.clone().map(area).sum();
    let is_inside = |triangle| area(triangle).dot(whole) >= -1e-6 * whole.length_squared();
    let Some(normal) = whole.try_normalize().filter(|_| !fan.clone().all(is_inside)) else { return fan.collect() };

    let (across, up) = normal.any_orthonormal_pair();
    let flat = corners.iter().map(|&at| [across, up].map(|axis| f64::from(axis.dot(at - corners[0]))));
    let mut places: Vec<u32> = Vec::new();
    earcut::Earcut::new().earcut(flat, &[], &mut places);
    let facing = |&[a, b, c]: &[u32; 3]| if area([a, b, c]).dot(normal) < 0.0 { [a, c, b] } else { [a, b, c] };
    // A corner that is repeated, or on a straight side, may be in no triangle.
    places.as_chunks().0.iter().map(facing).chain(std::iter::repeat([0; 3])).take(corners.len() - 2).collect()
}
