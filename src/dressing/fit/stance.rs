//! The pose that a wearer is fitted in.

use glam::Vec3;

use super::body::Body;
use super::garment::Garment;
use super::section::mean;
use super::skeleton::Skeleton;

/// Degrees from hanging down. To leave room under them, arms are held out at least this far, and this much more for each
/// further pair of sleeves.
const LEAST_ARMS: f32 = 35.0;
const LAYER_ARMS: f32 = 10.0;
/// Of arms through armholes, and of legs in trousers.
const BARE_ARMS: f32 = 50.0;
const TROUSER_LEGS: f32 = 7.0;

/// The turns that suit the garments best. One that was placed by hand keeps the pose that it was placed in.
pub(super) fn suiting_turns(
    skeleton: &Skeleton,
    at_rest: &Body,
    garments: &[Garment],
    arms: Option<f32>,
) -> Vec<(u16, Vec3)> {
    let is_free = !garments.iter().any(Garment::is_placed);
    let pieces = || garments.iter().flat_map(|own| &own.guess.pieces).filter(|_| is_free);
    let sleeves: Vec<Vec3> = pieces().filter_map(|own| Some(own.sleeve_line(0)?.1)).collect();
    let suited = match mean(&sleeves) {
        Vec3::ZERO if pieces().any(|own| own.anatomy.sleeves.is_some()) => BARE_ARMS,
        Vec3::ZERO => skeleton.spread(&skeleton.arms[0], 0),
        way => way.x.atan2(-way.y).to_degrees().min(90.0),
    };
    let least = LEAST_ARMS + LAYER_ARMS * sleeves.len().saturating_sub(1) as f32;
    let arm = skeleton.arms[0].line.map(|at| skeleton.to_standard.apply(at));
    let arms = arms.or(is_free.then(|| at_rest.clear_arms(arm, suited.max(least))));
    let has_legs = pieces().any(|own| own.anatomy.legs.is_some());
    let legs = has_legs.then(|| skeleton.spread(&skeleton.legs[0], 0).max(TROUSER_LEGS));
    let pairs = [(&skeleton.arms, arms), (&skeleton.legs, legs)].into_iter();
    pairs.flat_map(|(pair, spread)| spread.into_iter().flat_map(|own| skeleton.turns(pair, own))).collect()
}
