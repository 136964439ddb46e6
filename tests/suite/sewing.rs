//! Patterns, and the garments that are sewn from them.

use drapery::formats::{MeshFile, Pattern};
use serde_json::{Value, json};

use crate::rig::*;

/// Two panels that make a tube round the Y axis, in centimetres. The back is `gather` times as tall as the front.
fn tube(width: f32, height: f32, gather: f32) -> Value {
    let panel = |side: f32, height: f32| {
        let x = width / 2.0;
        json!({
            "translation": [0, 0, 16.0 * side],
            "rotation": [0, 90.0 - 90.0 * side, 0],
            "vertices": [[-x, -height], [x, -height], [x, 0], [-x, 0]],
            "edges": ([0, 1, 2, 3].map(|from| json!({ "endpoints": [from, (from + 1) % 4] }))),
        })
    };
    let seam = |front: u32, back: u32| json!([{ "panel": "front", "edge": front }, { "panel": "back", "edge": back }]);
    json!({
        "properties": { "units_in_meter": 100, "normalized_edge_loops": true },
        "pattern": {
            "panels": { "front": panel(1.0, height), "back": panel(-1.0, height * gather) },
            "stitches": [seam(1, 3), seam(3, 1)],
        },
    })
}

/// On a waist of 12 cm radius.
fn on_a_waist(pattern: &Value, keys: &str) -> Playback {
    let folder = Folder::new();
    play(&format!(
        "[[cloth]]\npattern = {:?}\nedge_length = 0.04\n{keys}
        [[collider]]\nshape = 'capsule'\na = [0, -1, 0]\nb = [0, 1, 0]\nradius = 0.12",
        folder.write("tube.json", pattern.to_string())
    ))
}

#[test]
fn seams_of_unequal_length_are_gathered_without_a_twist() {
    let mut playback = on_a_waist(&tube(45.0, 30.0, 1.3), "");
    let (now, garment) = (advance(&mut playback, 0.0), playback.scene().cloths()[0].file.clone());
    let report = garment.mesh.report().unwrap();
    assert_eq!((report.pieces, report.non_manifold_edges, report.particles), (1, 0, garment.vertex_count));
    assert_eq!(crossings_among(&corners(&garment.mesh, &now)), 0);
    under("depth, m", largest(now.iter().map(|at| 0.12 - at.with_y(0.0).length())), 0.0);
    let outward = |[a, b, c]: &[Vec3; 3]| (b - a).cross(c - a).dot(a.with_y(0.0)) > 0.0;
    let faces = corners(&garment.mesh, &now);
    over("share that faces out", faces.iter().filter(|face| outward(face)).count() as f32 / faces.len() as f32, 0.95);
}

#[test]
fn a_waistband_at_nine_tenths_of_the_waist_does_not_slip() {
    let mut playback = on_a_waist(&tube(0.9 * std::f32::consts::PI * 12.0, 12.0, 1.0), "fabric = 'rib-knit'");
    let start = centre(&advance(&mut playback, 0.0));
    let end = (0..sized(30, 300)).map(|_| advance(&mut playback, 0.1)).last().unwrap();
    under("slip, m", (centre(&end).y - start.y).abs(), sized(0.003, 0.01));
}

#[test]
fn a_broken_pattern_is_refused_by_the_name_of_its_panel() {
    let cases = [
        ("/pattern/stitches/0/1/edge", json!(9), "edge 9 of panel `back`"),
        ("/pattern/stitches/0/1/panel", json!("bakc"), "did you mean `back`?"),
        ("/pattern/panels/back/vertices/1", json!([0, 20]), "panel `back` crosses itself"),
        ("/pattern/panels/front/edges/2/endpoints", json!([2, 7]), "panel `front`: edge 2 names vertex 7"),
        ("/properties/units_in_meter", json!(0.01), "check `units_in_meter`"),
    ];
    let folder = Folder::new();
    for (pointer, value, words) in cases {
        let mut pattern = tube(40.0, 30.0, 1.0);
        *pattern.pointer_mut(pointer).unwrap() = value;
        let path = folder.write("p.json", pattern.to_string());
        refused(Pattern::open(&path).and_then(|pattern| pattern.mesh(0.02)), words);
    }
}

#[test]
fn a_garments_uvs_are_its_pattern() {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("gallery/tunic.json");
    let areas = [0.04, 0.01].map(|edge_length| {
        let mesh = Pattern::open(&path).unwrap().mesh(edge_length).unwrap().mesh;
        let flat = corners(&mesh, &mesh.uvs.iter().map(|uv| uv.extend(0.0)).collect::<Vec<_>>());
        let side = flat.iter().map(|[a, b, _]| a.distance(*b)).sum::<f32>() / flat.len() as f32;
        under("error of the edge length", (side / edge_length - 1.0).abs(), 0.15);
        flat.iter().map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum::<f32>()
    });
    under("difference of the areas", (areas[0] / areas[1] - 1.0).abs(), 0.01);
}

#[test]
#[ignore = "needs DRAPERY_SAMPLES"]
fn real_patterns_are_sewn_onto_their_body() {
    let full = [
        ("shirt_mean_specification", ""),
        ("dress_pencil_specification", ""),
        ("js_mean_all_specification", ""),
        ("pants_straight_sides", "--translate 0,1,0 --frames 20"),
        ("skirt_4_panels", "--translate 0,1,0 --frames 20"),
    ];
    let (folder, body) = (Folder::new(), sample("patterns/mean_all.obj"));
    let skin = MeshFile::open(&body).unwrap().mesh;
    let skin = corners(&skin, &skin.positions);
    for (name, options) in sized(&[(full[0].0, "--edge-length 0.04 --frames 10")][..], &full) {
        let mut command = folder.command(&format!("drape -o out.obj {options}"));
        let output = command.arg(sample(&format!("patterns/{name}.json"))).arg("--on").arg(&body).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        let garment = MeshFile::open(&folder.path("out.obj")).unwrap();
        let mesh = &garment.mesh;
        assert_eq!((name, mesh.report().unwrap().pieces), (name, 1));
        assert_eq!((name, crossings_among(&corners(mesh, &mesh.positions))), (name, 0));
        under(&format!("depth of {name}, m"), largest(mesh.positions.iter().map(|&at| depth(at, &skin))), 1e-3);
    }
}

#[test]
fn a_pattern_is_sewn_round_the_capsule_between_a_pair_of_spheres() {
    let folder = Folder::new();
    let sphere =
        |name, y| format!("[[collider]]\nshape = 'sphere'\nname = '{name}'\ncenter = [0, {y}, 0]\nradius = 0.12\n");
    let mut playback = play(&format!(
        "[[cloth]]\npattern = {:?}\nedge_length = 0.04\n{}{}[[collider]]\nshape = 'pair'\nspheres = ['low', 'high']",
        folder.write("tube.json", tube(45.0, 30.0, 1.0).to_string()),
        sphere("low", -1),
        sphere("high", 1),
    ));
    under("depth, m", largest(advance(&mut playback, 0.0).iter().map(|at| 0.12 - at.with_y(0.0).length())), 0.0);
}

#[test]
fn sewing_does_not_read_the_other_objects_again() {
    let folder = Folder::new();
    folder.write("tube.json", tube(45.0, 30.0, 1.0).to_string());
    let other = folder.write("other.obj", "v 2 0 0\nv 3 0 0\nv 2 1 0\nf 1 2 3\n");
    let text =
        "[[cloth]]\npattern = 'tube.json'\nedge_length = 0.08\npin = { top = 0.02 }\n[[cloth]]\nmesh = 'other.obj'";
    let scene = Scene::open(&folder.write("scene.toml", text)).unwrap();
    std::fs::remove_file(other).unwrap();
    let playback = Playback::new(scene, &GPU.device, &GPU.queue).unwrap();
    assert!(!playback.scene().cloths()[0].shape.pins().is_empty());
}

#[test]
fn two_panels_of_one_name_are_refused_and_a_whole_number_may_have_a_point() {
    let open = |name: &str| formats::Pattern::open(&fixture(&format!("inputs/tube-{name}.json")));
    refused(open("same-name"), "has two panels called `front`");
    refused(open("cp1251"), "give each its own name; the file is not UTF-8");
    assert_eq!(open("decimal").unwrap().mesh(0.02).unwrap().vertex_count, 700);
}
