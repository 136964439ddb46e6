//! A character's `animation` and `fitting_pose`.

use crate::animation::{Cue, Pose, Rig, borrow_clip, euler_rotation, retarget};
use crate::formats::{extension, find_name, is_motion_file};
use crate::mesh::Mesh;
use crate::scene::file::{Data, Node, Parsed};
use crate::scene::objects::{Assets, joint_named};

/// Seconds.
const USUAL_BLEND: f64 = 0.25;
const MOST_CLIPS: usize = 1000;

/// By its number or its name. Blender's FBX puts the rig's name and a bar before that.
fn find_clip(node: &Node, rig: &Rig, owner: &str) -> Parsed<usize> {
    if matches!(node.data, Data::Number(_)) {
        let (index, count) = (node.count()? as usize, rig.clips.len());
        let problem = || node.error(format!("{owner} has {count} clip(s), numbered from 0"));
        return Some(index).filter(|&index| index < count).ok_or_else(problem);
    }
    let (name, names) = (node.text()?, rig.clips.iter().map(|clip| clip.name.as_str()));
    let bare = names.clone().filter_map(|name| name.rsplit('|').next());
    let found = find_name(name, names).or_else(|advice| find_name(name, bare).or(Err(advice)));
    found.map_err(|advice| node.error(format!("{owner} has no clip `{name}`; {advice}")))
}

/// Fits a clip of the motion file that `file` names to the rig, whose mesh this is, and adds it to its clips.
fn add_clip(file: &Node, clip: Option<&Node>, rig: &mut Rig, mesh: &Mesh, assets: &mut Assets) -> Parsed<usize> {
    let (motion, name) = (assets.motion(file)?, file.text()?);
    let clip = match (clip, &motion.clips[..]) {
        (Some(clip), _) => find_clip(clip, &motion, name)?,
        (None, [_]) => 0,
        (None, []) => return Err(file.error(format!("{name} has no clip; export it with its animation"))),
        (None, all) => {
            let example = format!("{{ file = {name:?}, clip = {:?} }}", all[0].name);
            return Err(file.error(format!("{name} has {} clips, so say which, as in `{example}`", all.len())));
        }
    };
    let is_capture = extension(name.as_ref()) == "bvh";
    let fitted = if is_capture { retarget(&motion, rig, mesh) } else { borrow_clip(&motion, clip, rig, mesh) };
    rig.clips.push(fitted.map_err(|problem| file.error(problem))?.into());
    Ok(rig.clips.len() - 1)
}

/// A name, a number, a motion file, or a table with `clip`, `file` or both.
pub(crate) fn choose_clip(node: &Node, rig: &mut Rig, mesh: &Mesh, assets: &mut Assets) -> Parsed<usize> {
    if let Some(file) = node.get("file") {
        return add_clip(file, node.get("clip"), rig, mesh, assets);
    }
    let clip = if matches!(node.data, Data::Table(_)) { node.require("clip")? } else { node };
    let own = find_clip(clip, rig, "the character");
    // Some exporters name a clip after its file.
    if own.is_err() && clip.text().is_ok_and(|name| is_motion_file(name.as_ref())) {
        return add_clip(clip, None, rig, mesh, assets);
    }
    own
}

/// A clip, a table that says how to play one, or a list of either.
pub(crate) fn read_cues(node: &Node, rig: &mut Rig, mesh: &Mesh, assets: &mut Assets) -> Parsed<Vec<Cue>> {
    let (parts, mut cues) = (node.parts(), Vec::new());
    if !(1..=MOST_CLIPS).contains(&parts.len()) {
        return node.expected(&format!("from 1 to {MOST_CLIPS} clips"));
    }
    for part in parts {
        if matches!(part.data, Data::Table(_)) {
            part.allow(["clip", "file", "seconds", "blend", "loop"])?;
        }
        if let Some(blend) = part.get("blend").filter(|_| cues.is_empty()) {
            return Err(blend.error("the first clip has none to `blend` from; `preroll` leads into it"));
        }
        let time = |key| part.read(key, |seconds| seconds.within(0.0, 1e6));
        let cue = Cue {
            clip: choose_clip(part, rig, mesh, assets)?,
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
