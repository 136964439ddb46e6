//! Matching the names that a user gives to those in a file.

use std::collections::HashSet;

use unicode_normalization::UnicodeNormalization;

/// One spelling of a name, whether its accents were stored with their letters or after them.
pub(crate) fn composed(name: &str) -> String {
    name.nfc().collect()
}

/// Takes a name, with underscores added until it is a free one.
pub(crate) fn take_name(mut name: String, taken: &mut HashSet<String>) -> String {
    while !taken.insert(name.clone()) {
        name.push('_');
    }
    name
}

#[cfg(feature = "scene")]
pub(crate) fn is_same_name(a: &str, b: &str) -> bool {
    a == b || !(a.is_ascii() && b.is_ascii()) && a.nfc().eq(b.nfc())
}

/// The place of a name among the known ones, or else the end of a message that says it is not there.
#[cfg(feature = "scene")]
pub(crate) fn find_name<'a>(name: &str, known: impl IntoIterator<Item = &'a str> + Clone) -> Result<usize, String> {
    known.clone().into_iter().position(|other| is_same_name(name, other)).ok_or_else(|| suggest(name, known))
}

/// The end of a message about text that has bytes which could not be decoded; nothing for other text.
pub(crate) fn encoding_advice(text: &str) -> &'static str {
    if text.contains(char::REPLACEMENT_CHARACTER) { "; the file is not UTF-8, so save it again as UTF-8" } else { "" }
}

/// The end of a message about an unknown name: the nearest known one, or else a list of them.
pub(crate) fn suggest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const LISTED: usize = 24;
    let known: Vec<&str> = known.into_iter().collect();
    let likeness = |other: &&&str| (1e3 * strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase())) as u32;
    let choice = match known.iter().rev().max_by_key(likeness) {
        None => "there are none".into(),
        Some(best) if likeness(&best) > 750 => format!("did you mean `{best}`?"),
        Some(_) => format!(
            "choose from {}{}",
            known[..known.len().min(LISTED)].join(", "),
            if known.len() > LISTED { ", …" } else { "" }
        ),
    };
    match known.iter().find(|other| !encoding_advice(other).is_empty()) {
        Some(other) => format!("{choice} (`{other}` cannot be read{})", encoding_advice(other)),
        None => choice + encoding_advice(name),
    }
}
