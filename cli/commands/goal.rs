use forewarn_core::{Goal, Status, ops};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::records::{self, Warned};
use crate::ui::{BOLD, GOOD, Lines, PLAIN, Render};

/// Show or set what the project is for
#[derive(clap::Args)]
#[command(after_help = "\
Agents are told the goal when a session starts. One that an agent sets is only proposed.

Example:
  forewarn goal \"An invoicing API, with no web UI\"")]
pub struct Args {
    /// The new goal
    #[arg(value_name = "TEXT")]
    words: Vec<String>,
    /// Only propose it
    #[arg(long, requires = "words")]
    proposed: bool,
}

/// The project's goal.
#[derive(Serialize, JsonSchema)]
pub struct Goals {
    /// The goal in force.
    goal: Option<Goal>,
    /// The goals that wait for a person.
    proposed: Vec<Goal>,
    /// The goal that was just recorded.
    recorded: Option<Goal>,
}

impl Render for Goals {
    fn render(&self, out: &mut Lines) {
        if let Some(goal) = &self.recorded {
            return render_recorded(out, goal);
        }
        if self.goal.is_none() {
            out.line("No goal is set. Set one with `forewarn goal TEXT`.");
        }
        self.goal.iter().chain(&self.proposed).for_each(|goal| records::render_goal(out, goal));
    }
}

pub fn render_recorded(out: &mut Lines, goal: &Goal) {
    let role = match goal.status {
        Status::Proposed => {
            format!(" as a proposed goal, until a person runs `forewarn ratify {}`", goal.id)
        }
        _ => " as the goal".to_owned(),
    };
    out.spans(&[(BOLD, goal.id.as_str()), (GOOD, " recorded"), (PLAIN, &role)]);
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let mut checkout = context.checkout_with_records()?;
    let mut recorded = None;
    if !args.words.is_empty() {
        recorded = Some(ops::set_goal(&checkout, &args.words.join(" "), args.proposed)?);
        checkout = checkout.reopen()?;
    }
    let decision_set = checkout.decision_set()?;
    let goals = Goals {
        goal: decision_set.goal().cloned(),
        proposed: super::proposed::goals(decision_set),
        recorded,
    };
    Warned::after_writing(&checkout, goals, Vec::new())?.show(context.ui)
}
