//! Takes the poses of a cache from a running scene.

mod joints;
mod looping;

pub use looping::Loop;

use std::path::Path;
use std::sync::Arc;

use glam::{Mat4, Vec3};

use self::joints::{Joints, rope_joints, skeleton_of, skeleton_of_rope};
use super::playback::Playback;
use crate::animation::Rig;
use crate::error::Result;
use crate::formats::{CacheObject, FileError, MARKERS, MeshFile, extension};
use crate::gpu::Readback;
use crate::mesh::Vertex;
use crate::scene::Scene;

#[derive(Debug)]
struct Subject {
    object: usize,
    name: String,
    file: Arc<MeshFile>,
    color: Option<Vec3>,
    /// The vertices that the file has, if not the first.
    kept: Option<Vec<usize>>,
    skeleton: Option<(Rig, Joints)>,
}

/// Some of a scene's objects, as a [`CacheWriter`](crate::formats::CacheWriter) takes them.
#[derive(Debug)]
pub struct Recorder(Vec<Subject>);

/// One pose on its way from the GPU.
#[derive(Debug)]
pub struct Recording<'a> {
    subjects: &'a [Subject],
    vertices: Readback<Vec<Vec<Vertex>>>,
    joints: Option<Readback<Vec<Vec<Mat4>>>>,
    known: Vec<Known>,
}

/// An object's transform, and what the solver does not write of it.
#[derive(Debug)]
struct Known {
    frame: Mat4,
    vertices: Option<Vec<Vertex>>,
    joints: Option<Vec<Mat4>>,
}

impl Subject {
    fn new(scene: &Scene, object: usize, is_drawn: bool, has_joints: bool) -> std::result::Result<Self, String> {
        let (name, _) = scene.objects().nth(object).ok_or(format!("has no object {object}"))?;
        let (name, index) = (name.to_string(), object.wrapping_sub(scene.cloths.len()));
        let of =
            |file: &Arc<MeshFile>| Self { object, name, file: file.clone(), color: None, kept: None, skeleton: None };
        if let Some(cloth) = scene.cloths.get(object) {
            let drawn = is_drawn.then(|| Arc::new(cloth.file.drawn_as(cloth.shape.mesh())));
            let mut own = Self { color: cloth.color, ..of(drawn.as_ref().unwrap_or(&cloth.file)) };
            if has_joints && cloth.shape.geometry.is_rope() && cloth.file.mesh.positions.len() <= 1 << 16 {
                own.skeleton = Some(skeleton_of_rope(&own.name, &cloth.file, Arc::make_mut(&mut own.file)));
            }
            return Ok(own);
        }
        let Some(character) = scene.characters.get(index) else {
            return Ok(of(&scene.mesh_colliders[index - scene.characters.len()].file));
        };
        let mut own = of(&character.cached);
        if let Some(visible) = is_drawn.then(|| character.visible_faces()).filter(|own| !own.mesh.faces.is_empty()) {
            let corners = visible.mesh.faces.iter().flat_map(|face| face.corners());
            let used = corners.flat_map(|&corner| [corner, visible.original(corner)].map(|own| own as usize));
            own.kept = Some(std::collections::BTreeSet::from_iter(used).into_iter().collect());
            own.file = Arc::new(visible.keep(&vec![true; visible.mesh.faces.len()]));
        }
        if has_joints {
            own.skeleton = Some(skeleton_of(index, character.rig.clone(), Arc::make_mut(&mut own.file))?);
        }
        Ok(own)
    }

    /// `joints` are a character's, in the world.
    fn pose(&self, mut vertices: Vec<Vertex>, joints: &[Mat4]) -> Vec<Vertex> {
        let joints = match &self.skeleton {
            Some((_, Joints::Character(.., written))) => written.iter().map(|&own| joints[usize::from(own)]).collect(),
            Some((_, Joints::Rope(rope))) => rope_joints(rope, &vertices),
            None => Vec::new(),
        };
        match &self.kept {
            Some(kept) => vertices = kept.iter().map(|&vertex| vertices[vertex]).collect(),
            None => vertices.truncate(self.file.mesh.positions.len()),
        }
        vertices.extend(joints.into_iter().flat_map(|joint| MARKERS.map(|at| Vertex::placed(joint, at, Vec3::Y))));
        vertices
    }
}

impl Recorder {
    /// Of these places in the [`objects`](Scene::objects) of a [`Playback`]'s scene, for a cache at `output`. With
    /// `is_drawn`, each is the mesh that pictures show, and otherwise has the vertices of its file.
    pub fn new(
        scene: &Scene,
        objects: &[usize],
        output: &Path,
        is_drawn: bool,
    ) -> std::result::Result<Self, FileError> {
        let subjects = objects.iter().map(|&object| Subject::new(scene, object, is_drawn, extension(output) == "glb"));
        subjects
            .collect::<std::result::Result<_, _>>()
            .map(Self)
            .map_err(|problem| FileError::new(&scene.path, problem))
    }

    /// For [`CacheWriter::create`](crate::formats::CacheWriter::create).
    pub fn objects(&self) -> Vec<CacheObject<'_>> {
        let object = |own| {
            let Subject { name, file, color, skeleton, .. }: &Subject = own;
            CacheObject { color: *color, rig: skeleton.as_ref().map(|own| &own.0), ..CacheObject::new(name, file) }
        };
        self.0.iter().map(object).collect()
    }

    /// Records a copy of the pose that the scene has now.
    pub fn record(&self, playback: &mut Playback, encoder: &mut wgpu::CommandEncoder) -> Result<Recording<'_>> {
        let (scene, time, mut solved, mut jointed) = (playback.scene(), playback.time(), Vec::new(), Vec::new());
        let known = |own: &Subject| {
            let handle = playback.handle(own.object);
            solved.extend(handle);
            let joints = match &own.skeleton {
                Some((_, Joints::Character(index, rig, _))) => {
                    jointed.extend(handle);
                    handle.is_none().then(|| scene.characters[*index].pose(time).posture(rig).joints)
                }
                _ => Some(Vec::new()),
            };
            Known {
                frame: scene.transform(own.object, time).matrix(),
                vertices: playback.posed_vertices(own.object),
                joints,
            }
        };
        let (known, solver) = (self.0.iter().map(known).collect(), playback.solver_mut());
        let vertices = solver.read_vertices(encoder, &solved)?;
        let joints = (!jointed.is_empty()).then(|| solver.read_joints(encoder, &jointed)).transpose()?;
        Ok(Recording { subjects: &self.0, vertices, joints, known })
    }
}

impl Recording<'_> {
    /// As [`Readback::wait_for`]. The pose is for [`CacheWriter::add`](crate::formats::CacheWriter::add), perhaps by way
    /// of a [`Loop`].
    pub fn wait_for(self, submission: Option<wgpu::SubmissionIndex>) -> Result<Vec<Vec<Vertex>>> {
        let mut vertices = self.vertices.wait_for(submission.clone())?.into_iter();
        let mut joints = self.joints.map(|own| own.wait_for(submission)).transpose()?.into_iter().flatten();
        let pose = |(subject, known): (&Subject, Known)| {
            let own = known.joints.or_else(|| joints.next()).unwrap_or_default();
            let in_world: Vec<Mat4> = own.into_iter().map(|joint| known.frame * joint).collect();
            subject.pose(known.vertices.or_else(|| vertices.next()).unwrap_or_default(), &in_world)
        };
        Ok(self.subjects.iter().zip(self.known).map(pose).collect())
    }
}
