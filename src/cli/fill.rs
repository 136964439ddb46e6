//! `drapery fill`: saves the tetrahedra that a surface is filled with.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::formats::{MeshFile, check_outputs, extension, write_tetrahedra};
use crate::mesh::TetMesh;
use crate::scene::Scene;

#[derive(Args)]
pub struct FillArgs {
    /// A closed mesh; or a scene, whose solid is saved as the scene scales and turns it
    file: PathBuf,
    /// The tetrahedra, as Gmsh's .msh or legacy .vtk
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// For a mesh: the long edges of the tetrahedra, in its own units [default: some 3,000 tetrahedra]
    #[arg(long, value_name = "LENGTH")]
    element_size: Option<f32>,
    /// For a scene: which solid, if it has several
    #[arg(long, value_name = "NAME")]
    only: Option<String>,
}

fn of_scene(scene: &Scene, only: Option<&str>) -> Result<TetMesh> {
    let chosen = only.map(|name| scene.find(name)).transpose()?;
    let objects = scene.cloths().iter().enumerate().filter(|(object, _)| chosen.is_none_or(|chosen| chosen == *object));
    let mut solids = objects.filter_map(|(_, own)| own.shape.tetrahedra());
    let (first, path) = (solids.next(), scene.path().display());
    ensure!(solids.next().is_none(), "{path}: has several solids; say which with --only");
    first.with_context(|| format!("{path}: has no such solid; give a closed mesh, or name a [[solid]]"))
}

pub fn run(args: &FillArgs) -> Result<()> {
    let path = args.file.display();
    let (solid, inputs) = if ["toml", ""].contains(&extension(&args.file).as_str()) {
        ensure!(args.element_size.is_none(), "{path}: a scene has its own `element_size`; leave out --element-size");
        let scene = Scene::open(&args.file)?;
        crate::cli::warn(scene.warnings());
        (of_scene(&scene, args.only.as_deref())?, scene.inputs())
    } else {
        ensure!(args.only.is_none(), "{path}: is a mesh, which is filled whole; leave out --only");
        let file = MeshFile::open(&args.file)?;
        crate::cli::warn(&file.warnings);
        (TetMesh::fill(&file.mesh, args.element_size).context(path.to_string())?, vec![args.file.clone()])
    };
    check_outputs(std::slice::from_ref(&args.output), &inputs)?;
    write_tetrahedra(&args.output, &solid)?;
    crate::cli::print(args.output.display())
}
