//! Lowers a character's arms to the sleeves of a pattern that is to be sewn on it, and finds that pattern's height.

use toml_edit::{DocumentMut, Table};

use super::{Garment, prepare, tables};
use crate::dressing::{Fitting, inflate};
use crate::formats::is_same_name;
use crate::scene::file::{Node, Parsed};
use crate::scene::objects::{Assets, Character, PatternFit};

/// Degrees. Sleeves that hang less than this below the arms are sewn round them all the same.
const MOST_MISMATCH: f32 = 25.0;

/// The character with a `fitting_pose`, if it has none, wears only patterns, and holds its arms too high for those.
/// They were then placed round another body, so this also says how far to raise them.
pub(crate) fn posed_for_patterns(
    root: &Node,
    node: &Node,
    character: &Character,
    assets: &Assets,
) -> Parsed<Option<(Node, PatternFit)>> {
    let is_worn = |cloth: &&Node| {
        cloth.get("character").and_then(|own| own.text().ok()).is_some_and(|name| is_same_name(name, &character.name))
    };
    let worn: Vec<&Node> = root.simulated()?.into_iter().filter(is_worn).collect();
    if node.get("fitting_pose").is_some() || worn.is_empty() || worn.iter().any(|cloth| cloth.get("pattern").is_none())
    {
        return Ok(None);
    }
    let mut garments = Vec::new();
    for cloth in worn {
        let mut file = assets.cutting(cloth, cloth.require("pattern")?)?.garment;
        inflate(&mut file);
        // One that is no known kind of garment has no sleeves to suit.
        garments.extend(prepare(&Garment::default(), &file, true).ok());
    }
    garments.retain(|garment| garment.decisions().pieces.iter().any(|piece| piece.has_sleeves));
    let (rig, body) = (&character.rig, character.firm_body());
    let suited = (!garments.is_empty()).then(|| Fitting::new(rig, &body, &garments, None).ok()).flatten();
    let modelled = || Fitting::in_posture(rig, &body, &character.posture_as_fitted()).arms;
    let Some(fitting) = suited.filter(|own| modelled() > own.arms.map(|arms| arms + MOST_MISMATCH)) else {
        return Ok(None);
    };
    let (mut table, mut posed) = (Table::new(), node.clone());
    tables::add_fitting(&mut table, &fitting, rig);
    let fit = PatternFit {
        fitting_pose: table.get("fitting_pose").cloned().unwrap_or_default(),
        rise: fitting.rise(&garments[0]).map_or(0.0, |rise| (1e3 * rise).round() / 1e3),
    };
    let written = Node::parse(&DocumentMut::from(table).to_string(), "".as_ref())?;
    written.get("fitting_pose").into_iter().for_each(|pose| posed.insert(pose.clone()));
    Ok(Some((posed, fit)))
}
