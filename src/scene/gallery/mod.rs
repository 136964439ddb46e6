//! The built-in scenes.

mod doll;
mod figure;
mod human;
mod outfit;
mod props;
mod sculpt;
mod wardrobe;

pub(crate) use doll::{add_chain, skirt_point};

use self::human::{flexed_arm, human};
use crate::formats::MeshFile;

macro_rules! scenes {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../../gallery/", $name, ".toml")))),*] };
}

const SCENES: &[(&str, &str)] = scenes![
    "runner",
    "layers",
    "gown",
    "crowd",
    "biceps",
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

type Maker = fn() -> MeshFile;

/// What a scene can name as `builtin:`.
const MESHES: &[(&str, Maker)] = &[
    ("human", || human(0.0125)),
    ("coarse-human", || human(0.03)),
    ("bodice", || wardrobe::bodice().into()),
    ("frock", || wardrobe::frock().into()),
    ("long-coat", || wardrobe::long_coat().into()),
    ("long-skirt", || wardrobe::long_skirt().into()),
    ("ball-skirt", || wardrobe::ball_skirt().into()),
    ("flexed-arm", || flexed_arm().into()),
    ("figure", figure::figure),
    ("doll", || doll::dressed(figure::figure())),
    ("skirt", || figure::skirt_file("skirt", [81, 25])),
    ("coarse-skirt", || figure::skirt_file("coarse-skirt", [41, 13])),
    ("fine-skirt", || figure::skirt_file("fine-skirt", [141, 36])),
    ("shirt", figure::shirt),
    ("coat", figure::coat),
    ("cape", figure::cape_file),
    ("jacket", outfit::jacket),
    ("trousers", outfit::trousers),
    ("bridge", props::bridge),
    ("arm", || props::arm().into()),
    ("disc", || props::disc().into()),
    ("table", || props::table().into()),
    ("cube", || props::cube().into()),
    ("ball", || props::ball().into()),
];

pub(crate) fn builtin(name: &str) -> Option<MeshFile> {
    MESHES.iter().find(|mesh| mesh.0 == name).map(|mesh| mesh.1())
}

pub(crate) fn builtin_names() -> impl Iterator<Item = &'static str> {
    MESHES.iter().map(|mesh| mesh.0)
}

/// Each built-in scene's name and what it shows. The first is the default.
pub fn gallery() -> impl Iterator<Item = (&'static str, &'static str)> {
    SCENES.iter().map(|(name, text)| (*name, text.lines().next().unwrap_or_default().trim_start_matches("# ")))
}

pub(crate) fn text_of(name: &str) -> Option<&'static str> {
    SCENES.iter().find(|scene| scene.0 == name).map(|scene| scene.1)
}
