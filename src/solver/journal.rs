//! Keeps what a step hands to an encoder until that has run, so that a later step can make up for one that is dropped.

use std::collections::VecDeque;

use super::Solver;
use super::gameplay::Kick;
use super::records::Flags;
use super::skeleton::JointRows;
use crate::desc::Key;
use crate::gpu::{Fate, Receipt, Transfer};
use crate::transform::Transform;

/// What a step does once for a cloth, and no later one would.
const ONCE: Flags = Flags::RESET.union(Flags::FORGETS).union(Flags::NEW_ANIMATED_POSE).union(Flags::REFRESH);

/// A cloth as a step found it.
pub(super) struct Note {
    pub cloth: Key,
    pub flags: Flags,
    pub last: Transform,
    pub posed_in: Option<Vec<JointRows>>,
}

/// One step's.
#[derive(Default)]
pub(super) struct Entry {
    pub transfers: Vec<Transfer>,
    pub kicks: Vec<(Key, Vec<Kick>)>,
    notes: Vec<Note>,
    /// A snapshot has been restored since.
    is_outdated: bool,
}

impl Entry {
    /// An ordinary step needs no note: the next one goes on from where the GPU is.
    pub fn note(&mut self, note: Note) {
        if note.flags.intersects(ONCE | Flags::JUMPED | Flags::INHERITS) {
            self.notes.push(note);
        }
    }
}

#[derive(Default)]
pub(super) struct Journal {
    /// The steps from the first that is not known to have run.
    steps: VecDeque<(Receipt, Entry)>,
}

impl Journal {
    pub fn push(&mut self, receipt: Receipt, entry: Entry) {
        self.steps.push_back((receipt, entry));
    }

    /// Records copies outside a step.
    pub fn transfer(&mut self, encoder: &mut wgpu::CommandEncoder, transfers: Vec<Transfer>) {
        if !transfers.is_empty() {
            transfers.iter().for_each(|transfer| transfer.record(encoder));
            self.push(Receipt::of(encoder), Entry { transfers, is_outdated: true, ..Entry::default() });
        }
    }

    /// For when every cloth has been given a new state.
    pub fn forget_cloths(&mut self) {
        self.steps
            .iter_mut()
            .for_each(|(_, entry)| (entry.notes, entry.kicks, entry.is_outdated) = (Vec::new(), Vec::new(), true));
    }

    /// For when two cloths have been given each other's particles.
    pub fn swap(&mut self, keys: [Key; 2]) {
        for note in self.steps.iter_mut().flat_map(|(_, entry)| &mut entry.notes) {
            note.cloth = keys.iter().position(|&key| key == note.cloth).map_or(note.cloth, |place| keys[1 - place]);
        }
    }

    pub fn has_dropped(&self) -> bool {
        self.steps.iter().any(|(receipt, _)| receipt.fate() == Some(Fate::Dropped))
    }

    /// Takes out the first step that was dropped and all after it, which built on what it would have done.
    fn take_dropped(&mut self) -> Vec<Entry> {
        while self.steps.pop_front_if(|(receipt, _)| receipt.fate() == Some(Fate::Done)).is_some() {}
        let first = self.steps.iter().position(|(receipt, _)| receipt.fate() == Some(Fate::Dropped));
        self.steps.drain(first.unwrap_or(self.steps.len())..).map(|(_, entry)| entry).collect()
    }
}

impl Solver {
    /// Starts a step's entry with the work of those that were dropped. Their time is lost, as in a pause.
    pub(super) fn open_entry(&mut self) -> Entry {
        let mut dropped = self.journal.take_dropped();
        if dropped.is_empty() {
            return Entry::default();
        }
        self.meshes.stored.values_mut().for_each(|mesh| mesh.fresh = true);
        self.shared_colliders.tree.iter_mut().for_each(|tree| tree.forget_uploads());
        self.joint_buffers.jump_all();
        for (key, kicks) in dropped.iter_mut().flat_map(|entry| entry.kicks.drain(..)) {
            self.cloths.get_mut(key).into_iter().for_each(|cloth| cloth.kicks.extend_from_slice(&kicks));
        }
        let is_behind = dropped.iter().any(|entry| !entry.is_outdated);
        for cloth in self.cloths.values_mut().filter(|_| is_behind) {
            let skeleton = cloth.setup.skin.skeleton().and_then(|key| self.skeletons.get(key).ok());
            cloth.posed_in.get_or_insert_with(|| skeleton.map_or(Vec::new(), |skeleton| skeleton.last().to_vec()));
            cloth.pending |= Flags::WAKE | Flags::REFRESH | Flags::MAY_OVERLAP;
            (cloth.history, cloth.delivered, cloth.is_stale) = (None, None, true);
        }
        let (transfers, notes): (Vec<_>, Vec<_>) = dropped.into_iter().map(|own| (own.transfers, own.notes)).unzip();
        for note in notes.into_iter().flatten().rev() {
            let Ok(cloth) = self.cloths.get_mut(note.cloth) else { continue };
            cloth.pending |= note.flags & ONCE;
            if note.flags.contains(Flags::INHERITS) {
                cloth.inherit_again();
            }
            cloth.motion.last = note.last;
            // It may have been given another skeleton since.
            if note.posed_in.as_ref().map(Vec::len) == cloth.posed_in.as_ref().map(Vec::len) {
                cloth.posed_in = note.posed_in;
            }
        }
        Entry { transfers: transfers.into_iter().flatten().collect(), ..Entry::default() }
    }
}
