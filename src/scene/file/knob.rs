//! The rows of a parameter table, as keys of a scene and as the viewer's controls.

use std::ops::RangeInclusive;

use glam::Vec3;

use super::node::{Data, Node, Parsed};
use crate::desc::{Parameter, Table, Takers, Value};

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
    /// What it does, in a sentence or two.
    pub meaning: &'static str,
    /// Its unit, or nothing.
    pub unit: &'static str,
    /// Its present value.
    pub value: Setting,
    /// The useful values of a number. The file may hold others.
    pub range: RangeInclusive<f32>,
    /// The values of a name.
    pub choices: &'static [&'static str],
    /// For a number that `false` switches off: a value to switch it on with.
    pub when_on: Option<f32>,
}

/// For a struct whose keys all stand in one table.
pub(crate) const ANY: Takers = Takers::all();

pub(super) fn keys<T: Table>(takers: Takers) -> impl Iterator<Item = &'static str> {
    T::rows_of(takers).map(|row| row.key)
}

/// A value of the same type as `old`.
fn read_value(node: &Node, old: Value) -> Parsed<Value> {
    Ok(match old {
        Value::Flag(_) => Value::Flag(node.flag()?),
        Value::Number(_) => Value::Number(node.number()?),
        Value::Optional(_) if matches!(node.data, Data::Flag(false)) => Value::Optional(None),
        Value::Optional(_) => Value::Optional(Some(node.number().or_else(|_| node.expected("a number, or false"))?)),
        Value::Count(_) => Value::Count(node.count()?),
        Value::Vector(_) => Value::Vector(node.vector()?),
        Value::Choice { names, switch, .. } => {
            let index = match (&node.data, switch) {
                (Data::Flag(on), Some(switch)) => switch[usize::from(*on)],
                _ => node.choice(names)?,
            };
            Value::Choice { index, names, switch }
        }
    })
}

/// Overwrites what the table has keys for.
pub(super) fn read_rows<T: Table>(takers: Takers, table: &Node, target: &mut T) -> Parsed<()> {
    for (row, node) in T::rows_of(takers).filter_map(|row| Some((row, table.get(row.key)?))) {
        let value = read_value(node, (row.get)(target))?;
        (row.set)(target, value);
    }
    Ok(())
}

pub(crate) fn knobs<T: Table>(takers: Takers, source: &T) -> Vec<Knob> {
    let knob = |row: &Parameter<T>| {
        let (key, meaning, unit, range) = (row.key, row.meaning, row.unit, row.slider.clone());
        let plain = |value| Knob { key, meaning, unit, value, range, choices: &[], when_on: None };
        match (row.get)(source) {
            Value::Flag(flag) => plain(Setting::Flag(flag)),
            Value::Number(number) => plain(Setting::Number(number)),
            Value::Optional(number) => {
                Knob { when_on: Some(row.when_on), ..plain(number.map_or(Setting::Flag(false), Setting::Number)) }
            }
            Value::Count(count) => plain(Setting::Count(count)),
            Value::Vector(vector) => plain(Setting::Vector(vector)),
            Value::Choice { index, names, .. } => Knob { choices: names, ..plain(Setting::Name(names[index].into())) },
        }
    };
    T::rows_of(takers).map(knob).collect()
}
