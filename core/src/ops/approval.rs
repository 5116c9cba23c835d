//! What an agent may do only once its user has agreed. This keeps a well-meaning agent from
//! marking its own work; the control is the review of the ledger's diff.

use super::RecordError;
use crate::{Checkout, Decision, Status, ledger};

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

/// Whether a person made `decision`, or agreed to it.
pub(super) fn is_a_persons(decision: &Decision) -> bool {
    !decision.by_agent
        || decision.by.as_deref().and_then(ledger::verdict_in) == Some(Status::Active)
}
