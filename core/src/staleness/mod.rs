//! Judging paths against reversals.

mod report;

pub use report::*;

use crate::git::ObjectId;
use crate::settings::Guard;
use crate::{Checkout, RepoPath, Result};

impl Checkout {
    /// All that bears on one path, which need not exist. Lists no files and runs no status.
    pub fn ruling(&self, _path: &RepoPath) -> Result<Ruling> {
        todo!()
    }

    /// The flagged files. Fails with an error that `is_cannot_tell` rather than guess.
    pub fn stale(&self, _selection: &Selection) -> Result<Report> {
        todo!()
    }

    /// The reasons for the verdicts on each of `paths`, one per reversal that reaches it.
    pub fn explain(&self, _paths: &[RepoPath]) -> Result<Vec<Vec<Explanation>>> {
        todo!()
    }

    /// Judges a branch tip that is being pushed to `remote`.
    pub fn judge_push(&self, _tip: ObjectId, _remote: &str, _guard: Guard) -> Result<PushVerdict> {
        todo!()
    }
}
