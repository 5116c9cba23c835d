//! Why something was not recorded.

use crate::{DecisionId, Error, Source, Status};

/// Nothing was written, for this reason.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum RecordError {
    #[error(transparent)]
    Engine(#[from] Error),
    #[error(transparent)]
    Refused(#[from] crate::format::Refusal),
    #[error("the text is empty")]
    EmptyText,
    #[error("cannot use the scope `{entry}`: {fault}")]
    BadScope { entry: String, fault: String },
    #[error("{0}")]
    BadPattern(String),
    #[error("{id} was already superseded by {by}")]
    AlreadySuperseded { id: DecisionId, by: DecisionId },
    #[error("{id} is not in force: its status is {status}")]
    NotInForce { id: DecisionId, status: Status },
    #[error("{0} already has this text and this scope")]
    NothingChanged(DecisionId),
    #[error("{id} is kept in the source `{kept_in}`, not in the ledger")]
    NotInLedger { id: DecisionId, kept_in: Source },
    #[error("{0} states its own scope")]
    HasScope(DecisionId),
    #[error("{0} is not a proposal that waits for an answer")]
    NotProposed(DecisionId),
    #[error("{id} is not in this checkout, only on {origin}")]
    Elsewhere { id: DecisionId, origin: String },
    #[error("this is an agent's shell, and only a person can {0}")]
    NeedsApproval(&'static str),
    #[error("this is an agent's shell, where a validation names its files one by one")]
    NeedsFiles,
    #[error("this is the wording that {0} had before it was amended")]
    FirstWording(DecisionId),
    #[error("this ledger has not opted in to row files")]
    NoRowFiles,
    #[error("cannot change {0} without rewriting how it is laid out")]
    Layout(String),
    #[error("cannot change {0}: it is written as JSON, in brackets or with CR line ends")]
    NotInRows(String),
    #[error("cannot change {0}: it is not UTF-8")]
    NotUtf8(String),
    #[error("git tracks {0}, so a private row there would be committed")]
    PrivateTracked(String),
}
