//! The spring bones and humanoid of VRM 0.x and 1.0.

use glam::{Mat4, Vec3};
use serde_json::Value;

use crate::desc::{Shape, VrmBone, VrmCollider, VrmSpring};
use crate::formats::mesh_file::MeshFile;

pub(super) const EXTENSIONS: [&str; 4] = ["VRM", "VRMC_vrm", "VRMC_springBone", "VRMC_springBone_extended_collider"];
/// Metres. The bone that VRM 0.x adds to a last joint.
const TIP_LENGTH: f32 = 0.07;
/// The offsets and directions of VRM 0.x are left-handed, although its nodes are not.
const FROM_UNITY: Vec3 = Vec3::new(1.0, 1.0, -1.0);

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn number(value: &Value, default: f32) -> f32 {
    value.as_f64().map_or(default, |number| number as f32)
}

/// A list in 1.0, and a table in 0.x.
fn vector(value: &Value, default: Vec3) -> Vec3 {
    let part = |axis: usize| value.get(axis).or(value.get(["x", "y", "z"][axis]));
    Vec3::from([0, 1, 2].map(|axis| part(axis).map_or(default[axis], |part| number(part, default[axis]))))
}

struct Reader<'a> {
    file: &'a mut MeshFile,
    /// For each of the file's nodes, its place in the rig.
    order: &'a [usize],
    /// For each node of the rig: its joint, its matrix at rest, its children, and whether a spring has it.
    joints: Vec<u16>,
    globals: Vec<Mat4>,
    children: Vec<Vec<usize>>,
    taken: Vec<bool>,
}

impl Reader<'_> {
    /// Exporters leave indices that dangle.
    fn entry<'v, T>(&mut self, list: &'v [T], index: &Value, what: &str) -> Option<&'v T> {
        let found = index.as_u64().and_then(|index| list.get(index as usize));
        if found.is_none() {
            self.file.warnings.push(format!("a spring names the {what} {index}, which is not there, and is left out"));
        }
        found
    }

    fn node(&mut self, index: &Value) -> Option<usize> {
        self.entry(self.order, index, "node").copied()
    }

    /// From a node's own space to the mesh's at rest.
    fn rest_matrix(&self, node: usize) -> Mat4 {
        super::invertible(self.file.rig.joints[usize::from(self.joints[node])].1).inverse()
    }

    /// `tail` is in the head's own space.
    fn bone(&mut self, head: usize, tail: Vec3, settings: &Value) -> Option<VrmBone> {
        if std::mem::replace(&mut self.taken[head], true) {
            let name = &self.file.rig.nodes[head].name;
            self.file.warnings.push(format!("`{name}` is in two springs, and follows the first"));
            return None;
        }
        Some(VrmBone {
            stiffness: number(settings.get("stiffiness").unwrap_or(&settings["stiffness"]), 1.0).max(0.0),
            gravity: vector(&settings["gravityDir"], Vec3::NEG_Y) * number(&settings["gravityPower"], 0.0),
            drag_force: number(&settings["dragForce"], 0.5).clamp(0.0, 1.0),
            hit_radius: number(&settings["hitRadius"], 0.0).max(0.0),
            ..VrmBone::new(self.joints[head], self.rest_matrix(head).transform_point3(tail))
        })
    }

    fn spring(&mut self, bones: Vec<VrmBone>, colliders: Vec<VrmCollider>, center: &Value) {
        let center = center.as_u64().and_then(|_| self.node(center)).map(|node| self.joints[node]);
        self.file.bones.vrm.extend((!bones.is_empty()).then_some(VrmSpring { bones, colliders, center }));
    }

    fn read_old(&mut self, json: &Value) {
        for group in items(&json["boneGroups"]) {
            let (mut bones, mut colliders) = (Vec::new(), Vec::new());
            for index in items(&group["colliderGroups"]) {
                let Some(spheres) = self.entry(items(&json["colliderGroups"]), index, "collider group") else {
                    continue;
                };
                let Some(node) = self.node(&spheres["node"]) else { continue };
                colliders.extend(items(&spheres["colliders"]).iter().map(|sphere| {
                    let center =
                        self.rest_matrix(node).transform_point3(vector(&sphere["offset"], Vec3::ZERO) * FROM_UNITY);
                    VrmCollider::new(
                        self.joints[node],
                        Shape::Sphere { center, radius: number(&sphere["radius"], 0.0).max(0.0) },
                    )
                }));
            }
            let mut waiting: Vec<usize> = items(&group["bones"]).iter().filter_map(|root| self.node(root)).collect();
            while let Some(head) = waiting.pop() {
                let nodes = &self.file.rig.nodes;
                let tip = nodes[head].translation.normalize_or_zero() * TIP_LENGTH;
                let tail = self.children[head].first().map_or(tip, |&child| nodes[child].translation);
                if let Some(bone) = self.bone(head, tail, group) {
                    bones.push(VrmBone { gravity: bone.gravity * FROM_UNITY, ..bone });
                    waiting.extend(&self.children[head]);
                }
            }
            self.spring(bones, colliders, &group["center"]);
        }
    }

    fn collider(&mut self, json: &Value) -> Option<VrmCollider> {
        let node = self.node(&json["node"])?;
        let shapes = json["extensions"][EXTENSIONS[3]].get("shape").unwrap_or(&json["shape"]);
        let (kind, shape) =
            ["sphere", "capsule", "plane"].into_iter().find_map(|kind| Some((kind, shapes.get(kind)?)))?;
        let (matrix, radius) = (self.rest_matrix(node), number(&shape["radius"], 0.0).max(0.0));
        let [a, b] = ["offset", "tail"].map(|key| matrix.transform_point3(vector(&shape[key], Vec3::ZERO)));
        let normal = matrix.inverse().transpose().transform_vector3(vector(&shape["normal"], Vec3::Z));
        let (shape, inside) = match kind {
            "sphere" => (Shape::Sphere { center: a, radius }, shape["inside"] == true),
            "capsule" => (Shape::Capsule { a, b, radii: [radius; 2] }, shape["inside"] == true),
            _ => (Shape::Plane { point: a, normal }, false),
        };
        Some(VrmCollider { joint: self.joints[node], shape, inside })
    }

    fn read_new(&mut self, json: &Value) -> Result<(), String> {
        for spring in items(&json["springs"]) {
            let (mut bones, mut colliders) = (Vec::new(), Vec::new());
            for index in items(&spring["colliderGroups"]) {
                let Some(group) = self.entry(items(&json["colliderGroups"]), index, "collider group") else { continue };
                for index in items(&group["colliders"]) {
                    colliders.extend(
                        self.entry(items(&json["colliders"]), index, "collider").and_then(|json| self.collider(json)),
                    );
                }
            }
            let joints: Vec<_> =
                items(&spring["joints"]).iter().filter_map(|joint| Some((self.node(&joint["node"])?, joint))).collect();
            for pair in joints.windows(2) {
                let ([(head, settings), (tail, _)], nodes) = ([pair[0], pair[1]], &self.file.rig.nodes);
                if !std::iter::successors(nodes[tail].parent, |&node| nodes[node].parent).any(|above| above == head) {
                    return Err(format!(
                        "has a spring that goes from `{}` to `{}`, which is not below it; list its joints from the root down",
                        nodes[head].name, nodes[tail].name
                    ));
                }
                let own = super::invertible(self.globals[head])
                    .inverse()
                    .transform_point3(self.globals[tail].w_axis.truncate());
                bones.extend(self.bone(head, own, settings));
            }
            self.spring(bones, colliders, &spring["center"]);
        }
        Ok(())
    }
}

pub(super) fn read(document: &gltf::Document, order: &[usize], file: &mut MeshFile) -> Result<(), String> {
    let [old, avatar, springs, _] = EXTENSIONS.map(|name| document.extension_value(name).unwrap_or(&Value::Null));
    let listed = items(&old["humanoid"]["humanBones"]).iter().filter_map(|bone| Some((bone["bone"].as_str()?, bone)));
    let named =
        avatar["humanoid"]["humanBones"].as_object().into_iter().flatten().map(|(name, bone)| (name.as_str(), bone));
    let place = |(name, bone): (&str, &Value)| Some((name.to_string(), *order.get(bone["node"].as_u64()? as usize)?));
    (file.rig.humanoid, file.rig.faces_back) = (listed.chain(named).filter_map(place).collect(), !old.is_null());
    if old.is_null() && springs.is_null() {
        return Ok(());
    }

    let mut children = vec![Vec::new(); order.len()];
    document
        .nodes()
        .for_each(|node| children[order[node.index()]] = node.children().map(|child| order[child.index()]).collect());
    let (joints, globals) = (file.rig.joint_for_each_node()?, file.rig.globals(None, 0.0));
    file.bones.joints = file.rig.joints_at_rest();
    let mut reader = Reader { file, order, joints, globals, children, taken: vec![false; order.len()] };
    if springs.is_null() {
        reader.read_old(&old["secondaryAnimation"]);
    }
    reader.read_new(springs)
}
