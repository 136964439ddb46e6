//! Lists of lists in two flat arrays.

/// Values grouped by a dense key, each group in the order given.
#[derive(Clone, Debug)]
pub(crate) struct Buckets<T> {
    starts: Vec<u32>,
    values: Vec<T>,
}

impl<T: Copy + Default> Buckets<T> {
    /// `entries` is called twice, to count and to fill.
    pub fn new<I: Iterator<Item = (u32, T)>>(key_count: usize, entries: impl Fn() -> I) -> Self {
        let mut starts = vec![0u32; key_count + 1];
        entries().for_each(|(key, _)| starts[key as usize + 1] += 1);
        for key in 0..key_count {
            starts[key + 1] += starts[key];
        }
        let mut next = starts.clone();
        let mut values = vec![T::default(); starts[key_count] as usize];
        entries().for_each(|(key, value)| {
            values[next[key as usize] as usize] = value;
            next[key as usize] += 1;
        });
        Self { starts, values }
    }

    pub fn get(&self, key: u32) -> &[T] {
        &self.values[self.starts[key as usize] as usize..self.starts[key as usize + 1] as usize]
    }

    /// Where each group starts and the last ends, and every value.
    pub fn parts(&self) -> (&Vec<u32>, &Vec<T>) {
        (&self.starts, &self.values)
    }

    /// From those, if they fit each other.
    pub fn from_parts(starts: Vec<u32>, values: Vec<T>) -> Option<Self> {
        (starts.is_sorted() && *starts.last()? as usize == values.len()).then_some(Self { starts, values })
    }

    /// Every value, group after group.
    pub fn into_values(self) -> Vec<T> {
        self.values
    }
}
