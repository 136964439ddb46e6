//! An FBX's meshes. Their vertices are the control points, node by node.

use glam::{DVec2, DVec4, Mat3, Mat4, Vec2, Vec3, Vec4};

use super::{matrix, vector};
use crate::animation::Rig;
use crate::formats::mesh_file::{Corner, Group, MeshFile};
use crate::mesh::{Face, Influences, Mesh, Morphs};

/// A bone's joint is sought among those that this many other skins gave it.
const MOST_SKINS: usize = 64;

/// How a node's vertices get to the rest pose, and which joints move them from there.
pub(super) struct Binding<'a> {
    node: &'a ufbx::Node,
    mesh: &'a ufbx::Mesh,
    to_rest: Mat4,
    /// For each cluster of its skin.
    joints: Vec<u16>,
    /// For the vertices that have no weights, if there are any.
    own_joint: Option<u16>,
}

/// Gives the rig its joints. The meshes of one skeleton share them.
struct Binder<'a> {
    rig: &'a mut Rig,
    /// For each node: its joints, and if it is a bound bone, the motion from where it stands to where it was then.
    joints: Vec<Vec<usize>>,
    to_bind_pose: Vec<Option<Mat4>>,
}

impl Binder<'_> {
    fn joint_for(&mut self, node: &ufbx::Node, bind: Mat4) -> u16 {
        let (node, bind) = (node.element.typed_id as usize, Some(bind).filter(Mat4::is_finite).unwrap_or_default());
        let (all, own) = (&mut self.rig.joints, &mut self.joints[node]);
        let is_same = |&joint: &usize| all[joint].1.abs_diff_eq(bind, 1e-5 * bind.x_axis.length());
        own.iter().copied().take(MOST_SKINS).find(is_same).unwrap_or_else(|| {
            own.push(all.len());
            all.push((node, bind));
            all.len() - 1
        }) as u16
    }
}

/// One for each node that has a mesh.
pub(super) fn bind<'a>(scene: &'a ufbx::Scene, rig: &mut Rig) -> Result<Vec<Binding<'a>>, String> {
    let meshes = || scene.nodes.iter().filter_map(|node| Some((&**node, node.mesh.as_deref()?)));
    let size: usize = meshes().map(|(_, mesh)| mesh.vertices.len().max(mesh.num_triangles / 2)).sum();
    if size > Mesh::MAX_VERTICES {
        return Err(format!("passes the limit of {} vertices; split or reduce it", Mesh::MAX_VERTICES));
    }
    let mut binder =
        Binder { joints: vec![Vec::new(); rig.nodes.len()], to_bind_pose: vec![None; rig.nodes.len()], rig };
    for (cluster, bone) in scene.skin_clusters.iter().filter_map(|own| Some((own, own.bone_node.as_deref()?))) {
        let motion = matrix(&cluster.bind_to_world) * matrix(&bone.node_to_world).inverse();
        binder.to_bind_pose[bone.element.typed_id as usize] = Some(motion).filter(Mat4::is_finite);
    }
    let bind = |(node, mesh)| {
        let binding = Binding::new(node, mesh, &mut binder);
        binder.rig.check_counts().map(|()| binding)
    };
    meshes().map(bind).collect()
}

impl<'a> Binding<'a> {
    fn new(node: &'a ufbx::Node, mesh: &'a ufbx::Mesh, binder: &mut Binder) -> Self {
        let skin = mesh.skin_deformers.iter().next();
        let clusters = || skin.into_iter().flat_map(|skin| &skin.clusters);
        let depth = |cluster: &&ufbx::SkinCluster| cluster.bone_node.as_ref().map(|bone| bone.node_depth);
        let top = clusters().filter(|cluster| cluster.num_weights > 0).min_by_key(depth);
        // What a bone carries rests with the skin, whatever pose the file was saved in.
        let mut above = std::iter::successors(Some(node), |node| node.parent.as_deref());
        let carried = above.find_map(|own| binder.to_bind_pose[own.element.typed_id as usize]).unwrap_or_default();
        let placed = carried * matrix(&node.geometry_to_world);
        let to_rest = top.map_or(placed, |top| matrix(&top.bind_to_world) * matrix(&top.geometry_to_bone));
        let joint = |cluster: &ufbx::SkinCluster| {
            let bind = matrix(&cluster.geometry_to_bone) * to_rest.inverse();
            binder.joint_for(cluster.bone_node.as_deref().unwrap_or(node), bind)
        };
        let mut binding = Self { node, mesh, to_rest, joints: clusters().map(joint).collect(), own_joint: None };
        if (0..mesh.vertices.len()).any(|vertex| binding.influences(vertex).iter().next().is_none()) {
            binding.own_joint = Some(binder.joint_for(node, matrix(&node.geometry_to_node) * to_rest.inverse()));
        }
        binding
    }

    pub fn is_shown(&self) -> bool {
        std::iter::successors(Some(self.node), |node| node.parent.as_deref()).all(|node| node.visible)
    }

    fn influences(&self, vertex: usize) -> Influences {
        let weights = self.mesh.skin_deformers.iter().next().and_then(|skin| {
            let own = skin.vertices.get(vertex)?;
            skin.weights.get(own.weight_begin as usize..)?.get(..own.num_weights as usize)
        });
        let weighted =
            |own: &ufbx::SkinWeight| Some((*self.joints.get(own.cluster_index as usize)?, own.weight as f32));
        let own = Influences::new(weights.into_iter().flatten().filter_map(weighted));
        if own.iter().next().is_some() { own } else { Influences::new(self.own_joint.map(|joint| (joint, 1.0))) }
    }

    /// At rest, with its blend shapes at the file's weights.
    fn vertices(&self) -> Mesh {
        let mut positions: Vec<Vec3> = self.mesh.vertices.iter().map(|&at| vector(at)).collect();
        let mut offsets = vec![Vec::new(); if self.mesh.blend_deformers.count > 0 { positions.len() } else { 0 }];
        for channel in self.mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels) {
            let Some(shape) = &channel.target_shape else { continue };
            let shares = shape.offset_weights.iter().map(|&own| own as f32).chain(std::iter::repeat(1.0));
            for ((&vertex, &offset), share) in shape.offset_vertices.iter().zip(&shape.position_offsets).zip(shares) {
                let Some(own) = offsets.get_mut(vertex as usize) else { continue };
                own.push((channel.element.typed_id as u16, vector(offset) * share));
                positions[vertex as usize] += vector(offset) * share * channel.weight as f32;
            }
        }
        let influences = (0..positions.len()).map(|vertex| self.influences(vertex)).collect();
        let mut mesh =
            Mesh { positions, influences, morphs: offsets.into_iter().map(Morphs::new).collect(), ..Mesh::default() };
        mesh.transform(self.to_rest);
        mesh
    }

    fn add_faces(&self, file: &mut MeshFile, corners: &mut Vec<Corner>, first_vertex: u32) {
        let (source, for_normals) = (self.mesh, Mat3::from_mat4(self.to_rest).inverse().transpose());
        let (uvs, normals, first_face) = (&source.vertex_uv, &source.vertex_normal, file.mesh.faces.len());
        let corner = |index: usize| {
            let (uv, normal) =
                (value_at(&uvs.indices, &uvs.values, index), value_at(&normals.indices, &normals.values, index));
            Some(Corner {
                vertex: first_vertex
                    + source.vertex_indices.get(index).filter(|&&own| (own as usize) < source.vertices.len())?,
                uv: uv.map_or(Vec2::ZERO, |uv| DVec2::new(uv.x, 1.0 - uv.y).as_vec2()),
                normal: normal.map_or(Vec3::ZERO, |own| (for_normals * vector(own)).normalize_or_zero()),
            })
        };
        for (index, face) in source.faces.iter().enumerate() {
            let (first, start) = (corners.len(), file.mesh.faces.len());
            corners.extend((face.index_begin as usize..).take(face.num_indices as usize).filter_map(corner));
            file.add_polygon(corners, first);
            let (end, slot) = (file.mesh.faces.len(), source.face_material.get(index).copied().unwrap_or(0) as usize);
            let material = self.node.materials.get(slot).map(|own| &own.element);
            let is_new = file.paint_of.last().copied().flatten() != material.map(|own| own.typed_id);
            let opened =
                material.filter(|_| is_new).map(|own| Group { name: own.name.to_string(), faces: start..start });
            file.materials.extend(opened);
            file.materials.last_mut().filter(|_| material.is_some()).into_iter().for_each(|own| own.faces.end = end);
            file.paint_of.resize(end, material.map(|own| own.typed_id));
        }
        if self.to_rest.determinant() < 0.0 {
            file.mesh.faces[first_face..].iter_mut().for_each(Face::flip);
        }
        file.name_faces(self.node.element.typed_id as usize, first_face..file.mesh.faces.len());
    }

    fn colors(&self) -> Option<impl Iterator<Item = Vec4>> {
        let colors = Some(&self.mesh.vertex_color).filter(|colors| colors.exists)?;
        let own =
            self.mesh.vertex_first_index.iter().map(|&index| value_at(&colors.indices, &colors.values, index as usize));
        Some(own.map(|color| color.map_or(Vec4::ONE, |own| DVec4::new(own.x, own.y, own.z, own.w).as_vec4())))
    }

    fn warnings(&self, vertices: &Mesh) -> impl Iterator<Item = String> + use<> {
        let (name, skins) = (&*self.node.element.name, &self.mesh.skin_deformers);
        let cut = vertices.influences.iter().filter(|own| own.is_cut()).count();
        let is_dual = skins.iter().flat_map(|skin| &skin.vertices).any(|vertex| vertex.dq_weight > 0.0);
        [
            (cut > 0).then(|| format!("in `{name}`, {cut} {}", Influences::cut_warning())),
            is_dual.then(|| format!("`{name}` is skinned linearly, and not by dual quaternions")),
            (self.mesh.cache_deformers.count > 0)
                .then(|| format!("the cache of `{name}` is not read; name it as `cache`")),
        ]
        .into_iter()
        .flatten()
    }
}

fn value_at<T: Copy>(indices: &[u32], values: &[T], corner: usize) -> Option<T> {
    values.get(*indices.get(corner)? as usize).copied()
}

/// `file` has the rig.
pub(super) fn assemble(mut file: MeshFile, bindings: &[&Binding]) -> MeshFile {
    let mut corners = Vec::new();
    for (binding, object) in bindings.iter().zip(0..) {
        let (mut vertices, first) = (binding.vertices(), file.mesh.positions.len());
        vertices.objects = if object > 0 { vec![object; vertices.positions.len()] } else { Vec::new() };
        file.warnings.extend(binding.warnings(&vertices));
        file.mesh.append(&vertices);
        if let Some(colors) = binding.colors() {
            file.colors.resize(first, Vec4::ONE);
            file.colors.extend(colors);
        }
        binding.add_faces(&mut file, &mut corners, first as u32);
    }
    if !file.colors.is_empty() {
        file.colors.resize(file.mesh.positions.len(), Vec4::ONE);
    }
    file.join_corners(|corner| corners[corner], bindings.iter().any(|own| own.mesh.vertex_uv.exists));
    file
}
