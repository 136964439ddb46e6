//! Gathers an object's meshes from its files.

use std::path::Path;
use std::sync::Arc;

use glam::Mat4;

use super::rope;
use crate::cook::ClothShape;
use crate::desc::Proxy;
use crate::formats::{Group, MeshFile};
use crate::mesh::{Mesh, Surface};
use crate::scene::file::{Data, Node, Parsed};
use crate::scene::objects::assets::{self, Assets, BUILTIN, Source};
use crate::scene::objects::character::Character;

/// The meshes under `key` as one, placed by `matrix` and weighted to the character's joints.
pub(super) fn gather(
    node: &Node,
    key: &str,
    matrix: Mat4,
    mut character: Option<&mut Character>,
    assets: &mut Assets,
    sewn: Option<MeshFile>,
) -> Parsed<MeshFile> {
    let alone = |part| vec![Source { part, whole: Arc::default(), groups: Vec::new() }];
    let mut named_source = |mesh: &Node| {
        let mut source = assets.source(mesh)?;
        // Its file's name then stands for it, as a parent node's does.
        let (name, faces) = (mesh.get("file").unwrap_or(mesh).text()?.to_string(), 0..source.part.mesh.faces.len());
        if source.part.meshes.is_empty() {
            let stem = Path::new(&name).file_stem().unwrap_or_default().to_string_lossy();
            source.part.meshes.push(Group { name: stem.trim_start_matches(BUILTIN).into(), faces: faces.clone() });
        }
        source.part.parents.push(Group { name, faces });
        Ok(source)
    };
    let sources = match (node.get(key), node.get("grid").or(node.get("points")), sewn) {
        (None, None, Some(garment)) => alone(garment),
        (None, Some(points), None) if node.is_rope() => alone(rope::through(points)?),
        (None, Some(grid), None) => alone(assets::grid(grid)?),
        (Some(list @ Node { data: Data::List(_), .. }), None, None) => list.list(&mut named_source)?,
        (Some(mesh), None, None) => vec![assets.source(mesh)?],
        _ if node.is_solid() => return Err(node.error("a solid needs a `mesh`")),
        _ if node.is_rope() => return Err(node.error("a rope needs either `mesh` or `points`")),
        _ => return Err(node.error("a cloth needs either `mesh`, `grid` or `pattern`")),
    };
    let is_part = sources.len() > 1 || sources.iter().any(|source| !source.groups.is_empty());
    if is_part && sources.iter().any(|source| source.whole.cooked.is_some()) {
        return Err(node.error("a cooked file is one whole cloth; name it alone, or choose the parts when you cook it"));
    }
    let mut merged: Option<MeshFile> = None;
    for mut source in sources {
        source.part.mesh.transform(matrix);
        match &mut character {
            Some(character) => character.dress(&mut source).map_err(|error| node.blame(error))?,
            None => (source.part.mesh.influences, source.part.mesh.morphs) = Default::default(),
        }
        match &mut merged {
            Some(merged) => merged.merge(&source.part),
            None => merged = Some(source.part),
        }
    }
    let mut merged = merged.ok_or_else(|| node.error("`mesh` is an empty list; name at least one file"))?;
    if joins_objects(node)? {
        merged.mesh.objects.clear();
    }
    Ok(merged)
}

/// A solid fills all that its surface holds, as one body.
pub(super) fn joins_objects(node: &Node) -> Parsed<bool> {
    Ok(node.read("weld", Node::flag)?.unwrap_or(node.is_solid()))
}

/// For a cloth whose objects touch, and which does not say whether they are joined.
pub(super) fn touching_warning(node: &Node, name: &str, mesh: &Mesh, shape: &ClothShape) -> Option<String> {
    let is_unsaid = !mesh.objects.is_empty() && !node.is_rope() && node.get("weld").is_none();
    let joined = is_unsaid.then(|| Surface::weld_across_objects(mesh).report.particles)?;
    let count = shape.report().particles.checked_sub(joined).filter(|&count| count > 0)?;
    Some(format!(
        "{name} has objects that touch at {count} point(s), and stay apart; `weld = true` (or `--weld`) joins them"
    ))
}

pub(super) fn read_proxy(node: &Node, matrix: Mat4, joins_objects: bool, assets: &mut Assets) -> Parsed<Proxy> {
    if matches!(node.data, Data::Number(_)) {
        return Ok(Proxy::Vertices(node.count()? as usize));
    }
    let mut mesh = assets.source(node)?.part.mesh;
    mesh.transform(matrix);
    if joins_objects {
        mesh.objects.clear();
    }
    Ok(Proxy::Mesh(mesh))
}
