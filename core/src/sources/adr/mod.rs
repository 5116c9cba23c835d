//! Architecture decision records.

use super::{Format, Search, SourceFile};
use crate::{Records, RepoPath, Result, Source};

/// The format.
pub struct Adr;

impl Format for Adr {
    fn source(&self) -> Source {
        Source::Adr
    }

    fn find(&self, _search: &Search<'_>) -> Result<Vec<RepoPath>> {
        Ok(Vec::new())
    }

    fn parse(&self, _files: &[SourceFile]) -> Records {
        Records::default()
    }
}
