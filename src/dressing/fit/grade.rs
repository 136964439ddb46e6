//! Grades a garment, as a pattern maker does: each part gets the wearer's length and girth there, and keeps its cut.

use glam::{FloatExt, Quat, Vec3};

use super::SIDES;
use super::anatomy::{Limb, Worn, points};
use super::body::{Body, Landmarks, Part};
use super::guess::{Guess, Piece};
use super::section::{Column, Section, contour, mean, ramp};
use super::standard;
use super::tube::{Heights, Sizing, Tube};
use crate::mesh::{bounds, doubled_area};

/// Metres. A shorter sleeve is an armhole; and a shorter one than the second points the way that its cuff does.
const SHORTEST_SLEEVE: f32 = 0.02;
const SHORT_SLEEVE: f32 = 0.15;
/// Metres beyond the armpit over which a sleeve blends into the trunk: under the arm, and over the shoulder.
const ARMPIT_BLEND: f32 = 0.05;
const SHOULDER_BLEND: f32 = 0.15;
/// The length of a sheet's mean level normal: 1 if it is flat, 0.64 for half a tube, and this for two thirds.
const WRAPPING: f32 = 0.41;
/// Gaps of room that a garment has at least, to move in.
const EASE: f32 = 2.0;
/// A garment of a size that was given is taken in to no less than this.
const LEAST_TAKEN_IN: f32 = 0.8;

pub(super) struct Grading<'a> {
    pub landmarks: &'a Landmarks,
    heights: Heights,
    /// The scale that keeps the size that it was given, if it was.
    kept_size: Option<f32>,
    gap: f32,
}

impl Piece {
    /// Where a sleeve's shoulder joint would be, and the way that the arm would point. `None` for an armhole.
    pub fn sleeve_line(&self, side: usize) -> Option<(Vec3, Vec3)> {
        let (surface, sleeve) = (&self.surface, &self.anatomy.sleeves.as_ref()?[side]);
        let ((armpit, top), cuff) = (self.anatomy.shoulder(surface)?, points(surface, &sleeve.cuff));
        let (low, high) = bounds(self.ring(sleeve, sleeve.length()));
        let shoulder = Vec3::new(
            armpit.x * SIDES[side],
            top - (standard::SHOULDER_TOP - standard::SHOULDER),
            low.midpoint(high).z,
        );
        let by_rings = mean(&cuff) - mean(&self.ring(sleeve, sleeve.length()));
        let by_ends = (mean(&cuff) - shoulder).normalize_or(Vec3::NEG_Y);
        let way = if sleeve.length() < SHORT_SLEEVE {
            (by_rings.normalize_or_zero() + by_ends).normalize_or(by_ends)
        } else {
            by_ends
        };
        (sleeve.length() > SHORTEST_SLEEVE).then_some((shoulder, way))
    }

    /// Whether it goes most of the way round, as a cloak does.
    fn wraps(&self) -> bool {
        let areas =
            self.surface.triangles().into_iter().map(|own| doubled_area(own, &self.surface.positions).with_y(0.0));
        areas.clone().sum::<Vec3>().length() < WRAPPING * areas.map(Vec3::length).sum::<f32>()
    }

    fn ring(&self, limb: &Limb, distance: f32) -> Vec<Vec3> {
        contour(&self.surface.positions, &self.surface.triangles(), |own| limb.distances[own] - distance)
    }

    fn triangles_of(&self, has: impl Fn(usize) -> bool) -> Vec<[u32; 3]> {
        self.surface.triangles().into_iter().filter(|corners| corners.iter().any(|&own| has(own as usize))).collect()
    }

    /// The part of a body that each particle covers.
    pub fn parts(&self) -> Vec<Part> {
        let leg = |own: usize| {
            let [left, right] = self.anatomy.legs.as_ref()?;
            let is_below = self.surface.positions[own].y < self.surface.position(left.root).y;
            is_below.then_some(Part::Leg(usize::from(right.distances[own] < left.distances[own])))
        };
        let part = |own: usize| self.anatomy.sleeve_of(own).map(Part::Arm).or(leg(own)).unwrap_or(Part::Trunk);
        (0..self.particles.len()).map(part).collect()
    }
}

impl<'a> Grading<'a> {
    /// `raise` lifts the garment.
    pub fn new(guess: &Guess, landmarks: &'a Landmarks, kept_size: Option<f32>, raise: f32, gap: f32) -> Self {
        let Landmarks { crotch, hip, waist, shoulder_top, .. } = *landmarks;
        let trousers =
            guess.pieces.iter().find_map(|own| Some(own.surface.position(own.anatomy.legs.as_ref()?[0].root).y));
        // A dropped crotch is a style.
        let crotch = trousers.filter(|own| (standard::CROTCH - own).abs() < 0.12).map(|own| [own, crotch - 2.0 * gap]);
        let (shoulders, waist) = ([standard::SHOULDER_TOP, shoulder_top + gap], [standard::WAIST, waist]);
        let anchor = if guess.leader().anatomy.worn == Worn::Waist { crotch.unwrap_or(waist) } else { shoulders };
        let mut heights = Heights(vec![anchor]);
        if let Some(size) = kept_size {
            heights.0 = [-10.0, 10.0].map(|offset| [anchor[0] + offset, anchor[1] + offset * size]).into();
        } else {
            let lowest = bounds(guess.pieces.iter().flat_map(|own| own.surface.positions.iter().copied())).0.y;
            let ankles = [lowest.min(standard::ANKLE), standard::ANKLE + 0.03];
            let pairs =
                [Some(shoulders), crotch, Some(ankles), Some(waist), crotch.is_none().then_some([standard::HIP, hip])];
            pairs.into_iter().flatten().for_each(|pair| heights.add(pair));
        }
        heights.0.iter_mut().for_each(|pair| pair[1] += raise);
        Self { landmarks, heights, kept_size, gap }
    }

    fn sizing(&self, size: f32) -> Sizing {
        Sizing {
            least: self.kept_size.unwrap_or(size),
            gap: self.gap,
            ease: EASE * self.gap,
            hangs_from: f32::MIN,
            waistband: None,
        }
    }

    fn trunk(&self, piece: &Piece, raised: &[Vec3], body: &Body) -> Tube {
        let (anatomy, (low, high)) = (&piece.anatomy, bounds(raised.iter().copied()));
        let height = |limbs: &Option<[Limb; 2]>| {
            limbs.as_ref().map(|own| raised[own[0].root as usize].y.min(raised[own[1].root as usize].y))
        };
        let cloth = anatomy.trunk(&piece.surface, raised);
        let neckline = anatomy.top.iter().map(|&own| raised[own as usize].y).reduce(f32::min);
        let rim = if cloth.top.is_empty() { neckline.unwrap_or(high.y) - 0.01 } else { mean(&cloth.top).y };
        let top = height(&anatomy.sleeves).map_or(rim, |armpit| armpit - 0.03).min(standard::SHOULDER - 0.06);
        let hem = if cloth.bottom.is_empty() { low.y + 0.01 } else { mean(&cloth.bottom).y };
        let is_top = anatomy.worn != Worn::Waist;
        let sizing = Sizing {
            hangs_from: match anatomy.legs {
                Some(_) => f32::MIN,
                None if is_top => self.landmarks.waist,
                None => top,
            },
            waistband: (!is_top).then_some(self.kept_size.map_or(0.0, |size| LEAST_TAKEN_IN * size)),
            ..self.sizing(if is_top { self.landmarks.chest_size } else { self.landmarks.hip_size })
        };
        Tube::new(&cloth, &body.trunk(), [height(&anatomy.legs).unwrap_or(hem), top], sizing)
    }

    fn grade_legs(&self, piece: &Piece, legs: &[Limb; 2], raised: &[Vec3], body: &Body, graded: &mut [Vec3]) {
        let (crotch, parts) = (raised[legs[0].root as usize].y, piece.parts());
        for (side, leg) in legs.iter().enumerate() {
            let bottom: Vec<Vec3> = leg.cuff.iter().map(|&own| raised[own as usize]).collect();
            let span = [mean(&bottom).y, crotch - 0.03];
            let triangles = piece.triangles_of(|own| parts[own] == Part::Leg(side));
            let cloth = Column { positions: raised.to_vec(), triangles, bottom, ..Column::default() };
            let tube = Tube::new(
                &cloth,
                &body.column(|part| part == Part::Leg(side)),
                span,
                self.sizing(self.landmarks.hip_size),
            );
            for (own, (at, graded)) in raised.iter().zip(&mut *graded).enumerate() {
                let nearer = legs[1 - side].distances[own] - leg.distances[own];
                let share = ramp(0.0, 0.06, nearer) * ramp(crotch + 0.1, crotch - 0.06, at.y);
                let mut placed = tube.apply(*at);
                // Wide legs would go through each other.
                placed.x = (placed.x * SIDES[side]).max(self.gap + 0.1 * placed.x * SIDES[side]) * SIDES[side];
                *graded = graded.lerp(placed, share);
            }
        }
    }

    fn grade_sleeve(&self, piece: &Piece, sleeve: &Limb, side: usize, body: &Body, graded: &mut [Vec3]) {
        let Some((shoulder, way)) = piece.sleeve_line(side) else { return };
        let [joint, wrist] = self.landmarks.arms[side];
        // Both arms are hung straight down from the origin, by way of the wearer's own.
        let hang = Quat::from_rotation_arc((wrist - joint).normalize_or(Vec3::NEG_Y), Vec3::NEG_Y);
        let turn = hang * Quat::from_rotation_arc(way, hang.conjugate() * Vec3::NEG_Y);
        let down = |at: Vec3| -(turn * (at - shoulder)).y;
        let (root, cuff) =
            (down(piece.surface.position(sleeve.root)), down(mean(&points(&piece.surface, &sleeve.cuff))));
        let (arm, reach) = (joint.distance(wrist), standard::ARM.max(cuff + 0.02));
        let stretch = self.kept_size.unwrap_or(arm / reach);
        // On a stout wearer the trunk's armpit is farther along the arm than the sleeve's.
        let start = (root * stretch).max(-(hang * (graded[sleeve.root as usize] - joint)).y).min(0.7 * arm);
        let stretch = stretch.min((self.kept_size.map_or(arm, |_| f32::MAX) - start) / (cuff - root).max(1e-3));
        let hung = |at: &Vec3| (turn * (*at - shoulder)).with_y(-start - (down(*at) - root) * stretch);
        let cloth = Column {
            positions: piece.surface.positions.iter().map(hung).collect(),
            triangles: piece.triangles_of(|own| sleeve.distances[own] < sleeve.length()),
            top: piece.ring(sleeve, sleeve.length()).iter().map(hung).collect(),
            bottom: points(&piece.surface, &sleeve.cuff).iter().map(hung).collect(),
        };
        let mut arm = body.column(|part| part == Part::Arm(side));
        arm.positions.iter_mut().for_each(|at| *at = hang * (*at - joint));
        let span = [mean(&cloth.bottom).y, mean(&cloth.top).y];
        let tube = Tube::new(&cloth, &arm, span, self.sizing(self.landmarks.chest_size));
        let armpit = piece.surface.position(sleeve.root);
        for (own, (at, graded)) in piece.surface.positions.iter().zip(graded).enumerate() {
            let blend = ARMPIT_BLEND.lerp(SHOULDER_BLEND, ramp(armpit.y, shoulder.y, at.y));
            let along = ramp(sleeve.length() + blend, (sleeve.length() - 0.03).max(0.0), sleeve.distances[own]);
            let outside = ramp(0.5, 1.0, at.x / armpit.x).max(f32::from(sleeve.distances[own] < sleeve.length()));
            *graded = graded.lerp(joint + hang.conjugate() * tube.apply(cloth.positions[own]), along * outside);
        }
    }

    /// A cape goes behind the neck, and is as much broader as the chest is.
    fn cape(&self, raised: Vec<Vec3>, body: &Body) -> Vec<Vec3> {
        let back = body.trunk().at(standard::SHOULDER).map_or(0.0, |own| own.centre.y - own.size.y / 2.0);
        let size = self.sizing(self.landmarks.chest_size).least;
        raised.into_iter().map(|at| Vec3::new(at.x * size, at.y, at.z * size + back - self.gap)).collect()
    }

    /// Where each particle of a piece goes.
    pub fn apply(&self, piece: &Piece, body: &Body) -> Vec<Vec3> {
        let raised: Vec<Vec3> = piece.surface.positions.iter().map(|at| at.with_y(self.heights.apply(at.y))).collect();
        if piece.anatomy.worn == Worn::Cape && !piece.wraps() {
            return self.cape(raised, body);
        }
        let trunk = self.trunk(piece, &raised, body);
        let mut graded: Vec<Vec3> = raised.iter().map(|&at| trunk.apply(at)).collect();
        if let Some(legs) = &piece.anatomy.legs {
            self.grade_legs(piece, legs, &raised, body, &mut graded);
        }
        for (side, sleeve) in piece.anatomy.sleeves.iter().flatten().enumerate() {
            self.grade_sleeve(piece, sleeve, side, body, &mut graded);
        }
        graded
    }

    /// If the opening that a graded piece hangs by is wider than all that is below it, their girths.
    pub fn slips_over(&self, piece: &Piece, graded: &[Vec3], body: &Body) -> Option<[f32; 2]> {
        let rim: Vec<Vec3> = piece.anatomy.top.iter().map(|&own| graded[own as usize]).collect();
        let (opening, height) = (Section::of(&rim)?.girth, mean(&rim).y);
        let holding = match piece.anatomy.worn {
            Worn::Waist => {
                body.trunk().widest(self.landmarks.crotch.min(height), height) + std::f32::consts::TAU * 2.0 * self.gap
            }
            _ => body.column(|part| part != Part::End).widest(standard::SHOULDER - 0.05, standard::SHOULDER),
        };
        (opening > 1.1 * holding && piece.anatomy.worn != Worn::Cape).then_some([opening, holding])
    }
}
