//! A character's `animation` and `fitting_pose`.

use crate::animation::{Cue, Pose, Rig, euler_rotation, retarget};
use crate::formats::{extension, find_name};
use crate::mesh::Mesh;
use crate::scene::file::{Data, Node, Parsed};
use crate::scene::objects::{Assets, joint_named};

/// Seconds.
const USUAL_BLEND: f64 = 0.25;
const MOST_CLIPS: usize = 1000;

/// A motion file is fitted to the rig, whose mesh this is, and added to its clips.
pub(crate) fn choose_clip(node: &Node, rig: &mut Rig, mesh: &Mesh, assets: &mut Assets) -> Parsed<usize> {
    let count = rig.clips.len();
    if matches!(node.data, Data::Number(_)) {
        let index = node.count()? as usize;
        return if index < count {
            Ok(index)
        } else {
            Err(node.error(format!("the character has {count} clip(s), numbered from 0")))
        };
    }
    let name = node.text()?;
    if extension(name.as_ref()) == "bvh" {
        let motion = assets.motion(node)?;
        rig.clips.push(retarget(&motion, rig, mesh).map_err(|problem| node.error(problem))?.into());
        return Ok(count);
    }
    find_name(name, rig.clips.iter().map(|clip| clip.name.as_str()))
        .map_err(|advice| node.error(format!("the character has no clip `{name}`; {advice}")))
}

/// A clip, a table that says how to play one, or a list of either.
pub(crate) fn read_cues(node: &Node, rig: &mut Rig, mesh: &Mesh, assets: &mut Assets) -> Parsed<Vec<Cue>> {
    let (parts, mut cues) = (node.parts(), Vec::new());
    if !(1..=MOST_CLIPS).contains(&parts.len()) {
        return node.expected(&format!("from 1 to {MOST_CLIPS} clips"));
    }
    for part in parts {
        let is_table = matches!(part.data, Data::Table(_));
        if is_table {
            part.allow(["clip", "seconds", "blend", "loop"])?;
        }
        if let Some(blend) = part.get("blend").filter(|_| cues.is_empty()) {
            return Err(blend.error("the first clip has none to `blend` from; `preroll` leads into it"));
        }
        let time = |key| part.read(key, |seconds| seconds.within(0.0, 1e6));
        let cue = Cue {
            clip: choose_clip(if is_table { part.require("clip")? } else { part }, rig, mesh, assets)?,
            seconds: time("seconds")?,
            blend: time("blend")?.unwrap_or(if cues.is_empty() { 0.0 } else { USUAL_BLEND }),
            loops: part.read("loop", Node::flag)?.unwrap_or(true),
        };
        cues.push(cue);
    }
    Ok(cues)
}

/// A table of joints, each with its turn in degrees.
pub(super) fn read_fitting_pose(node: Option<&Node>, rig: &Rig) -> Parsed<Pose> {
    let entries = match node {
        None => &[][..],
        Some(Node { data: Data::Table(entries), .. }) => entries,
        Some(other) => return other.expected("a table of joints and turns, such as { LeftArm = [0, 0, -45] }"),
    };
    let turn = |entry: &Node| {
        Ok((joint_named(rig, &entry.key).map_err(|problem| entry.error(problem))?, euler_rotation(entry.vector()?)))
    };
    Ok(Pose::bound(rig, &entries.iter().map(turn).collect::<Parsed<Vec<_>>>()?))
}
