//! A GLB with one clip. An object that has joints is skinned to them, and they have a key for each pose. Any other has a
//! morph target for each pose after the first, as has a skinned mesh that its joints do not wholly explain.

mod document;
mod meshes;
mod skin;

pub(super) use document::Document;
pub(super) use meshes::meshes_of;
pub(crate) use skin::MARKERS;

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use glam::Vec3;
use serde_json::{Value, json};

use self::document::{ATTRIBUTES, FLOAT, UNSIGNED, position_bounds};
use self::meshes::{OwnMesh, Primitive};
use self::skin::Key;
use super::spool::Spool;
use super::{CacheObject, Contents};
use crate::formats::FileError;
use crate::formats::output::{Finished, Output};
use crate::mesh::{Vertex, bounds};

/// The weights of every target at every key are counted in 32 bits.
const MAX_POSES: usize = 46_000;
/// Bytes of a vertex in a target: the change in its position and in its normal.
const STRIDE: usize = size_of::<[Vec3; 2]>();
/// Metres that skinning may miss by. The share of the distance from the origin is for rounding.
const TOLERANCE: f32 = 1e-4;
const ROUNDING: f32 = 4e-6;

pub(super) fn check(path: &Path, contents: &Contents) -> Result<(), FileError> {
    let morphed: usize = contents.objects.iter().filter(|own| own.rig.is_none()).map(CacheObject::length).sum();
    if contents.poses > MAX_POSES || contents.poses as u64 * (morphed * STRIDE) as u64 > u64::from(u32::MAX) {
        return Err(FileError::new(
            path,
            format!("would pass a GLB's limits of 4 GiB and {MAX_POSES} frames; bake fewer, or use .usda or .pc2"),
        ));
    }
    Ok(())
}

/// An object, with its vertices in the first pose before they are skinned.
struct Subject<'a> {
    object: CacheObject<'a>,
    span: Range<usize>,
    meshes: Vec<OwnMesh<'a>>,
    rest: Vec<Vertex>,
    /// For each pose.
    keys: Vec<Vec<Key>>,
}

impl<'a> Subject<'a> {
    fn unskinned(&self, spool: &mut Spool, pose: usize) -> io::Result<(Vec<Vertex>, Vec<Key>)> {
        let (mut vertices, mesh) = (spool.read(pose, self.span.clone())?, &self.object.file.mesh);
        let Some(rig) = self.object.rig else { return Ok((vertices, Vec::new())) };
        let (keys, joints) = skin::keys(rig, &vertices.split_off(mesh.positions.len()));
        skin::unskin(&mut vertices, mesh, &joints);
        Ok((vertices, keys))
    }

    fn deltas(&self, primitive: &Primitive, now: &[Vertex]) -> Vec<[Vec3; 2]> {
        let pairs = primitive.piece.vertices.iter().map(|&own| (now[own as usize], self.rest[own as usize]));
        pairs.map(|(now, rest)| [now.position - rest.position, now.normal - rest.normal]).collect()
    }

    /// Goes through the poses, and gives targets to the meshes that need them. Those lie in `view`, from `streamed` on.
    fn survey(
        &mut self,
        spool: &mut Spool,
        poses: usize,
        document: &mut Document,
        (view, streamed): (usize, &mut usize),
    ) -> io::Result<()> {
        let first = self.unskinned(spool, 0)?;
        (self.rest, self.keys) = (first.0, vec![first.1]);
        let (mut extents, mut is_morphed) = (Vec::new(), vec![self.object.rig.is_none(); self.meshes.len()]);
        for pose in 1..poses {
            let (now, keys) = self.unskinned(spool, pose)?;
            let tolerance = TOLERANCE + ROUNDING * keys.iter().map(|key| key.2.length()).fold(0.0, f32::max);
            for (mesh, (_, primitives)) in self.meshes.iter().enumerate() {
                for (place, primitive) in primitives.iter().enumerate() {
                    let (low, high) = bounds(self.deltas(primitive, &now).iter().map(|delta| delta[0]));
                    is_morphed[mesh] |= high.max(-low).max_element() > tolerance;
                    extents.push((mesh, place, [low, high]));
                }
            }
            self.keys.push(keys);
        }
        for (mesh, place, extent) in extents.into_iter().filter(|own| is_morphed[own.0]) {
            let primitive = &mut self.meshes[mesh].1[place];
            let count = primitive.piece.vertices.len();
            let part = |offset| json!({ "bufferView": view, "byteOffset": offset, "componentType": FLOAT, "count": count, "type": "VEC3" });
            let position = document.accessor(part(*streamed), position_bounds(extent.into_iter()));
            let normal = document.accessor(part(*streamed + STRIDE / 2), Value::Null);
            primitive.targets.push(json!({ "POSITION": position, "NORMAL": normal }).to_string());
            *streamed += count * STRIDE;
        }
        Ok(())
    }

    fn write_targets(&self, out: &mut impl Write, spool: &mut Spool) -> io::Result<()> {
        let morphed: Vec<_> =
            self.meshes.iter().flat_map(|mesh| &mesh.1).filter(|own| !own.targets.is_empty()).collect();
        for pose in 1..=morphed.first().map_or(0, |own| own.targets.len()) {
            let now = self.unskinned(spool, pose)?.0;
            morphed.iter().try_for_each(|own| out.write_all(bytemuck::cast_slice(&self.deltas(own, &now))))?;
        }
        Ok(())
    }
}

/// Key k gives target k − 1 the whole weight. The matrix of weights is sparse, or it would grow with the square.
fn add_weights(document: &mut Document, targets: u32) -> usize {
    let ones: Vec<u32> = (0..targets).map(|target| (target + 1) * targets + target).collect();
    let indices = json!({ "bufferView": document.view(bytemuck::cast_slice(&ones), None), "componentType": UNSIGNED });
    let values = json!({ "bufferView": document.view(bytemuck::cast_slice(&vec![1f32; ones.len()]), None) });
    let weights = json!({ "componentType": FLOAT, "count": targets * (targets + 1), "type": "SCALAR" });
    document.accessor(weights, json!({ "sparse": { "count": targets, "indices": indices, "values": values } }))
}

pub(super) fn write(path: &Path, contents: &Contents, spool: &mut Spool) -> Result<Vec<Finished>, FileError> {
    let file = Output::fill(path, |out| {
        let (mut document, mut subjects, mut streamed) = (Document::new(&contents.materials), Vec::new(), 0);
        let view = document.views.len();
        for (index, (object, span)) in contents.spans().enumerate() {
            let mut own =
                Subject { object, span, meshes: meshes_of(contents, index), rest: Vec::new(), keys: Vec::new() };
            own.survey(spool, contents.poses, &mut document, (view, &mut streamed))?;
            subjects.push(own);
        }
        // The offset of the targets' view is known only once everything else is in the buffer.
        document.views.extend((streamed > 0).then_some(Value::Null));
        let times: Vec<f32> = (0..contents.poses).map(|pose| (pose as f64 / contents.fps) as f32).collect();
        let times =
            (times.len() > 1).then(|| document.array(&times, None, json!({ "min": [0], "max": [times.last()] })));
        let weights = times.zip((streamed > 0).then(|| add_weights(&mut document, contents.poses as u32 - 1)));
        for Subject { object, meshes, rest, keys, .. } in &subjects {
            let nodes = document.add_object(object, meshes, (rest, &[]));
            let skin = object.rig.map(|rig| document.add_skin(object.name, rig, keys, times));
            for (node, (_, primitives)) in nodes.into_iter().zip(meshes) {
                skin.into_iter().for_each(|skin| document.nodes[node]["skin"] = skin.into());
                let weights = weights.filter(|_| !primitives[0].targets.is_empty());
                weights.into_iter().for_each(|own| document.animate(node, "weights", own.into()));
            }
        }
        if streamed > 0 {
            document.views[view] = json!({ "buffer": 0, "byteOffset": document.bytes.len(), "byteLength": streamed, "byteStride": STRIDE, "target": ATTRIBUTES });
        }
        document.write(out, streamed)?;
        subjects.iter().try_for_each(|own| own.write_targets(out, spool))
    });
    Ok(vec![file?])
}
