//! The drift guard: a new instruction may not silently replace what the user has accepted.
//!
//! No program can judge what a statement means. The agent supplies the [`Class`], and a
//! [`Session`] enforces what follows from it.

mod advice;
mod answers;
mod check;
mod draft;
mod format;
mod gate;
mod promotion;
mod record;
mod session;
mod sheet;
mod steps;
mod subject;

use forewarn_core::{Problem, RepoPath, Status};
use schemars::JsonSchema;
use serde::Serialize;

pub use check::StaleWork;
pub use format::{Drift, FOLDER, SOURCE, session_name};
use format::{files, session_of};
pub use gate::{Class, Gate, Review, Stage, Stake};
use record::scope_key;
pub use record::{Record, RecordId};
pub use session::{Contents, Session};
use sheet::Sheet;
pub use steps::Statement;
pub(crate) use subject::possible_paths;

const MAX_QUOTED_BYTES: usize = 600;

/// What a step did to a session's ledger.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct SessionUpdate {
    /// The session.
    pub session: String,
    /// Its file.
    pub file: RepoPath,
    /// What happened.
    pub effect: Effect,
    /// The records concerned, as they now stand.
    pub records: Vec<Record>,
    /// The record that was replaced.
    pub replaced: Option<Record>,
    /// The gates that the step stopped at.
    pub gates: Vec<Gate>,
    /// The lines of an imported file that could not be read.
    pub unread: Vec<Problem>,
}

impl SessionUpdate {
    fn nothing(session: &Session<'_>) -> Self {
        Self {
            session: session.name().to_owned(),
            file: session.path(),
            effect: Effect::Unchanged,
            records: Vec::new(),
            replaced: None,
            gates: Vec::new(),
            unread: Vec::new(),
        }
    }

    /// Whether work must wait for the user.
    pub fn needs_the_user(&self) -> bool {
        !self.gates.is_empty() || self.effect == Effect::Unclear
    }
}

/// The sorts of [`SessionUpdate`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    /// The ledger already said so.
    Unchanged,
    /// An active record was added.
    Added,
    /// A proposal was added.
    Proposed,
    /// A proposal became active.
    Accepted,
    /// A proposal was turned down.
    Rejected,
    /// A record was reworded.
    Refined,
    /// A record was superseded.
    Replaced,
    /// A gate was closed with no change.
    Kept,
    /// Another session's records were copied.
    Imported,
    /// A record went into the shared ledger.
    Promoted,
    /// The agent must ask one question.
    Unclear,
    /// No record was written, and a gate is open.
    Paused,
}

/// Why a step was refused.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum DriftError {
    #[error("session {session} has no record {id}")]
    Unknown { id: RecordId, session: String },
    #[error("{id} is {is}, not {must_be}")]
    WrongStatus { id: RecordId, is: Status, must_be: Status },
    #[error("the {0} is missing or blank")]
    Missing(&'static str),
    #[error("no new instruction waits at a gate on {0}")]
    NoGate(RecordId),
    #[error("a gate is open on {0}")]
    AtGate(RecordId),
    #[error("a branch cannot have the scope of {0}")]
    SameScope(RecordId),
    #[error("replacing {id} would leave {other} active in the same scope")]
    Crowded { id: RecordId, other: RecordId },
    #[error("the line of {0} cannot be changed without changing what else it says")]
    Uneditable(RecordId),
    #[error("no other session called {0} has a ledger in any work tree")]
    NoSuchSession(String),
    #[error(transparent)]
    Recording(#[from] forewarn_core::ops::RecordError),
    #[error(transparent)]
    Engine(#[from] forewarn_core::Error),
}

/// A record's words as data within ours.
fn quoted(text: &str) -> String {
    forewarn_core::text::quoted(text, MAX_QUOTED_BYTES)
}
