//! Reads the base colours and textures of an OBJ's material libraries. They only affect pictures, so faults are warnings.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use glam::Vec3;

use super::FileError;
use super::mesh_file::{MeshFile, Paint};
use super::output::folder_of;
use super::picture::load_picture;
use super::source::Inputs;
use super::text::number;

/// Turns the file's numbers of `materials` into numbers of paints.
pub(super) fn paint(file: &mut MeshFile, inputs: &Inputs, obj: &Path, libraries: &[String], materials: &[String]) {
    let mut known = HashMap::new();
    for library in libraries {
        if let Err(error) =
            read_library(inputs, &folder_of(obj).join(library.replace('\\', "/")), &mut known, &mut file.warnings)
        {
            file.warnings.push(format!("its materials are left out: {error}"));
        }
    }
    let mut take = |name: &String| {
        file.paints.push(known.remove(name)?);
        Some(file.paints.len() as u32 - 1)
    };
    let paints: Vec<Option<u32>> = materials.iter().map(&mut take).collect();
    file.paint_of.iter_mut().for_each(|paint| *paint = paint.and_then(|material| paints[material as usize]));
}

fn read_library(
    inputs: &Inputs,
    path: &Path,
    known: &mut HashMap<String, Paint>,
    warnings: &mut Vec<String>,
) -> Result<(), FileError> {
    let mut name = String::new();
    for (keyword, rest) in inputs.text(path)?.lines().filter_map(|line| line.trim().split_once(char::is_whitespace)) {
        match (keyword, known.get_mut(&name)) {
            ("newmtl", _) => {
                name = rest.trim().into();
                known.insert(name.clone(), Paint { color: Vec3::ONE, picture: None });
            }
            ("Kd", Some(paint)) => {
                if let Ok([red, green, blue]) =
                    rest.split_whitespace().take(3).map(number).collect::<Result<Vec<_>, _>>().as_deref()
                {
                    paint.color = Vec3::new(*red, *green, *blue);
                }
            }
            ("map_Kd", Some(paint)) => {
                // Options come first, and the name is last.
                let texture = if rest.trim().starts_with('-') {
                    rest.split_whitespace().last().unwrap_or(rest)
                } else {
                    rest.trim()
                };
                match load_picture(inputs, &folder_of(path).join(texture.replace('\\', "/"))) {
                    Ok(picture) => paint.picture = Some(Arc::new(picture)),
                    Err(error) => warnings.push(format!("a texture is left out: {error}")),
                }
            }
            _ => {}
        }
    }
    Ok(())
}
