use forewarn_core::format::Answer;
use forewarn_core::ops::{self, Approval};
use forewarn_core::staleness::Flag;
use forewarn_core::{Decision, DecisionId, DecisionSet, Goal, Source, Status};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::records::{self, Warned};
use crate::ui::{BOLD, Lines, PLAIN, Render};

/// Make a proposed decision or goal bind
#[derive(clap::Args)]
#[command(after_help = "\
It works on a proposal of any source, and changes the file that holds it.

Examples:
  forewarn ratify d_6d0bf686
  forewarn ratify DEC-007")]
pub struct Args {
    /// The proposal: its id, or a piece of a decision's text
    #[arg(value_name = "ID", add = crate::records::decision_ids())]
    reference: String,
    /// For an agent: your user has agreed to this proposal
    #[arg(long)]
    user_approved: bool,
}

/// A proposal that has had its answer.
#[derive(Serialize, JsonSchema)]
pub struct Settled {
    /// The proposal, if it is a decision.
    decision: Option<Decision>,
    /// The proposal, if it is a goal.
    goal: Option<Goal>,
    /// The row that carries it on, if the rule that it replaces was re-scoped while it waited.
    successor: Option<Decision>,
    /// The files that it flags; null if the history cannot tell.
    flags: Option<Vec<Flag>>,
}

impl Render for Settled {
    fn render(&self, out: &mut Lines) {
        let decision = self.decision.iter().map(|one| (&one.id, one.status, &one.text));
        for (id, status, text) in
            decision.chain(self.goal.iter().map(|one| (&one.id, one.status, &one.text)))
        {
            let verdict = if status == Status::Rejected { " rejected: " } else { " ratified: " };
            out.spans(&[(BOLD, id.as_str()), (PLAIN, verdict), (PLAIN, text)]);
        }
        if let Some(revision) = self.decision.as_ref().and_then(|one| one.revision.as_ref()) {
            out.line(format!("  {revision}"));
        }
        if let Some(Decision { id, scope, .. }) = &self.successor {
            out.line(format!("  The old rule was re-scoped meanwhile, so this goes on as {id}."));
            out.line(format!("  scope: {scope}"));
        }
        super::decide::render_raised(out, self.flags.as_deref().unwrap_or_default());
    }
}

/// Looks up a proposal, gives it the answer, and says what came of that.
pub fn settle(
    context: &Context,
    typed: &str,
    answer: Answer,
    approval: Approval,
) -> Result<Outcome, Failure> {
    let checkout = context.checkout()?;
    let (source, id) = proposal(checkout.decision_set()?, typed)?;
    ops::answer(&checkout, source, id, answer, approval)?;

    let after = checkout.reopen()?;
    let decision_set = after.decision_set()?;
    let mut warnings = Vec::new();
    let decision = decision_set.get(source, id).cloned();
    let successor = decision
        .as_ref()
        .and_then(|one| decision_set.supersession_chain(one).get(1).copied().cloned());
    let binding = successor.as_ref().or(decision.as_ref());
    let raised = |one| super::decide::raised_by(&after, one, &mut warnings);
    let flags =
        context.ui.while_busy("Reading the history", || binding.map_or(Some(Vec::new()), raised));
    let goal = decision_set.goals.iter().find(|goal| goal.id == *id).cloned();
    Warned::after_writing(&after, Settled { decision, goal, successor, flags }, warnings)?
        .show(context.ui)
}

fn proposal<'a>(
    decision_set: &'a DecisionSet,
    typed: &str,
) -> Result<(Source, &'a DecisionId), Failure> {
    if let Some(goal) = decision_set.goals.iter().find(|goal| goal.id.as_str() == typed.trim()) {
        return Ok((goal.source, &goal.id));
    }
    let found =
        records::resolve_preferring(decision_set, typed, |one| one.status == Status::Proposed)?;
    Ok((found.source, &found.id))
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let approval = Approval::relayed_if(args.user_approved);
    settle(context, &args.reference, Answer::Ratify, approval)
}
