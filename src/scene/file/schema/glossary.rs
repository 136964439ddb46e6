//! The keys that are in no parameter table. Each line of `glossary.txt` has a key, its type and its meaning.

use serde_json::{Value as Json, json};

pub(super) fn vector() -> Json {
    json!({ "type": "array", "items": { "type": "number" }, "minItems": 3, "maxItems": 3 })
}

pub(super) fn describe(key: &str) -> Json {
    let line = include_str!("glossary.txt")
        .lines()
        .find_map(|line| line.strip_prefix(key)?.strip_prefix('|')?.split_once('|'));
    let (kind, meaning) = line.unwrap_or_else(|| panic!("the glossary lacks `{key}`"));
    let mut schema = match kind {
        "vector" => vector(),
        "number" => json!({ "type": "number" }),
        "text" => json!({ "type": "string" }),
        "flag" => json!({ "type": "boolean" }),
        "list" => json!({ "type": "array" }),
        "map" => json!({ "type": ["number", "array", "object"] }),
        _ => json!({}),
    };
    schema["description"] = json!(meaning);
    schema
}
