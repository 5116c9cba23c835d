//! The files that a session has read or changed. Tool calls only append to this list, so their
//! cost does not grow with it.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::context::HookContext;
use crate::RepoPath;
use crate::activity::store::StateKey;
use crate::cache::digest;

/// How far an agent went with a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Touch {
    Read,
    /// A write was let through, though the user or the tool may still have stopped it.
    Attempted,
    Written,
}

/// The furthest touch of one file.
#[derive(Clone, Copy)]
pub(super) struct Touched {
    pub ever: Touch,
    pub this_turn: Option<Touch>,
}

#[derive(Serialize, Deserialize)]
enum TouchedPath {
    Files(Option<String>, Touch, Vec<RepoPath>),
    TurnEnd,
}

impl HookContext<'_> {
    pub(super) fn record_touch(&self, touch: Touch, paths: &[RepoPath]) {
        if !paths.is_empty() {
            let entry = TouchedPath::Files(self.event.agent.clone(), touch, paths.to_vec());
            self.work_tree_entry("files").append(&[entry]);
        }
    }

    /// Makes the changes among `touched` those of an earlier turn.
    pub(super) fn close_turn(&self, touched: &BTreeMap<RepoPath, Touched>) {
        let has_changes = touched.values().any(|file| file.this_turn > Some(Touch::Read));
        if has_changes && self.event.agent.is_none() {
            self.work_tree_entry("files").append(&[TouchedPath::TurnEnd]);
        }
    }

    /// A subagent's own files, or for the main agent those of the whole session.
    pub(super) fn touched(&self) -> BTreeMap<RepoPath, Touched> {
        let mut files = BTreeMap::new();
        let mut is_this_turn = true;
        for entry in self.work_tree_entry("files").read().into_iter().rev() {
            let TouchedPath::Files(agent, touch, paths) = entry else {
                is_this_turn = false;
                continue;
            };
            if self.event.agent.is_some() && agent != self.event.agent {
                continue;
            }
            for path in paths {
                let file = files.entry(path).or_insert(Touched { ever: touch, this_turn: None });
                file.ever = file.ever.max(touch);
                file.this_turn = file.this_turn.max(is_this_turn.then_some(touch));
            }
        }
        files
    }

    /// What other sessions have written in this work tree since then.
    pub(super) fn written_by_other_sessions(&self, since: SystemTime) -> BTreeSet<RepoPath> {
        let entries = self.work_tree_entry("files").read_others(since).into_iter();
        let written = entries.flat_map(|entry| match entry {
            TouchedPath::Files(_, Touch::Attempted | Touch::Written, paths) => paths,
            _ => Vec::new(),
        });
        written.collect()
    }

    /// What the session keeps of one `kind` for this work tree.
    pub(super) fn work_tree_entry(&self, kind: &str) -> StateKey {
        self.entry(kind, &self.work_tree_key())
    }

    pub(super) fn work_tree_key(&self) -> String {
        format!("{:x}", digest(self.checkout.root()) >> 80)
    }
}
