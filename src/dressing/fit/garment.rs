//! A garment that is ready to be put on, and what was decided about it.

use glam::Vec3;

use super::anatomy::Worn;
use super::guess::{Guess, Hints, Piece};
use crate::mesh::{Mesh, Surface};

/// A garment whose kind, axes and units are known.
pub(crate) struct Garment {
    pub(super) surface: Surface,
    pub(super) hints: Hints,
    pub(super) guess: Guess,
}

/// What a piece of a garment was found to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PieceKind {
    /// How it is held.
    pub worn: Worn,
    /// Armholes alone do not count.
    pub has_sleeves: bool,
    /// As trousers have.
    pub has_legs: bool,
}

/// What was decided about a garment.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Decisions {
    /// Its large pieces, innermost first.
    pub pieces: Vec<PieceKind>,
    /// The metres in one of its units, before it was graded.
    pub scale: f32,
    /// The name of the real unit that its size suggests.
    pub unit: Option<&'static str>,
    /// The direction in its file that is up.
    pub up: Vec3,
    /// The direction that it faces there.
    pub front: Vec3,
}

impl Garment {
    /// `is_metric` is for a pattern, which states its units.
    pub fn new(mesh: &Mesh, hints: Hints, is_metric: bool) -> Result<Self, String> {
        let surface = Surface::weld_across_objects(mesh);
        Ok(Self { guess: Guess::new(&surface, &hints, is_metric)?, surface, hints })
    }

    pub fn decisions(&self) -> Decisions {
        let Guess { place, ref pieces, up, front, unit } = self.guess;
        let kind = |own: &Piece| PieceKind {
            worn: own.anatomy.worn,
            has_sleeves: own.sleeve_line(0).is_some(),
            has_legs: own.anatomy.legs.is_some(),
        };
        Decisions { pieces: pieces.iter().map(kind).collect(), scale: place.scale, unit, up, front }
    }

    pub(super) fn is_placed(&self) -> bool {
        self.hints.worn == Some(Worn::AsPlaced)
    }
}
