//! `keys`: any table's values over time. A key is laid over its table, which is then read as if it had been written so.
//! Whatever can be set can therefore be keyed, and means the same.

mod blend;
mod overlay;
mod params;
mod track;

pub(crate) use blend::Blend;
pub(super) use blend::blend_rows;
pub(crate) use params::KeyedParams;
pub(crate) use track::{MOTION_KEYS, placement, read_track};

use self::overlay::overlay;
use super::node::{Node, Parsed};
use crate::animation::Ease;

#[derive(Clone, Debug)]
struct Key<T> {
    time: f64,
    ease: Ease,
    value: T,
}

/// What a table gives at each of its keys; nothing, if none of them changes that.
#[derive(Clone, Debug)]
pub(crate) struct Keyed<T>(Vec<Key<T>>);

impl<T> Default for Keyed<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// A table's keys, which must be in order of time.
fn keys_of(table: &Node) -> Parsed<Vec<Key<&Node>>> {
    let (mut keys, mut last) = (Vec::new(), f64::MIN);
    for node in table.read("keys", Node::items)?.unwrap_or_default() {
        let time = node.require("time")?.within(-1e9, 1e9)?;
        if time <= std::mem::replace(&mut last, time) {
            return Err(node.error("each key's time must be later than the one before; for a jump, use `teleport = true` or `ease = \"step\"`"));
        }
        let ease = node.read("ease", |ease| ease.choice(&Ease::NAMES))?.map_or(Ease::Linear, |ease| Ease::ALL[ease]);
        keys.push(Key { time, ease, value: node });
    }
    Ok(keys)
}

/// Requires that a table's keys hold none but these, beside their time and ease.
pub(crate) fn allow_in_keys<'k>(table: &Node, names: impl IntoIterator<Item = &'k str>) -> Parsed<()> {
    let names: Vec<&str> = ["time", "ease"].into_iter().chain(names).collect();
    table.read("keys", Node::items)?.unwrap_or_default().iter().try_for_each(|key| key.allow(names.iter().copied()))
}

impl<T> Keyed<T> {
    /// `names` are the entries that `read` looks at. What a key leaves out stays as the key before it has it.
    pub fn read(table: &Node, names: &[&str], mut read: impl FnMut(&Node) -> Parsed<T>) -> Parsed<Self> {
        let keys = keys_of(table)?;
        if keys.iter().all(|key| names.iter().all(|name| key.value.get(name).is_none())) {
            return Ok(Self::default());
        }
        let mut state = table.clone();
        state.remove("keys");
        let read_key = |Key { time, ease, value }: Key<&Node>| {
            names.iter().filter_map(|name| value.get(name)).try_for_each(|entry| overlay(&mut state, entry))?;
            Ok(Key { time, ease, value: read(&state)? })
        };
        keys.into_iter().map(read_key).collect::<Parsed<_>>().map(Self)
    }

    /// The same, for a table whose keys can hold nothing else.
    pub fn read_only(table: &Node, names: &[&str], read: impl FnMut(&Node) -> Parsed<T>) -> Parsed<Self> {
        allow_in_keys(table, names.iter().copied()).and_then(|()| Self::read(table, names, read))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.iter().map(|key| &key.value)
    }
}

impl<T: Blend> Keyed<T> {
    pub fn at(&self, time: f64) -> Option<T> {
        let next = self.0.partition_point(|key| key.time <= time);
        let from = self.0.get(next.saturating_sub(1))?;
        let Some(to) = self.0.get(next).filter(|_| next > 0) else { return Some(from.value.clone()) };
        let mut value = from.value.clone();
        value.blend(&to.value, to.ease.apply((time - from.time) / (to.time - from.time)) as f32);
        Some(value)
    }
}
