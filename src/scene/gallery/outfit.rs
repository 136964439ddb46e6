//! Trousers and a jacket for the figure, with a group for each part. Each is built for the left side, and mirrored.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use glam::{FloatExt, Mat4, Vec2, Vec3, vec3};

use crate::formats::{Group, MeshFile};
use crate::mesh::Mesh;

/// Metres from the ground, and from the middle.
const ARMPIT: Vec2 = Vec2::new(0.134, 1.26);

/// Linear between rows that start with a height, from the top down.
fn at_height<const N: usize>(rows: &[[f32; N]], y: f32) -> [f32; N] {
    let below = rows.partition_point(|row| row[0] > y).clamp(1, rows.len() - 1);
    let (from, to) = (rows[below - 1], rows[below]);
    std::array::from_fn(|part| from[part].lerp(to[part], f32::inverse_lerp(from[0], to[0], y)))
}

fn add_both_sides(file: &mut MeshFile, name: &str, left: &Mesh) {
    let (first, mut right) = (file.mesh.faces.len(), left.clone());
    right.transform(Mat4::from_scale(vec3(-1.0, 1.0, 1.0)));
    [left, &right].into_iter().for_each(|side| file.mesh.append(side));
    file.vertex_count = file.mesh.positions.len();
    file.groups.push(Group { name: name.into(), faces: first..file.mesh.faces.len() });
}

/// With `legs`, and a `waistband` as wide as the hips.
pub(super) fn trousers() -> MeshFile {
    // A height, the radii across and from front to back, and how far the row has closed round a leg.
    const ROWS: [[f32; 4]; 8] = [
        [1.06, 0.148, 0.114, 0.0],
        [1.02, 0.151, 0.114, 0.0],
        [0.98, 0.146, 0.114, 0.05],
        [0.92, 0.125, 0.112, 0.22],
        [0.85, 0.098, 0.1, 0.52],
        [0.8, 0.084, 0.09, 1.0],
        [0.5, 0.07, 0.075, 1.0],
        [0.14, 0.056, 0.06, 1.0],
    ];
    let band = |rows: u32, from: f32, to: f32| {
        Mesh::patch([21, rows], |uv| {
            let [y, across, deep, closed] = at_height(&ROWS, from.lerp(to, uv.y));
            let past = closed * FRAC_PI_2;
            let centre = if y < 0.8 { 0.084 } else { across * past.sin() };
            let (sin, cos) = (PI + past).lerp(-past, uv.x).sin_cos();
            vec3(centre + across * sin, y, deep * cos)
        })
    };
    let mut file = MeshFile::default();
    add_both_sides(&mut file, "waistband", &band(3, 1.06, 1.02));
    add_both_sides(&mut file, "legs", &band(11, 1.02, 0.8));
    add_both_sides(&mut file, "legs", &band(27, 0.8, 0.14));
    file
}

/// Round the body from the front to the back, below the armpit.
fn torso(angle: f32, y: f32) -> Vec3 {
    let rows = [[ARMPIT.y, ARMPIT.x, 0.134], [1.1, 0.153, 0.13], [1.04, 0.163, 0.128], [0.98, 0.168, 0.126]];
    let [_, across, deep] = at_height(&rows, y);
    vec3(across * angle.sin(), y, deep * angle.cos())
}

/// Round the arm from its inner side, by the front.
fn sleeve(angle: f32, y: f32) -> Vec3 {
    let rows = [[ARMPIT.y, ARMPIT.x + 0.064, 0.064], [1.12, 0.23, 0.058], [0.96, 0.242, 0.048], [0.91, 0.246, 0.042]];
    let [_, centre, radius] = at_height(&rows, y);
    vec3(centre - radius * angle.cos(), y, radius * angle.sin())
}

/// A share of the way over the shoulder, from an angle round the neck to a point level with the armpit.
fn yoke(angle: f32, end: Vec3, share: f32) -> Vec3 {
    let neck = vec3(0.068 * angle.sin(), 1.458, 0.068 * angle.cos());
    let before_arm = (-((end.x - ARMPIT.x) / 0.06).powi(2)).exp();
    let depth = end.z.abs().lerp(0.115, before_arm) * (3.0 * angle.cos()).clamp(-1.0, 1.0);
    let bend = vec3(end.x * 0.94, 1.465, depth);
    neck.lerp(bend, share).lerp(bend.lerp(end, share), share)
}

/// With a `body`, raglan `sleeves`, and `ribbing` at the hem and the cuffs.
pub(super) fn jacket() -> MeshFile {
    let mut file = MeshFile::default();
    let mut add = |name, vertices, place: &dyn Fn(f32, f32) -> Vec3| {
        add_both_sides(&mut file, name, &Mesh::patch(vertices, |uv| place(1.0 - uv.x, uv.y)));
    };
    for (start, at_neck) in [(0.0, 0.0), (FRAC_PI_2, 3.0 * FRAC_PI_4)] {
        let end = |round: f32| torso(start + round * FRAC_PI_2, ARMPIT.y);
        add("body", [10, 12], &|round, down| yoke(at_neck + round * FRAC_PI_4, end(round), down));
    }
    add("body", [19, 11], &|round, down| torso(round * PI, ARMPIT.y.lerp(1.04, down)));
    add("sleeves", [17, 12], &|round, down| {
        yoke(FRAC_PI_4 + round * FRAC_PI_2, sleeve(round * 2.0 * PI, ARMPIT.y), down)
    });
    add("sleeves", [17, 14], &|round, down| sleeve(round * 2.0 * PI, ARMPIT.y.lerp(0.96, down)));
    add("ribbing", [19, 4], &|round, down| torso(round * PI, 1.04.lerp(0.98, down)));
    add("ribbing", [17, 4], &|round, down| sleeve(round * 2.0 * PI, 0.96.lerp(0.91, down)));
    file
}
