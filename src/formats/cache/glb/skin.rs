//! An object's joints in a GLB, with a key for each pose.

use glam::{Mat4, Quat, Vec3, Vec4};
use serde_json::{Value, json};

use super::document::Document;
use crate::animation::Rig;
use crate::mesh::{Mesh, Vertex};

/// A joint comes in a pose as the places that its matrix takes these to, so that whatever moves or mixes the vertices does
/// the same to it.
pub(crate) const MARKERS: [Vec3; 4] = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ZERO];

/// A node's scale, rotation and translation against its parent.
pub(super) type Key = (Vec3, Quat, Vec3);

/// A key for each node, and the matrices that a player gets from those. They have no shear.
pub(super) fn keys(rig: &Rig, markers: &[Vertex]) -> (Vec<Key>, Vec<Mat4>) {
    let (mut keys, mut globals) = (Vec::new(), Vec::<Mat4>::new());
    for ((node, (_, bind)), [x, y, z, origin]) in rig.nodes.iter().zip(&rig.joints).zip(markers.as_chunks().0) {
        let [x, y, z] = [x, y, z].map(|own| (own.position - origin.position).extend(0.0));
        let global = Mat4::from_cols(x, y, z, origin.position.extend(1.0)) * bind.inverse();
        let above = node.parent.map_or(Mat4::IDENTITY, |parent| globals[parent]);
        let local = Some(above.inverse() * global).filter(Mat4::is_finite).unwrap_or_default();
        let (scale, rotation, translation) = local.to_scale_rotation_translation();
        let scale = if scale.abs_diff_eq(Vec3::ONE, 1e-5) { Vec3::ONE } else { scale };
        let rotation = Quat::from_vec4(Vec4::from(rotation).normalize_or(Vec4::W));
        globals.push(above * Mat4::from_scale_rotation_translation(scale, rotation, translation));
        keys.push((scale, rotation, translation));
    }
    (keys, globals.into_iter().zip(&rig.joints).map(|(global, (_, bind))| global * *bind).collect())
}

/// Puts each vertex where it must be before skinning, to end where it is.
pub(super) fn unskin(vertices: &mut [Vertex], mesh: &Mesh, joints: &[Mat4]) {
    for ((vertex, influences), &rest) in vertices.iter_mut().zip(&mesh.influences).zip(&mesh.positions) {
        let back = influences.matrix(joints).inverse();
        vertex.position = Some(back.transform_point3(vertex.position)).filter(|at| at.is_finite()).unwrap_or(rest);
        vertex.normal = back.transform_vector3(vertex.normal).normalize_or(Vec3::Y);
    }
}

impl Document {
    /// `poses` have a key for each node, and `times` is the accessor of theirs, if there are several. Returns the skin.
    pub(super) fn add_skin(&mut self, name: &str, rig: &Rig, poses: &[Vec<Key>], times: Option<usize>) -> usize {
        let (first, mut children) = (self.nodes.len(), vec![Vec::new(); rig.nodes.len() + 1]);
        for (index, node) in rig.nodes.iter().enumerate() {
            children[node.parent.unwrap_or(rig.nodes.len())].push(first + index);
            let (scale, rotation, translation) = poses[0][index];
            let [scale, translation] = [scale, translation].map(|own| own.to_array());
            self.add_node(json!({ "name": node.name, "scale": scale, "rotation": rotation.to_array(), "translation": translation }));
            times
                .into_iter()
                .for_each(|times| self.add_keys(first + index, times, poses.iter().map(|pose| pose[index])));
        }
        let root = self.add_node(json!({ "name": format!("{name} rig") }));
        self.roots.push(root);
        let parents = self.nodes[first..].iter_mut().zip(children).filter(|own| !own.1.is_empty());
        parents.for_each(|(node, children)| node["children"] = children.into());
        let binds = rig.joints.iter().map(|(_, bind)| bind.to_cols_array());
        let binds = self.array(&Vec::from_iter(binds), None, Value::Null);
        self.skins.push(json!({ "name": name, "joints": Vec::from_iter(first..root), "inverseBindMatrices": binds }));
        self.skins.len() - 1
    }

    fn add_keys(&mut self, node: usize, times: usize, keys: impl Iterator<Item = Key>) {
        let (scales, mut rotations, translations): (Vec<Vec3>, Vec<Quat>, Vec<Vec3>) = keys.collect();
        // Some players do not take the shorter way round.
        (1..rotations.len())
            .for_each(|key| rotations[key] = rotations[key] * rotations[key].dot(rotations[key - 1]).signum());
        let outputs = [
            ("translation", Some(self.array(&translations, None, Value::Null))),
            ("rotation", Some(self.array(&rotations, None, Value::Null))),
            ("scale", scales.iter().any(|&scale| scale != scales[0]).then(|| self.array(&scales, None, Value::Null))),
        ];
        outputs
            .into_iter()
            .for_each(|(path, output)| output.into_iter().for_each(|own| self.animate(node, path, [times, own])));
    }
}
