//! A snapshot, and its bytes. `docs/library.md` has their layout.

use crate::error::{Result, invalid};

const MAGIC: &[u8; 8] = b"DRAPSNAP";
const VERSION: u32 = 5;

/// The state of a solver's cloths, colliders and skeletons at one moment. Shapes, parameters and `set_pin_target` are the
/// caller's, and are not in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    /// The shared colliders; each skeleton's joints and colliders; the sections of each cloth; each attachment's threads.
    pub(super) sections: Vec<Vec<u8>>,
    /// What each cloth's constraints carry, in the order of their cooking. Version 1 had none.
    pub(super) carried: Vec<Vec<u8>>,
    /// Each cloth's identity, its force sums and the pose that it is behind in. They came with version 3, its sets of
    /// pins with 4, and its level of detail with 5.
    pub(super) notes: Vec<[Vec<u8>; 5]>,
}

/// FNV-1a.
pub(crate) fn checksum(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0x811c_9dc5, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

impl Snapshot {
    /// The snapshot as a file's contents, which every later version reads.
    pub fn to_bytes(&self) -> Vec<u8> {
        let header = [VERSION, self.carried.len() as u32, self.notes.len() as u32].map(u32::to_le_bytes);
        let mut bytes = [MAGIC, header.as_flattened()].concat();
        for section in self.sections.iter().chain(&self.carried).chain(self.notes.as_flattened()) {
            bytes.extend((section.len() as u32).to_le_bytes());
            bytes.extend(section);
        }
        bytes.extend(checksum(&bytes).to_le_bytes());
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let damaged = || invalid("the snapshot", "is cut short or damaged; save it again");
        let number = |body: &mut &[u8]| {
            let first = body.split_off(..4).and_then(<[u8]>::first_chunk);
            first.map(|first| u32::from_le_bytes(*first) as usize).ok_or_else(damaged)
        };
        let mut body = bytes.strip_prefix(MAGIC).ok_or_else(|| invalid("the data", "is not a drapery snapshot"))?;
        let version = number(&mut body)?;
        if !(1..=VERSION as usize).contains(&version) {
            return Err(invalid(
                "the snapshot",
                format!("has version {version}, but this drapery reads up to {VERSION}; update it"),
            ));
        }
        let (mut body, sum) = body.split_last_chunk().ok_or_else(damaged)?;
        if u32::from_le_bytes(*sum) != checksum(&bytes[..bytes.len() - 4]) {
            return Err(damaged());
        }
        let mut count = |since: usize| if version >= since { number(&mut body) } else { Ok(0) };
        let (carried_count, note_count, mut sections) = (count(2)?, count(3)?, Vec::new());
        while !body.is_empty() {
            let length = number(&mut body)?;
            sections.push(body.split_off(..length).ok_or_else(damaged)?.to_vec());
        }
        let mut last = |count: usize| Ok(sections.split_off(sections.len().checked_sub(count).ok_or_else(damaged)?));
        let each = version.max(3);
        let widen = |own: &[Vec<u8>]| std::array::from_fn(|note| own.get(note).cloned().unwrap_or_default());
        let (notes, carried) =
            (last(note_count.saturating_mul(each))?.chunks(each).map(widen).collect(), last(carried_count)?);
        Ok(Self { sections, carried, notes })
    }
}
