//! Runs cloth until it is at rest.

use super::Run;
use crate::error::Error;
use crate::mesh::Vertex;

/// A cloth has settled once its vertices move less than this many metres, as a root mean square, in this many frames.
const STILL: f32 = 0.002;
const FRAMES_APART: u32 = 15;

/// What became of a cloth in [`Run::settle`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settled {
    /// When it came to rest, or else in the last frame.
    pub vertices: Vec<Vertex>,
    /// Whether it came to rest.
    pub is_still: bool,
}

impl Run {
    /// Runs from the start until each cloth, solid and rope has come to rest, or to the frame `last`. After each frame,
    /// `progress` is told its number, and can stop the run with an error.
    pub fn settle<E: From<Error>>(
        &mut self,
        last: u32,
        mut progress: impl FnMut(u32) -> Result<(), E>,
    ) -> Result<Vec<Settled>, E> {
        let mut cloths = vec![Settled::default(); self.playback.cloths().len()];
        for frame in 0..=last {
            self.step()?;
            progress(frame)?;
            let is_due = frame % FRAMES_APART == 0;
            if !is_due && frame < last {
                continue;
            }
            for (cloth, now) in cloths.iter_mut().zip(self.read_cloths()?).filter(|(cloth, _)| !cloth.is_still) {
                let moves = now.iter().zip(&cloth.vertices).map(|(a, b)| a.position.distance_squared(b.position));
                cloth.is_still = is_due && moves.sum::<f32>() < STILL.powi(2) * cloth.vertices.len() as f32;
                cloth.vertices = now;
            }
            if cloths.iter().all(|cloth| cloth.is_still) {
                break;
            }
        }
        Ok(cloths)
    }
}
