//! Fitting garments to a character.

use std::panic::resume_unwind;
use std::path::PathBuf;

use drapery::scene::{Garment, Outfit, Worn};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::scene::Scene;
use crate::work;

const WORN: [(&str, Worn); 4] =
    [("shoulders", Worn::Shoulders), ("waist", Worn::Waist), ("cape", Worn::Cape), ("as-placed", Worn::AsPlaced)];

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct GarmentKeys {
    path: PathBuf,
    fabric: Option<String>,
    worn: Option<String>,
    scale: Option<f32>,
    up: Option<[f32; 3]>,
    front: Option<[f32; 3]>,
    raise_by: f32,
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct OutfitKeys {
    wearer: PathBuf,
    garments: Vec<GarmentKeys>,
    animation: Option<String>,
    arms: Option<f32>,
    hide: Vec<String>,
    hide_covered: bool,
}

fn garment(keys: GarmentKeys) -> PyResult<Garment> {
    let worn = |name: String| {
        let unknown = || format!("`worn` is {name:?}, but must be one of {}", WORN.map(|own| own.0).join(", "));
        WORN.iter().find(|own| own.0 == name).map(|own| own.1).ok_or_else(|| PyValueError::new_err(unknown()))
    };
    let mut garment = Garment::new(keys.path);
    let hints = &mut garment.hints;
    (hints.worn, hints.scale, hints.raise) = (keys.worn.map(worn).transpose()?, keys.scale, keys.raise_by);
    (hints.up, hints.front, garment.fabric) = (keys.up.map(Into::into), keys.front.map(Into::into), keys.fabric);
    Ok(garment)
}

#[pyfunction]
pub fn dress(
    py: Python,
    keys: OutfitKeys,
    output: PathBuf,
    adapter: Option<String>,
    progress: Option<Bound<PyAny>>,
) -> PyResult<Scene> {
    let mut outfit = Outfit::new(keys.wearer, Vec::<PathBuf>::new());
    outfit.garments = keys.garments.into_iter().map(garment).collect::<PyResult<_>>()?;
    (outfit.animation, outfit.arms, outfit.hide, outfit.hide_covered) =
        (keys.animation, keys.arms, keys.hide, keys.hide_covered);
    work::run(py, progress, move |caller| {
        // Fitting has no other way out, and must not go on to write its files.
        let report = |done, steps| caller.report(done, steps).unwrap_or_else(|stop| resume_unwind(Box::new(stop)));
        Scene::of(outfit.dress(&output, report)?.scene, adapter)
    })
}
