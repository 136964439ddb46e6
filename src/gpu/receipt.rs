//! What became of an encoder.

use std::sync::{Arc, OnceLock};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    Done,
    /// It will never be submitted.
    Dropped,
}

pub(crate) struct Receipt(Arc<OnceLock<Fate>>);

/// Lives in one of the encoder's callbacks, and so is dropped with it.
struct Witness(Arc<OnceLock<Fate>>);

impl Witness {
    fn report(&self, fate: Fate) {
        _ = self.0.set(fate);
    }
}

impl Drop for Witness {
    fn drop(&mut self) {
        self.report(Fate::Dropped);
    }
}

impl Receipt {
    pub fn of(encoder: &wgpu::CommandEncoder) -> Self {
        let fate = Arc::new(OnceLock::new());
        let witness = Witness(fate.clone());
        encoder.on_submitted_work_done(move || witness.report(Fate::Done));
        Self(fate)
    }

    /// `None` while it is being recorded or run.
    pub fn fate(&self) -> Option<Fate> {
        self.0.get().copied()
    }

    /// Has what was recorded count as dropped, whatever becomes of the encoder.
    pub fn void(&self) {
        _ = self.0.set(Fate::Dropped);
    }
}
