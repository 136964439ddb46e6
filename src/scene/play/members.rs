//! Adds a scene's cloths and solids to a solver, so that they meet each other.

use crate::desc::{ClothDesc, ClothId, Model, SelfCollision, SkeletonId, Skin};
use crate::error::{Error, Result};
use crate::scene::Scene;
use crate::scene::file::Node;
use crate::solver::{Membership, Solver};

impl Scene {
    /// For each cloth. There is a collision group only if two of them name no partners.
    fn memberships(&self) -> Vec<Option<Membership>> {
        let has_group = self.cloths.iter().filter(|cloth| cloth.meets_all).count() > 1;
        let mut is_member: Vec<bool> = self.cloths.iter().map(|cloth| cloth.meets_all).collect();
        let ties = self.pairs.iter().chain(self.attachments.iter().map(|attachment| &attachment.cloths));
        ties.flatten().for_each(|&cloth| is_member[cloth] = true);
        let size = self.cloths.len() as u32;
        let of = |(cloth, is_member): (usize, bool)| {
            (has_group && is_member).then_some(Membership { size, is_open: self.cloths[cloth].meets_all })
        };
        is_member.into_iter().enumerate().map(of).collect()
    }

    /// Gives up one default that takes memory. Returns what the cloth then lacks, or `None` if none is left.
    fn economise(&mut self, index: usize, group: &mut Option<Membership>) -> Option<&'static str> {
        let root = Node::parse(&self.text, &self.path).ok()?;
        let is_named = root.simulated().ok()?[index].get("self_collision").is_some();
        let (params, keyed) = (&mut self.settings.params[index], &mut self.settings.keyed_params[index]);
        if let Some(own) = group.as_mut().filter(|own| own.is_open) {
            own.is_open = false;
            Some("to collide with other objects")
        } else if params.self_collision == SelfCollision::Surfaces && !is_named {
            params.self_collision = SelfCollision::Off;
            keyed.change(|own| own.self_collision = SelfCollision::Off);
            Some("to collide with itself")
        } else if params.model == Model::Auto && self.cloths[index].shape.model(params) == Model::Woven {
            params.model = Model::Links;
            keyed.change(|own| own.model = Model::Links);
            Some("for anything but links")
        } else {
            None
        }
    }

    pub(super) fn add_cloths(
        &mut self,
        solver: &mut Solver,
        skeletons: &[SkeletonId],
        wraps: &[Option<SkeletonId>],
    ) -> Result<Vec<ClothId>> {
        let (mut ids, mut open) = (Vec::new(), Vec::new());
        for (index, mut group) in self.memberships().into_iter().enumerate() {
            let skeleton = self.cloths[index].character.map(|wearer| skeletons[wearer]).or(wraps[index]);
            let skin = skeleton.map_or(Skin::None, Skin::Skeleton);
            ids.push(loop {
                let desc = ClothDesc {
                    params: self.params(index, self.start),
                    transform: self.transform(index, self.start),
                    skin: skin.clone(),
                    level: 0,
                };
                let error = match solver.add_member(&self.cloths[index].shape, &desc, group) {
                    Err(error @ Error::TooLarge { .. }) => error,
                    other => break other?,
                };
                let lack = self.economise(index, &mut group).ok_or(error)?;
                self.warnings
                    .push(format!("{} is too large on this device {lack}; give it a `proxy`", self.cloths[index].name));
            });
            open.extend(group.is_some_and(|own| own.is_open).then_some(index));
        }
        if let Some(&apart) = open.iter().find(|&&other| solver.page_of_both([ids[open[0]], ids[other]]).is_err()) {
            self.warnings.push(format!(
                "the objects fill more than one GPU buffer, and meet only those in their own, so {} does not meet {}; \
                 use proxies, or `collides_with = []` on those that can reach nothing",
                self.cloths[apart].name, self.cloths[open[0]].name
            ));
        }
        self.pairs.iter().try_for_each(|&[a, b]| solver.set_collides(ids[a], ids[b], true))?;
        solver.weigh_all().map(|()| ids)
    }
}
