//! The opt-in check that a commit of watched files carries an entry.

use super::Journal;
use crate::{RepoPath, Result, Scope};

impl Journal<'_> {
    /// The staged files that the setting `journal_paths` watches, unless the log is staged too.
    pub fn staged_without_an_entry(&self) -> Result<Vec<RepoPath>> {
        let repo = self.checkout.repo();
        // A merge brings work that has its own entries, and an old branch may have no log yet.
        if !self.exists() || repo.resolve("MERGE_HEAD").is_ok() {
            return Ok(Vec::new());
        }
        // The git program honours the temporary index of `git commit -a` and `git commit PATH`.
        let names =
            repo.run(["diff", "--cached", "--name-only", "--no-renames", "--no-relative", "-z"])?;
        let names = String::from_utf8_lossy(&names);
        let mut staged: Vec<RepoPath> = names.split_terminator('\0').map(RepoPath::new).collect();
        if staged.contains(&self.path) {
            return Ok(Vec::new());
        }
        let watched = Scope::new(&self.checkout.settings().journal_paths);
        staged.retain(
            |path| if watched.is_empty() { self.is_work(path) } else { watched.covers(path) },
        );
        Ok(staged)
    }
}
