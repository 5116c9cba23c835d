//! Memos on a path at a commit, kept as one table. A slot for each would collide among the
//! thousands that one survey asks for, and a single miss can cost a walk through all of history.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::cache::{Slot, digest};
use crate::git::ObjectId;
use crate::{RepoPath, Result};

/// Of the entries that a run did not use, at least this many stay for other branches.
const SPARE_ENTRIES: usize = 10_000;

/// Both tables are keyed by a digest of the commit and the path.
pub(super) struct PathMemo<T: Serialize> {
    slot: Slot,
    saved: RefCell<HashMap<u128, T>>,
    used: RefCell<HashMap<u128, T>>,
    has_grown: Cell<bool>,
}

impl<T: Clone + Serialize + DeserializeOwned> PathMemo<T> {
    pub fn open(slot: Slot) -> Self {
        let saved = RefCell::new(slot.load().unwrap_or_default());
        Self { slot, saved, used: RefCell::default(), has_grown: Cell::new(false) }
    }

    pub fn memoised(
        &self,
        commit: ObjectId,
        path: &RepoPath,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let key = digest(&(commit, path));
        let known =
            self.saved.borrow_mut().remove(&key).or_else(|| self.used.borrow_mut().remove(&key));
        let value = if let Some(known) = known {
            known
        } else {
            self.has_grown.set(true);
            compute()?
        };
        self.used.borrow_mut().insert(key, value.clone());
        Ok(value)
    }
}

impl<T: Serialize> Drop for PathMemo<T> {
    fn drop(&mut self) {
        if self.has_grown.get() {
            let used = self.used.get_mut();
            let room = used.len().max(SPARE_ENTRIES);
            used.extend(self.saved.get_mut().drain().take(room));
            self.slot.store(used);
        }
    }
}
