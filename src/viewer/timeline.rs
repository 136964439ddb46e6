//! The frames that have been simulated, and the one that is to be shown.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use super::simulation::Frame;
use crate::gpu::CAN_BLOCK;

/// Bytes of vertices. Past this the oldest frames go, and are simulated again if they are wanted.
const ROOM: usize = if CAN_BLOCK { 1 << 30 } else { 128 << 20 };
/// Frames that are simulated ahead of one that plays. An edit shows this much later.
const LEAD: u32 = 4;
/// Seconds. A longer frame of the window's is played as this, in slow motion.
const LONGEST_FRAME: f64 = 0.25;

#[derive(Default)]
pub struct Timeline {
    frames: VecDeque<Arc<Frame>>,
    /// The frame that is wanted. It may not have been simulated yet.
    pub playhead: u32,
    pub paused: bool,
    pub loops: bool,
    /// Whether the scene was changed or held while it ran, so that a bake would give other frames.
    pub is_mixed: bool,
    /// Frames of the clock that have yet to be played.
    owed: f64,
}

impl Timeline {
    /// The frames that it has.
    pub fn kept(&self) -> Range<u32> {
        let first = self.frames.front().map_or(0, |frame| frame.number);
        first..first + self.frames.len() as u32
    }

    pub fn clear(&mut self) {
        (self.frames, self.is_mixed) = (VecDeque::new(), false);
    }

    pub fn add(&mut self, frame: Frame) {
        let bytes = size_of::<Frame>() + frame.vertices.iter().map(|own| size_of_val(&own[..])).sum::<usize>();
        self.frames.push_back(Arc::new(frame));
        if self.frames.len() > (ROOM / bytes).max(2 * LEAD as usize) {
            self.frames.pop_front();
        }
    }

    pub fn at_playhead(&self) -> Option<&Arc<Frame>> {
        self.frames.get(self.playhead.checked_sub(self.kept().start)? as usize)
    }

    pub fn latest(&self) -> Option<&Arc<Frame>> {
        self.frames.back()
    }

    /// Whether it is playing each frame as that is simulated, so that an edit can act on the next.
    pub fn is_live(&self) -> bool {
        !self.paused && self.kept().contains(&self.playhead) && self.kept().end <= self.playhead + LEAD + 1
    }

    pub fn step(&mut self, frames: i32) {
        (self.paused, self.playhead) = (true, self.playhead.saturating_add_signed(frames));
    }

    /// How far to simulate.
    pub fn wanted(&self) -> u32 {
        self.playhead + if self.paused { 0 } else { LEAD }
    }

    /// Moves on with the clock, but never past what has been simulated. `last` is the end of the scene's run.
    pub fn play(&mut self, seconds: f64, fps: f64, last: u32) {
        if self.paused || self.at_playhead().is_none() {
            return self.owed = 0.0;
        }
        if self.loops && self.playhead >= last {
            return self.playhead = 0;
        }
        self.owed += seconds.min(LONGEST_FRAME) * fps;
        let whole = self.owed.round();
        self.owed -= whole;
        let end = if self.loops { last } else { u32::MAX };
        self.playhead = (self.playhead + whole.max(0.0) as u32).min(self.kept().end - 1).min(end);
    }
}
