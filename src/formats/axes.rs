//! Guesses which way is up in a mesh, since an OBJ does not say.

use glam::Vec3;

use crate::mesh::{Mesh, bounds, doubled_area};

/// Whether the faces look along X and Y far more than along Z, as the sides of a skirt round that axis do.
fn is_tube_along_z(mesh: &Mesh) -> bool {
    let is_whole = |triangle: &[u32; 3]| triangle.iter().all(|&corner| (corner as usize) < mesh.positions.len());
    let areas = mesh.triangles().into_iter().filter(is_whole).map(|triangle| doubled_area(triangle, &mesh.positions));
    let facing: Vec3 = areas.map(|area| area * area.normalize_or_zero()).sum();
    facing.z < 0.6 * facing.x.min(facing.y)
}

/// `origin` is where the file's own origin has been moved to.
pub(crate) fn axis_warning(mesh: &Mesh, origin: Vec3) -> Option<&'static str> {
    let (low, high) = bounds(mesh.positions.iter().map(|at| at - origin));
    // A figure is modelled round its upright axis, and is seldom centred along it.
    let (size, off_centre) = (high - low, low.midpoint(high) / (high - low));
    let is_round_z = size.y > 0.05 * size.z && off_centre.y.abs() < 0.4;
    let stands = size.z > 1.3 * size.y && off_centre.z > 0.2;
    (is_round_z && (stands || off_centre.z.abs() > 0.15 && is_tube_along_z(mesh)))
        .then_some("looks as if Z were up, but Y is; set `rotate = [-90, 0, 0]`, or export it with Y up")
}
