//! `[[collider]]` with `shape = "mesh"`.

use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::assets::Assets;
use crate::formats::MeshFile;
use crate::scene::file::{Node, Parsed};

/// The mesh of a collider. Its placement and friction are settings, like any other collider's.
#[derive(Clone, Debug)]
pub(crate) struct SceneMeshCollider {
    pub name: String,
    /// Scaled.
    pub file: Arc<MeshFile>,
    /// Its place among the scene's colliders.
    pub collider: usize,
    /// A point of each cloth that it holds, in the mesh's space.
    pub open_air: Vec<Vec3>,
}

impl SceneMeshCollider {
    pub fn read_all(colliders: &[Node], assets: &mut Assets) -> Parsed<Vec<Self>> {
        let read = |(collider, node): (usize, &Node)| {
            let mut file = assets.source(node.require("mesh")?)?.part;
            file.mesh.transform(Mat4::from_scale(node.read("scale", Node::scale)?.unwrap_or(Vec3::ONE)));
            file.mesh.influences.clear();
            file.mesh.check().map_err(|error| node.blame(error))?;
            let name = node.read("name", Node::text)?.map_or(format!("collider{collider}"), String::from);
            assets.warn_of_placement(node, &name, &file)?;
            Ok(Self { name, file: Arc::new(file), collider, open_air: Vec::new() })
        };
        colliders.iter().enumerate().filter(|(_, node)| node.get("mesh").is_some()).map(read).collect()
    }
}
