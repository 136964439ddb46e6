//! Reads glTF and GLB. All meshes become one, in which a rigid node's vertices follow that node as a joint.

mod accessor;
mod rig;
mod vrm;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};
use gltf::mesh::{Mode, Semantic};

use self::accessor::Buffers;
use super::FileError;
use super::mesh_file::{Group, MeshFile, Paint};
use super::output::folder_of;
use super::picture::decode_picture;
use super::source::Inputs;
use crate::mesh::{Face, Influences, Mesh};
use crate::picture::Picture;

const READ_EXTENSIONS: [&str; 2] = ["KHR_mesh_quantization", "KHR_texture_transform"];

pub(super) fn read(inputs: &Inputs, path: &Path) -> Result<MeshFile, FileError> {
    parse(&inputs.bytes(path)?, inputs, folder_of(path)).map_err(|problem| FileError::new(path, problem))
}

/// Whether this is a GLB with a length in its header that would make the gltf crate panic.
pub(super) fn has_wrong_length(bytes: &[u8]) -> bool {
    let [b'g', b'l', b'T', b'F', _, _, _, _, a, b, c, d, ..] = *bytes else { return false };
    !(20..=bytes.len()).contains(&(u32::from_le_bytes([a, b, c, d]) as usize))
}

fn parse(bytes: &[u8], inputs: &Inputs, folder: &Path) -> Result<MeshFile, String> {
    let malformed = |error: gltf::Error| format!("is not valid glTF 2.0: {error}");
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    if has_wrong_length(bytes) {
        return Err("is not as long as its header says; export or copy it again".into());
    }
    let gltf::Gltf { document, blob } = gltf::Gltf::from_slice_without_validation(bytes).map_err(malformed)?;
    let mut json = document.into_json();
    let unread = |name: &&String| !READ_EXTENSIONS.iter().chain(&vrm::EXTENSIONS).any(|read| read == name);
    if let Some(name) = std::mem::take(&mut json.extensions_required).iter().find(unread) {
        return Err(format!("needs the extension {name}, which drapery does not read; export it without"));
    }
    let mut attributes =
        json.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|primitive| primitive.attributes.values());
    if attributes.any(|accessor| accessor.value() >= json.accessors.len()) {
        return Err("has a mesh that names a missing accessor; export it again".into());
    }
    let warnings =
        json.extensions_used.iter().filter(unread).map(|name| format!("the extension {name} is not read")).collect();
    let document = gltf::Document::from_json(json).map_err(malformed)?;
    let buffers = Buffers::load(&document, inputs, folder, blob)?;
    let (rig, order) = rig::read(&document, &buffers)?;
    let mut loader = Loader {
        file: MeshFile { rig, warnings, ..Default::default() },
        buffers,
        skins: HashMap::new(),
        pictures: HashMap::new(),
    };
    document.materials().for_each(|material| loader.add_paint(&material));
    let globals = loader.file.rig.globals(None, 0.0);
    for node in document.nodes() {
        loader.add_node(&node, &order, &globals)?;
    }
    let mut file = loader.file;
    vrm::read(&document, &order, &mut file)?;
    file.vertex_count = file.mesh.positions.len();
    if !file.colors.is_empty() {
        file.colors.resize(file.vertex_count, Vec4::ONE);
    }
    file.warnings.dedup();
    Ok(file)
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
    buffers: Buffers<'a>,
    skins: HashMap<usize, Binding>,
    pictures: HashMap<usize, Option<Arc<Picture>>>,
}

fn invertible(matrix: Mat4) -> Mat4 {
    if matrix.determinant().abs() > 1e-30 { matrix } else { Mat4::IDENTITY }
}

impl Loader<'_> {
    fn add_paint(&mut self, material: &gltf::Material) {
        let surface = material.pbr_metallic_roughness();
        let picture = surface.base_color_texture().and_then(|texture| {
            let image = texture.texture().source();
            let load = || {
                let picture = self.buffers.image(&image).and_then(|bytes| decode_picture(&bytes));
                picture
                    .inspect_err(|problem| {
                        self.file.warnings.push(format!("image {} is left out: it {problem}", image.index()))
                    })
                    .ok()
                    .map(Arc::new)
            };
            self.pictures.entry(image.index()).or_insert_with(load).clone()
        });
        self.file.paints.push(Paint { color: Vec3::from_slice(&surface.base_color_factor()), picture });
    }

    fn bind(&mut self, node: &gltf::Node, order: &[usize], globals: &[Mat4]) -> Result<Binding, String> {
        let (joints, first) = (self.file.rig.joints.len(), order[node.index()]);
        let Some(skin) = node.skin() else {
            let to_rest = invertible(globals[first]);
            self.file.rig.joints.push((first, to_rest.inverse()));
            return Ok(Binding { to_rest, joints: joints..joints + 1, skinned: false });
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

    fn add_node(&mut self, node: &gltf::Node, order: &[usize], globals: &[Mat4]) -> Result<(), String> {
        let Some(source) = node.mesh() else { return Ok(()) };
        let (binding, first_face) = (self.bind(node, order, globals)?, self.file.mesh.faces.len());
        let name = self.file.rig.nodes[order[node.index()]].name.clone();
        let (object, first_vertex) = (self.file.groups.len() as u32, self.file.mesh.positions.len());
        for primitive in source.primitives() {
            let mut mesh =
                self.primitive(&primitive, &binding).map_err(|problem| format!("node `{name}`: {problem}"))?;
            mesh.transform(binding.to_rest);
            if object > 0 {
                mesh.objects = vec![object; mesh.positions.len()];
            }
            let MeshFile { mesh: whole, colors, paint_of, warnings, .. } = &mut self.file;
            if whole.positions.len() + mesh.positions.len() > Mesh::MAX_VERTICES || binding.joints.end > 1 << 16 {
                return Err(format!(
                    "passes the limit of {} vertices or 65536 joints; split or reduce it",
                    Mesh::MAX_VERTICES
                ));
            }
            if let Some(accessor) = primitive.get(&Semantic::Colors(0)) {
                colors.resize(whole.positions.len(), Vec4::ONE);
                colors.extend(self.buffers.read::<4>(&accessor)?.into_iter().map(Vec4::from));
            }
            whole.append(&mesh);
            paint_of.resize(whole.faces.len(), primitive.material().index().map(|index| index as u32));
            if primitive.morph_targets().len() > 0 {
                warnings.push(format!("the morph targets of `{name}` are not read"));
            }
        }
        let cut = self.file.mesh.influences.iter().skip(first_vertex).filter(|each| each.is_cut()).count();
        self.file.warnings.extend((cut > 0).then(|| format!("in `{name}`, {cut} {}", Influences::cut_warning())));
        self.file.groups.push(Group { name, faces: first_face..self.file.mesh.faces.len() });
        Ok(())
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

    fn primitive(&self, primitive: &gltf::Primitive, binding: &Binding) -> Result<Mesh, String> {
        let count = primitive.get(&Semantic::Positions).map_or(0, |accessor| accessor.count());
        let texture = primitive.material().pbr_metallic_roughness().base_color_texture();
        let mut mesh = Mesh {
            positions: self.attribute::<3, _>(primitive, Semantic::Positions, count)?,
            uvs: self.attribute::<2, _>(
                primitive,
                Semantic::TexCoords(texture.as_ref().map_or(0, |info| info.tex_coord())),
                count,
            )?,
            normals: self.attribute::<3, _>(primitive, Semantic::Normals, count)?,
            tangents: self.attribute::<4, _>(primitive, Semantic::Tangents, count)?,
            influences: self.influences(primitive, binding, count)?,
            ..Mesh::default()
        };
        if let Some(place) = texture.and_then(|info| info.texture_transform()) {
            let matrix =
                Mat3::from_scale_angle_translation(place.scale().into(), -place.rotation(), place.offset().into());
            mesh.uvs.iter_mut().for_each(|uv: &mut Vec2| *uv = matrix.transform_point2(*uv));
        }
        let indices: Vec<u32> = match primitive.indices() {
            Some(accessor) => self.buffers.read::<1>(&accessor)?.into_iter().map(|[index]| index as u32).collect(),
            None => (0..count as u32).collect(),
        };
        if let Some(index) = indices.iter().find(|&&index| index as usize >= count) {
            return Err(format!("an index names vertex {index}, but the primitive has {count}"));
        }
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
