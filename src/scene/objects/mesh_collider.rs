//! `[[collider]]` with `shape = "mesh"`.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::assets::{Assets, Source};
use super::cached_body::CachedBody;
use super::character::read_cues;
use crate::animation::{Cue, Playing, Travel};
use crate::cook::ColliderMesh;
use crate::formats::MeshFile;
use crate::mesh::{Mesh, Posture, Vertex};
use crate::scene::file::{Data, Node, Parsed, Settings};
use crate::transform::Transform;

/// The mesh of a collider. Its placement and friction are settings, like any other collider's.
#[derive(Clone, Debug)]
pub(crate) struct SceneMeshCollider {
    pub name: String,
    /// Scaled.
    pub file: Arc<MeshFile>,
    /// Its place among the scene's colliders.
    pub collider: usize,
    /// A point of each cloth that it holds, in the mesh's space.
    pub open_air: Vec<Vec3>,
    pub cache: Option<Arc<CachedBody>>,
    /// Its transform at time 0.
    pub first_place: Transform,
    pub playing: Playing,
    travel: Travel,
    /// The matrix of its `scale`, which the file's joints do not know of.
    scaling: Mat4,
}

/// The clips that it names, or else its file's only one.
fn cues_of(node: &Node, name: &str, file: &mut MeshFile, assets: &mut Assets) -> Parsed<Vec<Cue>> {
    let rig = &mut file.rig;
    let rival = ["animation", "character"].into_iter().find_map(|key| node.get(key));
    match node.get("animation") {
        _ if node.get("cache").is_some() => match rival {
            Some(rival) => Err(rival.error(format!("a `cache` says where every vertex is; remove `{}`", rival.key))),
            None => Ok(Vec::new()),
        },
        Some(Node { data: Data::Flag(false), .. }) => Ok(Vec::new()),
        Some(animation) => read_cues(animation, rig, &file.mesh, assets),
        None if rig.clips.len() > 1 => {
            let (count, first) = (rig.clips.len(), &rig.clips[0].name);
            let question = format!(
                "{name} has {count} clips, so say which to play, as in `animation = \"{first}\"`; or `animation = false`"
            );
            node.object_to(question, &mut assets.warnings).map(|()| Vec::new())
        }
        None => Ok((0..rig.clips.len()).map(|clip| Cue { clip, seconds: None, blend: 0.0, loops: true }).collect()),
    }
}

impl SceneMeshCollider {
    pub fn read_all(colliders: &[Node], settings: &Settings, assets: &mut Assets) -> Parsed<Vec<Self>> {
        // Colliders of one mesh share it, so that it is cooked and stored once.
        let mut known = HashMap::new();
        let read = |(collider, node): (usize, &Node)| {
            let Source { part: mut file, whole, groups } = assets.source(node.require("mesh")?)?;
            let name = node.read("name", Node::text)?.map_or(format!("collider{collider}"), String::from);
            let cues = cues_of(node, &name, &mut file, assets)?;
            if cues.is_empty() {
                file.mesh.influences.clear();
            }
            let playing = Playing::new(&file.rig, &cues, 1.0, &file.mesh);
            let moves = playing.moves_morphs(&file.rig);
            file.mesh.renumber_morphs(|target| moves[usize::from(target)].then_some(target));
            let scale = node.read("scale", Node::scale)?.unwrap_or(Vec3::ONE);
            let scaling = Mat4::from_scale(scale);
            file.mesh.transform(scaling);
            let cache = node.read("cache", |cache| CachedBody::read(cache, &mut file, scaling, assets))?.map(Arc::new);
            ColliderMesh::check(&file.mesh).map_err(|error| node.blame(error))?;
            assets.warn_of_placement(node, &name, &file)?;
            let own = (cache.is_some() || !cues.is_empty()).then_some(collider);
            let key = (Arc::as_ptr(&whole), groups, scale.to_array().map(f32::to_bits), own);
            let file = known.entry(key).or_insert_with(|| Arc::new(file)).clone();
            let (first_place, travel) = (settings.colliders[collider].track.at(0.0), playing.travel());
            Ok(Self { name, file, collider, open_air: Vec::new(), cache, first_place, travel, playing, scaling })
        };
        colliders.iter().enumerate().filter(|(_, node)| node.get("mesh").is_some()).map(read).collect()
    }

    /// The same for colliders that can share their triangles.
    pub fn identity(&self) -> (*const MeshFile, Option<usize>) {
        (Arc::as_ptr(&self.file), (!self.open_air.is_empty()).then_some(self.collider))
    }

    pub fn deforms(&self) -> bool {
        self.cache.is_some() || !self.playing.is_still()
    }

    /// `None` if it plays no clip.
    pub fn posture(&self, time: f64) -> Option<Posture> {
        if self.playing.is_still() {
            return None;
        }
        let travelled = Mat4::from_translation(self.travel.at(time).as_vec3());
        let (outer, inner) = (self.scaling * travelled, self.scaling.inverse());
        let mut posture = self.playing.posture_in_place(&self.file.rig, time);
        posture.joints.iter_mut().for_each(|joint| *joint = outer * *joint * inner);
        if self.file.mesh.morphs.is_empty() {
            posture.weights.clear();
        }
        Some(posture)
    }

    /// Its vertices at a time, placed by `frame`.
    pub fn posed(&self, frame: Mat4, time: f64) -> Vec<Vertex> {
        let cached = self.cache.as_ref().map(|cache| Mesh::new(cache.positions(time), self.file.mesh.faces.clone()));
        let mesh = cached.as_ref().unwrap_or(&self.file.mesh);
        mesh.posed(&mesh.shading_normals(), &self.posture(time).unwrap_or_default(), frame)
    }
}
