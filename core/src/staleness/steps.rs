//! A memo of where each commit sent the trace of each file, so that judging every file again
//! after a new commit reads no old tree or blob.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use super::history::{History, Node};
use crate::cache::{Cache, Shelf, Slot, digest};
use crate::git::ObjectId;
use crate::{RepoPath, Result};

const STEPS: Shelf = Shelf { name: "steps", slots: 4 };

/// By a digest of the commit and the path.
type Table = HashMap<u128, Vec<(ObjectId, RepoPath)>>;

pub(super) struct Steps {
    slot: Slot,
    saved: RefCell<Table>,
    used: RefCell<Table>,
    has_grown: Cell<bool>,
}

impl Steps {
    /// `ignored` stands for the list of commits that are stepped over.
    pub fn open(cache: &Cache, history: &History<'_>, ignored: Option<ObjectId>) -> Self {
        let slot = cache.slot(STEPS, &ignored, &history.repo.shallow_commits());
        let saved = RefCell::new(slot.load().unwrap_or_default());
        Self { slot, saved, used: RefCell::default(), has_grown: Cell::new(false) }
    }

    pub fn memoised(
        &self,
        history: &History<'_>,
        (node, path): (Node, &RepoPath),
        step: impl FnOnce() -> Result<Vec<(Node, RepoPath)>>,
    ) -> Result<Vec<(Node, RepoPath)>> {
        let key = digest(&(history.id(node), path));
        let known =
            self.saved.borrow_mut().remove(&key).or_else(|| self.used.borrow_mut().remove(&key));
        let next = if let Some(known) = known {
            known
        } else {
            self.has_grown.set(true);
            step()?.into_iter().map(|(node, path)| (history.id(node), path)).collect()
        };
        let nodes = next.iter().map(|(id, path)| (history.node(*id), path.clone())).collect();
        self.used.borrow_mut().insert(key, next);
        Ok(nodes)
    }
}

impl Drop for Steps {
    /// Of the steps that this run did not use, a bounded number stay for other branches.
    fn drop(&mut self) {
        if self.has_grown.get() {
            let used = self.used.get_mut();
            let room = used.len().max(10_000);
            used.extend(self.saved.get_mut().drain().take(room));
            self.slot.store(used);
        }
    }
}
