//! The renderer's pixels, and fog against its formula.

use std::sync::Arc;

use drapery::render::*;

use crate::looks::{difference, picture, renderer, still};
use crate::rig::*;

fn linear(srgb: Vec3) -> Vec3 {
    srgb.map(|part| if part <= 0.04045 { part / 12.92 } else { ((part + 0.055) / 1.055).powf(2.4) })
}

fn srgb(linear: Vec3) -> Vec3 {
    linear.map(|part| if part <= 0.003_130_8 { part * 12.92 } else { 1.055 * part.powf(1.0 / 2.4) - 0.055 })
}

#[test]
fn pixels_match_the_formula_for_every_measure_curve_and_stage() {
    let mut renderer = renderer();
    // A slope that fills the picture, so that height varies too.
    let (normal, slope) = (
        vec3(0.0, 1.0, 0.5).normalize(),
        Mesh::patch([260; 2], |uv| vec3(4.4 * uv.x - 2.2, 0.8 - 1.6 * uv.y, 3.2 * uv.y - 1.6)),
    );
    let model = renderer.model(&slope, &[(0, Material::new(vec3(0.3, 0.1, 0.05), 0.0))]).unwrap();
    let (draws, mut view) =
        ([Draw::rigid(&model, Mat4::IDENTITY)], View::new(Camera::new(vec3(0.0, 2.0, 3.0), Vec3::ZERO)));
    let (clear, camera) = (picture(&mut renderer, &view, &draws), view.camera);
    let point = vec3(1.0, 0.5, 0.0);
    let exponential = |x: f32| (1.0 - (-3.0 * x).exp()) / (1.0 - (-3f32).exp());
    type Formula<'a> = &'a dyn Fn(f32) -> f32;
    let curves: [(FogCurve, Option<u32>, &[f32], Formula); 6] = [
        (FogCurve::Linear, None, &[], &|x| x),
        (FogCurve::Exponential, None, &[], &exponential),
        (FogCurve::Polynomial, None, &[], &exponential),
        (FogCurve::Polynomial, Some(3), &[], &|x| x - 1.5 * x * x + 1.5 * x * x * x),
        (FogCurve::Table, None, &[], &exponential),
        (FogCurve::Table, None, &[0.0, 0.2, 1.0], &|x| (0.4 * x).max(1.6 * x - 0.6)),
    ];
    for (measure, start, end) in
        [(FogMeasure::Depth, 2.9, 4.6), (FogMeasure::Height, 0.8, -0.4), (FogMeasure::Point(point), 0.3, 2.5)]
    {
        for ((curve, degree, table, formula), stage) in curves
            .into_iter()
            .flat_map(|curve| [FogStage::Vertex, FogStage::Fragment, FogStage::Post].map(|stage| (curve, stage)))
        {
            let mut fog = Fog::default();
            (fog.measure, fog.start, fog.end, fog.curve, fog.degree, fog.table, fog.stage) =
                (measure, start, end, curve, degree, table.into(), stage);
            view.fog = Some(fog.clone());
            let error = |(index, found): (usize, &Vec3)| {
                let ray = camera
                    .ray(Vec2::new((index % 192) as f32 + 0.5, (index / 192) as f32 + 0.5), Vec2::new(192.0, 128.0));
                let at = camera.eye - ray * camera.eye.dot(normal) / ray.dot(normal);
                let d = match measure {
                    FogMeasure::Depth => (camera.eye - at).dot(camera.eye.normalize()),
                    FogMeasure::Height => at.y,
                    _ => at.distance(point),
                };
                let x = (d - start) / (end - start);
                let expected = srgb(linear(clear[index]).lerp(fog.color, formula(x.clamp(0.0, 1.0))));
                (expected - *found).abs().max_element() * 255.0
            };
            under(
                &format!("{measure:?} {curve:?} {stage:?}, /255"),
                largest(picture(&mut renderer, &view, &draws).iter().enumerate().map(error)),
                2.0,
            );
        }
    }
}

#[test]
fn cloth_is_textured_lit_on_both_sides_and_casts_a_shadow() {
    let (mut renderer, mut rig, shape) = (renderer(), Rig::new(), loose(1.0, 4));
    let mut material = Material::new(Vec3::ONE, 1.0);
    material.picture = Some(Arc::new(
        Picture::new([4, 1], vec![[255, 0, 0, 255], [255, 0, 0, 255], [0, 0, 255, 255], [0, 0, 255, 255]]).unwrap(),
    ));
    let model = renderer.model(shape.mesh(), &[(0, material)]).unwrap();
    let cloths = [0.0, std::f32::consts::PI]
        .map(|turn| rig.add(&shape, |desc| desc.transform.rotation = Quat::from_rotation_x(turn)));
    rig.step(0.0);
    let mut view = View::new(Camera::new(vec3(0.0, 3.0, 1.0), Vec3::ZERO));
    view.ground = Some(-0.5);
    let [front, back] =
        cloths.map(|cloth| picture(&mut renderer, &view, &[Draw::cloth(&model, rig.solver.vertices(cloth).unwrap())]));
    let (left, right) = (front[64 * 192 + 80], front[64 * 192 + 112]);
    assert!(left.x > 0.6 && left.z < 0.3 && right.z > 0.6 && right.x < 0.3, "{left} {right}");
    under("difference between the sides", left.distance(back[64 * 192 + 80]), 0.02);
    let bare = picture(&mut renderer, &view, &[]);
    over(
        "shadowed pixels",
        front.iter().zip(&bare).filter(|(with, without)| with.cmplt(**without * 0.7).all()).count() as f32,
        400.0,
    );
}

const YARD: &str = "ground = 0\n[camera]\neye = [0, 1.2, 5]\ntarget = [0, 1, 0]
[[cloth]]\ngrid = { vertices = [2, 2] }\nrotate = [90, 0, 0]\ntranslate = [-1.5, 0.7, 0]
[[collider]]\nshape = 'box'\ncenter = [1.5, 1, -4]\nsize = [0.3, 2, 16]\n";
const MIST: &str = "measure = 'height'\nstart = 0.8\nend = 0\ncurve = 'exponential'\n";

#[test]
fn low_mist_is_right_on_coarse_shapes_and_leaves_no_line_at_the_horizon() {
    let [usual, exact, post] =
        ["", "stage = 'fragment'", "stage = 'post'"].map(|stage| still(&format!("{YARD}[fog]\n{MIST}{stage}")));
    under("error at the default stage, /255", difference(&usual, &exact), 2.0);
    for picture in [usual, post] {
        let column: Vec<Vec3> = picture.iter().copied().skip(96).step_by(192).collect();
        under("step between rows, /255", difference(&column, &column[1..]), 10.0);
        over("contrast of sky and mist", column[127].x - column[0].x, 0.4);
    }
}

#[test]
fn fogs_lie_over_each_other_and_mist_can_thin_towards_the_eye() {
    let (mist, haze) = (still(&format!("{YARD}[fog]\n{MIST}")), "start = 0\nend = 10\ncolor = [0.6, 0.1, 0.1]");
    let mut playback = play(&format!("{YARD}[[fog]]\n{MIST}[[fog]]\n{haze}"));
    let camera = playback.view(&[]).camera;
    let (clear, both) = (still(YARD), still(&format!("{YARD}[[fog]]\n{MIST}[[fog]]\n{haze}")));
    let (thin, mist_color) = (still(&format!("{YARD}[fog]\n{MIST}visibility = 30")), Fog::default().color);
    for row in [90, 105, 120] {
        let (ray, at) = (camera.ray(Vec2::new(96.5, row as f32 + 0.5), Vec2::new(192.0, 128.0)), 192 * row + 96);
        let depth = camera.eye.y / -ray.y * ray.dot((camera.target - camera.eye).normalize());
        let hazy = srgb(linear(mist[at]).lerp(vec3(0.6, 0.1, 0.1), (depth / 10.0).min(1.0)));
        under("error of two fogs, /255", difference(&[hazy], &[both[at]]), 2.0);
        let thinned = srgb(linear(clear[at]).lerp(mist_color, 1.0 - (-depth / 10.0).exp()));
        under("error of thin mist, /255", difference(&[thinned], &[thin[at]]), 2.0);
    }
    playback.set(scene::Section::Fog, "start", &scene::Setting::Number(0.5)).unwrap();
    assert_eq!((playback.fog().unwrap().start, playback.more_fog()[0].end), (0.5, 10.0));
    let staged = format!("{YARD}[[fog]]\n[[fog]]\nstage = 'vertex'");
    refused(Scene::parse(&staged, "s.toml".as_ref()), "in every fog but the first");
}

#[test]
fn colliders_on_joints_are_drawn_only_if_asked_for_and_others_unless_hidden() {
    let man = "[camera]\neye = [0, 1, 4]\ntarget = [0, 1, 0]\n[[character]]\nname = 'man'\nfile = 'builtin:figure'
        colliders = 'none'\n[[cloth]]\ngrid = { vertices = [2, 2] }\n";
    let spheres = |keys: &str| {
        let sphere =
            |y| format!("[[collider]]\nshape = 'sphere'\nname = '{y}'\ncenter = [0, {y}, 0]\nradius = 0.3\n{keys}\n");
        format!("{man}{}{}[[collider]]\nshape = 'pair'\nspheres = ['0', '1']\n", sphere(0), sphere(1))
    };
    let table = |keys: &str| format!("{man}[[collider]]\nshape = 'mesh'\nmesh = 'builtin:table'\n{keys}");
    let (bare, joint) = (still(man), "character = 'man'\njoint = 'Hips'");
    for hidden in [spheres(joint), spheres("visible = false"), table("visible = false")] {
        assert!(
            still(&hidden) == bare && !play(&hidden).overlay(scene::Overlay::Colliders, &[]).is_empty(),
            "{hidden}"
        );
    }
    for drawn in [spheres(&format!("{joint}\nvisible = true")), spheres(""), table("")] {
        over("change of the picture, /255", difference(&still(&drawn), &bare), 30.0);
    }
}
