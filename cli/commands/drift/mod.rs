//! `forewarn drift`: one agent session's ledger of accepted decisions.

mod change;
mod check;
mod list;
mod steps;

use forewarn_core::{Error, RepoPath, ops};
use forewarn_formats::drift::{DriftError, Session};
use schemars::{JsonSchema, schema_for};
use serde::Serialize;

use self::change::Answer;
use self::steps::Step;
use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::ui::{Lines, Render};

/// Keep a new instruction from silently replacing what a session has settled
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  forewarn drift add --session s1 src/export/ \"Reports are CSV\"
  forewarn drift classify --session s1 D-1 supersession \"Reports are Parquet\"
  forewarn drift replace --session s1 D-1 --touches data-shape --confirmed

Exit status: 0 done, 1 work must wait for the user or `check` found something, 2 an error.")]
pub struct Args {
    /// The agent session; the hooks tell an agent its id [default: the one that runs this]
    #[arg(long, value_name = "ID", global = true)]
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    session: Option<String>,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Init(Init),
    List(list::Args),
    #[command(flatten)]
    Step(Step),
    Check(check::Args),
}

/// Turn the drift guard on, and start a session's ledger
#[derive(clap::Args)]
#[command(after_help = "Example:\n  forewarn drift init \"Add an export button\"")]
struct Init {
    /// The user's first request, to name the session after if the host gives it no id
    request: Option<String>,
}

pub fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    let steps = [
        "drift add",
        "drift propose",
        "drift accept",
        "drift reject",
        "drift classify",
        "drift refine",
        "drift branch",
        "drift replace",
        "drift keep",
        "drift import",
        "drift promote",
    ];
    let mut schemas = vec![
        ("drift init", schema_for!(Started)),
        ("drift list", schema_for!(list::Listing)),
        ("drift check", schema_for!(super::formats::Findings)),
    ];
    schemas.extend(steps.map(|name| (name, schema_for!(Answer))));
    schemas
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let id = args.session.as_deref().or(context.environment.options.session.as_deref());
    match &args.command {
        Command::Init(init) => start(init, id, context),
        Command::List(args) => list::run(args, id, context),
        Command::Check(args) => check::run(args, id, context),
        Command::Step(step) => take(step, id.ok_or_else(no_session)?, context),
    }
}

fn take(step: &Step, id: &str, context: &Context) -> Result<Outcome, Failure> {
    let checkout = context.checkout()?;
    let change = step.take(&Session::new(&checkout, id), &checkout)?;
    for problem in &change.unread {
        context.ui.warn_of(problem);
    }
    let stale = context.ui.while_busy("Looking for stale files", || change.stale_work(&checkout));
    let stale =
        stale.inspect_err(|error| context.ui.warn(format!("stale files are not listed: {error}")));
    let outcome = Outcome::findings_if(change.needs_the_user());
    context.ui.show(&Answer { change, work: stale.unwrap_or_default() })?;
    Ok(outcome)
}

fn start(init: &Init, id: Option<&str>, context: &Context) -> Result<Outcome, Failure> {
    let checkout = context.checkout()?;
    let request = init.request.as_deref().filter(|_| id.is_none());
    let derived = request.map(|request| Session::derived_from(&checkout, request));
    let session = id.map(|id| Session::new(&checkout, id)).or(derived);
    match &session {
        Some(session) => session.start(request)?,
        None => drop(ops::turn_on(&checkout, forewarn_formats::drift::SOURCE)?),
    }
    let (session, file) = session.map(|one| (one.name().to_owned(), one.path())).unzip();
    context.ui.show(&Started { session, file })?;
    Ok(Outcome::Done)
}

#[derive(Serialize, JsonSchema)]
struct Started {
    /// The id to pass as `--session`, if a session was started.
    session: Option<String>,
    file: Option<RepoPath>,
}

impl Render for Started {
    fn render(&self, out: &mut Lines) {
        match self.session.as_ref().zip(self.file.as_ref()) {
            Some((session, file)) => {
                out.line(format!("Pass --session={session}. Its ledger is {file}."));
            }
            None => {
                out.line("The drift guard is on. `forewarn install` gives agents the procedure.");
            }
        }
    }
}

fn no_session() -> Failure {
    Failure::new("no session is named").with_hint(
        "pass --session ID; if the hooks gave you none, `forewarn drift init \"FIRST REQUEST\"` makes one",
    )
}

impl From<DriftError> for Failure {
    fn from(error: DriftError) -> Self {
        let hint = match error {
            DriftError::Engine(error @ (Error::Io { .. } | Error::Locked(_))) => {
                return Self::new(format!("the decision ledger is not being saved: {error}")).with_hint(
                    "tell the user so, and carry the records in your context until it can be written",
                );
            }
            DriftError::Engine(error) => return error.into(),
            DriftError::Recording(error) => return error.into(),
            DriftError::Unknown { .. } | DriftError::WrongStatus { .. } => {
                "`forewarn drift list --all` shows the session's records".to_owned()
            }
            DriftError::Missing(what) => format!("give the {what} in words"),
            DriftError::NoGate(_) => "give the new wording after the other arguments".to_owned(),
            DriftError::AtGate(_) => {
                "get the user's answer first; `forewarn drift list` shows the gate".to_owned()
            }
            DriftError::SameScope(_) => "name a scope that tells the two options apart".to_owned(),
            DriftError::Crowded { .. } => {
                "settle what `forewarn drift check` finds first".to_owned()
            }
            DriftError::Uneditable(_) => {
                "take any comment out of that line, or edit it by hand".to_owned()
            }
            DriftError::NoSuchSession(_) => {
                "`forewarn drift list --all-sessions` shows those here".to_owned()
            }
        };
        Self::new(error).with_hint(hint)
    }
}
