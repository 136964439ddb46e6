//! Declares a parameter once: for its struct, its default and its check, and for scenes, the viewer and the manual.

use std::ops::RangeInclusive;

use glam::Vec3;

use crate::error::{Result, check_range, check_vector};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Value {
    Flag(bool),
    Number(f32),
    /// A number that can be switched off.
    Optional(Option<f32>),
    Count(u32),
    Vector(Vec3),
    Choice {
        index: usize,
        names: &'static [&'static str],
        switch: Option<[usize; 2]>,
    },
}

impl Value {
    /// A share of the way to another. What has no values in between stays as it is.
    #[cfg(feature = "scene")]
    pub fn towards(self, other: Self, share: f32) -> Self {
        let between = |from: f32, to: f32| match (f64::from(from), f64::from(to) - f64::from(from)) {
            (start, change) if change.is_finite() => (start + change * f64::from(share)) as f32,
            _ => from,
        };
        match (self, other) {
            (Self::Number(from), Self::Number(to)) => Self::Number(between(from, to)),
            (Self::Optional(Some(from)), Self::Optional(Some(to))) => Self::Optional(Some(between(from, to))),
            (Self::Vector(from), Self::Vector(to)) => Self::Vector(from + (to - from) * share),
            _ => self,
        }
    }
}

/// A type that a parameter can have.
pub(crate) trait Stored {
    fn value(&self) -> Value;
    /// Takes the same variant that [`value`](Self::value) gives.
    fn from_value(value: Value) -> Self;
}

macro_rules! stored {
    ($($type:ty: $variant:ident),*) => {$(
        impl Stored for $type {
            fn value(&self) -> Value {
                Value::$variant(*self)
            }

            fn from_value(value: Value) -> Self {
                if let Value::$variant(own) = value { own } else { unreachable!("a parameter keeps its type") }
            }
        }
    )*};
}
stored!(bool: Flag, f32: Number, Option<f32>: Optional, u32: Count, Vec3: Vector);

/// One of a few values, which a scene gives by name.
pub(crate) trait Choice: Copy + PartialEq + 'static {
    const ALL: &[Self];
    const NAMES: &[&str];
    /// The places of those that `false` and `true` stand for, if they may be written too.
    const SWITCH: Option<[usize; 2]> = None;
}

impl<T: Choice> Stored for T {
    fn value(&self) -> Value {
        const { assert!(T::ALL.len() == T::NAMES.len()) };
        let index = T::ALL.iter().position(|choice| choice == self).expect("every choice is listed");
        Value::Choice { index, names: T::NAMES, switch: T::SWITCH }
    }

    fn from_value(value: Value) -> Self {
        if let Value::Choice { index, .. } = value { T::ALL[index] } else { unreachable!("a parameter keeps its type") }
    }
}

bitflags::bitflags! {
    /// The tables of a scene that take a key, where a struct's keys are spread over several.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Takers: u8 {
        const SHEET = 1;
        const SOLID = 1 << 1;
        /// A character's `dynamics`.
        const BONES = 1 << 2;
        /// `[solver]`, on behalf of every object.
        const SOLVER = 1 << 3;
        /// A sheet that a network poses.
        const NEURAL = 1 << 4;
        /// The top level.
        const WORLD = 1 << 5;
        const WIND = 1 << 6;
        const ROPE = 1 << 7;
    }
}

/// One row of the table of `T`.
#[cfg_attr(not(feature = "scene"), allow(dead_code))]
pub(crate) struct Parameter<T> {
    pub get: fn(&T) -> Value,
    pub set: fn(&mut T, Value),
    /// In a scene.
    pub key: &'static str,
    /// In errors, if not by the key. A scene's error is put at the key that is one of these words.
    pub called: Option<&'static str>,
    pub meaning: &'static str,
    pub unit: &'static str,
    pub valid: RangeInclusive<f32>,
    /// The useful values, which the viewer offers.
    pub slider: RangeInclusive<f32>,
    /// What the viewer switches an optional number on with.
    pub when_on: f32,
    pub takers: Takers,
}

impl<T> Parameter<T> {
    pub const fn new(key: &'static str, get: fn(&T) -> Value, set: fn(&mut T, Value)) -> Self {
        let (valid, slider, takers) = (f32::NEG_INFINITY..=f32::INFINITY, 0.0..=1.0, Takers::all());
        Self { get, set, key, called: None, meaning: "", unit: "", valid, slider, when_on: 1.0, takers }
    }

    fn check(&self, owner: &T) -> Result<()> {
        let name = self.called.unwrap_or(self.key);
        match (self.get)(owner) {
            Value::Number(number) | Value::Optional(Some(number)) => check_range(name, number, self.valid.clone()),
            Value::Count(count) => check_range(name, count as f32, self.valid.clone()),
            Value::Vector(vector) => check_vector(name, vector),
            Value::Flag(_) | Value::Optional(None) | Value::Choice { .. } => Ok(()),
        }
    }
}

/// A struct whose fields are parameters.
pub(crate) trait Table: Sized + 'static {
    /// For each field.
    const ROWS: &[&[Parameter<Self>]];

    fn rows() -> impl Iterator<Item = &'static Parameter<Self>> {
        Self::ROWS.iter().copied().flatten()
    }

    fn rows_of(takers: Takers) -> impl Iterator<Item = &'static Parameter<Self>> {
        Self::rows().filter(move |row| row.takers.intersects(takers))
    }

    fn check_rows(&self) -> Result<()> {
        Self::rows().try_for_each(|row| row.check(self))
    }
}

/// The row for a field, or a field of a field. It is keyed by the first name unless the columns say otherwise.
macro_rules! row {
    ($field:ident $(.$part:ident)* { $($column:ident: $value:expr),* $(,)? }) => {{
        #[allow(unused_mut)]
        let mut row = $crate::desc::Parameter::<Self>::new(
            stringify!($field),
            |own| $crate::desc::Stored::value(&own.$field$(.$part)*),
            |own, value| own.$field$(.$part)* = $crate::desc::Stored::from_value(value),
        );
        $(row.$column = $value;)*
        row
    }};
}
pub(crate) use row;

/// Declares a public struct with its `Default` and its [`Table`]. A field is written
/// `name: Type ["unit"] = default => { column: value };`, where the columns are those of [`Parameter`] and the doc
/// comment is its meaning. One with no `=>` has no row; one with parts has a `=> .part { .. }` for each.
macro_rules! parameters {
    ($(#[$attribute:meta])* pub struct $name:ident {$(
        $(#[doc = $doc:literal])+
        $field:ident: $type:ty $([$unit:literal])? = $default:expr $(=> $(.$part:ident)? { $($columns:tt)* })*;
    )*}) => {
        $(#[$attribute])*
        #[non_exhaustive]
        pub struct $name {$(
            $(#[doc = $doc])+
            $(#[doc = concat!(" In ", $unit, ".")])?
            pub $field: $type,
        )*}

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default),* }
            }
        }

        impl $crate::desc::Table for $name {
            const ROWS: &[&[$crate::desc::Parameter<Self>]] = &[$({
                const _MEANING: &str = concat!($($doc),+).trim_ascii();
                const _UNIT: &str = concat!($($unit)?);
                &[$($crate::desc::row!($field $(.$part)? { meaning: _MEANING, unit: _UNIT, $($columns)* })),*]
            }),*];
        }
    };
}
pub(super) use parameters;
