//! Garments for the human figure, as it stands in its A-pose.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, vec3};

use super::human::{ELBOW, SHOULDER, WRIST, mirrored, torso_forms};
use super::sculpt::{clay, egg, garment, limb, merged};
use crate::mesh::Mesh;

const EXTENT: [Vec3; 2] = [vec3(-0.651, 0.2, -0.5), vec3(0.65, 1.6, 0.5)];
/// Metres above the ground.
const WAIST: f32 = 1.085;

/// The torso with its hollows bridged, as cloth lies on it.
fn dummy(ease: f32) -> impl Fn(Vec3) -> f32 {
    let mut forms = torso_forms();
    forms.push((egg([0.0, 1.265, 0.05], [0.1, 0.07, 0.058]), 0.03));
    move |at| clay(&forms, mirrored(at)) - ease
}

/// A cone that hangs from the waist. It has these radii there, and they grow by `flare` for each metre down.
fn bell(at: Vec3, waist: Vec2, flare: f32) -> f32 {
    let radii = waist + flare * (WAIST - at.y).max(0.0).powf(0.75);
    let outside = ((Vec2::new(at.x, at.z) / radii).length() - 1.0) * radii.min_element();
    (0.85 * outside).max(at.y - WAIST)
}

/// Positive in the neck's opening and the armholes.
fn openings(at: Vec3) -> f32 {
    let neck = egg([0.0, 1.5, 0.03], [0.085, 0.135, 0.16]).distance(at);
    -neck.min(egg([0.205, 1.375, -0.01], [0.085, 0.135, 0.15]).distance(mirrored(at)))
}

/// Sleeveless, and down to just below the waist.
pub(super) fn bodice() -> Mesh {
    garment(&dummy(0.007), &|at| openings(at).max(WAIST - 0.03 - at.y), EXTENT, 0.017)
}

/// Sleeveless and to the knee, with few enough particles for a crowd.
pub(super) fn frock() -> Mesh {
    let torso = dummy(0.016);
    let field = |at| merged(torso(at), bell(at, Vec2::new(0.125, 0.1), 0.3), 0.03);
    garment(&field, &|at| (openings(at) - 0.01).max(0.5 - at.y), EXTENT, 0.04)
}

/// With sleeves, open down the front, and to below the knee.
pub(super) fn long_coat() -> Mesh {
    let (torso, along) = (dummy(0.024), (WRIST - ELBOW).normalize());
    let sleeve = limb(SHOULDER, WRIST + along * 0.05, [0.056, 0.038]);
    let field = |at| {
        let body = merged(torso(at), bell(at, Vec2::new(0.155, 0.13), 0.42), 0.06);
        merged(body, sleeve.distance(mirrored(at)), 0.045)
    };
    let cut = |at: Vec3| {
        let cuff =
            (mirrored(at) - WRIST).dot(along).min(0.08 - sleeve.distance(mirrored(at))).min(at.x.abs() - 0.4) + 0.02;
        let front = (0.055 + 0.22 * (1.15 - at.y).max(0.0) + 0.08 * (at.y - 1.15).max(0.0) - at.x.abs()).min(at.z);
        let neck = -limb([0.0, 1.48, -0.01], [0.0, 1.7, 0.0], [0.082, 0.1]).distance(at);
        cuff.max(front).max(neck).max(0.45 - at.y)
    };
    garment(&field, &cut, EXTENT, 0.02)
}

/// A flared skirt whose first row is the waist. It is `length` metres long, `angle` degrees from hanging down, and
/// gathered into `flutes` waves.
fn skirt(vertices: [u32; 2], length: f32, angle: f32, flutes: f32) -> Mesh {
    let (torso, (out, down)) = (dummy(0.016), angle.to_radians().sin_cos());
    Mesh::patch(vertices, |uv| {
        let (sin, cos) = (uv.x.fract() * TAU).sin_cos();
        let (way, along) = (vec3(-sin, 0.0, cos), length * uv.y * (0.6 + 0.4 * uv.y));
        let centre = Vec3::Y * (WAIST - along * down);
        let skin = |centre: Vec3| (0..24).fold(0.3, |radius: f32, _| (radius - torso(centre + way * radius)).max(0.0));
        let wave =
            0.1 * out * along * uv.y * (flutes * uv.x.fract() * TAU + 1.2 * (3.0 * uv.x.fract() * TAU).sin()).sin();
        let hips = if centre.y > 0.88 { skin(centre) } else { 0.0 };
        centre + way * (skin(Vec3::Y * WAIST) + along * out + wave).max(hips)
    })
}

pub(super) fn long_skirt() -> Mesh {
    skirt([105, 34], 0.74, 21.0, 13.0)
}

pub(super) fn ball_skirt() -> Mesh {
    skirt([161, 42], 0.98, 48.0, 15.0)
}
