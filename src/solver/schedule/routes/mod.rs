//! The ways through a substep. A route decides only where working values live and when threads meet.

mod jacobi;
mod per_colour;
mod projective;
mod resident;
mod staged;
mod tiled;

use std::ops::Range;
use std::sync::Arc;

use super::dispatch::Dispatcher;
use crate::cook::{Geometry, Kind, Layout, Order, Packing};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Route {
    Resident,
    Tiled,
    PerColour,
    Jacobi,
    Projective,
}

/// What a route keeps for each constraint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Memory {
    Nothing,
    /// From one iteration to the next.
    Multipliers,
    /// From one substep to the next, if its kind carries any; and else multipliers.
    Forces,
}

pub(crate) struct RouteSpec {
    pub packing: Packing,
    pub layout: fn(&Kind, &Geometry, Order, Packing) -> Arc<Layout>,
    /// Elements of scratch for each particle.
    pub work_copies: u32,
    pub memory: Memory,
    /// Dispatches these substeps of a round, and leaves the particles where the last of them ends.
    pub solve: fn(&mut Dispatcher, Range<u32>),
}

impl Route {
    #[cfg(test)]
    pub const ALL: [Self; 5] = [Self::Resident, Self::Tiled, Self::PerColour, Self::Jacobi, Self::Projective];

    pub fn spec(self) -> &'static RouteSpec {
        match self {
            Self::Resident => &resident::ROUTE,
            Self::Tiled => &tiled::ROUTE,
            Self::PerColour => &per_colour::ROUTE,
            Self::Jacobi => &jacobi::ROUTE,
            Self::Projective => &projective::ROUTE,
        }
    }
}
