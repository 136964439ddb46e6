//! What holds a cloth: its pins, the tethers to them, and its per-vertex maps.

mod live;
mod stored;

pub(crate) use live::{HeldSet, LiveAnchors, NOT_HELD};

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use glam::Vec3;

use self::live::Holders;
use super::block::Block;
use super::body::Body;
use super::constraints::{KINDS, Mobilities, Weight};
use super::flexibility::Flexibility;
use super::geometry::Geometry;
use super::particle_maps::ParticleMaps;
use crate::desc::VertexMaps;
use crate::error::{Result, check_vertex};
use crate::mesh::{Geodesics, Reach, Surface, bounds};

/// Beside a pin slot, marks a particle that takes no part in collisions between particles.
pub(crate) const LEFT_OUT: u32 = 1 << 31;
/// In place of a pin slot, a free particle has these bits of its flexibility, and a byte for each share of bias.
pub(crate) const FLEXIBILITY_MASK: u32 = 0x7fff_0000;
const MAX_TETHERS: usize = 4;
/// Metres. The length of a tether that holds nothing.
const SLACK: f32 = 1e15;

/// Pins and maps that name a solid's own particles, which its surface may have too few vertices to describe. A map that
/// is given here takes the place of the vertices'.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct InnerAnchors {
    pub pins: Vec<u32>,
    pub maps: VertexMaps,
}

#[derive(Debug)]
pub(crate) struct Anchors {
    pub pins: Vec<u32>,
    pub maps: VertexMaps,
    pub inner: InnerAnchors,
    pub live: LiveAnchors,
    /// For each of those sets, how many particles it holds.
    pub held_counts: Vec<u32>,
    /// Whether any free particle is held near its skinned position.
    pub limits_motion: bool,
    /// Sorted. A pin's place here is its slot.
    pub pinned_particles: Vec<u32>,
    /// Starts with 1 + `tether_count` pairs a particle: (1 / area or 0, pin slot or flexibility), then (pin slot,
    /// length) each.
    pub block: Block,
    pub tether_count: u32,
    pub pins_at: u32,
    /// The pinned particles, and after those the ones that a set holds on springs.
    pub slot_count: u32,
    /// Two pairs a particle, if there are maps: (max distance, backstop), (1 / mass, stiffness).
    pub maps_at: u32,
    /// Metres of cloth that hang from the pins, or the cloth's size if nothing is pinned.
    pub drop: f32,
    /// Metres along the surface from the pins to the farthest place that they hold.
    pub overhang: f32,
    pub flexibility: Flexibility,
    /// Whether it lies about level between its pins, as a hammock does.
    pub is_sling: bool,
    /// Of a rope: by what share of its length its tautest span is longer than the way between its pins.
    pub slack: Option<f32>,
    /// The area or volume, with each part of it times its factor on the mass.
    pub extent: f32,
    weights: Vec<Weight>,
    /// For each kind of constraint. They take every particle as free, so that new pins need no new ones.
    mobilities: [OnceLock<Mobilities>; KINDS.len()],
    /// The last that these were adapted to, for the next cloth of a crowd to share.
    adaptation: Mutex<Weak<Self>>,
}

impl Anchors {
    fn check(geometry: &Geometry, pins: &[u32], maps: &VertexMaps) -> Result<()> {
        pins.iter().try_for_each(|&pin| check_vertex("a pin", pin, geometry.input_count))?;
        maps.check(geometry.input_count)
    }

    pub fn new(geometry: &Geometry, pins: Vec<u32>, maps: VertexMaps) -> Result<Self> {
        Self::check(geometry, &pins, &maps)?;
        Ok(Self::pack(geometry, pins, maps, InnerAnchors::default(), LiveAnchors::default()))
    }

    /// With other pins and maps.
    pub fn changed(&self, geometry: &Geometry, pins: Vec<u32>, maps: VertexMaps, inner: InnerAnchors) -> Result<Self> {
        Self::check(geometry, &pins, &maps)?;
        inner.maps.check(geometry.samples.len())?;
        let changed = Self::pack(geometry, pins, maps, inner, self.live.clone());
        let mobilities = if changed.weights == self.weights { self.mobilities.clone() } else { Default::default() };
        Ok(Self { mobilities, ..changed })
    }

    pub fn adapted(self: &Arc<Self>, geometry: &Geometry, live: LiveAnchors) -> Arc<Self> {
        if live == self.live {
            return self.clone();
        }
        let mut last = self.adaptation.lock().unwrap_or_else(PoisonError::into_inner);
        last.upgrade().filter(|known| known.live == live).unwrap_or_else(|| {
            let own = Self::pack(geometry, self.pins.clone(), self.maps.clone(), self.inner.clone(), live);
            let own = Arc::new(Self { mobilities: self.mobilities.clone(), ..own });
            *last = Arc::downgrade(&own);
            own
        })
    }

    pub fn varies_fabric(&self) -> bool {
        self.maps.varies_fabric() || !self.live.densities.is_empty()
    }

    pub fn has_soft_pins(&self) -> bool {
        self.slot_count as usize > self.pinned_particles.len()
    }

    /// The pins and maps must suit the geometry's samples.
    pub fn pack(geometry: &Geometry, pins: Vec<u32>, maps: VertexMaps, inner: InnerAnchors, live: LiveAnchors) -> Self {
        let surface = &geometry.surface;
        let mut own = maps.per_particle(&geometry.samples, &inner.maps);
        let mut pinned = geometry.pinned_particles(&pins);
        inner.pins.iter().for_each(|&particle| pinned[particle as usize] = true);
        pinned.iter_mut().zip(&own).for_each(|(pinned, own)| *pinned |= own.max_distance == 0.0);
        let holders = Holders::new(geometry, &live.sets, &mut pinned);
        let pinned_particles: Vec<u32> = (0..pinned.len() as u32).filter(|&at| pinned[at as usize]).collect();
        let mut slot_of = vec![0; pinned.len()];
        pinned_particles.iter().zip(0..).for_each(|(&particle, slot)| slot_of[particle as usize] = slot);

        let weigh = |particle: usize| {
            let (mass, stiffness) = own.get(particle).map_or((1.0, 1.0), |own| (own.mass, own.stiffness));
            Weight { inverse_mass: (geometry.areas[particle] * mass).recip(), stiffness }
        };
        let weights: Vec<Weight> = (0..pinned.len()).map(weigh).collect();
        // The weights leave regions out, since each of those is judged as if it were the whole object.
        if let Some(regions) = geometry.regions.as_ref().filter(|_| !live.densities.is_empty()) {
            own.resize(pinned.len(), ParticleMaps::NONE);
            own.iter_mut()
                .enumerate()
                .for_each(|(particle, own)| own.mass *= regions.mean_at(particle, &live.densities));
        }
        let mass = |particle: usize| geometry.areas[particle] * own.get(particle).map_or(1.0, |own| own.mass);

        let is_sheet = geometry.body.is_sheet();
        let tethers = if is_sheet { find_tethers(surface, &pinned, &pinned_particles) } else { Vec::new() };
        let nearest = |particle: usize| tethers.iter().filter_map(move |group| Some(group[particle]?.1));
        let distances: Vec<Option<f32>> = (0..pinned.len()).map(|at| nearest(at).reduce(f32::min)).collect();
        let drop = distances.iter().map(|own| own.unwrap_or(geometry.size / 2f32.sqrt())).fold(0.0, f32::max);
        let (flexibility, each) = match tethers.is_empty() {
            true => (Flexibility::even(drop, geometry.spacing), Vec::new()),
            false => {
                let distances: Vec<f32> = distances.iter().map(|own| own.unwrap_or(0.0)).collect();
                Flexibility::measure(geometry, &weights, &distances)
            }
        };

        let mut block = Block::new();
        for particle in 0..pinned.len() {
            let [extension, biases @ ..] = each.get(particle).copied().unwrap_or_default();
            let head = match pinned[particle] {
                true => [0, slot_of[particle]],
                false => {
                    let [quads, yarns] = biases.map(|share| (share * 255.0).round() as u32);
                    let packed = extension.to_bits() & FLEXIBILITY_MASK | yarns << 8 | quads;
                    [geometry.areas[particle].recip().to_bits(), packed]
                }
            };
            let left_out = own.get(particle).is_some_and(|own| own.collides < 0.5);
            block.extend([[head[0], head[1] | if left_out { LEFT_OUT } else { 0 }]]);
            let pack = |(pin, length): (u32, f32)| [slot_of[pin as usize], length.to_bits()];
            block.extend(tethers.iter().map(|group| group[particle].map_or([0, SLACK.to_bits()], pack)));
        }
        let reaches = (geometry.volume().is_some() || geometry.is_rope())
            .then(|| Geodesics::new(surface).from(pinned_particles.iter().copied()));
        let (pins_at, slot_count) = holders.pack(&pinned_particles, &mut block);
        Self {
            pins_at,
            slot_count,
            held_counts: holders.counts(),
            maps_at: block.extend(own.iter().flat_map(|own| own.pack())),
            tether_count: tethers.len() as u32,
            overhang: reaches.as_deref().and_then(overhang).unwrap_or(drop),
            is_sling: matches!(&geometry.body, Body::Sheet(own) if is_sling(surface, &pinned_particles, own.up())),
            slack: reaches.filter(|_| geometry.is_rope()).and_then(|reaches| least_slack(surface, &reaches)),
            mobilities: Default::default(),
            adaptation: Mutex::default(),
            extent: (0..pinned.len()).map(mass).sum(),
            limits_motion: maps.limits_motion() || inner.maps.limits_motion(),
            pins,
            maps,
            inner,
            live,
            pinned_particles,
            block,
            drop,
            flexibility,
            weights,
        }
    }

    /// By the kind's place in [`KINDS`].
    pub fn mobilities(&self, geometry: &Geometry, kind: usize) -> Mobilities {
        *self.mobilities[kind].get_or_init(|| (KINDS[kind].mobilities)(geometry, &self.weights))
    }
}

fn is_sling(surface: &Surface, pinned_particles: &[u32], up: Vec3) -> bool {
    if pinned_particles.is_empty() {
        return false;
    }
    let pins: Vec<Vec3> = pinned_particles.iter().map(|&pin| surface.position(pin)).collect();
    let centre = |points: &[Vec3]| points.iter().sum::<Vec3>() / points.len() as f32;
    let middle = centre(&surface.positions);
    let spread = |points: &[Vec3]| points.iter().map(|at| at.distance(middle)).sum::<f32>() / points.len() as f32;
    let (whole, height) = (spread(&surface.positions), bounds(surface.positions.iter().copied()));
    (height.1 - height.0).dot(up) < 0.5 * whole && centre(&pins).distance(middle) < 0.5 * whole && spread(&pins) > whole
}

/// `None` unless some pin is on the surface.
fn overhang(reaches: &[Reach]) -> Option<f32> {
    reaches.iter().flatten().map(|reach| reach.1).filter(|&distance| distance > 0.0).reduce(f32::max)
}

/// `None` unless some free particle lies between two pins.
fn least_slack(surface: &Surface, reaches: &[Reach]) -> Option<f32> {
    let between = |a: u32, b: u32| surface.position(a).distance(surface.position(b));
    let slack = |[a, b]: [u32; 2]| {
        let ((first, to_first), (second, to_second)) = (reaches[a as usize]?, reaches[b as usize]?);
        let free = to_first + to_second;
        (first != second && free > 0.0).then(|| (1.0 - between(first, second) / (free + between(a, b))).max(0.0))
    };
    surface.edges.iter().filter_map(|edge| slack(edge.ends)).reduce(f32::min)
}

/// Deals each piece's islands of pins into groups in turn; a particle is tethered to the nearest pin of each group.
fn find_tethers(surface: &Surface, pinned: &[bool], pinned_particles: &[u32]) -> Vec<Vec<Reach>> {
    if pinned_particles.is_empty() {
        return Vec::new();
    }
    let island_of = surface.components(|ends| ends.iter().all(|&end| pinned[end as usize]));
    let (mut islands_in_piece, mut group_of) = (HashMap::new(), HashMap::new());
    for &pin in pinned_particles.iter().filter(|&&pin| island_of[pin as usize] == pin) {
        let count: &mut usize = islands_in_piece.entry(surface.piece_of[pin as usize]).or_default();
        group_of.insert(pin, *count % MAX_TETHERS);
        *count += 1;
    }
    let geodesics = Geodesics::new(surface);
    let groups = group_of.values().max().map_or(0, |last| last + 1);
    let (group_of, island_of) = (&group_of, &island_of);
    let members =
        |group| pinned_particles.iter().copied().filter(move |&pin| group_of[&island_of[pin as usize]] == group);
    (0..groups).map(|group| geodesics.from(members(group))).collect()
}
