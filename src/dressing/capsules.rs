//! Fits tapered capsules to a skinned body.

use glam::{Mat3, Vec3};

use crate::desc::{Collider, Shape, Space};
use crate::error::{Result, invalid};
use crate::mesh::{Influences, Mesh, Sample, doubled_area};

/// Points spread evenly over the body, since vertices crowd where there is detail.
const BODY_SAMPLES: f32 = 12_000.0;
pub(super) const SAMPLES_PER_FIT: usize = 300;
/// A joint with less of the body's area than this, such as a finger, gets no capsule.
const MIN_SHARE: f32 = 0.004;
/// Skin that sticks out of the capsule shows through cloth, so it costs more than skin inside.
const OUTSIDE_COST: f32 = 12.0;

/// The centre and radius of each end.
pub(super) type Capsule = [f32; 8];

impl Collider {
    /// Colliders on the joints of a skinned mesh at rest: one tapered capsule for each part of the body, or two where
    /// the part is flat. Add them with [`Scope::Skeleton`](crate::Scope::Skeleton).
    pub fn fit_capsules(body: &Mesh) -> Result<Vec<Self>> {
        body.check()?;
        if body.influences.is_empty() {
            return Err(invalid("the body", "has no skin weights to fit capsules by; use a skinned mesh"));
        }
        let placed = |(joint, sample): (u16, Sample)| (joint, sample.point(&body.positions));
        let mut points: Vec<_> = sample_skin(body).into_iter().map(placed).collect();
        points.sort_by_key(|(joint, _)| *joint);
        let mut colliders = Vec::new();
        for part in points.chunk_by(|a, b| a.0 == b.0).filter(|part| part.len() as f32 >= MIN_SHARE * BODY_SAMPLES) {
            let skin: Vec<Vec3> =
                part.iter().step_by(part.len().div_ceil(SAMPLES_PER_FIT)).map(|point| point.1).collect();
            colliders.extend(
                fit_part(&skin)
                    .into_iter()
                    .map(|capsule| Self { space: Space::Joint(part[0].0), ..Self::new(shape_of(capsule)) }),
            );
        }
        Ok(colliders)
    }
}

pub(super) fn shape_of(capsule: Capsule) -> Shape {
    let (a, b) = (Vec3::from_slice(&capsule), Vec3::from_slice(&capsule[4..]));
    Shape::Capsule { a, b, radii: [capsule[3].abs(), capsule[7].abs()] }
}

/// Points on the skin, each with the joint that moves it most.
pub(super) fn sample_skin(body: &Mesh) -> Vec<(u16, Sample)> {
    let triangles = body.triangles();
    let area = |triangle: &[u32; 3]| doubled_area(*triangle, &body.positions).length();
    let spacing = (triangles.iter().map(area).sum::<f32>() / BODY_SAMPLES).max(f32::MIN_POSITIVE);
    let (mut points, mut owed, mut drawn) = (Vec::new(), 0.0, 0u32);
    for &vertices in &triangles {
        owed += area(&vertices) / spacing;
        while owed >= 1.0 {
            (owed, drawn) = (owed - 1.0, drawn + 1);
            // A low-discrepancy sequence, folded into the triangle.
            let [u, v] = [0.754_877_7, 0.569_840_3].map(|step: f64| (f64::from(drawn) * step).fract() as f32);
            let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
            let sample = Sample { vertices, weights: Vec3::new(1.0 - u - v, u, v) };
            let heaviest = Influences::blend(&body.influences, sample.parts()).iter().next();
            points.extend(heaviest.map(|(joint, _)| (joint, sample)));
        }
    }
    points
}

fn fit_part(points: &[Vec3]) -> Vec<Capsule> {
    let (centre, axes) = principal_axes(points);
    let (whole, whole_cost) = fit(points);
    let halves = axes.into_iter().map(|axis| {
        let (near, far): (Vec<Vec3>, Vec<Vec3>) = points.iter().partition(|point| (**point - centre).dot(axis) < 0.0);
        let pair = [near, far].map(|half| if half.len() < 8 { (whole, f32::INFINITY) } else { fit(&half) });
        (pair[0].1 + pair[1].1, vec![pair[0].0, pair[1].0])
    });
    let best = halves.min_by(|a, b| a.0.total_cmp(&b.0));
    // Every capsule costs time in every substep, so a second one must earn its place.
    let tolerable = points.len() as f32 * (0.1 * (whole[3] + whole[7]) / 2.0).powi(2);
    best.filter(|(cost, _)| *cost < 0.5 * whole_cost && whole_cost > tolerable).map_or(vec![whole], |(_, pair)| pair)
}

/// The centre, and the directions of the widest and second widest spread.
fn principal_axes(points: &[Vec3]) -> (Vec3, [Vec3; 2]) {
    let centre = points.iter().sum::<Vec3>() / points.len() as f32;
    let outer = |offset: Vec3| Mat3::from_cols(offset * offset.x, offset * offset.y, offset * offset.z);
    let spread: Mat3 = points.iter().map(|point| outer(*point - centre)).sum();
    let widest = |besides: Vec3| {
        (0..48).fold(Vec3::new(0.5, 0.7, 0.3), |axis, _| {
            (spread * axis).reject_from_normalized(besides).normalize_or(Vec3::Y)
        })
    };
    let first = widest(Vec3::ZERO);
    (centre, [first, widest(first)])
}

/// Coordinate descent from the principal axis. Returns the capsule and its cost, m².
fn fit(points: &[Vec3]) -> (Capsule, f32) {
    let (centre, [axis, _]) = principal_axes(points);
    let along = points.iter().map(|point| (*point - centre).dot(axis));
    let (low, high) = along.fold((0.0f32, 0.0f32), |(low, high), at| (low.min(at), high.max(at)));
    let radius = points.iter().map(|point| (*point - centre).reject_from_normalized(axis).length()).sum::<f32>()
        / points.len() as f32;
    let ends = [(low + radius).min(0.0), (high - radius).max(0.0)].map(|at| (centre + axis * at).extend(radius));
    improve(bytemuck::cast(ends), radius, points)
}

/// The same from any capsule of about this radius.
pub(super) fn improve(mut best: Capsule, radius: f32, points: &[Vec3]) -> (Capsule, f32) {
    let (mut least, mut stride) = (cost(&best, points), radius / 2.0);
    for _ in 0..60 {
        let before = least;
        for (index, sign) in (0..8).flat_map(|index| [(index, 1.0), (index, -1.0)]) {
            let mut trial = best;
            trial[index] += sign * stride;
            let trial_cost = cost(&trial, points);
            if trial_cost < least {
                (best, least) = (trial, trial_cost);
            }
        }
        if least == before {
            stride /= 2.0;
        }
        if stride < radius / 200.0 {
            break;
        }
    }
    (best, least)
}

pub(super) fn cost(capsule: &Capsule, points: &[Vec3]) -> f32 {
    let (a, axis) = (Vec3::from_slice(capsule), Vec3::from_slice(&capsule[4..]) - Vec3::from_slice(capsule));
    let (mut sum, mut reached) = (0.0, (f32::MAX, f32::MIN));
    let (length, direction) = (axis.length(), axis.normalize_or(Vec3::Y));
    for point in points {
        let at = (*point - a).dot(direction);
        let along = (at / length.max(1e-9)).clamp(0.0, 1.0);
        let gap = point.distance(a + axis * along) - (capsule[3] + (capsule[7] - capsule[3]) * along);
        sum += gap * gap * if gap > 0.0 { OUTSIDE_COST } else { 1.0 };
        reached = (reached.0.min(at), reached.1.max(at));
    }
    // An open tube of skin would let the ends run on for nothing.
    let overhangs = [reached.0 + capsule[3], length + capsule[7] - reached.1].map(|overhang| overhang.max(0.0).powi(2));
    sum + 0.01 * points.len() as f32 * (overhangs[0] + overhangs[1])
}
