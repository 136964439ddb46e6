//! An object's parameters over time: its own keys, and those of its regions and its sets of fibres.

use super::Keyed;
use crate::desc::{ClothParams, Fiber, RegionParams};
use crate::scene::file::knob::{ANY, keys};
use crate::scene::file::node::{Node, Parsed};

/// What can be keyed in each table of this list.
pub(super) fn part_keys(list: &str) -> Option<Vec<&'static str>> {
    match list {
        "regions" => Some(keys::<RegionParams>(ANY).chain(["fabric"]).collect()),
        "fiber" => Some(keys::<Fiber>(ANY).collect()),
        _ => None,
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct KeyedParams {
    own: Keyed<ClothParams>,
    /// Each with its place. It is the whole object's, of which only that part counts.
    regions: Vec<(usize, Keyed<ClothParams>)>,
    fibers: Vec<(usize, Keyed<ClothParams>)>,
}

impl KeyedParams {
    pub fn read(object: &Node, names: &[&str], read: impl Fn(&Node) -> Parsed<ClothParams>) -> Parsed<Self> {
        let of_parts = |list: &str| {
            let (Some(old), Some(names)) = (object.get(list), part_keys(list)) else { return Ok(Vec::new()) };
            let mut keyed = Vec::new();
            for (place, part) in old.parts().iter().enumerate() {
                let own = Keyed::read_only(part, &names, |state| {
                    let (mut whole, mut parts) = (object.clone(), old.parts().to_vec());
                    parts[place] = state.clone();
                    whole.insert(old.with_parts(parts));
                    read(&whole)
                })?;
                keyed.extend((!own.is_empty()).then_some((place, own)));
            }
            Ok(keyed)
        };
        Ok(Self { regions: of_parts("regions")?, fibers: of_parts("fiber")?, own: Keyed::read(object, names, &read)? })
    }

    pub fn is_empty(&self) -> bool {
        self.values().next().is_none()
    }

    /// At each key.
    pub fn values(&self) -> impl Iterator<Item = &ClothParams> {
        self.own.values().chain(self.regions.iter().chain(&self.fibers).flat_map(|part| part.1.values()))
    }

    /// Makes the same change at each of the object's own keys.
    pub fn change(&mut self, change: impl Fn(&mut ClothParams)) {
        self.own.0.iter_mut().for_each(|key| change(&mut key.value));
    }

    /// `set` are the parameters where nothing is keyed.
    pub fn at(&self, set: &ClothParams, time: f64) -> ClothParams {
        let mut params = self.own.at(time).unwrap_or_else(|| set.clone());
        let now = |(place, keyed): &(usize, Keyed<ClothParams>)| Some((*place, keyed.at(time)?));
        self.regions.iter().filter_map(now).for_each(|(place, own)| params.regions[place] = own.regions[place]);
        for (place, own) in self.fibers.iter().filter_map(now) {
            match place.checked_sub(1) {
                Some(later) => params.more_fibers[later] = own.more_fibers[later],
                None => params.solid.fiber = own.solid.fiber,
            }
        }
        params
    }
}
