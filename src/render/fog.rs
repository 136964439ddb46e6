//! Fog's settings, and the uniform that `shaders/render/fog.wgsl` reads.

use glam::{Vec3, Vec4};

use crate::error::{MAX_MAGNITUDE, Result, check_range, check_vector, invalid};
use crate::gpu::record;

const TABLE_SIZE: usize = 64;
const MAX_DEGREE: u32 = 32;
/// Past this the series' terms cancel beyond what an f32 holds.
const MAX_POLYNOMIAL_DENSITY: f32 = 8.0;
/// A quarter of an 8-bit step.
const POLYNOMIAL_ERROR: f64 = 1e-3;
/// The most that the amount may change along an edge, for fog at its ends to stand for the fog between.
const STEEPEST_EDGE: f32 = 1.0 / 16.0;

/// What the fog grows with.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum FogMeasure {
    /// Distance along the view direction.
    #[default]
    Depth,
    /// The world's Y. For mist that lies low, put the start above the end.
    Height,
    /// Distance from a point.
    Point(Vec3),
}

/// How it grows, from 0 at the start to 1 at the end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FogCurve {
    /// x.
    #[default]
    Linear,
    /// (1 − exp(−density·x)) / (1 − exp(−density)).
    Exponential,
    /// The same, with the exponential's Maclaurin series cut short.
    Polynomial,
    /// Linear between evenly spaced values.
    Table,
}

/// Where it is computed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FogStage {
    /// For each vertex, inside the draw. The cheapest. Models that are too coarse for it get it for each fragment.
    #[default]
    Vertex,
    /// For each fragment.
    Fragment,
    /// In a pass of its own, from the depth buffer.
    Post,
}

/// Colour = mix(surface, fog colour, f(x)), where x = clamp((d − start) / (end − start), 0, 1).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fog {
    /// Linear RGB, mixed in after tone mapping.
    pub color: Vec3,
    /// d.
    pub measure: FogMeasure,
    /// Metres.
    pub start: f32,
    /// Metres.
    pub end: f32,
    /// f.
    pub curve: FogCurve,
    /// Of the exponential.
    pub density: f32,
    /// Of the polynomial, up to 32. `None` takes the lowest whose error is under 0.001.
    pub degree: Option<u32>,
    /// The table's 2 to 64 values, from 0 to 1. Empty takes 64 of the exponential's.
    pub table: Vec<f32>,
    /// Metres. Above 0, the fog thins towards the eye: f is multiplied by 1 − exp(−3·depth / visibility).
    pub visibility: f32,
    /// Where it is computed.
    pub stage: FogStage,
}

impl Default for Fog {
    fn default() -> Self {
        let (measure, curve, stage) = Default::default();
        Self {
            color: Vec3::new(0.7, 0.75, 0.8),
            measure,
            start: 2.0,
            end: 10.0,
            curve,
            density: 3.0,
            degree: None,
            table: Vec::new(),
            visibility: 0.0,
            stage,
        }
    }
}

record! {
    struct FogRecord {
        color: Vec3,
        measure: u32,
        point: Vec3,
        curve: u32,
        start: f32,
        inverse_range: f32,
        density: f32,
        count: u32,
        table: [Vec4; TABLE_SIZE / 4],
        thinning: Vec4,
    }
}

impl FogRecord {
    pub(crate) fn clear_air() -> Self {
        Self { curve: 4, ..Self::default() }
    }

    fn values(&self) -> &[f32] {
        &bytemuck::cast_slice(&self.table)[..self.count as usize]
    }

    /// The twin of `fog_curve` in the shader, at the measure `d`.
    pub(super) fn amount(&self, d: f32) -> f32 {
        let (x, values) = (((d - self.start) * self.inverse_range).clamp(0.0, 1.0), self.values());
        match self.curve {
            0 => x,
            1 => -(-self.density * x).exp_m1() * values[0],
            2 => values.iter().fold(0.0, |sum, coefficient| (sum + coefficient) * x).clamp(0.0, 1.0),
            3 => {
                let at = x * (values.len() - 1) as f32;
                let below = (at as usize).min(values.len() - 2);
                values[below] + (values[below + 1] - values[below]) * (at - below as f32)
            }
            _ => 0.0,
        }
    }

    /// Metres. The longest edge on which this fog can be computed for each vertex.
    pub(super) fn longest_edge(&self) -> f32 {
        let step = (self.inverse_range * TABLE_SIZE as f32).recip();
        let amount = |k: usize| self.amount(self.start + step * k as f32);
        let rise = (0..TABLE_SIZE).map(|k| (amount(k + 1) - amount(k)).abs()).fold(0.0, f32::max);
        STEEPEST_EDGE / (rise / step.abs() + self.thinning.x)
    }
}

impl Fog {
    /// WGSL that defines the struct `Fog`, `fog_amount(world, depth)` and `apply_fog(color, amount)`. Put it before your
    /// own shader, which declares `var<uniform> fog: Fog` at a binding of its choice.
    pub const WGSL: &str = include_str!("../../shaders/render/fog.wgsl");

    /// The contents of that uniform.
    pub fn uniform(&self) -> Result<Vec<u8>> {
        Ok(bytemuck::bytes_of(&self.record()?).to_vec())
    }

    pub(crate) fn record(&self) -> Result<FogRecord> {
        let (measure, point) = match self.measure {
            FogMeasure::Depth => (0, Vec3::ZERO),
            FogMeasure::Height => (1, Vec3::ZERO),
            FogMeasure::Point(point) => (2, point),
        };
        check_vector("the fog's point", point)?;
        self.color
            .to_array()
            .into_iter()
            .try_for_each(|part| check_range("the fog's color", part, 0.0..=MAX_MAGNITUDE))?;
        check_range(
            "the distance between the fog's start and end",
            (self.end - self.start).abs(),
            1e-6..=MAX_MAGNITUDE,
        )?;
        check_range("the fog's density", self.density, 0.01..=80.0)?;
        check_range("the fog's visibility", self.visibility, 0.0..=MAX_MAGNITUDE)?;
        let exponential = |x: f32| (-self.density * x).exp_m1() / (-self.density).exp_m1();
        let values: Vec<f32> = match self.curve {
            FogCurve::Linear => Vec::new(),
            FogCurve::Exponential => vec![-(-self.density).exp_m1().recip()],
            FogCurve::Polynomial => self.coefficients()?,
            FogCurve::Table if self.table.is_empty() => {
                (0..TABLE_SIZE).map(|k| exponential(k as f32 / (TABLE_SIZE - 1) as f32)).collect()
            }
            FogCurve::Table => match self.table[..] {
                [0.0, .., 1.0]
                    if self.table.len() <= TABLE_SIZE && self.table.iter().all(|value| (0.0..=1.0).contains(value)) =>
                {
                    self.table.clone()
                }
                _ => {
                    return Err(invalid(
                        "the fog's table",
                        "needs 2 to 64 values between 0 and 1, the first 0 and the last 1",
                    ));
                }
            },
        };
        let (color, start, density) = (self.color, self.start, self.density);
        let (curve, count, inverse_range) = (self.curve as u32, values.len() as u32, (self.end - start).recip());
        let mut record =
            FogRecord { color, measure, point, curve, start, inverse_range, density, count, ..Default::default() };
        record.thinning.x = if self.visibility > 0.0 { 3.0 / self.visibility.max(1e-6) } else { 0.0 };
        bytemuck::cast_slice_mut(&mut record.table)[..values.len()].copy_from_slice(&values);
        Ok(record)
    }

    /// Of 1 − exp(−density·x), from the highest power down to the first, scaled to give 1 at the end.
    fn coefficients(&self) -> Result<Vec<f32>> {
        check_range("a polynomial fog's density", self.density, 0.01..=MAX_POLYNOMIAL_DENSITY)?;
        check_range("the fog's degree", self.degree.unwrap_or(1) as f32, 1.0..=MAX_DEGREE as f32)?;
        let density = f64::from(self.density);
        let series = (1..=MAX_DEGREE).scan(-1.0, |term: &mut f64, power| {
            *term *= -density / f64::from(power);
            Some((power, *term))
        });
        // The series alternates, so its error is under the first term left out.
        let matters = |term: f64| term.abs() > POLYNOMIAL_ERROR * -(-density).exp_m1();
        let terms: Vec<f64> = series
            .take_while(|&(power, term)| self.degree.map_or(matters(term), |most| power <= most))
            .map(|entry| entry.1)
            .collect();
        let at_end: f64 = terms.iter().sum();
        if at_end < 1e-3 {
            return Err(invalid("the fog's degree", "is too low for its density; raise it, or leave it out"));
        }
        Ok(terms.iter().rev().map(|term| (term / at_end) as f32).collect())
    }
}
