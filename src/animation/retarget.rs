//! Plays a BVH clip on another skeleton. Both must be humanoids with knees named in one of the usual ways.

use glam::{Mat4, Quat, Vec3, Vec4};

use super::rig::{Channel, Clip, Property, Rig};

/// Names without their side, in lower case and letters and digits only. Earlier ones win.
const KNEES: &[&str] = &["knee", "shin", "calf", "lowerleg", "lowleg", "legjoint2", "leg"];
const ELBOWS: &[&str] = &["elbow", "forearm", "lowerarm", "lowarm"];

/// The nodes that are matched between the skeletons.
struct Humanoid {
    hips: usize,
    /// Left leg, right leg, left arm, right arm: the upper bone, the lower, and the end.
    limbs: [Option<[usize; 3]>; 4],
    chest: Option<usize>,
    head: Option<usize>,
    rest: Vec<Mat4>,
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

impl Humanoid {
    fn find(rig: &Rig, what: &str) -> Result<Self, String> {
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
            let farthest = |a: &usize, b: &usize| {
                rig.nodes[*a].translation.length().total_cmp(&rig.nodes[*b].translation.length())
            };
            Some([rig.nodes[middle].parent?, middle, children(middle).max_by(farthest)?])
        };
        let standard = |name: &str| rig.humanoid.iter().find(|bone| bone.0 == name).map(|bone| bone.1);
        let listed = |side: &str, kind: &str, end: &str| {
            let [upper, lower, end] =
                [format!("{side}Upper{kind}"), format!("{side}Lower{kind}"), format!("{side}{end}")]
                    .map(|name| standard(&name));
            Some([upper?, lower?, end?])
        };
        let limbs = [
            listed("left", "Leg", "Foot").or_else(|| limb(KNEES, 0)),
            listed("right", "Leg", "Foot").or_else(|| limb(KNEES, 1)),
            listed("left", "Arm", "Hand").or_else(|| limb(ELBOWS, 0)),
            listed("right", "Arm", "Hand").or_else(|| limb(ELBOWS, 1)),
        ];
        let ancestors = |node: usize| std::iter::successors(Some(node), |&node| rig.nodes[node].parent);
        let fork = |a: Option<[usize; 3]>, b: Option<[usize; 3]>| {
            ancestors(a?[0]).find(|&up| b.is_some_and(|b| ancestors(b[0]).any(|other| other == up)))
        };
        let hips = fork(limbs[0], limbs[1]).ok_or_else(|| {
            format!("{what} has no left and right knee; name those joints as in LeftLeg, shin.L or LeftKnee")
        })?;
        let joints = || rig.joints.iter().map(|joint| joint.0);
        let head = standard("head").or(joints().filter(|&node| names[node].0.ends_with("head")).min());
        Ok(Self {
            hips,
            limbs,
            chest: fork(limbs[2], limbs[3]).filter(|&chest| chest != hips),
            head,
            rest: rig.globals(None, 0.0),
        })
    }

    fn at(&self, node: usize) -> Vec3 {
        self.rest[node].w_axis.truncate()
    }

    fn legs(&self) -> impl Iterator<Item = [usize; 3]> {
        self.limbs[..2].iter().flatten().copied()
    }

    fn leg_length(&self) -> f32 {
        self.legs()
            .map(|[hip, knee, foot]| self.at(hip).distance(self.at(knee)) + self.at(knee).distance(self.at(foot)))
            .sum()
    }

    fn leftwards(&self) -> Vec3 {
        self.legs()
            .map(|leg| self.at(leg[0]))
            .reduce(|left, right| left - right)
            .unwrap_or(Vec3::X)
            .with_y(0.0)
            .normalize_or(Vec3::X)
    }

    fn lowest_foot(&self, globals: &[Mat4]) -> f32 {
        self.legs().map(|leg| globals[leg[2]].w_axis.y).fold(f32::MAX, f32::min)
    }
}

fn rotation(matrix: &Mat4) -> Quat {
    matrix.to_scale_rotation_translation().1.normalize()
}

/// For each node of the target: the source's node that drives it, and the turn that makes their rest poses agree.
fn pair_up(source: &Humanoid, target: &Humanoid, facing: Quat) -> Vec<Option<(usize, Quat)>> {
    let mut drivers = vec![None; target.rest.len()];
    for (from, to) in [(Some(source.hips), Some(target.hips)), (source.chest, target.chest), (source.head, target.head)]
    {
        from.zip(to).into_iter().for_each(|(from, to)| drivers[to] = Some((from, Quat::IDENTITY)));
    }
    for (from, to) in source.limbs.iter().zip(target.limbs).filter_map(|(from, to)| from.zip(to)) {
        for (bone, (&driver, driven)) in from.iter().zip(to).enumerate() {
            let along = |body: &Humanoid, limb: [usize; 3]| {
                (body.at(limb[bone.min(1) + 1]) - body.at(limb[bone.min(1)])).normalize_or(Vec3::Y)
            };
            drivers[driven] = Some((driver, Quat::from_rotation_arc(along(target, to), facing * along(source, from))));
        }
    }
    drivers
}

pub(crate) fn retarget(motion: &Rig, rig: &Rig) -> Result<Clip, String> {
    let (source, target) = (Humanoid::find(motion, "the BVH's skeleton")?, Humanoid::find(rig, "the character")?);
    let (from, to) = (source.leftwards(), target.leftwards());
    let facing = Quat::from_rotation_y(from.cross(to).y.atan2(from.dot(to)));
    let (drivers, scale) = (pair_up(&source, &target, facing), target.leg_length() / source.leg_length().max(1e-9));
    let times =
        motion.clips.first().and_then(|clip| clip.channels.first()).map_or(&[0.0][..], |channel| &channel.times);
    let mut poses: Vec<Vec<Mat4>> = times.iter().map(|&time| motion.globals(Some(0), time)).collect();
    let change = |frame: usize| {
        poses[frame].iter().zip(&poses[frame + 1]).map(|(a, b)| a.w_axis.distance(b.w_axis)).sum::<f32>()
    };
    // Converted captures often start with one frame of T-pose.
    if poses.len() > 2 && change(0) > 10.0 * change(1) {
        poses.remove(0);
    }
    let mut floors: Vec<f32> = poses.iter().map(|pose| source.lowest_foot(pose)).collect();
    floors.sort_by(f32::total_cmp);
    let origin = poses[0][source.hips].w_axis.truncate().with_y(floors[floors.len() / 10]);
    let standing = target.at(target.hips).with_y(target.lowest_foot(&target.rest));
    let thighs = |body: &Humanoid| body.legs().map(|leg| body.at(leg[0])).sum::<Vec3>() / 2.0;

    let (mut rotations, mut path) = (vec![Vec::<Vec4>::new(); rig.nodes.len()], Vec::new());
    for pose in &poses {
        let mut turned: Vec<Quat> = Vec::with_capacity(rig.nodes.len());
        for (index, node) in rig.nodes.iter().enumerate() {
            let parent = node.parent.map_or(Quat::IDENTITY, |parent| turned[parent]);
            let driven = drivers[index].map(|(driver, align)| {
                facing * rotation(&pose[driver]) * facing.conjugate() * align * rotation(&target.rest[index])
            });
            rotations[index].extend(driven.map(|global| Vec4::from(parent.conjugate() * global)));
            turned.push(driven.unwrap_or(parent * node.rotation));
        }
        // The point between the thighs means the same in every skeleton; the hips joint does not.
        let between = source.legs().map(|leg| pose[leg[0]].w_axis.truncate()).sum::<Vec3>() / 2.0;
        let tilt = turned[target.hips] * rotation(&target.rest[target.hips]).conjugate();
        let hips = standing + facing * (between - origin) * scale + tilt * (target.at(target.hips) - thighs(&target));
        let above = rig.nodes[target.hips].parent.map_or(Mat4::IDENTITY, |parent| target.rest[parent]);
        path.push(above.inverse().transform_point3(hips).extend(0.0));
    }
    let interval = times.get(1).copied().unwrap_or(1.0);
    let turns = rotations.into_iter().enumerate().filter(|(_, keys)| !keys.is_empty());
    let channels = turns.map(|(node, keys)| Channel::sampled(node, Property::Rotation, interval, keys));
    Ok(Clip {
        name: "motion".into(),
        channels: channels.chain([Channel::sampled(target.hips, Property::Translation, interval, path)]).collect(),
    })
}
