//! Undo and redo, as the scene's text after each edit.

use crate::scene::{Draft, Scene};

const MOST_STEPS: usize = 200;

pub struct History {
    steps: Vec<Draft>,
    current: usize,
    /// The step that it has gone from, until the one that it went to has loaded.
    left: Option<usize>,
}

impl History {
    pub fn new(scene: &Scene) -> Self {
        Self { steps: vec![scene.draft()], current: 0, left: None }
    }

    /// Call when no edit is under way. If the scene has changed, that is a step, and nothing is left to redo.
    pub fn record(&mut self, scene: &Scene) {
        // A step whose files could not be read was never reached.
        let mut places = [Some(self.current), self.left.take()].into_iter().flatten();
        if let Some(place) = places.find(|&place| self.steps[place].text == scene.text()) {
            self.current = place;
        } else {
            self.steps.truncate(self.current + 1);
            self.steps.push(scene.draft());
            self.steps.drain(..self.steps.len().saturating_sub(MOST_STEPS));
            self.current = self.steps.len() - 1;
        }
    }

    /// For a change that is not worth a step.
    pub fn amend(&mut self, scene: &Scene) {
        self.steps[self.current] = scene.draft();
    }

    fn place(&self, steps: isize) -> Option<usize> {
        self.current.checked_add_signed(steps).filter(|&place| place < self.steps.len())
    }

    /// Back by −1, or on by 1.
    pub fn can_go(&self, steps: isize) -> bool {
        self.place(steps).is_some()
    }

    pub fn go(&mut self, steps: isize) -> Option<Draft> {
        let place = self.place(steps)?;
        self.left.get_or_insert(std::mem::replace(&mut self.current, place));
        Some(self.steps[self.current].clone())
    }
}
