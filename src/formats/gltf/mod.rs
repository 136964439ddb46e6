//! Reads glTF and GLB. All meshes become one, in which a rigid node's vertices follow that node as a joint.

mod accessor;
mod compression;
mod container;
mod document;
mod materials;
mod morphs;
mod nodes;
mod rig;
mod vrm;

pub(super) use container::Container;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use glam::{Mat4, Vec2, Vec4};
use gltf::mesh::{Mode, Semantic};

use self::accessor::{Buffers, load_buffers};
use self::document::{FIRST_OWN_SET, check_extensions, document_of};
use self::materials::Materials;
use super::FileError;
use super::json::make_numbers_whole;
use super::mesh_file::{Attribute, Group, MeshFile};
use super::output::folder_of;
use super::source::Inputs;
use crate::mesh::{Face, Influences, Mesh};

pub(super) fn read(inputs: &Inputs, path: &Path) -> Result<MeshFile, FileError> {
    parse(Container::read(inputs, path)?, inputs, folder_of(path)).map_err(|problem| FileError::new(path, problem))
}

fn parse(Container { mut json, blob }: Container, inputs: &Inputs, folder: &Path) -> Result<MeshFile, String> {
    let (warnings, mut materials) = (check_extensions(&mut json)?, Materials::take(&mut json));
    make_numbers_whole(&mut json);
    let (mut data, target_names) = (load_buffers(&json, inputs, folder, blob)?, morphs::target_names(&json));
    compression::expand(&mut json, &mut data)?;
    let (document, own_names) = document_of(json, materials.count())?;
    let buffers = Buffers::new(&document, inputs, folder, data);
    let (rig, rig::Places { order, targets }) = rig::read(&document, &buffers, &target_names)?;
    if document.meshes().len() == 0 && rig.nodes.iter().any(|node| node.parent.is_some()) {
        let mut file = MeshFile { warnings, ..MeshFile::of_skeleton(rig)? };
        return vrm::read(&document, &order, &mut file).map(|()| file);
    }
    let (shown, [invertible, resting]) = (nodes::shown(&document, &rig, &order), nodes::unflattened(&rig));
    let with_meshes: Vec<gltf::Node> = document.nodes().filter(|node| node.mesh().is_some()).collect();
    let mut load = |takes_all: bool| {
        let file = MeshFile { rig: rig.clone(), warnings: warnings.clone(), ..Default::default() };
        let (buffers, order, skins) = (&buffers, &order[..], HashMap::new());
        let mut loader = Loader {
            file,
            buffers,
            materials: &materials,
            order,
            invertible: &invertible,
            resting: &resting,
            skins,
            own_names: &own_names,
        };
        for (node, object) in with_meshes.iter().zip(0..) {
            // Every node has its joints, so that both files have one rig.
            let binding = loader.bind(node)?;
            if takes_all || shown[order[node.index()]] {
                loader.add_node(node, &binding, object, targets[node.index()].start)?;
            }
        }
        let mut file = loader.file;
        vrm::read(&document, order, &mut file)?;
        materials.paint(&mut file, buffers);
        file.vertex_count = file.mesh.positions.len();
        if !file.colors.is_empty() {
            file.colors.resize(file.vertex_count, Vec4::ONE);
        }
        file.warnings.dedup();
        Ok::<_, String>(file)
    };
    match with_meshes.iter().filter(|node| shown[order[node.index()]]).count() {
        // A scene that shows no mesh leaves no doubt that the others are meant.
        count if count == 0 || count == with_meshes.len() => load(true),
        _ => Ok(MeshFile { with_every_node: Some(Arc::new(load(true)?)), ..load(false)? }),
    }
}

/// How a node's vertices get to the rest pose, and which joints move them from there.
#[derive(Clone)]
struct Binding {
    to_rest: Mat4,
    joints: std::ops::Range<usize>,
    skinned: bool,
}

struct Loader<'a> {
    file: MeshFile,
    buffers: &'a Buffers<'a>,
    materials: &'a Materials,
    /// For each of the file's nodes, its place in the rig.
    order: &'a [usize],
    /// For each node of the rig, from [`nodes::unflattened`].
    invertible: &'a [Mat4],
    resting: &'a [Mat4],
    skins: HashMap<usize, Binding>,
    own_names: &'a [String],
}

fn invertible(matrix: Mat4) -> Mat4 {
    if matrix.determinant().abs() > 1e-30 { matrix } else { Mat4::IDENTITY }
}

fn segments_of(mode: Mode, indices: &[u32]) -> Vec<[u32; 2]> {
    let closing = indices.last().zip(indices.first()).filter(|_| mode == Mode::LineLoop).map(|(&a, &b)| [a, b]);
    match mode {
        Mode::Points => indices.iter().map(|&index| [index; 2]).collect(),
        Mode::Lines => indices.as_chunks().0.to_vec(),
        Mode::LineStrip | Mode::LineLoop => indices.array_windows().copied().chain(closing).collect(),
        _ => Vec::new(),
    }
}

impl Loader<'_> {
    fn bind(&mut self, node: &gltf::Node) -> Result<Binding, String> {
        let (order, globals) = (self.order, self.invertible);
        let (joints, first) = (self.file.rig.joints.len(), order[node.index()]);
        let Some(skin) = node.skin() else {
            self.file.rig.joints.push((first, invertible(globals[first]).inverse()));
            return Ok(Binding { to_rest: self.resting[first], joints: joints..joints + 1, skinned: false });
        };
        if let Some(known) = self.skins.get(&skin.index()) {
            return Ok(known.clone());
        }
        let nodes: Vec<usize> = skin.joints().map(|joint| order[joint.index()]).collect();
        let inverse_binds = match skin.inverse_bind_matrices() {
            Some(accessor) => self.buffers.read::<16>(&accessor)?.iter().map(Mat4::from_cols_array).collect(),
            None => vec![Mat4::IDENTITY; nodes.len()],
        };
        if nodes.is_empty() || inverse_binds.len() < nodes.len() {
            return Err(format!("skin {} needs joints, and an inverse bind matrix for each", skin.index()));
        }
        // The bind pose, put where the topmost joint stands: that turns a Z-up or quantised mesh into the scene's metres.
        let top = (0..nodes.len()).min_by_key(|&joint| nodes[joint]).unwrap_or(0);
        let to_rest = invertible(globals[nodes[top]] * inverse_binds[top]);
        self.file
            .rig
            .joints
            .extend(nodes.iter().zip(inverse_binds).map(|(&node, bind)| (node, bind * to_rest.inverse())));
        let binding = Binding { to_rest, joints: joints..joints + nodes.len(), skinned: true };
        self.skins.insert(skin.index(), binding.clone());
        Ok(binding)
    }

    /// `first_target` is the place of its morph targets in the rig.
    fn add_node(
        &mut self,
        node: &gltf::Node,
        binding: &Binding,
        object: u32,
        first_target: usize,
    ) -> Result<(), String> {
        let Some(source) = node.mesh() else { return Ok(()) };
        let (first_face, first_vertex) = (self.file.mesh.faces.len(), self.file.mesh.positions.len());
        let name = self.file.rig.nodes[self.order[node.index()]].name.clone();
        for primitive in source.primitives() {
            let mut mesh = self
                .primitive(&primitive, binding, first_target)
                .map_err(|problem| format!("node `{name}`: {problem}"))?;
            if binding.to_rest.determinant() == 0.0 {
                (mesh.normals, mesh.tangents) = (Vec::new(), Vec::new());
            }
            mesh.transform(binding.to_rest);
            if object > 0 {
                mesh.objects = vec![object; mesh.positions.len()];
            }
            self.add_parts(&primitive, binding, &mesh).map_err(|problem| format!("node `{name}`: {problem}"))?;
            let MeshFile { mesh: whole, colors, paint_of, .. } = &mut self.file;
            let size = (whole.positions.len() + mesh.positions.len()).max((whole.faces.len() + mesh.faces.len()) / 2);
            if size > Mesh::MAX_VERTICES || binding.joints.end > 1 << 16 {
                return Err(format!(
                    "passes the limit of {} vertices or 65536 joints; split or reduce it",
                    Mesh::MAX_VERTICES
                ));
            }
            if let Some(accessor) =
                primitive.get(&Semantic::Colors(0)).filter(|own| own.count() == mesh.positions.len())
            {
                colors.resize(whole.positions.len(), Vec4::ONE);
                colors.extend(self.buffers.read::<4>(&accessor)?.into_iter().map(Vec4::from));
            }
            whole.append(&mesh);
            paint_of.resize(whole.faces.len(), primitive.material().index().map(|index| index as u32));
        }
        let cut = self.file.mesh.influences.iter().skip(first_vertex).filter(|each| each.is_cut()).count();
        self.file.warnings.extend((cut > 0).then(|| format!("in `{name}`, {cut} {}", Influences::cut_warning())));
        let faces = first_face..self.file.mesh.faces.len();
        self.file.name_faces(self.order[node.index()], faces);
        Ok(())
    }

    /// Notes the names, lines and attributes of a primitive whose `mesh` is about to be added.
    fn add_parts(&mut self, primitive: &gltf::Primitive, binding: &Binding, mesh: &Mesh) -> Result<(), String> {
        let (first, first_face, count) =
            (self.file.mesh.positions.len(), self.file.mesh.faces.len(), mesh.positions.len());
        let group = |name: String| Group { name, faces: first_face..first_face + mesh.faces.len() };
        self.file.primitives.push(group(primitive.index().to_string()));
        self.file.materials.extend(primitive.material().index().map(|material| group(self.materials.name(material))));
        if mesh.faces.is_empty() {
            let segments = segments_of(primitive.mode(), &self.indices(primitive, count)?);
            self.file.segments.extend(segments.into_iter().map(|ends| ends.map(|end| end + first as u32)));
        }
        for (semantic, accessor) in primitive.attributes().filter(|(_, accessor)| accessor.count() == count) {
            let (Semantic::TexCoords(set @ FIRST_OWN_SET..), width @ (1 | 3)) =
                (semantic, accessor.dimensions().multiplicity())
            else {
                continue;
            };
            let Some(name) = self.own_names.get((set - FIRST_OWN_SET) as usize).cloned() else { continue };
            let placed =
                |own: [f32; 3]| if width == 3 { binding.to_rest.transform_vector3(own.into()) } else { own.into() };
            let values = self.buffers.read::<3>(&accessor)?.into_iter().map(placed).collect();
            self.file.add_attribute(&Attribute { name, is_vector: width == 3, values }, first);
        }
        Ok(())
    }

    fn indices(&self, primitive: &gltf::Primitive, count: usize) -> Result<Vec<u32>, String> {
        let indices: Vec<u32> = match primitive.indices() {
            Some(accessor) => self.buffers.read::<1>(&accessor)?.into_iter().map(|[index]| index as u32).collect(),
            None => (0..count as u32).collect(),
        };
        match indices.iter().find(|&&index| index as usize >= count) {
            Some(index) => Err(format!("an index names vertex {index}, but the primitive has {count}")),
            None => Ok(indices),
        }
    }

    fn attribute<const N: usize, T: From<[f32; N]>>(
        &self,
        primitive: &gltf::Primitive,
        name: Semantic,
        count: usize,
    ) -> Result<Vec<T>, String> {
        match primitive.get(&name) {
            Some(accessor) if accessor.count() != count => {
                Err(format!("{name:?} has {} entries for {count} vertices", accessor.count()))
            }
            Some(accessor) => Ok(self.buffers.read::<N>(&accessor)?.into_iter().map(T::from).collect()),
            None => Ok(Vec::new()),
        }
    }

    fn primitive(&self, primitive: &gltf::Primitive, binding: &Binding, first_target: usize) -> Result<Mesh, String> {
        let count = primitive.get(&Semantic::Positions).map_or(0, |accessor| accessor.count());
        let (uv_set, uv_matrix) = self.materials.uvs(primitive.material().index());
        let mut mesh = Mesh {
            positions: self.attribute::<3, _>(primitive, Semantic::Positions, count)?,
            uvs: self.attribute::<2, _>(primitive, Semantic::TexCoords(uv_set), count)?,
            normals: self.attribute::<3, _>(primitive, Semantic::Normals, count)?,
            tangents: self.attribute::<4, _>(primitive, Semantic::Tangents, count)?,
            influences: self.influences(primitive, binding, count)?,
            ..Mesh::default()
        };
        morphs::read(&mut mesh, primitive, (&self.file.rig, first_target), self.buffers)?;
        if let Some(matrix) = uv_matrix {
            mesh.uvs.iter_mut().for_each(|uv: &mut Vec2| *uv = matrix.transform_point2(*uv));
        }
        let indices = self.indices(primitive, count)?;
        let windows = indices.windows(3);
        mesh.faces = match primitive.mode() {
            Mode::Triangles => indices.as_chunks().0.iter().copied().map(Face::Triangle).collect(),
            Mode::TriangleStrip => {
                windows.enumerate().map(|(k, run)| Face::Triangle([run[0], run[1 + k % 2], run[2 - k % 2]])).collect()
            }
            Mode::TriangleFan => windows.map(|run| Face::Triangle([indices[0], run[1], run[2]])).collect(),
            _ => Vec::new(),
        };
        Ok(mesh)
    }

    fn influences(
        &self,
        primitive: &gltf::Primitive,
        binding: &Binding,
        count: usize,
    ) -> Result<Vec<Influences>, String> {
        let mut sets = Vec::new();
        for set in (0..).take_while(|&set| binding.skinned && primitive.get(&Semantic::Joints(set)).is_some()) {
            let joints: Vec<[f32; 4]> = self.attribute::<4, _>(primitive, Semantic::Joints(set), count)?;
            let weights: Vec<[f32; 4]> = self.attribute::<4, _>(primitive, Semantic::Weights(set), count)?;
            let mut used =
                joints.as_flattened().iter().zip(weights.as_flattened()).filter(|(_, weight)| **weight > 0.0);
            if weights.is_empty() || used.any(|(&joint, _)| joint as usize >= binding.joints.len()) {
                return Err(format!("JOINTS_{set} has no weights, or names a joint that the skin lacks"));
            }
            sets.push((joints, weights));
        }
        let of = |vertex: usize| {
            let pairs = sets.iter().flat_map(|(joints, weights)| joints[vertex].into_iter().zip(weights[vertex]));
            let rigid = sets.is_empty().then_some((0.0, 1.0));
            Influences::new(
                pairs
                    .chain(rigid)
                    .map(|(joint, weight)| ((binding.joints.start + joint as u16 as usize) as u16, weight)),
            )
        };
        Ok((0..count).map(of).collect())
    }
}
