//! The skeletons that characters and ropes have in a cache.

use std::sync::Arc;

use glam::{Mat4, Quat, Vec3};

use crate::animation::{Node, Rig};
use crate::formats::MeshFile;
use crate::mesh::{Influences, Nearest, Vertex};

/// Where the joints of an object come from.
#[derive(Debug)]
pub(super) enum Joints {
    /// A character's place in the scene; its rig with a joint for each node; and those joints that are written.
    Character(usize, Rig, Vec<u16>),
    /// One for each point of a rope.
    Rope(Arc<MeshFile>),
}

/// A character's nodes, but for those that only hold a mesh. They lose their scale at rest, which not every tool keeps.
pub(super) fn skeleton_of(index: usize, mut own: Rig, file: &mut MeshFile) -> Result<(Rig, Joints), String> {
    let firsts = own.joint_for_each_node()?;
    let mut is_kept: Vec<bool> =
        own.nodes.iter().map(|node| file.meshes.iter().all(|mesh| mesh.name != node.name)).collect();
    let weighted =
        file.mesh.influences.iter().flat_map(Influences::iter).map(|(joint, _)| own.joints[usize::from(joint)].0);
    weighted.chain(own.nodes.iter().filter_map(|node| node.parent)).for_each(|node| is_kept[node] = true);
    let (mut rig, mut places, mut written) = (Rig::default(), vec![0; is_kept.len()], Vec::new());
    for (place, node) in own.nodes.iter().enumerate().filter(|(place, _)| is_kept[*place]) {
        let (_, rotation, translation) =
            own.joints[usize::from(firsts[place])].1.inverse().to_scale_rotation_translation();
        let bind = Mat4::from_rotation_translation(rotation.conjugate().normalize(), Vec3::ZERO)
            * Mat4::from_translation(-translation);
        places[place] = rig.nodes.len();
        rig.joints.push((places[place], Some(bind).filter(Mat4::is_finite).unwrap_or_default()));
        rig.nodes.push(Node { parent: node.parent.map(|parent| places[parent]), ..node.clone() });
        written.push(firsts[place]);
    }
    for influences in &mut file.mesh.influences {
        let moved = influences.iter().map(|(joint, weight)| (places[own.joints[usize::from(joint)].0] as u16, weight));
        *influences = Influences::new(moved.chain(influences.iter().next().is_none().then_some((0, 1.0))));
    }
    Ok((rig, Joints::Character(index, own, written)))
}

pub(super) fn skeleton_of_rope(name: &str, rope: &Arc<MeshFile>, file: &mut MeshFile) -> (Rig, Joints) {
    let points = &rope.mesh.positions;
    let rig = Rig {
        nodes: points.iter().enumerate().map(|(point, &at)| Node::new(&format!("{name}.{point}"), None, at)).collect(),
        joints: points.iter().map(|&at| Mat4::from_translation(-at)).enumerate().collect(),
        ..Rig::default()
    };
    let nearest = Nearest::among(points, 0..points.len() as u32);
    let point_of =
        |(vertex, &at): (usize, &Vec3)| if vertex < points.len() { vertex as u32 } else { nearest.point(at) };
    let joints = file.mesh.positions.iter().enumerate().map(point_of);
    file.mesh.influences = joints.map(|point| Influences::new([(point as u16, 1.0)])).collect();
    (rig, Joints::Rope(rope.clone()))
}

/// Each point turns with the segment that leaves it, by the least turn from the point before.
pub(super) fn rope_joints(rope: &MeshFile, now: &[Vertex]) -> Vec<Mat4> {
    let rest = &rope.mesh.positions;
    let (mut leaving, mut before, mut turns) = (vec![None; rest.len()], vec![None; rest.len()], Vec::<Quat>::new());
    for [a, b] in rope.segments.iter().rev().map(|ends| ends.map(|end| end as usize)) {
        (leaving[a], before[b]) = (Some(b), Some(a));
    }
    for (point, (next, before)) in leaving.into_iter().zip(before).enumerate() {
        let carried = before.and_then(|own| turns.get(own)).copied().unwrap_or_default();
        let ways = next.and_then(|next| {
            (carried * (rest[next] - rest[point]))
                .try_normalize()
                .zip((now[next].position - now[point].position).try_normalize())
        });
        turns.push(ways.map_or(carried, |(from, to)| (Quat::from_rotation_arc(from, to) * carried).normalize()));
    }
    let joint = |((turn, &rest), now): ((Quat, &Vec3), &Vertex)| {
        Mat4::from_rotation_translation(turn, now.position - turn * rest)
    };
    turns.into_iter().zip(rest).zip(now).map(joint).collect()
}
