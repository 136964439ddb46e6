//! A character among the meshes that were given, and the places of Unity's bones on it.

use glam::{Mat4, Quat, Vec3};

use super::file::{Fields, File, reference};
use super::items;
use super::meshes::GivenMesh;
use crate::formats::{FileError, composed};

/// Unity's bones have the axes of the file's if most point the same way in their parents, to this cosine.
const SAME_WAY: f32 = 0.95;

pub(super) struct Avatar {
    pub name: String,
    /// Its place among the given meshes.
    pub mesh: usize,
    /// From the character's space to the world.
    pub placement: Mat4,
    /// The line of its topmost bone in Unity's file.
    root: usize,
    /// Each joint's name, and its matrix in the mesh at rest.
    joints: Vec<(String, Mat4)>,
    has_same_axes: bool,
}

fn rigid(matrix: Mat4) -> Mat4 {
    let (_, rotation, translation) = matrix.to_scale_rotation_translation();
    Mat4::from_rotation_translation(rotation, translation)
}

impl Avatar {
    /// The given file that has all the bones of a renderer; of several, the one with the most meshes.
    pub fn find(file: &File, renderer: &Fields, meshes: &[GivenMesh]) -> Result<Option<Self>, FileError> {
        let mut bones = Vec::new();
        for bone in items(renderer, "m_Bones") {
            let Some(bone) = file.get(reference(bone))? else { continue };
            if bone.is_stripped {
                return Ok(None);
            }
            bones.extend(file.name(&bone)?.map(|name| (composed(&name), bone)));
        }
        let joints_of = |given: &GivenMesh| -> Vec<(String, Mat4)> {
            let rig = &given.file.rig;
            rig.joints.iter().map(|(node, bind)| (composed(&rig.nodes[*node].name), bind.inverse())).collect()
        };
        let has_all = |joints: &[(String, Mat4)]| bones.iter().all(|bone| joints.iter().any(|own| own.0 == bone.0));
        let suitable = meshes.iter().enumerate().filter(|(_, given)| !bones.is_empty() && has_all(&joints_of(given)));
        let Some((mesh, given)) = suitable.max_by_key(|(_, given)| (given.cloth.is_none(), given.file.meshes.len()))
        else {
            return Ok(None);
        };
        // The model's own root is above all the nodes that its file has.
        let (joints, nodes, line) = (joints_of(given), &given.file.rig.nodes, file.transforms(&bones[0].1)?);
        let mut top = 0;
        for (place, transform) in line.iter().enumerate() {
            let name = file.name(transform)?.map(|name| composed(&name));
            top = if nodes.iter().any(|node| Some(composed(&node.name)) == name) { place } else { top };
        }
        let Some(root) = line.get(top + 1).or(line.get(top)) else { return Ok(None) };
        let above = if top + 1 < line.len() { file.world_matrix(root)? } else { Mat4::IDENTITY };
        // A VRM 0.x faces −Z, and Unity turns it round.
        let placement = above
            * Mat4::from_quat(Quat::from_rotation_y(if given.file.rig.faces_back {
                std::f32::consts::PI
            } else {
                0.0
            }));
        let rest = |name: &String| joints.iter().find(|own| own.0 == *name).map(|own| rigid(own.1));
        let mut agreements = Vec::new();
        for (name, bone) in &bones {
            let father = file.get(reference(&bone.yaml["m_Father"]))?;
            let parent = father.and_then(|father| bones.iter().find(|other| other.1.line == father.line));
            let ours =
                parent.and_then(|parent| (rest(&parent.0)?.inverse() * rest(name)?).w_axis.truncate().try_normalize());
            let theirs = bone.vector("m_LocalPosition")?.normalize_or_zero();
            agreements.extend(ours.map(|ours| ours.dot(theirs) > SAME_WAY));
        }
        let has_same_axes = 4 * agreements.iter().filter(|own| **own).count() >= 3 * agreements.len();
        let name = file.name(root)?.map_or("avatar".into(), |name| composed(&name));
        Ok(Some(Self { name, mesh, placement, root: root.line, joints, has_same_axes }))
    }

    pub fn is_same(&self, other: &Self) -> bool {
        (self.root, self.mesh) == (other.root, other.mesh)
    }

    /// The metres in a unit of the character.
    pub fn scale(&self) -> f32 {
        self.placement.determinant().abs().cbrt()
    }

    /// If a component is a part of this avatar: the joint that carries it, if any, and the matrix from the world to the
    /// character at rest.
    pub fn carrier(&self, file: &File, component: &Fields) -> Result<Option<(Option<&str>, Mat4)>, FileError> {
        let (line, unplace) = (file.transforms(component)?, self.placement.inverse());
        let Some(depth) = line.iter().position(|own| own.line == self.root) else { return Ok(None) };
        for transform in &line[..=depth] {
            let name = file.name(transform)?.map(|name| composed(&name));
            let Some((name, rest)) = self.joints.iter().find(|own| Some(&own.0) == name.as_ref()) else { continue };
            // The same axes lead back from any pose. With others, the avatar must stand as it was modelled.
            let unpose = rigid(*rest) * rigid(unplace * file.world_matrix(transform)?).inverse();
            return Ok(Some((
                Some(name),
                if self.has_same_axes && unpose.is_finite() { unpose * unplace } else { unplace },
            )));
        }
        Ok(Some((None, unplace)))
    }

    pub fn place(&self, to_rest: Mat4, (centre, radius): (Vec3, f32)) -> (Vec3, f32) {
        (to_rest.transform_point3(centre), radius / self.scale())
    }
}
