//! Simple meshes that the gallery names as `builtin:`. Each is 1 m across, about the origin.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, vec3};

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
