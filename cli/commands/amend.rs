use forewarn_core::ops;

use super::retire::{RevisionArgs, revise};
use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;

/// Correct a decision's wording; no file is flagged
#[derive(clap::Args)]
#[command(after_help = "\
The decision keeps its id, its scope and its validations. If the rule itself changes, use
`forewarn reverse`.

Example:
  forewarn amend cookei \"Sessions use a signed cookie\"")]
pub struct Args {
    #[command(flatten)]
    revision: RevisionArgs,
    /// The same rule, in better words
    #[arg(value_name = "TEXT", required = true)]
    words: Vec<String>,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    revise(context, &args.revision, Some(args.words.join(" ")), ops::plan_amendment)
}
