//! Decisions in commit trailers.

use crate::cache::Cache;
use crate::git::{ObjectId, Repo};
use crate::{Records, Result};

/// The records of the history behind `tip`.
pub(crate) fn read(_repo: &Repo, _cache: &Cache, _tip: ObjectId) -> Result<Records> {
    Ok(Records::default())
}

/// The ids that a commit message names in `Honors:` trailers.
pub fn honors(_message: &[u8]) -> Vec<String> {
    Vec::new()
}
