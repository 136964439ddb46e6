//! The built-in scenes.

mod doll;
mod figure;
mod outfit;
mod props;

pub(crate) use doll::{add_chain, skirt_point};
pub(crate) use figure::builtin;

macro_rules! scenes {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../../gallery/", $name, ".toml")))),*] };
}

const SCENES: &[(&str, &str)] = scenes![
    "runner",
    "twirl",
    "sphere",
    "banner",
    "curtain",
    "table",
    "ribbon",
    "fabrics",
    "sewn",
    "balloon",
    "doll",
    "jelly",
    "muscle",
    "cushion",
    "jacket",
    "tablecloth",
    "arm",
    "bridge",
    "neural"
];

/// Each built-in scene's name and what it shows. The first is the default.
pub fn gallery() -> impl Iterator<Item = (&'static str, &'static str)> {
    SCENES.iter().map(|(name, text)| (*name, text.lines().next().unwrap_or_default().trim_start_matches("# ")))
}

pub(crate) fn text_of(name: &str) -> Option<&'static str> {
    SCENES.iter().find(|scene| scene.0 == name).map(|scene| scene.1)
}
