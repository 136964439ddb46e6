//! A JSON Schema of scene files, from the parameter tables and the lists of keys that the reader allows.

mod glossary;

use serde_json::{Map, Value as Json, json};

use self::glossary::describe;
use super::collider::{SHAPES, collider_keys};
use super::fog::FogKeys;
use super::knob::ANY;
use super::params::{self, CLOTH, ROPE_KEYS, SELECTING_KEYS};
use super::pins::SET_KEYS;
use super::settings::{CAMERA_KEYS, ROOT_KEYS, TRAIN_KEYS, VERSION};
use super::strokes::{Action, STROKE_KEYS};
use super::tables::{ATTACHMENT_KEYS, CHARACTER_KEYS, CROWD_KEYS, GRID_KEYS};
use super::{solid, wind};
use crate::animation::Ease;
use crate::desc::{
    ClothParams, Environment, Fabric, Fiber, RegionParams, Rope, Solid, Table, Takers, UnityCloth, Value,
};

type Properties = Map<String, Json>;

/// The shortest decimal that is this f32. JSON has no infinity.
fn number(value: f32) -> Option<f64> {
    value.to_string().parse().ok().filter(|_| value.is_finite())
}

fn rows<T: Table + Default>(takers: Takers) -> Properties {
    let of = |row: &crate::desc::Parameter<T>| {
        let (mut schema, default) = match (row.get)(&T::default()) {
            Value::Flag(flag) => (json!({ "type": "boolean" }), json!(flag)),
            Value::Number(own) => (json!({ "type": "number" }), json!(number(own))),
            Value::Optional(own) => (
                json!({ "type": ["number", "boolean"], "not": { "const": true } }),
                own.map_or(json!(false), |own| json!(number(own))),
            ),
            Value::Count(own) => (json!({ "type": "integer" }), json!(own)),
            Value::Vector(own) => (glossary::vector(), json!(own.to_array().map(number))),
            Value::Choice { index, names, switch } => {
                let flags = switch.into_iter().flat_map(|_| [json!(false), json!(true)]);
                (
                    json!({ "enum": Vec::from_iter(names.iter().map(|name| json!(name)).chain(flags)) }),
                    json!(names[index]),
                )
            }
        };
        let unit = if row.unit.is_empty() { String::new() } else { format!(" In {}.", row.unit) };
        let more = [
            ("description", json!((!row.meaning.is_empty()).then(|| row.meaning.replace("`None`", "`false`") + &unit))),
            ("default", default),
            ("minimum", json!(number(*row.valid.start()))),
            ("maximum", json!(number(*row.valid.end()))),
        ];
        more.into_iter().filter(|own| !own.1.is_null()).for_each(|(key, value)| schema[key] = value);
        (row.key.to_string(), schema)
    };
    T::rows_of(takers).map(of).collect()
}

/// A table that takes only these keys. `special` replaces the glossary's account of some.
fn table<'a>(keys: impl IntoIterator<Item = &'a str>, rows: &[Properties], special: &[(&str, &Json)]) -> Json {
    let mut all: Properties = rows.iter().flatten().map(|(key, schema)| (key.clone(), schema.clone())).collect();
    keys.into_iter().for_each(|key| _ = all.entry(key).or_insert_with(|| describe(key)));
    for &(key, schema) in special {
        let mut schema = schema.clone();
        all.get(key)
            .and_then(|old| old.get("description"))
            .into_iter()
            .for_each(|own| schema["description"] = own.clone());
        all.insert(key.into(), schema);
    }
    if let Some(keys) = all.get_mut("keys") {
        let timing = json!({ "time": describe("time"), "ease": { "enum": Ease::NAMES } });
        keys["items"] = json!({ "type": "object", "properties": timing, "required": ["time"] });
    }
    json!({ "type": "object", "properties": all, "additionalProperties": false })
}

fn list(item: Json) -> Json {
    json!({ "type": "array", "items": item })
}

fn one_or_more(item: Json) -> Json {
    json!({ "anyOf": [item, list(item)] })
}

/// `[[cloth]]`, `[[solid]]` and `[[rope]]`.
fn simulated() -> [Json; 3] {
    let presets = json!({ "enum": Vec::from_iter(Fabric::PRESETS.iter().map(|preset| preset.0)) });
    let fabric =
        json!({ "anyOf": [presets, table(["preset", "stretch"], &[rows::<Fabric>(ANY)], &[("preset", &presets)])] });
    let pins = one_or_more(table(SET_KEYS, &[], &[]));
    let strokes = one_or_more(table(STROKE_KEYS, &[], &[("action", &json!({ "enum": Action::NAMES }))]));
    let selecting = || SELECTING_KEYS.into_iter().chain(["name", "keys"]);
    let of_sheet = table(
        selecting().chain(["fabric", "grain", "color"]),
        &[rows::<RegionParams>(Takers::SHEET)],
        &[("fabric", &fabric)],
    );
    let of_solid = table(selecting(), &[rows::<RegionParams>(Takers::SOLID)], &[]);
    let fiber = one_or_more(table(selecting().chain(["direction"]), &[rows::<Fiber>(ANY)], &[]));
    let (unity, grid, map) = (table([], &[rows::<UnityCloth>(ANY)], &[]), table(GRID_KEYS, &[], &[]), describe("mass"));
    let shared = [("pins", &pins), ("strokes", &strokes)];
    let (regions, tissues) = (one_or_more(of_sheet), one_or_more(of_solid));
    let sheet =
        [&shared[..], &[("fabric", &fabric), ("regions", &regions), ("unity", &unity), ("grid", &grid)]].concat();
    let solid = [&shared[..], &[("fiber", &fiber), ("regions", &tissues), ("stiffness", &map)]].concat();
    let rope_keys = ROPE_KEYS.into_iter().chain(["max_distance", "mass", "collides"]);
    [
        table(params::OWN_KEYS.iter().copied(), &[rows::<ClothParams>(CLOTH)], &sheet),
        table(solid::OWN_KEYS, &[rows::<Solid>(ANY), rows::<ClothParams>(Takers::SOLID)], &solid),
        table(rope_keys, &[rows::<Rope>(ANY), rows::<ClothParams>(Takers::ROPE)], &shared),
    ]
    .map(list)
}

/// A JSON Schema (draft 7) of scene files, with which an editor completes and checks their keys. A scene that it
/// accepts may still be refused, as for a file that is missing.
pub fn json_schema() -> String {
    let [cloth, solid, rope] = simulated();
    let (dynamics, crowd) = (table(["keys"], &[rows::<ClothParams>(Takers::BONES)], &[]), table(CROWD_KEYS, &[], &[]));
    let wind_keys = wind::AREA_KEYS.into_iter().chain(wind::RIDING_KEYS).chain(["keys"]);
    let shape = json!({ "enum": SHAPES.map(|shape| shape.0) });
    let measure = json!({ "anyOf": [rows::<FogKeys>(ANY)["measure"], table(["point"], &[], &[])] });
    let sections = [
        ("version", &json!({ "type": "integer", "minimum": 1, "maximum": VERSION })),
        ("cloth", &cloth),
        ("solid", &solid),
        ("rope", &rope),
        ("character", &list(table(CHARACTER_KEYS, &[], &[("dynamics", &dynamics), ("crowd", &crowd)]))),
        ("collider", &list(table(collider_keys(), &[], &[("shape", &shape)]))),
        ("attachment", &list(table(ATTACHMENT_KEYS, &[], &[]))),
        ("wind", &list(table(wind_keys, &[rows::<Environment>(Takers::WIND)], &[]))),
        ("solver", &table([], &[rows::<ClothParams>(Takers::SOLVER)], &[])),
        ("camera", &table(CAMERA_KEYS.into_iter().chain(["follow", "keys"]), &[], &[])),
        ("fog", &one_or_more(table(["table", "keys"], &[rows::<FogKeys>(ANY)], &[("measure", &measure)]))),
        ("train", &table(TRAIN_KEYS, &[], &[])),
    ];
    let mut root = table(ROOT_KEYS, &[rows::<Environment>(Takers::WORLD)], &sections);
    (root["$schema"], root["title"]) = (json!("http://json-schema.org/draft-07/schema#"), json!("A drapery scene"));
    format!("{root:#}")
}
