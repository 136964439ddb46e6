//! The keys of the tables that are read only once their files are open. The schema lists them too.

pub(crate) const CHARACTER_KEYS: [&str; 19] = [
    "file",
    "name",
    "animation",
    "speed",
    "morphs",
    "colliders",
    "friction",
    "hide",
    "hide_covered",
    "fitting_pose",
    "scale",
    "rotate",
    "translate",
    "keys",
    "bones",
    "spring",
    "vrm_springs",
    "dynamics",
    "crowd",
];
pub(crate) const CROWD_KEYS: [&str; 3] = ["count", "spacing", "colors"];
pub(crate) const ATTACHMENT_KEYS: [&str; 6] = ["cloths", "vertices", "within", "length", "closing_speed", "strength"];
pub(crate) const GRID_KEYS: [&str; 2] = ["size", "vertices"];
pub(crate) const PIN_KEYS: [&str; 4] = ["box", "group", "top", "vertices"];
