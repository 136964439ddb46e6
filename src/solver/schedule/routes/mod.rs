//! The ways through a substep. A route decides only where working values live and when threads meet.

mod jacobi;
mod per_colour;
mod projective;
mod resident;
mod staged;
mod tiled;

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
    /// Of its constraints, and of the triangles that collide.
    pub order: Order,
    pub packing: Packing,
    pub layout: fn(&Kind, &Geometry, Order, Packing) -> Arc<Layout>,
    /// Elements of scratch for each particle.
    pub work_copies: u32,
    pub memory: Memory,
    /// Dispatches the substeps of one round.
    pub solve: fn(&mut Dispatcher),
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
