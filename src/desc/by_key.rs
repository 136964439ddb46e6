//! Sets a parameter by its name, for bindings to other languages and for consoles.

use glam::Vec3;

use super::environment::Environment;
use super::material::Fabric;
use super::params::ClothParams;
use super::table::{Table, Takers, Value};
use crate::error::{Result, invalid};

/// What a parameter is set to by its key.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ParamValue<'a> {
    /// `false` also switches an optional number off.
    Flag(bool),
    /// Any number, whole or not.
    Number(f64),
    /// Three numbers.
    Vector(Vec3),
    /// One of a few choices.
    Name(&'a str),
}

/// The value as the type that `old` has, or else what that type takes.
fn converted(value: ParamValue, old: Value) -> Result<Value, String> {
    let is_whole = |number: f64| f64::from(number as u32) == number;
    match (old, value) {
        (Value::Flag(_), ParamValue::Flag(flag)) => Ok(Value::Flag(flag)),
        (Value::Flag(_), _) => Err("true or false".into()),
        (Value::Number(_), ParamValue::Number(number)) => Ok(Value::Number(number as f32)),
        (Value::Number(_), _) => Err("a number".into()),
        (Value::Optional(_), ParamValue::Number(number)) => Ok(Value::Optional(Some(number as f32))),
        (Value::Optional(_), ParamValue::Flag(false)) => Ok(Value::Optional(None)),
        (Value::Optional(_), _) => Err("a number, or false".into()),
        (Value::Count(_), ParamValue::Number(number)) if is_whole(number) => Ok(Value::Count(number as u32)),
        (Value::Count(_), _) => Err("a whole number from 0".into()),
        (Value::Vector(_), ParamValue::Vector(vector)) => Ok(Value::Vector(vector)),
        (Value::Vector(_), _) => Err("three numbers".into()),
        (Value::Choice { names, switch, .. }, _) => {
            let index = match value {
                ParamValue::Name(name) => names.iter().position(|own| *own == name),
                ParamValue::Flag(on) => switch.map(|places| places[usize::from(on)]),
                _ => None,
            };
            index.map(|index| Value::Choice { index, names, switch }).ok_or(format!("one of {}", names.join(", ")))
        }
    }
}

fn set<T: Table + Clone>(target: &mut T, takers: Takers, key: &str, value: ParamValue) -> Result<()> {
    let Some(row) = T::rows_of(takers).find(|row| row.key == key) else {
        let keys = Vec::from_iter(T::rows_of(takers).map(|row| row.key)).join(", ");
        return Err(invalid(format!("`{key}`"), format!("is not a key here; those are {keys}")));
    };
    let value = converted(value, (row.get)(target)).map_err(|wanted| invalid(key, format!("must be {wanted}")))?;
    let mut changed = target.clone();
    (row.set)(&mut changed, value);
    changed.check_rows().map(|()| *target = changed)
}

impl ClothParams {
    /// Sets a parameter of a sheet by its key in a scene's `[[cloth]]`, such as `damping`. `fabric` takes a preset's name.
    pub fn set(&mut self, key: &str, value: ParamValue) -> Result<()> {
        if key != "fabric" {
            return set(self, Takers::SHEET, key, value);
        }
        let Some((_, preset)) = Fabric::PRESETS.iter().find(|preset| value == ParamValue::Name(preset.0)) else {
            let names = Vec::from_iter(Fabric::PRESETS.iter().map(|preset| preset.0)).join(", ");
            return Err(invalid(key, format!("must be one of {names}")));
        };
        self.fabric = *preset;
        Ok(())
    }
}

impl Fabric {
    /// Sets a field by its name.
    pub fn set(&mut self, key: &str, value: ParamValue) -> Result<()> {
        set(self, Takers::all(), key, value)
    }
}

impl Environment {
    /// Sets `gravity`, `air_density`, or the wind's `velocity` or `turbulence`.
    pub fn set(&mut self, key: &str, value: ParamValue) -> Result<()> {
        set(self, Takers::all(), key, value)
    }
}
