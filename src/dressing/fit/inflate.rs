//! Gives a pattern the shape that it has round an unseen body: its seams are closed while air holds it open.

use std::collections::BTreeMap;

use glam::{FloatExt, Vec3};

use super::section::ramp;
use crate::formats::MeshFile;
use crate::mesh::{Face, Surface};

/// Steps: by which the seams have closed, after which the air is let out, and in all.
const CLOSING: u32 = 200;
const BLOWING: u32 = 500;
const STEPS: u32 = 800;
/// Of an edge's length, in each step: at first, and at the end.
const PRESSURE: [f32; 2] = [0.035, 0.002];
/// Shares of the way, in each step: to being flat, and back to the height at which a panel was placed.
const FLATTENING: f32 = 0.25;
const LEVELLING: f32 = 0.008;
const SWEEPS: u32 = 4;

/// Each edge's length in the flat pattern. Where two of unlike lengths are gathered, it is the shorter.
fn flat_lengths(garment: &MeshFile) -> BTreeMap<[u32; 2], f32> {
    let mut lengths = BTreeMap::<[u32; 2], f32>::new();
    for [from, to, _] in garment.mesh.faces.iter().flat_map(Face::wedges) {
        let length = garment.mesh.uvs[from as usize].distance(garment.mesh.uvs[to as usize]);
        let [a, b] = [from, to].map(|end| garment.original(end));
        lengths.entry([a.min(b), a.max(b)]).and_modify(|own| *own = own.min(length)).or_insert(length);
    }
    lengths
}

/// `garment` has its seams halfway between their panels, and the pattern as its UVs.
pub(crate) fn inflate(garment: &mut MeshFile) {
    let faces: Vec<Face> = garment.mesh.faces.iter().map(|face| face.map(|own| garment.original(own))).collect();
    let surface = Surface::unwelded(garment.mesh.positions[..garment.vertex_count].to_vec(), &faces);
    let (lengths, mut positions) = (flat_lengths(garment), surface.positions.clone());
    let spacing = lengths.values().sum::<f32>() / lengths.len() as f32;
    let edges: Vec<_> = lengths.into_iter().map(|(ends, length)| (ends, surface.distance(ends), length)).collect();
    for step in 0..STEPS {
        let push =
            spacing * PRESSURE[0].lerp(PRESSURE[1], ramp(BLOWING as f32, (BLOWING + CLOSING) as f32, step as f32));
        let moved = |own: u32| {
            let (at, ring) = (positions[own as usize], surface.rings.get(own));
            let normal = surface.normal_at(&positions, own).unwrap_or_default();
            let round: Vec3 = ring.iter().flatten().map(|&other| positions[other as usize] - at).sum();
            let bulge = round.dot(normal) / (2 * ring.len().max(1)) as f32;
            at + normal * (push + FLATTENING * bulge) + Vec3::Y * LEVELLING * (surface.position(own).y - at.y)
        };
        positions = (0..positions.len() as u32).map(moved).collect();
        let closed = (step as f32 / CLOSING as f32).min(1.0);
        for &(ends, placed, flat) in (0..SWEEPS).flat_map(|_| &edges) {
            let [from, to] = ends.map(|end| end as usize);
            let span = positions[to] - positions[from];
            let pull = (span - span.normalize_or_zero() * (placed + (flat - placed) * closed)) / 2.0;
            positions[from] += pull;
            positions[to] -= pull;
        }
    }
    garment.mesh.positions =
        (0..garment.mesh.positions.len() as u32).map(|own| positions[garment.original(own) as usize]).collect();
}
