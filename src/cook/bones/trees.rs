//! The order in which joints are posed. `shaders/cloth/joints.wgsl` walks it.

use glam::Vec3;

use super::bone::{Bone, SHORTEST_BONE};
use super::vrm;
use crate::cook::block::{Block, Pair, vector_pairs};
use crate::desc::{Joint, VrmSpring};
use crate::error::{Result, check_vector, invalid};
use crate::mesh::Buckets;

pub(super) struct Trees {
    pub count: u32,
    pub most_turns: usize,
    pub longest: usize,
}

pub(super) struct Hierarchy<'a> {
    joints: &'a [Joint],
    children: Buckets<u16>,
    /// Parents first.
    order: Vec<u16>,
}

impl<'a> Hierarchy<'a> {
    pub fn new(joints: &'a [Joint]) -> Result<Self> {
        let mut own = Self { joints, children: Buckets::new(0, std::iter::empty), order: Vec::new() };
        for (index, joint) in joints.iter().enumerate() {
            check_vector(&format!("the origin of joint {index}"), joint.origin)?;
            joint.parent.map_or(Ok(()), |parent| own.check(&format!("joint {index}"), parent))?;
        }
        let numbered = || joints.iter().zip(0..=u16::MAX);
        own.children =
            Buckets::new(joints.len(), || numbered().filter_map(|(joint, at)| Some((joint.parent?.into(), at))));
        let (mut reached, mut next) = (vec![false; joints.len()], 0);
        own.order.extend(numbered().filter(|(joint, _)| joint.parent.is_none()).map(|(_, at)| at));
        while let Some(&joint) = own.order.get(next) {
            own.order.extend(own.children.get(joint.into()));
            (reached[usize::from(joint)], next) = (true, next + 1);
        }
        match reached.iter().position(|reached| !reached) {
            Some(joint) => {
                Err(invalid(format!("joint {joint}"), "hangs from a cycle of parents; give one of them none"))
            }
            None => Ok(own),
        }
    }

    pub fn check(&self, what: &str, joint: u16) -> Result<()> {
        if usize::from(joint) < self.joints.len() {
            return Ok(());
        }
        Err(invalid(what, format!("names joint {joint}, but there are {}, numbered from 0", self.joints.len())))
    }

    pub fn origin(&self, joint: u16) -> Vec3 {
        self.joints[usize::from(joint)].origin
    }

    pub fn children(&self, joint: u16) -> &[u16] {
        self.children.get(joint.into())
    }

    /// The origin of the nearest ancestor that is elsewhere.
    pub fn point_above(&self, joint: u16) -> Option<Vec3> {
        let ancestors = std::iter::successors(Some(joint), |&joint| self.joints[usize::from(joint)].parent);
        ancestors.map(|above| self.origin(above)).find(|at| at.distance(self.origin(joint)) >= SHORTEST_BONE)
    }

    /// A tree starts at each topmost joint that acts. A joint that nothing moves is a tree by itself.
    fn trees(&self, bones: &[Option<Bone>]) -> Vec<Vec<[u32; 2]>> {
        let (mut trees, mut tree_of) = (Vec::<Vec<[u32; 2]>>::new(), vec![None::<usize>; bones.len()]);
        for joint in self.order.iter().map(|&joint| usize::from(joint)).chain(self.joints.len()..bones.len()) {
            let parent = self.joints.get(joint).and_then(|joint| joint.parent);
            match parent.and_then(|parent| Some((parent, tree_of[usize::from(parent)]?))) {
                Some((parent, tree)) => {
                    trees[tree].push([joint as u32, parent.into()]);
                    tree_of[joint] = Some(tree);
                }
                None => {
                    tree_of[joint] = bones[joint].map(|_| trees.len());
                    trees.push(vec![[joint as u32; 2]]);
                }
            }
        }
        // Walks of one length then share a warp.
        trees.sort_by_key(|tree| std::cmp::Reverse(tree.len()));
        trees
    }

    /// Adds a list of joints for each tree, and then what those lead to.
    pub fn pack(&self, bones: &[Option<Bone>], springs: &[VrmSpring], block: &mut Block) -> Trees {
        let trees = self.trees(bones);
        let lists_at = block.extend_lists(trees.len(), |tree| {
            trees[tree as usize].iter().map(|[joint, parent]| [joint | parent << 16, 0]).collect()
        });
        let colliders: Vec<Pair> = springs.iter().map(|spring| vrm::pack_colliders(spring, block)).collect();
        for (entry, [joint, _]) in (lists_at as usize + trees.len()..).zip(trees.iter().flatten()) {
            let Some(bone) = bones[*joint as usize] else { continue };
            let vrm_at = bone
                .vrm
                .map_or(0, |[spring, own]| block.extend(vrm::pack_bone(&springs[spring], own, colliders[spring])));
            block.pairs[entry][1] = block.extend([[bone.action as u32, bone.particle], [vrm_at, 0]]);
            block.extend(vector_pairs(bone.head, bone.limit.to_bits()));
            block.extend(vector_pairs(bone.tail, bone.tail_joint.into()));
        }
        let colliders_of =
            |joint: u32| bones[joint as usize].and_then(|bone| bone.vrm).map_or(0, |vrm| colliders[vrm[0]][1]);
        let turns = |tree: &Vec<[u32; 2]>| tree.iter().map(|[joint, _]| 4 + colliders_of(*joint) as usize).sum();
        Trees {
            count: trees.len() as u32,
            most_turns: trees.iter().map(turns).max().unwrap_or(0),
            longest: trees[0].len(),
        }
    }
}
