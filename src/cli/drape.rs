//! `drapery drape`: settles a garment on a body, through a scene that it writes itself.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::Args;
use glam::Vec3;
use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Table, Value, value};

use crate::cli::run::{check_health, progress, start};
use crate::formats::{CacheObject, CacheWriter, extension};
use crate::scene::{Scene, is_pattern};

/// Places among the scene's objects.
const GARMENT: usize = 0;
const BODY: usize = 1;

#[derive(Args)]
pub struct DrapeArgs {
    /// The garment's mesh or sewing pattern (.json), placed round the body
    garment: PathBuf,
    /// The body's mesh
    #[arg(long, value_name = "BODY")]
    on: PathBuf,
    /// The settled garment, as .obj or any other cache of one pose; or a .png of it on the body
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Metres in one unit of the meshes; a pattern states its own units
    #[arg(long, default_value_t = 1.0)]
    scale: f32,
    /// Metres in one unit of the garment's mesh, if that differs from the body's; giving it accepts any proportions
    #[arg(long, value_name = "SCALE")]
    garment_scale: Option<f32>,
    /// Join the garment's objects or nodes where they touch
    #[arg(long)]
    weld: bool,
    /// Move the garment by this many metres first
    #[arg(long, value_name = "X,Y,Z", default_value = "0,0,0", value_parser = parse_vector, allow_hyphen_values = true)]
    translate: Vec3,
    /// A fabric preset
    #[arg(long, value_name = "NAME", default_value = "cotton")]
    fabric: String,
    /// Metres between the vertices of a pattern's garment [default: 0.02]
    #[arg(long, value_name = "METRES")]
    edge_length: Option<f32>,
    /// Use only this group or node of the body
    #[arg(long, value_name = "NAME")]
    group: Option<String>,
    /// Hold each piece within this many metres of its top, as a waistband would
    #[arg(long, value_name = "METRES")]
    pin_top: Option<f32>,
    /// Let the garment pass through itself, which is quicker
    #[arg(long)]
    no_self_collision: bool,
    /// Stop after this many sixtieths of a second, if it has not settled by then
    #[arg(long, value_name = "N", default_value_t = 240)]
    frames: u32,
}

fn parse_vector(text: &str) -> Result<Vec3, &'static str> {
    let parts: Option<Vec<f32>> = text.split(',').map(|part| part.trim().parse().ok()).collect();
    parts.and_then(|parts| <[f32; 3]>::try_from(parts).ok()).map(Vec3::from).ok_or("give three numbers, as in 0,1,0")
}

fn scene_text(args: &DrapeArgs) -> String {
    let [garment, body] = [&args.garment, &args.on].map(|path| Value::from(&*path.to_string_lossy()));
    let (mut cloth, scale) = (Table::new(), value(f64::from(args.scale)));
    cloth["name"] = value(&*args.garment.file_stem().unwrap_or_default().to_string_lossy());
    if is_pattern(&args.garment) {
        cloth["pattern"] = value(garment);
        cloth.extend([("virtual_particles", false), ("continuous_collision", false)]);
    } else {
        cloth.extend([("mesh", value(garment)), ("scale", scale.clone())]);
    }
    cloth.extend(args.garment_scale.map(|scale| ("scale", f64::from(scale))));
    cloth.extend(args.weld.then_some(("weld", true)));
    cloth.extend(args.pin_top.map(|top| ("pin", InlineTable::from_iter([("top", f64::from(top))]))));
    cloth.extend(args.edge_length.map(|length| ("edge_length", f64::from(length))));
    cloth["translate"] = value(Array::from_iter(args.translate.as_dvec3().to_array()));
    cloth["fabric"] = value(&args.fabric);
    cloth["self_collision"] = value(!args.no_self_collision);
    cloth["damping"] = value(4);

    let mut mesh = InlineTable::from_iter([("file", body)]);
    mesh.extend(args.group.as_ref().map(|group| ("group", group)));
    let mut collider = Table::from_iter([("shape", "mesh"), ("name", "the body")]);
    collider.extend([("mesh", value(mesh)), ("scale", scale), ("friction", value(0.8)), ("container", value(false))]);
    collider["animation"] = value(false);

    let mut document = DocumentMut::new();
    document.extend(
        [("cloth", cloth), ("collider", collider)].map(|(key, table)| (key, ArrayOfTables::from_iter([table]))),
    );
    document.to_string()
}

pub fn run(args: &DrapeArgs, adapter: Option<&str>) -> Result<()> {
    let ours = Path::new("drape");
    // The user never sees this scene, so its lines mean nothing to them.
    let explain = |error: crate::formats::FileError| {
        if error.path == ours { anyhow::anyhow!(error.message) } else { error.into() }
    };
    let scene = Scene::parse(&scene_text(args), ours).map_err(explain)?;
    let garment = &scene.cloths()[GARMENT];
    let is_mesh = !is_pattern(&args.garment);
    if let Some(factor) = scene.fitting_scale(GARMENT, BODY).filter(|_| is_mesh && args.garment_scale.is_none()) {
        let fix = match factor < 1.0 {
            true => format!("larger than the body; `--garment-scale {}`", factor * args.scale),
            false => format!("smaller than the body; `--scale {} --garment-scale {}`", args.scale / factor, args.scale),
        };
        bail!("{}: is far {fix} makes them fit", args.garment.display());
    }
    let wants_picture = extension(&args.output) == "png";
    let mut run = start(scene.clone(), &CacheWriter::paths(&args.output, 1), adapter)?;
    let writer = (!wants_picture)
        .then(|| CacheWriter::create(&args.output, &[CacheObject::new(&garment.name, &garment.file)], 1, scene.fps()))
        .transpose()?;
    let bar = progress(args.frames.into(), "settling");
    let settled =
        run.settle(args.frames, |frame| check_health().map(|()| bar.set_position(frame.into())))?.remove(GARMENT);
    drop(bar);
    let fallen = run.playback.fallen_pieces(GARMENT, &settled.vertices, BODY);
    ensure!(
        fallen == 0,
        "{}: {} left the body, so nothing was written; hold it with --pin-top 0.03, or place it with --translate",
        args.garment.display(),
        if garment.shape.report().pieces > 1 { format!("{fallen} piece(s) of it have") } else { "it has".into() }
    );
    if !settled.is_still {
        crate::cli::warn(&[format!(
            "{} still moves after {} frames; if it slides off, hold it with --pin-top",
            garment.name, args.frames
        )]);
    }
    match writer {
        Some(mut writer) => {
            writer.add(&[settled.vertices])?;
            writer.finish()?;
        }
        None => crate::cli::render::still(&mut run, &args.output)?,
    }
    crate::cli::print(args.output.display())
}
