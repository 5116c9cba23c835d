use std::path::PathBuf;

use forewarn_formats::memory::triggers::{self, Match};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Outcome;
use crate::context::{Context, repo_paths};
use crate::failure::Failure;
use crate::ui::{Lines, NOTABLE, PLAIN, Render};

/// Show which stop triggers match some paths or a command, or else the tracked files
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  forewarn memory triggers db/migrate/001.sql
  forewarn memory triggers -- git push --force

The command is not run. Exit status 1 means a match.")]
pub struct Args {
    /// Files that would be written
    paths: Vec<PathBuf>,
    /// A program and its arguments
    #[arg(last = true)]
    command: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "MemoryTriggers")]
pub struct Answer {
    /// Whether the settings have any stop trigger.
    configured: bool,
    matches: Vec<Match>,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let checkout = context.checkout()?;
    // Settings that cannot be read must not pass for "no match".
    checkout.decision_set()?;
    let paths = if args.paths.is_empty() && args.command.is_empty() {
        checkout.repo().tracked()?
    } else {
        repo_paths(&checkout, &args.paths)?
    };
    let matches = triggers::matches(&checkout, &paths, std::slice::from_ref(&args.command));
    let answer = Answer { configured: !checkout.settings().stop_triggers.is_empty(), matches };
    context.ui.show(&answer)?;
    Ok(Outcome::findings_if(!answer.matches.is_empty()))
}

impl Render for Answer {
    fn render(&self, out: &mut Lines) {
        for Match { category, subject, rule } in &self.matches {
            out.spans(&[
                (NOTABLE, triggers::name(*category)),
                (PLAIN, &format!(": {subject} ({rule})")),
            ]);
        }
        if !self.configured {
            out.line("Stop triggers are off; `forewarn memory init` offers a starter set.");
        } else if self.matches.is_empty() {
            out.line("No stop trigger matches.");
        }
    }
}
