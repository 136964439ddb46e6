//! Where a stitch must be led round the body, because the straight line between its ends goes through it. A shoulder
//! seam's usually does.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};

use crate::formats::Cutting;
use crate::mesh::{Mesh, Nearest, Surface};

const DIRECTIONS: u32 = 16;
/// Metres between the waypoints that are tried, and how many are.
const STRIDE: f32 = 0.01;
const STRIDES: u32 = 16;

/// For each stitch that needs one, a point beside the body for its ends to meet at.
pub(crate) fn seam_waypoints(cutting: &Cutting, body: &Mesh) -> Vec<Option<Vec3>> {
    if body.faces.is_empty() {
        return vec![None; cutting.stitches.len()];
    }
    let (tree, panels) = (Nearest::new(&body.positions, body.triangles()), Surface::weld(&cutting.panels));
    // Away from its panel, in the panel's plane.
    let outward = |vertex: u32| {
        let particle = panels.particle_of[vertex as usize];
        let edges = panels
            .rings
            .get(particle)
            .iter()
            .flatten()
            .map(|&other| panels.position(particle) - panels.position(other));
        edges.sum::<Vec3>().normalize_or_zero()
    };
    let waypoint = |stitch: &[u32; 2]| {
        let ends = stitch.map(|vertex| cutting.panels.positions[vertex as usize]);
        let is_clear = |shift: Vec3| tree.piercings(ends.map(|end| end + shift)) == 0;
        let along = (ends[1] - ends[0]).try_normalize()?;
        let preferred = (outward(stitch[0]) + outward(stitch[1])).reject_from_normalized(along).normalize_or_zero();
        if is_clear(Vec3::ZERO) {
            // What the garment will hang from is held up, or seams that close sooner would pull it into the body.
            let bears = preferred.y > 0.3
                && along.y.abs() < 0.5
                && (1..STRIDES).any(|strides| !is_clear(Vec3::NEG_Y * STRIDE * strides as f32));
            return bears.then_some(ends[0].midpoint(ends[1]));
        }
        let clearing = |turn: u32| {
            let way =
                Quat::from_axis_angle(along, TAU * turn as f32 / DIRECTIONS as f32) * along.any_orthonormal_vector();
            let strides = (1..=STRIDES).find(|&strides| is_clear(way * STRIDE * strides as f32))?;
            Some((strides as f32 * (1.0 - 0.6 * way.dot(preferred)), way * STRIDE * (strides + 1) as f32))
        };
        let best = (0..DIRECTIONS).filter_map(clearing).min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(ends[0].midpoint(ends[1]) + best.1)
    };
    cutting.stitches.iter().map(waypoint).collect()
}
