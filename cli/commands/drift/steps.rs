//! The subcommands that change a session's ledger.

use forewarn_core::{Checkout, ops};
use forewarn_formats::drift::{Class, RecordId, Review, Session, SessionUpdate, Stake, Statement};

use crate::commands::formats::one_of;
use crate::failure::Failure;

#[derive(clap::Subcommand)]
pub enum Step {
    /// Record a decision that the user has accepted; a taken scope opens gate 1 instead
    #[command(
        after_help = "Example:\n  forewarn drift add --session s1 src/export/ \"Reports are CSV\""
    )]
    Add(NewRecord),
    /// Record a suggestion, which binds nobody until it is accepted
    #[command(
        after_help = "Example:\n  forewarn drift propose --session s1 retries \"Three tries\""
    )]
    Propose(NewRecord),
    /// Make a proposal active, because the user accepted it
    #[command(after_help = "Example:\n  forewarn drift accept --session s1 D-2")]
    Accept {
        /// The proposal, such as D-2
        id: RecordId,
    },
    /// Turn a proposal down
    #[command(after_help = "Example:\n  forewarn drift reject --session s1 D-2")]
    Reject {
        /// The proposal, such as D-2
        id: RecordId,
    },
    /// Say how a new statement relates to a record, and do what that class calls for
    #[command(after_help = "\
Example:
  forewarn drift classify --session s1 D-1 conflict \"Reports are Parquet\" --impact \"CSV tests\"")]
    Classify {
        /// The active record of the same scope, such as D-1
        id: RecordId,
        /// Your judgement, by meaning
        #[arg(value_parser = one_of(Class::ALL, Class::name))]
        class: Class,
        /// What the user said; for a refinement, the record's whole new wording
        statement: String,
        /// For a branch, its own scope
        #[arg(long, required_if_eq("class", "branch"))]
        scope: Option<String>,
        /// For a supersession or a conflict, what would be affected
        #[arg(long, value_name = "TEXT")]
        impact: Option<String>,
    },
    /// Answer gate 1: reword the record, which keeps its id
    #[command(
        after_help = "Example:\n  forewarn drift refine --session s1 D-1 \"Reports are UTF-8 CSV\""
    )]
    Refine {
        /// The active record, such as D-1
        id: RecordId,
        /// Its whole new wording; by default, the instruction at its gate
        approach: Option<String>,
    },
    /// Answer gate 1: keep the record, and add the new instruction in a scope of its own
    #[command(after_help = "Example:\n  forewarn drift branch --session s1 D-1 src/bulk/")]
    Branch {
        /// The active record, such as D-1
        id: RecordId,
        /// The new record's scope
        scope: String,
        /// The new record's wording; by default, the instruction at the gate
        approach: Option<String>,
    },
    /// Answer gate 1: supersede the record, once gate 2 is settled
    #[command(after_help = "\
Examples:
  forewarn drift replace --session s1 D-1 --touches data-shape --confirmed
  forewarn drift replace --session s1 D-1 --assumption \"reports are small\" \\
      --changes \"the writer\" --stays \"the column names\"")]
    Replace(Replacement),
    /// Close a gate with no change, because the user took the new instruction back
    #[command(after_help = "Example:\n  forewarn drift keep --session s1 D-1")]
    Keep {
        /// The record that stays, such as D-1
        id: RecordId,
    },
    /// Copy another session's active records under new ids, when the user asks for it
    #[command(after_help = "Example:\n  forewarn drift import --session s2 s1")]
    Import {
        /// The session to copy from, in this work tree or another of the repository
        from: String,
    },
    /// Move a session's decision into the shared ledger, when the user wants it to last
    #[command(
        after_help = "Example:\n  forewarn drift promote --session s1 D-3 --why \"CSV has no types\""
    )]
    Promote {
        /// The active record, such as D-3
        id: RecordId,
        /// The files that it governs; by default, the paths that the record's scope names
        #[arg(long, value_name = "PATH")]
        scope: Vec<String>,
        /// The reason for it
        #[arg(long, value_name = "TEXT")]
        why: Option<String>,
    },
}

#[derive(clap::Args)]
pub struct NewRecord {
    /// The subject decided: words, or comma-separated paths from the repository root
    scope: String,
    /// The decision
    approach: String,
    /// How to tell that it has been met
    #[arg(long, value_name = "TEXT", alias = "acceptance")]
    criterion: Option<String>,
}

#[derive(clap::Args)]
pub struct Replacement {
    /// The active record, such as D-1
    id: RecordId,
    /// The new wording; by default, the instruction at the gate. Any other opens gate 1
    approach: Option<String>,
    /// The material categories that the change touches
    #[arg(long, value_name = "CATEGORY", value_delimiter = ',')]
    #[arg(value_parser = one_of(Stake::ALL, Stake::name), ignore_case = true)]
    touches: Vec<Stake>,
    /// The user was questioned closely about a material change, and confirmed it
    #[arg(long)]
    confirmed: bool,
    /// The assumption that no longer holds
    #[arg(long, value_name = "TEXT")]
    assumption: Option<String>,
    /// What changes
    #[arg(long, value_name = "TEXT")]
    changes: Option<String>,
    /// What has to stay
    #[arg(long, value_name = "TEXT")]
    stays: Option<String>,
}

impl Replacement {
    fn review(&self) -> Review {
        Review {
            touches: self.touches.clone(),
            confirmed: self.confirmed,
            assumption: self.assumption.clone(),
            changes: self.changes.clone(),
            stays: self.stays.clone(),
        }
    }
}

impl Step {
    pub fn take(
        &self,
        session: &Session<'_>,
        checkout: &Checkout,
    ) -> Result<SessionUpdate, Failure> {
        Ok(match self {
            Self::Add(new) => session.add(&new.scope, &new.approach, new.criterion.as_deref()),
            Self::Propose(new) => {
                session.propose(&new.scope, &new.approach, new.criterion.as_deref())
            }
            Self::Accept { id } => session.accept(*id),
            Self::Reject { id } => session.reject(*id),
            Self::Classify { id, class, statement, scope, impact } => {
                let (scope, impact) = (scope.as_deref(), impact.as_deref());
                session.classify(*id, &Statement { text: statement, class: *class, scope, impact })
            }
            Self::Refine { id, approach } => session.refine(*id, approach.as_deref()),
            Self::Branch { id, scope, approach } => session.branch(*id, scope, approach.as_deref()),
            Self::Replace(new) => session.replace(new.id, new.approach.as_deref(), &new.review()),
            Self::Keep { id } => session.keep(*id),
            Self::Import { from } => session.import(from),
            Self::Promote { id, scope, why } => {
                session.promote(*id, &ops::scope_from(checkout, scope)?, why.as_deref())
            }
        }?)
    }
}
