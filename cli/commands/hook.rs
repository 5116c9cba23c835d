use std::io::{self, IsTerminal};

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;

/// Answer one hook event, for a shim in any language
///
/// Reads one JSON event on standard input and prints one JSON response. It exits with 0 whatever
/// the event holds. `forewarn schema hook-event` and `forewarn schema hook-response` describe them.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  forewarn hook < event.json")]
pub struct Args {}

pub fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    forewarn_shims::neutral::schemas().into()
}

/// A plain `forewarn hook` is answered before the command line is parsed, and does not come here.
pub fn run(_: &Args, context: &Context) -> Result<Outcome, Failure> {
    if io::stdin().is_terminal() {
        return Err(Failure::new("`forewarn hook` reads an event from a pipe or a file")
            .with_hint("see `forewarn schema hook-event`"));
    }
    std::env::set_current_dir(&context.environment.cwd).map_err(Failure::new)?;
    forewarn_shims::serve_any_host();
    Ok(Outcome::Done)
}
