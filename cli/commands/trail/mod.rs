//! `forewarn trail`: decisions in commit trailers.

mod active;
mod check;
mod commit;
mod gate;
mod log;
mod show;
mod swarm;

use forewarn_core::{Checkout, Error};
use schemars::schema_for;

use super::page;
use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::ui::Render;

/// Keep decisions in commit trailers
///
/// With no subcommand, or with `open` or `watch`, it is the same as `forewarn page`.
#[derive(clap::Args)]
#[command(
    visible_alias = "trailers",
    after_help = "\
Examples:
  forewarn trail log
  forewarn trail active --scope billing/money.rs
  forewarn trail check --range origin/main..HEAD"
)]
pub struct Args {
    #[command(flatten)]
    out: page::Out,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    Active(active::Args),
    Log(log::Args),
    Show(show::Args),
    Commit(Box<commit::Args>),
    Check(check::Args),
    Gate(gate::Args),
    Swarm(swarm::Args),
    #[command(flatten)]
    Page(page::Command),
}

pub fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    vec![
        ("trail", schema_for!(page::Written)),
        ("trail active", schema_for!(active::Active)),
        ("trail log", schema_for!(log::Log)),
        ("trail show", schema_for!(show::Shown)),
        ("trail commit", schema_for!(commit::Committed)),
        ("trail check", schema_for!(check::Checked)),
        ("trail gate", schema_for!(crate::setup::git_hook::HookReport)),
        ("trail swarm", schema_for!(crate::records::swarm::Swarm)),
        ("trail open", schema_for!(page::Written)),
        ("trail watch", schema_for!(page::Written)),
    ]
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let out = args.out.file(args.command.is_some())?;
    match &args.command {
        None => page::run_with(out, None, context),
        Some(Command::Active(args)) => active::run(args, context),
        Some(Command::Log(_)) => log::run(context),
        Some(Command::Show(args)) => show::run(args, context),
        Some(Command::Commit(args)) => commit::run(args, context),
        Some(Command::Check(args)) => check::run(args, context),
        Some(Command::Gate(args)) => gate::run(args, context),
        Some(Command::Swarm(_)) => swarm::run(context),
        Some(Command::Page(command)) => page::run_with(None, Some(command), context),
    }
}

const READING: &str = "Reading the commit messages";

/// Shows a list of records. A shallow clone may hide more, so there the list is never the whole
/// answer, and an empty one is no answer at all.
fn show_list(
    list: &impl Render,
    is_empty: bool,
    checkout: &Checkout,
    context: &Context,
) -> Result<Outcome, Failure> {
    let is_shallow = checkout.repo().is_shallow();
    if !(is_shallow && is_empty) {
        context.ui.show(list)?;
    }
    if is_shallow { Err(Error::Shallow.into()) } else { Ok(Outcome::Done) }
}
