//! The trail log as a journal: writing entries, reading them back and checking them.

mod advice;
mod commit_gate;
mod doubts;
mod entry;
mod format;
mod marker;
mod overview;
mod reports;
mod transcripts;
mod verify;
mod writing;

pub use entry::{FieldValue, JournalEntry, Log};
use entry::{dated_heading_level, malformed_heading};
use format::locate;
pub use format::{SOURCE, TrailLog};
use marker::markers;
pub use marker::{Marker, MarkerKind};
pub use overview::{Found, Run, Totals};
pub use reports::Report;
pub use transcripts::{Fidelity, Transcript};
pub use writing::{Appended, NewEntry};

use forewarn_core::format::Tree;
use forewarn_core::{Checkout, Error, RepoPath, Result, ledger, text};

use crate::drift;
use crate::markdown::lines_of;

/// The trail log of one checkout. Its file need not exist.
pub struct Journal<'a> {
    checkout: &'a Checkout,
    path: RepoPath,
}

/// A log's text and entries.
pub struct Reading {
    /// The log's file.
    pub path: RepoPath,
    /// Its entries and problems.
    pub log: Log,
    text: String,
}

/// Why a journal command was refused.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum JournalError {
    #[error("there is no trail log at {0}")]
    NoLog(RepoPath),
    #[error("{0} has no entry")]
    NoEntry(RepoPath),
    #[error("the {0} is blank")]
    Blank(&'static str),
    #[error("the last entry, {0}, is committed, and the log is append-only")]
    Committed(String),
    #[error("the last entry, {0}, already has a transcript")]
    HasTranscript(String),
    #[error("{0} was not generated from the log")]
    NotGenerated(RepoPath),
    #[error(transparent)]
    Recording(#[from] forewarn_core::ops::RecordError),
    #[error(transparent)]
    Engine(#[from] Error),
}

impl<'a> Journal<'a> {
    /// The log that is in use, or the place for a new one.
    pub fn of(checkout: &'a Checkout) -> Self {
        Self { checkout, path: locate(&checkout.tree(), checkout.root(), checkout.environment()) }
    }

    /// The log's file.
    pub fn path(&self) -> &RepoPath {
        &self.path
    }

    /// Whether there is a log.
    pub fn exists(&self) -> bool {
        self.checkout.tree().exists(&self.path)
    }

    /// Reads the log.
    pub fn read(&self) -> Result<Reading, JournalError> {
        let bytes = self
            .checkout
            .tree()
            .read(&self.path)?
            .ok_or_else(|| JournalError::NoLog(self.path.clone()))?;
        Ok(Reading::of(&self.path, &bytes))
    }

    /// A file in the log's folder.
    fn beside(&self, name: &str) -> RepoPath {
        RepoPath::new(format!("{}/{name}", self.path.parent()))
    }

    /// Whether a change to `path` is work, and not the keeping of records.
    fn is_work(&self, path: &RepoPath) -> bool {
        let records =
            [self.path.parent(), RepoPath::new(ledger::FOLDER), RepoPath::new(drift::FOLDER)];
        !records.iter().any(|folder| path.is_within(folder.as_str()))
    }
}

impl Reading {
    fn of(path: &RepoPath, bytes: &[u8]) -> Self {
        let text = text::decode(bytes).into_owned();
        Self { path: path.clone(), log: Log::parse(&text, path), text }
    }

    /// An entry's lines as they are written, without the blank ones at its end.
    pub fn lines(&self, entry: &JournalEntry) -> impl Iterator<Item = &str> {
        lines_of(self.text[entry.span.clone()].trim_end()).map(str::trim_end)
    }
}
