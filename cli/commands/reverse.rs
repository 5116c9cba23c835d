use forewarn_core::ops;

use super::decide::{self, Recorded};
use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::records::{DecisionArgs, Paging, Warned};

/// Replace a decision, and flag the files that were written under it
#[derive(clap::Args)]
#[command(
    override_usage = "forewarn reverse [OPTIONS] <REF> [TEXT]...",
    after_help = "\
Without --scope the old scope is kept. Without a text only the scope changes, and only the files
that it adds are flagged. With a pattern, only the files that match it are flagged.

Examples:
  forewarn reverse JWT \"Sessions use a signed cookie, not JWT\" --why \"tokens can be replayed\"
  forewarn reverse moment \"Dates use date-fns\" --forbid moment
  forewarn reverse d_6d0bf686 \"Sessions are kept on the server\" --dry-run
  forewarn reverse d_6d0bf686 --scope src/auth/ src/session/
  forewarn reverse d_41c7e9a2 --keep d_9c2f07b1"
)]
pub struct Args {
    /// The decision in force: its id, or a piece of its text
    #[arg(value_name = "REF", add = crate::records::decision_ids())]
    reference: Option<String>,
    /// The new rule
    #[arg(value_name = "TEXT")]
    words: Vec<String>,
    #[command(flatten)]
    entry: DecisionArgs,
    /// Settle two competing reversals: replace both by one with the text of this other decision
    #[arg(long, value_name = "OTHER", conflicts_with = "words")]
    #[arg(add = crate::records::decision_ids())]
    keep: Option<String>,
    #[command(flatten)]
    paging: Paging,
}

fn answer(args: &Args, context: &Context) -> Result<Warned<Recorded>, Failure> {
    let checkout = context.checkout()?;
    let given: Vec<String> = args.reference.iter().chain(&args.words).cloned().collect();
    let (words, paths) = args.entry.scope.sort(&given, 2, &context.environment.cwd);
    let (reference, words) = words.split_first().ok_or_else(|| {
        Failure::new("no decision is named")
            .with_hint("run `forewarn reverse REF TEXT`; `forewarn list` shows the ids")
    })?;
    // Without a new text, that of the last of these is kept.
    let replaced = args.entry.supersedes.iter().chain([reference]).chain(&args.keep);
    let replaced: Vec<String> = replaced.cloned().collect();
    let scope = ops::scope_from(&checkout, &paths)?;
    let draft = decide::draft(&checkout, &args.entry, words, scope, &replaced)?;
    let mut recorded = decide::record(&checkout, &draft, args.entry.dry_run)?;
    recorded.answer.keep_page(&args.paging);
    Ok(recorded)
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    context.ui.while_busy("Reading the history", || answer(args, context))?.show(context.ui)
}
