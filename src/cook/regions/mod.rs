//! What each part of an object is made of, where that varies. `shaders/cloth/regions.wgsl` reads the result.

mod faces;
mod fibers;

pub(super) use fibers::Fibers;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::block::{Block, Pair};
use super::stored::{all_under, codec};
use crate::desc::{MAX_REGIONS, Mix, Region};
use crate::error::{Result, check_limit, check_range, invalid};
use crate::mesh::{Buckets, Surface};

/// The material of each is sent in every step.
const MAX_MIXES: usize = 1024;

/// One of the faces or tetrahedra that are simulated.
struct Part<'a> {
    corners: &'a [u32],
    /// m² or m³.
    size: f32,
    mix: Mix,
}

#[derive(Debug)]
pub(crate) struct Regions {
    /// Those that occur, in rising order; and the share of the object's area or volume that each has.
    pub mixes: Vec<Mix>,
    pub shares: Vec<f32>,
    /// For each part, its place in `mixes`.
    of_part: Vec<u32>,
    /// For each particle, the parts that it is a corner of, and its share of each one's size.
    around: Buckets<(u32, f32)>,
    /// For each tetrahedron, the factor and the packed direction of its second set of fibres; or empty.
    second_fibers: Vec<(f32, u32)>,
}

/// For each of `count` elements, the last region that has it.
fn region_of_each(regions: &[Region], count: usize, elements: &str) -> Result<Vec<Option<u8>>> {
    check_limit("regions", regions.len(), MAX_REGIONS, "join those that are made of the same")?;
    let mut region_of = vec![None; count];
    for (region, number) in regions.iter().zip(0..=u8::MAX) {
        check_range("a region's grain", region.grain.unwrap_or(0.0), -360.0..=360.0)?;
        for &element in &region.elements {
            let missing = || format!("names number {element}, but there are {count} {elements}, numbered from 0");
            *region_of.get_mut(element as usize).ok_or_else(|| invalid(format!("region {number}"), missing()))? =
                Some(number);
        }
    }
    Ok(region_of)
}

codec!(Regions { mixes, shares, of_part, around, second_fibers });
// Only a sheet's are stored, which have no fibres.
codec!(Mix { region, ..Mix::default() });

impl Regions {
    /// Whether stored ones suit a sheet that has this many.
    pub(super) fn fits(&self, surface: &Surface, count: usize) -> bool {
        let (starts, around) = self.around.parts();
        [self.shares.len(), self.of_part.len(), starts.len()]
            == [self.mixes.len(), surface.faces.len(), surface.positions.len() + 1]
            && self.mixes.iter().all(|mix| mix.region.is_none_or(|region| usize::from(region) < count))
            && all_under(&self.of_part, self.mixes.len().min(MAX_MIXES))
            && all_under(around.iter().map(|own| &own.0), self.of_part.len())
    }

    fn new(parts: &[Part], particle_count: usize) -> Result<Self> {
        let mixes = Vec::from_iter(parts.iter().map(|part| part.mix).collect::<BTreeSet<_>>());
        check_limit("combinations of regions and fibres", mixes.len(), MAX_MIXES, "let fewer of them overlap")?;
        let of_part: Vec<u32> = parts.iter().map(|part| mixes.partition_point(|mix| *mix < part.mix) as u32).collect();
        let (mut shares, total) = (vec![0.0; mixes.len()], parts.iter().map(|part| part.size).sum::<f32>());
        parts.iter().zip(&of_part).for_each(|(part, &mix)| shares[mix as usize] += part.size / total);
        let around = Buckets::new(particle_count, || {
            parts.iter().zip(0..).flat_map(|(part, number)| {
                part.corners.iter().map(move |&corner| (corner, (number, part.size / part.corners.len() as f32)))
            })
        });
        Ok(Self { mixes, shares, of_part, around, second_fibers: Vec::new() })
    }

    pub fn mix_of(&self, part: usize) -> Mix {
        self.mixes[self.of_part[part] as usize]
    }

    /// The mean round a particle of a value that each mix has.
    pub fn mean_at(&self, particle: usize, values: &[f32]) -> f32 {
        let parts = self.around.get(particle as u32).iter();
        let (sum, size) = parts.fold((0.0, 0.0), |(sum, total), &(part, size)| {
            (sum + size * values[self.of_part[part as usize] as usize], total + size)
        });
        if size > 0.0 { sum / size } else { 1.0 }
    }

    /// The part that has the most of these particles; of several, one of the last region.
    fn part_under(&self, particles: &[u32]) -> Option<usize> {
        let mut parts: Vec<u32> = particles.iter().flat_map(|&at| self.around.get(at)).map(|own| own.0).collect();
        parts.sort_unstable();
        let runs = parts.chunk_by(|a, b| a == b).map(|same| (same.len(), same[0] as usize));
        runs.max_by_key(|&(count, part)| (count, self.of_part[part], Reverse(part))).map(|run| run.1)
    }

    /// What a constraint on these particles is told: its mix under the top half of its second fibres' factor, and their
    /// direction.
    pub fn tag(&self, particles: &[u32]) -> Pair {
        let Some(part) = self.part_under(particles) else { return [0; 2] };
        let (factor, direction) = self.second_fibers.get(part).copied().unwrap_or_default();
        // Adding half a step rounds it.
        [self.of_part[part] | (factor.to_bits() + 0x8000) & 0xffff_0000, direction]
    }

    /// A word for each particle: its mix. One on a border has that of the later region.
    pub fn particle_table(&self, count: usize) -> Vec<Pair> {
        let mut block = Block::new();
        block.extend_words(&(0..count as u32).map(|particle| self.tag(&[particle])[0] & 0xffff).collect::<Vec<_>>());
        block.pairs
    }
}
