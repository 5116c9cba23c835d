//! `forewarn journal`: the trail log.

mod history;
mod hook;
mod markers;
mod new;
mod summary;
mod transcripts;
mod verify;

use forewarn_core::{Checkout, RepoPath, View};
use forewarn_formats::journal::{Journal, JournalError, Reading, Report};
use schemars::schema_for;

use super::formats::Findings;
use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;

/// Keep a trail log: an append-only journal with an entry per working session
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  forewarn journal init
  forewarn journal new --slug thumbnail-cache --target src/thumbs/
  forewarn journal history --write
  forewarn journal verify

The log is trail/log.md, .trail/log.md or .trail/audit-trail.md, below TRAIL_ROOT or else the
repository root.")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Init(hook::Init),
    New(Box<new::Args>),
    Summary(summary::Args),
    History(history::Args),
    Learning(markers::Learning),
    Markers(markers::Args),
    Attach(transcripts::Attach),
    Transcripts(transcripts::Args),
    Verify(verify::Args),
    Hook(hook::Args),
}

pub fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    vec![
        ("journal init", schema_for!(hook::Started)),
        ("journal new", schema_for!(new::Answer)),
        ("journal summary", schema_for!(summary::Summary)),
        ("journal history", schema_for!(history::Timeline)),
        ("journal markers", schema_for!(markers::Index)),
        ("journal learning", schema_for!(markers::Lessons)),
        ("journal attach", schema_for!(transcripts::Listing)),
        ("journal hook", schema_for!(crate::setup::git_hook::HookReport)),
        ("journal transcripts", schema_for!(transcripts::Listing)),
        ("journal verify", schema_for!(Findings)),
    ]
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let checkout = checkout(context)?;
    let journal = Journal::of(&checkout);
    match &args.command {
        Command::Verify(args) => return verify::run(args, &checkout, context),
        Command::Hook(args) => return hook::run(args, &checkout, context),
        Command::Init(args) => hook::init(args, &checkout, context),
        Command::New(args) => new::run(args, &journal, context),
        Command::Summary(_) => summary::run(&journal, context),
        Command::History(args) => history::run(args, &journal, context),
        Command::Learning(args) => markers::learning(args, &journal, context),
        Command::Markers(args) => markers::run(args, &journal, context),
        Command::Attach(args) => transcripts::attach(args, &journal, context),
        Command::Transcripts(_) => transcripts::run(&journal, context),
    }?;
    Ok(Outcome::Done)
}

/// The checkout that holds `TRAIL_ROOT`, which may be another than the current one.
fn checkout(context: &Context) -> Result<Checkout, Failure> {
    let environment = &context.environment;
    let Some(folder) = environment.var("TRAIL_ROOT") else { return context.checkout() };
    let here =
        context.checkout().map_or_else(|_| environment.cwd.clone(), |one| one.root().to_owned());
    let folder = forewarn_core::files::real_path(&here.join(folder));
    let environment = environment.clone().with("TRAIL_ROOT", &folder);
    Checkout::discover(&folder, &environment, View::COMMAND).map_err(|error| {
        Failure::new(error).with_hint("set TRAIL_ROOT to a folder of a checkout, or unset it")
    })
}

/// Reads the log, warning of what could not be read.
fn read(journal: &Journal<'_>, context: &Context) -> Result<Reading, Failure> {
    let reading = journal.read()?;
    for problem in &reading.log.problems {
        context.ui.warn_of(problem);
    }
    Ok(reading)
}

/// Reads the log, and with `write` also generates `report` from it.
fn read_for(
    report: Report,
    write: bool,
    journal: &Journal<'_>,
    context: &Context,
) -> Result<(Option<RepoPath>, Reading), Failure> {
    let written = write.then(|| journal.write(report)).transpose()?;
    Ok((written, read(journal, context)?))
}

impl From<JournalError> for Failure {
    fn from(error: JournalError) -> Self {
        let hint = match error {
            JournalError::Engine(error) => return error.into(),
            JournalError::Recording(error) => return error.into(),
            JournalError::NoLog(_) => {
                "run `forewarn journal init`, or set TRAIL_ROOT to the folder above it"
            }
            JournalError::Blank(_) => "give it some text",
            JournalError::NoEntry(_)
            | JournalError::Committed(_)
            | JournalError::HasTranscript(_) => {
                "start an entry with `forewarn journal new --slug SLUG`, then attach the transcript"
            }
            JournalError::NotGenerated(_) => "move that file away, so that nothing in it is lost",
        };
        Self::new(error).with_hint(hint)
    }
}
