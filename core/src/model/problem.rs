//! Something wrong in a source, with where it is and how to mend it.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Fix, Location, Source};
use crate::Error;

/// A fault in a record or a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Problem {
    /// The source that holds it.
    pub source: Source,
    /// What sort of fault it is.
    pub kind: ProblemKind,
    /// The file and line, or the commit.
    pub location: Option<Location>,
    /// The branch or worktree whose copy is at fault, if not this checkout's.
    pub origin: Option<String>,
    /// The cause.
    pub message: String,
    /// The next step.
    #[schemars(with = "Option<String>")]
    pub fix: Option<Fix>,
}

/// The sorts of [`Problem`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ProblemKind {
    /// A whole file cannot be trusted. In this checkout's ledgers or settings it stops commands.
    Unreadable,
    /// One record is malformed, and only that record suffers.
    Malformed,
    /// Two records share an id.
    Duplicate,
    /// A reference names no record.
    Dangling,
    /// Records supersede each other in a ring.
    Cycle,
    /// Several decisions in force replace the same one.
    Fork,
    /// The history at hand is too short to read the source whole.
    Incomplete,
}

impl Problem {
    /// A problem with no place or fix yet.
    pub fn new(source: Source, kind: ProblemKind, message: impl Into<String>) -> Self {
        Self { source, kind, location: None, origin: None, message: message.into(), fix: None }
    }

    /// `error`, with its next step as the fix.
    pub fn caused_by(error: &Error, source: Source, kind: ProblemKind) -> Self {
        Self::new(source, kind, error.to_string()).fix(error.next_step())
    }

    /// Says where it is.
    pub fn at(self, file: impl Into<String>, line: Option<usize>) -> Self {
        Self { location: Some(Location { file: file.into(), line }), ..self }
    }

    /// Says how to mend it.
    pub fn fix(self, fix: impl Into<Fix>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }

    /// Whether this checkout's own ledgers or settings cannot be read.
    pub fn is_fatal(&self) -> bool {
        self.kind == ProblemKind::Unreadable && self.source.is_ledger() && self.origin.is_none()
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.location, &self.origin) {
            (Some(location), Some(origin)) => write!(formatter, "{location} on {origin}: ")?,
            (Some(location), None) => write!(formatter, "{location}: ")?,
            (None, _) => {}
        }
        formatter.write_str(&self.message)
    }
}
