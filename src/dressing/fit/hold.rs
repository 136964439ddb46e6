//! Where a garment is held, and how far the rest of it may move.

use glam::{FloatExt, Vec3};

use super::anatomy::{Worn, distances_from};
use super::body::{Landmarks, Part};
use super::field::Field;
use super::guess::Piece;
use super::section::ramp;
use crate::mesh::{Surface, bounds};

/// Metres: cloth that is no more than this beyond its gap rests on the skin, and a waistband or a collar is this wide.
const RESTING: f32 = 0.015;
const BAND: f32 = 0.02;
/// The least upward part of the normal of a shoulder that cloth rests on.
const LEVEL: f32 = 0.55;
/// Of the way along the cloth to the pins: how far a point may move.
const SWING: f32 = 0.7;
/// Cloth round the trunk or a limb may move this many metres, and this many times its gap to the skin.
const SNUG_FREEDOM: f32 = 0.05;
const LOOSE_FREEDOM: f32 = 2.5;
/// Metres; more is no limit to a garment.
pub(crate) const MOST_FREEDOM: f32 = 1.0;

/// The particles that are drawn to the skin to hold a piece up, each with the axes that it moves along.
pub(super) fn holders(piece: &Piece, graded: &Surface, landmarks: &Landmarks) -> Vec<(u32, Vec3)> {
    let (all, highest) = (0..graded.positions.len() as u32, bounds(graded.positions.iter().copied()).1.y);
    let (shoulder, normals) = (landmarks.arms[0][0], graded.normals());
    let is_over_shoulder = |&own: &u32| {
        let at = graded.position(own);
        at.x.abs() < shoulder.x
            && (shoulder.y..landmarks.shoulder_top + 0.1).contains(&at.y)
            && normals[own as usize].y > LEVEL
    };
    let is_near_top = |&own: &u32| graded.position(own).y > highest - BAND;
    let along = |axes: Vec3| move |own: u32| (own, axes);
    match piece.anatomy.worn {
        Worn::Shoulders if all.clone().any(|own| is_over_shoulder(&own)) => {
            all.filter(is_over_shoulder).map(along(Vec3::Y)).collect()
        }
        Worn::Cape => {
            let rim = graded.edges.iter().filter(|edge| edge.face_count == 1).flat_map(|edge| edge.ends);
            let is_collar =
                |&own: &u32| graded.position(own).x.abs() < shoulder.x && graded.position(own).y > shoulder.y;
            rim.filter(is_collar).map(along(Vec3::ONE)).collect()
        }
        _ if piece.anatomy.top.is_empty() => all.filter(is_near_top).map(along(Vec3::ONE.with_y(0.0))).collect(),
        _ => piece.anatomy.top.iter().copied().map(along(Vec3::ONE.with_y(0.0))).collect(),
    }
}

/// Those that have come to rest on the skin. With no holders, those are the highest that touch it.
pub(super) fn pins(fitted: &Surface, holders: Option<&[(u32, Vec3)]>, field: &mut Field, gap: f32) -> Vec<u32> {
    let mut rests = |own: u32, is_on_top: bool| {
        let (distance, outward) = field.at(fitted.position(own));
        distance < gap + RESTING && (!is_on_top || outward.y > LEVEL)
    };
    if let Some(holders) = holders {
        return holders.iter().filter(|&&(own, axes)| rests(own, axes == Vec3::Y)).map(|own| own.0).collect();
    }
    let mut touching: Vec<u32> = (0..fitted.positions.len() as u32).filter(|&own| rests(own, false)).collect();
    let highest = bounds(touching.iter().map(|&own| fitted.position(own))).1.y;
    touching.retain(|&own| fitted.position(own).y > highest - BAND);
    touching
}

/// For each particle, its max distance.
pub(super) fn freedom(
    piece: &Piece,
    fitted: &Surface,
    pins: &[u32],
    field: &mut Field,
    landmarks: Option<&Landmarks>,
) -> Vec<f32> {
    let (to_pins, parts) = (distances_from(fitted, pins), piece.parts());
    let band = if piece.anatomy.worn == Worn::Waist { BAND } else { 0.0 };
    let wraps = landmarks.filter(|_| piece.anatomy.worn != Worn::Cape);
    let own = |(particle, at): (usize, &Vec3)| {
        let swing = SWING * (to_pins[particle] - band).max(0.0);
        let is_tube = parts[particle] != Part::Trunk || piece.anatomy.legs.is_some();
        let hangs = wraps.map_or(1.0, |own| if is_tube { 0.0 } else { ramp(own.waist, own.crotch, at.y) });
        let snug = swing.min(SNUG_FREEDOM + LOOSE_FREEDOM * field.at(*at).0.max(0.0));
        snug.lerp(swing, hangs).min(MOST_FREEDOM)
    };
    fitted.positions.iter().enumerate().map(own).collect()
}
