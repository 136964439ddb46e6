//! The limbs of a skeleton, found by their names.

use glam::{Mat4, Quat, Vec3};

use super::rig::Rig;

/// Names without their side, in lower case and letters and digits only. Earlier ones win.
const KNEES: &[&str] = &["knee", "shin", "calf", "lowerleg", "lowleg", "legjoint2", "leg"];
const ELBOWS: &[&str] = &["elbow", "forearm", "lowerarm", "lowarm"];

/// The nodes that are matched between the skeletons.
pub(super) struct Humanoid {
    pub hips: usize,
    /// Left leg, right leg, left arm, right arm: the upper bone, the lower, and the end.
    pub limbs: [Option<[usize; 3]>; 4],
    pub chest: Option<usize>,
    pub head: Option<usize>,
    pub rest: Vec<Mat4>,
}

/// The name without its side, and the side: 0 left, 1 right.
fn split_side(name: &str) -> (String, Option<usize>) {
    let lower = name.to_lowercase().replace("left", " l ").replace("right", " r ");
    let mut words: Vec<&str> = lower.split(|c: char| !c.is_alphanumeric()).collect();
    let word = words.iter().position(|word| matches!(*word, "l" | "r")).map(|at| words.remove(at));
    // As in "lShin".
    let prefix =
        (name.chars().nth(1).is_some_and(char::is_uppercase) && name.starts_with(['l', 'r'])).then(|| &name[..1]);
    (words.concat(), word.or(prefix).map(|side| usize::from(side == "r")))
}

/// A VRM's node, by its standard name.
fn standard(rig: &Rig, name: &str) -> Option<usize> {
    rig.humanoid.iter().find(|bone| bone.0 == name).map(|bone| bone.1)
}

fn limb_nodes(rig: &Rig) -> [Option<[usize; 3]>; 4] {
    let names: Vec<_> = rig.nodes.iter().map(|node| split_side(&node.name)).collect();
    let children = |of: usize| (0..rig.nodes.len()).filter(move |&node| rig.nodes[node].parent == Some(of));
    let limb = |middles: &[&str], side| {
        let named = |middle: &&str| {
            (0..names.len()).find(|&at| {
                names[at].1 == Some(side)
                    && names[at].0.ends_with(middle)
                    && children(at).next().is_some()
                    && !names[at].0.ends_with(&format!("up{middle}"))
            })
        };
        let middle = middles.iter().find_map(named)?;
        let farthest =
            |a: &usize, b: &usize| rig.nodes[*a].translation.length().total_cmp(&rig.nodes[*b].translation.length());
        Some([rig.nodes[middle].parent?, middle, children(middle).max_by(farthest)?])
    };
    let listed = |side: &str, kind: &str, end: &str| {
        let [upper, lower, end] = [format!("{side}Upper{kind}"), format!("{side}Lower{kind}"), format!("{side}{end}")]
            .map(|name| standard(rig, &name));
        Some([upper?, lower?, end?])
    };
    [
        listed("left", "Leg", "Foot").or_else(|| limb(KNEES, 0)),
        listed("right", "Leg", "Foot").or_else(|| limb(KNEES, 1)),
        listed("left", "Arm", "Hand").or_else(|| limb(ELBOWS, 0)),
        listed("right", "Arm", "Hand").or_else(|| limb(ELBOWS, 1)),
    ]
}

/// The joints of the left leg, right leg, left arm and right arm: the upper bone, the lower, and the end.
pub(crate) fn limbs_by_name(rig: &Rig) -> [Option<[usize; 3]>; 4] {
    let joints = rig.first_joints();
    limb_nodes(rig).map(|limb| {
        let [upper, lower, end] = limb?.map(|node| joints[node].map(usize::from));
        Some([upper?, lower?, end?])
    })
}

impl Humanoid {
    pub fn find(rig: &Rig, what: &str) -> Result<Self, String> {
        let limbs = limb_nodes(rig);
        let ancestors = |node: usize| std::iter::successors(Some(node), |&node| rig.nodes[node].parent);
        let fork = |a: Option<[usize; 3]>, b: Option<[usize; 3]>| {
            ancestors(a?[0]).find(|&up| b.is_some_and(|b| ancestors(b[0]).any(|other| other == up)))
        };
        let hips = fork(limbs[0], limbs[1]).ok_or_else(|| {
            format!("{what} has no left and right knee; name those joints as in LeftLeg, shin.L or LeftKnee")
        })?;
        let joints = || rig.joints.iter().map(|joint| joint.0);
        let is_head = |&node: &usize| split_side(&rig.nodes[node].name).0.ends_with("head");
        let head = standard(rig, "head").or(joints().filter(is_head).min());
        Ok(Self {
            hips,
            limbs,
            chest: fork(limbs[2], limbs[3]).filter(|&chest| chest != hips),
            head,
            rest: rig.globals(None, 0.0),
        })
    }

    pub fn at(&self, node: usize) -> Vec3 {
        self.rest[node].w_axis.truncate()
    }

    pub fn legs(&self) -> impl Iterator<Item = [usize; 3]> {
        self.limbs[..2].iter().flatten().copied()
    }

    pub fn leg_length(&self) -> f32 {
        self.legs()
            .map(|[hip, knee, foot]| self.at(hip).distance(self.at(knee)) + self.at(knee).distance(self.at(foot)))
            .sum()
    }

    pub fn leftwards(&self) -> Vec3 {
        self.legs()
            .map(|leg| self.at(leg[0]))
            .reduce(|left, right| left - right)
            .unwrap_or(Vec3::X)
            .with_y(0.0)
            .normalize_or(Vec3::X)
    }

    pub fn lowest_foot(&self, globals: &[Mat4]) -> f32 {
        self.legs().map(|leg| globals[leg[2]].w_axis.y).fold(f32::MAX, f32::min)
    }
}

pub(super) fn rotation(matrix: &Mat4) -> Quat {
    matrix.to_scale_rotation_translation().1.normalize()
}
