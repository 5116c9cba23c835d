use forewarn_formats::memory::{CATEGORIES, MemoryError};

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::records::Warned;

mod archive;
mod check;
mod confidence;
mod init;
mod propose;
mod session;
mod settle;
mod triggers;

/// Keep numbered decisions and session logs in Markdown, under docs/
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  forewarn memory init
  forewarn memory propose --from-block reply.txt --scope app/mail/ --supersedes DEC-002
  forewarn memory approve DEC-007
  forewarn memory log \"Queued the welcome mail\" --confidence 85 --decision DEC-007")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Init(init::Args),
    Propose(propose::Args),
    Approve(settle::Approve),
    Supersede(settle::Supersede),
    Deprecate(settle::Deprecate),
    /// Look for faults in the entries, and for citations that no longer hold
    #[command(after_help = "Example:\n  forewarn memory check")]
    Check,
    Confidence(confidence::Args),
    Triggers(triggers::Args),
    Start(session::Start),
    Log(session::Log),
    Handoff(session::Handoff),
    Recap(archive::Recap),
    Rollup(archive::Rollup),
    Prune(archive::Prune),
}

pub fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    use schemars::schema_for;
    vec![
        ("memory init", schema_for!(init::Answer)),
        ("memory propose", schema_for!(Warned<settle::Answer>)),
        ("memory approve", schema_for!(Warned<settle::Answer>)),
        ("memory supersede", schema_for!(Warned<settle::Answer>)),
        ("memory deprecate", schema_for!(Warned<settle::Answer>)),
        ("memory check", schema_for!(super::formats::Findings)),
        ("memory confidence", schema_for!(forewarn_formats::memory::Confidence)),
        ("memory triggers", schema_for!(triggers::Answer)),
        ("memory start", schema_for!(session::Answer)),
        ("memory log", schema_for!(session::Answer)),
        ("memory handoff", schema_for!(session::Answer)),
        ("memory recap", schema_for!(archive::Merges)),
        ("memory rollup", schema_for!(archive::Merges)),
        ("memory prune", schema_for!(archive::Pruning)),
    ]
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let ui = context.ui;
    match &args.command {
        Command::Check => return check::run(context),
        Command::Triggers(args) => return triggers::run(args, context),
        Command::Init(args) => ui.show(&init::answer(args, context)?),
        Command::Propose(args) => return propose::answer(args, context)?.show(ui),
        Command::Approve(args) => return args.answer(context)?.show(ui),
        Command::Supersede(args) => return args.answer(context)?.show(ui),
        Command::Deprecate(args) => return args.answer(context)?.show(ui),
        Command::Confidence(args) => ui.show(&args.answer()),
        Command::Start(args) => ui.show(&args.answer(context)?),
        Command::Log(args) => ui.show(&session::log(args, context)?),
        Command::Handoff(args) => ui.show(&session::handoff(args, context)?),
        Command::Recap(args) => ui.show(&args.answer(context)?),
        Command::Rollup(args) => ui.show(&args.answer(context)?),
        Command::Prune(args) => ui.show(&args.answer(context)?),
    }
    .map(|()| Outcome::Done)
}

impl From<MemoryError> for Failure {
    fn from(error: MemoryError) -> Self {
        let cause = Self::new(&error);
        cause.with_hint(match error {
            MemoryError::Engine(error) => return error.into(),
            MemoryError::Unknown(_) | MemoryError::WrongStatus { .. } => {
                "see the entries and their statuses with `forewarn list --all`".into()
            }
            MemoryError::Repeated { .. } => "renumber one of them, with the links to it".into(),
            MemoryError::Itself(_) => "name the old entry, then the new one".into(),
            MemoryError::Tangled(_) => "write it as `**Status:** WORD`, then try again".into(),
            MemoryError::Missing(names) => {
                let options = names.iter().map(|name| match *name {
                    "title" | "action" => name.to_uppercase(),
                    name => format!("--{name}"),
                });
                format!("give {}", options.collect::<Vec<_>>().join(", "))
            }
            MemoryError::Category(_) => format!("use one of {}", CATEGORIES.join(", ")),
            MemoryError::Blocks(_) => "give one block at a time".into(),
            MemoryError::Path(_) => "name the folder, or use a shorter glob".into(),
            MemoryError::SeveralSessions(_) => "name yours with --session".into(),
            MemoryError::UnknownSession(_) | MemoryError::NoOpenSession => {
                "name a log in docs/sessions with --session, or run `forewarn memory start`".into()
            }
            MemoryError::HandedOff(_) => {
                "start a log for the new task with `forewarn memory start`".into()
            }
            MemoryError::OpenBlock { .. } => {
                "put its `<!-- end … -->` line back, from git if need be".into()
            }
        })
    }
}
