//! Cuts a mesh into tiles that fit workgroup memory. Tiles of one pass share no particle.

use glam::Vec3;

use super::colour::colour;
use crate::cook::constraints::Constraint;
use crate::mesh::{Buckets, bounds};

/// Particles. With 256 bytes of scalars, a tile fits the 16 KiB that WebGPU guarantees.
pub(crate) const TILE_CAPACITY: usize = 1008;
/// Particles. Indices inside a tile have 12 bits.
pub(crate) const MAX_RESIDENT: usize = 4096;

/// A large GPU has about this many processors, and each takes one tile at a time.
const WANTED_TILES: usize = 128;
/// Particles. A smaller tile would be mostly seams.
const LEAST_TILE: usize = TILE_CAPACITY / 4;

/// The most particles in each tile of a mesh that has this many. A solid's seams are thicker, so its tiles are larger.
pub(crate) fn tile_size(particles: usize, is_solid: bool) -> usize {
    let least = if is_solid { 2 * LEAST_TILE } else { LEAST_TILE };
    [TILE_CAPACITY, TILE_CAPACITY / 2].into_iter().find(|size| particles >= WANTED_TILES * size).unwrap_or(least)
}

const NO_TILE: u32 = u32::MAX;

pub(crate) struct Tile<C> {
    /// Empty when the tile is the whole mesh.
    pub particles: Vec<u32>,
    pub colours: Vec<Vec<C>>,
}

/// The whole mesh as one pass of one tile.
pub(crate) fn single_tile<C: Constraint>(constraints: &[C], particle_count: usize) -> Vec<Vec<Tile<C>>> {
    vec![vec![Tile { particles: Vec::new(), colours: colour(constraints, &mut vec![0; particle_count]) }]]
}

/// Passes of tiles that hold every constraint once. Each later pass is grown over the constraints that were cut.
pub(crate) fn tile_passes<C: Constraint>(constraints: &[C], positions: &[Vec3], capacity: usize) -> Vec<Vec<Tile<C>>> {
    let mut taken = vec![0; positions.len()];
    let mut groups = Vec::new();
    bisect(&mut (0..positions.len() as u32).collect::<Vec<_>>(), positions, capacity, &mut groups);
    let mut passes = Vec::new();
    let mut left = fill_pass(constraints, groups, &mut taken, &mut passes);
    // Seams hold few particles, so where there are tiles enough, it takes smaller ones to have as many of those.
    let seam_capacity = if positions.len() >= WANTED_TILES * capacity { capacity / 2 } else { capacity };
    while !left.is_empty() {
        left = fill_pass(&left, grow(&left, positions.len(), seam_capacity), &mut taken, &mut passes);
    }
    passes
}

fn bisect(particles: &mut [u32], positions: &[Vec3], capacity: usize, groups: &mut Vec<Vec<u32>>) {
    let tiles = particles.len().div_ceil(capacity);
    if tiles <= 1 {
        return groups.push(particles.to_vec());
    }
    let (low, high) = bounds(particles.iter().map(|&particle| positions[particle as usize]));
    let (axis, split) = ((high - low).max_position(), particles.len() * (tiles / 2) / tiles);
    let key = |particle: &u32| positions[*particle as usize][axis];
    particles.select_nth_unstable_by(split, |a, b| key(a).total_cmp(&key(b)).then(a.cmp(b)));
    let (before, after) = particles.split_at_mut(split);
    bisect(before, positions, capacity, groups);
    bisect(after, positions, capacity, groups);
}

/// Grows groups breadth first, a whole constraint at a time, so that each pass takes at least one.
fn grow<C: Constraint>(constraints: &[C], particle_count: usize, capacity: usize) -> Vec<Vec<u32>> {
    let touching = Buckets::new(particle_count, || {
        constraints
            .iter()
            .zip(0u32..)
            .flat_map(|(constraint, index)| constraint.particles().iter().map(move |&at| (at, index)))
    });
    let mut group_of = vec![NO_TILE; particle_count];
    let mut groups: Vec<Vec<u32>> = Vec::new();
    for seed in constraints {
        if seed.particles().iter().any(|&at| group_of[at as usize] != NO_TILE) {
            continue;
        }
        // Small leftovers share a tile, but only one that has room to take them whole.
        if groups.last().is_none_or(|group| group.len() > capacity / 2) {
            groups.push(Vec::new());
        }
        let number = groups.len() as u32 - 1;
        let group = &mut groups[number as usize];
        let mut take = |constraint: &C, group: &mut Vec<u32>| {
            let free = constraint.particles().iter().all(|&at| [NO_TILE, number].contains(&group_of[at as usize]));
            if free && group.len() + constraint.particles().len() <= capacity {
                for &at in constraint.particles() {
                    if std::mem::replace(&mut group_of[at as usize], number) == NO_TILE {
                        group.push(at);
                    }
                }
            }
        };
        let mut next = group.len();
        take(seed, group);
        while let Some(&particle) = group.get(next) {
            touching.get(particle).iter().for_each(|&index| take(&constraints[index as usize], group));
            next += 1;
        }
    }
    groups
}

/// Makes a pass of the constraints that lie inside one group, and returns the rest.
fn fill_pass<C: Constraint>(
    constraints: &[C],
    groups: Vec<Vec<u32>>,
    taken: &mut [u64],
    passes: &mut Vec<Vec<Tile<C>>>,
) -> Vec<C> {
    let mut group_of = vec![NO_TILE; taken.len()];
    for (group, number) in groups.iter().zip(0..) {
        group.iter().for_each(|&particle| group_of[particle as usize] = number);
    }
    let (mut inside, mut weaving) = (vec![Vec::new(); groups.len()], Vec::new());
    for constraint in constraints {
        let group = group_of[constraint.particles()[0] as usize];
        let whole = group != NO_TILE && constraint.particles().iter().all(|&at| group_of[at as usize] == group);
        if whole { inside[group as usize].push(*constraint) } else { weaving.push(*constraint) }
    }
    let tile = |(mut particles, constraints): (Vec<u32>, Vec<C>)| {
        particles.sort_unstable();
        Tile { particles, colours: colour(&constraints, taken) }
    };
    passes.push(groups.into_iter().zip(inside).map(tile).collect());
    weaving
}
