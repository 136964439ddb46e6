//! Meshes and vertices as NumPy arrays.

use std::path::PathBuf;

use drapery::formats::MeshFile;
use drapery::glam::Vec3;
use numpy::{IntoPyArray, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::work::{self, Failure, Outcome};

/// Of the shape [..leading, 3].
pub fn points<'py>(py: Python<'py>, points: Vec<Vec3>, leading: &[usize]) -> PyResult<Bound<'py, PyAny>> {
    let numbers: Vec<f32> = bytemuck::cast_vec(points);
    Ok(numbers.into_pyarray(py).reshape([leading, &[3]].concat())?.into_any())
}

/// The parts of `drapery.Mesh`, on a file's own vertices.
pub struct MeshArrays {
    positions: Vec<Vec3>,
    /// Of each face; then of each corner, its vertex and its UV.
    sizes: Vec<u32>,
    corners: Vec<u32>,
    uvs: Vec<f32>,
    tetrahedra: Vec<u32>,
    groups: Vec<(String, Vec<bool>)>,
}

impl MeshArrays {
    pub fn new(file: &MeshFile, positions: impl Iterator<Item = Vec3>) -> Outcome<Self> {
        let corners = || file.mesh.faces.iter().flat_map(|face| face.corners()).copied();
        let group = |name: &str| Ok((name.into(), file.faces_in(&[name]).map_err(Failure::Other)?));
        Ok(Self {
            positions: positions.take(file.vertex_count).collect(),
            sizes: file.mesh.faces.iter().map(|face| face.corners().len() as u32).collect(),
            corners: corners().map(|corner| file.original(corner)).collect(),
            uvs: corners()
                .filter_map(|corner| file.mesh.uvs.get(corner as usize))
                .flat_map(|uv| uv.to_array())
                .collect(),
            tetrahedra: file.tetrahedra.concat(),
            groups: file.group_names().into_iter().map(group).collect::<Outcome<_>>()?,
        })
    }
}

impl<'py> IntoPyObject<'py> for MeshArrays {
    type Target = PyDict;
    type Output = Bound<'py, PyDict>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let (parts, count) = (PyDict::new(py), self.positions.len());
        parts.set_item("positions", points(py, self.positions, &[count])?)?;
        for (key, numbers) in [("sizes", self.sizes), ("corners", self.corners), ("tetrahedra", self.tetrahedra)] {
            parts.set_item(key, numbers.into_pyarray(py))?;
        }
        parts.set_item("uvs", self.uvs.into_pyarray(py))?;
        parts.set_item("groups", Vec::from_iter(self.groups.into_iter().map(|own| (own.0, own.1.into_pyarray(py)))))?;
        Ok(parts)
    }
}

/// With what was odd in the file.
#[pyfunction]
pub fn read_mesh(py: Python, path: PathBuf, groups: Vec<String>) -> PyResult<(MeshArrays, Vec<String>)> {
    work::run(py, None, move |_| {
        let (mut file, of_file) = (MeshFile::open(&path)?, |text: &String| format!("{}: {text}", path.display()));
        if !groups.is_empty() {
            file = file.select(&groups).map_err(|problem| Failure::Other(of_file(&problem)))?;
        }
        Ok((MeshArrays::new(&file, file.mesh.positions.iter().copied())?, file.warnings.iter().map(of_file).collect()))
    })
}
