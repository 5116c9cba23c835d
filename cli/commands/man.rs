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
    Err(Failure::new("`man` is not built yet"))
}
