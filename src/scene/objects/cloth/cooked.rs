//! A cloth whose `mesh` is a cooked file. What the scene leaves out is as it was cooked.

use glam::Mat4;

use crate::cook::ClothShape;
use crate::desc::{CookOptions, Proxy};
use crate::formats::MeshFile;
use crate::mesh::{Influences, Mesh};
use crate::scene::file::{Node, Parsed};

/// Weights are scaled to sum to one whenever they are read, which rounds them.
fn are_alike(ours: &Mesh, theirs: &Mesh) -> bool {
    let same_weights = |(a, b): (&Influences, &Influences)| {
        a.iter().count() == b.iter().count()
            && a.iter().zip(b.iter()).all(|(a, b)| a.0 == b.0 && (a.1 - b.1).abs() < 1e-6)
    };
    // A cloth that nothing wears has no use for its weights.
    let is_skinned_alike = ours.influences.is_empty()
        || ours.influences.len() == theirs.influences.len()
            && ours.influences.iter().zip(&theirs.influences).all(same_weights)
            && ours.morphs == theirs.morphs;
    (&ours.positions, &ours.faces, &ours.objects) == (&theirs.positions, &theirs.faces, &theirs.objects)
        && is_skinned_alike
}

/// The file's own shape, unless the scene has changed what it was cooked from. `matrix` has placed its mesh, and
/// `options` are the scene's, with the pins and maps complete.
pub(super) fn sheet(node: &Node, file: &MeshFile, matrix: Mat4, options: CookOptions) -> Parsed<ClothShape> {
    let blame = |error| node.blame(error);
    let Some((shape, (mesh, own))) = file.cooked.as_ref().and_then(|shape| Some((shape, shape.sheet_recipe()?))) else {
        return ClothShape::cook(&file.mesh, &options).map_err(blame);
    };
    let (mut wanted, has) = (own.clone(), |key| node.get(key).is_some());
    if let Proxy::Mesh(proxy) = &mut wanted.proxy {
        proxy.transform(matrix);
    }
    wanted.pattern_scale = wanted.pattern_scale.map(|unit| unit * matrix.determinant().abs().cbrt());
    macro_rules! replace {
        ($($key:ident),*) => { $(if has(stringify!($key)) { wanted.$key = options.$key; })* };
    }
    if has("proxy") {
        wanted.merge_distance = options.merge_distance;
    }
    replace!(proxy, regions, grain, pattern_scale, bending_stiffness, elements);
    // A proxy keeps its pinned vertices, so only a shape with none can simply take other pins.
    let is_alike = wanted == own && are_alike(&file.mesh, mesh);
    match (options.pins, options.maps) {
        (pins, maps) if is_alike && (&pins, &maps) == (&own.pins, &own.maps) => Ok(shape.clone()),
        (pins, maps) if is_alike && own.proxy == Proxy::None => shape.anchored(pins, maps, Default::default()),
        (pins, maps) => ClothShape::cook(&file.mesh, &CookOptions { pins, maps, ..wanted }),
    }
    .map_err(blame)
}
