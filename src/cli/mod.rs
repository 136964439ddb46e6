//! The `drapery` command, for a program that carries it.

mod bake;
mod bench;
mod cook;
mod drape;
mod dress;
mod fill;
mod inspect;
mod render;
mod report;
mod run;
mod train;
#[cfg(feature = "viewer")]
mod view;

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, CommandFactory, Parser, Subcommand};

use crate::scene::{gallery, import_unity_with, json_schema};

/// Cloth on the GPU. With no command, opens the viewer.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// Use the GPU whose name or back end contains this text
    #[arg(long, global = true, value_name = "TEXT")]
    adapter: Option<String>,
}

#[derive(Subcommand)]
enum Command {
    /// Open a scene or a mesh in a window
    View(ViewArgs),
    /// Simulate a scene and write a vertex cache
    Bake(bake::BakeArgs),
    /// Write a scene's last frame as a PNG, or its whole run as a GIF
    Render(render::RenderArgs),
    /// Fit garments to a character, and write a scene in which it wears them
    Dress(dress::DressArgs),
    /// Settle a garment, or sew a pattern, on a body, with no scene file
    Drape(drape::DrapeArgs),
    /// Cook a cloth ahead of time, for a game or a scene to load
    Cook(cook::CookArgs),
    /// Save the tetrahedra that fill a closed mesh or a scene's solid
    Fill(fill::FillArgs),
    /// Say what a mesh, character, motion, pattern or scene holds, and what is wrong with it
    Inspect {
        /// An .obj, .gltf, .glb, .vrm, .fbx, .ply, .stl, .drape, .bvh, .json or .toml file, a tetrahedral mesh, or a gallery scene
        file: PathBuf,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Convert the Cloth components of a Unity scene or prefab to a scene
    ImportUnity {
        /// A .unity or .prefab file, saved as text
        file: PathBuf,
        /// The mesh of a cloth that is not Unity's Plane. Repeat it for each; NAME is the cloth's game object
        #[arg(long, value_name = "[NAME=]MESH")]
        mesh: Vec<PathBuf>,
        /// The scene to write, which must be a new file
        #[arg(short, long, value_name = "SCENE.toml")]
        output: PathBuf,
    },
    /// Train a network that stands in for the solver, for one garment on one character
    Train(train::TrainArgs),
    /// Name the built-in scenes
    List,
    /// Name the GPU that would be used
    Adapter,
    /// Time the benchmark cases
    Bench(bench::BenchArgs),
    /// Print a JSON Schema of scene files, for editors to complete and check keys with
    Schema,
    /// Print a script with which a shell completes this program's commands and flags
    Completions { shell: clap_complete::Shell },
}

#[derive(Args, Default)]
struct ViewArgs {
    /// A TOML file, a gallery scene or a bare mesh [default: the gallery's first scene]
    scene: Option<PathBuf>,
    /// Close after this many frames
    #[arg(long, value_name = "N")]
    frames: Option<u32>,
    /// Print the viewer's state as a line of JSON after each frame, for scripts
    #[arg(long)]
    trace: bool,
}

/// Unlike `println!`, this does not panic when the reader has gone.
fn print(text: impl std::fmt::Display) -> Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
}

/// Parts `NAME=MESH`. Either may hold a `=` too, so the files that exist decide.
fn cloth_and_mesh(argument: &Path) -> (Option<&str>, &Path) {
    let text = argument.to_str().filter(|_| !argument.exists()).unwrap_or_default();
    let splits = text.match_indices('=').map(|(at, _)| (Some(&text[..at]), Path::new(&text[at + 1..])));
    splits.min_by_key(|(_, mesh)| !mesh.exists()).unwrap_or((None, argument))
}

fn execute(cli: Cli) -> Result<()> {
    let adapter = cli.adapter.as_deref();
    match cli.command.unwrap_or(Command::View(ViewArgs::default())) {
        #[cfg(feature = "viewer")]
        Command::View(args) => view::run(args, adapter),
        #[cfg(not(feature = "viewer"))]
        Command::View(_) => {
            anyhow::bail!("this build has no viewer; use `drapery render`, or build with the `viewer` feature")
        }
        Command::Bake(args) => bake::run(&args, adapter),
        Command::Render(args) => render::run(&args, adapter),
        Command::Dress(args) => dress::run(&args),
        Command::Drape(args) => drape::run(&args, adapter),
        Command::Cook(args) => cook::run(&args),
        Command::Fill(args) => fill::run(&args),
        Command::Inspect { file, json } => inspect::run(&file, json, adapter),
        Command::ImportUnity { file, mesh, output } => {
            run::require_extension(&output, "toml", "a scene")?;
            anyhow::ensure!(
                !output.exists(),
                "{}: is there already, and would be lost; move it, or choose another name",
                output.display()
            );
            let meshes: Vec<_> = mesh.iter().map(|argument| cloth_and_mesh(argument)).collect();
            let (scene, warnings) = import_unity_with(&file, &meshes, &output)?;
            warn(&warnings);
            scene.save(&output)?;
            print(output.display())
        }
        Command::List => gallery().try_for_each(|(name, shows)| print(format!("{name:<10} {shows}"))),
        Command::Adapter => print(run::open_gpu(adapter)?.name()),
        Command::Train(args) => train::run(&args),
        Command::Bench(args) => bench::run(&args, adapter),
        Command::Schema => print(json_schema()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "drapery", &mut script);
            print(String::from_utf8_lossy(&script))
        }
    }
}

/// Runs the command and returns its exit status. The first argument is the program's name. It takes over the process's
/// signals and panic hook, and may end it; so call it once, on the main thread.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    match execute(Cli::parse_from(arguments)) {
        Ok(()) => 0,
        Err(error) => {
            // The device's own report says more than what followed from it.
            eprintln!("error: {:#}", run::check_device().err().unwrap_or(error));
            1
        }
    }
}
