use forewarn_core::ops::{self, Mode, Repair};
use schemars::JsonSchema;
use serde::Serialize;
use similar::TextDiff;

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::records::{self, Warned};
use crate::ui::{BAD, BOLD, DIM, GOOD, Lines, PLAIN, Render};

/// Mend a ledger after a merge, without losing a row
#[derive(clap::Args)]
#[command(after_help = "\
It removes conflict markers, restores rows that a union merge ran together, quotes text that is
no valid YAML, drops copies of a row, and lays out a ledger that was written as JSON. What it cannot
mend it names, and then changes nothing.

Example:
  forewarn repair --dry-run")]
pub struct Args {
    /// Show what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
}

/// What was mended.
#[derive(Serialize, JsonSchema)]
pub struct Repaired {
    /// One for each ledger that needed it.
    repairs: Vec<Shown>,
    /// Whether nothing was written.
    dry_run: bool,
}

/// One ledger's repair.
#[derive(Serialize, JsonSchema)]
struct Shown {
    #[serde(flatten)]
    repair: Repair,
    /// The change, as a unified diff.
    diff: String,
}

impl Render for Repaired {
    fn render(&self, out: &mut Lines) {
        for Shown { repair, diff } in &self.repairs {
            out.styled(BOLD, &repair.file);
            repair.mends.iter().for_each(|mend| out.line(format!("  {mend}")));
            out.blank();
            for line in diff.lines() {
                let style = match line.chars().next() {
                    Some('+') => GOOD,
                    Some('-') => BAD,
                    Some('@') => DIM,
                    _ => PLAIN,
                };
                out.styled(style, line);
            }
            out.blank();
        }
        out.line(match (self.repairs.is_empty(), self.dry_run) {
            (true, _) => "Nothing to repair.",
            (false, true) => "Dry run: nothing was written.",
            (false, false) => "Repaired. Check the change, then `git add` and commit it.",
        });
    }
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let checkout = context.checkout()?;
    let mode = if args.dry_run { Mode::DryRun } else { Mode::Write };
    let repairs = context.ui.while_busy("Reading the history", || ops::repair(&checkout, mode))?;
    let shown = |repair: Repair| {
        let diff = TextDiff::from_lines(&repair.before, &repair.after).unified_diff().to_string();
        Shown { repair, diff }
    };
    let answer =
        Repaired { repairs: repairs.into_iter().map(shown).collect(), dry_run: args.dry_run };
    let shallow =
        "this clone is shallow, so older damage may go unseen; run `git fetch --unshallow`";
    let warnings = checkout.repo().is_shallow().then(|| shallow.to_owned()).into_iter().collect();
    let is_pending = args.dry_run && !answer.repairs.is_empty();
    Warned { answer, warnings }.show(context.ui)?;
    if !is_pending {
        records::warn_of_problems(&checkout.reopen()?, context.ui)?;
    }
    Ok(Outcome::Done)
}
