use forewarn_core::format::Answer;
use forewarn_core::ops::Approval;

use super::ratify::settle;
use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;

/// Turn down a proposed decision or goal
#[derive(clap::Args)]
#[command(after_help = "\
The record stays where it is, in any source, marked as rejected.

Example:
  forewarn reject d_6d0bf686")]
pub struct Args {
    /// The proposal: its id, or a piece of a decision's text
    #[arg(value_name = "ID", add = crate::records::decision_ids())]
    reference: String,
    /// For an agent: your user has turned this proposal down
    #[arg(long)]
    user_approved: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    settle(context, &args.reference, Answer::Reject, Approval::relayed_if(args.user_approved))
}
