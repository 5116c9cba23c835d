//! The changes that only a person may make.

use forewarn_core::{Checkout, Decision, DecisionId, Status, ops};
use forewarn_formats::memory::{self, MemoryError};
use schemars::JsonSchema;
use serde::Serialize;

use crate::commands::decide::scope_warnings;
use crate::context::Context;
use crate::failure::Failure;
use crate::records::{Warned, decision_ids};
use crate::ui::{BOLD, DIM, Lines, PLAIN, Render};

/// Make a proposal binding, and mark what it supersedes
#[derive(clap::Args)]
#[command(after_help = "Example:\n  forewarn memory approve DEC-007")]
pub struct Approve {
    /// The proposal
    #[arg(add = decision_ids())]
    id: String,
    #[command(flatten)]
    approval: ApprovalArgs,
}

/// Replace one entry by another; a proposal replaces it once ratified
#[derive(clap::Args)]
#[command(after_help = "Example:\n  forewarn memory supersede DEC-002 DEC-007")]
pub struct Supersede {
    /// The entry in force
    #[arg(add = decision_ids())]
    old: String,
    /// Its replacement, which takes over its scope if it has none
    #[arg(add = decision_ids())]
    new: String,
    #[command(flatten)]
    approval: ApprovalArgs,
}

/// End an entry with no replacement, or turn a proposal down
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  forewarn memory deprecate DEC-004 --reason \"The importer is gone\""
)]
pub struct Deprecate {
    /// The entry
    #[arg(add = decision_ids())]
    id: String,
    /// Why it no longer matters
    #[arg(long, value_name = "TEXT", alias = "why")]
    reason: String,
    #[command(flatten)]
    approval: ApprovalArgs,
}

#[derive(clap::Args)]
struct ApprovalArgs {
    /// From an agent's shell: the user has asked for this
    #[arg(long)]
    user_approved: bool,
}

impl ApprovalArgs {
    fn apply(
        &self,
        context: &Context,
        change: impl FnOnce(&Checkout) -> Result<DecisionId, MemoryError>,
    ) -> Result<Warned<Answer>, Failure> {
        if context.environment.is_agent() && !self.user_approved {
            let hint = "ask your user; if they agree, repeat this with --user-approved";
            return Err(Failure::new("only a person changes what binds").with_hint(hint));
        }
        let checkout = context.checkout()?;
        Answer::about(&change(&checkout)?, &checkout)
    }
}

impl Approve {
    pub fn answer(&self, context: &Context) -> Result<Warned<Answer>, Failure> {
        self.approval.apply(context, |checkout| memory::approve(checkout, &self.id))
    }
}

impl Supersede {
    pub fn answer(&self, context: &Context) -> Result<Warned<Answer>, Failure> {
        self.approval.apply(context, |checkout| memory::supersede(checkout, &self.old, &self.new))
    }
}

impl Deprecate {
    pub fn answer(&self, context: &Context) -> Result<Warned<Answer>, Failure> {
        self.approval.apply(context, |checkout| memory::deprecate(checkout, &self.id, &self.reason))
    }
}

/// An entry as it stands after a change.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "MemoryEntry")]
pub struct Answer {
    decision: Decision,
    /// Whether the settings have the hooks read the decision memory.
    reaches_agents: bool,
}

impl Answer {
    pub(super) fn about(id: &DecisionId, checkout: &Checkout) -> Result<Warned<Self>, Failure> {
        let checkout = checkout.reopen()?;
        let decision = checkout.readable_decision_set()?.get(memory::SOURCE, id).cloned();
        let hidden = || {
            let cause = format!("{id} was written, but cannot be read back");
            Failure::new(cause).with_hint("run `forewarn memory check`")
        };
        let reaches_agents = checkout.settings().sources.contains(&memory::SOURCE);
        let decision = decision.ok_or_else(hidden)?;
        let warnings = match decision.status {
            Status::Active | Status::Proposed => {
                scope_warnings(&ops::coverage(&checkout, &decision.scope)?)
            }
            _ => Vec::new(),
        };
        Warned::new(&checkout, Self { decision, reaches_agents }, warnings)
    }
}

impl Render for Answer {
    fn render(&self, out: &mut Lines) {
        let Decision { id, status, text, scope, supersedes, .. } = &self.decision;
        out.spans(&[(BOLD, id.as_str()), (PLAIN, &format!(" is {status}: {text}"))]);
        if !matches!(status, Status::Active | Status::Proposed) {
            return;
        }
        out.line(if scope.is_empty() {
            "  no scope, so it governs no file".to_owned()
        } else {
            format!("  scope: {scope}")
        });
        let replaced = supersedes.iter().map(DecisionId::as_str).collect::<Vec<_>>().join(", ");
        if *status == Status::Proposed {
            if !replaced.is_empty() {
                out.line(format!("  would supersede {replaced}"));
            }
            out.styled(DIM, format!("A person makes it bind with `forewarn ratify {id}`."));
        } else if !replaced.is_empty() {
            out.line(format!("  supersedes {replaced}"));
            out.styled(DIM, "`forewarn stale` lists the files that predate this.");
        }
        if !self.reaches_agents {
            out.styled(DIM, "Hooks tell agents of it once you run `forewarn memory init`.");
        }
    }
}
