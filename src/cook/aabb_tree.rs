//! A cloth's triangles in the order of a tree of boxes, for contact with cloth. A small subtree is a cluster, which
//! answers for the particles and edges that first occur in it. `shaders/collision/cloth/tree.wgsl` reads the result; the
//! GPU fits the boxes.

use std::collections::{BTreeMap, HashSet};

use glam::Vec3;

use super::abutting::abutting_particles;
use super::block::Block;
use super::collider_mesh::order;
use crate::mesh::{Buckets, Surface, components};

/// Triangles in a leaf, and in a cluster.
pub(crate) const TREE_LEAF: usize = 2;
pub(crate) const CLUSTER_SIZE: usize = 8;
/// The most clusters that one may pass over while they are flat together: of those that touch it, itself among them,
/// and again of those just beyond.
pub(crate) const MOST_MATES: usize = 12;
/// Two points of a patch that are nearer than this share of the way between them lie across a slit or a gap.
const LEAST_DIRECTNESS: f32 = 0.5;

type Triangle = [u32; 3];

#[derive(Debug)]
pub(crate) struct AabbTree {
    /// Two pairs for each triangle, then two for each item; then for each cluster a pair that leads to its items, and
    /// its mates.
    pub block: Block,
    pub triangle_count: u32,
    /// Particles and edges.
    pub item_count: u32,
    pub leaf_count: u32,
    /// In the block: a bit for each particle that abuts another piece, if any does.
    pub abutting_at: Option<u32>,
}

fn sides(triangle: &Triangle) -> [[u32; 2]; 3] {
    [0, 1, 2].map(|k| [triangle[k].min(triangle[(k + 1) % 3]), triangle[k].max(triangle[(k + 1) % 3])])
}

/// The particles of some triangles, and their sides as places among those.
fn graph_of(triangles: &[Triangle]) -> (Vec<u32>, Vec<[u32; 2]>) {
    let mut particles = triangles.concat();
    particles.sort_unstable();
    particles.dedup();
    let place = |particle| particles.partition_point(|&other| other < particle) as u32;
    let joins = triangles.iter().flat_map(sides).map(|side| side.map(place)).collect();
    (particles, joins)
}

fn is_one_piece(triangles: &[Triangle]) -> bool {
    let (particles, joins) = graph_of(triangles);
    components(particles.len(), joins.into_iter()).iter().all(|&piece| piece == 0)
}

/// Whether no two of its particles are much nearer at rest than along its edges.
fn is_direct(triangles: &[Triangle], surface: &Surface) -> bool {
    let (particles, joins) = graph_of(triangles);
    let (count, apart) = (particles.len(), |a: usize, b: usize| surface.distance([particles[a], particles[b]]));
    let mut ways = vec![f32::INFINITY; count * count];
    for [a, b] in joins.into_iter().map(|join| join.map(|place| place as usize)) {
        (ways[a * count + b], ways[b * count + a]) = (apart(a, b), apart(a, b));
    }
    let pairs = || (0..count).flat_map(|a| (0..count).map(move |b| (a, b)));
    for via in 0..count {
        pairs().for_each(|(a, b)| {
            ways[a * count + b] = ways[a * count + b].min(ways[a * count + via] + ways[via * count + b])
        });
    }
    pairs().all(|(a, b)| a == b || apart(a, b) >= LEAST_DIRECTNESS * ways[a * count + b])
}

/// For each cluster, those that it forms one whole patch with; and then the nearest of their mates. While such a patch
/// is nearly flat, no part of it can touch another.
fn find_mates(clusters: &[&[Triangle]], surface: &Surface) -> Vec<[Vec<u32>; 2]> {
    let rims: HashSet<_> = surface.edges.iter().filter(|edge| edge.face_count != 2).map(|edge| edge.ends).collect();
    let on_rim: Vec<bool> =
        clusters.iter().map(|own| own.iter().flat_map(sides).any(|side| rims.contains(&side))).collect();
    let is_whole: Vec<bool> = clusters.iter().map(|own| is_one_piece(own)).collect();
    let touching = Buckets::new(surface.positions.len(), || {
        clusters.iter().zip(0u32..).flat_map(|(own, number)| own.iter().flatten().map(move |&at| (at, number)))
    });
    let mut mates = vec![Vec::new(); clusters.len()];
    for (own, cluster) in clusters.iter().enumerate() {
        let near = cluster.iter().flatten().flat_map(|&at| touching.get(at).iter().take(4 * MOST_MATES));
        let mut others: Vec<usize> = near.map(|&other| other as usize).filter(|&other| other >= own).collect();
        others.sort_unstable();
        others.dedup();
        for other in others {
            let has_room = mates[own].len().max(mates[other].len()) < MOST_MATES;
            let is_plain = is_whole[own] && is_whole[other] && !(on_rim[own] && on_rim[other]);
            if has_room && (is_plain || is_direct(&[*cluster, clusters[other]].concat(), surface)) {
                mates[own].push(other as u32);
                mates[other].extend((other != own).then_some(own as u32));
            }
        }
    }
    let centre =
        |own: &&[Triangle]| own.iter().flatten().map(|&at| surface.position(at)).sum::<Vec3>() / (3 * own.len()) as f32;
    let centres: Vec<Vec3> = clusters.iter().map(centre).collect();
    let beyond = |own: usize| {
        let through = |&mate: &u32| mates[mate as usize].iter().map(move |&other| (other as usize, mate as usize));
        let mut ways: Vec<_> =
            mates[own].iter().flat_map(through).filter(|way| !mates[own].contains(&(way.0 as u32))).collect();
        let apart = |other: usize| centres[own].distance_squared(centres[other]);
        ways.sort_by(|a, b| apart(a.0).total_cmp(&apart(b.0)).then(a.cmp(b)));
        ways.dedup_by_key(|way| way.0);
        let is_patch = |&(other, mate): &(usize, usize)| {
            !(on_rim[own] && on_rim[other]) || is_direct(&[own, mate, other].map(|k| clusters[k]).concat(), surface)
        };
        ways.into_iter().take(MOST_MATES).filter(is_patch).map(|way| way.0 as u32).collect()
    };
    (0..clusters.len()).map(|own| [mates[own].clone(), beyond(own)]).collect()
}

impl AabbTree {
    pub fn new(surface: &Surface) -> Self {
        let mut triangles = surface.triangles();
        let leaf_count = triangles.len().max(CLUSTER_SIZE).div_ceil(TREE_LEAF).next_power_of_two();
        order(&mut triangles, leaf_count * TREE_LEAF, TREE_LEAF, &surface.positions);
        let clusters: Vec<&[Triangle]> = triangles.chunks(CLUSTER_SIZE).collect();
        let (mut block, mut seen) = (Block::new(), vec![false; surface.positions.len()]);
        // Each edge runs as its first triangle has it, with the corner opposite in that one and in a second.
        let (mut items, mut item_of, mut spans) = (Vec::<[u32; 4]>::new(), BTreeMap::<_, usize>::new(), Vec::new());
        for cluster in &clusters {
            let (first, mut owned) = (items.len(), [0; CLUSTER_SIZE]);
            let corners = || (0..cluster.len()).flat_map(|triangle| [0, 1, 2].map(|corner| (triangle, corner)));
            for (triangle, corner) in corners() {
                let particle = cluster[triangle][corner];
                if !std::mem::replace(&mut seen[particle as usize], true) {
                    owned[triangle] |= 1 << corner;
                    items.push([particle; 4]);
                }
            }
            let particle_count = items.len() - first;
            for (triangle, corner) in corners() {
                let [a, b, opposite] = [0, 1, 2].map(|k| cluster[triangle][(corner + k) % 3]);
                // A rope's triangles have sides of no length.
                if a == b {
                    continue;
                }
                let item = *item_of.entry([a.min(b), a.max(b)]).or_insert(items.len());
                if item < items.len() {
                    items[item][3] = opposite;
                } else {
                    owned[triangle] |= 8 << corner;
                    items.push([a, b, opposite, a]);
                }
            }
            block.extend(cluster.iter().zip(owned).flat_map(|(&[a, b, c], owned)| [[a, b], [c, owned]]));
            spans.push([first, particle_count | (items.len() - first) << 16].map(|word| word as u32));
        }
        block.extend(items.iter().flat_map(|&[a, b, c, d]| [[a, b], [c, d]]));
        for (span, rings) in spans.into_iter().zip(find_mates(&clusters, surface)) {
            block.extend([span]);
            for mut ring in rings {
                ring.resize(MOST_MATES, u32::MAX);
                block.extend_words(&ring);
            }
        }
        let abutting = abutting_particles(surface);
        Self {
            abutting_at: (!abutting.is_empty()).then(|| block.extend_words(&abutting)),
            block,
            triangle_count: triangles.len() as u32,
            item_count: items.len() as u32,
            leaf_count: leaf_count as u32,
        }
    }
}
