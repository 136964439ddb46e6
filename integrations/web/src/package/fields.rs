//! Reads the objects that a script passes. Each error names its field.

use drapery::glam::{Mat4, Vec3};
use drapery::{ParamValue, Transform};
use js_sys::{Array, ArrayBuffer, Float64Array, Object, Reflect};
use wasm_bindgen::prelude::*;

use crate::Result;

/// A value, and the path to it.
pub struct Field {
    name: String,
    value: JsValue,
}

/// From `airDensity` to `air_density`.
fn snake_case(key: &str) -> String {
    key.chars()
        .flat_map(|letter| letter.is_uppercase().then_some('_').into_iter().chain(letter.to_lowercase()))
        .collect()
}

impl Field {
    pub fn new(name: &str, value: JsValue) -> Self {
        Self { name: name.into(), value }
    }

    pub fn refuse<T>(&self, problem: impl std::fmt::Display) -> Result<T> {
        Err(JsError::new(&format!("`{}` {problem}", self.name)))
    }

    pub fn blame<T>(&self, outcome: drapery::Result<T>) -> Result<T> {
        outcome.or_else(|error| self.refuse(format!("is refused: {error}")))
    }

    pub fn get(&self, key: &str) -> Self {
        Self { name: format!("{}.{key}", self.name), value: Reflect::get(&self.value, &key.into()).unwrap_or_default() }
    }

    /// `None` if it is left out.
    pub fn optional<T>(&self, read: impl FnOnce(&Self) -> Result<T>) -> Result<Option<T>> {
        (!self.value.is_null_or_undefined()).then(|| read(self)).transpose()
    }

    pub fn is_text(&self) -> bool {
        self.value.is_string()
    }

    /// Those of its keys that have a value.
    pub fn keys(&self) -> Result<Vec<String>> {
        let Some(object) = self.value.dyn_ref::<Object>() else { return self.refuse("must be an object") };
        let keys = Object::keys(object).iter().filter_map(|key| key.as_string()).collect::<Vec<_>>();
        Ok(keys.into_iter().filter(|key| !self.get(key).value.is_undefined()).collect())
    }

    pub fn allow(&self, known: &[&str]) -> Result<()> {
        match self.keys()?.iter().find(|key| !known.contains(&key.as_str())) {
            Some(key) => self.get(key).refuse(format!("is not a field; those are {}", known.join(", "))),
            None => Ok(()),
        }
    }

    pub fn text(&self) -> Result<String> {
        self.value.as_string().map_or_else(|| self.refuse("must be a string"), Ok)
    }

    pub fn number(&self) -> Result<f32> {
        self.value.as_f64().map_or_else(|| self.refuse("must be a number"), |number| Ok(number as f32))
    }

    fn whole(&self, number: f64) -> Result<u32> {
        if f64::from(number as u32) == number {
            Ok(number as u32)
        } else {
            self.refuse(format!("has {number}, but takes whole numbers from 0"))
        }
    }

    pub fn index(&self) -> Result<u32> {
        self.value.as_f64().map_or_else(|| self.refuse("must be a number"), |number| self.whole(number))
    }

    /// An array or a typed array, whose length is a multiple of `group`.
    fn doubles(&self, group: usize) -> Result<Vec<f64>> {
        let is_plain = self.value.dyn_ref::<Array>().is_some_and(|list| list.iter().all(|own| own.as_f64().is_some()));
        // A typed array that is detached, or of 64-bit integers, throws. That must not pass through Rust's frames.
        let construct = Float64Array::new_with_length(0).unchecked_into::<Object>().constructor();
        let copy = (is_plain || ArrayBuffer::is_view(&self.value))
            .then(|| Reflect::construct(&construct, &Array::of1(&self.value)));
        let Some(Ok(copy)) = copy else {
            return self.refuse("must be a typed array that is not detached, or a flat array of numbers");
        };
        let numbers = copy.unchecked_into::<Float64Array>().to_vec();
        match numbers.len() % group {
            0 => Ok(numbers),
            _ => self.refuse(format!("has {} numbers, which is no multiple of {group}", numbers.len())),
        }
    }

    pub fn floats<const N: usize>(&self) -> Result<Vec<[f32; N]>> {
        Ok(self.doubles(N)?.as_chunks().0.iter().map(|group| group.map(|number| number as f32)).collect())
    }

    pub fn indices<const N: usize>(&self) -> Result<Vec<[u32; N]>> {
        let all = self.doubles(N)?.into_iter().map(|number| self.whole(number)).collect::<Result<Vec<_>>>()?;
        Ok(all.as_chunks().0.to_vec())
    }

    fn exactly<const N: usize>(&self) -> Result<[f32; N]> {
        self.floats::<1>()?.into_flattened().try_into().or_else(|_| self.refuse(format!("must be {N} numbers")))
    }

    pub fn vector(&self) -> Result<Vec3> {
        self.exactly().map(Vec3::from)
    }

    pub fn transform(&self) -> Result<Transform> {
        self.blame(Transform::from_matrix(Mat4::from_cols_array(&self.exactly()?)))
    }

    pub fn matrices(&self) -> Result<Vec<Mat4>> {
        Ok(self.floats()?.iter().map(Mat4::from_cols_array).collect())
    }

    /// Hands one of its fields to one of the library's setters.
    pub fn apply(&self, key: &str, set: impl FnOnce(&str, ParamValue) -> drapery::Result<()>) -> Result<()> {
        let field = self.get(key);
        let name = field.value.as_string();
        let value = match (field.value.as_bool(), field.value.as_f64(), &name) {
            (Some(flag), ..) => ParamValue::Flag(flag),
            (_, Some(number), _) => ParamValue::Number(number),
            (.., Some(name)) => ParamValue::Name(name),
            _ => ParamValue::Vector(
                field.vector().or_else(|_| field.refuse("must be a boolean, a number, a name or 3 numbers"))?,
            ),
        };
        field.blame(set(&snake_case(key), value))
    }
}
