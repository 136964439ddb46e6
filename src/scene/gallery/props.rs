//! Simple meshes that the gallery names as `builtin:`. Each is 1 m across, about the origin.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec3Swizzles, vec3};

use crate::formats::MeshFile;
use crate::mesh::{Face, Mesh};

/// A level disc of even triangles, facing up. Ring k has 6k vertices.
pub(crate) fn disc() -> Mesh {
    const RINGS: u32 = 20;
    let vertex = |ring: u32, step: u32| if ring == 0 { 0 } else { 1 + 3 * ring * (ring - 1) + step % (6 * ring) };
    let mut mesh = Mesh::new(vec![Vec3::ZERO], Vec::new());
    for ring in 1..=RINGS {
        for step in 0..6 * ring {
            let at = Vec2::from_angle(TAU * step as f32 / (6 * ring) as f32) * (0.5 * ring as f32 / RINGS as f32);
            mesh.positions.push(vec3(at.x, 0.0, -at.y));
            let inner = step - step / ring;
            mesh.faces.push(Face::Triangle([vertex(ring, step), vertex(ring, step + 1), vertex(ring - 1, inner)]));
            if step % ring != ring - 1 {
                mesh.faces.push(Face::Triangle([
                    vertex(ring, step + 1),
                    vertex(ring - 1, inner + 1),
                    vertex(ring - 1, inner),
                ]));
            }
        }
    }
    mesh.uvs = mesh.positions.iter().map(|at| Vec2::new(at.x, at.z) + 0.5).collect();
    mesh
}

/// A round table whose top is at the origin, on a foot 1 m below.
pub(crate) fn table() -> Mesh {
    let profile =
        [[0.0, 0.0], [0.485, 0.0], [0.5, -0.015], [0.5, -0.05], [0.06, -0.08], [0.05, -0.94], [0.3, -1.0], [0.0, -1.0]];
    // Each band has its own normals, so that the edges between them are sharp.
    let normals = profile.windows(2).flat_map(|band| {
        let (out, up) = (band[0][1] - band[1][1], band[1][0] - band[0][0]);
        (0..66).map(move |at| (Vec2::from_angle(-TAU * (at % 33) as f32 / 32.0) * out).extend(up).xzy().normalize())
    });
    Mesh { normals: normals.collect(), ..lathe(&profile) }
}

/// An arm that hangs from its shoulder at the origin, with its elbow halfway down.
pub(crate) fn arm() -> Mesh {
    // The middle, half the length and the radius of the shoulder, the upper arm, the forearm, the wrist and the fist.
    let parts = [[0.1, 0.1, 0.1], [0.29, 0.27, 0.098], [0.62, 0.24, 0.072], [0.78, 0.2, 0.046], [0.93, 0.07, 0.056f32]];
    let ring = |step: u8| {
        let down = 0.5 - 0.5 * (f32::from(step) * TAU / 128.0).cos();
        let radii =
            parts.map(|[middle, half, radius]| radius * (1.0 - ((down - middle) / half).powi(2)).max(0.0).sqrt());
        let blended = radii.iter().map(|radius| radius.powi(8)).sum::<f32>().powf(0.125);
        [if step.is_multiple_of(64) { 0.0 } else { blended }, -down]
    };
    lathe(&Vec::from_iter((0..=64).map(ring)))
}

/// Turns pairs of a radius and a height round Y, from the top down.
fn lathe(profile: &[[f32; 2]]) -> Mesh {
    let mut mesh = Mesh::default();
    for band in profile.windows(2) {
        mesh.append(&Mesh::patch([33, 2], |uv| {
            let ([radius, height], way) = (band[uv.y as usize], Vec2::from_angle(TAU * uv.x.fract()));
            vec3(way.x * radius, height, -way.y * radius)
        }));
    }
    mesh
}

/// A cube whose sides have twelve squares each way.
pub(crate) fn cube() -> Mesh {
    let mut mesh = Mesh::default();
    for side in 0..6 {
        let (normal, across) = (Vec3::AXES[side % 3] * if side < 3 { 1.0 } else { -1.0 }, Vec3::AXES[(side + 1) % 3]);
        mesh.append(&Mesh::patch([13; 2], |uv| {
            normal * 0.5 + across * (uv.x - 0.5) + across.cross(normal) * (uv.y - 0.5)
        }));
    }
    mesh
}

/// The cube, blown up into a ball.
pub(crate) fn ball() -> Mesh {
    let mut mesh = cube();
    mesh.positions.iter_mut().for_each(|at| *at = at.map(|part| (part * TAU / 4.0).tan()).normalize() / 2.0);
    mesh
}

/// The ropes of a footbridge along X: two for the deck, two rails above those, and ties between them.
pub(crate) fn bridge() -> MeshFile {
    const POINTS: u32 = 25;
    let lines = [vec3(0.0, 0.0, -0.08), vec3(0.0, 0.0, 0.08), vec3(0.0, 0.2, -0.12), vec3(0.0, 0.2, 0.12)];
    let along = |line: Vec3| (0..POINTS).map(move |point| line.with_x(point as f32 / (POINTS - 1) as f32 - 0.5));
    let lengthwise = (1..4 * POINTS).filter(|end| end % POINTS > 0).map(|end| [end - 1, end]);
    let ties = (0..2 * POINTS).filter(|foot| (foot % POINTS).is_multiple_of(2)).map(|foot| [foot, foot + 2 * POINTS]);
    let rungs = (0..POINTS).step_by(2).map(|foot| [foot, foot + POINTS]);
    let points = Mesh::new(lines.into_iter().flat_map(along).collect(), Vec::new());
    MeshFile { segments: lengthwise.chain(ties).chain(rungs).collect(), ..points.into() }
}
