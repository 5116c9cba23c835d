use forewarn_core::format::Answer;
use forewarn_core::ops::Approval;

use super::ratify::{Settled, settle};
use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::records::Warned;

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
}

pub fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    vec![("reject", schemars::schema_for!(Warned<Settled>))]
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    settle(context, &args.reference, Answer::Reject, Approval::OfTheCaller)
}
