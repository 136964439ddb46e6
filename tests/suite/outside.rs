//! What is drawn stays outside colliders: faces between vertices, and vertices that no particle stands for.

use crate::rig::*;

const DT: f64 = 1.0 / 60.0;
const SHEET_KINDS: [&str; 3] = [
    "model = 'links'\nself_collision = false",
    "model = 'woven'\nself_collision = false",
    "model = 'woven'\nself_collision = true",
];
/// Each is 0.3 m across, about the origin.
const CUBES: [&str; 2] =
    ["shape = 'box'\nsize = [0.3, 0.3, 0.3]", "shape = 'mesh'\nmesh = 'builtin:cube'\nscale = 0.3"];

fn depth_in_cube(point: Vec3) -> f32 {
    0.15 - point.abs().max_element()
}

/// The most of a concave function on a triangle, by a search that narrows.
fn most_on([a, b, c]: [Vec3; 3], of: impl Fn(Vec3) -> f32) -> f32 {
    fn most(of: impl Fn(f32) -> f32) -> f32 {
        let narrow = |(low, high): (f32, f32), _| {
            let third = (high - low) / 3.0;
            if of(low + third) < of(high - third) { (low + third, high) } else { (low, high - third) }
        };
        of((0..14).fold((0.0, 1.0), narrow).0)
    }
    most(|u| most(|v| of(a.lerp(b.lerp(c, v), u))))
}

fn drawn_mesh(playback: &mut Playback) -> Mesh {
    let id = playback.cloths()[0];
    playback.solver_mut().shape(id).unwrap().mesh().clone()
}

#[test]
fn no_corner_of_a_collider_stands_through_a_sheet() {
    let folder = Folder::new();
    let points = (0..8).map(|k| [1, 2, 4].map(|bit| if k & bit == 0 { -0.15 } else { 0.15 }));
    let points: String = points.map(|[x, y, z]| format!("v {x} {y} {z}\n")).collect();
    let faces = "f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n";
    let coarse = format!("shape = 'mesh'\nmesh = {:?}", folder.write("cube.obj", points + faces));
    for kind in SHEET_KINDS {
        for (cube, side, turn) in [(CUBES[0], 13, 33), (CUBES[1], 13, 33), (&coarse, 21, 20)] {
            let mut playback = play(&format!(
                "[[cloth]]\ngrid = {{ size = [0.7, 0.7], vertices = [{side}, {side}] }}\nrotate = [0, {turn}, 0]
                translate = [0, 0.17, 0]\n{kind}\n[[collider]]\n{cube}"
            ));
            let mesh = drawn_mesh(&mut playback);
            let depths = (0..10).map(|_| {
                (0..3).for_each(|_| _ = advance(&mut playback, DT));
                let faces = corners(&mesh, &advance(&mut playback, DT));
                largest(faces.into_iter().map(|face| most_on(face, depth_in_cube)))
            });
            under("depth, m", largest(depths), 2e-3);
        }
    }
}

#[test]
fn the_mesh_that_rides_on_a_proxy_stays_outside() {
    for (kind, cube) in SHEET_KINDS.into_iter().flat_map(|kind| CUBES.map(|cube| (kind, cube))) {
        let mut playback = play(&format!(
            "[[cloth]]\ngrid = {{ size = [0.7, 0.7], vertices = [41, 41] }}\nproxy = 120\ntranslate = [0, 0.17, 0]
            {kind}\n[[collider]]\n{cube}"
        ));
        let frames: Vec<_> = (0..40).map(|_| advance(&mut playback, DT)).collect();
        under("depth of the vertices, m", largest(frames.iter().flatten().map(|&at| depth_in_cube(at))), 0.0);
        let faces = corners(&drawn_mesh(&mut playback), &frames[39]);
        under("depth of the faces, m", largest(faces.into_iter().map(|face| most_on(face, depth_in_cube))), 2e-3);
    }
}

#[test]
fn a_rounded_solid_does_not_show_through_a_sheet() {
    let mut playback = play(
        "[[cloth]]\ngrid = { size = [0.5, 0.5], vertices = [15, 15] }\ntranslate = [0, 0.43, 0]
        [[solid]]\nmesh = 'builtin:ball'\nscale = 0.4\ntranslate = [0, 0.2, 0]\nelement_size = 0.08
        stiffness = 1e4\ndensity = 100\n[[collider]]\nshape = 'plane'",
    );
    let ball = playback.cloths()[1];
    let mesh = playback.solver().shape(ball).unwrap().mesh().clone();
    let deepest = (0..5).map(|_| {
        let sheet = advance(&mut playback, 0.1);
        let drawn = corners(&mesh, &pose_of(&mut playback, 1));
        largest(sheet.into_iter().map(|at| depth(at, &drawn)))
    });
    let deepest = largest(deepest);
    under("depth, m", deepest, 0.0);
    under("gap, m", -deepest, 0.008);
}

#[test]
fn a_snapshot_shows_what_was_kept_outside() {
    let text = format!(
        "[[cloth]]\ngrid = {{ size = [0.7, 0.7], vertices = [21, 21] }}\nproxy = 60\ntranslate = [0, 0.17, 0]
        [[collider]]\n{}",
        CUBES[1]
    );
    let (mut playback, mut other) = (play(&text), play(&text));
    (0..19).for_each(|_| _ = advance(&mut playback, DT));
    let saved = advance(&mut playback, DT);
    let snapshot = GPU.submit(|encoder| playback.solver_mut().snapshot(encoder)).0.unwrap().wait().unwrap();
    other.solver_mut().restore(&snapshot).unwrap();
    let id = other.cloths()[0];
    assert_eq!(saved, positions(&read(&GPU, other.solver_mut(), id)));
}

/// The height of the lowest vertex in each frame.
fn drop_solid(solid: &str, floor: &str, frames: u32) -> Vec<f32> {
    let mut playback = play(&format!("[[solid]]\n{solid}\nthickness = 0\n[[collider]]\n{floor}"));
    (0..frames).map(|_| smallest(advance(&mut playback, DT).iter().map(|at| at.y))).collect()
}

#[test]
fn a_solids_surface_neither_sinks_into_a_floor_nor_floats() {
    let slab = "shape = 'mesh'\nmesh = 'builtin:cube'\ntranslate = [0, -0.5, 0]";
    for (mesh, size, floor) in
        [("ball", 0.3, "shape = 'plane'"), ("ball", 0.3, slab), ("ball", 0.01, slab), ("cube", 0.01, slab)]
    {
        let solid = format!(
            "mesh = 'builtin:{mesh}'\nscale = {size}\nelement_size = {}\ntranslate = [0, {}, 0]",
            size / 3.0,
            0.52 * size
        );
        let heights = drop_solid(&solid, floor, 15);
        under("depth, m", -smallest(heights.iter().copied()), 1e-4);
        under("gap at the end, m", heights[14], 2e-4);
    }
}

#[test]
#[ignore = "needs DRAPERY_SAMPLES"]
fn nor_does_that_of_a_real_model() {
    let fox = format!("mesh = {:?}\nscale = 0.005\ntranslate = [0, 0.02, 0]", sample("characters/Fox.glb"));
    let koala = format!("mesh = {:?}\nscale = 0.04\ntranslate = [0, 0.06, 0]", sample("tets/koala.obj"));
    for solid in [fox, koala] {
        let heights = drop_solid(&solid, "shape = 'plane'", 15);
        under("depth, m", -smallest(heights.iter().copied()), 1e-4);
        under("least gap, m", smallest(heights), 1e-3);
    }
}

#[test]
fn a_surface_that_is_pinned_inside_a_collider_stays_there() {
    let mut playback = play(
        "[[solid]]\nmesh = 'builtin:cube'\nscale = 0.2\nelement_size = 0.07\ntranslate = [0, 0.08, 0]
        pin = { box = [[-1, -1, -1], [1, 0.02, 1]] }\n[[collider]]\nshape = 'plane'",
    );
    under("height of its foot, m", smallest(advance(&mut playback, DT).iter().map(|at| at.y)), -0.019);
}

#[test]
fn a_thin_rod_dents_a_solid_instead_of_sinking_in() {
    for mesh in ["cube", "ball"] {
        let mut playback = play(&format!(
            "[[solid]]\nmesh = 'builtin:{mesh}'\nscale = 0.2\nelement_size = 0.05\nstiffness = 2e4\nthickness = 0
            translate = [0, 0.1, 0]\n[[collider]]\nshape = 'plane'
            [[collider]]\nshape = 'capsule'\nradius = 0.004\na = [-0.3, 0.215, -0.04]\nb = [0.3, 0.215, 0.066]
            keys = [{{ time = 0 }}, {{ time = 0.5, translate = [0, -0.05, 0] }}]"
        ));
        (0..35).for_each(|_| _ = advance(&mut playback, DT));
        let faces = corners(&drawn_mesh(&mut playback), &advance(&mut playback, DT));
        let axis = (0..=200).map(|k| vec3(-0.3, 0.165, -0.04).lerp(vec3(0.3, 0.165, 0.066), k as f32 / 200.0));
        under("depth of the rod, m", largest(axis.map(|at| depth(at, &faces))) + 0.004, 2e-3);
    }
}

/// The shares of an inferred skirt's vertices that are over 5 mm inside the figure, and of its faces' centres that are
/// inside at all; each in its worst frame.
fn shares_inside(colliders: &str, keys: &str) -> Vec2 {
    let scene = |colliders: &str| {
        play(&format!(
            "[[character]]\nname = 'a'\nfile = 'builtin:figure'\nanimation = 'Run'\ncolliders = '{colliders}'
            [[cloth]]\nmesh = 'builtin:coarse-skirt'\ncharacter = 'a'\npin = {{ top = 0 }}
            neural = 'builtin:coarse-skirt'\n{keys}"
        ))
    };
    // The figure's mesh is made of capsules, so those that are fitted to it measure both.
    let (mut playback, mut twin) = (scene(colliders), scene("capsules"));
    let (mesh, mut worst) = (drawn_mesh(&mut playback), Vec2::ZERO);
    for _ in 0..44 {
        advance(&mut twin, DT);
        let (now, body) = (advance(&mut playback, DT), twin.world_colliders());
        let depth = |at: Vec3| {
            largest(body.iter().filter_map(|(shape, matrix)| {
                let Shape::Capsule { a, b, radii } = *shape else { return None };
                Some(capsule_depth(at, matrix.transform_point3(a), matrix.transform_point3(b), radii))
            }))
        };
        let share = |points: &[Vec3], most: f32| {
            points.iter().filter(|&&at| depth(at) > most).count() as f32 / points.len() as f32
        };
        let centres: Vec<Vec3> = corners(&mesh, &now).iter().map(|face| centre(face)).collect();
        worst = worst.max(Vec2::new(share(&now, 0.005), share(&centres, 0.0)));
    }
    worst
}

#[test]
fn an_inferred_skirt_is_kept_outside_its_wearer() {
    // The model was never trained to hang limp, or to swing so far. At twice its swing a thigh is over halfway through.
    for (motion, most_faces) in [("motion_scale = 0", 0.01), ("motion_scale = 1.5", 0.01), ("motion_scale = 2", 0.04)] {
        for colliders in ["capsules", "mesh"] {
            let shares = shares_inside(colliders, motion);
            under("share of vertices inside", shares.x, 0.01);
            under("share of faces inside", shares.y, most_faces);
        }
    }
    let without = shares_inside("mesh", "motion_scale = 1.5\nkeep_outside = false");
    over(&format!("share of vertices without the pass, of {without}"), without.x, 0.03);
}
