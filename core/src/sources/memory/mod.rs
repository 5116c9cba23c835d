//! The decision memory.

use super::{Format, Search, SourceFile};
use crate::{Records, RepoPath, Result, Source};

/// The format.
pub struct Memory;

impl Format for Memory {
    fn source(&self) -> Source {
        Source::DecisionMemory
    }

    fn find(&self, _search: &Search<'_>) -> Result<Vec<RepoPath>> {
        Ok(Vec::new())
    }

    fn parse(&self, _files: &[SourceFile]) -> Records {
        Records::default()
    }
}
