//! The ledger.

use super::{Format, Search, SourceFile};
use crate::{Records, RepoPath, Result, Source};

/// The format.
pub struct Ledger;

impl Format for Ledger {
    fn source(&self) -> Source {
        Source::Ledger
    }

    fn find(&self, _search: &Search<'_>) -> Result<Vec<RepoPath>> {
        Ok(Vec::new())
    }

    fn parse(&self, _files: &[SourceFile]) -> Records {
        Records::default()
    }
}

/// The folder whose presence opts a repository in.
pub const FOLDER: &str = ".trailstone";
/// The public ledger.
pub const PATH: &str = ".trailstone/decisions.yml";
/// The private ledger, in the main checkout.
pub const PRIVATE_PATH: &str = ".trailstone/private.yml";

/// Reads one ledger. If it cannot be trusted, the only record is an `Unreadable` problem.
pub fn parse(_bytes: &[u8], _source: Source, _file: &str) -> Records {
    Records::default()
}

/// Reads many versions of one ledger, parsing each row that they share only once.
#[derive(Default)]
pub(crate) struct Versions {}

impl Versions {
    /// Calls `visit` with the id and stated status of each row. `false` if it is unreadable.
    pub fn rows(&mut self, _bytes: &[u8], _visit: impl FnMut(&str, crate::Status)) -> bool {
        false
    }
}
