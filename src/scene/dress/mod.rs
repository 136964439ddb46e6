//! Dresses a character, and writes the scene.

#[cfg(feature = "window")]
mod add;
mod files;
mod pose;
mod tables;

pub(super) use pose::posed_for_patterns;

use std::path::{Path, PathBuf};

use toml_edit::{Table, value};

use self::files::Files;
use super::Scene;
use super::file::{Node, document_of};
use super::objects::{Assets, BUILTIN, Character};
use super::save::{real_folder, rebased};
use crate::dressing::{self, Decisions, Fitting, Hints, inflate};
use crate::error::check_range;
use crate::formats::{FileError, Inputs, MeshFile, extension};
use crate::mesh::Mesh;

/// Metres between the vertices of a pattern's garment.
const EDGE_LENGTH: f64 = 0.025;
const WEARER: &str = "wearer";
const MOST_GARMENTS: usize = 16;
const MOST_VERTICES: usize = 500_000;

/// A garment's file, and what is known of it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Garment {
    /// A mesh, or a sewing pattern.
    pub path: PathBuf,
    /// Each takes the place of a guess.
    pub hints: Hints,
    /// The name of a preset; `None` is cotton.
    pub fabric: Option<String>,
}

impl Garment {
    /// One of which nothing else is known.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }

    /// What it is called in the scene: its file's stem.
    pub fn name(&self) -> String {
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        stem.strip_prefix(BUILTIN).unwrap_or(&stem).into()
    }

    fn check(&self) -> crate::error::Result<()> {
        self.hints.scale.map_or(Ok(()), |scale| check_range("its scale", scale, 1e-6..=1e3))?;
        let mut axes = self.hints.up.iter().chain(&self.hints.front);
        axes.try_for_each(|axis| check_range("the length of its up or front", axis.length(), 0.99..=1.01))?;
        check_range("its raise", self.hints.raise, -100.0..=100.0)
    }
}

/// A character and what it is to wear.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Outfit {
    /// The character's file.
    pub wearer: PathBuf,
    /// Innermost first.
    pub garments: Vec<Garment>,
    /// A clip's name or number, or a motion file.
    pub animation: Option<String>,
    /// Degrees from hanging down at which the arms are held for fitting. `None` suits them to the sleeves.
    pub arms: Option<f32>,
    /// Nodes of the wearer to leave out, such as the clothes that it came with.
    pub hide: Vec<String>,
    /// Leaves out the skin that tight garments always cover.
    pub hide_covered: bool,
}

/// The outcome of [`Outfit::dress`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Dressed {
    /// As it was written.
    pub scene: Scene,
    /// For each garment.
    pub decisions: Vec<Decisions>,
    /// The metres in a unit of the wearer's mesh.
    pub wearer_scale: f32,
    /// Degrees from hanging down at which its arms were held, if it has any.
    pub arms: Option<f32>,
}

/// How a scene at `output` names a file.
fn named_from(output: &Path, file: &Path) -> Result<String, FileError> {
    let text = file.to_str().ok_or_else(|| FileError::new(file, "has a name that a scene cannot hold; rename it"))?;
    if text.starts_with(BUILTIN) {
        return Ok(text.into());
    }
    if !file.is_file() {
        Inputs::on_disk().bytes(file)?;
    }
    let name = rebased(Path::new(file.file_name().unwrap_or_default()), &real_folder(file)?, &real_folder(output)?);
    Ok(if file.is_absolute() && name.starts_with("../") { text.into() } else { name })
}

/// Reads one table as a scene at `output` would. The user never sees that, so its faults are told of `file`.
fn read_alone<T>(
    table: Table,
    [output, file]: [&Path; 2],
    read: impl FnOnce(&Node) -> Result<T, FileError>,
) -> Result<T, FileError> {
    let root = Node::parse(&document_of([("character", table)]).to_string(), output)?;
    read(&root.tables("character")?[0])
        .map_err(|own| if own.path == output { FileError::new(file, own.message) } else { own })
}

/// Whether a garment's file is a sewing pattern, and not a mesh.
pub(crate) fn is_pattern(path: &Path) -> bool {
    extension(path) == "json" || path == Path::new(&format!("{BUILTIN}tunic"))
}

fn prepare(garment: &Garment, file: &MeshFile, is_pattern: bool) -> Result<dressing::Garment, FileError> {
    let known = [glam::Vec3::Y, glam::Vec3::Z].map(|axis| is_pattern.then_some(axis));
    let hints = Hints { up: garment.hints.up.or(known[0]), front: garment.hints.front.or(known[1]), ..garment.hints };
    dressing::Garment::new(&file.mesh, hints, is_pattern).map_err(|why| FileError::new(&garment.path, why))
}

/// With whether it is a pattern.
fn load(garment: &Garment, output: &Path, assets: &mut Assets) -> Result<(MeshFile, bool), FileError> {
    let (path, name) = (&garment.path, named_from(output, &garment.path)?);
    garment.check().map_err(|error| FileError::new(path, error))?;
    let is_pattern = is_pattern(path);
    let table = Table::from_iter([("file", value(name)), ("edge_length", value(EDGE_LENGTH))]);
    let mut file = read_alone(table, [output, path], |node| match is_pattern {
        true => Ok(assets.cutting(node, node.require("file")?)?.garment),
        false => Ok(MeshFile::clone(&*assets.file(node.require("file")?)?)),
    })?;
    file.mesh.check().map_err(|error| FileError::new(path, error))?;
    if file.vertex_count > MOST_VERTICES {
        return Err(FileError::new(
            path,
            format!("has over {MOST_VERTICES} vertices, which is too many to fit; reduce it"),
        ));
    }
    if is_pattern {
        inflate(&mut file);
    }
    Ok((file, is_pattern))
}

impl Outfit {
    /// A wearer and its garments, innermost first, of which nothing else is known.
    pub fn new<P: Into<PathBuf>>(wearer: impl Into<PathBuf>, garments: impl IntoIterator<Item = P>) -> Self {
        Self { wearer: wearer.into(), garments: garments.into_iter().map(Garment::new).collect(), ..Self::default() }
    }

    fn check(&self, output: &Path) -> Result<(), FileError> {
        if !(1..=MOST_GARMENTS).contains(&self.garments.len()) {
            return Err(FileError::new(output, format!("needs from 1 to {MOST_GARMENTS} garments")));
        }
        // Some file systems ignore case.
        let mut names = std::collections::HashSet::from([WEARER.to_string()]);
        if let Some(own) = self.garments.iter().find(|own| !names.insert(own.name().to_lowercase())) {
            return Err(FileError::new(
                &own.path,
                format!("would be named `{}`, which is taken; rename its file", own.name()),
            ));
        }
        let arms = self.arms.map_or(Ok(()), |arms| check_range("the angle of its arms", arms, 0.0..=120.0));
        arms.map_err(|error| FileError::new(&self.wearer, error))
    }

    fn load_wearer(&self, table: &Table, output: &Path, assets: &mut Assets) -> Result<(Character, Mesh), FileError> {
        let character = read_alone(table.clone(), [output, &self.wearer], |node| {
            let mut character = Character::read(node, 0, assets)?;
            character.finish(node, std::iter::empty()).map(|()| character)
        })?;
        let body = character.firm_body();
        if !character.collides() {
            return Err(FileError::new(&self.wearer, "has no skin to dress; use a character with a mesh"));
        }
        Ok((character, body))
    }

    /// Fits the garments, and writes the scene with a mesh for each beside it: all of those files, or none. It replaces
    /// only what it wrote itself, and only while that is unchanged. `progress` is told how many steps are done, and of
    /// how many. It needs no GPU.
    pub fn dress(&self, output: &Path, mut progress: impl FnMut(u32, u32)) -> Result<Dressed, FileError> {
        self.check(output)?;
        let (mut files, mut assets) = (Files::new(output, &self.garments)?, Assets::new(&Inputs::on_disk(), output));
        let mut wearer = tables::wearer(self, output)?;
        let (character, body) = self.load_wearer(&wearer, output, &mut assets)?;
        let (mut meshes, mut garments) = (Vec::new(), Vec::new());
        for garment in &self.garments {
            let (file, is_pattern) = load(garment, output, &mut assets)?;
            garments.push(prepare(garment, &file, is_pattern)?);
            meshes.push(file);
        }
        files.check_not_among(&assets.inputs.paths())?;
        let decisions: Vec<Decisions> = garments.iter().map(dressing::Garment::decisions).collect();
        let (steps, mut done) = (2 + decisions.iter().map(|own| own.pieces.len() as u32).sum::<u32>(), 0);
        let mut advance = || {
            done += 1;
            progress(done, steps);
        };
        let mut fitting = Fitting::new(&character.rig, &body, &garments, self.arms)
            .map_err(|why| FileError::new(&self.wearer, why))?;
        advance();
        let mut cloths = Vec::new();
        for (layer, (mut file, garment)) in meshes.into_iter().zip(&garments).enumerate() {
            let given = &self.garments[layer];
            let fitted = fitting
                .put_on(garment, &file.mesh, &garments[layer + 1..], &mut advance)
                .map_err(|why| FileError::new(&given.path, why))?;
            let names = [&*given.name(), &files.mesh_name(layer), WEARER];
            cloths.push(tables::cloth(names, given, (garments.len() > 1).then_some(layer), &file, &fitted));
            file.mesh = fitted.mesh.clone();
            files.add_mesh(layer, &given.name(), &file, &fitted)?;
        }
        tables::add_fitting(&mut wearer, &fitting, &character.rig);
        let text = |cloths: &[Table]| tables::scene(&wearer, cloths, character.playing.length());
        let draft = files.open(&text(&cloths))?;
        cloths.iter_mut().enumerate().for_each(|(index, table)| tables::stiffen(table, &draft, index));
        let scene = files.write(&text(&cloths))?;
        advance();
        Ok(Dressed { scene, decisions, wearer_scale: fitting.unit, arms: fitting.arms })
    }
}
