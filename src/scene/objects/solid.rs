//! Fills and cooks a `[[solid]]`.

use glam::{Mat4, Vec3};

use super::assets::Assets;
use crate::cook::ClothShape;
use crate::desc::CookOptions;
use crate::formats::MeshFile;
use crate::mesh::TetMesh;
use crate::scene::file::{Data, Node, Parsed, placement};

/// The solid's tetrahedra. If it names a `surface`, that takes the place of `file`.
pub(crate) fn tetrahedra(
    node: &Node,
    file: &mut MeshFile,
    surface: Option<MeshFile>,
    assets: &mut Assets,
) -> Parsed<TetMesh> {
    let size = node.read("element_size", Node::number)?;
    let solid = match size {
        None if !file.tetrahedra.is_empty() => TetMesh::new(file.mesh.positions.clone(), file.tetrahedra.clone()),
        _ => {
            // The lattice lies along the mesh's own axes, where its flat sides are likely to be.
            let (mut upright, turn) = (file.mesh.clone(), Mat4::from_quat(placement(node)?.rotation));
            upright.transform(turn.transpose());
            let mut solid = TetMesh::fill(&upright, size).map_err(|error| node.blame(error))?;
            solid.transform(turn);
            let open = file.mesh.report().map_err(|error| node.blame(error))?.boundary_edges;
            assets.warnings.extend(
                (open > 0).then(|| format!("a solid's surface has {open} open edge(s), and is filled as if closed")),
            );
            solid
        }
    };
    if let Some(surface) = surface {
        *file = surface;
    }
    Ok(solid)
}

pub(crate) fn cook(
    node: &Node,
    solid: &TetMesh,
    file: &MeshFile,
    matrix: Mat4,
    mut options: CookOptions,
) -> Parsed<ClothShape> {
    let count = file.mesh.positions.len();
    let directions = match node.get("fiber").and_then(|fiber| fiber.get("direction")) {
        Some(list @ Node { data: Data::List(items), .. })
            if items.iter().any(|item| matches!(item.data, Data::List(_))) =>
        {
            let own = list.list(Node::vector)?;
            if own.len() != file.vertex_count {
                return list.expected(&format!("one direction, or one for each of {} vertices", file.vertex_count));
            }
            (0..count as u32).map(|vertex| own[file.original(vertex) as usize]).collect()
        }
        other => vec![other.map_or(Ok(Vec3::Z), Node::vector)?; count],
    };
    options.fibers =
        directions.into_iter().map(|direction| matrix.transform_vector3(direction).normalize_or_zero()).collect();
    ClothShape::cook_solid(solid, Some(&file.mesh), &options).map_err(|error| node.blame(error))
}
