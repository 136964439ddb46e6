//! TOML scenes and everything that plays them: the gallery, pictures, and the benchmark cases.

mod bare_mesh;
mod benchmark;
#[cfg(feature = "window")]
mod draft;
mod dress;
mod edit;
mod file;
mod gallery;
mod gpu;
mod objects;
mod play;
mod run;
mod save;
#[cfg(feature = "train")]
mod train;
mod unity;

pub use benchmark::{Accuracy, Case, Timer, Timing, Workload, measure_accuracy, time_fog};
#[cfg(feature = "cli")]
pub(crate) use dress::is_pattern;
pub use dress::{Dressed, Garment, Outfit};
pub use edit::Section;
pub use file::{Knob, Setting, json_schema};
pub use gallery::gallery;
pub use gpu::Gpu;
pub use objects::SceneCloth;
pub use play::{Faults, Loop, Overlay, Playback, Recorder, Recording, Stage, Strain};
pub use run::{Bake, Run, Settled};
#[cfg(feature = "train")]
pub use train::{Losses, Trainer};
pub use unity::{import_unity, import_unity_with};

#[cfg(feature = "window")]
pub(crate) use {
    draft::Draft,
    file::{Action, Stroke},
    play::heat,
};

pub use crate::dressing::{Decisions, Hints, PieceKind, Worn};

use std::path::{Path, PathBuf};

use toml_edit::DocumentMut;

use self::bare_mesh::scene_round_mesh;
use self::file::{MAX_FRAMES, Node, Settings};
use self::gallery::text_of;
use self::objects::{Assets, Character, SceneAttachment, SceneMeshCollider, read_pairs, worn_by};
use self::save::Copies;
use crate::formats::{AssetSource, FileError, Inputs, MeshFile, extension, find_name, is_mesh_file, suggest};

/// A scene, read and cooked. `docs/scenes.md` describes the file.
#[derive(Clone, Debug)]
pub struct Scene {
    /// Names the scene in errors; paths in it are relative to this one's folder.
    path: PathBuf,
    text: String,
    inputs: Inputs,
    copies: Copies,
    settings: Settings,
    cloths: Vec<SceneCloth>,
    characters: Vec<Character>,
    mesh_colliders: Vec<SceneMeshCollider>,
    /// Cloths that one of the two names in `collides_with`.
    pairs: Vec<[usize; 2]>,
    attachments: Vec<SceneAttachment>,
    warnings: Vec<String>,
    cache_unit: f32,
    /// The time at which its simulation starts, s: before 0, if it has a pre-roll.
    start: f64,
}

impl Scene {
    /// The most frames in a run.
    pub const MAX_FRAMES: u32 = MAX_FRAMES;

    /// Opens a TOML file, a gallery scene by its name, or a bare mesh, which gets a simple scene round it.
    pub fn open(path: &Path) -> Result<Self, FileError> {
        Self::open_with(&Inputs::on_disk(), path, true)
    }

    /// As [`open`](Self::open), with the scene and all that it names taken from `source` instead of the file system.
    pub fn open_from(source: impl AssetSource + 'static, path: &Path) -> Result<Self, FileError> {
        Self::open_with(&Inputs::new(source), path, true)
    }

    /// As [`open`](Self::open), but a file that holds an animated character is shown as one.
    #[cfg(feature = "window")]
    pub(crate) fn open_to_view(inputs: &Inputs, path: &Path) -> Result<Self, FileError> {
        if !is_mesh_file(path) {
            return Self::open_with(inputs, path, true);
        }
        let file = MeshFile::load(inputs, path)?;
        let character = bare_mesh::scene_round_character(&file, path).map(|document| (document, 1.0));
        Self::read_made(character.unwrap_or_else(|| scene_round_mesh(&file, path)), Assets::new(inputs, path), path)
    }

    /// Its TOML, with the edits.
    pub fn text(&self) -> &str {
        &self.text
    }

    fn open_with(inputs: &Inputs, path: &Path, reads_networks: bool) -> Result<Self, FileError> {
        let (name, mut assets) = (path.to_string_lossy(), Assets::new(inputs, path));
        assets.reads_networks = reads_networks;
        let text = match text_of(&name) {
            _ if is_mesh_file(path) => {
                return Self::read_made(scene_round_mesh(&MeshFile::load(inputs, path)?, path), assets, path);
            }
            Some(text) if !inputs.exists(path) => text.into(),
            _ if extension(path).is_empty() && !inputs.exists(path) => {
                let nearest = suggest(&name, gallery().map(|entry| entry.0));
                return Err(FileError::new(path, format!("is neither a file nor a gallery scene; {nearest}")));
            }
            _ => inputs.text(path)?,
        };
        Self::read(&text, assets, path)
    }

    /// Reads the scene that was made round a mesh.
    fn read_made((document, cache_unit): (DocumentMut, f32), assets: Assets, path: &Path) -> Result<Self, FileError> {
        Ok(Self { cache_unit, ..Self::read(&document.to_string(), assets, path)? })
    }

    /// Reads a scene's text as if it were the file at `path`.
    pub fn parse(text: &str, path: &Path) -> Result<Self, FileError> {
        Self::read(text, Assets::new(&Inputs::on_disk(), path), path)
    }

    /// Refuses a wrong key or value in a scene's text, as far as that shows with no file read. It is quick, and takes a
    /// part of a scene too.
    pub fn check_keys(text: &str, path: &Path) -> Result<(), FileError> {
        Settings::read(&Node::parse(text, path)?).map(drop)
    }

    fn read(text: &str, mut assets: Assets, path: &Path) -> Result<Self, FileError> {
        let root = Node::parse(text, path)?;
        let settings = Settings::read(&root)?;
        (assets.fps, assets.frames) = (settings.fps, settings.frames);
        let mut characters = Vec::new();
        for (index, node) in root.tables("character")?.iter().enumerate() {
            let mut character = Character::read(node, index, &mut assets)?;
            if let Some((posed, fit)) = dress::posed_for_patterns(&root, node, &character, &assets)? {
                let known = assets.warnings.len();
                character = Character::read(&posed, index, &mut assets)?;
                character.pattern_fit = Some(fit);
                assets.warnings.truncate(known);
            }
            characters.push(character);
        }
        let mesh_colliders = SceneMeshCollider::read_all(root.tables("collider")?, &settings, &mut assets)?;
        let read_cloth =
            |(index, node)| SceneCloth::read(node, index, &mut characters, &mesh_colliders, &mut assets, None);
        let numbered = [root.tables("cloth")?, root.tables("solid")?, root.tables("rope")?]
            .into_iter()
            .flat_map(|all| all.iter().enumerate());
        let cloths = numbered.map(read_cloth).collect::<Result<Vec<_>, _>>()?;
        for (index, (node, character)) in root.tables("character")?.iter().zip(&mut characters).enumerate() {
            character.finish(node, worn_by(&cloths, index))?;
        }
        if cloths.is_empty() && characters.is_empty() {
            return Err(FileError::new(path, "has nothing to simulate; add a [[cloth]] with a `mesh` or a `grid`"));
        }
        let pairs = read_pairs(&root.simulated()?, &cloths)?;
        let is_training = !assets.reads_networks;
        let mut scene = Self {
            path: path.into(),
            text: text.into(),
            inputs: assets.inputs,
            copies: Copies::of(path, text),
            settings,
            cloths,
            characters,
            mesh_colliders,
            pairs,
            attachments: Vec::new(),
            warnings: assets.warnings,
            cache_unit: 1.0,
            start: 0.0,
        };
        scene.check_names(&root)?;
        scene.check_crowds(&root)?;
        scene.warnings.extend(scene.check_idle_keys(&root, is_training)?);
        scene.find_containers(root.tables("collider")?)?;
        if scene.cloths.iter().all(|cloth| cloth.unsewn.is_none()) {
            scene.relate(&root)?;
        }
        Ok(scene)
    }

    /// Finds what depends on where every cloth's vertices are, and so must wait for patterns to be sewn.
    fn relate(&mut self, root: &Node) -> Result<(), FileError> {
        let attach = |node| SceneAttachment::read(node, self);
        self.attachments = root.tables("attachment")?.iter().map(attach).collect::<Result<_, _>>()?;
        for ((index, cloth), node) in self.cloths.iter().enumerate().zip(root.simulated()?) {
            cloth.check_trims(node, self.attachments.iter().flat_map(|attachment| attachment.vertices_of(index)))?;
        }
        self.plan_preroll();
        self.warnings.extend(self.overlap_warnings());
        Ok(())
    }

    /// Also finds what each collider belongs to, and what pins and winds follow.
    fn check_names(&mut self, root: &Node) -> Result<(), FileError> {
        self.find_carriers(root)?;
        let colliders = root.tables("collider")?;
        for (index, node) in colliders.iter().enumerate() {
            let owner = self.settings.colliders[index].find_owner(self).map_err(|problem| node.error(problem))?;
            self.settings.colliders[index].owner = owner;
        }
        let mut seen = std::collections::HashSet::new();
        let nodes = root
            .simulated()?
            .into_iter()
            .chain(root.tables("character")?)
            .chain(self.mesh_colliders.iter().map(|mesh_collider| &colliders[mesh_collider.collider]));
        if let Some((node, (name, _))) = nodes.zip(self.objects()).find(|(_, (name, _))| !seen.insert(*name)) {
            return Err(node.error(format!("the name `{name}` is taken; give each object its own")));
        }
        match self.settings.follow.as_ref().filter(|name| !seen.contains(name.as_str())) {
            Some(name) => {
                Err(root.error(format!("the camera follows `{name}`, which is not here; {}", suggest(name, seen))))
            }
            None => Ok(()),
        }
    }

    /// The path or gallery name that it was opened by.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Every file that was read for it, for [`check_outputs`](crate::formats::check_outputs).
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.inputs.paths()
    }

    /// Frames a second.
    pub fn fps(&self) -> f64 {
        self.settings.fps
    }

    /// The length of a run.
    pub fn frames(&self) -> u32 {
        self.settings.frames
    }

    /// Metres in a unit of its caches: 1, but for a bare mesh that is simulated at another size. Divide positions by it
    /// to fit the mesh's file.
    pub fn cache_unit(&self) -> f32 {
        self.cache_unit
    }

    /// What was odd in the scene's files.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The cloths, then the solids and then the ropes, each in file order.
    pub fn cloths(&self) -> &[SceneCloth] {
        &self.cloths
    }

    /// The file of one of those, with the rig that its weights now name: for
    /// [`write_cooked`](crate::formats::write_cooked).
    pub fn cloth_file(&self, cloth: usize) -> Result<MeshFile, FileError> {
        let refused = |problem: &str| FileError::new(&self.path, problem);
        let own = self.cloths.get(cloth).ok_or_else(|| refused("has no such cloth; name a [[cloth]]"))?;
        if own.unsewn.is_some() {
            return Err(refused("has a pattern that is not sewn yet; `drapery drape` or `dress` makes a mesh of it"));
        }
        let rig = own.character.map(|wearer| self.characters[wearer].rig.clone()).unwrap_or_default();
        Ok(MeshFile { rig, ..MeshFile::clone(&own.file) })
    }

    /// The name and rest mesh of each cloth, solid and rope, then of each character, then of each mesh collider.
    pub fn objects(&self) -> impl Iterator<Item = (&str, &MeshFile)> {
        let cloths = self.cloths.iter().map(|cloth| (cloth.name.as_str(), &*cloth.file));
        let characters = self.characters.iter().map(|character| (character.name.as_str(), &*character.cached));
        cloths
            .chain(characters)
            .chain(self.mesh_colliders.iter().map(|mesh_collider| (mesh_collider.name.as_str(), &*mesh_collider.file)))
    }

    /// The place in [`objects`](Self::objects) of the one with this name.
    pub fn find(&self, name: &str) -> Result<usize, FileError> {
        let names: Vec<&str> = self.objects().map(|object| object.0).collect();
        find_name(name, names).map_err(|advice| FileError::new(&self.path, format!("has no object `{name}`; {advice}")))
    }
}
