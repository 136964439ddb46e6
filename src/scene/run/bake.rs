//! Records a run, as a cache or as an array.

use std::collections::VecDeque;
use std::path::Path;

use glam::Vec3;

use super::Run;
use crate::error::{Error, check_limit, check_memory};
use crate::formats::{CacheWriter, FileError, check_outputs};
use crate::mesh::Vertex;
use crate::scene::{Loop, Recorder, Scene};

/// Frames that the GPU may run ahead of the writer.
const FRAMES_AHEAD: usize = 2;

/// What to record of a [`Run`] that is at its start, as the flags of `drapery bake` say.
///
/// After each frame, `progress` is given the run, that frame's number and the last one's. It can stop the bake with an
/// error.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Bake {
    /// The names of the objects, in order. With none, it takes every cloth, solid and rope.
    pub only: Vec<String>,
    /// In place of the scene's own count. There is one pose more.
    pub frames: Option<u32>,
    /// The frame of the first pose.
    pub start: u32,
    /// Makes the last pose lead into the first.
    pub loops: bool,
    /// Takes the meshes that pictures show, instead of the files' own vertices.
    pub drawn: bool,
    /// Writes `.exr` textures as 16-bit floats.
    pub half: bool,
}

impl Bake {
    /// Refuses what cannot be baked of a scene, before any of it is run. Returns warnings.
    pub fn check(&self, scene: &Scene) -> Result<Vec<String>, FileError> {
        let crowded = scene.characters.iter().filter(|own| !own.crowd.offsets.is_empty());
        let left_out =
            crowded.map(|own| format!("the cache leaves out the `crowd` of {}; remove that to bake faster", own.name));
        Ok(self.looping(scene, &self.objects(scene)?).iter().flat_map(Loop::warnings).chain(left_out).collect())
    }

    /// Writes a cache, in the format that its extension names. A failure leaves no file.
    pub fn write<E: From<Error> + From<FileError>>(
        &self,
        run: &mut Run,
        output: &Path,
        progress: impl FnMut(&mut Run, u32, u32) -> Result<(), E>,
    ) -> Result<(), E> {
        let scene = run.playback.scene().clone();
        let (recorder, poses) =
            (Recorder::new(&scene, &self.objects(&scene)?, output, self.drawn)?, self.poses(&scene));
        check_outputs(&CacheWriter::paths(output, poses), &scene.inputs())?;
        let writer = CacheWriter::create(output, &recorder.objects(), poses, scene.fps())?;
        let mut writer = if self.half { writer.with_half_floats()? } else { writer };
        self.record(run, (&scene, &recorder), |pose| writer.add(pose), progress)?;
        Ok(writer.finish()?)
    }

    /// What a `.npy` cache would hold, pose after pose; and the number of poses.
    pub fn positions<E: From<Error> + From<FileError>>(
        &self,
        run: &mut Run,
        progress: impl FnMut(&mut Run, u32, u32) -> Result<(), E>,
    ) -> Result<(Vec<Vec3>, usize), E> {
        let scene = run.playback.scene().clone();
        let recorder = Recorder::new(&scene, &self.objects(&scene)?, Path::new(""), self.drawn)?;
        let (counts, poses) =
            (Vec::from_iter(recorder.objects().iter().map(|own| own.file.vertex_count)), self.poses(&scene));
        let vertices: usize = counts.iter().sum();
        check_memory("poses", poses, vertices * size_of::<Vec3>(), "bake fewer frames, or to a file")?;
        let mut positions = Vec::with_capacity(poses * vertices);
        let keep = |pose: &[Vec<Vertex>]| {
            let own = pose.iter().zip(&counts).flat_map(|(vertices, &count)| &vertices[..count]);
            positions.extend(own.map(|vertex| vertex.position));
            Ok(())
        };
        self.record(run, (&scene, &recorder), keep, progress)?;
        Ok((positions, poses))
    }

    fn frames_of(&self, scene: &Scene) -> u32 {
        self.frames.unwrap_or(scene.frames())
    }

    fn poses(&self, scene: &Scene) -> usize {
        self.frames_of(scene) as usize + 1
    }

    /// Places among the scene's objects.
    fn objects(&self, scene: &Scene) -> Result<Vec<usize>, FileError> {
        let longest = self.frames_of(scene).max(self.start) as usize;
        check_limit("frames", longest, Scene::MAX_FRAMES as usize, "bake fewer")
            .map_err(|error| FileError::new(&scene.path, error))?;
        let mut chosen = Vec::new();
        for name in &self.only {
            let object = scene.find(name)?;
            if chosen.contains(&object) {
                return Err(FileError::new(&scene.path, format!("`{name}` is given twice; name each object once")));
            }
            chosen.push(object);
        }
        let everything = if scene.cloths().is_empty() { scene.objects().count() } else { scene.cloths().len() };
        Ok(if chosen.is_empty() { (0..everything).collect() } else { chosen })
    }

    fn looping<'a>(&self, scene: &'a Scene, objects: &[usize]) -> Option<Loop<'a>> {
        self.loops.then(|| Loop::new(scene, objects, self.start, self.frames_of(scene)))
    }

    fn record<E: From<Error> + From<FileError>>(
        &self,
        run: &mut Run,
        (scene, recorder): (&Scene, &Recorder),
        mut keep: impl FnMut(&[Vec<Vertex>]) -> Result<(), FileError>,
        mut progress: impl FnMut(&mut Run, u32, u32) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut looping, mut waiting) = (self.looping(scene, &self.objects(scene)?), VecDeque::new());
        let last = looping.as_ref().map_or(self.start + self.frames_of(scene), Loop::last_frame);
        for frame in 0..=last {
            let (recorded, submission) = run.gpu.clone().submit(|encoder| {
                let health = run.advance(encoder)?;
                recorder.record(&mut run.playback, encoder).map(|recording| (health, recording))
            });
            waiting.push_back((frame, recorded?, submission));
            let ahead = if frame == last { 0 } else { FRAMES_AHEAD };
            for (frame, (health, recording), submission) in waiting.drain(..waiting.len().saturating_sub(ahead)) {
                run.check(health, &submission)?;
                let pose = recording.wait_for(Some(submission))?;
                let pose = match &mut looping {
                    Some(looping) => looping.pose(frame, pose),
                    None => (frame >= self.start).then_some(pose),
                };
                if let Some(mut pose) = pose {
                    pose.iter_mut().flatten().for_each(|vertex| vertex.position /= scene.cache_unit());
                    keep(&pose)?;
                }
            }
            progress(run, frame, last)?;
        }
        Ok(())
    }
}
