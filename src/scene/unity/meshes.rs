//! The meshes that were given for a Unity file's cloths, and which cloth takes which.

use std::path::Path;

use crate::formats::{FileError, Inputs, MeshFile, composed, is_same_name};
use crate::mesh::Surface;
use crate::scene::save::{real_folder, rebased};

pub(super) struct GivenMesh {
    /// The name of the cloth that it is for, if that was said.
    pub cloth: Option<String>,
    /// As the scene should name it.
    pub path: String,
    pub file: MeshFile,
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
        Ok(Self { cloth: cloth.map(composed), path: rebased(name, &from, folder), file, is_used: false })
    }

    /// The node that a cloth of this name and so many coefficients is made of, unless that is the whole file; and which
    /// coefficient each of its vertices takes. `None` if they are for another mesh.
    pub fn part_for(&self, cloth: &str, count: usize) -> Option<(Option<&str>, Vec<usize>)> {
        let of_node = |name| Some((Some(name), order(&self.file.select(&[name]).ok()?, count)?));
        // A character goes on drawing all but the nodes that its cloths name.
        let has_parts = self.file.meshes.len() > 1 || self.file.rig.joints.len() > 1;
        let nodes = || self.file.meshes.iter().map(|own| own.name.as_str()).filter(|_| has_parts);
        let namesake = nodes().filter(|name| is_same_name(name, cloth)).find_map(of_node);
        let by_count = || nodes().filter(|_| count > 0).find_map(of_node);
        namesake.or_else(by_count).or_else(|| Some((None, order(&self.file, count)?)))
    }
}

/// Unity makes one particle of all the vertices in one place.
pub(super) fn particles_of(file: &MeshFile) -> Surface {
    Surface::weld_across_objects(&file.mesh)
}

fn order(file: &MeshFile, count: usize) -> Option<Vec<usize>> {
    if count == file.vertex_count || count == 0 {
        return Some((0..file.vertex_count).collect());
    }
    let surface = particles_of(file);
    let welded = surface.particle_of[..file.vertex_count].iter().map(|&particle| particle as usize);
    (count == surface.positions.len()).then(|| welded.collect())
}

/// The place of the mesh that names the cloth. Else, unless it is a Plane, of an unnamed one: for choice, the first that
/// suits its `count` coefficients and that no other cloth has.
pub(super) fn choose(meshes: &[GivenMesh], name: &str, is_plane: bool, count: usize) -> Option<usize> {
    let suitable =
        meshes.iter().enumerate().filter(|(_, mesh)| mesh.cloth.as_ref().map_or(!is_plane, |cloth| cloth == name));
    let best =
        suitable.min_by_key(|(_, mesh)| (mesh.cloth.is_none(), mesh.part_for(name, count).is_none(), mesh.is_used));
    best.map(|(place, _)| place)
}
