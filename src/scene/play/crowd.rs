//! Runs the copies of characters that have a `crowd`.

use glam::{Mat4, Vec3};

use crate::desc::{ClothDesc, ClothId, SkeletonId, Skin};
use crate::error::Result;
use crate::mesh::Posture;
use crate::scene::Scene;
use crate::scene::file::{Node, Parsed};
use crate::solver::Solver;
use crate::transform::Transform;

/// A crowd is spread over this many moments of its clip. Those at each share a skeleton.
const PHASES: usize = 24;

/// The copies of a character that are in step with each other.
#[derive(Debug)]
pub(super) struct Squad {
    pub character: usize,
    /// Seconds ahead in the clip.
    lead: f64,
    pub skeleton: SkeletonId,
    pub members: Vec<Member>,
}

#[derive(Debug)]
pub(super) struct Member {
    /// Its place in the crowd.
    pub number: usize,
    offset: Vec3,
    /// Each with the place of the scene's cloth that it copies.
    pub cloths: Vec<(usize, ClothId)>,
}

impl Scene {
    /// Refuses what a copy would not have.
    pub(crate) fn check_crowds(&self, root: &Node) -> Parsed<()> {
        for (index, node) in root.tables("character")?.iter().enumerate() {
            let Some(crowd) = node.get("crowd") else { continue };
            if self.characters[index].bones.is_some() {
                return Err(crowd.error("a character with bones or springs cannot have a `crowd`; remove one of them"));
            }
            let worn = root.simulated()?.into_iter().zip(&self.cloths).filter(|own| own.1.character == Some(index));
            if let Some(key) = worn.flat_map(|(node, _)| [node.get("pins"), node.get("fade")]).flatten().next() {
                return Err(key.error(format!("a garment of a `crowd` cannot have `{}`; remove it", key.key)));
            }
        }
        Ok(())
    }

    /// For each character with a crowd; and `floors` has each cloth's.
    pub(super) fn add_crowds(&self, solver: &mut Solver, floors: &[Option<f32>]) -> Result<Vec<Squad>> {
        let mut squads = Vec::new();
        for (index, character) in self.characters.iter().enumerate() {
            let offsets = &character.crowd.offsets;
            let worn = Vec::from_iter((0..self.cloths.len()).filter(|&own| self.cloths[own].character == Some(index)));
            for phase in 0..PHASES.min(offsets.len()) {
                // Neighbours are far apart in the clip.
                let lead = character.playing.length() * (0.618_034 * (phase + 1) as f64).fract();
                let (skeleton, _) =
                    character.add_to(solver, &character.pose_ahead(self.start, lead).posture(&character.rig))?;
                let mut squad = Squad { character: index, lead, skeleton, members: Vec::new() };
                for number in (phase..offsets.len()).step_by(PHASES) {
                    let mut member = Member { number, offset: offsets[number], cloths: Vec::new() };
                    let transform = squad.transform(self, &member, self.start);
                    for &cloth in &worn {
                        let params = self.params(cloth, self.start);
                        let desc = ClothDesc { params, transform, skin: Skin::Skeleton(skeleton), level: 0 };
                        let id = solver.add_cloth(&self.cloths[cloth].shape, &desc)?;
                        floors[cloth].map_or(Ok(()), |height| solver.add_floor(id, height))?;
                        let mut met = member.cloths.iter().filter(|other| self.meet_each_other([cloth, other.0]));
                        met.try_for_each(|other| solver.set_collides(id, other.1, true))?;
                        member.cloths.push((cloth, id));
                    }
                    squad.members.push(member);
                }
                squads.push(squad);
            }
        }
        Ok(squads)
    }

    pub(super) fn meet_each_other(&self, [a, b]: [usize; 2]) -> bool {
        self.pairs.contains(&[a, b])
            || self.pairs.contains(&[b, a])
            || self.cloths[a].meets_all && self.cloths[b].meets_all
    }
}

impl Squad {
    fn played(&self, time: f64) -> f64 {
        time.max(0.0) + self.lead
    }

    pub fn posture(&self, scene: &Scene, time: f64) -> Posture {
        let character = &scene.characters[self.character];
        character.pose_ahead(time, self.lead).posture(&character.rig)
    }

    /// A copy keeps its place in the crowd, however far ahead it is in the clip.
    fn transform(&self, scene: &Scene, member: &Member, time: f64) -> Transform {
        let character = &scene.characters[self.character];
        let (first, track) = (character.track.at(0.0), &character.track);
        let offset = first.rotation * member.offset * if character.rig.faces_back { -1.0 } else { 1.0 };
        let shift = offset + first.translation - track.at(self.lead).translation;
        Transform::from_translation(shift) * track.at(self.played(time))
    }

    pub fn matrix(&self, scene: &Scene, member: &Member, time: f64) -> Mat4 {
        self.transform(scene, member, time).matrix()
    }

    /// Says where the step between two times ends.
    pub fn place(&self, scene: &Scene, solver: &mut Solver, [before, time]: [f64; 2]) -> Result<()> {
        let (character, [from, to]) = (&scene.characters[self.character], [before, time].map(|own| self.played(own)));
        solver.set_posture(self.skeleton, &self.posture(scene, time))?;
        if character.playing.top_speed(&character.rig, from, to).is_none() {
            solver.leap(self.skeleton.0)?;
        }
        let put = if character.track.jump(from, to).is_some() { Solver::teleport } else { Solver::set_transform };
        for member in &self.members {
            let transform = self.transform(scene, member, time);
            member.cloths.iter().try_for_each(|&(_, id)| put(solver, id, transform))?;
        }
        Ok(())
    }
}
