//! A character's `morphs`, and which of its morph targets take part.

use crate::animation::{Playing, Rig};
use crate::formats::{is_same_name, suggest};
use crate::mesh::Mesh;
use crate::scene::file::{Data, Keyed, Node, Parsed};

const MOST_WEIGHT: f64 = 10.0;

#[derive(Clone, Debug, Default)]
pub(crate) struct Morphing {
    /// The targets that the scene sets, and their weights.
    set: Vec<usize>,
    weights: Vec<f32>,
    keyed: Keyed<Vec<f32>>,
    /// For each target, whether its weight ever changes. The others cost nothing.
    is_live: Vec<bool>,
}

/// Each mesh of a character has its own.
pub(crate) fn morphs_named(entry: &Node, rig: &Rig) -> Parsed<Vec<usize>> {
    let (name, all) = (&entry.key, 0..rig.morphs.len());
    let found: Vec<usize> = all.filter(|&own| is_same_name(&rig.morphs[own].name, name)).collect();
    if found.is_empty() {
        let advice = suggest(name, rig.morph_names());
        return Err(entry.error(format!("the character has no morph target `{name}`; {advice}")));
    }
    Ok(found)
}

fn entries(table: &Node) -> Parsed<&[Node]> {
    match table.get("morphs") {
        None => Ok(&[]),
        Some(Node { data: Data::Table(entries), .. }) => Ok(entries),
        Some(other) => other.expected("a table of morph targets and their weights, such as { Belly = 0.5 }"),
    }
}

impl Morphing {
    pub fn read(node: &Node, rig: &Rig, playing: &Playing, keeps_all: bool) -> Parsed<Self> {
        let mut set = Vec::new();
        for table in node.parts_of("keys").iter().chain([node]) {
            entries(table)?.iter().try_for_each(|entry| morphs_named(entry, rig).map(|found| set.extend(found)))?;
        }
        set.sort_unstable();
        set.dedup();
        let read = |table: &Node| {
            let weight = |&target: &usize| {
                let morph = &rig.morphs[target];
                let entry = entries(table)?.iter().find(|entry| is_same_name(&entry.key, &morph.name));
                entry.map_or(Ok(0.0), |own| Ok(own.within(-MOST_WEIGHT, MOST_WEIGHT)? as f32 - morph.rest))
            };
            set.iter().map(weight).collect::<Parsed<Vec<f32>>>()
        };
        let (weights, keyed) = (read(node)?, Keyed::read(node, &["morphs"], read)?);
        let mut is_live = if keeps_all { vec![true; rig.morphs.len()] } else { playing.moves_morphs(rig) };
        set.iter().for_each(|&target| is_live[target] = true);
        Ok(Self { set, weights, keyed, is_live })
    }

    pub fn is_live(&self) -> bool {
        self.is_live.contains(&true)
    }

    /// Puts the scene's weights in place of a clip's.
    pub fn apply(&self, weights: &mut [f32], time: f64) {
        let keyed = self.keyed.at(time);
        self.set.iter().zip(keyed.as_ref().unwrap_or(&self.weights)).for_each(|(&own, &weight)| weights[own] = weight);
    }

    /// Leaves a mesh of the character's with the live targets that are `wanted`.
    pub fn prune(&self, mesh: &mut Mesh, wanted: impl Fn(usize) -> bool) {
        let keeps = |target: usize| self.is_live[target] && wanted(target);
        mesh.renumber_morphs(|target| keeps(target.into()).then_some(target));
    }
}
