//! Slots behind handles.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::desc::Key;
use crate::error::{Error, Result};

/// Its tag and generation lie just before the value's first fields, so that a handle is checked on the way to those.
#[repr(C, u8)]
enum Slot<T> {
    Free,
    Taken(u64, T),
}

pub(crate) struct Arena<T> {
    kind: &'static str,
    slots: Vec<Slot<T>>,
    free: Vec<u32>,
}

impl<T> Arena<T> {
    pub fn new(kind: &'static str) -> Self {
        Self { kind, slots: Vec::new(), free: Vec::new() }
    }

    pub fn insert(&mut self, value: T) -> Key {
        static NEXT_GENERATION: AtomicU64 = AtomicU64::new(0);
        let generation = NEXT_GENERATION.fetch_add(1, Ordering::Relaxed);
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Slot::Free);
            self.slots.len() as u32 - 1
        });
        self.slots[slot as usize] = Slot::Taken(generation, value);
        Key { slot, generation }
    }

    pub fn get(&self, key: Key) -> Result<&T> {
        match self.slots.get(key.slot as usize) {
            Some(Slot::Taken(generation, value)) if *generation == key.generation => Ok(value),
            _ => Err(Error::StaleHandle { kind: self.kind }),
        }
    }

    pub fn get_mut(&mut self, key: Key) -> Result<&mut T> {
        match self.slots.get_mut(key.slot as usize) {
            Some(Slot::Taken(generation, value)) if *generation == key.generation => Ok(value),
            _ => Err(Error::StaleHandle { kind: self.kind }),
        }
    }

    /// They must differ.
    pub fn get_both_mut(&mut self, keys: [Key; 2]) -> Result<[&mut T; 2]> {
        keys.iter().try_for_each(|&key| self.get(key).map(drop))?;
        match self.slots.get_disjoint_mut(keys.map(|key| key.slot as usize)) {
            Ok([Slot::Taken(_, first), Slot::Taken(_, second)]) => Ok([first, second]),
            _ => Err(Error::StaleHandle { kind: self.kind }),
        }
    }

    pub fn remove(&mut self, key: Key) -> Result<T> {
        self.get(key)?;
        self.free.push(key.slot);
        match std::mem::replace(&mut self.slots[key.slot as usize], Slot::Free) {
            Slot::Taken(_, value) => Ok(value),
            Slot::Free => Err(Error::StaleHandle { kind: self.kind }),
        }
    }

    pub fn keys(&self) -> Vec<Key> {
        let key = |(entry, slot): (&Slot<T>, u32)| match *entry {
            Slot::Taken(generation, _) => Some(Key { slot, generation }),
            Slot::Free => None,
        };
        self.slots.iter().zip(0..).filter_map(key).collect()
    }

    /// In the order of their insertion, which slots lose once they are used again.
    pub fn keys_as_added(&self) -> Vec<Key> {
        let mut keys = self.keys();
        keys.sort_by_key(|key| key.generation);
        keys
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.slots.iter().filter_map(|slot| if let Slot::Taken(_, value) = slot { Some(value) } else { None })
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.slots.iter_mut().filter_map(|slot| if let Slot::Taken(_, value) = slot { Some(value) } else { None })
    }
}
