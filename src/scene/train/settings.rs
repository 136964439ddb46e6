//! `[train]`.

use crate::animation::Rig;
use crate::cook::{InputMorph, MAX_MORPHS, MAX_WIDTH};
use crate::formats::{FileError, suggest};
use crate::scene::Scene;
use crate::scene::file::{Data, Node, Parsed, TRAIN_KEYS};
use crate::scene::objects::{Assets, Character, choose_clip, morphs_named};

const MAX_STEPS: u32 = 10_000_000;

pub(super) struct Settings {
    /// The garment and its wearer, by their places in the scene, and the wearer's clips.
    pub cloth: usize,
    pub character: usize,
    pub clips: Vec<usize>,
    /// The inputs. Each has the targets of its name, which all get its weight.
    pub morphs: Vec<(InputMorph, Vec<usize>)>,
    pub steps: u32,
    pub seed: u32,
    /// Episodes in a step.
    pub batch: usize,
    pub learning_rate: f32,
    pub width: usize,
    pub components: usize,
    pub weight_smoothing: usize,
    pub rest_smoothing: usize,
    /// N/m.
    pub max_stretch: f32,
    /// Turns a second.
    pub max_spin: f32,
}

/// A table of names, each with its least and its most weight.
fn read_morphs(node: &Node, rig: &Rig) -> Parsed<Vec<(InputMorph, Vec<usize>)>> {
    let Data::Table(entries) = &node.data else {
        return node.expected("a table of morph targets and their ranges, such as { Belly = [0, 1] }");
    };
    if entries.len() > MAX_MORPHS {
        return node.expected(&format!("at most {MAX_MORPHS} morph targets"));
    }
    let input = |entry: &Node| {
        let (targets, [low, high]) = (morphs_named(entry, rig)?, entry.array(|own| own.within(-10.0, 10.0))?);
        if high - low < 0.01 {
            return entry.expected("the least weight and then a greater one");
        }
        let range = [low, high].map(|own| own as f32 - rig.morphs[targets[0]].rest);
        Ok((InputMorph { target: targets[0], range }, targets))
    };
    entries.iter().map(input).collect()
}

impl Settings {
    /// The wearer's rig gains the BVH clips that are named.
    pub fn read(scene: &mut Scene, steps: Option<u32>, seed: Option<u32>) -> Result<Self, FileError> {
        let root = Node::parse(&scene.text, &scene.path)?;
        let node = root.get("train").cloned().unwrap_or_else(|| root.emptied());
        node.allow(TRAIN_KEYS)?;
        let wanted = node.read("cloth", Node::text)?;
        let worn = || {
            scene
                .cloths
                .iter()
                .enumerate()
                .filter(|(_, cloth)| cloth.shape.link_count() > 0 && cloth.character.is_some())
        };
        let found = worn().find(|(_, cloth)| wanted.is_none_or(|name| name == cloth.name));
        let (cloth, character) =
            found.and_then(|(index, cloth)| Some((index, cloth.character?))).ok_or_else(|| match wanted {
                Some(name) => node.error(format!(
                    "there is no worn cloth `{name}`; {}",
                    suggest(name, worn().map(|(_, cloth)| cloth.name.as_str()))
                )),
                None => FileError::new(&scene.path, "has no garment to train; give a [[cloth]] a `character`"),
            })?;
        if scene.cloths[cloth].unsewn.is_some() {
            return Err(FileError::new(
                &scene.path,
                "has a garment that is a pattern; sew it with `drapery bake --frames 0`, and train on that mesh",
            ));
        }
        let (Character { rig, file, .. }, mut assets) =
            (&mut scene.characters[character], Assets::new(&scene.inputs, &scene.path));
        let all = (0..rig.clips.len()).collect();
        let clips = node
            .read("clips", |clips| clips.list(|clip| choose_clip(clip, rig, &file.mesh, &mut assets)))?
            .unwrap_or(all);
        if clips.is_empty() {
            return Err(
                node.error("training needs a clip; give the character an `animation`, or list `clips` in [train]")
            );
        }

        let morphs = node.read("morphs", |morphs| read_morphs(morphs, rig))?.unwrap_or_default();
        let number = |key, default: f64, low, high| {
            Ok::<_, FileError>(node.read(key, |own| own.within(low, high))?.unwrap_or(default))
        };
        let count = |key, default: u32, low, high| {
            Ok::<_, FileError>(
                node.read(key, |own| own.within(low, high).and_then(|_| own.count()))?.unwrap_or(default),
            )
        };
        let even = |key, default, high: usize| match count(key, default, 2.0, high as f64)? {
            odd if odd % 2 == 1 => node.require(key)?.expected("an even number"),
            even => Ok(even as usize),
        };
        let width = even("width", 128, MAX_WIDTH)?;
        Ok(Self {
            steps: steps.unwrap_or(count("steps", 6000, 1.0, MAX_STEPS.into())?).clamp(1, MAX_STEPS),
            seed: seed.unwrap_or(count("seed", 0, 0.0, u32::MAX.into())?),
            batch: even("batch", 8, 1024)?,
            learning_rate: number("learning_rate", 2e-3, 1e-6, 1.0)? as f32,
            components: even("components", width.min(64) as u32, width)?,
            weight_smoothing: count("weight_smoothing", 50, 0.0, 1e4)? as usize,
            rest_smoothing: count("rest_smoothing", 0, 0.0, 1e3)? as usize,
            max_stretch: number("max_stretch", 20.0, 0.1, 1e5)? as f32,
            max_spin: number("max_spin", 1.25, 0.0, 5.0)? as f32,
            cloth,
            character,
            clips,
            morphs,
            width,
        })
    }
}
