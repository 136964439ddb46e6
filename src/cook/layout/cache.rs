//! Layouts are packed when first asked for, since the device and the parameters decide which one is needed.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::packing::{Layout, Order, Packing};

/// What is laid out, and how.
type Wanted = (&'static str, Order, Packing);

#[derive(Debug, Default)]
pub(crate) struct Layouts(Mutex<HashMap<Wanted, Arc<Layout>>>);

impl Layouts {
    pub fn get_or_pack(&self, wanted: Wanted, pack: impl FnOnce() -> Layout) -> Arc<Layout> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(wanted).or_insert_with(|| Arc::new(pack())).clone()
    }
}
