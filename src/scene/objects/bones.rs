//! A character's `[[character.bones]]` and `[[character.spring]]`.

use glam::Vec3;

use super::assets::Assets;
use super::maps::Placed;
use crate::animation::Rig;
use crate::desc::{Bones, Chains, Join, Spring};
use crate::formats::{MeshFile, find_name};
use crate::scene::file::{Data, Node, Parsed};

type Pair = fn(&mut Chains) -> &mut [f32; 2];

const PAIRS: [(&str, Pair); 7] = [
    ("frequency", |chains| &mut chains.frequency),
    ("angle_limit", |chains| &mut chains.angle_limit),
    ("radius", |chains| &mut chains.radius),
    ("mass", |chains| &mut chains.mass),
    ("damping", |chains| &mut chains.damping),
    ("gravity_scale", |chains| &mut chains.gravity_scale),
    ("drag", |chains| &mut chains.drag),
];

/// By its own name, or else that of the node whose unnamed part it is.
pub(crate) fn joint_named(rig: &Rig, name: &str) -> Result<u16, String> {
    let found = find_name(name, rig.joint_names()).or_else(|advice| find_name(name, rig.owner_names()).or(Err(advice)));
    found.map(|joint| joint as u16).map_err(|advice| format!("the character has no joint `{name}`; {advice}"))
}

fn find_joint(node: &Node, name: &str, rig: &Rig) -> Parsed<u16> {
    joint_named(rig, name).map_err(|problem| node.error(problem))
}

fn read_chains(node: &Node, rig: &Rig) -> Parsed<Chains> {
    node.allow(["roots", "join", "spread", "tip"].into_iter().chain(PAIRS.map(|pair| pair.0)))?;
    let roots = node.require("roots")?;
    let mut chains =
        Chains::new(roots.texts()?.iter().map(|name| find_joint(roots, name, rig)).collect::<Parsed<Vec<_>>>()?);
    let join = node.read("join", |join| join.choice(&["none", "open", "closed"]))?;
    chains.join = [Join::None, Join::Open, Join::Closed][join.unwrap_or(0)];
    chains.spread = node.read("spread", Node::number)?.unwrap_or(chains.spread);
    chains.tip = node.read("tip", Node::number)?;
    for (place, value) in PAIRS.iter().filter_map(|(key, place)| Some((place, node.get(key)?))) {
        *place(&mut chains) =
            if matches!(value.data, Data::List(_)) { value.array(Node::number)? } else { [value.number()?; 2] };
    }
    chains.check().map(|()| chains).map_err(|error| node.blame(error))
}

fn read_spring(node: &Node, rig: &Rig, file: &MeshFile, assets: &Assets) -> Parsed<Spring> {
    node.allow(["joint", "frequency", "damping_ratio", "travel", "weight", "center", "radius"])?;
    let joint = node.require("joint")?;
    let mut spring = Spring::new(find_joint(joint, joint.text()?, rig)?);
    for (key, place) in [
        ("frequency", &mut spring.frequency),
        ("damping_ratio", &mut spring.damping_ratio),
        ("travel", &mut spring.travel),
    ] {
        *place = node.read(key, Node::number)?.unwrap_or(*place);
    }
    let placed = Placed::new(file, Vec3::ZERO, None);
    spring.weights = node.read("weight", |map| placed.map(map, assets))?.unwrap_or_default();
    if node.get("center").or(node.get("radius")).is_some() {
        let (center, radius) = (node.require("center")?.vector()?, node.require("radius")?.within(1e-6, 1e7)? as f32);
        spring.weights.resize(file.mesh.positions.len(), 1.0);
        for (weight, at) in spring.weights.iter_mut().zip(&file.mesh.positions) {
            *weight *= (1.0 - at.distance_squared(center) / (radius * radius)).max(0.0).powi(2);
        }
    }
    spring.check(file.mesh.positions.len()).map(|()| spring).map_err(|error| node.blame(error))
}

/// What moves by itself, if anything does. The rig gains a joint for each node that had none.
pub(crate) fn read_bones(character: &Node, file: &MeshFile, rig: &mut Rig, assets: &Assets) -> Parsed<Option<Bones>> {
    let (chains, springs) = (character.tables("bones")?, character.tables("spring")?);
    let vrm =
        if character.read("vrm_springs", Node::flag)?.unwrap_or(true) { file.bones.vrm.clone() } else { Vec::new() };
    if chains.is_empty() && springs.is_empty() && vrm.is_empty() {
        return character
            .get("dynamics")
            .map_or(Ok(None), |node| Err(node.error("`dynamics` needs a character with bones or springs")));
    }
    rig.joint_for_each_node().map_err(|problem| character.error(problem))?;
    Ok(Some(Bones {
        joints: rig.joints_at_rest(),
        chains: chains.iter().map(|node| read_chains(node, rig)).collect::<Parsed<_>>()?,
        springs: springs.iter().map(|node| read_spring(node, rig, file, assets)).collect::<Parsed<_>>()?,
        vrm,
    }))
}

/// For each joint, whether it is in a chain or below one, so that its skin is no obstacle to the chain.
pub(crate) fn swinging_joints(bones: &Bones) -> Vec<bool> {
    let mut swings = vec![false; bones.joints.len()];
    let vrm = bones.vrm.iter().flat_map(|spring| &spring.bones).map(|bone| &bone.joint);
    bones
        .chains
        .iter()
        .flat_map(|chains| &chains.roots)
        .chain(vrm)
        .for_each(|&joint| swings[usize::from(joint)] = true);
    let above = |joint: usize| std::iter::successors(Some(joint), |&joint| bones.joints[joint].parent.map(usize::from));
    (0..swings.len()).map(|joint| above(joint).any(|above| swings[above])).collect()
}
