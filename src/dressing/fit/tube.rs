//! Centres a tube of cloth on the trunk or the limb in it, and lets it out where it is too tight.

use std::f32::consts::TAU;

use glam::{FloatExt, Vec2, Vec3, Vec3Swizzles};

use super::section::{Column, Section, ramp};

/// Metres between slices; and the slices to each side that one is averaged with.
const SPACING: f32 = 0.015;
const BLUR: usize = 3;
const MOST_SLICES: f32 = 200.0;
/// Metres below a waistband over which it is taken in.
const TAKING_IN: f32 = 0.12;

/// How a tube is to be sized.
#[derive(Clone, Copy)]
pub(super) struct Sizing {
    /// The scale where it is loose.
    pub least: f32,
    /// To keep from the skin: at a waistband, and elsewhere.
    pub gap: f32,
    pub ease: f32,
    /// Below this height it hangs, so it is nowhere let out less than above.
    pub hangs_from: f32,
    /// The least scale to which its top is taken in to grip, if it does.
    pub waistband: Option<f32>,
}

#[derive(Clone, Copy, Default)]
struct Slice {
    /// Moves the centre.
    shift: Vec2,
    centre: Vec2,
    scale: Vec2,
}

/// From the top down.
pub(super) struct Tube {
    top: f32,
    spacing: f32,
    slices: Vec<Slice>,
}

fn window<T>(values: &[T], at: usize) -> &[T] {
    &values[at.saturating_sub(BLUR)..values.len().min(at + BLUR + 1)]
}

fn blurred(values: &[Vec2]) -> Vec<Vec2> {
    (0..values.len()).map(|at| window(values, at).iter().sum::<Vec2>() / window(values, at).len() as f32).collect()
}

/// A slice that misses takes the nearest above it, or else below.
fn sections(column: &Column, heights: &[f32]) -> Option<Vec<Section>> {
    let found: Vec<Option<Section>> = heights.iter().map(|&height| column.at(height)).collect();
    let mut last = *found.iter().flatten().next()?;
    let or_last = |own: Option<Section>| {
        last = own.unwrap_or(last);
        last
    };
    Some(found.into_iter().map(or_last).collect())
}

impl Tube {
    /// Between two heights; beyond those it goes on as it ends. It changes nothing where it meets no body.
    pub fn new(cloth: &Column, body: &Column, [bottom, top]: [f32; 2], sizing: Sizing) -> Self {
        let count = ((top - bottom) / SPACING).clamp(1.0, MOST_SLICES).ceil();
        let spacing = (top - bottom).max(1e-4) / count;
        let heights: Vec<f32> = (0..=count as u32).map(|slice| top - spacing * slice as f32).collect();
        let Some((cloth, body)) = sections(cloth, &heights).zip(sections(body, &heights)) else {
            return Self { top, spacing, slices: vec![Slice { scale: Vec2::ONE, ..Slice::default() }] };
        };
        let needed: Vec<f32> =
            cloth.iter().zip(&body).map(|(own, body)| (body.girth + TAU * sizing.ease) / own.girth).collect();
        let mut added = 0f32;
        let scale = |slice: usize| {
            let mut scale = window(&needed, slice).iter().fold(sizing.least, |most, own| most.max(*own));
            if heights[slice] <= sizing.hangs_from {
                added = added.max((scale - sizing.least) * cloth[slice].girth);
                scale = sizing.least + added / cloth[slice].girth;
            }
            // Tight cloth takes the shape of what is in it.
            let aspect = |own: &Section| own.size.x / own.size.y;
            let reshaping = (aspect(&body[slice]) / aspect(&cloth[slice]))
                .clamp(0.4, 2.5)
                .powf(0.5 * (needed[slice] / scale).powi(3));
            Vec2::new(scale * reshaping, scale / reshaping)
        };
        let mut scales = blurred(&Vec::from_iter((0..heights.len()).map(scale)));
        if let Some(least) = sizing.waistband {
            let gripping = ((body[0].size + 2.0 * sizing.gap) / cloth[0].size).max(Vec2::splat(least));
            let taken_in = gripping / scales[0];
            for (scale, height) in scales.iter_mut().zip(&heights) {
                *scale *= taken_in.lerp(Vec2::ONE, ramp(0.0, TAKING_IN, top - height));
            }
        }
        let centres = blurred(&Vec::from_iter(cloth.iter().map(|own| own.centre)));
        let mut last = body[0].centre - cloth[0].centre;
        let shift = |at: usize| {
            let (own, body, centred) = (cloth[at], body[at], body[at].centre - cloth[at].centre);
            // What hangs goes straight down, for as long as the body leaves it room to.
            let room = ((own.size * scales[at] - body.size) / 2.0 - sizing.ease).max(Vec2::ZERO);
            last = if heights[at] < sizing.hangs_from { last.clamp(centred - room, centred + room) } else { centred };
            last
        };
        let shifts = blurred(&Vec::from_iter((0..heights.len()).map(shift)));
        let slices = (0..heights.len()).map(|at| Slice { shift: shifts[at], centre: centres[at], scale: scales[at] });
        Self { top, spacing, slices: slices.collect() }
    }

    pub fn apply(&self, point: Vec3) -> Vec3 {
        let last = self.slices.len() - 1;
        let place = ((self.top - point.y) / self.spacing).clamp(0.0, last as f32);
        let [above, below] = [place as usize, last.min(place as usize + 1)].map(|slice| {
            let Slice { shift, centre, scale } = self.slices[slice];
            centre + shift + (point.xz() - centre) * scale
        });
        let moved = above.lerp(below, place.fract());
        Vec3::new(moved.x, point.y, moved.y)
    }
}

/// Takes heights on the standard person to those on a wearer: linear between pairs of them, and parallel beyond.
pub(super) struct Heights(pub Vec<[f32; 2]>);

impl Heights {
    /// Adds a pair, unless it is out of order with those that there are.
    pub fn add(&mut self, pair: [f32; 2]) {
        let place = self.0.partition_point(|own| own[0] < pair[0]);
        let is_below = |low: &[f32; 2], high: &[f32; 2]| low[0] + 0.03 < high[0] && low[1] + 0.02 < high[1];
        if self.0[..place].iter().all(|own| is_below(own, &pair))
            && self.0[place..].iter().all(|own| is_below(&pair, own))
        {
            self.0.insert(place, pair);
        }
    }

    pub fn apply(&self, height: f32) -> f32 {
        let above = self.0.partition_point(|own| own[0] < height);
        let ([low, from], [high, to]) = (self.0[above.saturating_sub(1)], self.0[above.min(self.0.len() - 1)]);
        if high > low { from.lerp(to, (height - low) / (high - low)) } else { from + height - low }
    }
}
