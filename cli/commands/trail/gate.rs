use std::fmt::Display;
use std::path::{Path, PathBuf};

use forewarn_core::settings::Gate;
use forewarn_core::{Checkout, Error, files, text};

use super::check::sentence;
use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::setup::git_hook::TRAIL_GATE;

const MODE_VARIABLE: &str = "ANU_TRAIL_GATE_MODE";

/// Check each commit as it is made, from git's commit-msg hook
///
/// The gate only warns, unless the setting `trail_gate` or the variable `ANU_TRAIL_GATE_MODE` is
/// `reject`.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  forewarn trail gate install")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Add the gate to the commit-msg hook, beside what is already there
    #[command(after_help = "Example:\n  forewarn trail gate install")]
    Install,
    /// Take the gate out of the commit-msg hook
    #[command(visible_alias = "remove", after_help = "Example:\n  forewarn trail gate uninstall")]
    Uninstall,
    /// Say whether the commit-msg hook runs the gate
    #[command(after_help = "Example:\n  forewarn trail gate status")]
    Status,
    /// Judge a message and the staged paths, as the hook does
    #[command(after_help = "Example:\n  forewarn trail gate run .git/COMMIT_EDITMSG")]
    Run {
        /// The file that holds the message
        file: PathBuf,
    },
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let report = match &args.command {
        Command::Install => TRAIL_GATE.add(&context.checkout()?)?,
        Command::Uninstall => TRAIL_GATE.remove(&context.checkout()?)?,
        Command::Status => TRAIL_GATE.check(&context.checkout()?)?,
        Command::Run { file } => {
            return Ok(judge_or_pass(file, context));
        }
    };
    context.ui.show(&report)?;
    Ok(Outcome::Done)
}

/// A failure of the gate itself never stops a commit.
fn judge_or_pass(file: &Path, context: &Context) -> Outcome {
    let ui = context.ui;
    let excuse =
        move |cause: &dyn Display| ui.warn(format!("forewarn's gate did not run: {cause}"));
    #[expect(
        clippy::exit,
        reason = "a release build aborts on panic, which git takes as a refusal"
    )]
    std::panic::set_hook(Box::new(move |panic| {
        excuse(panic);
        std::process::exit(0);
    }));
    judge(file, context).unwrap_or_else(|failure| {
        excuse(&failure.cause);
        Outcome::Done
    })
}

fn judge(file: &Path, context: &Context) -> Result<Outcome, Failure> {
    let (checkout, ui) = (context.checkout()?, context.ui);
    let file = context.environment.cwd.join(file);
    let missing = || Failure::new(format!("{} is not a file", file.display()));
    let findings = checkout.gate_message_file(&files::read(&file)?.ok_or_else(missing)?)?;
    if checkout.repo().is_shallow() {
        ui.warn(format!("{}; older records may govern this commit", Error::Shallow));
    }
    let sentences = findings.iter().map(sentence);
    if findings.is_empty() || mode(&checkout, context) == Gate::Flag {
        sentences.for_each(|sentence| ui.warn(sentence));
        return Ok(Outcome::Done);
    }
    let kept = file.to_string_lossy();
    let hint =
        format!("your message is kept: `git commit --edit --file {}`", text::shell_word(&kept));
    let refusal = Failure::new("forewarn's gate stopped this commit");
    ui.fail(&refusal.with_details(sentences).with_hint(hint));
    Ok(Outcome::Findings)
}

pub(super) fn mode(checkout: &Checkout, context: &Context) -> Gate {
    match context.environment.var(MODE_VARIABLE).map(|mode| mode.trim().to_lowercase()).as_deref() {
        Some("reject") => Gate::Reject,
        Some("flag") => Gate::Flag,
        other => {
            if let Some(other) = other {
                context.ui.warn(format!("{MODE_VARIABLE}={other} is ignored; use flag or reject"));
            }
            checkout.settings().trail_gate
        }
    }
}
