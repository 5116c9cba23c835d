//! The opt-in check that a commit of watched files carries an entry.

use forewarn_core::{RepoPath, Result};

use super::Journal;
use crate::watched;

impl Journal<'_> {
    /// The staged files that the setting `journal_paths` watches, unless the log is staged too.
    pub fn staged_without_an_entry(&self) -> Result<Vec<RepoPath>> {
        let repo = self.checkout.repo();
        // A merge brings work that has its own entries, and an old branch may have no log yet.
        if !self.exists() || repo.resolve("MERGE_HEAD").is_ok() {
            return Ok(Vec::new());
        }
        let mut staged = repo.staged_against(self.checkout.tip())?;
        if staged.contains(&self.path) {
            return Ok(Vec::new());
        }
        let watched = watched(self.checkout, &self.checkout.settings().journal_paths);
        staged.retain(
            |path| if watched.is_empty() { self.is_work(path) } else { watched.covers(path) },
        );
        Ok(staged)
    }
}
