//! Finds where the pieces of a sheet meet rim to rim at rest, as two curtains do. They do not start apart there, and
//! their particles would catch on each other like teeth.

use glam::Vec3;

use crate::mesh::Surface;

/// Of an edge's length. Rims that are nearer than this abut.
const ABUTTING_SHARE: f32 = 0.02;

/// A bit for each particle that lies on the rim of another piece; empty if none does.
pub(super) fn abutting_particles(surface: &Surface) -> Vec<u32> {
    if surface.report.pieces < 2 {
        return Vec::new();
    }
    let rims = || surface.edges.iter().filter(|edge| edge.face_count == 1).map(|edge| edge.ends);
    // Rims seldom lie square to this.
    let along = |at: Vec3| at.dot(Vec3::new(0.48, 0.64, 0.6));
    let mut particles: Vec<(f32, u32)> = rims().flatten().map(|at| (along(surface.position(at)), at)).collect();
    particles.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    particles.dedup();
    let mut bits = vec![0u32; surface.positions.len().div_ceil(32)];
    for ends in rims() {
        let [a, b] = ends.map(|end| surface.position(end));
        let reach = ABUTTING_SHARE * a.distance(b);
        let first = particles.partition_point(|own| own.0 < along(a).min(along(b)) - reach);
        let near = particles[first..].iter().take_while(|own| own.0 <= along(a).max(along(b)) + reach);
        for &(_, particle) in near.filter(|own| surface.piece_of[own.1 as usize] != surface.piece_of[ends[0] as usize])
        {
            let at = surface.position(particle);
            let share = ((at - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0);
            if at.distance(a.lerp(b, share)) <= reach {
                bits[particle as usize / 32] |= 1 << (particle % 32);
            }
        }
    }
    if bits.iter().all(|&word| word == 0) { Vec::new() } else { bits }
}
