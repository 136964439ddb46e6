//! `drapery._native`. The package's Python checks arguments and documents them; this does the work.

mod device;
mod draft;
mod dress;
mod mesh;
mod scene;
mod work;

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;

pyo3::create_exception!(drapery, Error, pyo3::exceptions::PyException, "Why drapery refused some input, or failed.");

/// Runs the `drapery` command, and returns its exit status.
#[pyfunction]
fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| drapery::cli::main(arguments))
}

#[pyfunction]
fn gallery() -> Vec<(&'static str, &'static str)> {
    drapery::scene::gallery().collect()
}

/// Whole, or not at all.
#[pyfunction]
fn write_file(py: Python, path: PathBuf, contents: &[u8]) -> PyResult<()> {
    Ok(py.detach(|| drapery::formats::write_file(&path, contents)).map_err(work::Failure::File)?)
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        Error,
        device::{adapter, shut_down},
        dress::dress,
        gallery, main,
        mesh::read_mesh,
        scene::Scene,
        write_file,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
