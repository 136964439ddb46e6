//! A GLB as it is put together.

use std::io::{self, Write};

use glam::Vec3;
use serde_json::{Value, json};

use crate::formats::cache::GENERATOR;
use crate::formats::cache::materials::Materials;
use crate::mesh::bounds;

pub(super) const FLOAT: u32 = 5126;
pub(super) const UNSIGNED: u32 = 5125;
pub(super) const UNSIGNED_SHORT: u32 = 5123;
pub(super) const ATTRIBUTES: u32 = 34962;
pub(super) const INDICES: u32 = 34963;

/// Its buffer starts with `bytes`. Accessors and meshes are kept as text, since they grow with the poses.
#[derive(Default)]
pub(in crate::formats::cache) struct Document {
    pub(super) bytes: Vec<u8>,
    pub(super) views: Vec<Value>,
    accessors: Vec<String>,
    pub(super) meshes: Vec<String>,
    pub(super) nodes: Vec<Value>,
    pub(super) roots: Vec<usize>,
    pub(super) skins: Vec<Value>,
    materials: Vec<Value>,
    images: Vec<Value>,
    /// Of its one clip.
    samplers: Vec<Value>,
    channels: Vec<Value>,
}

pub(super) fn position_bounds(points: impl Iterator<Item = Vec3>) -> Value {
    let (low, high) = bounds(points);
    json!({ "min": low.to_array(), "max": high.to_array() })
}

impl Document {
    pub fn new(materials: &Materials) -> Self {
        let mut document = Self::default();
        for texture in &materials.textures {
            let view = document.view(&texture.contents, None);
            document.images.push(json!({ "bufferView": view, "mimeType": "image/png" }));
        }
        for (paint, texture) in &materials.all {
            let mut surface = json!({ "baseColorFactor": paint.color.extend(1.0).to_array(), "metallicFactor": 0 });
            texture.iter().for_each(|index| surface["baseColorTexture"] = json!({ "index": index }));
            document
                .materials
                .push(json!({ "name": paint.name, "doubleSided": true, "pbrMetallicRoughness": surface }));
        }
        document
    }

    /// That of a face which has none.
    pub(super) fn plain_material(&mut self) -> usize {
        let plain = json!({ "doubleSided": true, "pbrMetallicRoughness": { "metallicFactor": 0 } });
        if self.materials.last() != Some(&plain) {
            self.materials.push(plain);
        }
        self.materials.len() - 1
    }

    pub(super) fn view(&mut self, bytes: &[u8], target: Option<u32>) -> usize {
        let mut view = json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len() });
        target.into_iter().for_each(|target| view["target"] = target.into());
        self.views.push(view);
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.views.len() - 1
    }

    pub(super) fn accessor(&mut self, mut accessor: Value, more: Value) -> usize {
        more.as_object().into_iter().flatten().for_each(|(key, value)| accessor[key] = value.clone());
        self.accessors.push(accessor.to_string());
        self.accessors.len() - 1
    }

    /// Of floats or indices, unless `more` says otherwise.
    pub(super) fn array<T: bytemuck::Pod>(&mut self, values: &[T], target: Option<u32>, more: Value) -> usize {
        let view = self.view(bytemuck::cast_slice(values), target);
        let component = if target == Some(INDICES) { UNSIGNED } else { FLOAT };
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"].get(size_of::<T>() / 4 - 1).unwrap_or(&"MAT4");
        self.accessor(
            json!({ "bufferView": view, "componentType": component, "count": values.len(), "type": kind }),
            more,
        )
    }

    pub(super) fn add_node(&mut self, node: Value) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// `input` and `output` are the accessors of its times and values.
    pub(super) fn animate(&mut self, node: usize, path: &str, [input, output]: [usize; 2]) {
        self.channels.push(json!({ "sampler": self.samplers.len(), "target": { "node": node, "path": path } }));
        self.samplers.push(json!({ "input": input, "output": output }));
    }

    /// Writes all but the last `streamed` bytes of the buffer, which the caller then adds.
    pub fn write(&self, out: &mut impl Write, streamed: usize) -> io::Result<()> {
        let buffer_length = self.bytes.len() + streamed;
        let mut root = json!({
            "asset": { "version": "2.0", "generator": GENERATOR },
            "scene": 0,
            "scenes": [{ "nodes": self.roots }],
            "nodes": self.nodes,
            "materials": self.materials,
            "buffers": [{ "byteLength": buffer_length }],
            "bufferViews": self.views,
        });
        let clip = json!({ "name": GENERATOR, "samplers": self.samplers, "channels": self.channels });
        let animations = Vec::from_iter((!self.channels.is_empty()).then_some(clip));
        let textures = Vec::from_iter((0..self.images.len()).map(|source| json!({ "source": source })));
        let lists =
            [("animations", &animations), ("skins", &self.skins), ("images", &self.images), ("textures", &textures)];
        lists.into_iter().filter(|own| !own.1.is_empty()).for_each(|(key, list)| root[key] = json!(list));
        let mut text = format!(
            r#"{{"meshes":[{}],"accessors":[{}],{}"#,
            self.meshes.join(","),
            self.accessors.join(","),
            &root.to_string()[1..]
        );
        text.push_str(&"   "[..text.len().next_multiple_of(4) - text.len()]);
        let total = u32::try_from(28 + text.len() + buffer_length)
            .map_err(|_| io::Error::other("a GLB holds at most 4 GiB"))?;
        out.write_all(
            [*b"glTF", 2u32.to_le_bytes(), total.to_le_bytes(), (text.len() as u32).to_le_bytes(), *b"JSON"]
                .as_flattened(),
        )?;
        out.write_all(text.as_bytes())?;
        out.write_all([(buffer_length as u32).to_le_bytes(), *b"BIN\0"].as_flattened())?;
        out.write_all(&self.bytes)
    }
}
