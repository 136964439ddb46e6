//! The meshes that were given for a Unity file's cloths, and which cloth takes which.

use std::path::Path;

use crate::formats::{FileError, Inputs, MeshFile, composed};
use crate::mesh::Surface;
use crate::scene::save::{real_folder, rebased};

pub(super) struct GivenMesh {
    /// The name of the cloth that it is for, if that was said.
    pub cloth: Option<String>,
    /// As the scene should name it.
    pub path: String,
    pub file: MeshFile,
    /// Unity makes one particle of all the vertices in one place.
    pub surface: Surface,
    pub is_used: bool,
}

impl GivenMesh {
    /// For a scene in the real folder `folder`.
    pub fn load(inputs: &Inputs, cloth: Option<&str>, mesh: &Path, folder: &Path) -> Result<Self, FileError> {
        let file = MeshFile::load(inputs, mesh)?;
        file.mesh.check().map_err(|error| FileError::new(mesh, error))?;
        // Links in a relative path are kept, since they are likely part of the project.
        let (from, name) = match mesh.file_name().filter(|_| mesh.is_absolute()) {
            Some(name) => (real_folder(mesh)?, Path::new(name)),
            None => (Path::new(".").canonicalize().map_err(|error| FileError::new(mesh, error))?, mesh),
        };
        let (path, surface) = (rebased(name, &from, folder), Surface::weld_across_objects(&file.mesh));
        Ok(Self { cloth: cloth.map(composed), path, file, surface, is_used: false })
    }

    /// Which of a cloth's `count` coefficients each vertex takes, unless they are for another mesh.
    pub fn order(&self, count: usize) -> Option<Vec<usize>> {
        let own = self.file.vertex_count;
        if count == own || count == 0 {
            return Some((0..own).collect());
        }
        let welded = self.surface.particle_of[..own].iter().map(|&particle| particle as usize);
        (count == self.surface.positions.len()).then(|| welded.collect())
    }
}

/// The mesh that names the cloth. Else, unless it is a Plane, an unnamed one: for choice, the first that suits its
/// `count` coefficients and that no other cloth has.
pub(super) fn choose<'a>(
    meshes: &'a mut [GivenMesh],
    name: &str,
    is_plane: bool,
    count: usize,
) -> Option<&'a mut GivenMesh> {
    let suitable = meshes.iter_mut().filter(|mesh| mesh.cloth.as_ref().map_or(!is_plane, |cloth| cloth == name));
    suitable.min_by_key(|mesh| (mesh.cloth.is_none(), mesh.order(count).is_none(), mesh.is_used))
}
