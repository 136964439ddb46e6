//! `[[character]]`.

mod clips;
mod covered;
mod crowd;
mod morphs;
mod wear;

#[cfg(feature = "train")]
pub(crate) use clips::choose_clip;
pub(crate) use clips::read_cues;
#[cfg(feature = "train")]
pub(crate) use morphs::morphs_named;

use std::sync::Arc;

use glam::{Mat3, Vec3};

use self::clips::read_fitting_pose;
use self::covered::mark_covered;
use self::crowd::Crowd;
use self::morphs::Morphing;
use super::assets::Assets;
use super::bones::{read_bones, swinging_joints};
use crate::animation::{Ease, Playing, Pose, Rig, Track};
use crate::cook::{ClothShape, Network};
use crate::desc::{Collider, ColliderId, DEFAULT_FRICTION, Scope, Shape, SkeletonId, Skin, Space};
use crate::dressing::{CapsuleMorphs, clear_pins};
use crate::error::{Result, invalid};
use crate::formats::{MeshFile, find_name};
use crate::mesh::{Influences, Mesh, Posture, Vertex};
use crate::scene::file::{CHARACTER_KEYS, Node, Parsed, placement, read_track};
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
    pub capsule_morphs: CapsuleMorphs,
    pub morphing: Morphing,
    /// The whole mesh with the joints that move by themselves, if any do.
    pub bones: Option<ClothShape>,
    /// For each joint, whether it swings; empty if none does.
    swings: Vec<bool>,
    /// The friction of the body, if that is itself the collider.
    pub body_friction: Option<f32>,
    pub track: Track,
    pub playing: Playing,
    pub crowd: Crowd,
    /// The pose that garments from other files are placed on it in; and for each of the file's joints, the one that
    /// skins those.
    fitting_pose: Pose,
    fitting_joints: Vec<u16>,
    pub pattern_fit: Option<PatternFit>,
    /// The seconds before 0 at which it leaves that pose, and at which it is in its first.
    pub lead_in: Option<[f64; 2]>,
    hidden: Vec<String>,
    /// For each face of the file, whether it is left out because a garment covers it.
    covered: Vec<bool>,
}

/// What was chosen for patterns that were placed round another body, where the scene says nothing.
#[derive(Clone, Debug)]
pub(crate) struct PatternFit {
    /// As the key would be written.
    #[cfg_attr(not(feature = "window"), allow(dead_code))]
    pub fitting_pose: toml_edit::Item,
    /// How far up they are moved.
    pub rise: f32,
}

impl Character {
    pub fn read(node: &Node, index: usize, assets: &mut Assets) -> Parsed<Self> {
        node.allow(CHARACTER_KEYS)?;
        let cached = assets.file(node.require("file")?)?;
        let is_bare = cached.mesh.faces.is_empty() && !cached.mesh.influences.is_empty();
        let file = if is_bare { Arc::new(cached.with_sticks()) } else { cached.clone() };
        if file.mesh.influences.is_empty() {
            return node.require("file")?.expected("a glTF, GLB, VRM or FBX: this file has no skeleton");
        }
        let mut rig = file.rig.clone();
        let cues = node.read("animation", |clips| read_cues(clips, &mut rig, &file.mesh, assets))?.unwrap_or_default();
        let speed = node.read("speed", |speed| speed.within(0.0, 100.0))?.unwrap_or(1.0);
        let fitting_pose = read_fitting_pose(node.get("fitting_pose"), &rig)?;
        let fitting_joints = node
            .read("fitting_pose", |own| rig.add_joints_bound_in(&fitting_pose).map_err(|problem| own.error(problem)))?;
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
        let playing = Playing::new(&rig, &cues, speed, &file.mesh);
        // Training may vary any target.
        let morphing = Morphing::read(node, &rig, &playing, !assets.reads_networks)?;
        let cook = |bones| {
            let mut mesh = file.mesh.clone();
            morphing.prune(&mut mesh, |_| true);
            ClothShape::cook_bones(&mesh, bones).map_err(|error| node.blame(error))
        };
        Ok(Self {
            name: node.read("name", Node::text)?.map_or(format!("character{index}"), String::from),
            track: read_track(node, Transform { scale, ..placement(node)? }, &["morphs"])?
                .with_travel(playing.travel()),
            playing,
            pattern_fit: None,
            crowd: node.read("crowd", Crowd::read)?.unwrap_or_default(),
            fitting_pose,
            fitting_joints: fitting_joints.unwrap_or_default(),
            lead_in: None,
            covered: vec![false; file.mesh.faces.len()],
            body: file.clone(),
            capsules: Vec::new(),
            capsule_morphs: CapsuleMorphs::default(),
            body_friction: None,
            bones: bones.as_ref().map(cook).transpose()?,
            swings: bones.as_ref().map(swinging_joints).unwrap_or_default(),
            morphing,
            file,
            cached,
            rig,
            hidden,
        })
    }

    fn visible(&self) -> MeshFile {
        let hidden = self.file.faces_in(&self.hidden).unwrap_or_default();
        let mut visible = self.file.keep(&Vec::from_iter(hidden.into_iter().map(|hidden| !hidden)));
        self.morphing.prune(&mut visible.mesh, |_| true);
        visible
    }

    /// All of the file's vertices, with the faces that are neither covered nor in these nodes.
    fn faces_but(&self, nodes: &[String]) -> MeshFile {
        let hidden = self.file.faces_in(nodes).unwrap_or_default();
        let kept: Vec<bool> = hidden.iter().zip(&self.covered).map(|(hidden, covered)| !hidden && !covered).collect();
        self.file.keep_with(&kept, vec![true; self.file.mesh.positions.len()], &[])
    }

    /// What is drawn, on all of the file's vertices.
    pub fn visible_faces(&self) -> MeshFile {
        self.faces_but(&self.hidden)
    }

    /// The part of the body that cloth and chains collide with.
    pub fn firm_body(&self) -> Mesh {
        self.firm_part(&self.body)
    }

    fn firm_part(&self, body: &MeshFile) -> Mesh {
        let mesh = &body.mesh;
        let swings = |&corner: &u32| {
            mesh.influences[corner as usize]
                .iter()
                .any(|(joint, weight)| weight > 0.2 && self.swings.get(usize::from(joint)) == Some(&true))
        };
        body.keep(&mesh.faces.iter().map(|face| !face.corners().iter().any(swings)).collect::<Vec<_>>()).mesh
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
        self.capsule_morphs = CapsuleMorphs::new(&firm, &self.capsules);
        let interval = self.playing.length() / f64::from(POSES_CLEARED);
        let poses: Vec<_> = (0..POSES_CLEARED).map(|pose| self.posture(interval * f64::from(pose)).joints).collect();
        let worn: Vec<&ClothShape> = worn.collect();
        clear_pins(&mut self.capsules, &poses, worn.iter().copied());
        if node.read("hide_covered", Node::flag)? == Some(true) {
            self.hide_covered(&worn);
        }
        Ok(())
    }

    fn hide_covered(&mut self, worn: &[&ClothShape]) {
        let (body, scale) = (self.as_fitted(self.file.mesh.clone()), self.track.at(0.0).scale.abs());
        let mut covered = vec![false; body.positions.len()];
        let sheets = worn.iter().filter(|shape| shape.geometry.body.is_sheet());
        sheets.for_each(|shape| mark_covered(&body, shape, scale, &mut covered));
        self.covered = body.faces.iter().map(|face| face.corners().iter().all(|&own| covered[own as usize])).collect();
        if self.covered.contains(&true) {
            self.cached = Arc::new(self.faces_but(&[]));
        }
    }

    /// One of its meshes in the fitting pose, on the joints that skin what is placed on it there.
    pub fn as_fitted(&self, mut mesh: Mesh) -> Mesh {
        if !self.fitting_joints.is_empty() {
            let posture = self.posture_as_fitted();
            (mesh.positions, mesh.normals) = (mesh.skinned(&posture), Vec::new());
            for (morphs, influences) in mesh.morphs.iter_mut().zip(&mesh.influences) {
                morphs.transform(Mat3::from_mat4(influences.matrix(&posture.joints)));
            }
            let twin = |(joint, weight): (u16, f32)| (self.fitting_joints[usize::from(joint)], weight);
            mesh.influences.iter_mut().for_each(|own| *own = Influences::new(own.iter().map(twin)));
        }
        mesh
    }

    pub fn collides(&self) -> bool {
        self.body_friction.is_some() || !self.capsules.is_empty()
    }

    pub fn has_swinging_joints_in(&self, mesh: &Mesh) -> bool {
        let swings = |(joint, _): (u16, f32)| self.swings.get(usize::from(joint)) == Some(&true);
        mesh.influences.iter().flat_map(Influences::iter).any(swings)
    }

    pub fn posture_as_fitted(&self) -> Posture {
        self.fitting_pose.posture(&self.rig)
    }

    pub fn morphed_capsules(&self, weights: &[f32]) -> Vec<Collider> {
        let mut capsules = self.capsules.clone();
        self.capsule_morphs.apply(&mut capsules, weights);
        capsules
    }

    /// Adds the skeleton in a pose, with its colliders. Also returns those.
    pub fn add_to(&self, solver: &mut Solver, posture: &Posture) -> Result<(SkeletonId, Vec<(ColliderId, Collider)>)> {
        let skeleton = solver.add_morphed_skeleton(&posture.joints, &posture.weights)?;
        let mut colliders = self.morphed_capsules(&posture.weights);
        if let Some(friction) = self.body_friction {
            let body = Shape::Mesh(solver.add_mesh(&self.firm_body(), &Skin::Skeleton(skeleton))?);
            colliders.push(Collider { space: Space::Cloth, friction, ..Collider::new(body) });
        }
        let add = |collider: Collider| Ok((solver.add_collider(Scope::Skeleton(skeleton), &collider)?, collider));
        Ok((skeleton, colliders.into_iter().map(add).collect::<Result<_>>()?))
    }

    /// Without the clip's travel, which is in the track.
    pub fn pose(&self, time: f64) -> Pose {
        self.pose_ahead(time, 0.0)
    }

    /// Of a copy that is `lead` seconds further into the clip.
    pub fn pose_ahead(&self, time: f64, lead: f64) -> Pose {
        let played = if lead > 0.0 { time.max(0.0) + lead } else { time };
        let mut pose = self.playing.pose(&self.rig, played);
        self.morphing.apply(&mut pose.weights, played);
        if let Some([from, to]) = self.lead_in.filter(|[_, to]| time < *to) {
            let share = Ease::Smooth.apply(((time - from) / (to - from)).max(0.0));
            pose = self.fitting_pose.clone().towards(&pose, share as f32);
        }
        if !self.morphing.is_live() {
            pose.weights.clear();
        }
        pose
    }

    pub fn posture(&self, time: f64) -> Posture {
        self.pose(time).posture(&self.rig)
    }

    /// One of this character's meshes in the world, skinned on the host. `normals` are the mesh's at rest.
    pub fn skinned(&self, mesh: &Mesh, normals: &[Vec3], time: f64) -> Vec<Vertex> {
        mesh.posed(normals, &self.posture(time), self.track.at(time).matrix())
    }
}

/// The place among `characters` of the one that a key names.
pub(super) fn character_named(key: &Node, characters: &[Character]) -> Parsed<usize> {
    let name = key.text()?;
    find_name(name, characters.iter().map(|character| &*character.name))
        .map_err(|advice| key.error(format!("there is no character `{name}`; {advice}")))
}
