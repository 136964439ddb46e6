//! `drapery dress`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use glam::Vec3;

use crate::cli::run::{follow, progress, stop_on_signals};
use crate::scene::{Decisions, Dressed, Garment, Outfit, PieceKind, Worn};

const WORN: [(&str, Worn); 4] =
    [("shoulders", Worn::Shoulders), ("waist", Worn::Waist), ("cape", Worn::Cape), ("as-placed", Worn::AsPlaced)];
const AXES: [(&str, Vec3); 6] =
    [("x", Vec3::X), ("y", Vec3::Y), ("z", Vec3::Z), ("-x", Vec3::NEG_X), ("-y", Vec3::NEG_Y), ("-z", Vec3::NEG_Z)];

/// A value for every garment, or for the one that is named.
type ForGarments<T> = (Option<String>, T);

#[derive(Args)]
#[command(
    after_help = "A flag with [NAME=] is for every garment, or for the one whose file has that stem, and can repeat."
)]
pub struct DressArgs {
    /// Meshes or sewing patterns (.json), innermost first
    #[arg(required = true, value_name = "GARMENT")]
    garments: Vec<PathBuf>,
    /// The character: a .gltf, .glb, .vrm or .fbx file
    #[arg(long, value_name = "CHARACTER")]
    on: PathBuf,
    /// The scene to write; each fitted mesh goes beside it
    #[arg(short, long, value_name = "SCENE.toml")]
    output: PathBuf,
    /// A clip's name or number, or a .bvh, .fbx or .glb file that has one
    #[arg(long, value_name = "CLIP")]
    animation: Option<String>,
    /// How it is held: shoulders, waist, cape, or as-placed for one that is already on the character [default: guessed]
    #[arg(long, value_name = "[NAME=]HOW", value_parser = |text: &str| for_garments(text, |own| choice(own, &WORN)))]
    worn: Vec<ForGarments<Worn>>,
    /// Metres in one of its units; it then keeps its size [default: guessed, and graded to the body]
    #[arg(long, value_name = "[NAME=]SCALE", value_parser = |text: &str| for_garments(text, number))]
    scale: Vec<ForGarments<f32>>,
    /// The axis that is up in its file: x, y, z, -x, -y or -z [default: guessed]
    #[arg(long, value_name = "[NAME=]AXIS", allow_hyphen_values = true)]
    #[arg(value_parser = |text: &str| for_garments(text, |own| choice(own, &AXES)))]
    up: Vec<ForGarments<Vec3>>,
    /// The axis that it faces there [default: guessed]
    #[arg(long, value_name = "[NAME=]AXIS", allow_hyphen_values = true)]
    #[arg(value_parser = |text: &str| for_garments(text, |own| choice(own, &AXES)))]
    front: Vec<ForGarments<Vec3>>,
    /// Wear it this many metres higher, or lower
    #[arg(long, value_name = "[NAME=]METRES", allow_hyphen_values = true)]
    #[arg(value_parser = |text: &str| for_garments(text, number))]
    raise: Vec<ForGarments<f32>>,
    /// A fabric preset [default: cotton]
    #[arg(long, value_name = "[NAME=]FABRIC", value_parser = |text: &str| for_garments(text, |own| Ok(own.to_string())))]
    fabric: Vec<ForGarments<String>>,
    /// Hold the arms this far out for fitting: 45 is an A-pose, and 90 a T-pose [default: as the sleeves are]
    #[arg(long, value_name = "DEGREES")]
    arms: Option<f32>,
    /// Leave out this node of the character; it can repeat
    #[arg(long, value_name = "NODE")]
    hide: Vec<String>,
    /// Leave out the skin that a tight garment always covers
    #[arg(long)]
    hide_covered: bool,
}

fn for_garments<T>(text: &str, parse: impl Fn(&str) -> Result<T, String>) -> Result<ForGarments<T>, String> {
    let (name, value) = text.rsplit_once('=').map_or((None, text), |(name, value)| (Some(name.into()), value));
    Ok((name, parse(value)?))
}

fn number(text: &str) -> Result<f32, String> {
    text.parse().map_err(|_| "give a number".into())
}

fn choice<T: Copy>(text: &str, all: &[(&str, T)]) -> Result<T, String> {
    let found = all.iter().find(|own| own.0.eq_ignore_ascii_case(text.trim_start_matches('+')));
    found
        .map(|own| own.1)
        .ok_or_else(|| format!("give one of {}", Vec::from_iter(all.iter().map(|own| own.0)).join(", ")))
}

fn name_of<T: PartialEq>(value: T, all: &[(&'static str, T)]) -> &'static str {
    all.iter().find(|own| own.1 == value).map_or("?", |own| own.0)
}

/// A value for one garment wins over a value for all.
fn assign<T: Clone>(garments: &mut [Garment], given: &[ForGarments<T>], set: impl Fn(&mut Garment, T)) -> Result<()> {
    let (for_all, named): (Vec<_>, Vec<_>) = given.iter().partition(|own| own.0.is_none());
    for (name, value) in for_all.into_iter().chain(named) {
        let is_meant = |own: &Garment| name.as_ref().is_none_or(|name| *name == own.name());
        let names = Vec::from_iter(garments.iter().map(Garment::name)).join(", ");
        ensure!(
            garments.iter().any(is_meant),
            "there is no garment `{}`; there are {names}",
            name.as_deref().unwrap_or_default()
        );
        garments.iter_mut().filter(|own| is_meant(own)).for_each(|own| set(own, value.clone()));
    }
    Ok(())
}

fn outfit(args: &DressArgs) -> Result<Outfit> {
    let mut outfit = Outfit::new(&args.on, &args.garments);
    (outfit.animation, outfit.arms) = (args.animation.clone(), args.arms);
    (outfit.hide, outfit.hide_covered) = (args.hide.clone(), args.hide_covered);
    let garments = &mut outfit.garments;
    assign(garments, &args.worn, |own, worn| own.hints.worn = Some(worn))?;
    assign(garments, &args.scale, |own, scale| own.hints.scale = Some(scale))?;
    assign(garments, &args.up, |own, up| own.hints.up = Some(up))?;
    assign(garments, &args.front, |own, front| own.hints.front = Some(front))?;
    assign(garments, &args.raise, |own, raise| own.hints.raise = raise)?;
    assign(garments, &args.fabric, |own, fabric| own.fabric = Some(fabric))?;
    Ok(outfit)
}

fn describe(garment: &Garment, decisions: &Decisions) -> String {
    let piece = |&PieceKind { worn, has_sleeves, has_legs, .. }| {
        let limbs = [", with sleeves", ", with legs"].into_iter().zip([has_sleeves, has_legs]).filter(|own| own.1);
        format!("worn `{}`{}", name_of(worn, &WORN), String::from_iter(limbs.map(|own| own.0)))
    };
    let pieces = Vec::from_iter(decisions.pieces.iter().map(piece)).join(", under a piece ");
    let scale = match (garment.hints.scale, decisions.unit) {
        (Some(scale), _) => format!("kept at a scale of {scale}"),
        _ if garment.hints.worn == Some(Worn::AsPlaced) => "in the wearer's units".into(),
        (_, Some(unit)) => format!("in {unit}, graded to the body"),
        (_, None) => format!("in no usual unit, so scaled by {:.3e} and graded to the body", decisions.scale),
    };
    format!(
        "{pieces}; {scale}; up is {} and the front {}",
        name_of(decisions.up, &AXES),
        name_of(decisions.front, &AXES)
    )
}

fn report(outfit: &Outfit, dressed: &Dressed) -> Result<()> {
    let arms = dressed
        .arms
        .map_or("as it was modelled".into(), |degrees| format!("with its arms {degrees:.0}° from its sides"));
    crate::cli::print(format!(
        "wearer: at a scale of {}, fitted {arms}; its skin is the collider",
        dressed.wearer_scale
    ))?;
    for ((garment, decisions), cloth) in outfit.garments.iter().zip(&dressed.decisions).zip(dressed.scene.cloths()) {
        let pins =
            cloth.shape.maps().max_distance.iter().take(cloth.file.vertex_count).filter(|own| **own == 0.0).count();
        let (vertices, particles) = (cloth.file.vertex_count, cloth.shape.particle_count());
        let described = describe(garment, decisions);
        crate::cli::print(format!(
            "{}: {described}; {pins} of {vertices} vertices pinned, {particles} particles",
            cloth.name
        ))?;
    }
    crate::cli::print(dressed.scene.path().display())
}

pub fn run(args: &DressArgs) -> Result<()> {
    stop_on_signals()?;
    let (outfit, bar) = (outfit(args)?, progress(0, "fitting"));
    let dressed = outfit.dress(&args.output, follow(&bar))?;
    drop(bar);
    crate::cli::warn(dressed.scene.warnings());
    report(&outfit, &dressed)
}
