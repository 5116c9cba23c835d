//! Drift ledgers.

use super::{Format, Search, SourceFile};
use crate::{Records, RepoPath, Result, Source};

/// The format.
pub struct Drift;

impl Format for Drift {
    fn source(&self) -> Source {
        Source::Drift
    }

    fn find(&self, _search: &Search<'_>) -> Result<Vec<RepoPath>> {
        Ok(Vec::new())
    }

    fn parse(&self, _files: &[SourceFile]) -> Records {
        Records::default()
    }
}
