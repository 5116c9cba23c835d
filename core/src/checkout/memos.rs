//! Memos for a format whose answers are not records.

use std::hash::Hash;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Checkout;
use crate::Result;
use crate::cache::CacheKind;
use crate::decisions::TreeSource;
use crate::format::Tree;
use crate::git::ObjectId;

impl Checkout {
    /// The files of any commit.
    pub fn tree_at(&self, commit: ObjectId) -> impl Tree {
        TreeSource::Commit(commit).open(&self.repo)
    }

    /// Memoises under `name` a function of `commits` and their history.
    pub fn memoised_for_commits<T: Serialize + DeserializeOwned>(
        &self,
        name: &'static str,
        commits: &[ObjectId],
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let kind = CacheKind { name, slots: 32 };
        self.cache.slot(kind, &commits, &self.repo.shallow_commits()).memoise(compute)
    }

    /// Memoises under `name` a function of `subject` and of what it reads from the working files.
    pub fn memoised_for_files<T: Serialize + DeserializeOwned>(
        &self,
        name: &'static str,
        subject: &impl Hash,
        compute: impl FnOnce(&dyn Tree) -> T,
    ) -> T {
        let slot = self.cache.slot(CacheKind { name, slots: 256 }, &(self.root(), subject), &());
        TreeSource::Folder(self.root().to_owned()).memoised(&self.repo, &slot, compute)
    }
}
