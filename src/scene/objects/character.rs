//! `[[character]]`.

use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::assets::{Assets, Source};
use super::bones::{read_bones, swinging_joints};
use crate::animation::{Playing, Rig, Track, retarget};
use crate::cook::{ClothShape, Network};
use crate::desc::{Collider, DEFAULT_FRICTION, Scope, Shape, SkeletonId, Skin, Space};
use crate::dressing::clear_pins;
use crate::error::{Result, invalid};
use crate::formats::{MeshFile, extension, find_name, is_same_name};
use crate::mesh::{Influences, Mesh, Vertex};
use crate::scene::file::{Data, Node, Parsed, placement, read_track};
use crate::solver::Solver;
use crate::transform::Transform;

/// Capsules make room for a garment's pins in this many poses of the clip.
const POSES_CLEARED: u32 = 16;

#[derive(Clone, Debug)]
pub(crate) struct Character {
    pub name: String,
    pub file: Arc<MeshFile>,
    /// What a cache holds. That is `file`, but for a bare skeleton, which has its points here and sticks too in that.
    pub cached: Arc<MeshFile>,
    /// The file without hidden nodes and those that became cloth.
    pub body: Arc<MeshFile>,
    /// The file's, with any retargeted clip.
    pub rig: Rig,
    pub capsules: Vec<Collider>,
    /// The whole mesh with the joints that move by themselves, if any do.
    pub bones: Option<ClothShape>,
    /// For each joint, whether it swings; empty if none does.
    swings: Vec<bool>,
    /// The friction of the body, if that is itself the collider.
    pub body_friction: Option<f32>,
    pub track: Track,
    pub playing: Playing,
    hidden: Vec<String>,
}

impl Character {
    pub fn read(node: &Node, index: usize, assets: &mut Assets) -> Parsed<Self> {
        node.allow([
            "file",
            "name",
            "animation",
            "speed",
            "colliders",
            "friction",
            "hide",
            "scale",
            "rotate",
            "translate",
            "keys",
            "bones",
            "spring",
            "vrm_springs",
            "dynamics",
        ])?;
        let cached = assets.file(node.require("file")?)?;
        let is_bare = cached.mesh.faces.is_empty() && !cached.mesh.influences.is_empty();
        let file = if is_bare { Arc::new(cached.with_sticks()) } else { cached.clone() };
        if file.mesh.influences.is_empty() {
            return node.require("file")?.expected("a glTF or GLB: an OBJ has no skeleton");
        }
        let mut rig = file.rig.clone();
        let clip = node.read("animation", |animation| choose_clip(animation, &mut rig, assets))?;
        let hidden: Vec<String> =
            node.read("hide", Node::texts)?.unwrap_or_default().into_iter().map(String::from).collect();
        file.faces_in(&hidden).map_err(|problem| node.get("hide").unwrap_or(node).error(problem))?;
        let scale = node.read("scale", Node::number)?.unwrap_or(1.0);
        assets.warn_of_placement(node, node.require("file")?.text()?, &file)?;
        let mut bones = read_bones(node, &file, &mut rig, assets)?;
        // The point that stands for a last joint needs no bone beyond it.
        bones
            .iter_mut()
            .flat_map(|own| &mut own.chains)
            .filter(|_| is_bare)
            .for_each(|own| _ = own.tip.get_or_insert(0.0));
        let cook = |bones| ClothShape::cook_bones(&file.mesh, bones).map_err(|error| node.blame(error));
        let speed = node.read("speed", |speed| speed.within(0.0, 100.0))?.unwrap_or(1.0);
        let playing = Playing::new(&rig, clip, speed, &file.mesh);
        Ok(Self {
            name: node.read("name", Node::text)?.map_or(format!("character{index}"), String::from),
            track: read_track(node, Transform { scale, ..placement(node)? }, &[])?
                .with_velocity(playing.travel * playing.rounds(1.0) as f32),
            playing,
            body: file.clone(),
            capsules: Vec::new(),
            body_friction: None,
            bones: bones.as_ref().map(cook).transpose()?,
            swings: bones.as_ref().map(swinging_joints).unwrap_or_default(),
            file,
            cached,
            rig,
            hidden,
        })
    }

    fn visible(&self) -> MeshFile {
        self.file.keep(
            &self.file.faces_in(&self.hidden).unwrap_or_default().into_iter().map(|hidden| !hidden).collect::<Vec<_>>(),
        )
    }

    /// The visible faces, on all of the file's vertices.
    pub fn visible_faces(&self) -> MeshFile {
        let (mut file, hidden) = (MeshFile::clone(&self.file), self.file.faces_in(&self.hidden).unwrap_or_default());
        file.mesh.faces =
            file.mesh.faces.into_iter().zip(hidden).filter(|(_, hidden)| !hidden).map(|(face, _)| face).collect();
        MeshFile { paint_of: self.body.paint_of.clone(), ..file }
    }

    /// The part of the body that cloth and chains collide with.
    pub fn firm_body(&self) -> Mesh {
        let mesh = &self.body.mesh;
        let swings = |&corner: &u32| {
            mesh.influences[corner as usize]
                .iter()
                .any(|(joint, weight)| weight > 0.2 && self.swings.get(usize::from(joint)) == Some(&true))
        };
        self.body.keep(&mesh.faces.iter().map(|face| !face.corners().iter().any(swings)).collect::<Vec<_>>()).mesh
    }

    /// Weights a garment to this character's joints: by its own weights where their joints have our names, and else
    /// from the body.
    pub fn dress(&mut self, source: &mut Source) -> Result<()> {
        if Arc::ptr_eq(&source.whole, &self.file) {
            self.hidden.extend_from_slice(&source.groups);
            return Ok(());
        }
        let ours = self.rig.joint_names();
        let matches: Vec<_> = source
            .part
            .rig
            .joint_names()
            .iter()
            .map(|name| ours.iter().position(|own| is_same_name(own, name)))
            .collect();
        let renumber = |influences: &Influences| {
            let weighted =
                influences.iter().map(|(joint, weight)| Some(((*matches.get(usize::from(joint))?)? as u16, weight)));
            weighted.collect::<Option<Vec<_>>>().map(Influences::new)
        };
        let mesh = &mut source.part.mesh;
        mesh.influences = mesh.influences.iter().map(renumber).collect::<Option<_>>().unwrap_or_default();
        if mesh.influences.is_empty() { mesh.transfer_weights(&self.visible().mesh) } else { Ok(()) }
    }

    /// Refuses a network that was trained on a skeleton whose joints were elsewhere.
    pub fn check_network(&self, network: &Network) -> Result<()> {
        let (own, trained) = (self.rig.joints_at_rest(), &network.0);
        if own.len() == trained.joint_count
            && trained.joints.iter().all(|input| own[input.joint].origin.distance(input.origin) < 1e-3)
        {
            return Ok(());
        }
        Err(invalid(
            "the neural model",
            format!("is for another skeleton than {}'s; train it again on this character", self.name),
        ))
    }

    /// Call once the cloths have taken their nodes.
    pub fn finish<'a>(&mut self, node: &Node, worn: impl Iterator<Item = &'a ClothShape>) -> Parsed<()> {
        self.body = Arc::new(self.visible());
        let firm = self.firm_body();
        let friction = node
            .read("friction", |friction| friction.within(0.0, 100.0))?
            .map_or(DEFAULT_FRICTION, |friction| friction as f32);
        // The sticks of a bare skeleton are only drawn.
        let usual = if self.cached.mesh.faces.is_empty() { 2 } else { 1 };
        match node.read("colliders", |kind| kind.choice(&["capsules", "mesh", "none"]))?.unwrap_or(usual) {
            _ if firm.faces.is_empty() => {}
            0 => self.capsules = Collider::fit_capsules(&firm).map_err(|error| node.blame(error))?,
            1 => self.body_friction = Some(friction),
            _ => {}
        }
        self.capsules.iter_mut().for_each(|capsule| capsule.friction = friction);
        let duration = self.playing.duration as f32;
        let poses: Vec<_> = (0..POSES_CLEARED)
            .map(|pose| self.rig.pose(self.playing.clip, duration * pose as f32 / POSES_CLEARED as f32))
            .collect();
        clear_pins(&mut self.capsules, &poses, worn);
        Ok(())
    }

    /// Adds the skeleton in a pose, with its colliders. Also returns those.
    pub fn add_to(&self, solver: &mut Solver, joints: &[Mat4]) -> Result<(SkeletonId, Vec<Collider>)> {
        let skeleton = solver.add_skeleton(joints)?;
        let mut colliders = self.capsules.clone();
        if let Some(friction) = self.body_friction {
            let body = Shape::Mesh(solver.add_mesh(&self.firm_body(), &Skin::Skeleton(skeleton))?);
            colliders.push(Collider { space: Space::Cloth, friction, ..Collider::new(body) });
        }
        colliders.iter().try_for_each(|collider| solver.add_collider(Scope::Skeleton(skeleton), collider).map(drop))?;
        Ok((skeleton, colliders))
    }

    /// Without the clip's travel, which is in the track.
    pub fn joints(&self, time: f64) -> Vec<Mat4> {
        self.playing.joints_in_place(&self.rig, time)
    }

    /// One of this character's meshes in the world, skinned on the host. `normals` are the mesh's at rest.
    pub fn skinned(&self, mesh: &Mesh, normals: &[Vec3], time: f64) -> Vec<Vertex> {
        let (joints, frame) = (self.joints(time), self.track.at(time).matrix());
        let vertex = |index: usize| {
            Vertex::placed(
                frame * mesh.influences[index].matrix(&joints),
                mesh.positions[index],
                normals.get(index).copied().unwrap_or(Vec3::Y),
            )
        };
        (0..mesh.positions.len()).map(vertex).collect()
    }
}

pub(crate) fn choose_clip(node: &Node, rig: &mut Rig, assets: &mut Assets) -> Parsed<usize> {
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
        rig.clips.push(retarget(&motion, rig).map_err(|problem| node.error(problem))?.into());
        return Ok(count);
    }
    find_name(name, rig.clips.iter().map(|clip| clip.name.as_str()))
        .map_err(|advice| node.error(format!("the character has no clip `{name}`; {advice}")))
}

/// The place among `characters` of the one that a key names.
pub(super) fn character_named(key: &Node, characters: &[Character]) -> Parsed<usize> {
    let name = key.text()?;
    crate::formats::find_name(name, characters.iter().map(|character| &*character.name))
        .map_err(|advice| key.error(format!("there is no character `{name}`; {advice}")))
}
