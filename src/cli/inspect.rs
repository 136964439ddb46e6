//! `drapery inspect`. It needs no GPU, but holds a scene to the limits of one if there is one.

use std::path::Path;

use anyhow::Result;
use glam::Vec3;
use serde_json::{Value, json};

use crate::cli::run::open_gpu;
use crate::formats::{MeshFile, Pattern, Rig, extension};
use crate::mesh::TetMesh;
use crate::scene::{Playback, Scene, SceneCloth};

pub fn run(path: &Path, as_json: bool, adapter: Option<&str>) -> Result<()> {
    let facts = match extension(path).as_str() {
        "bvh" => motion_facts(&Rig::open_bvh(path)?),
        "json" => pattern_facts(&Pattern::open(path)?)?,
        "toml" | "" => {
            let (scene, gpu) = (Scene::open(path)?, open_gpu(adapter));
            let gpu = if adapter.is_some() { Some(gpu?) } else { gpu.ok() };
            scene_facts(&Playback::check(scene, gpu.as_ref().map(|gpu| &gpu.device))?)
        }
        _ => mesh_facts(&MeshFile::open(path)?)?,
    };
    if as_json {
        return crate::cli::print(format!("{facts:#}"));
    }
    for (key, value) in facts.as_object().into_iter().flatten() {
        match value.as_array().filter(|items| items.iter().any(Value::is_object) || key == "warnings") {
            Some(items) => items.iter().try_for_each(|item| {
                crate::cli::print(format!("{:<20}{}", key.replace("ies", "y").trim_end_matches('s'), plain(item)))
            })?,
            None if value.as_array().is_some_and(Vec::is_empty) => {}
            None => crate::cli::print(format!("{:<20}{}", key.replace('_', " "), plain(value)))?,
        }
    }
    Ok(())
}

fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.replace(char::is_control, " "),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(", "),
        Value::Object(entries) => {
            entries.iter().map(|(key, value)| format!("{key} {}", plain(value))).collect::<Vec<_>>().join(", ")
        }
        other => other.to_string(),
    }
}

fn merge(mut facts: Value, more: Value) -> Value {
    more.as_object().into_iter().flatten().for_each(|(key, value)| facts[key] = value.clone());
    facts
}

/// To a hundredth of a millimetre, without an f32's trailing noise.
fn rounded(value: f32) -> f64 {
    (f64::from(value) * 1e5).round() / 1e5
}

fn rig_facts(rig: &Rig) -> Value {
    let clips: Vec<_> =
        rig.clips().iter().map(|(name, seconds)| json!({ "name": name, "seconds": rounded(*seconds) })).collect();
    let mut facts = json!({ "joints": rig.joint_names(), "clips": clips });
    if !rig.morph_names().is_empty() {
        facts["morphs"] = rig.morph_names().into();
    }
    facts
}

fn motion_facts(rig: &Rig) -> Value {
    merge(merge(json!({ "kind": "motion" }), rig_facts(rig)), json!({ "warnings": rig.warnings() }))
}

fn mesh_facts(file: &MeshFile) -> Result<Value> {
    let mesh = &file.mesh;
    let report = if mesh.faces.is_empty() { Default::default() } else { mesh.report()? };
    let (low, high) =
        mesh.positions.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), at| (low.min(*at), high.max(*at)));
    let quads = mesh.faces.iter().filter(|face| face.corners().len() == 4).count();
    let mut warnings =
        [file.warnings.clone(), if file.tetrahedra.is_empty() { report.warnings() } else { Vec::new() }].concat();
    let length = (high - low).max_element();
    if length > 4.0 {
        let offers = [0.1, 0.0254, 0.01].map(|scale| format!("{scale} gives {:.2} m", scale * length)).join(", ");
        warnings.push(format!(
            "it is {length:.1} units long; drapery works in metres, so a garment needs `scale`: {offers}"
        ));
    }
    warnings.extend(file.axis_warning().map(|warning| format!("it {warning}")));
    let kind = match file.rig.clips().is_empty() && file.bones.joints.is_empty() {
        _ if !file.tetrahedra.is_empty() => "solid",
        _ if mesh.faces.is_empty() && !mesh.influences.is_empty() && file.rig.joint_names().len() > 1 => "skeleton",
        _ if mesh.faces.is_empty() => "rope",
        true => "mesh",
        false => "character",
    };
    let mut facts = json!({
        "kind": kind,
        "vertices": file.vertex_count,
        "triangles": mesh.faces.len() - quads,
        "quads": quads,
        "particles": report.particles,
        "pieces": report.pieces,
        "boundary_edges": report.boundary_edges,
        "non_manifold_edges": report.non_manifold_edges,
        "degenerate_faces": report.degenerate_faces,
        "duplicate_faces": report.duplicate_faces,
        "loose_vertices": report.loose_vertices,
        "low": low.to_array().map(rounded),
        "high": high.to_array().map(rounded),
        "uvs": !mesh.uvs.is_empty(),
        "colors": !file.colors.is_empty(),
        "groups": file.group_names(),
    });
    if !file.tetrahedra.is_empty() {
        let volume = TetMesh::new(mesh.positions.clone(), file.tetrahedra.clone()).volume()?;
        facts = merge(facts, json!({ "tetrahedra": file.tetrahedra.len(), "volume": volume }));
    }
    if let Some(facts) = facts.as_object_mut().filter(|_| mesh.faces.is_empty()) {
        facts.retain(|key, _| ["kind", "vertices", "low", "high", "colors", "groups"].contains(&key.as_str()));
    }
    if !file.segments.is_empty() {
        facts["segments"] = file.segments.iter().filter(|[a, b]| a != b).count().into();
    }
    for (key, names) in [("materials", file.material_names()), ("attributes", file.attribute_names())] {
        if !names.is_empty() {
            facts[key] = names.into();
        }
    }
    if !file.bones.vrm.is_empty() {
        facts["spring_bones"] = file.bones.vrm.iter().map(|spring| spring.bones.len()).sum::<usize>().into();
    }
    Ok(merge(merge(facts, rig_facts(&file.rig)), json!({ "warnings": warnings })))
}

fn pattern_facts(pattern: &Pattern) -> Result<Value> {
    let own =
        json!({ "kind": "pattern", "panels": pattern.panel_names(), "stitches": pattern.stitch_count(), "groups": [] });
    Ok(merge(mesh_facts(&pattern.mesh(Pattern::EDGE_LENGTH)?)?, own))
}

fn scene_facts(scene: &Scene) -> Value {
    let cloth = |cloth: &SceneCloth| {
        let shape = &cloth.shape;
        json!({ "name": cloth.name, "vertices": cloth.file.vertex_count, "particles": shape.particle_count(), "links": shape.link_count(), "tetrahedra": shape.tetrahedron_count(), "pins": shape.pins().len() })
    };
    json!({
        "kind": "scene",
        "fps": scene.fps(),
        "frames": scene.frames(),
        "cloths": scene.cloths().iter().map(cloth).collect::<Vec<_>>(),
        "bodies": scene.objects().skip(scene.cloths().len()).map(|(name, file)| json!({ "name": name, "vertices": file.vertex_count })).collect::<Vec<_>>(),
        "warnings": scene.warnings(),
    })
}
