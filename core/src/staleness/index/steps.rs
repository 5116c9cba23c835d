//! A memo of where each commit sent the trace of each file, so that judging every file again
//! after a new commit reads no old tree or blob.

use super::table::Table;
use super::{History, Node};
use crate::cache::{Cache, CacheKind};
use crate::git::ObjectId;
use crate::{RepoPath, Result};

const STEPS: CacheKind = CacheKind { name: "steps", slots: 4 };
const ORIGINS: CacheKind = CacheKind { name: "origins", slots: 1 };

/// A step has a path only where the file's name changes.
pub struct Steps(Table<Vec<(ObjectId, Option<RepoPath>)>>);

impl Steps {
    /// `ignored` stands for the list of commits that are stepped over.
    pub fn open(cache: &Cache, history: &History<'_>, ignored: Option<ObjectId>) -> Self {
        Self(Table::open(cache.slot(STEPS, &ignored, &history.repo.shallow_commits())))
    }

    /// For the steps that lead to a file's former names, which stop at no change.
    pub fn open_origins(cache: &Cache, history: &History<'_>) -> Self {
        Self(Table::open(cache.slot(ORIGINS, &(), &history.repo.shallow_commits())))
    }

    pub fn memoised(
        &self,
        history: &History<'_>,
        (node, path): (Node, &RepoPath),
        step: impl FnOnce() -> Result<Vec<(Node, RepoPath)>>,
    ) -> Result<Vec<(Node, RepoPath)>> {
        let next = self.0.memoised(&(history.id(node), path), || {
            let saved = |(node, name)| (history.id(node), Some(name).filter(|name| name != path));
            Ok(step()?.into_iter().map(saved).collect())
        })?;
        let restored =
            |(id, name): (_, Option<_>)| (history.node(id), name.unwrap_or_else(|| path.clone()));
        Ok(next.into_iter().map(restored).collect())
    }
}
