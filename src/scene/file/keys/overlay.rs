//! Lays an entry of a key over the table that it is a key of.

use super::params::part_keys;
use crate::formats::find_name;
use crate::scene::file::node::{Data, Node, Parsed};

/// A key changes only the entries of these that it names. Any other value takes the old one's place.
const TABLES: [&str; 4] = ["fabric", "unity", "area", "morphs"];

pub(super) fn overlay(table: &mut Node, entry: &Node) -> Parsed<()> {
    let (key, old) = (&*entry.key, table.get(&entry.key));
    let new = match (old, &entry.data) {
        (Some(parts), _) if part_keys(key).is_some() => overlay_parts(parts, entry)?,
        // A solid has one set of fibres unless it says otherwise.
        (None, _) if key == "fiber" => overlay_parts(&entry.emptied(), entry)?,
        (None, _) if key == "regions" => return Err(entry.error("this object has no `regions` to key")),
        (Some(old), Data::Table(entries)) if TABLES.contains(&key) && entry.get("preset").is_none() => {
            let mut merged = old.clone();
            if matches!(old.data, Data::Text(_)) {
                merged = old.emptied();
                merged.insert(old.renamed("preset"));
            }
            if entry.get("stretch").is_some() {
                ["warp", "weft"].into_iter().for_each(|yarn| merged.remove(yarn));
            }
            entries.iter().for_each(|inner| merged.insert(inner.clone()));
            merged
        }
        _ => entry.clone(),
    };
    table.insert(new);
    Ok(())
}

/// Regions or sets of fibres. A key gives a list of tables, each for the part of its `name` or else its place; or one
/// table for the part of its `name`, or else for all; or a table of such tables, by name.
fn overlay_parts(old: &Node, entry: &Node) -> Parsed<Node> {
    let (mut parts, allowed) = (old.parts().to_vec(), part_keys(&entry.key).unwrap_or_default());
    let names: Vec<Option<&str>> =
        old.parts().iter().map(|part| part.read("name", Node::text)).collect::<Parsed<_>>()?;
    let named = |node: &Node, name: &str| {
        let place = find_name(name, names.iter().flatten().copied())
            .map_err(|advice| node.error(format!("`{}` has none named `{name}`; {advice}", entry.key)))?;
        Ok((0..names.len()).filter(|&own| names[own].is_some()).skip(place).take(1).collect::<Vec<_>>())
    };
    let mut changes = Vec::new();
    match &entry.data {
        Data::Table(inner)
            if inner.iter().all(|own| matches!(own.data, Data::Table(_)) && !allowed.contains(&&*own.key)) =>
        {
            inner
                .iter()
                .try_for_each(|change| named(change, &change.key).map(|places| changes.push((change, places))))?;
        }
        _ => {
            for (place, change) in entry.parts().iter().enumerate() {
                let places = match change.get("name") {
                    Some(name) => named(name, name.text()?)?,
                    None if matches!(entry.data, Data::Table(_)) => (0..parts.len()).collect(),
                    None if place < parts.len() => vec![place],
                    None => return entry.expected(&format!("a list of at most {} in a key", parts.len())),
                };
                changes.push((change, places));
            }
        }
    }
    for (change, places) in changes {
        change.allow(allowed.iter().copied().chain(["name"]))?;
        for (place, inner) in places.into_iter().flat_map(|place| allowed.iter().map(move |&name| (place, name))) {
            let Some(inner) = change.get(inner) else { continue };
            if parts[place].get("keys").is_some() {
                return Err(inner.error(format!("this one of `{}` has `keys` of its own; put it in those", entry.key)));
            }
            overlay(&mut parts[place], inner)?;
        }
    }
    Ok(old.with_parts(parts))
}
