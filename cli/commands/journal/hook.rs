//! `forewarn journal init`, and the opt-in commit hook.

use forewarn_core::{Checkout, RepoPath};
use forewarn_formats::journal::Journal;
use schemars::JsonSchema;
use serde::Serialize;

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::records::by_folder;
use crate::setup::git_hook::{HookReport, JOURNAL_GATE};
use crate::ui::{BAD, Lines, Render};

/// Create the log unless there is one, and have the agents' hooks read it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  forewarn journal init --hook")]
pub struct Init {
    /// Also install the commit hook
    #[arg(long)]
    hook: bool,
}

/// Manage the pre-commit hook, which refuses a commit of watched files without the log
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  forewarn journal hook install

The setting `journal_paths` lists the watched files; without it, all are watched.")]
pub struct Args {
    #[arg(value_enum, default_value_t = Action::Status)]
    action: Action,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Action {
    /// Add forewarn to git's pre-commit hook
    Install,
    /// Take it out again
    Uninstall,
    /// Say whether it is there
    Status,
    /// Check the staged files, as the hook does
    Run,
}

#[derive(Serialize, JsonSchema)]
pub struct Started {
    file: RepoPath,
    created: bool,
    hook: Option<HookReport>,
}

pub fn init(args: &Init, checkout: &Checkout, context: &Context) -> Result<(), Failure> {
    let journal = Journal::of(checkout);
    let created = journal.init()?;
    let hook = args.hook.then(|| JOURNAL_GATE.add(checkout)).transpose()?;
    context.ui.show(&Started { file: journal.path().clone(), created, hook })
}

pub fn run(args: &Args, checkout: &Checkout, context: &Context) -> Result<Outcome, Failure> {
    let journal = Journal::of(checkout);
    let report = match args.action {
        Action::Install => {
            journal.read().map_err(Failure::from).and_then(|_| JOURNAL_GATE.add(checkout))
        }
        Action::Uninstall => JOURNAL_GATE.remove(checkout),
        Action::Status => JOURNAL_GATE.check(checkout),
        Action::Run => return check_staged(&journal, context),
    };
    context.ui.show(&report?)?;
    Ok(Outcome::Done)
}

fn check_staged(journal: &Journal<'_>, context: &Context) -> Result<Outcome, Failure> {
    let staged = journal.staged_without_an_entry()?;
    if staged.is_empty() {
        return Ok(Outcome::Done);
    }
    let mut out = Lines::default();
    out.styled(
        BAD,
        format!("This commit changes watched files, and {} is not staged:", journal.path()),
    );
    for line in by_folder(&staged) {
        out.line(format!("  {line}"));
    }
    out.line(
        "Write an entry with `forewarn journal new --slug SLUG`, stage the log, and commit again.",
    );
    context.ui.print_to_stderr(&out);
    Ok(Outcome::Findings)
}

impl Render for Started {
    fn render(&self, out: &mut Lines) {
        out.line(format!("{} {}.", if self.created { "Created" } else { "The log is" }, self.file));
        if let Some(hook) = &self.hook {
            hook.render(out);
        }
        out.line("Run `forewarn install` to give agents the hooks and the instructions.");
    }
}
