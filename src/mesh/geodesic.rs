//! Distances along a surface to the nearest of some particles.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec2;

use super::buckets::Buckets;
use super::surface::Surface;

/// The nearest source and the distance to it, m.
pub(crate) type Reach = Option<(u32, f32)>;

/// Dijkstra's search, with straight lines across unfolded triangles: paths along edges alone run up to 41% long.
pub(crate) struct Geodesics<'a> {
    surface: &'a Surface,
    /// The other two corners of each triangle at a particle.
    fans: Buckets<[u32; 2]>,
}

impl<'a> Geodesics<'a> {
    pub fn new(surface: &'a Surface) -> Self {
        Self { surface, fans: surface.fans() }
    }

    pub fn from(&self, sources: impl Iterator<Item = u32>) -> Vec<Reach> {
        let mut reach: Vec<Reach> = vec![None; self.surface.positions.len()];
        let mut settled = vec![false; reach.len()];
        // The bits of positive floats sort as the floats do.
        let mut queue = BinaryHeap::new();
        for source in sources {
            reach[source as usize] = Some((source, 0.0));
            queue.push(Reverse((0, source)));
        }
        while let Some(Reverse((_, at))) = queue.pop() {
            let first_visit = !std::mem::replace(&mut settled[at as usize], true);
            let Some((source, distance)) = reach[at as usize].filter(|_| first_visit) else { continue };
            for [next, other] in self.fans.get(at).iter().flat_map(|&[a, b]| [[a, b], [b, a]]) {
                if settled[next as usize] {
                    continue;
                }
                let beside = reach[other as usize].filter(|known| settled[other as usize] && known.0 == source);
                let across = beside.and_then(|known| self.unfold([at, other, next], distance, known.1));
                let length = across.unwrap_or_else(|| distance + self.surface.distance([at, next]));
                if reach[next as usize].is_none_or(|known| length < known.1) {
                    reach[next as usize] = Some((source, length));
                    queue.push(Reverse((length.to_bits(), next)));
                }
            }
        }
        reach
    }

    /// The distance to `c` from a point at the given distances from `a` and `b`, if the line passes between them.
    fn unfold(&self, [a, b, c]: [u32; 3], to_a: f32, to_b: f32) -> Option<f32> {
        let base = self.surface.distance([a, b]);
        let place = |from_a: f32, from_b: f32| {
            let along = ((from_a - from_b) * (from_a + from_b) + base * base) / (2.0 * base);
            Vec2::new(along, ((from_a - along) * (from_a + along)).max(0.0).sqrt())
        };
        let source = place(to_a, to_b) * Vec2::new(1.0, -1.0);
        let apex = place(self.surface.distance([a, c]), self.surface.distance([b, c]));
        let crossing = source.x + (apex.x - source.x) * source.y / (source.y - apex.y);
        (source.y < 0.0 && (0.0..=base).contains(&crossing)).then(|| source.distance(apex))
    }
}
