//! Settings described once, for both the scene reader and the viewer's controls.

use std::ops::RangeInclusive;

use glam::Vec3;

use super::node::{Data, Node, Parsed};

/// The value of a key in a scene.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Setting {
    /// No value: the key is removed.
    Absent,
    /// `true` or `false`.
    Flag(bool),
    /// A number.
    Number(f32),
    /// A whole number.
    Count(u32),
    /// Three numbers.
    Vector(Vec3),
    /// A name.
    Name(String),
    /// A number for each vertex.
    Numbers(Vec<f32>),
    /// Vertex numbers.
    Counts(Vec<u32>),
}

/// A key that can be changed while a scene runs, and how to offer it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Knob {
    /// Its name in the file.
    pub key: &'static str,
    /// Its present value.
    pub value: Setting,
    /// The useful values of a number. The file may hold others.
    pub range: RangeInclusive<f32>,
    /// The values of a name.
    pub choices: &'static [&'static str],
    /// For a number that `false` switches off: a value to switch it on with.
    pub when_on: Option<f32>,
}

pub(crate) enum Field<T> {
    Flag(fn(&mut T) -> &mut bool),
    Number(fn(&mut T) -> &mut f32, RangeInclusive<f32>),
    Optional(fn(&mut T) -> &mut Option<f32>, RangeInclusive<f32>, f32),
    Count(fn(&mut T) -> &mut u32, RangeInclusive<f32>),
    Vector(fn(&mut T) -> &mut Vec3),
    Name(&'static [&'static str], fn(&T) -> usize, fn(&mut T, usize)),
}

pub(crate) type Fields<T> = [(&'static str, Field<T>)];

pub(crate) fn keys<T>(fields: &Fields<T>) -> impl Iterator<Item = &'static str> {
    fields.iter().map(|(key, _)| *key)
}

/// Overwrites what the table has keys for.
pub(crate) fn read_fields<T>(fields: &Fields<T>, table: &Node, target: &mut T) -> Parsed<()> {
    for (field, node) in fields.iter().filter_map(|(key, field)| Some((field, table.get(key)?))) {
        match field {
            Field::Flag(place) => *place(target) = node.flag()?,
            Field::Number(place, _) => *place(target) = node.number()?,
            Field::Optional(place, ..) if matches!(node.data, Data::Flag(false)) => *place(target) = None,
            Field::Optional(place, ..) => {
                *place(target) = Some(node.number().or_else(|_| node.expected("a number, or false"))?)
            }
            Field::Count(place, _) => *place(target) = node.count()?,
            Field::Vector(place) => *place(target) = node.vector()?,
            Field::Name(names, _, set) => set(target, node.choice(names)?),
        }
    }
    Ok(())
}

pub(crate) fn knobs<T>(fields: &Fields<T>, mut source: T) -> Vec<Knob> {
    let knob = |(key, field): &(&'static str, Field<T>)| {
        let plain = |value| Knob { key, value, range: 0.0..=1.0, choices: &[], when_on: None };
        match field {
            Field::Flag(place) => plain(Setting::Flag(*place(&mut source))),
            Field::Number(place, range) => Knob { range: range.clone(), ..plain(Setting::Number(*place(&mut source))) },
            Field::Optional(place, range, on) => Knob {
                range: range.clone(),
                when_on: Some(*on),
                ..plain(place(&mut source).map_or(Setting::Flag(false), Setting::Number))
            },
            Field::Count(place, range) => Knob { range: range.clone(), ..plain(Setting::Count(*place(&mut source))) },
            Field::Vector(place) => plain(Setting::Vector(*place(&mut source))),
            Field::Name(choices, get, _) => Knob { choices, ..plain(Setting::Name(choices[get(&source)].into())) },
        }
    };
    fields.iter().map(knob).collect()
}
