//! Many small memos, kept as one table. A slot for each would collide among the thousands that one
//! survey asks for, and a single miss can cost a walk through all of history.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::hash::Hash;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;
use crate::cache::{Slot, digest};

/// Of the entries that a run did not use, at least this many stay for other branches.
const SPARE_ENTRIES: usize = 10_000;

/// Both maps are keyed by a digest of the question.
pub(super) struct Table<T: Serialize> {
    slot: Slot,
    saved: RefCell<HashMap<u128, T>>,
    used: RefCell<HashMap<u128, T>>,
    has_grown: Cell<bool>,
}

impl<T: Clone + Serialize + DeserializeOwned> Table<T> {
    pub fn open(slot: Slot) -> Self {
        let saved = RefCell::new(slot.load().unwrap_or_default());
        Self { slot, saved, used: RefCell::default(), has_grown: Cell::new(false) }
    }

    pub fn memoised(&self, question: &impl Hash, compute: impl FnOnce() -> Result<T>) -> Result<T> {
        let key = digest(question);
        if let Some(known) = self.used.borrow().get(&key) {
            return Ok(known.clone());
        }
        let saved = self.saved.borrow_mut().remove(&key);
        self.has_grown.set(self.has_grown.get() || saved.is_none());
        let value = saved.map_or_else(compute, Ok)?;
        self.used.borrow_mut().insert(key, value.clone());
        Ok(value)
    }
}

impl<T: Serialize> Drop for Table<T> {
    /// Saved even after a missed deadline, so that the next call gets further.
    fn drop(&mut self) {
        if self.has_grown.get() {
            let used = self.used.get_mut();
            let room = used.len().max(SPARE_ENTRIES);
            used.extend(self.saved.get_mut().drain().take(room));
            self.slot.store(used);
        }
    }
}
