//! Holds the source tree to `docs/architecture.md`.

use std::path::{Path, PathBuf};

const ANYWHERE: [&str; 3] = ["error", "transform", "picture"];
const MOST_FILES: usize = 15;

/// What each module of the crate's root may import, besides itself and those above.
const LAYERS: [(&str, &[&str]); 15] = [
    ("error", &[]),
    ("transform", &[]),
    ("picture", &[]),
    ("mesh", &[]),
    ("desc", &["mesh"]),
    ("cook", &["mesh", "desc"]),
    ("gpu", &[]),
    ("solver", &["mesh", "desc", "cook", "gpu"]),
    ("render", &["mesh", "gpu"]),
    ("animation", &["mesh", "desc"]),
    ("formats", &["mesh", "desc", "cook", "animation"]),
    ("dressing", &["mesh", "desc", "cook", "gpu", "solver", "animation", "formats"]),
    ("scene", &["mesh", "desc", "cook", "gpu", "solver", "render", "animation", "formats", "dressing"]),
    ("viewer", &["mesh", "desc", "gpu", "solver", "render", "formats", "scene"]),
    ("cli", &["mesh", "desc", "cook", "solver", "render", "formats", "scene", "viewer"]),
];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The path, and all that is under it.
fn walk(path: &Path) -> Vec<PathBuf> {
    let inside = path.read_dir().into_iter().flatten().flat_map(|entry| walk(&entry.unwrap().path()));
    inside.chain([path.into()]).collect()
}

/// Each path in the code that starts at `crate` or `super`, from the crate's root. A list in braces is cut off.
fn imports(module: &[&str], code: &str) -> Vec<Vec<String>> {
    let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
    let words = lines.flat_map(|line| line.split(|letter: char| !letter.is_alphanumeric() && !"_:".contains(letter)));
    let resolve = |word: &str| {
        let parts: Vec<&str> = word.split("::").collect();
        let climbs = parts.iter().take_while(|part| **part == "super").count();
        let (start, rest) = match parts[..] {
            ["crate", _, ..] => (&[][..], &parts[1..]),
            ["super", _, ..] => (&module[..module.len() - climbs], &parts[climbs..]),
            _ => return None,
        };
        Some(start.iter().chain(rest).map(|part| part.to_string()).collect())
    };
    words.filter_map(resolve).collect()
}

fn faults(module: &[&str], code: &str) -> Vec<String> {
    let Some((own, allowed)) = LAYERS.iter().find(|layer| layer.0 == module[0]) else {
        return vec![format!("`{}` has no place among the layers", module[0])];
    };
    let is_allowed = |path: &[String]| {
        let is_under = |start: &str| path.join("::").starts_with(start);
        // Reading a scene's keys opens no other file and cooks nothing.
        let oversteps = module.starts_with(&["scene", "file"])
            && (is_under("cook") || is_under("solver") || is_under("scene") && !is_under("scene::file"));
        !oversteps && allowed.iter().chain(&ANYWHERE).chain([own]).any(|name| *name == path[0])
    };
    let wrong = imports(module, code).into_iter().filter(|path| !is_allowed(path));
    wrong.map(|path| format!("`{}` may not import `crate::{}`", module.join("::"), path.join("::"))).collect()
}

#[test]
fn each_folder_imports_only_the_layers_below_it_and_never_through_the_root() {
    let (source, mut found, mut checked) = (root().join("src"), Vec::new(), 0);
    for file in walk(&source).into_iter().filter(|path| path.is_file()) {
        let name = file.strip_prefix(&source).unwrap().with_extension("");
        let module: Vec<&str> = name.iter().map(|part| part.to_str().unwrap()).filter(|part| *part != "mod").collect();
        if !["lib", "bin"].contains(&module[0]) {
            found.extend(faults(&module, &std::fs::read_to_string(&file).unwrap()));
            checked += 1;
        }
    }
    assert!(checked > LAYERS.len() && found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn a_wrong_import_is_found_however_it_is_written() {
    for code in ["use crate::solver::Page;", "use crate::Solver;", "use crate::{a, b};", "super::super::solver::run()"]
    {
        assert_eq!(faults(&["cook", "shape"], code).len(), 1, "{code}");
    }
    assert_eq!(faults(&["scene", "file", "node"], "use crate::scene::objects::Assets;").len(), 1);
    assert!(faults(&["cook", "shape"], "/// [`crate::Solver`]\nuse {super::Body, crate::mesh::Mesh};").is_empty());
}

#[test]
fn no_folder_is_crowded() {
    for folder in ["src", "shaders"].iter().flat_map(|top| walk(&root().join(top))).filter(|path| path.is_dir()) {
        let files = folder.read_dir().unwrap().filter(|entry| entry.as_ref().unwrap().path().is_file()).count();
        assert!(files <= MOST_FILES, "{folder:?} has {files} files; give some of them a folder of their own");
    }
}
