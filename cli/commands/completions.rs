use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;

/// Not built yet
#[derive(clap::Args)]
pub struct Args {}

pub fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    Vec::new()
}

pub fn run(_args: &Args, _context: &Context) -> Result<Outcome, Failure> {
    Err(Failure::new("`completions` is not built yet"))
}

/// Prints candidates and exits, if a shell is asking for completions.
pub fn answer_the_shell() {}

/// Completes an argument that names a decision.
pub fn decision_ids() -> clap_complete::ArgValueCandidates {
    clap_complete::ArgValueCandidates::new(Vec::new)
}
