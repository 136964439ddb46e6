//! The formats that hold a mesh, by their extensions.

use std::path::Path;
use std::sync::Arc;

use super::mesh_file::{MeshFile, cooked};
use super::source::Inputs;
use super::{FileError, extension, gltf, obj, ply, stl, tetrahedra};

type Reader = fn(&Inputs, &Path) -> Result<MeshFile, FileError>;

const READERS: &[(&[&str], Reader)] = &[
    (&["obj"], obj::read),
    (&["gltf", "glb", "vrm"], gltf::read),
    #[cfg(feature = "fbx")]
    (&["fbx"], super::fbx::read),
    #[cfg(not(feature = "fbx"))]
    (&["fbx"], |_, path| {
        Err(FileError::new(path, "is FBX; build drapery with its `fbx` feature, or export it as .glb"))
    }),
    (&["drape"], cooked::read),
    (&["ply"], ply::read),
    (&["stl"], stl::read),
    (&["node", "ele", "msh", "mesh", "vtk"], tetrahedra::read),
];

fn reader_of(path: &Path) -> Option<Reader> {
    let extension = extension(path);
    READERS.iter().find(|(extensions, _)| extensions.contains(&extension.as_str())).map(|row| row.1)
}

#[cfg(feature = "scene")]
pub(crate) fn is_mesh_file(path: &Path) -> bool {
    reader_of(path).is_some()
}

/// Whether a clip's name is that of a file that holds one.
#[cfg(feature = "scene")]
pub(crate) fn is_motion_file(path: &Path) -> bool {
    ["bvh", "fbx", "gltf", "glb", "vrm"].contains(&extension(path).as_str())
}

impl MeshFile {
    /// Reads a file, in the format that its extension names.
    pub fn open(path: &Path) -> Result<Self, FileError> {
        Self::load(&Inputs::on_disk(), path)
    }

    pub(crate) fn load(inputs: &Inputs, path: &Path) -> Result<Self, FileError> {
        let unknown = "is not a mesh that drapery reads; export it as .obj, .gltf, .glb, .fbx, .ply or .stl, or a solid as .msh, .mesh, .node or .vtk";
        let mut file = reader_of(path).ok_or_else(|| FileError::new(path, unknown))?(inputs, path)?;
        file.mend().map_err(|error| FileError::new(path, error))?;
        Ok(file)
    }

    fn mend(&mut self) -> crate::error::Result<()> {
        self.mend_values();
        if self.segments.is_empty() { self.mesh.check() } else { self.mesh.check_lists() }?;
        if self.tetrahedra.is_empty() {
            self.mend_faces();
        }
        self.with_every_node.as_mut().and_then(Arc::get_mut).map_or(Ok(()), Self::mend)
    }
}
