//! How the renderer shades fabrics, shadows and folds, and how it draws a glTF's textures and a crowd.

use std::sync::Arc;

use drapery::render::*;
use drapery::scene::{Overlay, Section, Setting};

use crate::rig::*;

pub const SIZE: [u32; 2] = [192, 128];

pub fn picture(renderer: &mut Renderer, view: &View, draws: &[Draw]) -> Vec<Vec3> {
    colors(&GPU.submit(|encoder| renderer.picture(encoder, SIZE, view, draws)).0.unwrap().wait().unwrap().unwrap())
}

/// A scene at its start.
pub fn still(text: &str) -> Vec<Vec3> {
    let mut playback = play(text);
    advance(&mut playback, 0.0);
    let mut stage = scene::Stage::new(&playback, &GPU.device, &GPU.queue, Renderer::PICTURE_FORMAT).unwrap();
    let readback = GPU.submit(|encoder| stage.picture(encoder, SIZE, &playback, &playback.view(&[]))).0;
    colors(&readback.unwrap().wait().unwrap().unwrap())
}

/// In 8-bit levels.
pub fn difference(a: &[Vec3], b: &[Vec3]) -> f32 {
    largest(a.iter().zip(b).map(|(a, b)| (a - b).abs().max_element() * 255.0))
}

pub fn colors(picture: &Picture) -> Vec<Vec3> {
    picture.pixels().iter().map(|pixel| vec3(pixel[0].into(), pixel[1].into(), pixel[2].into()) / 255.0).collect()
}

pub fn renderer() -> Renderer {
    Renderer::new(&GPU.device, &GPU.queue, Renderer::PICTURE_FORMAT)
}

fn mean(pixels: impl IntoIterator<Item = Vec3>) -> f32 {
    let all = Vec::from_iter(pixels.into_iter().map(|pixel| pixel.element_sum() / 3.0));
    all.iter().sum::<f32>() / all.len() as f32
}

/// Fills the picture, and faces the camera but for folds as deep as `folds`.
fn wall(folds: f32) -> Mesh {
    Mesh::patch([121, 2], |uv| vec3(0.3 * uv.x - 0.15, 0.1 - 0.2 * uv.y, folds * (20.0 * uv.x).sin()))
}

fn close_up(renderer: &mut Renderer, mesh: &Mesh, material: Material) -> Vec<Vec3> {
    let model = renderer.model(mesh, &[(0, material)]).unwrap();
    picture(renderer, &View::new(Camera::new(Vec3::Z * 0.22, Vec3::ZERO)), &[Draw::rigid(&model, Mat4::IDENTITY)])
}

#[test]
fn silk_denim_and_leather_of_one_colour_are_told_apart() {
    let (mut renderer, blue) = (renderer(), vec3(0.02, 0.05, 0.2));
    assert!(Fabric::PRESETS.iter().all(|preset| Material::fabric(preset.0, blue).is_some()));
    let [silk, denim, leather] = ["silk", "denim", "leather"]
        .map(|name| close_up(&mut renderer, &wall(0.012), Material::fabric(name, blue).unwrap()));
    let weave = |pixels: &[Vec3]| mean(pixels.iter().zip(&pixels[SIZE[0] as usize..]).map(|(a, b)| (a - b).abs()));
    let gloss = |pixels: &[Vec3]| {
        // The folds are upright, so a column's mean has none of the weave.
        let column = |x: usize| mean(pixels[x..].iter().step_by(SIZE[0] as usize).map(|own| Vec3::splat(own.z)));
        let columns = Vec::from_iter((0..SIZE[0] as usize).map(column));
        largest(columns.clone()) - smallest(columns)
    };
    let brightest = |pixels: &[Vec3]| *pixels.iter().max_by(|a, b| a.z.total_cmp(&b.z)).unwrap();
    over("denim's weave over silk's", weave(&denim) / weave(&silk), 4.0);
    over("leather's grain over silk's", weave(&leather) / weave(&silk), 3.0);
    over("silk's gloss over denim's", gloss(&silk) / gloss(&denim), 1.3);
    let whiteness = |pixels: &[Vec3]| brightest(pixels).x / brightest(pixels).z;
    over("how much whiter leather's highlight is than silk's", whiteness(&leather) - whiteness(&silk), 0.08);
}

#[test]
fn a_scene_draws_each_fabric_and_region_in_its_own_look_even_after_an_edit() {
    let scene = |keys: &str| {
        format!("[[cloth]]\ngrid = {{ vertices = [5, 5] }}\ncolor = [0.1, 0.1, 0.4]\nself_collision = false\n{keys}")
    };
    let [cotton, silk] = ["", "fabric = { preset = 'silk', density = 0.3 }"].map(|keys| still(&scene(keys)));
    over("levels between cotton and silk", difference(&cotton, &silk), 15.0);
    assert_eq!(still(&scene("regions = [{ box = [[-1, -1, -1], [1, 1, 1]], fabric = 'silk' }]")), silk);
    let mut playback = play(&scene(""));
    let mut stage = scene::Stage::new(&playback, &GPU.device, &GPU.queue, Renderer::PICTURE_FORMAT).unwrap();
    playback.set(Section::Cloth(0), "fabric", &Setting::Name("silk".into())).unwrap();
    advance(&mut playback, 0.0);
    let readback = GPU.submit(|encoder| stage.picture(encoder, SIZE, &playback, &playback.view(&[]))).0;
    assert_eq!(colors(&readback.unwrap().wait().unwrap().unwrap()), silk);
}

#[test]
fn light_comes_through_thin_cloth_and_folds_are_dark() {
    let (mut renderer, mut material) = (renderer(), Material::new(Vec3::splat(0.3), 0.0));
    material.roughness = 1.0;
    let opaque = close_up(&mut renderer, &wall(0.0), material.clone());
    under(
        "levels of acne on a plain wall",
        255.0 * (mean(opaque.clone()) - smallest(opaque.iter().map(|own| mean([*own])))),
        6.0,
    );
    // With the same normals, only the depth of a groove can darken it.
    let mut grooved = Mesh::patch([121, 2], |uv| {
        vec3(0.3 * uv.x - 0.15, 0.1 - 0.2 * uv.y, -0.004 * f32::from((uv.x - 0.5).abs() < 0.02))
    });
    grooved.normals = vec![Vec3::Z; grooved.positions.len()];
    let lit_side = 64 * SIZE[0] as usize + 100;
    let folded = close_up(&mut renderer, &grooved, material.clone());
    over("levels by which the fold's sunlit side is darker", 255.0 * mean([opaque[lit_side] - folded[lit_side]]), 4.0);
    material.translucency = 1.0;
    over(
        "levels of light from behind",
        255.0 * (mean(close_up(&mut renderer, &wall(0.0), material)) - mean(opaque)),
        10.0,
    );
}

#[test]
fn a_shadow_is_softer_the_farther_it_falls() {
    let mut renderer = renderer();
    let material = [(0, Material::new(Vec3::splat(0.3), 0.0))];
    let mut half_lit = |height: f32| {
        // The light is over the viewer's left shoulder, so this puts the edge of the shadow in the middle.
        let edge = -height * 0.65 / 0.85;
        let roof = Mesh::patch([2, 2], |uv| vec3(edge - uv.x, height, 4.0 * uv.y - 2.0));
        let [floor, roof] =
            [Mesh::grid(Vec2::splat(4.0), [2, 2]), roof].map(|mesh| renderer.model(&mesh, &material).unwrap());
        let view = View::new(Camera::new(vec3(0.0, 1.0, 0.01), Vec3::ZERO));
        let pixels = picture(&mut renderer, &view, &[&floor, &roof].map(|model| Draw::rigid(model, Mat4::IDENTITY)));
        let row = Vec::from_iter(pixels[64 * SIZE[0] as usize..][86..110].iter().map(|pixel| mean([*pixel])));
        let (dark, light) = (row[0], row[row.len() - 1]);
        over("the shadow's depth", light - dark, 0.15);
        row.iter().filter(|&&own| (0.1..0.9).contains(&((own - dark) / (light - dark)))).count() as f32
    };
    let (near, far) = (half_lit(0.1), half_lit(0.6));
    over("pixels by which the far penumbra is wider", far - near, 2.0);
}

#[test]
fn a_normal_map_shades_as_the_slope_that_it_stands_for() {
    let (mut renderer, plain) = (renderer(), Material::new(Vec3::splat(0.3), 0.0));
    for pixel in [[204, 128, 230, 255], [128, 204, 230, 255]] {
        let mut sloped = wall(0.0);
        let normal = (vec3(pixel[0].into(), pixel[1].into(), pixel[2].into()) / 127.5 - 1.0).normalize();
        sloped.transform(Mat4::from_quat(Quat::from_rotation_arc(Vec3::Z, normal)));
        let mut mapped = plain.clone();
        mapped.normal_map = Some(Arc::new(Picture::new([1, 1], vec![pixel]).unwrap()));
        let pictures = [(sloped, plain.clone()), (wall(0.0), mapped), (wall(0.0), plain.clone())];
        let [sloped, mapped, flat] =
            pictures.map(|(mesh, material)| mean([close_up(&mut renderer, &mesh, material)[64 * 192 + 96]]));
        under("the map's error, of the slope's effect", ((mapped - sloped) / (flat - sloped)).abs(), 0.2);
    }
}

#[test]
fn each_texture_of_a_gltf_is_drawn() {
    let folder = Folder::new();
    image::save_buffer(folder.path("a.png"), &[30, 60, 200, 40], 1, 1, image::ColorType::Rgba8).unwrap();
    let corners = [0.0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 1.0, 0.0, 0.0];
    folder.write("a.bin", bytemuck::cast_slice(&corners));
    let drawn = |material: &str| {
        let path = folder.write(
            "a.gltf",
            format!(
                r#"{{"asset": {{"version": "2.0"}}, "nodes": [{{"mesh": 0}}],
            "scenes": [{{"nodes": [0]}}], "buffers": [{{"uri": "a.bin", "byteLength": 60}}],
            "bufferViews": [{{"buffer": 0, "byteLength": 60}}],
            "accessors": [{{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}},
                {{"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 3, "type": "VEC2"}}],
            "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0, "TEXCOORD_0": 1}}, "material": 0}}]}}],
            "images": [{{"uri": "a.png"}}], "textures": [{{"source": 0}}], "materials": [{{{material}}}]}}"#
            ),
        );
        still(&format!("ground = false\n[[cloth]]\nmesh = {path:?}\nself_collision = false"))
    };
    let (plain, texture) = (drawn(""), r#"{"index": 0}"#);
    let colored = format!(r#""pbrMetallicRoughness": {{"baseColorTexture": {texture}}}"#);
    for material in [
        colored.clone(),
        format!(r#""normalTexture": {texture}"#),
        format!(r#""occlusionTexture": {texture}"#),
        format!(r#""emissiveFactor": [1, 1, 1], "emissiveTexture": {texture}"#),
        format!(r#""pbrMetallicRoughness": {{"metallicRoughnessTexture": {texture}}}"#),
    ] {
        over(&material, difference(&plain, &drawn(&material)), 4.0);
    }
    let masked = drawn(&format!(r#"{colored}, "alphaMode": "MASK""#));
    assert!(masked.iter().all(|pixel| *pixel == masked[0]));
}

#[test]
fn a_crowd_is_simulated_and_drawn_in_its_colours_and_leaves_its_leader_alone() {
    let text = |crowd: &str| {
        format!("ground = false\n[[character]]\nname = 'a'\nfile = 'builtin:figure'\nanimation = 'Run'\ncolliders = 'capsules'\n{crowd}
            [[cloth]]\nmesh = 'builtin:coarse-skirt'\ncharacter = 'a'\npin = {{ top = 0 }}\nmodel = 'links'
            self_collision = false\ncolor = [0.5, 0, 0]\n[camera]\neye = [0, 2, 6]\ntarget = [0, 1, 0]\nfollow = 'a'")
    };
    let [mut alone, mut crowd] = ["", "crowd = { count = 5, colors = [[0, 0.5, 0]] }"].map(|own| play(&text(own)));
    under("the leader's change, m", farthest(&advance(&mut alone, 0.3), &advance(&mut crowd, 0.3)), 1e-4);
    let mut stage = scene::Stage::new(&crowd, &GPU.device, &GPU.queue, Renderer::PICTURE_FORMAT).unwrap();
    let readback = GPU.submit(|encoder| stage.picture(encoder, SIZE, &crowd, &crowd.view(&[]))).0;
    let pixels = colors(&readback.unwrap().wait().unwrap().unwrap());
    let [red, green] =
        [0, 1].map(|part| pixels.iter().filter(|own| own[part] > 1.5 * own[1 - part] + 0.05).count() as f32);
    assert!(red > 50.0 && (2.0 * red..4.5 * red).contains(&green), "{red} red pixels, and {green} green");
    assert!(scene::Bake::default().check(crowd.scene()).unwrap()[0].contains("leaves out the `crowd`"));
    refused(Scene::parse(&text("crowd = { count = 1e6 }"), "s.toml".as_ref()), "from 1 to 10000");
}

#[test]
fn the_penetration_overlay_marks_what_is_inside_or_crossed_and_nothing_else() {
    let marks = |more: &str| {
        let mut playback =
            play(&format!("[[cloth]]\ngrid = {{ vertices = [3, 3] }}\nmax_distance = 0\ncollides_with = []\n{more}"));
        advance(&mut playback, 0.0);
        let cloths =
            Vec::from_iter(playback.cloths().to_vec().into_iter().map(|id| read(&GPU, playback.solver_mut(), id)));
        playback.overlay(Overlay::Penetration, &cloths).len()
    };
    assert_eq!(marks("[[collider]]\nshape = 'sphere'\nradius = 0.1\ncenter = [0, -0.2, 0]"), 0);
    // One cross, on the middle vertex.
    assert_eq!(marks("[[collider]]\nshape = 'sphere'\nradius = 0.1\ncenter = [0, -0.05, 0]"), 3);
    // Its two upright sides.
    let upright =
        "[[cloth]]\ngrid = { size = [0.1, 0.1], vertices = [2, 2] }\nrotate = [90, 0, 0]\ntranslate = [0.1, 0, 0.3]";
    assert_eq!(marks(&format!("{upright}\nmax_distance = 0\ncollides_with = []")), 2);
}
