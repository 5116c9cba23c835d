//! One module per format, each yielding the same [`Records`].

pub mod adr;
pub mod drift;
pub(crate) mod id_collisions;
pub(crate) mod markdown;
pub mod memory;
pub mod trail_log;

use crate::settings::Settings;
use crate::{Environment, Records, RepoPath, Result, Source, ledger};

/// The formats that are kept in files. Trailers are kept in commits, and read apart.
pub(crate) const FORMATS: [&dyn Format; 5] =
    [&ledger::Ledger, &adr::Adr, &memory::Memory, &drift::Drift, &trail_log::TrailLog];

/// A work tree or a commit. A format reads through this alone, so that its answer can be cached.
pub trait Tree {
    /// The bytes of a file, or `None` if there is none.
    fn read(&self, path: &RepoPath) -> Result<Option<Vec<u8>>>;
    /// Every file below `folder` at any depth, sorted. Empty if there is no such folder.
    fn list(&self, folder: &RepoPath) -> Result<Vec<RepoPath>>;
    /// Whether a file or folder is there.
    fn exists(&self, path: &RepoPath) -> bool;
}

/// One file of a format.
#[derive(Clone, Debug)]
pub struct SourceFile {
    /// Where it is.
    pub path: RepoPath,
    /// What it holds.
    pub bytes: Vec<u8>,
}

/// What a format may look at to find its files.
pub struct Search<'a> {
    /// The work tree or commit to search.
    pub tree: &'a dyn Tree,
    /// The top of the checkout, to place an absolute `TRAIL_ROOT`.
    pub root: &'a std::path::Path,
    /// The team's settings.
    pub settings: &'a Settings,
    /// Only `TRAIL_ROOT` may be read, since caches are keyed by it.
    pub environment: &'a Environment,
}

/// A way to keep decisions in files.
pub trait Format: Sync {
    /// Which source this is.
    fn source(&self) -> Source;

    /// The files that may hold records. Those that do not exist are skipped.
    fn find(&self, search: &Search<'_>) -> Result<Vec<RepoPath>>;

    /// Reads the records, as a pure function of `files`.
    ///
    /// To learn whether a commit held a reversal, staleness passes only the files of the records
    /// concerned, so a record must come out with the same id and links from such a subset.
    fn parse(&self, files: &[SourceFile]) -> Records;

    /// Whether the default branch's copy reaches other checkouts.
    fn is_shared(&self) -> bool {
        true
    }

    /// Whether scopes are free text, of which only the parts that name real paths count.
    fn has_prose_scopes(&self) -> bool {
        false
    }
}
