//! Parts of one sheet with a fabric, grain, thickness or rest scale of their own.

use std::fmt::Write;

use crate::rig::*;

/// A strip of squares, 1 m long and this many wide, with its lower half as a region.
fn strip(width: u32, grain: Option<f32>) -> ClothShape {
    let mut lower = Region::new(8 * width..16 * width);
    lower.grain = grain;
    let mesh = Mesh::patch([width + 1, 17], |uv| vec3(uv.x * width as f32 / 16.0, -uv.y, 0.0));
    cook_with(&mesh, |options| options.regions = vec![lower])
}

fn made_of(fabric: Fabric) -> RegionParams {
    let mut region = RegionParams::default();
    region.fabric = Some(fabric);
    region
}

/// How much the upper half of a strip stretches when it is held by its first row, and how much the lower, m.
fn extensions(rig: &mut Rig, cloth: ClothId) -> [f32; 2] {
    let row = rig.solver.shape(cloth).unwrap().particle_count() / 17;
    rig.solver.hold(cloth, 0, &PinSet::new(0..row as u32)).unwrap();
    rig.run(90);
    let now = rig.positions(cloth);
    let [middle, end] = [8, 16].map(|number| -centre(&now[number * row..][..row]).y);
    [middle - 0.5, end - middle - 0.5]
}

/// What Hooke's law gives for halves of these densities and stiffnesses.
fn in_series([upper, lower]: [[f32; 2]; 2]) -> [f32; 2] {
    [(lower[0] / 4.0 + upper[0] / 8.0) * G / upper[1], lower[0] / 8.0 * G / lower[1]]
}

#[track_caller]
fn assert_stretched(what: &str, measured: [f32; 2], expected: [f32; 2]) {
    under(&format!("error of {what}"), largest([0, 1].map(|half| (measured[half] / expected[half] - 1.0).abs())), 0.03);
}

#[test]
fn two_fabrics_in_series_stretch_as_their_sum() {
    let mut rig = Rig::vacuum();
    for model in [Model::Auto, Model::Links] {
        for halves in [[[0.2, 100.0], [0.3, 30.0]], [[0.1, 120.0], [0.6, 400.0]]] {
            let [upper, lower] = halves.map(|[density, stretch]| Fabric::new(density, stretch, 20.0, 1e-7));
            let cloth = rig.add(&strip(1, None), |ClothDesc { params, .. }| {
                (params.model, params.fabric, params.regions) = (model, upper, vec![made_of(lower)]);
                params.damping = 16.0;
            });
            assert_stretched(&format!("{model:?}"), extensions(&mut rig, cloth), in_series(halves));
            rig.solver.remove_cloth(cloth).unwrap();
        }
    }
}

#[test]
fn regions_and_sets_of_pins_work_on_every_route() {
    let halves = [[0.2, 100.0], [0.3, 60.0]];
    let [upper, lower] = halves.map(|[density, stretch]| Fabric::new(density, stretch, 20.0, 1e-7));
    for (schedule, method, width, frequency, iterations) in [
        (Schedule::Tuned, Method::GaussSeidel, 70, None, 1),
        (Schedule::PerColour, Method::GaussSeidel, 1, None, 1),
        // These carry no forces, and converge slowly.
        (Schedule::Tuned, Method::Jacobi, 1, Some(9600.0), 1),
        (Schedule::Tuned, Method::Projective, 1, Some(1200.0), 8),
    ] {
        let mut rig = Rig::on(&MODEST_GPU, schedule).with(|world| world.air_density = 0.0);
        let cloth = rig.add(&strip(width, None), |ClothDesc { params, .. }| {
            (params.method, params.fabric, params.regions) = (method, upper, vec![made_of(lower)]);
            (params.damping, params.tethers) = (16.0, false);
            (params.frequency, params.iterations) = (frequency, iterations);
        });
        assert_stretched(&format!("{schedule:?}, {method:?}"), extensions(&mut rig, cloth), in_series(halves));
    }
}

#[test]
fn a_region_has_its_own_grain_and_can_change_as_it_runs() {
    let (mut rig, mut fabric) = (Rig::vacuum(), Fabric::new(0.2, 100.0, 20.0, 1e-7));
    fabric.warp = 25.0;
    let cloth =
        rig.add(&strip(1, Some(90.0)), |ClothDesc { params, .. }| (params.fabric, params.damping) = (fabric, 16.0));
    assert_stretched("the turned yarns", extensions(&mut rig, cloth), in_series([[0.2, 100.0], [0.2, 25.0]]));
    rig.change(cloth, |params| params.regions = vec![made_of(Fabric::new(0.5, 80.0, 20.0, 1e-7))]);
    assert_stretched("the new fabric", extensions(&mut rig, cloth), in_series([[0.2, 100.0], [0.5, 80.0]]));
}

#[test]
fn a_thick_region_lies_higher_and_a_shrunk_one_is_shorter() {
    let all = poses(&mut play(
        "frames = 40\n[[cloth]]\ngrid = { size = [1.2, 0.05], vertices = [25, 2] }\ntranslate = [0, 0.03, 0]\ndamping = 5
         regions = [{ box = [[0.2, -1, -1], [1, 1, 1]], thickness = 0.02 }, { box = [[-1, -1, -1], [-0.2, 1, 1]], name = 'short' }]
         keys = [{ time = 0 }, { time = 0.5, ease = 'smooth', regions.short.rest_scale = 0.7 }]
         [[collider]]\nshape = 'plane'\nfriction = 0",
    ));
    let now = &all[40];
    under("error of the usual gap, m", (now[10].y - 0.004).abs(), 5e-4);
    under("error of the region's, m", (now[22].y - 0.02).abs(), 5e-4);
    under("error of the shrunk length, m", (now[1].distance(now[6]) - 0.7 * 0.25).abs(), 0.005);
}

/// Two squares side by side, each of one face.
const HALVES: &str = "v 0 0 0\nv 1 0 0\nv 2 0 0\nv 0 0 1\nv 1 0 1\nv 2 0 1\ng left\nusemtl plain\nf 1 4 5 2\ng right\nusemtl heavy\nf 2 5 6 3\n";

#[test]
fn each_way_to_name_a_region_picks_the_same_faces() {
    let folder = Folder::new();
    folder.write("halves.obj", HALVES);
    let ways = [
        "group = 'right'",
        "material = 'heavy'",
        "box = [[1, -1, -1], [2, 1, 1]]",
        "map = [0, 0, 1, 0, 0, 1]",
        "map = { group = 'left', range = [2, 0] }",
    ];
    let mut text = "frames = 30\ngravity = [0, 0, 0]\n".to_string();
    for way in ways {
        let keys = "mesh = 'halves.obj'\ncollides_with = []\nself_collision = false\ndamping = 20";
        writeln!(text, "[[cloth]]\n{keys}\nregions = [{{ {way}, rest_scale = 0.8 }}]").unwrap();
    }
    folder.write("a.toml", text);
    folder.succeed("bake a.toml -o a.npy");
    let last = folder.npy("a.npy", 6 * ways.len()).pop().unwrap();
    under("error of the region's far side, m", (last[2].distance(last[5]) - 0.8).abs(), 0.03);
    under("error of the other's, m", (last[0].distance(last[3]) - 1.0).abs(), 0.03);
    last.chunks(6).for_each(|own| assert_eq!(own, &last[..6]));
}

#[test]
fn a_primitive_of_a_gltf_is_a_region() {
    let folder = Folder::new();
    let file = fixture("two-primitives.gltf");
    folder.write(
        "a.toml",
        format!("frames = 30\ngravity = [0, 0, 0]\n[[cloth]]\nmesh = {file:?}\ndamping = 20\nregions = [{{ primitive = 1, rest_scale = 0.9 }}]"),
    );
    folder.succeed("bake a.toml -o a.obj");
    let [rest, now] = [file, folder.path("a.obj")].map(|path| formats::MeshFile::open(&path).unwrap().mesh);
    let area = |mesh: &Mesh, triangle: usize| {
        let [a, b, c] = corners(mesh, &mesh.positions)[triangle];
        (b - a).cross(c - a).length()
    };
    let [first, last] = [0, rest.triangles().len() - 1].map(|triangle| area(&now, triangle) / area(&rest, triangle));
    over("area of the first", first, 0.92);
    under("area of the second", last, 0.88);
}

#[test]
fn a_region_is_drawn_in_its_own_colour() {
    let folder = Folder::new();
    folder.write("halves.obj", HALVES);
    folder.write(
        "a.toml",
        "frames = 0\nground = false\n[[cloth]]\nmesh = 'halves.obj'\ncolor = [0, 0, 1]
         regions = [{ group = 'right', color = [1, 0, 0] }]\n[camera]\neye = [1, 2, 0.6]\ntarget = [1, 0, 0.5]",
    );
    folder.succeed("render a.toml --size 64x64 -o a.png");
    let picture = image::open(folder.path("a.png")).unwrap().to_rgb8();
    let [left, right] = [16, 48].map(|x| picture.get_pixel(x, 32).0);
    assert!(left[2] / 2 > left[0] && right[0] / 2 > right[2], "{left:?}, {right:?}");
}

#[test]
fn wrong_regions_are_refused_with_the_cause() {
    let parse = |regions: &str| {
        Scene::parse(&format!("[[cloth]]\nmesh = 'builtin:trousers'\nregions = [{regions}]"), "a.toml".as_ref())
    };
    refused(parse("{ group = 'waistbnd' }"), "waistband");
    refused(parse("{ material = 'felt' }"), "no material `felt`");
    refused(parse("{ box = [[5, 5, 5], [6, 6, 6]] }"), "holds no element");
    refused(parse("{ group = 'legs', rest_scale = 0 }"), "rest_scale");
    refused(parse("{ group = 'legs', stiffness = 1 }"), "unknown key `stiffness`");
    let mut options = CookOptions::default();
    options.regions = vec![Region::new([9])];
    refused(ClothShape::cook(&Mesh::grid(Vec2::ONE, [2; 2]), &options), "9");
}

/// The least height of the trousers' rim, in the last stride of a run.
fn rim_after_a_run(rest_scale: f32, seconds: f32) -> f32 {
    let (colliders, self_collision) = sized(("capsules", false), ("mesh", true));
    let mut playback = play(&format!(
        "frames = {}\n[[character]]\nname = 'runner'\nfile = 'builtin:figure'\nanimation = 'Run'\ncolliders = '{colliders}'
         [[cloth]]\nmesh = 'builtin:trousers'\ncharacter = 'runner'\nself_collision = {self_collision}
         regions = [{{ group = 'waistband', rest_scale = {rest_scale} }}]",
        (seconds / FRAME) as u32
    ));
    smallest(poses(&mut playback).iter().rev().take(44).map(|pose| centre(&pose[..21]).y))
}

#[test]
fn an_elastic_waistband_holds_trousers_up_through_a_run() {
    // The hips are widest 0.9 m up, when the figure is at its lowest.
    over("height of the rim, m", rim_after_a_run(0.85, sized(2.5, 10.0)), 0.92);
    under("height of a slack rim, m", rim_after_a_run(1.0, 2.5), 0.9);
}

#[test]
#[ignore = "needs DRAPERY_SAMPLES"]
fn an_elastic_waist_grips_a_pole_in_every_model() {
    let path = sample("garments/mh_long_skirt.obj");
    let mesh = formats::MeshFile::open(&path).unwrap().mesh;
    let is_high = |face: &Face| face.corners().iter().map(|&at| mesh.positions[at as usize].y - 1.0).sum::<f32>() > 0.0;
    let scales = Vec::from_iter(mesh.faces.iter().map(|face| if is_high(face) { 0.6 } else { 1.0 }));
    let region =
        |model| format!("model = '{model}'\nregions = [{{ box = [[-1, 0.1, -1], [1, 1, 1]], rest_scale = 0.6 }}]");
    let waists = [region("woven"), region("stretch"), region("links"), format!("elements.rest_scale = {scales:?}")];
    let cloths = waists.map(|waist| {
        let self_collision = sized(false, true);
        format!(
            "[[cloth]]\nmesh = {path:?}\nscale = 0.1\ncollides_with = []\nself_collision = {self_collision}\n{waist}\n"
        )
    });
    let pole = "[[collider]]\nshape = 'capsule'\na = [0, -2, 0.03]\nb = [0, 1, 0.03]\nradius = 0.1\n";
    let mut playback = play(&(pole.to_string() + &cloths.concat()));
    let mut tops_after = |frames: u32| {
        (0..frames).for_each(|_| _ = advance(&mut playback, FRAME.into()));
        [0, 1, 2, 3].map(|cloth| largest(pose_of(&mut playback, cloth).iter().map(|at| at.y)))
    };
    let [gripped, later] = [tops_after(20), tops_after(sized(40, 240))];
    over("height at which they grip, m", smallest(gripped), 0.14);
    under("slip, m", largest([0, 1, 2, 3].map(|cloth| gripped[cloth] - later[cloth])), 0.005);
}

#[test]
#[ignore = "needs DRAPERY_SAMPLES"]
fn the_panels_of_a_belt_are_regions_and_stay_groups() {
    let folder = Folder::new();
    folder.write(
        "a.toml",
        format!(
            "frames = 1\n[[cloth]]\npattern = {:?}\nedge_length = 0.05\ntranslate = [0, 1.15, 0]\nself_collision = false
             regions = [{{ panel = ['wb_front', 'wb_back'], fabric = 'leather' }}]\nmass = {{ group = 'wb_back', range = [1, 2] }}
             [[collider]]\nshape = 'capsule'\na = [0, 0.5, 0]\nb = [0, 1.4, 0]\nradius = 0.1",
            sample("patterns/wb_dress_sleeveless.json")
        ),
    );
    folder.succeed("bake a.toml -o a.obj");
    let file = formats::MeshFile::open(&folder.path("a.obj")).unwrap();
    let heights = file.select(&["wb_front", "wb_back"]).unwrap().mesh.positions.into_iter().map(|at| at.y);
    let heights = Vec::from_iter(heights);
    under("height of the belt, m", largest(heights.clone()) - smallest(heights), 0.2);
}
