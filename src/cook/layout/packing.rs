//! Packs constraints for each schedule. `shaders/schedule/tile.wgsl`, `per_colour.wgsl` and `jacobi.wgsl` read the results.

use glam::Vec3;

use super::tiles::{Tile, single_tile, tile_passes};
use crate::cook::block::{Block, Pair};
use crate::cook::constraints::{Constraint, Link, Numbered};
use crate::mesh::Buckets;

/// The order in which constraints are solved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Order {
    Whole,
    /// In tiles of up to this many particles.
    Tiled(usize),
}

/// How that order is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Packing {
    Tiles,
    Colours,
}

#[derive(Debug)]
pub(crate) struct Layout {
    /// Starts with a pair for each pass: where its tiles are or the number of its first constraint, and how many. The
    /// constraints follow, one after another.
    pub block: Block,
    /// The place that each of them had when it was cooked, which is the same in every layout.
    pub cooked_numbers: Vec<u32>,
    /// In the block of an object that has regions: a pair for each constraint.
    pub tags_at: u32,
    /// Tiles or constraints in each pass.
    pub passes: Vec<u32>,
    /// The most constraints, and the most colours, that one tile has.
    pub tile_constraints: usize,
    pub tile_colours: usize,
}

/// A colour's count shares its word with the family, which has the bits above these.
pub(crate) const COUNT_MASK: u32 = (1 << 30) - 1;

fn counted<C: Constraint>(constraints: &[C]) -> u32 {
    constraints.len() as u32 | constraints[0].family() << COUNT_MASK.count_ones()
}

impl Layout {
    fn with_passes(passes: Vec<u32>) -> Self {
        let mut block = Block::new();
        block.extend(passes.iter().map(|_| [0; 2]));
        Self { block, cooked_numbers: Vec::new(), tags_at: 0, passes, tile_constraints: 0, tile_colours: 0 }
    }

    /// Adds a colour's constraints, and returns the number of the first with their count.
    fn push_colour<C: Constraint, const N: usize>(
        &mut self,
        colour: &[Numbered<C>],
        particles: impl Fn(&C) -> [Pair; N],
    ) -> Pair {
        let first = self.cooked_numbers.len() as u32;
        for Numbered { constraint, number } in colour {
            self.block.extend(particles(constraint).into_iter().chain(constraint.data().iter().copied()));
            self.cooked_numbers.push(*number);
        }
        [first, counted(colour)]
    }

    pub fn new<C: Constraint>(constraints: &[C], positions: &[Vec3], order: Order, packing: Packing) -> Self {
        let numbered = constraints.iter().zip(0..).map(|(&constraint, number)| Numbered { constraint, number });
        let constraints = &numbered.collect::<Vec<_>>();
        let passes = match order {
            Order::Whole => single_tile(constraints, positions.len()),
            Order::Tiled(capacity) => tile_passes(constraints, positions, capacity),
        };
        match packing {
            Packing::Tiles => Self::tiles(&passes, positions.len()),
            Packing::Colours => Self::colours(passes),
        }
    }

    fn tiles<C: Constraint>(passes: &[Vec<Tile<Numbered<C>>>], particle_count: usize) -> Self {
        let mut layout = Self::with_passes(passes.iter().map(|tiles| tiles.len() as u32).collect());
        let (mut local, mut colours_of): (Vec<u32>, _) = ((0..particle_count as u32).collect(), Vec::new());
        for tile in passes.iter().flatten() {
            tile.particles.iter().zip(0..).for_each(|(&particle, index)| local[particle as usize] = index);
            let pack = |constraint: &C| [constraint.pack_local(|particle| local[particle as usize])];
            colours_of.push(tile.colours.iter().map(|colour| layout.push_colour(colour, pack)).collect::<Vec<_>>());
            layout.tile_constraints = layout.tile_constraints.max(tile.colours.iter().map(Vec::len).sum());
            layout.tile_colours = layout.tile_colours.max(tile.colours.len());
        }
        let (block, mut colours_of) = (&mut layout.block, colours_of.into_iter());
        for (pass, tiles) in passes.iter().enumerate() {
            let mut headers = Vec::new();
            for (tile, colours) in tiles.iter().zip(&mut colours_of) {
                headers.push([block.extend_words(&tile.particles), tile.particles.len() as u32]);
                headers.push([block.extend(colours), tile.colours.len() as u32]);
            }
            block.pairs[pass] = [block.extend(headers), tiles.len() as u32];
        }
        layout
    }

    /// Tiles of a pass share no particle, so their nth colours of a family can run as one.
    fn colours<C: Constraint>(passes: Vec<Vec<Tile<Numbered<C>>>>) -> Self {
        let mut merged = std::collections::BTreeMap::<(usize, u32, usize), Vec<Numbered<C>>>::new();
        for (pass, tiles) in passes.iter().enumerate() {
            for family in tiles.iter().flat_map(|tile| tile.colours.chunk_by(|a, b| a[0].family() == b[0].family())) {
                for (rank, colour) in family.iter().enumerate() {
                    merged.entry((pass, colour[0].family(), rank)).or_default().extend(colour);
                }
            }
        }
        let mut layout = Self::with_passes(merged.values().map(|colour| colour.len() as u32).collect());
        for (pass, colour) in merged.values().enumerate() {
            layout.block.pairs[pass] = layout.push_colour(colour, C::pack_global);
        }
        layout
    }

    /// For Jacobi: a pair for each particle that leads to its links, each with its other end and that end's count.
    pub fn gathered(links: &[Link], particle_count: usize, mix_of: impl Fn(&Link) -> u32) -> Self {
        let touching = Buckets::new(particle_count, || links.iter().flat_map(|link| link.ends.map(|end| (end, *link))));
        let mut layout = Self::with_passes(Vec::new());
        layout.block.extend((0..particle_count).map(|_| [0; 2]));
        for particle in 0..particle_count as u32 {
            let pack = |link: &Link| {
                let other = link.ends[0] ^ link.ends[1] ^ particle;
                let kind = u32::from(link.code) | link.family() << 8 | mix_of(link) << 16;
                [[other, touching.get(other).len() as u32], [kind, link.rest_length.to_bits()]]
            };
            let own = touching.get(particle);
            layout.block.pairs[particle as usize] = [layout.block.extend(own.iter().flat_map(pack)), own.len() as u32];
            layout.tile_constraints = layout.tile_constraints.max(own.len());
        }
        layout
    }
}
