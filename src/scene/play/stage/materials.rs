//! The materials of a scene's objects: their files' colours and textures, with the look of their fabrics.

use glam::{Vec3, vec3};

use crate::formats::{MeshFile, Paint};
use crate::render::Material;
use crate::scene::Scene;

/// Linear RGB, for cloths with no colour of their own.
const PALETTE: [Vec3; 5] = [
    vec3(0.5, 0.035, 0.045),
    vec3(0.03, 0.14, 0.4),
    vec3(0.65, 0.36, 0.04),
    vec3(0.04, 0.28, 0.17),
    vec3(0.25, 0.07, 0.33),
];
pub(super) const GREY: Vec3 = vec3(0.42, 0.41, 0.39);

/// Each material, with its number of triangles.
pub(super) type Runs = Vec<(usize, Material)>;

/// A fabric keeps its own gloss, unless the file has a texture of that.
fn material(paint: Option<&Paint>, fallback: Vec3, fabric: Option<&str>) -> Material {
    let color = paint.map_or(fallback, |paint| paint.color);
    let mut material =
        fabric.and_then(|name| Material::fabric(name, color)).unwrap_or_else(|| Material::new(color, 0.0));
    material.picture = paint.and_then(|paint| paint.picture.clone());
    if let Some(finish) = paint.and_then(|paint| paint.finish.as_ref()) {
        [material.normal_map, material.roughness_map, material.occlusion_map, material.emission_map] =
            finish.maps.clone();
        (material.emission, material.alpha_cutoff) = (finish.emission, finish.alpha_cutoff);
        if fabric.is_none() || material.roughness_map.is_some() {
            (material.roughness, material.metallic) = (finish.roughness, finish.metallic);
        }
    }
    material
}

/// Each of the file's faces may have been split into `parts`, which keeps their order.
fn runs(
    file: &MeshFile,
    parts: usize,
    look: impl Fn(usize) -> (Option<u32>, Option<&'static str>),
    color: Vec3,
) -> Runs {
    let faces =
        Vec::from_iter(file.mesh.faces.iter().enumerate().map(|(at, face)| (look(at), face.corners().len() - 2)));
    let runs = faces.chunk_by(|a, b| a.0 == b.0).map(|run| {
        let (paint, fabric) = run[0].0;
        let paint = paint.map(|paint| &file.paints[paint as usize]);
        (parts * run.iter().map(|face| face.1).sum::<usize>(), material(paint, color, fabric))
    });
    runs.collect()
}

pub(super) fn of_body(file: &MeshFile) -> Runs {
    runs(file, 1, |face| (file.paint_of.get(face).copied().flatten(), None), GREY)
}

/// `color` takes the place of the cloth's own.
pub(super) fn of_cloth(scene: &Scene, index: usize, color: Option<Vec3>) -> Runs {
    let (cloth, presets) = (&scene.cloths[index], &scene.settings.presets[index]);
    let (file, color) = (&*cloth.file, color.or(cloth.color));
    let plain = color.unwrap_or(PALETTE[index % PALETTE.len()]);
    if file.mesh.faces.is_empty() {
        return vec![(0, Material::new(plain, 1.0))];
    }
    let mut fabrics = vec![presets[0]; file.mesh.faces.len()];
    for (faces, preset) in cloth.region_faces.iter().zip(&presets[1..]).filter(|own| own.1.is_some()) {
        faces.iter().for_each(|&face| fabrics[face as usize] = *preset);
    }
    let look = |face: usize| (file.paint_of.get(face).copied().flatten().filter(|_| color.is_none()), fabrics[face]);
    runs(file, cloth.shape.mesh().faces.len() / file.mesh.faces.len(), look, plain)
}
