//! `forewarn journal verify`.

use forewarn_core::Checkout;
use forewarn_formats::journal::Journal;

use crate::Outcome;
use crate::commands::formats::Findings;
use crate::context::Context;
use crate::failure::Failure;

/// List every fault of the log, its transcripts and its generated files
#[derive(clap::Args)]
#[command(after_help = "Example:\n  forewarn journal verify --against origin/main")]
pub struct Args {
    /// The entries that must be unchanged are those of the merge base with REV [default: HEAD]
    #[arg(long, value_name = "REV")]
    against: Option<String>,
}

pub fn run(args: &Args, checkout: &Checkout, context: &Context) -> Result<Outcome, Failure> {
    let mut base = checkout.tip();
    if let Some(revision) = &args.against {
        let other = checkout.repo().resolve(revision)?;
        let common = base.map(|tip| checkout.repo().merge_base(tip, other)).transpose()?;
        base = common.flatten().or(Some(other));
    }
    Findings { problems: Journal::of(checkout).verify(base)? }.show(context)
}
