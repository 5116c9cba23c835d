//! The decision memory: numbered entries in one file, with proposals, session logs and stop triggers.

mod archive;
mod blocks;
mod check;
mod confidence;
mod decisions;
mod entry;
mod file;
mod format;
mod links;
mod proposal;
mod sessions;
#[cfg(test)]
mod tests;
pub mod triggers;

use std::collections::HashMap;

use forewarn_core::advice::{Advice, Occasion, Step};
use forewarn_core::{Checkout, Decision, DecisionSet, Error, Result, Status, files, text};

pub use archive::{Merged, Pruned, prune, recap, rollup};
pub use check::check;
pub use confidence::{Adjustment, Confidence, Level};
pub use decisions::{approve, create, deprecate, propose, supersede};
use entry::{MemoryEntry, PROSE_FIELDS, entries, number_of};
pub use format::{Memory, PATH, SOURCE};
use format::{problem, records};
pub use proposal::{CATEGORIES, Proposal};
pub use sessions::{Handoff, LoggedAction, handoff, log, start};

/// Where the logs are, from the repository root.
const SESSIONS: &str = "docs/sessions";

/// Why a change to the decision memory or a session log was refused.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum MemoryError {
    #[error("{PATH} has no entry {0}")]
    Unknown(String),
    #[error("{id} is on line {first} and again on line {second}")]
    Repeated { id: String, first: usize, second: usize },
    #[error("{id} is {status}, not {wanted}")]
    WrongStatus { id: String, status: Status, wanted: String },
    #[error("{0} cannot supersede itself")]
    Itself(String),
    #[error("the status on line {0} cannot be changed safely")]
    Tangled(usize),
    #[error("{} is missing or blank", .0.join(", "))]
    Missing(Vec<&'static str>),
    #[error("{0} is no category")]
    Category(String),
    #[error("the text holds {0} blocks that start with `PROPOSED DECISION:`, not one")]
    Blocks(usize),
    #[error("{0}")]
    Path(String),
    #[error("there is no session log {0}")]
    UnknownSession(String),
    #[error("no session log is open")]
    NoOpenSession,
    #[error("several session logs are open: {}", .0.join(", "))]
    SeveralSessions(Vec<String>),
    #[error("{0} has been handed off")]
    HandedOff(String),
    #[error("{file}:{line}: this block has no end mark")]
    OpenBlock { file: String, line: usize },
    #[error(transparent)]
    Engine(#[from] Error),
}

/// The entries that go by a plain number, from every copy that the checkout answers from.
fn entries_by_number(decision_set: &DecisionSet) -> HashMap<u32, &Decision> {
    let entries = decision_set.decisions.iter().filter(|one| one.source == SOURCE);
    entries.filter_map(|entry| Some((number_of(entry.id.as_str())?, entry))).collect()
}

/// Held while an entry or a log is chosen or numbered, by every worktree alike.
fn numbering(checkout: &Checkout) -> Result<files::Lock> {
    files::Lock::folder(checkout.repo().common_dir())
}

fn advise(checkout: &Checkout, occasion: &Occasion<'_>) -> Result<Vec<Advice>> {
    if !checkout.settings().session_log {
        return Ok(Vec::new());
    }
    match occasion.step {
        Step::Start => {
            let session = text::shell_word(occasion.session);
            let text = format!(
                "The files that you change go into your session log. Add your actions with \
                 `forewarn memory log --session {session} --confidence LEVEL \"ACTION\"`, and end \
                 each task with `forewarn memory handoff --session {session} --done \"…\"`."
            );
            Ok(vec![Advice::once("memory:session-log", text)])
        }
        Step::AfterChange { paths, decisions } => {
            sessions::note_changes(checkout, occasion, paths, decisions).map(|()| Vec::new())
        }
        _ => Ok(Vec::new()),
    }
}
