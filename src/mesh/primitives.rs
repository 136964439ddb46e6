//! Meshes made from numbers.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use super::{Face, Mesh};

impl Mesh {
    /// A level sheet of quads, `size` metres along X and Z, centred on the origin and facing +Y. X runs fastest.
    ///
    /// Fewer than two vertices on a side, or more than [`Mesh::MAX_VERTICES`] in all, give an empty mesh.
    pub fn grid(size: Vec2, vertices: [u32; 2]) -> Self {
        Self::patch(vertices, |uv| Vec3::new((uv.x - 0.5) * size.x, 0.0, (uv.y - 0.5) * size.y))
    }

    /// A sheet of quads shaped by `place`, which maps the unit square to metres. Its front is on the side of
    /// ∂v × ∂u. Sides that meet are welded when the mesh is cooked.
    pub fn patch([columns, rows]: [u32; 2], place: impl FnMut(Vec2) -> Vec3) -> Self {
        if columns < 2 || rows < 2 || u64::from(columns) * u64::from(rows) > Self::MAX_VERTICES as u64 {
            return Self::default();
        }
        let last = Vec2::new(columns as f32 - 1.0, rows as f32 - 1.0);
        let uvs: Vec<Vec2> =
            (0..rows * columns).map(|at| Vec2::new((at % columns) as f32, (at / columns) as f32) / last).collect();
        let faces = (0..(rows - 1) * columns)
            .filter(|at| at % columns != columns - 1)
            .map(|at| Face::Quad([at, at + columns, at + columns + 1, at + 1]))
            .collect();
        Self { positions: uvs.iter().copied().map(place).collect(), faces, uvs, ..Self::default() }
    }

    /// The surface round two spheres and the cone that touches both.
    #[cfg(feature = "scene")]
    pub(crate) fn capsule(a: Vec3, b: Vec3, radii: [f32; 2]) -> Self {
        Self::capsule_of(a, b, radii, 40, 14)
    }

    /// The same for one that is thin, or one of many. The first half of its vertices are round `a`.
    pub(crate) fn coarse_capsule(a: Vec3, b: Vec3, radii: [f32; 2]) -> Self {
        Self::capsule_of(a, b, radii, 9, 4)
    }

    fn capsule_of(a: Vec3, b: Vec3, radii: [f32; 2], sides: u32, cap_rows: u32) -> Self {
        let axis = (b - a).normalize_or(Vec3::Y);
        let (across, _) = axis.any_orthonormal_pair();
        let waist = ((radii[1] - radii[0]) / a.distance(b).max(1e-9)).clamp(-1.0, 1.0).acos();
        let mut normals = Vec::new();
        let mut mesh = Self::patch([sides + 1, 2 * cap_rows], |uv| {
            let row = (uv.y * (2 * cap_rows - 1) as f32).round() as u32;
            let share = (row % cap_rows) as f32 / (cap_rows - 1) as f32;
            let (centre, radius, polar) =
                if row < cap_rows { (a, radii[0], waist * share) } else { (b, radii[1], waist + (PI - waist) * share) };
            let (sin, cos) = (uv.x * TAU).sin_cos();
            let normal = (across * cos - axis.cross(across) * sin) * polar.sin() - axis * polar.cos();
            normals.push(normal);
            centre + normal * radius
        });
        mesh.normals = normals;
        mesh
    }

    /// A box with flat sides.
    #[cfg(feature = "scene")]
    pub(crate) fn cuboid(center: Vec3, size: Vec3) -> Self {
        let mut mesh = Self::default();
        for side in 0..6 {
            let normal = Vec3::AXES[side % 3] * if side < 3 { 1.0 } else { -1.0 };
            let across = Vec3::AXES[(side + 1) % 3];
            let place = |uv: Vec2| normal * 0.5 + across * (uv.x - 0.5) + across.cross(normal) * (uv.y - 0.5);
            mesh.append(&Self { normals: vec![normal; 4], ..Self::patch([2, 2], |uv| center + place(uv) * size) });
        }
        mesh
    }
}
