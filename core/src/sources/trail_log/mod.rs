//! The trail log.

use super::{Format, Search, SourceFile};
use crate::{Records, RepoPath, Result, Source};

/// The format.
pub struct TrailLog;

impl Format for TrailLog {
    fn source(&self) -> Source {
        Source::TrailLog
    }

    fn find(&self, _search: &Search<'_>) -> Result<Vec<RepoPath>> {
        Ok(Vec::new())
    }

    fn parse(&self, _files: &[SourceFile]) -> Records {
        Records::default()
    }
}
