//! The `forewarn` command.

mod commands;
mod context;
mod export;
mod failure;
mod help;
mod mcp;
mod page;
mod records;
mod review;
mod sandbox;
mod setup;
mod ui;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use forewarn_core::Environment;

use crate::commands::Command;
use crate::context::Context;
use crate::failure::Failure;
use crate::ui::Ui;

/// Warn coding agents, before they edit, of the decisions that govern a file
#[derive(Parser)]
#[command(name = "forewarn", version, disable_version_flag = true, arg_required_else_help = true)]
#[command(
    max_term_width = 100,
    after_help = "\
Examples:
  forewarn init && forewarn install
  forewarn decide \"Sessions use JWT, not cookies\" --scope src/auth/
  forewarn reverse JWT \"Sessions use a signed cookie, not JWT\"
  forewarn stale

Exit status: 0 fine, 1 a check found something, 2 an error or \"cannot tell\"."
)]
struct Cli {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true, help_heading = "Global options")]
    directory: Option<PathBuf>,
    /// Print JSON; `forewarn schema` describes it
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    /// Act for an agent, and with --json also print the text to stderr; the MCP server passes on both
    #[arg(long, global = true, hide = true)]
    for_mcp: bool,
    /// Print the version
    #[arg(short = 'V', short_alias = 'v', long, action = clap::ArgAction::Version)]
    version: (),
    #[command(subcommand)]
    command: Command,
}

/// How a command that ran to its end came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Exit status 0.
    Done,
    /// A check found something: exit status 1.
    Findings,
}

impl Outcome {
    pub fn findings_if(found: bool) -> Self {
        if found { Self::Findings } else { Self::Done }
    }
}

fn run(cli: &Cli, mut environment: Environment, ui: Ui) -> Result<Outcome, Failure> {
    if let Some(directory) = &cli.directory {
        let directory = environment.cwd.join(directory);
        if !directory.is_dir() {
            let cause = format!("{} is not a folder", directory.display());
            return Err(Failure::new(cause).with_hint("give -C a folder that exists"));
        }
        environment.cwd = forewarn_core::files::real_path(&directory);
    }
    environment.options.is_agent |= cli.for_mcp;
    cli.command.run(&Context::new(environment, ui))
}

fn main() -> ExitCode {
    if let Some(status) = forewarn_shims::serve_for_launcher() {
        return status;
    }
    let environment = Environment::of_process().with_formats(forewarn_formats::FORMATS);
    commands::completions::answer_the_shell();
    let cli = help::parse();
    let is_in_a_job = environment.var("GITHUB_ACTIONS").is_some();
    let ui = Ui { json: cli.json, with_text: cli.for_mcp, is_in_a_job };
    match run(&cli, environment, ui) {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::Findings) => ExitCode::from(1),
        Err(failure) => {
            ui.fail(&failure);
            ExitCode::from(2)
        }
    }
}
