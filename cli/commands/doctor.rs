use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::setup::doctor::{Diagnosis, Health};
use crate::setup::site::Site;

/// Check that the hooks, the ledger, the push guard and the fetch really work
///
/// Each installed hook command is given a trial edit in a throwaway repository. Every finding
/// comes with its fix. The exit status is 1 if something is dead.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  forewarn doctor\n  forewarn doctor --json")]
pub struct Args {}

pub fn run(_args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let checkout = Site::project_around(&context.environment)?;
    let diagnosis = context
        .ui
        .while_busy("Checking", || Diagnosis::of(checkout.as_ref(), &context.environment));
    context.ui.show(&diagnosis)?;
    Ok(Outcome::findings_if(diagnosis.count(Health::Dead) > 0))
}
