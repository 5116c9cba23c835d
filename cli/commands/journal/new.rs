//! `forewarn journal new`.

use forewarn_core::text::counted;
use forewarn_formats::journal::{Appended, Journal, NewEntry};
use schemars::JsonSchema;
use serde::Serialize;

use crate::context::Context;
use crate::failure::Failure;
use crate::ui::{Lines, NOTABLE, Render, worded};

/// Append an entry under today's date, with TODO for each part that is not given
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  forewarn journal new --slug thumbnail-cache --target src/thumbs/ \\
      --decision \"Key the cache by content hash, so renames are free. Turned down: by path.\"")]
pub struct Args {
    /// A short name for the session
    #[arg(long)]
    slug: String,
    /// What was worked on; paths from the repository root make its decisions govern them
    #[arg(long)]
    target: Option<String>,
    /// Who asked
    #[arg(long, value_name = "NAME")]
    operator: Option<String>,
    /// The model and its provider
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// The skill that was used; by default, improve
    #[arg(long, value_name = "NAME")]
    skill: Option<String>,
    /// What came of it; say "silence" if nothing was changed
    #[arg(long, value_name = "TEXT")]
    outcome: Option<String>,
    /// The versions before and after, or the change in a line
    #[arg(long, value_name = "TEXT")]
    delta: Option<String>,
    /// How the ask was understood
    #[arg(long, value_name = "TEXT")]
    interpretation: Option<String>,
    /// What was looked at
    #[arg(long, value_name = "TEXT")]
    examination: Option<String>,
    /// A choice, its reason and an option that was turned down
    #[arg(long = "decision", value_name = "TEXT")]
    decisions: Vec<String>,
    /// What was done
    #[arg(long, value_name = "TEXT")]
    action: Option<String>,
    /// A decision that was undone; quote its id, or say "ends nothing"
    #[arg(long = "reversal", value_name = "TEXT")]
    reversals: Vec<String>,
    /// What to make of it
    #[arg(long, value_name = "TEXT")]
    reflection: Option<String>,
    /// A finding that changed the agent's understanding
    #[arg(long = "realization", value_name = "TEXT")]
    realizations: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Answer {
    entry: Appended,
}

pub fn run(args: &Args, journal: &Journal<'_>, context: &Context) -> Result<(), Failure> {
    let entry = NewEntry {
        slug: &args.slug,
        target: args.target.as_deref(),
        operator: args.operator.as_deref(),
        agent: args.agent.as_deref(),
        skill: args.skill.as_deref(),
        outcome: args.outcome.as_deref(),
        delta: args.delta.as_deref(),
        interpretation: args.interpretation.as_deref(),
        examination: args.examination.as_deref(),
        action: args.action.as_deref(),
        reflection: args.reflection.as_deref(),
        decisions: &args.decisions,
        reversals: &args.reversals,
        realizations: &args.realizations,
    };
    context.ui.show(&Answer { entry: journal.append(&entry)? })
}

impl Render for Answer {
    fn render(&self, out: &mut Lines) {
        let Appended { file, first_line, last_line, date, slug, todos, rebuilt, questions } =
            &self.entry;
        out.line(format!("Appended {date} — {slug} to {file}, lines {first_line}-{last_line}."));
        for file in rebuilt {
            out.line(format!("Rebuilt {file}."));
        }
        for question in questions {
            out.styled(NOTABLE, worded(question));
        }
        if *todos > 0 {
            let todos = counted(*todos, "TODO");
            out.line(format!("Fill in its {todos}, then run `forewarn journal history --write`."));
        }
    }
}
