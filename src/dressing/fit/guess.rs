//! Finds a garment's axes and units, and stands it on the standard person.

use std::collections::BTreeMap;

use glam::{Mat3, Quat, Vec3};

use super::anatomy::{Anatomy, Worn, opening_count, points};
use super::section::{Section, contour, mean};
use super::standard::{self, nearest_unit};
use crate::mesh::{Face, Nearest, Surface, Winding, bounds};
use crate::transform::Transform;

/// A piece with less than this share of the largest one's area is a trim, which goes where the cloth under it does.
const TRIM_SHARE: f32 = 0.15;
/// Of the garment's diagonal: how far a trim may stand off.
const TRIM_REACH: f32 = 0.12;
const MOST_PIECES: usize = 6;
/// A garment that is this many times the usual size, or as small, is still taken to be in a real unit.
const SIZE_RANGE: f32 = 1.4;
const CAPE_RANGE: f32 = 2.5;
/// Each axis that may be up, likeliest first, with its usual front.
const AXES: [(Vec3, Vec3); 6] = [
    (Vec3::Y, Vec3::Z),
    (Vec3::Z, Vec3::NEG_Y),
    (Vec3::NEG_Y, Vec3::Z),
    (Vec3::NEG_Z, Vec3::Y),
    (Vec3::X, Vec3::Z),
    (Vec3::NEG_X, Vec3::Z),
];
const FLAGS: &str = "If it is one, say how it is held with `--worn shoulders`, `waist` or `cape`, and perhaps `--up`; or \
                     put it on the wearer yourself, and give `--worn as-placed`";

/// What is known of a garment. What is not is guessed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Hints {
    /// How it is held.
    pub worn: Option<Worn>,
    /// The metres in one of its units. With this it keeps its size, and is only let out where it is tight.
    pub scale: Option<f32>,
    /// The direction in its file that is up.
    pub up: Option<Vec3>,
    /// The direction that it faces there.
    pub front: Option<Vec3>,
    /// Metres to wear it higher by.
    pub raise: f32,
}

/// A large part of a garment that is joined to no other.
pub(super) struct Piece {
    /// Each particle's number in the whole.
    pub particles: Vec<u32>,
    pub surface: Surface,
    pub anatomy: Anatomy,
}

/// A garment on the standard person; or, if it is worn as placed, in its wearer's space.
pub(super) struct Guess {
    /// From its file to there.
    pub place: Transform,
    /// Innermost first.
    pub pieces: Vec<Piece>,
    pub up: Vec3,
    pub front: Vec3,
    /// The name of the real unit that it seems to be in.
    pub unit: Option<&'static str>,
}

type Part = (Vec<u32>, Surface);

/// Largest first, without trims.
fn large_parts(whole: &Surface) -> Vec<Part> {
    let mut faces = BTreeMap::<u32, Vec<Face>>::new();
    whole
        .faces
        .iter()
        .for_each(|face| faces.entry(whole.piece_of[face.corners()[0] as usize]).or_default().push(*face));
    let area = |faces: &Vec<Face>| faces.iter().map(|face| face.area(&whole.positions)).sum::<f32>();
    let mut parts: Vec<(f32, Vec<Face>)> = faces.into_values().map(|own| (area(&own), own)).collect();
    parts.sort_by(|a, b| b.0.total_cmp(&a.0));
    let alone = |(_, faces): &(f32, Vec<Face>)| {
        let mut particles: Vec<u32> = faces.iter().flat_map(Face::corners).copied().collect();
        particles.sort_unstable();
        particles.dedup();
        let renumber = |corner: u32| particles.partition_point(|&own| own < corner) as u32;
        let surface =
            Surface::unwelded(points(whole, &particles), &Vec::from_iter(faces.iter().map(|own| own.map(renumber))));
        (particles, surface)
    };
    parts.iter().take_while(|part| part.0 > TRIM_SHARE * parts[0].0).map(alone).collect()
}

fn has_stray_trim(whole: &Surface, parts: &[Part]) -> bool {
    let tree = Nearest::among(&whole.positions, parts.iter().flat_map(|part| part.0.iter().copied()));
    let (low, high) = bounds(whole.positions.iter().copied());
    let mut corners = whole.faces.iter().flat_map(Face::corners);
    corners.any(|&own| tree.distance(whole.position(own)) > TRIM_REACH * low.distance(high))
}

fn pieces_at(parts: &[Part], place: Transform, said: Option<Worn>) -> Option<Vec<Piece>> {
    let piece = |(particles, surface): &Part| {
        let mut surface = surface.clone();
        surface.positions.iter_mut().for_each(|at| *at = place.apply(*at));
        // What is said of an outfit is said of its highest piece, so each is first asked for itself.
        let own = (parts.len() > 1 && said != Some(Worn::AsPlaced)).then(|| Anatomy::of(&surface, None)).flatten();
        Some(Piece { anatomy: own.or_else(|| Anatomy::of(&surface, said))?, particles: particles.clone(), surface })
    };
    let pieces: Vec<Piece> = parts.iter().map(piece).collect::<Option<_>>()?;
    // Several flat sheets are a pattern's panels.
    (pieces.iter().filter(|own| own.anatomy.worn == Worn::Cape).count() < 2).then_some(pieces)
}

fn standing(up: Vec3, front: Vec3) -> Transform {
    Transform::new(Vec3::ZERO, Quat::from_mat3(&Mat3::from_cols(up.cross(front), up, front)).conjugate(), 1.0)
}

/// The piece that the others go by.
fn leader(pieces: &[Piece]) -> &Piece {
    let with = |worn| pieces.iter().find(move |own| own.anatomy.worn == worn);
    with(Worn::Shoulders).or(with(Worn::Waist)).unwrap_or(&pieces[0])
}

/// The up and the front with which it is a garment.
fn find_axes(parts: &[Part], hints: &Hints) -> Option<(Vec3, Vec3)> {
    let usual_front = |up: Vec3| AXES.iter().find(|own| own.0 == up).map_or(up.any_orthonormal_vector(), |own| own.1);
    let ups = hints.up.map_or(AXES.map(|own| own.0).to_vec(), |up| vec![up]);
    let fronts = |up: Vec3| hints.front.map_or(vec![usual_front(up), up.cross(usual_front(up))], |own| vec![own]);
    let all = || {
        ups.iter()
            .flat_map(|&up| fronts(up).into_iter().map(move |front| (up, front)))
            .filter(|own| own.0.dot(own.1).abs() < 0.01)
    };
    if hints.worn == Some(Worn::AsPlaced) {
        return all().next();
    }
    let suits = |(up, front): (Vec3, Vec3)| {
        let pieces = pieces_at(parts, standing(up, front), None)?;
        let Piece { surface, anatomy, .. } = leader(&pieces);
        let is_deep = Section::of(&points(surface, &anatomy.top)).is_some_and(|top| top.size.y > 1.2 * top.size.x);
        let is_sideways = is_deep && anatomy.worn == Worn::Waist && anatomy.legs.is_none() && front == usual_front(up);
        let front = match hints.front {
            None if is_sideways => up.cross(front),
            None if anatomy.is_backwards(surface) => -front,
            _ => front,
        };
        Some((up, front))
    };
    all().find_map(suits).or(hints.worn.and_then(|_| all().next()))
}

impl Piece {
    /// The metres in a unit if it is of the usual size, and how many times larger or smaller it may well be.
    fn usual_scale(&self) -> (f32, f32) {
        let (surface, anatomy) = (&self.surface, &self.anatomy);
        let ((low, high), trunk) =
            (bounds(surface.positions.iter().copied()), anatomy.trunk(surface, &surface.positions));
        let by_girth = match (anatomy.worn, anatomy.shoulder(surface)) {
            (_, Some((armpit, top))) => {
                let girth = trunk.widest(armpit.y - 0.5 * (top - armpit.y), armpit.y);
                Some(standard::TOP_GIRTH / girth)
            }
            (Worn::Waist, _) => {
                let band = Section::of(&points(surface, &anatomy.top)).or(trunk.at(high.y - 0.03 * (high.y - low.y)));
                band.map(|band| standard::WAISTBAND_GIRTH / band.girth)
            }
            _ => None,
        };
        let by_length = (standard::CAPE_LENGTH / (high.y - low.y).max(0.3 * low.distance(high)), CAPE_RANGE);
        by_girth.filter(|scale| scale.is_finite()).map_or(by_length, |scale| (scale, SIZE_RANGE))
    }

    /// The point that it is hung by, and that point's height on the standard person.
    fn anchor(&self) -> (Vec3, f32) {
        let (surface, anatomy) = (&self.surface, &self.anatomy);
        let (low, high) = bounds(surface.positions.iter().copied());
        let centre = low.midpoint(high);
        match (anatomy.worn, anatomy.shoulder(surface), &anatomy.legs) {
            (_, Some((_, top)), _) => (centre.with_y(top), standard::SHOULDER_TOP),
            (_, _, Some(legs)) => (centre.with_y(surface.position(legs[0].root).y), standard::CROTCH),
            (Worn::Waist, ..) if anatomy.top.is_empty() => (centre.with_y(high.y), standard::WAIST),
            (Worn::Waist, ..) => (mean(&points(surface, &anatomy.top)).with_x(centre.x), standard::WAIST),
            _ => {
                let spine =
                    contour(&surface.positions, &surface.triangles(), |own| surface.positions[own].x - centre.x);
                let top = spine.into_iter().max_by(|a, b| a.y.total_cmp(&b.y));
                (top.unwrap_or(centre.with_y(high.y)), standard::SHOULDER_TOP + 0.02)
            }
        }
    }

    /// How many of another's particles it goes round.
    fn enclosed(&self, other: &Self) -> usize {
        let tree = Nearest::new(&self.surface.positions, self.surface.triangles());
        let winding = Winding::new(&tree);
        other.surface.positions.iter().filter(|&&at| winding.at(at).abs() > 0.5).count()
    }
}

fn refusal(parts: &[Part]) -> String {
    let why = match (parts.len(), opening_count(&parts[0].1)) {
        (_, 0) => "it is closed, with no opening for a body".into(),
        (1, 1) => "it has one opening and is no sheet, like a sock or a hat".into(),
        (1, count) => format!("its {count} openings are not those of a top, a skirt or trousers"),
        (count, _) => format!("not all of its {count} large pieces are tops, skirts or trousers"),
    };
    format!("does not look like a garment that can be fitted: {why}. {FLAGS}")
}

impl Guess {
    /// `is_metric` says that its unit is the metre, though it may be for a body of another size.
    pub fn new(whole: &Surface, hints: &Hints, is_metric: bool) -> Result<Self, String> {
        let parts = large_parts(whole);
        if !(1..=MOST_PIECES).contains(&parts.len()) {
            let count = parts.len();
            return Err(format!(
                "has {count} large pieces, but from 1 to {MOST_PIECES} can be fitted; join its seams, or give each \
                 garment a file of its own"
            ));
        }
        if hints.worn.is_none() && has_stray_trim(whole, &parts) {
            return Err(format!(
                "does not look like a garment that can be fitted: small pieces stick far out of it. {FLAGS}"
            ));
        }
        if hints.up.zip(hints.front).is_some_and(|(up, front)| up.dot(front).abs() > 0.01) {
            return Err("cannot face along its up axis; give `--up` and `--front` different axes".into());
        }
        let (up, front) = find_axes(&parts, hints).ok_or_else(|| refusal(&parts))?;
        let (mut place, mut unit) = (standing(up, front), None);
        let pieces = pieces_at(&parts, place, hints.worn).ok_or_else(|| refusal(&parts))?;
        let leader = leader(&pieces);
        if leader.anatomy.worn == Worn::AsPlaced {
            place.scale = hints.scale.unwrap_or(1.0);
        } else {
            let ((usual, range), (anchor, height)) = (leader.usual_scale(), leader.anchor());
            let real = nearest_unit(if is_metric { 1.0 } else { usual });
            let real = (is_metric || (real.0 / usual).ln().abs() < range.ln()).then_some(real);
            (place.scale, unit) = (hints.scale.or(real.map(|own| own.0)).unwrap_or(usual), real.map(|own| own.1));
            place.translation = Vec3::Y * height - anchor * place.scale;
        }
        let mut pieces = pieces_at(&parts, place, hints.worn).ok_or_else(|| refusal(&parts))?;
        for own in pieces.iter_mut().filter(|own| own.anatomy.worn == Worn::Waist && hints.worn.is_none()) {
            // Dungarees have no armholes, but their straps go over the shoulders.
            if bounds(own.surface.positions.iter().copied()).1.y > standard::SHOULDER {
                own.anatomy.worn = Worn::Shoulders;
            }
        }
        let outer_than = |own: &Piece| pieces.iter().filter(|other| own.enclosed(other) > other.enclosed(own)).count();
        let mut ranks = pieces.iter().map(outer_than).collect::<Vec<_>>().into_iter();
        pieces.sort_by_cached_key(|_| ranks.next());
        Ok(Self { place, pieces, up, front, unit })
    }

    pub fn leader(&self) -> &Piece {
        leader(&self.pieces)
    }
}
