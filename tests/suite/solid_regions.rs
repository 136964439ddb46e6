//! A solid that is filled from a surface follows that surface's regions and gaps, however few vertices it has.

use crate::rig::*;

fn column(keys: &str) -> Vec<Vec<Vec3>> {
    poses(&mut play(&format!(
        "frames = 30\n[[solid]]\nmesh = '{}'\nscale = [0.1, 0.45, 0.1]\nelement_size = 0.05\npreserve_volume = false\n\
         damping = 30\nself_collision = false\n{keys}",
        fixture("scenes/cube.obj").display()
    )))
}

/// How far the lowest vertex has dropped, m.
fn drop_of(poses: &[Vec<Vec3>]) -> f32 {
    let [first, last] = [0, poses.len() - 1].map(|frame| smallest(poses[frame].iter().map(|at| at.y)));
    first - last
}

#[test]
fn pins_and_maps_hold_the_whole_region_that_they_name() {
    // ρ g L² / 2E.
    let whole = 0.00993;
    let error = |poses: Vec<Vec<Vec3>>, expected: f32| (drop_of(&poses) / expected - 1.0).abs();
    under("error, hung by its top", error(poses(&mut scene_fixture("scenes/pinned-face.toml")), whole), 0.05);
    let cube = formats::MeshFile::open(&fixture("scenes/cube.obj")).unwrap().mesh;
    let corners: Vec<usize> = (0..8).filter(|&corner| cube.positions[corner].y > 0.0).collect();
    under("error, hung by the corners of that face", error(column(&format!("pin = {corners:?}")), whole), 0.05);
    // A third of the length hangs, give or take a quarter of an element.
    let regions = [
        "pin = { top = 0.3 }",
        "pin = { box = [[-1, -0.075, -1], [1, 0.1, 1]] }",
        "max_distance = { gradient = [[-0.075, 0], [-0.076, 1]] }",
    ];
    for keys in regions {
        under(&format!("error with {keys}"), error(column(keys), whole / 9.0), 0.2);
    }
}

#[test]
fn parts_with_a_narrow_gap_between_them_stay_apart() {
    let blocks = poses(&mut scene_fixture("scenes/narrow-gap.toml"));
    for (start, end) in blocks[0].iter().zip(&blocks[20]) {
        let (fall, slack) = if start.x > 0.0 { (G / 18.0, 0.005) } else { (0.0, 0.03) };
        assert!((start.y - end.y - fall).abs() < slack, "{start} goes to {end}");
    }

    // Two prongs on one base, 4 mm apart, wherever the lattice falls.
    for (middle, size) in [(0.1, 0.03), (0.093, 0.03), (0.107, 0.04), (0.1, 0.025)] {
        let (left, right) = (middle - 0.002, middle + 0.002);
        let outline =
            [[0.0, 0.0], [0.2, 0.0], [0.2, 0.3], [right, 0.3], [right, 0.06], [left, 0.06], [left, 0.3], [0.0, 0.3]];
        let points = [0.0, 0.08].map(|z| outline.map(|[x, y]| format!("v {x} {y} {z}\n")).concat()).concat();
        let sides = (1..=8).map(|at| format!("f {at} {} {} {}\n", at % 8 + 1, at % 8 + 9, at + 8)).collect::<String>();
        let fork = Folder::new();
        let fork = fork.write("a.obj", format!("{points}{sides}f 8 7 6 5 4 3 2 1\nf 9 10 11 12 13 14 15 16"));
        let solid = TetMesh::fill(&formats::MeshFile::open(&fork).unwrap().mesh, Some(size)).unwrap();
        for corners in &solid.tetrahedra {
            let points = corners.map(|corner| solid.positions[corner as usize]);
            let is_across = points.iter().any(|at| at.x < left + 1e-4) && points.iter().any(|at| at.x > right - 1e-4);
            assert!(!is_across || points.iter().any(|at| at.y < 0.06 + size), "{points:?} joins the prongs");
        }
    }
}
