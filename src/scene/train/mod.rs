//! Trains a neural garment from physics losses alone. `docs/neural.md` describes the method.

mod body;
mod coverage;
mod garment;
mod losses;
mod model;
mod motions;
mod settings;
mod tensors;
#[cfg(test)]
mod tests;

pub use losses::Losses;

use std::path::{Path, PathBuf};

use burn::tensor::Tensor;
use glam::Vec3;

use self::garment::Garment;
use self::losses::Physics;
use self::model::{Adam, Model};
use self::motions::{EPISODE, Episode, WINDOW};
use self::settings::Settings;
use self::tensors::{Points, RATE, device, values_of};
use super::Scene;
use crate::cook::Tensors;
use crate::formats::{FileError, Inputs, decode_tensors, write_tensors};

/// The batch is cut into this many parts, each with a thread. The number is fixed, so that results do not depend on the
/// machine.
const SHARDS: usize = 2;
const WINDOWS: u32 = (EPISODE / WINDOW) as u32;

/// Some episodes that are played side by side, a window at a time.
struct Shard {
    episodes: Vec<Episode>,
    hidden: Tensor<2>,
    /// For each episode, the garment in the two frames before the window.
    last: Vec<Vec<Vec<Vec3>>>,
}

/// Trains a network for one garment of a scene, on the CPU.
pub struct Trainer {
    scene: Scene,
    settings: Settings,
    garment: Garment,
    physics: Physics,
    model: Model,
    adam: Adam,
    shards: Vec<Shard>,
    done: u32,
}

impl Trainer {
    /// Opens a scene as [`Scene::open`] does, but for its `neural` keys, and prepares its garment. `steps` and `seed`
    /// replace those of its `[train]`.
    pub fn new(path: &Path, steps: Option<u32>, seed: Option<u32>) -> Result<Self, FileError> {
        let mut scene = Scene::open_with(&Inputs::on_disk(), path, false)?;
        let settings = Settings::read(&mut scene, steps, seed)?;
        let garment = Garment::prepare(&scene, &settings).map_err(|error| FileError::new(path, error))?;
        let model = Model::new(&settings, garment.joints.len(), garment.template.len());
        let (physics, adam) = (Physics::new(&garment.elements, &garment.masses, garment.material), Adam::new(&model));
        Ok(Self { scene, settings, garment, physics, model, adam, shards: Vec::new(), done: 0 })
    }

    /// The steps that have been taken, and the steps in all.
    pub fn progress(&self) -> [u32; 2] {
        [self.done, self.settings.steps]
    }

    /// What was odd in the scene's files.
    pub fn warnings(&self) -> &[String] {
        self.scene.warnings()
    }

    /// Every file that was read for the scene and its clips.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.scene.inputs()
    }

    fn through(&self) -> f32 {
        self.done as f32 / self.settings.steps as f32
    }

    fn start_episodes(&mut self) {
        let count = self.settings.batch / SHARDS;
        let shard = |shard: usize| {
            let seed = |episode| {
                u64::from(self.settings.seed) << 32
                    ^ (u64::from(self.done / WINDOWS) * 4099 + (shard * count + episode) as u64)
            };
            Shard {
                episodes: (0..count)
                    .map(|episode| {
                        Episode::invent(&self.scene, &self.settings, &self.garment, seed(episode), self.through())
                    })
                    .collect(),
                hidden: Tensor::zeros([self.settings.width, count], &device()),
                last: vec![Vec::new(); count],
            }
        };
        self.shards = (0..SHARDS).map(shard).collect();
    }

    /// The garment in each frame of a window, frame by frame and within that episode by episode.
    fn pose(&self, model: &Model, shard: &mut Shard, frames: std::ops::Range<usize>) -> Points {
        let columns: Vec<_> =
            frames.flat_map(|frame| shard.episodes.iter().map(move |episode| &episode.frames[frame])).collect();
        let (coefficients, hidden) = model.coefficients(&columns, shard.hidden.clone());
        shard.hidden = hidden.detach();
        self.garment.skin(model.displacements(coefficients), &columns)
    }

    fn gradients(&self, shard: &mut Shard) -> (Vec<Vec<f32>>, Losses) {
        let (model, first) = (self.model.tracked(), (self.done % WINDOWS) as usize * WINDOW);
        let posed = self.pose(&model, shard, first..first + WINDOW);
        // The past and the body are what the present answers to, so neither gets a gradient.
        let (mut coasting, mut planes) = (Vec::new(), Vec::new());
        for (column, now) in posed.columns().into_iter().enumerate() {
            let (frame, episode) = (first + column / shard.episodes.len(), column % shard.episodes.len());
            planes.push(self.garment.planes(&shard.episodes[episode].frames[frame], &now));
            let last = &mut shard.last[episode];
            coasting.push(if let [before, previous] = &last[..] {
                self.garment.coast(before, previous)
            } else {
                now.clone()
            });
            last.push(now);
            last.drain(..last.len().saturating_sub(2));
        }
        let terms = self.physics.terms(&posed, &coasting, &planes);
        let gradients = terms.iter().cloned().reduce(|sum, term| sum + term).map(|total| total.backward());
        let losses = Losses::from_parts(terms.map(|term| values_of(term)[0]));
        (gradients.map(|gradients| model.gradients(&gradients)).unwrap_or_default(), losses)
    }

    /// Takes one step of Adam, and returns the losses before it.
    pub fn step(&mut self) -> Result<Losses, FileError> {
        if self.done.is_multiple_of(WINDOWS) {
            self.start_episodes();
        }
        let (mut shards, own) = (std::mem::take(&mut self.shards), &*self);
        let results: Vec<_> = std::thread::scope(|scope| {
            let threads: Vec<_> = shards.iter_mut().map(|shard| scope.spawn(move || own.gradients(shard))).collect();
            threads
                .into_iter()
                .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        });
        let (gradients, losses): (Vec<_>, Vec<_>) = results.into_iter().unzip();
        let rate = self.settings.learning_rate
            * (self.done as f32 / 30.0 + 0.03).min(1.0)
            * (1.01 - self.through()).max(0.0).powf(0.8);
        (self.shards, self.done) = (shards, self.done + 1);
        if !self.adam.update(&mut self.model, &gradients, rate, self.done) {
            return Err(FileError::new(
                self.scene.path(),
                "made the training diverge; lower `learning_rate` in [train]",
            ));
        }
        Ok(Losses::mean(&losses))
    }

    fn tensors(&self) -> Tensors {
        let mut tensors = self.garment.tensors(&self.model);
        tensors.insert("rate".into(), (vec![1], vec![RATE]));
        tensors
    }

    /// All that a checkpoint must agree on, besides the garment's tensors.
    fn settings_numbers(&self) -> Vec<f32> {
        let Self { settings, garment, .. } = self;
        let counts = [
            settings.steps as usize,
            settings.seed as usize & 0xffff,
            settings.seed as usize >> 16,
            settings.batch,
            settings.rest_smoothing,
        ];
        let counts = counts.iter().chain(&settings.clips).map(|&count| count as f32);
        let material = garment.material;
        counts
            .chain([
                settings.learning_rate,
                settings.max_spin,
                material.shear,
                material.bending,
                garment.masses.iter().sum(),
            ])
            .chain(material.stretch)
            .chain(self.scene.characters[settings.character].posture(0.0).weights)
            .collect()
    }

    /// Writes the model as it is now.
    pub fn save(&self, path: &Path) -> Result<(), FileError> {
        write_tensors(path, &self.tensors())
    }

    /// Whether a checkpoint now would let the run go on exactly as it will without one. That holds every eighth step.
    pub fn is_at_checkpoint(&self) -> bool {
        self.done.is_multiple_of(WINDOWS)
    }

    /// Writes the model with all that is needed to [`resume`](Self::resume), if the run
    /// [`is_at_checkpoint`](Self::is_at_checkpoint).
    pub fn save_checkpoint(&self, path: &Path) -> Result<(), FileError> {
        if !self.is_at_checkpoint() {
            return Err(FileError::new(path, "cannot be written between checkpoints; take more steps first"));
        }
        let mut tensors = self.tensors();
        tensors.extend(self.model.named("training.", &self.model.values));
        tensors.extend(self.model.named("adam.mean.", &self.adam.means));
        tensors.extend(self.model.named("adam.square.", &self.adam.squares));
        let settings = self.settings_numbers();
        tensors.insert("training.settings".into(), (vec![settings.len()], settings));
        tensors.insert("training.done".into(), (vec![1], vec![self.done as f32]));
        write_tensors(path, &tensors)
    }

    /// Goes on from a checkpoint of the same scene and settings.
    pub fn resume(&mut self, path: &Path) -> Result<(), FileError> {
        let saved = decode_tensors(&Inputs::on_disk().bytes(path)?, path)?;
        let values = |name: &str| saved.get(name).map(|tensor| &tensor.1);
        let own = self.tensors();
        let is_same = values("training.settings") == Some(&self.settings_numbers())
            && ["rest", "weights", "joints", "morphs"].iter().all(|&name| saved.get(name) == own.get(name));
        let parts = ["training.", "adam.mean.", "adam.square."].map(|prefix| self.model.unnamed(prefix, &saved));
        let done = values("training.done")
            .and_then(|done| done.first())
            .map(|&done| done as u32)
            .filter(|done| done.is_multiple_of(WINDOWS));
        let (true, [Some(weights), Some(means), Some(squares)], Some(done)) = (is_same, parts, done) else {
            return Err(FileError::new(
                path,
                "is a checkpoint of another scene or other settings; delete it to start afresh",
            ));
        };
        (self.model.values, self.adam, self.done) = (weights, Adam { means, squares }, done);
        Ok(())
    }
}

impl std::fmt::Debug for Trainer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Trainer").field("progress", &self.progress()).finish_non_exhaustive()
    }
}
