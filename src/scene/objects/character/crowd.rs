//! A character's `crowd`.

use glam::{Vec2, Vec3};

use crate::scene::file::{CROWD_KEYS, Node, Parsed};
use crate::scene::objects::cloth::color;

const MOST: f64 = 10_000.0;

/// Copies of a character, in copies of what it wears.
#[derive(Clone, Debug, Default)]
pub(crate) struct Crowd {
    /// Of each copy, from the character in its own axes.
    pub offsets: Vec<Vec3>,
    pub colors: Vec<Vec3>,
}

impl Crowd {
    pub fn read(node: &Node) -> Parsed<Self> {
        node.allow(CROWD_KEYS)?;
        let count = node.require("count").and_then(|own| own.within(1.0, MOST).and_then(|_| own.count()))?;
        let spacing = node.read("spacing", |own| own.within(1e-3, 1e4))?.unwrap_or(1.5) as f32;
        let columns = (count as f32).sqrt().ceil() as u32;
        // In rows behind it, each filled from the middle, and a little out of line.
        let offset = |number: u32| {
            let (row, place) = (number / columns, number % columns);
            let column = place.div_ceil(2) as f32 * if place % 2 == 0 { 1.0 } else { -1.0 };
            let scatter = (Vec2::new(0.754_877_7, 0.569_840_3) * number as f32).fract() - 0.5;
            let at = spacing * (Vec2::new(column + 0.5 * (row % 2) as f32, -(row as f32)) + 0.4 * scatter);
            Vec3::new(at.x, 0.0, at.y)
        };
        let colors = node.read("colors", |colors| colors.list(color))?.unwrap_or_default();
        Ok(Self { offsets: (1..count).map(offset).collect(), colors })
    }
}
