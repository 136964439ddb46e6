//! The scene that a mesh gets when it is opened by itself.

use std::path::Path;

use toml_edit::{Array, DocumentMut, InlineTable, Table, value};

use super::file::{decimal, document_of};
use super::objects::LARGEST_GARMENT;
use crate::formats::MeshFile;
use crate::mesh::bounds;

fn floor(height: f32) -> (&'static str, Table) {
    let point = Array::from_iter([0.0, height, 0.0].map(decimal));
    ("collider", Table::from_iter([("shape", value("plane")), ("point", value(point))]))
}

/// For a character: plays its walk, or else its first clip.
#[cfg(feature = "window")]
pub(super) fn scene_round_character(file: &MeshFile, path: &Path) -> Option<DocumentMut> {
    /// Metres, for one that is in other units.
    const USUAL_SIZE: f32 = 1.8;
    let (name, clips) = (path.file_name().filter(|_| file.is_character())?, file.rig.clips());
    let walks = (0..clips.len()).filter(|&clip| clips[clip].0.to_lowercase().contains("walk"));
    let clip = walks.min_by_key(|&clip| clips[clip].0.len()).or((!clips.is_empty()).then_some(0));
    let (low, high) = bounds(file.mesh.positions.iter().copied());
    let longest = (high - low).max_element();
    let mut character = Table::from_iter([("file", value(&*name.to_string_lossy()))]);
    character.extend(clip.map(|clip| ("animation", clip as i64)));
    character.extend((longest > LARGEST_GARMENT).then(|| ("scale", decimal(USUAL_SIZE / longest))));
    Some(document_of([("character", character)]))
}

/// Hangs the mesh by its top or, if it lies flat, drops it on a ball. An avatar stands, a solid falls on a floor, and a
/// rope hangs by its first point. Also returns the metres that the scene takes a unit of the mesh for.
pub(super) fn scene_round_mesh(file: &MeshFile, path: &Path) -> (DocumentMut, f32) {
    let name = value(&*path.file_name().unwrap_or_default().to_string_lossy());
    if !file.bones.vrm.is_empty() || !file.rig.humanoid.is_empty() {
        return (document_of([("character", Table::from_iter([("file", name)]))]), 1.0);
    }
    let (low, high) = bounds(file.mesh.positions.iter().copied());
    let longest = (high - low).max_element();
    let scaled = |scale: f32| Table::from_iter([("mesh", name), ("scale", value(decimal(scale)))]);
    if !file.tetrahedra.is_empty() {
        let scale = 0.5 / longest;
        return (document_of([("solid", scaled(scale)), floor(scale * low.y - 0.2)]), scale);
    }
    let scale = if longest > LARGEST_GARMENT / 2.0 { longest.recip() } else { 1.0 };
    if file.mesh.faces.is_empty() {
        let mut rope = scaled(scale);
        rope["pin"] = value(Array::from_iter([i64::from(file.segments[0][0])]));
        return (document_of([("rope", rope)]), scale);
    }
    let (size, centre, mut cloth) = ((high - low) * scale, low.midpoint(high) * scale, scaled(scale));
    if size.y > 0.05 * size.max_element() {
        cloth["pin"] = value(InlineTable::from_iter([("top", decimal(0.04 * size.y))]));
        return (document_of([("cloth", cloth)]), scale);
    }
    let radius = 0.25 * size.max_element();
    let center = Array::from_iter(centre.with_y(centre.y - 1.5 * radius).to_array().map(decimal));
    let ball = [("shape", value("sphere")), ("center", value(center)), ("radius", value(decimal(radius)))];
    (document_of([("cloth", cloth), ("collider", Table::from_iter(ball)), floor(centre.y - 3.0 * radius)]), scale)
}
