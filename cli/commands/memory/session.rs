use std::path::PathBuf;

use forewarn_core::{Checkout, RepoPath};
use forewarn_formats::memory::{self, Level, LoggedAction};
use schemars::JsonSchema;
use serde::Serialize;

use crate::context::{Context, repo_paths};
use crate::failure::Failure;
use crate::ui::{BOLD, DIM, Lines, Render};

/// Start the log of a new task, and print its id
#[derive(clap::Args)]
#[command(after_help = "Example:\n  forewarn memory start --agent codex")]
pub struct Start {
    /// Who does the task
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
}

/// Add an action to a task's log, starting one if none is open
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  forewarn memory log \"Queued the welcome mail\" --confidence confident \\
    --decision DEC-007 --file app/mail/welcome.py")]
pub struct Log {
    /// What was done
    action: String,
    /// A percentage, or certain, confident, probable, uncertain or unclear
    #[arg(long, value_name = "LEVEL")]
    confidence: Option<String>,
    /// An entry that the action followed
    #[arg(long = "decision", value_name = "ID", value_delimiter = ',')]
    #[arg(add = crate::records::decision_ids())]
    decisions: Vec<String>,
    /// A file that it changed
    #[arg(long = "file", value_name = "PATH")]
    files: Vec<PathBuf>,
    /// A log's id or the host's session id; by default, today's one open log
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Who does the task, if this starts a log
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
}

/// End a task's log with what is done, what is open and what comes next
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  forewarn memory handoff --done \"Mail is queued\" --next \"Add retries\""
)]
pub struct Handoff {
    /// What is done
    #[arg(long, value_name = "TEXT")]
    done: String,
    /// What is still open
    #[arg(long, value_name = "TEXT")]
    open: Option<String>,
    /// What comes next
    #[arg(long, value_name = "TEXT")]
    next: Option<String>,
    /// A log's id or the host's session id; by default, today's one open log
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

/// The log that was written to.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "MemorySession")]
pub struct Answer {
    /// Its id, for `--session`.
    session: String,
    file: RepoPath,
}

impl From<RepoPath> for Answer {
    fn from(file: RepoPath) -> Self {
        Self { session: file.name().trim_end_matches(".md").to_owned(), file }
    }
}

impl Render for Answer {
    fn render(&self, out: &mut Lines) {
        out.spans(&[(BOLD, &self.session), (DIM, &format!(" ({})", self.file))]);
    }
}

fn agent(given: Option<&str>, checkout: &Checkout) -> String {
    let person = || checkout.repo().user().filter(|_| !checkout.environment().is_agent());
    given.map(str::to_owned).or_else(|| Some(person()?.name)).unwrap_or_else(|| "agent".to_owned())
}

impl Start {
    pub fn answer(&self, context: &Context) -> Result<Answer, Failure> {
        let checkout = context.checkout()?;
        Ok(memory::start(&checkout, &agent(self.agent.as_deref(), &checkout))?.into())
    }
}

pub fn log(args: &Log, context: &Context) -> Result<Answer, Failure> {
    let checkout = context.checkout()?;
    let level = |text: &String| {
        let hint = "give 0 to 100, or certain, confident, probable, uncertain or unclear";
        Level::named(text)
            .ok_or_else(|| Failure::new(format!("{text} is no confidence level")).with_hint(hint))
    };
    let row = LoggedAction {
        action: args.action.clone(),
        confidence: args.confidence.as_ref().map(level).transpose()?,
        decisions: args.decisions.clone(),
        files: repo_paths(&checkout, &args.files)?,
    };
    let agent = agent(args.agent.as_deref(), &checkout);
    Ok(memory::log(&checkout, args.session.as_deref(), &agent, &row)?.into())
}

pub fn handoff(args: &Handoff, context: &Context) -> Result<Answer, Failure> {
    let (open, next) = (args.open.as_deref(), args.next.as_deref());
    let handoff = memory::Handoff { done: &args.done, open, next };
    Ok(memory::handoff(&context.checkout()?, args.session.as_deref(), handoff)?.into())
}
