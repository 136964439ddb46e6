//! Writes and changes a scene's TOML, keeping the author's layout and comments.

use std::collections::HashMap;

use toml_edit::{Array, DocumentMut, Item, Table, Value};
use toml_parser::lexer::TokenKind;

use super::knob::Setting;

/// The shortest decimal that reads back as the same f32.
pub(crate) fn decimal(number: f32) -> Value {
    number.to_string().parse::<f64>().unwrap_or(number.into()).into()
}

pub(crate) fn to_toml(setting: &Setting) -> Option<Value> {
    Some(match setting {
        Setting::Absent => return None,
        Setting::Flag(flag) => (*flag).into(),
        Setting::Number(number) => decimal(*number),
        Setting::Count(count) => i64::from(*count).into(),
        Setting::Vector(vector) => Array::from_iter(vector.to_array().map(decimal)).into(),
        Setting::Name(name) => name.into(),
        Setting::Numbers(numbers) => Array::from_iter(numbers.iter().copied().map(decimal)).into(),
        Setting::Counts(counts) => Array::from_iter(counts.iter().copied().map(i64::from)).into(),
    })
}

/// A scene of these `[[tables]]`.
pub(crate) fn document_of<'a>(tables: impl IntoIterator<Item = (&'a str, Table)>) -> DocumentMut {
    let mut document = DocumentMut::new();
    document["version"] = toml_edit::value(1);
    for (key, table) in tables {
        let all = document.entry(key).or_insert(toml_edit::array());
        all.as_array_of_tables_mut().into_iter().for_each(|all| all.push(table.clone()));
    }
    document
}

/// Keeps the spaces round the old value, and the comment after it.
pub(crate) fn replace(item: &mut Item, mut value: Value) {
    if let Some(old) = item.as_value() {
        *value.decor_mut() = old.decor().clone();
    }
    *item = Item::Value(value);
}

fn comments(text: &str) -> impl Iterator<Item = &str> {
    let tokens = toml_parser::Source::new(text).lex().filter(|token| token.kind() == TokenKind::Comment);
    tokens.map(|token| &text[token.span().start()..token.span().end()])
}

/// An edit takes with it the comments inside what it replaces or removes. They are put back above the changed line.
pub(crate) fn with_comments_of(old: &str, mut new: String) -> String {
    let mut kept = HashMap::<&str, i32>::new();
    comments(&new).for_each(|comment| *kept.entry(comment).or_default() += 1);
    let mut is_lost = |comment| *kept.entry(comment).and_modify(|left| *left -= 1).or_insert(-1) < 0;
    let lost: String = comments(old).filter(|comment| is_lost(*comment)).flat_map(|comment| [comment, "\n"]).collect();
    let same_lines = new.split_inclusive('\n').zip(old.split_inclusive('\n')).take_while(|(new, old)| new == old);
    new.insert_str(same_lines.map(|(line, _)| line.len()).sum(), &lost);
    new
}
