//! Hands the gltf crate what it can read of a glTF's JSON. It refuses or panics on much that the specification allows.

use gltf::json::validation::{Error, Validate};
use serde_json::{Value, json};

use super::{compression, vrm};

const READ_EXTENSIONS: [&str; 3] = ["KHR_mesh_quantization", "KHR_texture_transform", POINTER];
const POINTER: &str = "KHR_animation_pointer";
/// An extension with one of these in its name leaves the geometry alone.
const OF_LOOKS: [&str; 6] = ["material", "texture", "light", "technique", "audio", "xmp"];
const ATTRIBUTES: [&str; 3] = ["POSITION", "NORMAL", "TANGENT"];
const ATTRIBUTE_SETS: [&str; 4] = ["TEXCOORD_", "COLOR_", "JOINTS_", "WEIGHTS_"];
/// The gltf crate knows no attribute by a name of its own, so those are given to it as sets of UVs from this one on.
pub(super) const FIRST_OWN_SET: u32 = 1 << 16;

pub(super) fn items<'a>(json: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    json.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
}

fn retain_items(json: &mut Value, key: &str, keep: impl FnMut(&mut Value) -> bool) {
    if let Some(items) = json.get_mut(key).and_then(Value::as_array_mut) {
        items.retain_mut(keep);
    }
}

pub(super) fn take(json: &mut Value, key: &str) -> Value {
    json.as_object_mut().and_then(|entries| entries.remove(key)).unwrap_or_default()
}

fn remove_extras(json: &mut Value) {
    take(json, "extras");
    match json {
        Value::Array(items) => items.iter_mut().for_each(remove_extras),
        Value::Object(entries) => entries.values_mut().for_each(remove_extras),
        _ => {}
    }
}

/// A warning for each extension that is not read, or a refusal if the geometry needs one.
pub(super) fn check_extensions(json: &mut Value) -> Result<Vec<String>, String> {
    let mut unread = |key: &str| -> Vec<String> {
        let names = take(json, key);
        let names = names.as_array().into_iter().flatten().filter_map(Value::as_str);
        names
            .filter(|name| ![&READ_EXTENSIONS[..], &vrm::EXTENSIONS, &compression::EXTENSIONS].concat().contains(name))
            .map(String::from)
            .collect()
    };
    let (required, mut used) = (unread("extensionsRequired"), unread("extensionsUsed"));
    if let Some(name) = required.iter().find(|name| !OF_LOOKS.iter().any(|word| name.to_lowercase().contains(word))) {
        return Err(format!("needs the extension {name}, which drapery does not read; export it without"));
    }
    used.extend(required);
    used.sort();
    used.dedup();
    Ok(used.iter().map(|name| format!("the extension {name} is not read")).collect())
}

/// Returns whether the channel moves a node. One that points at a node's place is given that node.
fn aim(channel: &mut Value) -> bool {
    let pointer = channel["target"]["extensions"][POINTER]["pointer"].as_str();
    let aimed = pointer.and_then(|pointer| pointer.strip_prefix("/nodes/")?.split_once('/'));
    if let Some(target) =
        aimed.and_then(|(node, path)| Some(json!({ "node": node.parse::<u32>().ok()?, "path": path })))
    {
        channel["target"] = target;
    }
    let target = &channel["target"];
    target["node"].is_u64()
        && ["translation", "rotation", "scale", "weights"].iter().any(|path| target["path"] == *path)
}

/// Returns whether the primitive has positions. Its own attributes become sets of UVs, by their places in `own_names`.
fn keep_known_attributes(primitive: &mut Value, own_names: &mut Vec<String>) -> bool {
    let is_set = |name: &str| {
        ATTRIBUTE_SETS.iter().any(|set| name.strip_prefix(set).is_some_and(|own| own.parse::<u32>().is_ok()))
    };
    let Some(attributes) = primitive.get_mut("attributes").and_then(Value::as_object_mut) else { return false };
    for (name, accessor) in attributes.clone().into_iter().filter(|(name, own)| name.starts_with('_') && own.is_u64()) {
        attributes.insert(format!("TEXCOORD_{}", FIRST_OWN_SET as usize + own_names.len()), accessor);
        own_names.push(name);
    }
    attributes.retain(|name, _| ATTRIBUTES.contains(&name.as_str()) || is_set(name));
    attributes.contains_key("POSITION")
}

/// The materials, textures and images must have been taken out. Also gives the names of the file's own attributes.
pub(super) fn document_of(mut json: Value, material_count: usize) -> Result<(gltf::Document, Vec<String>), String> {
    let Some(root) = json.as_object_mut() else { return Err("is not valid glTF 2.0: it is not an object".into()) };
    root.insert("materials".into(), vec![json!({}); material_count].into());
    ["cameras", "samplers"].into_iter().for_each(|key| _ = root.remove(key));
    remove_extras(&mut json);
    items(&mut json, "nodes").for_each(|node| _ = take(node, "camera"));
    items(&mut json, "scenes")
        .filter_map(Value::as_object_mut)
        .for_each(|scene| _ = scene.entry("nodes").or_insert(json!([])));
    let mut own_names = Vec::new();
    items(&mut json, "meshes")
        .for_each(|mesh| retain_items(mesh, "primitives", |own| keep_known_attributes(own, &mut own_names)));
    items(&mut json, "animations").for_each(|clip| retain_items(clip, "channels", aim));

    let root: gltf::json::Root =
        serde_path_to_error::deserialize(json).map_err(|error| format!("is not valid glTF 2.0: {error}"))?;
    let mut attributes =
        root.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|primitive| primitive.attributes.values());
    if attributes.any(|accessor| accessor.value() >= root.accessors.len()) {
        return Err("has a mesh that names a missing accessor; export it again".into());
    }
    let mut fault = None;
    root.validate(&root, gltf::json::Path::new, &mut |path, error| {
        // An accessor with no view holds zeros, and its bounds are not used.
        let path = path().to_string();
        if !(error == Error::Missing && path.ends_with("bufferView")
            || path.ends_with(".min")
            || path.ends_with(".max"))
        {
            fault.get_or_insert(format!("is not valid glTF 2.0: {path}: {error}; export it again"));
        }
    });
    fault.map_or(Ok((gltf::Document::from_json_without_validation(root), own_names)), Err)
}
