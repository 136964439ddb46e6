//! Ropes, single points and bare skeletons, against their closed forms.

use std::f32::consts::PI;

use crate::rig::*;

fn line(points: &[Vec3], pins: impl IntoIterator<Item = u32>) -> ClothShape {
    let segments = Vec::from_iter((1..points.len() as u32).map(|end| [end - 1, end]));
    ClothShape::cook_rope(points, &segments, &CookOptions::pinned(pins)).unwrap()
}

fn straight(from: Vec3, to: Vec3, count: u32) -> Vec<Vec3> {
    (0..count).map(|point| from.lerp(to, point as f32 / (count - 1) as f32)).collect()
}

/// A glTF with no mesh, whose nodes `j0`, `j1` and so on lie along X, 5 cm apart.
pub fn bare_chain(count: usize) -> String {
    let node = |index: usize| {
        let mut node =
            serde_json::json!({ "name": format!("j{index}"), "translation": [0.05 * index.min(1) as f32, 0, 0] });
        if index + 1 < count {
            node["children"] = serde_json::json!([index + 1]);
        }
        node
    };
    serde_json::json!({ "asset": { "version": "2.0" }, "nodes": Vec::from_iter((0..count).map(node)) }).to_string()
}

/// Even points of a chain 1 m long, between level ends that are `span` apart.
fn catenary(span: f32, count: u32) -> Vec<Vec3> {
    let halve = |(low, high): (f64, f64), _| {
        let a = (low * high).sqrt();
        if 2.0 * a * (f64::from(span) / (2.0 * a)).sinh() > 1.0 { (a, high) } else { (low, a) }
    };
    let a = (0..60).fold((0.01, 1e4), halve).0;
    let point = |s: f64| glam::dvec3(a * (s / a).asinh(), a.hypot(s) - a.hypot(0.5), 0.0).as_vec3();
    (0..count).map(|index| point(f64::from(index) / f64::from(count - 1) - 0.5)).collect()
}

#[test]
fn a_rope_hung_by_both_ends_is_a_catenary() {
    let mut rig = Rig::new();
    let ropes = [(0.4, 41), (0.8, 21), (0.98, 21), (1.0, 21)].map(|(span, count): (f32, u32)| {
        let depth = (1.0 - span * span).sqrt();
        let vee = straight(Vec3::X * -0.5, Vec3::X * 0.5, count).into_iter();
        let vee = Vec::from_iter(vee.map(|at| vec3(span * at.x, depth * (at.x.abs() - 0.5), 0.0)));
        let rope =
            rig.add(&line(&vee, [0, count - 1]), |desc| (desc.params.damping, desc.params.real_time) = (5.0, false));
        (rope, catenary(span, count))
    });
    rig.run(150);
    ropes
        .iter()
        .for_each(|(rope, curve)| under("error, m", farthest(&rig.positions(*rope)[..curve.len()], curve), 0.01));
}

#[test]
fn a_rope_too_long_for_one_workgroup_stretches_by_hookes_law() {
    for schedule in [Schedule::Tuned, Schedule::PerColour] {
        let mut rig = Rig::on(&MODEST_GPU, schedule);
        let rope =
            rig.add(&line(&straight(Vec3::ZERO, Vec3::NEG_Y * 120.0, 1201), [0]), |ClothDesc { params, .. }| {
                (params.rope.density, params.rope.stretch, params.frequency) = (1e4, 1e5, Some(3600.0));
                (params.damping, params.gravity_scale, params.sleep_speed) = (4.7, 0.1, None);
            });
        rig.run(210);
        let extension = 1e4 * PI * 1e-4 * 0.1 * G * 120.0 * 120.0 / 2e5;
        under("error", ((-rig.positions(rope)[1200].y - 120.0) / extension - 1.0).abs(), 0.03);
    }
}

#[test]
fn a_stiff_rope_droops_as_a_beam() {
    let mut rig = Rig::new();
    // It is clamped halfway between its two pins.
    let shape = line(&straight(Vec3::X * -0.025, Vec3::X * 0.525, 12), [0, 1]);
    let rope = rig.add(&shape, |desc| (desc.params.rope.bending, desc.params.damping) = (2.0, 20.0));
    rig.run(60);
    let droop = 1000.0 * PI * 0.01 * 0.01 * G * 0.525f32.powi(4) / (8.0 * 2.0);
    under("error", (rig.positions(rope)[11].y / droop + 1.0).abs(), 0.03);
}

#[test]
fn a_rope_leans_in_the_wind_as_a_cylinder_does() {
    let mut rig = Rig::new().with(|world| world.wind = Vec3::X * 6.0);
    let shape = line(&straight(Vec3::ZERO, Vec3::NEG_Y, 11), [0]);
    let rope = rig.add(&shape, |desc| (desc.params.rope.radius, desc.params.damping) = (0.003, 4.0));
    rig.run(210);
    let way = rig.positions(rope)[10].normalize();
    let drag_over_weight = 0.5 * 1.2 * 1.2 * 0.006 * 36.0 / (1000.0 * PI * 0.003 * 0.003 * G);
    under("error", (way.x / (way.y * way.y) / drag_over_weight - 1.0).abs(), 0.03);
}

/// A ball of radius 5 cm, in a vacuum, over level ground.
fn ball_over_ground(world: &str, ball: &str, friction: f32) -> Vec<Vec3> {
    let text = format!(
        "frames = 60\nair_density = 0\n{world}\n[[rope]]\nradius = 0.05\n{ball}\n[[collider]]\nshape = 'plane'\nfriction = {friction}"
    );
    poses(&mut play(&text)).iter().map(|pose| pose[0]).collect()
}

#[test]
fn a_point_falls_and_bounces_as_newton_says() {
    let path = ball_over_ground("", "points = [[0, 1.05, 0]]\nrestitution = 0.6", 0.4);
    let landing = (2.0 / G).sqrt();
    let height = |time: f32| match time - landing {
        ..0.0 => 1.05 - G * time * time / 2.0,
        since => 0.05 + 0.6 * G * landing * since - G * since * since / 2.0,
    };
    let errors = path[..58].iter().zip(0..).map(|(at, frame)| (at.y - height(frame as f32 * FRAME)).abs());
    under("error, m", largest(errors), 0.005);
    let dull = ball_over_ground("", "points = [[0, 1.05, 0]]", 0.4);
    under("bounce with no restitution, m", largest(dull[28..].iter().map(|at| (at.y - 0.05).abs())), 1e-4);
}

#[test]
fn a_point_slides_and_sticks_as_coulomb_says() {
    let on_slope = |friction| ball_over_ground("gravity = [4, -8, 0]", "points = [[0, 0.05, 0]]", friction)[60].x;
    under("error of the slide, m", (on_slope(0.3) - (4.0 - 0.3 * 8.0) / 2.0).abs(), 0.005);
    under("creep, m", on_slope(0.55).abs(), 1e-4);
    let thrown = ball_over_ground("", "points = [[0, 0.05, 0]]\nvelocity = [3, 0, 0]", 0.4);
    under("error of the stop, m", (thrown[60].x - 9.0 / (2.0 * 0.4 * G)).abs(), 0.005);
}

/// Its middle segment is 67 mm long.
const DROPPED: &str = "frames = 45\n[[rope]]\npoints = [[-0.5, 0.1, 0], [0.5, 0.1, 0]]\nspacing = 0.067\ndamping = 2\n";

#[test]
fn a_rope_hangs_over_what_is_thinner_than_its_segments() {
    for (bar, least) in [
        ("[[collider]]\nshape = 'capsule'\na = [0, -0.005, -1]\nb = [0, -0.005, 1]\nradius = 0.005", 0.008),
        ("[[collider]]\nshape = 'box'\ncenter = [0, -0.05, 0]\nsize = [0.01, 0.1, 2]", 0.008),
        (
            "[[collider]]\nshape = 'mesh'\nmesh = 'builtin:cube'\nscale = [0.01, 0.1, 2]\ntranslate = [0, -0.05, 0]",
            0.008,
        ),
        ("[[rope]]\npoints = [[0, -0.01, -0.2], [0, -0.01, 0.2]]\npin = [0, 1]", 0.007),
    ] {
        let now = poses(&mut play(&format!("{DROPPED}{bar}"))).pop().unwrap();
        let crossing = now[2..16].windows(2).find(|ends| ends[0].x < 0.0 && ends[1].x >= 0.0).unwrap();
        let height = crossing[0].lerp(crossing[1], crossing[0].x / (crossing[0].x - crossing[1].x)).y;
        over(&format!("height over {bar}, m"), height, least);
        under("height, m", height, 0.025);
        under("height of its ends, m", now[0].y.max(now[1].y), -0.3);
    }
}

#[test]
fn a_cloth_hangs_still_from_a_rope_that_it_is_tied_to() {
    let mut playback = play(
        "frames = 150\n[[cloth]]\nname = 'cloth'\ngrid = { size = [0.4, 0.4], vertices = [9, 9] }\ntranslate = [0, 0.48, 0]\ndamping = 4
         [[rope]]\nname = 'rope'\npoints = [[0, 1, 0], [0, 0.5, 0]]\nspacing = 0.05\npin = [0]\ndamping = 4
         [[attachment]]\ncloths = ['cloth', 'rope']\nvertices = [[40, 1]]",
    );
    let (all, end) = (poses(&mut playback), pose_of(&mut playback, 1)[1]);
    under("move of the rope's end, m", end.distance(Vec3::Y * 0.5), 0.01);
    under("distance from the rope's surface, m", (all[150][40].distance(end) - 0.01).abs(), 0.002);
    under("speed, m/s", farthest(&all[149], &all[150]) / FRAME, 0.05);
}

#[test]
fn a_rope_is_drawn_as_a_tube_of_its_radius() {
    let (mut rig, shape) = (Rig::new(), line(&[Vec3::ZERO, Vec3::X], [0]));
    let rope = rig.add(&shape, |desc| desc.params.rope.radius = 0.03);
    rig.run(10);
    let now = rig.positions(rope);
    let errors = now[2..].iter().map(|&vertex| capsule_depth(vertex, now[0], now[1], [0.03; 2]).abs());
    under("error, m", largest(errors), 1e-3);
    over("depth of its axis in the faces, m", depth(now[0].midpoint(now[1]), &corners(shape.mesh(), &now)), 0.02);
}

#[test]
fn the_lines_and_points_of_an_obj_are_a_rope_that_bakes_as_such() {
    let folder = Folder::new();
    let points: String = (0..21).map(|point| format!("v {} 1 0\n", 0.05 * point as f32)).collect();
    let numbers: String = (1..=21).map(|number| format!(" {number}")).collect();
    folder.write("rope.obj", format!("{points}v 0 3 1\nl{numbers}\ng ball\np -1\n"));
    folder.write("a.toml", "frames = 12\nair_density = 0\n[[rope]]\nmesh = 'rope.obj'\npin = [0, 20]\ndamping = 0");
    for name in ["a.obj", "a.glb"] {
        folder.succeed(&format!("bake a.toml -o {name}"));
        assert_eq!(formats::MeshFile::open(&folder.path(name)).unwrap().segments.len(), 21);
    }
    let now = formats::MeshFile::open(&folder.path("a.obj")).unwrap().mesh.positions;
    under("move of the pins, m", farthest(&[now[0], now[20]], &[Vec3::Y, Vec3::X + Vec3::Y]), 1e-5);
    under("error of the point's fall, m", (3.0 - now[21].y - G * 0.02).abs(), 1e-3);
    assert!(folder.succeed("inspect rope.obj").contains("rope"));
    refused(Scene::parse("[[cloth]]\nmesh = 'rope.obj'", &folder.path("b.toml")), "make it a [[rope]]");
    refused(Scene::parse("[[rope]]\nmesh = 'builtin:disc'", &folder.path("b.toml")), "lines or points");
    refused(Scene::parse("[[rope]]\npoints = []", &folder.path("b.toml")), "one or more points");
}

#[test]
fn a_bare_skeleton_runs_as_bones() {
    let folder = Folder::new();
    folder.write("chain.gltf", bare_chain(21));
    folder.write(
        "a.toml",
        "frames = 180\n[[character]]\nfile = 'chain.gltf'\nbones = [{ roots = ['j0'], frequency = 0, damping = 5 }]",
    );
    folder.succeed("bake a.toml -o a.npy");
    let all = folder.npy("a.npy", 21);
    under("error at the start, m", farthest(&all[0], &straight(Vec3::ZERO, Vec3::X, 21)), 1e-4);
    under("error once it hangs, m", farthest(&all[180], &straight(Vec3::ZERO, Vec3::NEG_Y, 21)), 0.02);
}
