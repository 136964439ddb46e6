//! With only a fabric set, cloth drapes and bends as that fabric does.

use std::f32::consts::{PI, TAU};

use crate::fabric::elastica;
use crate::rig::*;

/// Metres, of the Cusick test: the sample's radius and the table's.
const SAMPLE: f32 = 0.15;
const TABLE: f32 = 0.09;

/// The sample's overhang, and a row of faces on the table. Edges follow the table's rim, as the cloth bends there.
fn disc(edge: f32, is_irregular: bool) -> Mesh {
    let counts =
        [TAU * TABLE.midpoint(SAMPLE) + edge, SAMPLE - TABLE + 2.0 * edge].map(|span| (span / edge).round() as u32);
    let place = |uv: Vec2| {
        let radius = TABLE - edge + uv.y * (SAMPLE - TABLE + edge);
        let radius = if (radius - TABLE).abs() < 0.3 * edge { TABLE } else { radius };
        Quat::from_rotation_y(TAU * uv.x.fract()) * Vec3::X * radius
    };
    let mut mesh = if is_irregular { irregular(counts, 1, place) } else { Mesh::patch(counts, place) };
    // The yarns run straight across it.
    mesh.uvs.clear();
    mesh
}

/// Seen from above, m².
fn shadow(triangles: &[[Vec3; 3]]) -> f32 {
    const RAYS: usize = 720;
    let mut radii = [0f32; RAYS];
    for (a, b) in triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]) {
        for point in (0..=32).map(|step| a.lerp(b, step as f32 / 32.0).with_y(0.0)) {
            let ray = &mut radii[((point.z.atan2(point.x) + PI) / TAU * RAYS as f32) as usize % RAYS];
            *ray = ray.max(point.length());
        }
    }
    radii.iter().map(|radius| PI * radius * radius / RAYS as f32).sum()
}

fn drape_coefficient(fabric: Fabric, mesh: &Mesh) -> f32 {
    let pins = (0..mesh.positions.len() as u32).filter(|&at| mesh.positions[at as usize].length() <= TABLE + 1e-6);
    let mut rig = Rig::new();
    let cloth = rig.add(&cook(mesh, pins), |desc| desc.params.fabric = fabric);
    rig.run(150);
    let [flat, draped] =
        [&mesh.positions, &rig.positions(cloth)].map(|pose| shadow(&corners(mesh, pose)) - PI * TABLE * TABLE);
    draped / flat
}

#[test]
fn the_cusick_test_puts_each_fabric_in_its_measured_band() {
    let bands =
        [("silk", Fabric::SILK, 0.2, 0.4), ("cotton", Fabric::COTTON, 0.6, 0.76), ("denim", Fabric::DENIM, 0.7, 0.9)];
    let mut outside = Vec::new();
    for (name, fabric, low, high) in bands {
        for is_irregular in [false, true] {
            let edges = sized(&[0.01][..], &[0.01, 0.005]).iter();
            let all: Vec<f32> = edges.map(|&edge| drape_coefficient(fabric, &disc(edge, is_irregular))).collect();
            println!("{name}, irregular {is_irregular}: {all:?}");
            let spread = largest(all.iter().copied()) - smallest(all.iter().copied());
            outside.extend((spread >= 0.08 || all.iter().any(|own| !(low..high).contains(own))).then_some((name, all)));
        }
    }
    assert_eq!(outside, []);
}

/// The tip's reach and drop, for a strip that is clamped by two rows.
fn cantilever(length: f32, segments: u32, keys: &str, seconds: f64) -> Vec2 {
    let edge = length / segments as f32;
    let mut playback = play(&format!(
        "[[cloth]]\ngrid = {{ size = [{}, {}], vertices = [3, {}] }}\npin = [0, 1, 2, 3, 4, 5]\n{keys}",
        2.0 * edge,
        length + edge,
        segments + 2
    ));
    let strip = advance(&mut playback, seconds);
    let tip = centre(&strip[strip.len() - 3..]) - strip[4];
    Vec2::new(tip.z, -tip.y)
}

/// Damping only shortens the wait for it to stop swinging.
#[test]
fn a_strip_of_each_preset_follows_the_elastica() {
    for (index, (name, fabric)) in Fabric::PRESETS.iter().enumerate() {
        let cases = [(10.0, 10), (30.0, 14), (100.0, 20)];
        for &(gamma, segments) in sized(&cases[index % 3..][..1], &cases) {
            let length = (gamma * fabric.bending / (fabric.density * G)).cbrt();
            let (tip, exact) = (
                cantilever(length, segments, &format!("fabric = '{name}'\ndamping = 12"), 1.5),
                elastica(gamma.into(), 1)[1],
            );
            under(&format!("error of {name} at Γ = {gamma}"), (tip.y / tip.x / (exact.y / exact.x) - 1.0).abs(), 0.1);
        }
    }
}

#[test]
fn leather_and_a_stiffened_collar_droop_as_beams_do() {
    let cases = [
        (Fabric::LEATHER, "fabric = 'leather'", 1.0, 0.056, 7),
        (Fabric::COTTON, "stiffness = 100", 100.0, 0.09, 9),
        (Fabric::COTTON, "bending_stiffness = 100", 100.0, 0.09, 9),
    ];
    for (fabric, keys, factor, length, segments) in cases {
        let gamma = fabric.density * G * f32::powi(length, 3) / (fabric.bending * factor);
        let drop = cantilever(length, segments, &format!("{keys}\ndamping = 8"), 1.5).y;
        under(&format!("error with {keys}"), (drop / (length * elastica(gamma.into(), 1)[1].y) - 1.0).abs(), 0.1);
    }
}

#[test]
fn links_are_chosen_only_where_they_have_every_figure_of_the_fabric() {
    let (plain, quads) = (Fabric::new(0.2, 500.0, 50.0, 1e-7), Mesh::grid(Vec2::ONE, [6; 2]));
    let triangles = irregular([6; 2], 1, |uv| uv.extend(0.0));
    let cases = [
        (plain, cook(&quads, []), Model::Links),
        (plain, cook(&triangles, []), Model::Woven),
        (plain, cook_with(&quads, |options| options.grain = 45.0), Model::Woven),
        (Fabric::new(0.2, 500.0, 50.0, 1e-2), cook(&quads, []), Model::Woven),
        (Fabric::COTTON, cook(&quads, []), Model::Woven),
    ];
    let mut rig = Rig::new();
    for (fabric, shape, model) in cases {
        let cloth = rig.add(&shape, |desc| desc.params.fabric = fabric);
        assert_eq!(rig.solver.model(cloth).unwrap(), model);
    }
}

#[test]
fn the_default_model_grows_to_its_rest_scale() {
    let mut rig = Rig::weightless();
    let cloth = rig.add(&loose(0.2, 4), |desc| (desc.params.rest_scale, desc.params.damping) = (0.8, 20.0));
    rig.run(90);
    let now = rig.positions(cloth);
    under("error of the diagonal", (now[0].distance(now[15]) / (0.16 * 2f32.sqrt()) - 1.0).abs(), 0.01);
}
