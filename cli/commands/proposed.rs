use forewarn_core::{Decision, DecisionSet, Goal, Status};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::records::{self, Warned};
use crate::ui::{DIM, Lines, Render};

/// List the proposals that wait for a person
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  forewarn proposed && forewarn ratify d_6d0bf686")]
pub struct Args {}

/// What waits for a person.
#[derive(Serialize, JsonSchema)]
pub struct Proposals {
    decisions: Vec<Decision>,
    goals: Vec<Goal>,
}

impl Render for Proposals {
    fn render(&self, out: &mut Lines) {
        if self.decisions.is_empty() && self.goals.is_empty() {
            return out.line("nothing proposed");
        }
        for goal in &self.goals {
            records::render_goal(out, goal);
            out.blank();
        }
        for decision in &self.decisions {
            records::render_decision(out, decision);
            out.blank();
        }
        out.styled(DIM, "Answer with `forewarn ratify ID` or `forewarn reject ID`.");
    }
}

pub fn goals(decision_set: &DecisionSet) -> Vec<Goal> {
    decision_set.goals.iter().filter(|goal| goal.status == Status::Proposed).cloned().collect()
}

pub fn run(_args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let checkout = context.checkout_with_records()?;
    let decision_set = checkout.decision_set()?;
    let decisions = decision_set.with_status(Status::Proposed).cloned().collect();
    Warned::new(&checkout, Proposals { decisions, goals: goals(decision_set) }, Vec::new())?
        .show(context.ui)
}
