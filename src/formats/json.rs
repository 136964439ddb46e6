//! What the formats in JSON share.

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::Value;

/// JSON has one kind of number, so `9.0` is an integer too.
pub(super) fn make_numbers_whole(json: &mut Value) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(make_numbers_whole),
        Value::Object(entries) => entries.values_mut().for_each(make_numbers_whole),
        _ if json.is_f64() => {
            let whole = json.as_f64().filter(|&number| f64::from(number as u32).to_bits() == number.to_bits());
            whole.into_iter().for_each(|number| *json = (number as u32).into());
        }
        _ => {}
    }
}

/// Gives the keys of the object that this path leads to, with the repeats that a [`Value`] drops.
pub(super) struct KeysAt<'a>(pub &'a [&'a str]);

impl<'de> DeserializeSeed<'de> for KeysAt<'_> {
    type Value = Vec<String>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for KeysAt<'_> {
    type Value = Vec<String>;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let mut keys = Vec::new();
        while let Some(key) = entries.next_key::<String>()? {
            match self.0.split_first() {
                Some((first, rest)) if key == *first => keys.extend(entries.next_value_seed(KeysAt(rest))?),
                _ => entries.next_value::<IgnoredAny>().map(|_| keys.extend(self.0.is_empty().then_some(key)))?,
            }
        }
        Ok(keys)
    }
}
