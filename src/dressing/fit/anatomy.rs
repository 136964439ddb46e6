//! Tells what a piece of a garment is from its openings, and finds its sleeves and legs.

use std::collections::BTreeMap;

use glam::Vec3;

use super::section::{Column, Section, contour, mean};
use crate::mesh::{Geodesics, Surface, bounds, components};

/// Of a piece's diagonal. A smaller opening is a buttonhole or a flaw.
const LEAST_OPENING: f32 = 0.035;
/// Of its height: how near to its top or bottom an opening must come to be there.
const END_SHARE: f32 = 0.12;
/// The square of a sheet's outline is at least this many times its area; a disc's is 12.6, and a hat's about 6.
const SHEET_OUTLINE: f32 = 9.0;

/// How a garment is held on a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Worn {
    /// It rests on the shoulders, as a shirt, a dress or a coat does.
    Shoulders,
    /// It hangs from the waist, as a skirt or trousers do.
    Waist,
    /// It hangs down the back by its top edge.
    Cape,
    /// It is already where it belongs on the wearer's mesh, and hangs from the highest part that touches the skin.
    AsPlaced,
}

/// A loop of edges that have one face.
#[derive(Clone)]
struct Rim {
    particles: Vec<u32>,
    length: f32,
    low: Vec3,
    high: Vec3,
}

impl Rim {
    fn centre(&self) -> Vec3 {
        self.low.midpoint(self.high)
    }
}

/// Longest first.
fn rims(surface: &Surface) -> Vec<Rim> {
    let open = || surface.edges.iter().filter(|edge| edge.face_count == 1).map(|edge| edge.ends);
    let (label_of, mut loops) = (components(surface.positions.len(), open()), BTreeMap::<u32, Vec<[u32; 2]>>::new());
    open().for_each(|ends| loops.entry(label_of[ends[0] as usize]).or_default().push(ends));
    let rim = |edges: Vec<[u32; 2]>| {
        let (length, mut particles) = (edges.iter().map(|&ends| surface.distance(ends)).sum(), edges.into_flattened());
        particles.sort_unstable();
        particles.dedup();
        let (low, high) = bounds(particles.iter().map(|&own| surface.position(own)));
        Rim { particles, length, low, high }
    };
    let (low, high) = bounds(surface.positions.iter().copied());
    let is_opening = |rim: &Rim| rim.low.distance(rim.high) > LEAST_OPENING * low.distance(high);
    let mut rims: Vec<Rim> = loops.into_values().map(rim).filter(is_opening).collect();
    rims.sort_by(|a, b| b.length.total_cmp(&a.length));
    rims
}

pub(super) fn opening_count(surface: &Surface) -> usize {
    rims(surface).len()
}

/// A sleeve or a trouser leg. An armhole is a sleeve of no length.
pub(super) struct Limb {
    pub cuff: Vec<u32>,
    /// Along the cloth, from the cuff to each particle.
    pub distances: Vec<f32>,
    /// The armpit, or the crotch.
    pub root: u32,
}

impl Limb {
    pub fn length(&self) -> f32 {
        self.distances[self.root as usize]
    }
}

pub(super) fn distances_from(surface: &Surface, sources: &[u32]) -> Vec<f32> {
    let reaches = Geodesics::new(surface).from(sources.iter().copied());
    reaches.into_iter().map(|reach| reach.map_or(f32::INFINITY, |own| own.1)).collect()
}

fn least_by(particles: impl Iterator<Item = u32>, cost: impl Fn(usize) -> f32) -> Option<u32> {
    particles.min_by(|&a, &b| cost(a as usize).total_cmp(&cost(b as usize)))
}

/// The armpit is the highest and innermost point of the shortest way from the cuff to the hem.
fn sleeve(surface: &Surface, cuff: &Rim, to_hem: &[f32], middle: f32) -> Limb {
    let downhill = |&at: &u32| {
        let slope = |next: usize| (to_hem[next] - to_hem[at as usize]) / surface.distance([at, next as u32]);
        least_by(surface.rings.get(at).iter().flatten().copied(), slope).filter(|&next| slope(next as usize) < 0.0)
    };
    let way = std::iter::successors(least_by(cuff.particles.iter().copied(), |own| to_hem[own]), downhill);
    let root = least_by(way, |own| (surface.positions[own].x - middle).abs() - surface.positions[own].y);
    Limb { cuff: cuff.particles.clone(), distances: distances_from(surface, &cuff.particles), root: root.unwrap_or(0) }
}

/// The crotch is the nearest point to both cuffs.
fn legs(surface: &Surface, cuffs: [Rim; 2]) -> [Limb; 2] {
    let [left, right] = [0, 1].map(|side| distances_from(surface, &cuffs[side].particles));
    let root = least_by(0..left.len() as u32, |own| left[own].max(right[own])).unwrap_or(0);
    [(0, left), (1, right)].map(|(side, distances)| Limb { cuff: cuffs[side].particles.clone(), distances, root })
}

/// Of a piece that stands along Y with its left at +X. Pairs are the left and the right.
pub(super) struct Anatomy {
    pub worn: Worn,
    /// The neckline or the waistband, and the hem. Either is empty where it is no opening of its own.
    pub top: Vec<u32>,
    pub hem: Vec<u32>,
    pub sleeves: Option<[Limb; 2]>,
    pub legs: Option<[Limb; 2]>,
}

pub(super) fn points(surface: &Surface, particles: &[u32]) -> Vec<Vec3> {
    particles.iter().map(|&own| surface.position(own)).collect()
}

impl Anatomy {
    /// `None` if it is no garment this way up. One that is `said` to be worn somehow always is.
    pub fn of(surface: &Surface, said: Option<Worn>) -> Option<Self> {
        let (low, high) = bounds(surface.positions.iter().copied());
        let (size, middle, all) = (high - low, low.midpoint(high).x, rims(surface));
        let is_central = |rim: &Rim| (rim.centre().x - middle).abs() < 0.3 * (rim.high.x - rim.low.x);
        let (central, mut beside): (Vec<Rim>, Vec<Rim>) = all.iter().cloned().partition(is_central);
        let mut take_pair = |fits: &dyn Fn(&Rim) -> bool| {
            let on = |side: f32| beside.iter().position(|rim| fits(rim) && (rim.centre().x - middle) * side > 0.0);
            let [left, right] = [on(1.0)?, on(-1.0)?];
            let left_rim = beside.remove(left);
            Some([left_rim, beside.remove(right - usize::from(right > left))])
        };
        let is_at_bottom = |rim: &Rim| rim.low.y < low.y + END_SHARE * size.y;
        let is_closed_below = central.iter().all(|rim| rim.low.y > low.y + 0.4 * size.y) && !central.is_empty();
        let has_two_ends = central.len() > 1 && said != Some(Worn::Waist) && all.len() == central.len() + 2;
        let cuffs = (is_closed_below && !has_two_ends).then(|| take_pair(&is_at_bottom)).flatten();
        let armholes = matches!(said, None | Some(Worn::Shoulders)).then(|| take_pair(&|_| true)).flatten();

        let top = central.iter().max_by(|a, b| a.high.y.total_cmp(&b.high.y));
        let hem = central.iter().min_by(|a, b| a.low.y.total_cmp(&b.low.y)).filter(|_| cuffs.is_none());
        let is_open = top.zip(hem).is_some_and(|(top, hem)| std::ptr::eq(top, hem));
        let ends = [top, hem].map(|rim| rim.filter(|_| !is_open).map_or(Vec::new(), |own| own.particles.clone()));
        let worn = said.unwrap_or(match (&armholes, all.len()) {
            (Some(_), _) => Worn::Shoulders,
            (None, 1) => Worn::Cape,
            _ => Worn::Waist,
        });
        // An open coat's one rim is a hem only where it is low, and so is a hem with a slit.
        let lowest = |rim: &Rim| {
            let is_low = |&own: &u32| surface.position(own).y < rim.low.y + END_SHARE * size.y;
            rim.particles.iter().copied().filter(is_low).collect::<Vec<_>>()
        };
        let below: Vec<u32> = hem.into_iter().chain(cuffs.iter().flatten()).flat_map(lowest).collect();
        let sleeves = armholes.filter(|_| !below.is_empty()).map(|cuffs| {
            let to_hem = distances_from(surface, &below);
            cuffs.map(|cuff| sleeve(surface, &cuff, &to_hem, middle))
        });
        let [top, hem] = ends;
        let own = Self { worn, top, hem, sleeves, legs: cuffs.map(|cuffs| legs(surface, cuffs)) };
        let rise = (mean(&points(surface, &own.top)) - mean(&points(surface, &below))).normalize_or_zero();
        let stands = match is_open {
            true => {
                central.len() == 1 && size.y > if own.sleeves.is_some() { size.z } else { 0.3 * size.max_element() }
            }
            false => rise.y > 0.7 && !own.top.is_empty(),
        };
        (said.is_some() || stands && own.is_likely(surface, &all)).then_some(own)
    }

    fn is_likely(&self, surface: &Surface, rims: &[Rim]) -> bool {
        let (low, high) = bounds(surface.positions.iter().copied());
        let girth = |rim: &[u32]| Section::of(&points(surface, rim)).map_or(0.0, |section| section.girth);
        let (top, hem, size) = (girth(&self.top), girth(&self.hem), high - low);
        match self.worn {
            Worn::Cape => {
                let area: f32 = surface.faces.iter().map(|face| face.area(&surface.positions)).sum();
                rims[0].length.powi(2) > SHEET_OUTLINE * area && size.x > 0.7 * size.z
            }
            Worn::Shoulders => self.sleeves.is_some() && (self.hem.is_empty() || hem > 0.8 * top),
            _ if self.legs.is_some() => rims.len() < 6,
            _ => {
                let widest = self.trunk(surface, &surface.positions).widest(low.y, high.y);
                let is_pot = widest > 1.15 * top.max(hem) && size.y < 0.3 * widest;
                let has_two = rims.get(2).is_none_or(|third| third.length < 0.25 * rims[1].length);
                has_two && hem > 0.7 * top && size.y < 2.0 * widest && !is_pot
            }
        }
    }

    /// The sleeve that a particle is in.
    pub fn sleeve_of(&self, particle: usize) -> Option<usize> {
        self.sleeves.as_ref()?.iter().position(|sleeve| sleeve.distances[particle] < sleeve.length())
    }

    /// All but the sleeves, with the particles at `positions`.
    pub fn trunk(&self, surface: &Surface, positions: &[Vec3]) -> Column {
        let mut triangles = surface.triangles();
        triangles.retain(|corners| corners.iter().all(|&own| self.sleeve_of(own as usize).is_none()));
        let [top, bottom] = [&self.top, &self.hem].map(|rim| rim.iter().map(|&own| positions[own as usize]).collect());
        let top = if self.worn == Worn::Shoulders { Vec::new() } else { top };
        Column { positions: positions.to_vec(), triangles, top, bottom }
    }

    /// The mean of the armpits, mirrored to the left; and the height of the seam above them.
    pub fn shoulder(&self, surface: &Surface) -> Option<(Vec3, f32)> {
        let sleeves = self.sleeves.as_ref()?;
        let [left, right] = [0, 1].map(|side| surface.position(sleeves[side].root));
        let (middle, across) = (left.midpoint(right), (left.x - right.x) / 2.0);
        let seam = contour(&surface.positions, &surface.triangles(), |own| {
            (surface.positions[own].x - middle.x).abs() - 0.9 * across
        });
        let cuffs = sleeves.iter().flat_map(|sleeve| points(surface, &sleeve.cuff));
        let armholes = cuffs.filter(|at| (at.x - middle.x).abs() < 1.1 * across);
        Some((middle.with_x(middle.x + across), bounds(seam.into_iter().chain(armholes).chain([middle])).1.y))
    }

    /// Whether it seems to face −Z: a neckline is lower in front and trousers are too, a coat opens there, and a cape
    /// is hollow. A very deep neckline may be a low back, and says nothing.
    pub fn is_backwards(&self, surface: &Surface) -> bool {
        let (low, high) = bounds(surface.positions.iter().copied());
        let (centre, size) = (low.midpoint(high), high - low);
        let Some(rim) = Section::of(&points(surface, &self.top)) else {
            let sides = rims(surface).into_iter().take(1).flat_map(|rim| points(surface, &rim.particles));
            let sides: Vec<Vec3> = sides.filter(|at| (at.y - centre.y).abs() < 0.3 * size.y).collect();
            return !sides.is_empty() && mean(&sides).z < mean(&surface.positions).z - 0.02 * size.x;
        };
        let height = |side: f32| {
            let is_middle = |at: &Vec3| (at.x - rim.centre.x).abs() < 0.2 * rim.size.x;
            let on_side = points(surface, &self.top).into_iter().filter(|at| (at.z - rim.centre.y) * side > 0.0);
            bounds(on_side.filter(is_middle)).0.y
        };
        let tells = self.sleeves.is_some() || self.legs.is_some();
        tells && (0.06..0.5).contains(&((height(1.0) - height(-1.0)) / rim.size.x))
    }
}
