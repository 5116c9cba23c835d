use forewarn_core::ledger;
use forewarn_core::ops;
use forewarn_core::staleness::Flag;
use forewarn_core::text::counted;
use forewarn_core::{Goal, RepoPath, Source, Status, settings};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::records::{self, Warned};
use crate::review;
use crate::ui::{Lines, Render, worded};

/// Start a ledger in this repository
#[derive(clap::Args)]
#[command(after_help = "\
It is safe to run again, and keeps a ledger that trailstone wrote.

Example:
  forewarn init --goal \"An invoicing API, with no web UI\"")]
pub struct Args {
    /// What the project is for
    #[arg(long, value_name = "TEXT")]
    goal: Option<String>,
    /// Only propose the goal
    #[arg(long, requires = "goal")]
    proposed: bool,
    /// Give each row that is written off the default branch a file of its own, as a new ledger does
    #[arg(long)]
    row_files: bool,
}

/// A repository that has opted in.
#[derive(Serialize, JsonSchema)]
pub struct Initialised {
    /// The files that were created or changed.
    changed: Vec<RepoPath>,
    /// The other formats that hooks read.
    sources: Vec<Source>,
    /// How many decisions are in force.
    in_force: usize,
    /// How many of those, in formats other than the ledger, govern no file.
    governing_nothing: usize,
    /// The goal, if one was given.
    goal: Option<Goal>,
    /// The files that are already flagged; null if the history cannot tell.
    flags: Option<Vec<Flag>>,
}

impl Render for Initialised {
    fn render(&self, out: &mut Lines) {
        for path in &self.changed {
            out.line(format!("wrote {path}"));
        }
        if self.changed.is_empty() {
            out.line(format!("{} is already set up.", ledger::PATH));
        }
        if let Some(goal) = &self.goal {
            super::goal::render_recorded(out, goal);
        }
        if !self.sources.is_empty() {
            let names: Vec<&str> = self.sources.iter().map(|source| source.name()).collect();
            out.line(format!("Hooks also read: {}. See `forewarn sources`.", names.join(", ")));
        }
        if self.in_force > 0 {
            out.line(format!(
                "{} in force. See `forewarn list`.",
                counted(self.in_force, "decision")
            ));
        }
        if self.governing_nothing > 0 {
            let fact = review::govern_no_file(self.governing_nothing);
            out.line(format!("{fact}. See `forewarn scope --suggest`."));
        }
        if !self.changed.is_empty() {
            out.line("The ledger is as public as the repository; --private keeps a decision here.");
            out.line("Next: commit these files, run `forewarn install`, then `forewarn decide`.");
        }
        records::render_baseline(out, self.flags.as_deref().unwrap_or_default());
    }
}

fn answer(args: &Args, context: &Context) -> Result<Warned<Initialised>, Failure> {
    let checkout = context.checkout()?;
    let mut changed = ops::init(&checkout)?;
    let has_opted_in = args.row_files && ops::set_setting(&checkout, &["row_files"], &true)?;
    let settings = RepoPath::new(settings::PATH);
    if has_opted_in && !changed.contains(&settings) {
        changed.push(settings);
    }
    let decision_set = checkout.decision_set()?;
    let would_wait = args.proposed || context.environment.is_agent();
    let waiting =
        decision_set.goals.iter().filter(|goal| would_wait && goal.status == Status::Proposed);
    let known: Vec<&str> =
        waiting.chain(decision_set.goal()).map(|goal| goal.text.as_str()).collect();
    let new_goal = args.goal.as_deref().filter(|text| !known.contains(&text.trim()));
    let goal = new_goal.map(|text| ops::set_goal(&checkout, text, args.proposed)).transpose()?;

    let checkout = checkout.reopen()?;
    let mut warnings: Vec<_> = ops::damaged_rows(&checkout)?.iter().map(worded).collect();
    if has_opted_in {
        let needs = "teammates must upgrade: an older forewarn stops at `row_files`, and trailstone \
                     sees a row file's row only after `forewarn fold`";
        warnings.push(needs.into());
    }
    let initialised = Initialised {
        changed,
        sources: checkout.settings().sources.clone(),
        in_force: checkout.decision_set()?.with_status(Status::Active).count(),
        governing_nothing: review::governing_nothing(&checkout)?,
        goal,
        flags: records::all_flags(&checkout, &[], &mut warnings).map(|report| report.flags),
    };
    Warned::new(&checkout, initialised, warnings)
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    context.ui.while_busy("Looking for decisions", || answer(args, context))?.show(context.ui)
}
