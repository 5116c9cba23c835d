//! `forewarn drift check`.

use crate::Outcome;
use crate::commands::formats::Findings;
use crate::context::Context;
use crate::failure::Failure;

/// Find two active records in one scope, broken links, repeated ids and broken lines
#[derive(clap::Args)]
#[command(after_help = "Example:\n  forewarn drift check --all-sessions")]
pub struct Args {
    /// Every session of this work tree, as for a person who names none
    #[arg(long)]
    all_sessions: bool,
}

pub fn run(args: &Args, id: Option<&str>, context: &Context) -> Result<Outcome, Failure> {
    let checkout = context.checkout_with_records()?;
    let mut problems = Vec::new();
    for session in super::list::chosen(&checkout, id, args.all_sessions)? {
        problems.extend(session.check()?);
    }
    Findings { problems }.show(context)
}
