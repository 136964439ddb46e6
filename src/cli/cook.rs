//! `drapery cook`: saves a cloth as it is ready to run.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use glam::{Mat4, Vec3};

use crate::cli::run::require_extension;
use crate::cook::ClothShape;
use crate::desc::{CookOptions, Proxy};
use crate::formats::{MeshFile, check_outputs, extension, write_cooked};
use crate::scene::Scene;

#[derive(Args)]
pub struct CookArgs {
    /// A mesh; or a scene, whose cloth is saved with its pins, maps, proxy and skin weights
    file: PathBuf,
    /// The cooked shape
    #[arg(short, long, value_name = "FILE.drape")]
    output: PathBuf,
    /// Which of a scene's cloths, or which node or group of a mesh
    #[arg(long, value_name = "NAME")]
    only: Option<String>,
    /// The particles of each coarser level of detail, such as 500,120
    #[arg(long, value_name = "N", value_delimiter = ',')]
    levels: Vec<usize>,
    /// For a mesh: converts its units to metres, such as 0.01 for centimetres
    #[arg(long, value_name = "FACTOR")]
    scale: Option<f32>,
    /// For a mesh: pin the vertices within this many metres of its top
    #[arg(long, value_name = "METRES")]
    pin_top: Option<f32>,
    /// For a mesh: simulate about this many particles
    #[arg(long, value_name = "N")]
    proxy: Option<usize>,
}

type Cooked = (ClothShape, MeshFile, Vec<PathBuf>);

fn of_scene(args: &CookArgs) -> Result<Cooked> {
    let path = args.file.display();
    let is_plain = args.scale.is_none() && args.pin_top.is_none() && args.proxy.is_none();
    ensure!(is_plain, "{path}: a scene has its own `scale`, `pin` and `proxy`; leave out those flags");
    let scene = Scene::open(&args.file)?;
    crate::cli::warn(scene.warnings());
    ensure!(args.only.is_some() || scene.cloths().len() < 2, "{path}: has several cloths; say which with --only");
    let chosen = args.only.as_deref().map_or(Ok(0), |name| scene.find(name))?;
    let file = scene.cloth_file(chosen)?;
    Ok((scene.cloths()[chosen].shape.clone(), file, scene.inputs()))
}

fn of_mesh(args: &CookArgs) -> Result<Cooked> {
    let (path, mut file) = (args.file.display(), MeshFile::open(&args.file)?);
    if let Some(name) = &args.only {
        file = file.select(&[name]).map_err(|problem| anyhow!("{path}: {problem}"))?;
    }
    let mut options = CookOptions::default();
    if let Some(scale) = args.scale {
        ensure!(scale > 0.0 && scale.is_finite(), "--scale is {scale}, but must be more than 0");
        file.mesh.transform(Mat4::from_scale(Vec3::splat(scale)));
    }
    if let Some(depth) = args.pin_top {
        ensure!(depth >= 0.0, "--pin-top is {depth}, but must be 0 or more");
        let heights = || file.mesh.positions.iter().map(|at| at.y);
        let lowest = heights().fold(f32::MIN, f32::max) - depth.max(1e-6);
        options.pins = heights().zip(0..).filter(|own| own.0 >= lowest).map(|own| own.1).collect();
    }
    options.proxy = args.proxy.map_or(Proxy::None, Proxy::Vertices);
    let shape = ClothShape::cook(&file.mesh, &options).context(path.to_string())?;
    crate::cli::warn(&[file.warnings.clone(), shape.report().warnings()].concat());
    Ok((shape, file, vec![args.file.clone()]))
}

pub fn run(args: &CookArgs) -> Result<()> {
    require_extension(&args.output, "drape", "a cooked shape")?;
    let is_scene = ["toml", ""].contains(&extension(&args.file).as_str());
    let (mut shape, file, inputs) = if is_scene { of_scene(args)? } else { of_mesh(args)? };
    check_outputs(std::slice::from_ref(&args.output), &inputs)?;
    if !args.levels.is_empty() {
        shape = shape.with_levels(&args.levels).context(args.file.display().to_string())?;
    }
    write_cooked(&args.output, &shape, &file)?;
    crate::cli::print(args.output.display())
}
