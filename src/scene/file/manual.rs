//! Holds the tables of `docs/parameters.md` to the rows that declare the parameters.

use std::fmt::Write;

use crate::desc::{
    ClothParams, Environment, Fabric, Fiber, Parameter, RegionParams, Rope, Solid, Table, Takers, Value,
};
use crate::error::MAX_MAGNITUDE;

fn number(number: f32) -> String {
    let is_plain = number == 0.0 || (1e-3..1e5).contains(&number.abs());
    if is_plain { number.to_string() } else { format!("{number:e}") }
}

/// Its default, and the values that it may have.
fn describe<T: Default>(row: &Parameter<T>) -> [String; 2] {
    let range = match row.valid.clone().into_inner() {
        (f32::NEG_INFINITY, _) => "0 or more".into(),
        (low, MAX_MAGNITUDE) => format!("{} or more", number(low)),
        (low, high) => format!("{} to {}", number(low), number(high)),
    };
    match (row.get)(&T::default()) {
        Value::Flag(flag) => [format!("`{flag}`"), String::new()],
        Value::Number(own) => [number(own), range],
        Value::Optional(own) => [own.map_or("`false`".into(), number), format!("{range}, or `false`")],
        Value::Count(own) => [own.to_string(), format!("{range}, whole")],
        Value::Vector(own) => [format!("`{own}`"), String::new()],
        Value::Choice { index, names, .. } => {
            let quoted: Vec<_> = names.iter().map(|name| format!("`\"{name}\"`")).collect();
            [quoted[index].clone(), quoted.join(", ")]
        }
    }
}

/// One table for each set of takers.
fn tables<T: Table + Default>() -> Vec<String> {
    let mut tables: Vec<(Takers, String)> = Vec::new();
    for row in T::rows() {
        let takers = if row.takers.contains(Takers::SOLVER) { Takers::SOLVER } else { row.takers };
        let place = tables.iter().position(|table| table.0 == takers).unwrap_or_else(|| {
            tables.push((takers, "| Key | Default | Unit | Values | Meaning |\n|---|---|---|---|---|\n".into()));
            tables.len() - 1
        });
        let ([default, values], meaning) = (describe(row), row.meaning.replace("`None`", "`false`"));
        _ = writeln!(tables[place].1, "| `{}` | {default} | {} | {values} | {meaning} |", row.key, row.unit);
    }
    tables.into_iter().map(|table| table.1).collect()
}

#[test]
fn the_manual_lists_every_parameter_as_its_row_has_it() {
    let page = format!("{}\n", include_str!("../../../docs/parameters.md")).replace('\r', "");
    let all = [
        tables::<ClothParams>(),
        tables::<Fabric>(),
        tables::<Solid>(),
        tables::<Fiber>(),
        tables::<RegionParams>(),
        tables::<Rope>(),
        tables::<Environment>(),
    ];
    let missing: Vec<_> = all.concat().into_iter().filter(|table| !page.contains(&format!("\n{table}\n"))).collect();
    assert!(missing.is_empty(), "docs/parameters.md should have these tables:\n\n{}", missing.join("\n"));
}
