//! Finds and loads the files that a scene names, each once.

use std::cell::RefCell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use glam::Vec2;

use crate::animation::Rig;
use crate::cook::Network;
use crate::formats::{Cutting, Inputs, MeshFile, Pattern, decode_network, is_mesh_file, load_bvh, load_picture};
use crate::mesh::Mesh;
use crate::picture::Picture;
use crate::scene::file::{BACKSLASH_ADVICE, Data, GRID_KEYS, Node, Parsed};
use crate::scene::gallery::{builtin, builtin_names};

pub(crate) const BUILTIN: &str = "builtin:";

pub(crate) struct Assets {
    pub inputs: Inputs,
    folder: PathBuf,
    files: HashMap<PathBuf, Arc<MeshFile>>,
    motions: HashMap<PathBuf, Arc<Rig>>,
    pictures: RefCell<HashMap<PathBuf, Rc<Picture>>>,
    pub warnings: Vec<String>,
    /// Training leaves out the models that it is about to write.
    pub reads_networks: bool,
    networks: HashMap<PathBuf, Network>,
    /// Of the scene, which caches are played by.
    pub fps: f64,
    pub frames: u32,
}

/// The part of a file that a cloth is made of.
pub(crate) struct Source {
    pub whole: Arc<MeshFile>,
    pub groups: Vec<String>,
    pub part: MeshFile,
}

impl Assets {
    pub fn new(inputs: &Inputs, scene: &Path) -> Self {
        Self {
            inputs: inputs.clone(),
            folder: scene.parent().unwrap_or(Path::new("")).into(),
            files: HashMap::new(),
            motions: HashMap::new(),
            pictures: RefCell::default(),
            warnings: Vec::new(),
            reads_networks: true,
            networks: HashMap::new(),
            fps: 0.0,
            frames: 0,
        }
    }

    /// Scenes saved on Windows may part their paths with backslashes.
    pub fn path(&self, node: &Node) -> Parsed<PathBuf> {
        let (text, path) = (node.text()?, self.folder.join(node.text()?));
        if self.inputs.exists(&path) {
            return Ok(path);
        }
        if text.contains(char::is_control) {
            return Err(node.error(format!("there is no file {text:?}{BACKSLASH_ADVICE}")));
        }
        Ok(self.folder.join(text.replace('\\', "/")))
    }

    /// Reads the file that `node` names. That it is missing is a fault of the scene, and all else of the file.
    pub fn load<T>(&self, node: &Node, read: impl FnOnce(&Inputs, &Path) -> Parsed<T>) -> Parsed<T> {
        let path = self.path(node)?;
        read(&self.inputs, &path).map_err(|error| if self.inputs.exists(&path) { error } else { node.error(error) })
    }

    pub fn motion(&mut self, node: &Node) -> Parsed<Arc<Rig>> {
        let path = self.path(node)?;
        if let Some(known) = self.motions.get(&path) {
            return Ok(known.clone());
        }
        let motion = match is_mesh_file(&path) {
            true => self.load(node, MeshFile::load)?.rig,
            false => self.load(node, load_bvh)?,
        };
        self.warnings.extend(motion.warnings.iter().map(|warning| format!("{}: {warning}", path.display())));
        Ok(self.motions.entry(path).or_insert(Arc::new(motion)).clone())
    }

    pub fn picture(&self, node: &Node) -> Parsed<Rc<Picture>> {
        Ok(match self.pictures.borrow_mut().entry(self.path(node)?) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                let picture = load_picture(&self.inputs, new.key()).map_err(|error| node.error(error))?;
                new.insert(Rc::new(picture)).clone()
            }
        })
    }

    pub fn file(&mut self, node: &Node) -> Parsed<Arc<MeshFile>> {
        let path = self.path(node)?;
        if let Some(known) = self.files.get(&path) {
            return Ok(known.clone());
        }
        let file = match node.text()?.strip_prefix(BUILTIN) {
            Some(name) => builtin(name).ok_or_else(|| {
                node.error(format!("the built-in meshes are {}", Vec::from_iter(builtin_names()).join(", ")))
            })?,
            None => self.load(node, MeshFile::load)?,
        };
        self.warnings.extend(file.warnings.iter().map(|warning| format!("{}: {warning}", path.display())));
        Ok(self.files.entry(path).or_insert(Arc::new(file)).clone())
    }

    pub fn network(&mut self, node: &Node) -> Parsed<Network> {
        let path = self.path(node)?;
        if let Some(known) = self.networks.get(&path) {
            return Ok(known.clone());
        }
        let network = match node.text()?.strip_prefix(BUILTIN) {
            Some("coarse-skirt") => decode_network(include_bytes!("../../../gallery/coarse-skirt.safetensors"), &path)?,
            Some(_) => return Err(node.error("the only built-in model is builtin:coarse-skirt")),
            None => self.load(node, |inputs, path| decode_network(&inputs.bytes(path)?, path))?,
        };
        Ok(self.networks.entry(path).or_insert(network).clone())
    }

    /// A cloth's `pattern`, in triangles.
    pub fn cutting(&self, cloth: &Node, pattern: &Node) -> Parsed<Cutting> {
        let path = self.path(pattern)?;
        let read = match pattern.text()?.strip_prefix(BUILTIN) {
            Some("tunic") => Pattern::parse(include_str!("../../../gallery/tunic.json"), &path)?,
            Some(_) => return Err(pattern.error("the only built-in pattern is builtin:tunic")),
            None => self.load(pattern, |inputs, path| Pattern::parse(&inputs.text(path)?, path))?,
        };
        read.cut(
            cloth
                .read("edge_length", |length| length.within(1e-4, 10.0))?
                .map_or(Pattern::EDGE_LENGTH, |length| length as f32),
        )
    }

    /// A path, or a table with a path and the nodes or groups to keep.
    pub fn source(&mut self, node: &Node) -> Parsed<Source> {
        if matches!(node.data, Data::Text(_)) {
            let whole = self.file(node)?;
            return Ok(Source { part: MeshFile::clone(&whole), whole, groups: Vec::new() });
        }
        node.allow(["file", "node", "group"])?;
        let whole = self.file(node.require("file")?)?;
        let groups =
            [node.read("node", Node::texts)?, node.read("group", Node::texts)?].map(Option::unwrap_or_default).concat();
        let part = if groups.is_empty() {
            MeshFile::clone(&whole)
        } else {
            whole.select(&groups).map_err(|problem| node.error(problem))?
        };
        Ok(Source { part, groups: groups.into_iter().map(String::from).collect(), whole })
    }
}

pub(crate) fn grid(node: &Node) -> Parsed<MeshFile> {
    node.allow(GRID_KEYS)?;
    let size = node.read("size", |size| size.array(|side| side.within(1e-4, 1e5)))?.unwrap_or([1.0; 2]);
    let vertices = node.read("vertices", |counts| counts.array(Node::count))?.unwrap_or([45; 2]);
    let mesh = Mesh::grid(Vec2::from(size.map(|side| side as f32)), vertices);
    if mesh.faces.is_empty() {
        return Err(
            node.error(format!("a grid needs at least 2 vertices a side, and at most {} in all", Mesh::MAX_VERTICES))
        );
    }
    Ok(mesh.into())
}
