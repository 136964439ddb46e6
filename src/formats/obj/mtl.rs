//! Reads the base colours and textures of an OBJ's material libraries. They only affect pictures, so faults are warnings.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec3;

use crate::formats::FileError;
use crate::formats::mesh_file::{MeshFile, Paint};
use crate::formats::output::folder_of;
use crate::formats::picture::load_picture;
use crate::formats::source::Inputs;
use crate::formats::text::{lines, number, split_keyword, uncommented};

/// Each material's colour and texture, by its name.
type Library = HashMap<Vec<u8>, (Vec3, Option<PathBuf>)>;

fn beside(file: &Path, name: &[u8]) -> PathBuf {
    folder_of(file).join(String::from_utf8_lossy(name).replace('\\', "/"))
}

/// Turns the file's numbers of `materials` into numbers of paints. Only the textures that a face has are read.
pub(super) fn paint(
    file: &mut MeshFile,
    inputs: &Inputs,
    obj: &Path,
    libraries: &[Vec<u8>],
    materials: &HashMap<Vec<u8>, u32>,
) {
    let (mut known, mut seen) = (Library::new(), HashSet::new());
    for library in libraries.iter().filter(|library| seen.insert(*library)) {
        if let Err(error) = read_library(inputs, &beside(obj, library), &mut known) {
            file.warnings.push(format!("its materials are left out: {error}"));
        }
    }
    let textures = known.values().filter_map(|(_, texture)| texture.as_deref());
    textures.filter(|path| inputs.exists(path)).for_each(|path| inputs.note(path));
    let by_number: HashMap<u32, _> =
        materials.iter().filter_map(|(name, &number)| Some((number, (name, known.get(name)?)))).collect();
    let (mut paints, mut pictures) = (HashMap::new(), HashMap::new());
    let mut paint_for = |material: u32| {
        let (name, (color, texture)) = by_number.get(&material)?;
        Some(*paints.entry(material).or_insert_with(|| {
            let load = |path: &&PathBuf| {
                let picture = load_picture(inputs, path).map(Arc::new);
                picture.inspect_err(|error| file.warnings.push(format!("a texture is left out: {error}"))).ok()
            };
            let picture = texture.as_ref().and_then(|path| pictures.entry(path).or_insert_with_key(load).clone());
            file.paints.push(Paint::new(String::from_utf8_lossy(name), *color, picture));
            file.paints.len() as u32 - 1
        }))
    };
    file.paint_of.iter_mut().for_each(|paint| *paint = paint.and_then(&mut paint_for));
}

fn read_library(inputs: &Inputs, path: &Path, known: &mut Library) -> Result<(), FileError> {
    let (bytes, mut name) = (inputs.mostly_text(path)?, &[][..]);
    for (keyword, rest) in lines(&bytes).map(|(line, _)| split_keyword(uncommented(line, true))) {
        match (keyword, known.get_mut(name)) {
            (b"newmtl", _) => {
                name = rest;
                known.insert(name.into(), (Vec3::ONE, None));
            }
            (b"Kd", Some((color, _))) => {
                let values: Result<Vec<_>, _> =
                    String::from_utf8_lossy(rest).split_whitespace().take(3).map(number).collect();
                if let Ok(&[red, green, blue]) = values.as_deref() {
                    *color = Vec3::new(red, green, blue);
                }
            }
            (b"map_Kd", Some((_, texture))) => {
                // Options come first, and the name is last.
                let last = rest.rsplit(u8::is_ascii_whitespace).next().filter(|_| rest.starts_with(b"-"));
                *texture = Some(beside(path, last.unwrap_or(rest)));
            }
            _ => {}
        }
    }
    Ok(())
}
