//! What an agent may do only once its user has agreed. This keeps a well-meaning agent from
//! marking its own work; the control is the review of the ledger's diff.

use super::RecordError;
use crate::{Checkout, Decision, DecisionSet, Status, ledger};

/// Whether a person is known to have agreed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Approval {
    /// Only if this is not an agent's shell.
    #[default]
    OfTheCaller,
    /// An agent says that its user did.
    Relayed,
}

impl Approval {
    /// What a caller has, by whether it says that its user has agreed.
    pub fn relayed_if(user_approved: bool) -> Self {
        if user_approved { Self::Relayed } else { Self::OfTheCaller }
    }

    /// Whether the caller is an agent that acts on its own.
    pub fn is_missing(self, checkout: &Checkout) -> bool {
        checkout.environment().is_agent() && self != Self::Relayed
    }

    /// Refuses such an agent to do `what`.
    pub fn require(self, checkout: &Checkout, what: &'static str) -> Result<(), RecordError> {
        if self.is_missing(checkout) { Err(RecordError::NeedsApproval(what)) } else { Ok(()) }
    }
}

/// Whether a person has had a hand in the rule of `decision`, under any scope or wording.
pub(super) fn is_a_persons_rule(decision_set: &DecisionSet, decision: &Decision) -> bool {
    let rows = decision_set.restatements(decision);
    let is_applied = |revision: &&Decision| revision.status == Status::Note;
    rows.iter().copied().any(is_a_persons)
        || decision_set.revisions_of(&rows).iter().filter(is_applied).any(is_a_persons)
}

/// Whether a person wrote `row`, or agreed to it.
pub(super) fn is_a_persons(row: &Decision) -> bool {
    !row.by_agent || row.by.as_deref().and_then(ledger::verdict_in) == Some(Status::Active)
}
