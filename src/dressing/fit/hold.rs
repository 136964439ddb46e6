//! Where a garment is held, and how far the rest of it may move.

use glam::{FloatExt, Vec3};

use super::anatomy::{Worn, distances_from};
use super::body::{Landmarks, Part};
use super::field::Field;
use super::guess::Piece;
use super::relax::Drawn;
use super::section::ramp;
use super::standard;
use crate::mesh::{Face, Nearest, Surface, bounds, doubled_area};

/// Metres: cloth that is no more than this beyond its gap rests on the skin, and a waistband or a collar is this wide.
const RESTING: f32 = 0.015;
const BAND: f32 = 0.02;
/// Metres past the edge of an outer garment that an inner one is still tucked in.
const TUCK: f32 = 0.03;
/// The least upward part of the normal of a shoulder that cloth rests on.
const LEVEL: f32 = 0.55;
/// Of the way along the cloth to the pins: how far a point may move.
const SWING: f32 = 1.2;
/// Metres. Edges that lie this near to each other down a top are buttoned, and may then move only this far.
const BUTTONED: f32 = 0.012;
/// Cloth round the trunk or a limb may move this many metres, and this many times its gap to the skin.
const SNUG_FREEDOM: f32 = 0.05;
const LOOSE_FREEDOM: f32 = 2.5;
/// Metres; more is no limit to a garment.
pub(crate) const MOST_FREEDOM: f32 = 1.0;

/// The particles that are drawn to the skin to hold a piece up.
pub(super) fn holders(piece: &Piece, graded: &Surface, landmarks: &Landmarks) -> Vec<Drawn> {
    let (all, highest) = (0..graded.positions.len() as u32, bounds(graded.positions.iter().copied()).1.y);
    let (shoulder, normals) = (landmarks.arms[0][0], graded.normals());
    let is_over_shoulder = |&own: &u32| {
        let at = graded.position(own);
        at.x.abs() < shoulder.x
            && (shoulder.y..landmarks.shoulder_top + 0.1).contains(&at.y)
            && normals[own as usize].y > LEVEL
    };
    let is_near_top = |&own: &u32| graded.position(own).y > highest - BAND;
    let along = |axes: Vec3| move |particle: u32| Drawn { particle, axes, room: 0.0 };
    match piece.anatomy.worn {
        Worn::Shoulders if all.clone().any(|own| is_over_shoulder(&own)) => {
            all.filter(is_over_shoulder).map(along(Vec3::Y)).collect()
        }
        Worn::Cape => {
            let is_collar =
                |&own: &u32| graded.position(own).x.abs() < shoulder.x && graded.position(own).y > shoulder.y;
            graded.rim().filter(is_collar).map(along(Vec3::ONE)).collect()
        }
        _ if piece.anatomy.top.is_empty() => all.filter(is_near_top).map(along(Vec3::ONE.with_y(0.0))).collect(),
        _ => piece.anatomy.top.iter().copied().map(along(Vec3::ONE.with_y(0.0))).collect(),
    }
}

/// The particles of a piece that an outer one goes over, which are tucked in to fit under it. Both are graded, and have
/// the part of the body that each particle covers.
pub(super) fn tucked([inner, outer]: [(&Surface, &[Part]); 2], field: &mut Field, gap: f32) -> Vec<Drawn> {
    let tree = Nearest::new(&outer.0.positions, outer.0.triangles());
    let arm = |part: Part| matches!(part, Part::Arm(_)).then_some(part);
    let tuck = |particle: u32| {
        let over = tree.sample(inner.0.position(particle), Vec3::ZERO);
        let offset = inner.0.position(particle) - over.point(&outer.0.positions);
        let beyond = offset.reject_from_normalized(doubled_area(over.vertices, &outer.0.positions).normalize_or_zero());
        let is_covered =
            beyond.length() < TUCK && over.parts().any(|(own, _)| arm(outer.1[own]) == arm(inner.1[particle as usize]));
        let room = || (field.at(over.point(&outer.0.positions)).0 - 2.0 * gap).max(0.5 * gap);
        is_covered.then(room).map(|room| Drawn { particle, axes: Vec3::ONE, room })
    };
    (0..inner.1.len() as u32).filter_map(tuck).collect()
}

/// Those that have come to rest on the skin. With no holders, those are the highest that touch it.
pub(super) fn pins(fitted: &Surface, holders: Option<&[Drawn]>, field: &mut Field, gap: f32) -> Vec<u32> {
    let mut rests = |own: u32, is_on_top: bool| {
        let (distance, outward) = field.at(fitted.position(own));
        distance < gap + RESTING && (!is_on_top || outward.y > LEVEL)
    };
    if let Some(holders) = holders {
        return holders.iter().filter(|own| rests(own.particle, own.axes == Vec3::Y)).map(|own| own.particle).collect();
    }
    let mut touching: Vec<u32> = (0..fitted.positions.len() as u32).filter(|&own| rests(own, false)).collect();
    let highest = bounds(touching.iter().map(|&own| fitted.position(own))).1.y;
    touching.retain(|&own| fitted.position(own).y > highest - BAND);
    touching
}

/// The particles of rims that lie against another rim above the hips, as the fronts of a buttoned shirt do.
fn buttoned(piece: &Surface) -> Vec<u32> {
    let is_open = |[from, to, _]: &[u32; 3]| piece.rings.get(*to).iter().all(|wedge| wedge[0] != *from);
    let is_high = |[from, ..]: &[u32; 3]| piece.position(*from).y > standard::HIP;
    let sides: Vec<[u32; 3]> = piece.faces.iter().flat_map(Face::wedges).filter(is_open).filter(is_high).collect();
    if sides.is_empty() {
        return Vec::new();
    }
    let tree = Nearest::new(&piece.positions, sides.iter().map(|&[from, to, _]| [from, to, to]).collect());
    let way = |own: &[u32; 3]| (piece.position(own[1]) - piece.position(own[0])).normalize_or_zero();
    let meets_another = |own: &&[u32; 3]| {
        let at = piece.position(own[0]);
        let is_near = |other: &[u32; 3]| Nearest::new(&piece.positions, vec![*other]).distance(at) < BUTTONED;
        let near = tree.overlapping(at - BUTTONED, at + BUTTONED);
        way(own).y.abs() > 0.7 && near.iter().any(|other| way(other).dot(way(own)) < -0.8 && is_near(other))
    };
    sides.iter().filter(meets_another).map(|own| own[0]).collect()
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
    let buttons = if piece.anatomy.worn == Worn::Shoulders { buttoned(&piece.surface) } else { Vec::new() };
    let to_buttons = distances_from(fitted, &buttons);
    let band = if piece.anatomy.worn == Worn::Waist { BAND } else { 0.0 };
    let wraps = landmarks.filter(|_| piece.anatomy.worn != Worn::Cape);
    let own = |(particle, at): (usize, &Vec3)| {
        let swing = SWING * (to_pins[particle] - band).max(0.0);
        let is_tube = parts[particle] != Part::Trunk || piece.anatomy.legs.is_some();
        let hangs = wraps.map_or(1.0, |own| if is_tube { 0.0 } else { ramp(own.waist, own.crotch, at.y) });
        let snug = swing.min(SNUG_FREEDOM + LOOSE_FREEDOM * field.at(*at).0.max(0.0));
        snug.lerp(swing, hangs).min(BUTTONED + SWING * to_buttons[particle]).min(MOST_FREEDOM)
    };
    fitted.positions.iter().enumerate().map(own).collect()
}
