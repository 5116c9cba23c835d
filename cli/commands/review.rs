use std::path::PathBuf;

use super::stale::existing_paths;
use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::review::Walk;

/// Settle proposals and flags one by one, with a key each
#[derive(clap::Args)]
#[command(after_help = "\
Each answer is written at once, so Ctrl-C loses none. Commit the ledger afterwards.

Examples:
  forewarn review
  forewarn review --flags src/auth")]
pub struct Args {
    /// Only the flags under these paths
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Only the flags
    #[arg(long)]
    flags: bool,
    /// Only the proposals
    #[arg(long, alias = "proposed", conflicts_with_all = ["flags", "paths"])]
    proposals: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let checkout = context.checkout_with_records()?;
    let within = existing_paths(&checkout, &args.paths)?;
    crate::records::warn_of_problems(&checkout, context.ui)?;
    let mut walk = Walk::start(context.ui)?;
    // Proposals come first, since ratifying one can raise flags.
    if !args.flags && within.is_empty() {
        walk.proposals(&checkout)?;
    }
    if !args.proposals {
        walk.flags(&checkout.reopen()?, within)?;
    }
    walk.finish()?;
    Ok(Outcome::Done)
}
