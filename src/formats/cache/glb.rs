//! A GLB with one morph target for each pose after the first, and a clip that blends from each to the next.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use glam::{Vec2, Vec3};
use serde_json::{Value, json};

use super::spool::Spool;
use super::{CacheObject, Contents, GENERATOR};
use crate::formats::FileError;
use crate::formats::output::{Finished, Output};
use crate::mesh::{Vertex, bounds};

const FLOAT: u32 = 5126;
const UNSIGNED: u32 = 5125;
const ATTRIBUTES: u32 = 34962;
const INDICES: u32 = 34963;
/// The weights of every target at every key are counted in 32 bits.
const MAX_POSES: usize = 46_000;

/// A document whose buffer starts with `bytes`. Accessors are kept as text, since there are two for every pose.
#[derive(Default)]
pub(super) struct Document {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<String>,
    meshes: Vec<String>,
    nodes: Vec<Value>,
    animations: Vec<Value>,
}

fn position_bounds(points: impl Iterator<Item = Vec3>) -> Value {
    let (low, high) = bounds(points);
    json!({ "min": low.to_array(), "max": high.to_array() })
}

impl Document {
    fn view(&mut self, bytes: &[u8], target: Option<u32>) -> usize {
        self.views.push(json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len() }));
        let index = self.views.len() - 1;
        if let Some(target) = target {
            self.views[index]["target"] = target.into();
        }
        self.bytes.extend(bytes);
        index
    }

    fn accessor(&mut self, mut accessor: Value, more: Value) -> usize {
        more.as_object().into_iter().flatten().for_each(|(key, value)| accessor[key] = value.clone());
        self.accessors.push(accessor.to_string());
        self.accessors.len() - 1
    }

    fn array<T: bytemuck::Pod>(&mut self, values: &[T], target: Option<u32>, more: Value) -> usize {
        let view = self.view(bytemuck::cast_slice(values), target);
        let component = if target == Some(INDICES) { UNSIGNED } else { FLOAT };
        let kind = ["SCALAR", "VEC2", "VEC3"][size_of::<T>() / 4 - 1];
        self.accessor(
            json!({ "bufferView": view, "componentType": component, "count": values.len(), "type": kind }),
            more,
        )
    }

    /// Adds an object in its first pose. `lookup` is a second set of UVs, and `targets` a JSON list of morph targets.
    pub fn add_object(&mut self, object: &CacheObject, first: &[Vertex], lookup: &[Vec2], targets: &[String]) {
        let (positions, normals): (Vec<Vec3>, Vec<Vec3>) =
            first.iter().map(|vertex| (vertex.position, vertex.normal)).unzip();
        let mut attributes = json!({
            "POSITION": self.array(&positions, Some(ATTRIBUTES), position_bounds(positions.iter().copied())),
            "NORMAL": self.array(&normals, Some(ATTRIBUTES), Value::Null),
        });
        let mut uvs = object.file.mesh.uvs.clone();
        uvs.resize(uvs.len().max(lookup.len()), Vec2::ZERO);
        for (name, set) in
            [("TEXCOORD_0", &uvs[..]), ("TEXCOORD_1", lookup)].into_iter().filter(|(_, set)| !set.is_empty())
        {
            attributes[name] = self.array(set, Some(ATTRIBUTES), Value::Null).into();
        }
        let (file, mut corners) = (object.file, object.file.mesh.triangles().into_flattened());
        let mode = match file.segments.iter().all(|[a, b]| a == b) {
            _ if !corners.is_empty() => "",
            true => {
                corners.extend(0..first.len() as u32);
                r#","mode":0"#
            }
            false => {
                corners.extend(file.segments.as_flattened());
                r#","mode":1"#
            }
        };
        let indices = self.array(&corners, Some(INDICES), Value::Null);
        let targets = if targets.is_empty() { String::new() } else { format!(r#","targets":[{}]"#, targets.join(",")) };
        let name = json!(object.name);
        self.nodes.push(json!({ "name": name, "mesh": self.meshes.len() }));
        self.meshes.push(format!(r#"{{"name":{name},"primitives":[{{"attributes":{attributes},"indices":{indices},"material":0{mode}{targets}}}]}}"#));
    }

    /// Key k gives target k − 1 the whole weight. The matrix of weights is sparse, or it would grow with the square.
    fn add_clip(&mut self, contents: &Contents) {
        let targets = contents.poses as u32 - 1;
        let times: Vec<f32> = (0..=targets).map(|pose| (f64::from(pose) / contents.fps) as f32).collect();
        let input = self.array(&times, None, json!({ "min": [0], "max": [times.last()] }));
        let ones: Vec<u32> = (0..targets).map(|target| (target + 1) * targets + target).collect();
        let indices = json!({ "bufferView": self.view(bytemuck::cast_slice(&ones), None), "componentType": UNSIGNED });
        let values = json!({ "bufferView": self.view(bytemuck::cast_slice(&vec![1f32; ones.len()]), None) });
        let weights = json!({ "componentType": FLOAT, "count": targets * (targets + 1), "type": "SCALAR" });
        let output =
            self.accessor(weights, json!({ "sparse": { "count": targets, "indices": indices, "values": values } }));
        let channels: Vec<_> = (0..self.nodes.len())
            .map(|node| json!({ "sampler": 0, "target": { "node": node, "path": "weights" } }))
            .collect();
        self.animations.push(
            json!({ "name": "drapery", "samplers": [{ "input": input, "output": output }], "channels": channels }),
        );
    }

    /// Writes all but the last `streamed` bytes of the buffer, which the caller then adds.
    pub fn write(&self, out: &mut impl Write, streamed: usize) -> io::Result<()> {
        let buffer_length = self.bytes.len() + streamed;
        let mut root = json!({
            "asset": { "version": "2.0", "generator": GENERATOR },
            "scene": 0,
            "scenes": [{ "nodes": Vec::from_iter(0..self.nodes.len()) }],
            "nodes": self.nodes,
            "materials": [{ "doubleSided": true, "pbrMetallicRoughness": { "metallicFactor": 0 } }],
            "buffers": [{ "byteLength": buffer_length }],
            "bufferViews": self.views,
        });
        if !self.animations.is_empty() {
            root["animations"] = json!(self.animations);
        }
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

pub(super) fn check(path: &Path, contents: &Contents) -> Result<(), FileError> {
    if contents.poses > MAX_POSES || contents.poses as u64 * contents.pose_length() as u64 * 24 > u64::from(u32::MAX) {
        return Err(FileError::new(
            path,
            format!("would pass a GLB's limits of 4 GiB and {MAX_POSES} frames; bake fewer, or use .usda or .pc2"),
        ));
    }
    Ok(())
}

/// A pose's positions and normals less those of the first.
fn deltas(spool: &mut Spool, pose: usize, span: Range<usize>, first: &[Vertex]) -> io::Result<Vec<[Vec3; 2]>> {
    Ok(spool
        .read(pose, span)?
        .iter()
        .zip(first)
        .map(|(now, first)| [now.position - first.position, now.normal - first.normal])
        .collect())
}

pub(super) fn write(path: &Path, contents: &Contents, spool: &mut Spool) -> Result<Vec<Finished>, FileError> {
    const STRIDE: usize = size_of::<[Vec3; 2]>();
    let file = Output::fill(path, |out| {
        let (mut document, length) = (Document::default(), contents.pose_length());
        let (first, streamed) = (spool.read(0, 0..length)?, (contents.poses - 1) * length * STRIDE);
        // View 0 holds the targets. Its offset is known only once everything else is in the buffer.
        document.views.extend((streamed > 0).then_some(Value::Null));
        for (object, span) in contents.spans() {
            let mut targets = Vec::new();
            for pose in 1..contents.poses {
                let moves = deltas(spool, pose, span.clone(), &first[span.clone()])?;
                let at = ((pose - 1) * length + span.start) * STRIDE;
                let part = |offset| json!({ "bufferView": 0, "byteOffset": offset, "componentType": FLOAT, "count": span.len(), "type": "VEC3" });
                let position = document.accessor(part(at), position_bounds(moves.iter().map(|delta| delta[0])));
                targets.push(
                    json!({ "POSITION": position, "NORMAL": document.accessor(part(at + STRIDE / 2), Value::Null) })
                        .to_string(),
                );
            }
            document.add_object(&object, &first[span], &[], &targets);
        }
        if streamed > 0 {
            document.add_clip(contents);
            document.views[0] = json!({ "buffer": 0, "byteOffset": document.bytes.len(), "byteLength": streamed, "byteStride": STRIDE, "target": ATTRIBUTES });
        }
        document.write(out, streamed)?;
        (1..contents.poses)
            .try_for_each(|pose| out.write_all(bytemuck::cast_slice(&deltas(spool, pose, 0..length, &first)?)))
    });
    Ok(vec![file?])
}
