//! A memo of where each commit sent the trace of each file, so that judging every file again
//! after a new commit reads no old tree or blob.

use super::history::{History, Node};
use super::path_memo::PathMemo;
use crate::cache::{Cache, Shelf};
use crate::git::ObjectId;
use crate::{RepoPath, Result};

const STEPS: Shelf = Shelf { name: "steps", slots: 4 };

pub(super) struct Steps(PathMemo<Vec<(ObjectId, RepoPath)>>);

impl Steps {
    /// `ignored` stands for the list of commits that are stepped over.
    pub fn open(cache: &Cache, history: &History<'_>, ignored: Option<ObjectId>) -> Self {
        Self(PathMemo::open(cache.slot(STEPS, &ignored, &history.repo.shallow_commits())))
    }

    pub fn memoised(
        &self,
        history: &History<'_>,
        (node, path): (Node, &RepoPath),
        step: impl FnOnce() -> Result<Vec<(Node, RepoPath)>>,
    ) -> Result<Vec<(Node, RepoPath)>> {
        let next = self.0.memoised(history.id(node), path, || {
            Ok(step()?.into_iter().map(|(node, path)| (history.id(node), path)).collect())
        })?;
        Ok(next.into_iter().map(|(id, path)| (history.node(id), path)).collect())
    }
}
