use forewarn_core::text::counted;
use forewarn_core::{RepoPath, ledger, ops};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::records::Warned;
use crate::ui::{Lines, Render};

/// Fold the row files into the ledger; on a branch, move its own rows out to row files
#[derive(clap::Args)]
#[command(after_help = "\
Neither changes a decision or a flag. Where the default branch is protected, fold in a pull request
of its own, with --into-ledger.

Examples:
  forewarn fold
  git switch -c fold-rows && forewarn fold --into-ledger")]
pub struct Args {
    /// Fold the row files into the ledger, although this is not the default branch
    #[arg(long)]
    into_ledger: bool,
}

/// Where rows have moved.
#[derive(Default, Serialize, JsonSchema)]
pub struct Folded {
    /// The row files whose rows are now in the ledger.
    folded: Vec<RepoPath>,
    /// The new files of the rows that have left it.
    moved_out: Vec<RepoPath>,
}

impl Render for Folded {
    fn render(&self, out: &mut Lines) {
        out.line(match (self.folded.len(), self.moved_out.len()) {
            (0, 0) => return out.line("No row needs to move."),
            (0, rows) => format!("Moved {} to {}/.", counted(rows, "row"), ledger::ROW_FOLDER),
            (files, _) => format!("Folded {} into {}.", counted(files, "file"), ledger::PATH),
        });
        out.line(format!("  To commit that: git add :/{}", ledger::FOLDER));
    }
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let checkout = context.checkout()?;
    let answer = if args.into_ledger || !checkout.is_off_default_branch() {
        Folded { folded: ops::fold(&checkout)?, ..Folded::default() }
    } else {
        Folded { moved_out: ops::unfold(&checkout)?, ..Folded::default() }
    };
    Warned::new(&checkout.reopen()?, answer, Vec::new())?.show(context.ui)
}
