//! Plays a clip on another skeleton. Both must be humanoids with knees named in one of the usual ways.

use glam::{Mat4, Quat, Vec3, Vec4};

use super::humanoid::{Humanoid, rotation};
use super::rig::{Channel, Clip, Property, Rig};
use super::upright::{standing_pose, up_axis};
use crate::mesh::{Mesh, bounds};

/// Of the body's height. What is lower at rest is its soles.
const SOLE_SHARE: f32 = 0.03;
/// Seconds in which the body rises to keep a foot out of the ground.
const LIFT_TIME: f32 = 0.1;
const MOST_SOLE_POINTS: usize = 200;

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

/// The height of the soles at rest, and vertices round them.
fn soles(mesh: &Mesh) -> (f32, Vec<usize>) {
    let (low, high) = bounds(mesh.positions.iter().copied());
    let is_low = |&vertex: &usize| mesh.positions[vertex].y <= low.y + SOLE_SHARE * (high.y - low.y);
    let all: Vec<usize> = (0..mesh.influences.len()).filter(is_low).collect();
    (low.y, all.iter().copied().step_by(1 + all.len() / MOST_SOLE_POINTS).collect())
}

/// For each key of a clip, how far to raise the body so that its feet mostly rest on the ground and are never under it.
fn lifts(rig: &Rig, clip: Clip, keys: usize, interval: f32, mesh: &Mesh) -> Vec<f32> {
    let (rig, (ground, soles)) = (Rig { clips: vec![clip.into()], ..rig.clone() }, soles(mesh));
    let depth = |time: f32| {
        let joints = rig.pose(Some(0), time);
        let height = |&own: &usize| mesh.influences[own].matrix(&joints).transform_point3(mesh.positions[own]).y;
        soles.iter().map(height).reduce(f32::min).map_or(0.0, |lowest| ground - lowest)
    };
    let depths: Vec<f32> = (0..keys).map(|key| depth(key as f32 * interval)).collect();
    let mut sorted = depths.clone();
    sorted.sort_by(|a, b| b.total_cmp(a));
    // A clip that never stands, as a swimmer's, is not drawn down.
    let usual = sorted[sorted.len() / 3].max(0.0);
    let reach = (LIFT_TIME / interval).min(keys as f32) as usize;
    let near = |key: usize| key.saturating_sub(reach)..keys.min(key + reach + 1);
    let enough: Vec<f32> = (0..keys).map(|key| depths[near(key)].iter().copied().fold(usual, f32::max)).collect();
    (0..keys).map(|key| enough[near(key)].iter().sum::<f32>() / near(key).len() as f32).collect()
}

/// `mesh` is the rig's, at rest.
pub(crate) fn retarget(motion: &Rig, rig: &Rig, mesh: &Mesh) -> Result<Clip, String> {
    let (mut source, target) =
        (Humanoid::find(motion, "the motion's skeleton")?, Humanoid::find(rig, "the character")?);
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
    let upright = Mat4::from_quat(Quat::from_rotation_arc(up_axis(&source, &poses), Vec3::Y));
    poses.iter_mut().flatten().for_each(|joint| *joint = upright * *joint);
    source.rest = standing_pose(motion, &source, &poses);
    let (from, to) = (source.leftwards(), target.leftwards());
    let facing = Quat::from_rotation_y(from.cross(to).y.atan2(from.dot(to)));
    let (drivers, scale) = (pair_up(&source, &target, facing), target.leg_length() / source.leg_length().max(1e-9));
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
                let turn = rotation(&pose[driver]) * rotation(&source.rest[driver]).conjugate();
                facing * turn * facing.conjugate() * align * rotation(&target.rest[index])
            });
            rotations[index].extend(driven.map(|global| Vec4::from(parent.conjugate() * global)));
            turned.push(driven.unwrap_or(parent * node.rotation));
        }
        // The point between the thighs means the same in every skeleton; the hips joint does not.
        let between = source.legs().map(|leg| pose[leg[0]].w_axis.truncate()).sum::<Vec3>() / 2.0;
        let tilt = turned[target.hips] * rotation(&target.rest[target.hips]).conjugate();
        let hips = standing + facing * (between - origin) * scale + tilt * (target.at(target.hips) - thighs(&target));
        path.push(hips);
    }
    let interval = times.get(1).copied().unwrap_or(1.0);
    let turns = rotations.into_iter().enumerate().filter(|(_, keys)| !keys.is_empty());
    let turns: Vec<_> = turns.map(|(node, keys)| Channel::sampled(node, Property::Rotation, interval, keys)).collect();
    let to_parent = rig.nodes[target.hips].parent.map_or(Mat4::IDENTITY, |parent| target.rest[parent]).inverse();
    let along = |path: &[Vec3]| {
        let keys = path.iter().map(|&hips| to_parent.transform_point3(hips).extend(0.0)).collect();
        let moves = Channel::sampled(target.hips, Property::Translation, interval, keys);
        Clip { name: "motion".into(), channels: turns.iter().cloned().chain([moves]).collect() }
    };
    let lifts = lifts(rig, along(&path), path.len(), interval, mesh);
    path.iter_mut().zip(lifts).for_each(|(hips, lift)| hips.y += lift);
    Ok(along(&path))
}
