//! Finds what sets of pins follow, and what area winds ride on.

use super::bones::joint_named;
use super::character::character_named;
use crate::formats::{is_same_name, suggest};
use crate::scene::Scene;
use crate::scene::file::{Carrier, Node, Parsed};

impl Scene {
    /// The joint of this name on one character, or else on the only one that has it.
    fn joint_carrier(&self, node: &Node, character: Option<usize>) -> Parsed<Carrier> {
        let (name, on) = (node.text()?, |own: usize, joint| Carrier::Character(own, Some(joint)));
        if let Some(own) = character {
            return joint_named(&self.characters[own].rig, name)
                .map(|joint| on(own, joint))
                .map_err(|why| node.error(why));
        }
        let all = self.characters.iter().enumerate();
        match all.filter_map(|(own, each)| Some(on(own, joint_named(&each.rig, name).ok()?))).collect::<Vec<_>>()[..] {
            [only] => Ok(only),
            [] => {
                let colliders = self.settings.colliders.iter().filter_map(|collider| collider.name.as_deref());
                let known = colliders
                    .filter(|_| &*node.key == "follow")
                    .chain(self.characters.iter().flat_map(|own| own.rig.joint_names()));
                let kinds = if &*node.key == "follow" { "collider or joint" } else { "joint" };
                Err(node.error(format!("there is no {kinds} `{name}`; {}", suggest(name, known))))
            }
            _ => Err(node.error(format!("several characters have a joint `{name}`; say which with `character`"))),
        }
    }

    /// A collider, a character or a joint. The joints of a garment's own wearer come before those of others.
    fn target_of(&self, set: &Node, wearer: Option<usize>) -> Parsed<Option<Carrier>> {
        let character = set.read("character", |name| character_named(name, &self.characters))?;
        let Some(follow) = set.get("follow") else { return Ok(character.map(|own| Carrier::Character(own, None))) };
        let (name, colliders) = (follow.text()?, &self.settings.colliders);
        let collider = colliders.iter().position(|own| own.name.as_ref().is_some_and(|own| is_same_name(own, name)));
        let whole = character_named(follow, &self.characters).ok().map(|own| Carrier::Character(own, None));
        let worn = wearer.filter(|&own| joint_named(&self.characters[own].rig, name).is_ok());
        let named = collider.map(Carrier::Collider).or(whole).filter(|_| character.is_none());
        named.map_or_else(|| self.joint_carrier(follow, character.or(worn)), Ok).map(Some)
    }

    pub(crate) fn find_carriers(&mut self, root: &Node) -> Parsed<()> {
        for (object, node) in root.simulated()?.into_iter().enumerate() {
            for (place, set) in node.parts_of("pins").iter().enumerate() {
                // Those that follow a cache have it for their own pose.
                let is_cached =
                    |own: usize| self.mesh_colliders.iter().any(|body| body.collider == own && body.cache.is_some());
                let target = self.target_of(set, self.cloths[object].character)?;
                let target = target.filter(|own| !matches!(*own, Carrier::Collider(own) if is_cached(own)));
                self.settings.pins[object][place].target = target;
            }
        }
        for (place, node) in root.tables("wind")?.iter().enumerate() {
            let character = node.read("character", |name| character_named(name, &self.characters))?;
            let joint = node.read("joint", |joint| self.joint_carrier(joint, character))?;
            self.settings.winds[place].carrier = joint.or(character.map(|own| Carrier::Character(own, None)));
        }
        Ok(())
    }
}
