//! The scene of a dressed character.

use std::path::Path;

use toml_edit::{Array, InlineTable, Table, Value, value};

use super::{Garment, Outfit, WEARER, named_from};
use crate::animation::Rig;
use crate::dressing::{Fitted, Fitting, MOST_FREEDOM};
use crate::formats::{FileError, MeshFile, is_motion_file};
use crate::scene::Scene;
use crate::scene::file::{decimal, document_of};
use crate::solver::Load;

/// A garment with more vertices than the first gets a proxy of the second.
const DENSE: usize = 5000;
const PROXY: usize = 4500;
/// Skin is made slippery, so that a narrow skirt rides up in a stride instead of stretching.
pub(super) const FRICTION: f64 = 0.1;
/// Metres from the skin: so that none shows between vertices; and for a piece that has another under it.
const THICKNESS: f64 = 0.006;
const OVER_THICKNESS: f64 = 0.014;
/// Hz. The frequency that is chosen for a coarse mesh bears its weight, but not a sprinter's legs.
const LEAST_FREQUENCY: u16 = 1800;
/// Seconds: of pre-roll, and the least of a run.
pub(super) const PREROLL: f64 = 1.0;
const SHORTEST_RUN: f64 = 3.0;

pub(super) fn wearer(outfit: &Outfit, output: &Path) -> Result<Table, FileError> {
    let mut table = Table::from_iter([("name", WEARER.into()), ("file", named_from(output, &outfit.wearer)?)]);
    table["friction"] = value(FRICTION);
    if let Some(clip) = &outfit.animation {
        table["animation"] = match clip.parse::<u16>() {
            _ if is_motion_file(clip.as_ref()) => value(named_from(output, clip.as_ref())?),
            Ok(number) => value(i64::from(number)),
            Err(_) => value(clip),
        };
    }
    table.extend((!outfit.hide.is_empty()).then(|| ("hide", Array::from_iter(&outfit.hide))));
    table.extend(outfit.hide_covered.then_some(("hide_covered", true)));
    Ok(table)
}

pub(super) fn add_fitting(wearer: &mut Table, fitting: &Fitting, rig: &Rig) {
    let names = rig.joint_names();
    let turn = |&(joint, degrees): &(u16, glam::Vec3)| {
        (names[usize::from(joint)], Array::from_iter(degrees.to_array().map(|own| own as i64)))
    };
    wearer.extend((fitting.unit != 1.0).then(|| ("scale", decimal(fitting.unit))));
    wearer.extend(
        (!fitting.turns.is_empty()).then(|| ("fitting_pose", InlineTable::from_iter(fitting.turns.iter().map(turn)))),
    );
}

pub(super) fn cloth(
    [name, mesh, wearer]: [&str; 3],
    garment: &Garment,
    layer: Option<usize>,
    file: &MeshFile,
    fitted: &Fitted,
) -> Table {
    let fabric = garment.fabric.as_deref().unwrap_or("cotton");
    let mut table = Table::from_iter([("name", name), ("mesh", mesh), ("character", wearer), ("fabric", fabric)]);
    let range = Array::from_iter([0.0, MOST_FREEDOM].map(decimal));
    table["max_distance"] = value(InlineTable::from_iter([("color", Value::from("r")), ("range", range.into())]));
    // Trims ride on a proxy, even one that is as fine as the mesh.
    let proxy = if file.vertex_count > DENSE { Some(PROXY) } else { fitted.has_trims.then_some(file.vertex_count - 1) };
    table.extend(proxy.map(|count| ("proxy", count as i64)));
    table["thickness"] = value(THICKNESS);
    table["self_collision"] = value(false);
    if fitted.is_over.contains(&true) {
        let map = Value::from(InlineTable::from_iter([("color", "g")]));
        table["regions"] =
            value(Array::from_iter([InlineTable::from_iter([("map", map), ("thickness", OVER_THICKNESS.into())])]));
    }
    table.extend(layer.map(|layer| ("layer", layer as i64)));
    let plain = file.paints.first().filter(|paint| file.paints.len() == 1 && paint.picture.is_none());
    table.extend(
        plain.map(|paint| ("color", Array::from_iter(paint.color.to_array().map(|own| decimal(own.clamp(0.0, 1.0)))))),
    );
    table
}

/// Raises a garment's frequency, if the chosen one is low.
pub(super) fn stiffen(table: &mut Table, scene: &Scene, cloth: usize) {
    let load =
        Load { scale: scene.transform(cloth, 0.0).scale, worn: true, burden: 0.0, headwind: 0.0, collides: true };
    let chosen = scene.params(cloth, 0.0).frequency_for(&scene.cloths[cloth].shape, load, &scene.settings.world).taken;
    table.extend((chosen < f32::from(LEAST_FREQUENCY)).then_some(("frequency", i64::from(LEAST_FREQUENCY))));
}

/// The run is whole rounds of the clip, which takes `seconds`, so that it can be baked as a loop.
pub(super) fn scene(wearer: &Table, cloths: &[Table], seconds: f64) -> String {
    let mut document =
        document_of([("character", wearer.clone())].into_iter().chain(cloths.iter().map(|own| ("cloth", own.clone()))));
    let run = if seconds > 0.0 { seconds * (SHORTEST_RUN / seconds).ceil() } else { SHORTEST_RUN };
    document["version"] = value(2);
    document["frames"] = value((60.0 * run).round() as i64);
    document["preroll"] = value(PREROLL);
    format!(
        "# The red in a mesh's vertex colours is its `max_distance`: none is pinned, and full red may move 1 m.\n{document}"
    )
}
