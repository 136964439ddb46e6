//! A glTF's morph targets, and the channels of their weights.

use std::ops::Range;

use glam::{Vec3, Vec4};
use serde_json::Value;

use super::accessor::Buffers;
use crate::animation::{Channel, Interpolation, Morph, Property, Rig};
use crate::mesh::{Mesh, Morphs};

/// For each mesh, the names of its targets. They are not in the specification, but every exporter writes them so.
pub(super) fn target_names(json: &Value) -> Vec<Vec<String>> {
    let names = |mesh: &Value| {
        let lists = [mesh, &mesh["primitives"][0]].map(|own| own["extras"]["targetNames"].as_array());
        let names = lists.into_iter().flatten().next().into_iter().flatten();
        names.map_while(|name| name.as_str().map(String::from)).collect()
    };
    json["meshes"].as_array().into_iter().flatten().map(names).collect()
}

/// Gives the rig the targets of each of the file's nodes, and returns their places.
pub(super) fn add_to(
    rig: &mut Rig,
    document: &gltf::Document,
    names: &[Vec<String>],
) -> Result<Vec<Range<usize>>, String> {
    let add = |node: gltf::Node| {
        let (first, Some(mesh)) = (rig.morphs.len(), node.mesh()) else { return Ok(0..0) };
        let count = mesh.primitives().map(|primitive| primitive.morph_targets().len()).max().unwrap_or(0);
        let weights = node.weights().or(mesh.weights()).unwrap_or_default();
        rig.morphs.extend((0..count).map(|target| Morph {
            name: names.get(mesh.index()).and_then(|own| own.get(target)).cloned().unwrap_or(target.to_string()),
            rest: weights.get(target).copied().unwrap_or(0.0),
        }));
        rig.check_counts().map(|()| first..first + count)
    };
    document.nodes().map(add).collect()
}

/// One channel for each target, from the values of all of them key by key.
pub(super) fn channels(
    targets: Range<usize>,
    interpolation: Interpolation,
    times: &[f32],
    all: &[f32],
) -> Vec<Channel> {
    let (first, count) = (targets.start, targets.len());
    let channel = |target: usize| {
        let mut values: Vec<Vec4> = all[target - first..].iter().step_by(count).map(|&own| Vec4::X * own).collect();
        let mut times = times.to_vec();
        // A baked cache has a target for each key, whose weight is 0 at nearly all of them.
        if interpolation != Interpolation::Cubic {
            let is_needed = |&key: &usize| {
                key == 0 || values.get(key + 1).is_none_or(|&next| [values[key - 1], next] != [values[key]; 2])
            };
            (times, values) = (0..times.len()).filter(is_needed).map(|key| (times[key], values[key])).unzip();
        }
        Channel { node: target, property: Property::Weight, interpolation, times, values }
    };
    targets.map(channel).collect()
}

/// Gives a primitive's mesh its offsets, and moves it by their weights at rest. `first` is its first target in the rig.
pub(super) fn read(
    mesh: &mut Mesh,
    primitive: &gltf::Primitive,
    (rig, first): (&Rig, usize),
    buffers: &Buffers,
) -> Result<(), String> {
    let mut offsets = vec![Vec::new(); if primitive.morph_targets().len() > 0 { mesh.positions.len() } else { 0 }];
    for (target, number) in primitive.morph_targets().zip(first..) {
        let (rest, read) =
            (rig.morphs[number].rest, |own: Option<gltf::Accessor>| own.map(|own| buffers.read::<3>(&own)));
        let changes = read(target.positions()).transpose()?.into_iter().flatten().map(Vec3::from);
        for ((position, own), change) in mesh.positions.iter_mut().zip(&mut offsets).zip(changes) {
            *position += change * rest;
            own.extend((change != Vec3::ZERO).then_some((number as u16, change)));
        }
        let turns = read(target.normals().filter(|_| rest != 0.0)).transpose()?.unwrap_or_default();
        mesh.normals.iter_mut().zip(turns).for_each(|(normal, turn)| *normal += Vec3::from(turn) * rest);
    }
    mesh.morphs = offsets.into_iter().map(Morphs::new).collect();
    Ok(())
}
