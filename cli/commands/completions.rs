use std::ffi::OsString;
use std::path::PathBuf;

use clap::CommandFactory;
use clap::builder::PossibleValuesParser;
use clap_complete::env::Shells;
use clap_complete::{ArgValueCandidates, CompleteEnv, CompletionCandidate};
use forewarn_core::{Checkout, Decision, Environment, Status, View, text};

use crate::context::Context;
use crate::failure::Failure;
use crate::{Cli, Outcome};

/// Names the shell, when a shell runs us to ask for candidates.
const VARIABLE: &str = "FOREWARN_COMPLETE";
const HELP_CHARACTERS: usize = 70;

/// Print a script that completes commands, options and decision ids in your shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  echo 'source <(forewarn completions bash)' >> ~/.bashrc
  echo 'source <(forewarn completions zsh)' >> ~/.zshrc
  echo 'forewarn completions fish | source' > ~/.config/fish/completions/forewarn.fish")]
pub struct Args {
    /// The shell to write for
    #[arg(value_parser = PossibleValuesParser::new(Shells::builtins().names()))]
    shell: String,
}

pub fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    Vec::new()
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let shells = Shells::builtins();
    let shell = shells.completer(&args.shell).ok_or_else(|| Failure::new("unknown shell"))?;
    let mut script = Vec::new();
    let name = "forewarn";
    shell.write_registration(VARIABLE, name, name, name, &mut script).map_err(Failure::new)?;
    context.ui.print_document(&text::decode(&script))?;
    Ok(Outcome::Done)
}

/// Prints candidates and exits, if a shell is asking for completions.
pub fn answer_the_shell() {
    CompleteEnv::with_factory(Cli::command).var(VARIABLE).complete();
}

/// Completes an argument that names a decision.
pub fn decision_ids() -> ArgValueCandidates {
    ArgValueCandidates::new(|| candidates().unwrap_or_default())
}

fn candidates() -> Option<Vec<CompletionCandidate>> {
    let words: Vec<OsString> = std::env::args_os().collect();
    let directory = words.iter().skip_while(|word| *word != "-C").nth(1).map(PathBuf::from);
    let environment = Environment::of_process();
    let start = environment.cwd.join(directory.unwrap_or_default());
    let checkout = Checkout::discover(&start, &environment, View::COMMAND).ok()?;

    let typed = |command: &str| words.iter().any(|word| word == command);
    let fits = |decision: &&Decision| match decision.status {
        status if typed("ratify") || typed("reject") => status == Status::Proposed,
        status if typed("reverse") || typed("decide") => status == Status::Active,
        _ => true,
    };
    // bash puts a candidate on the command line unquoted, and ids come from other people.
    let is_plain =
        |decision: &&Decision| text::shell_word(decision.id.as_str()) == decision.id.as_str();
    let decisions = checkout.readable_book().ok()?.decisions.iter().filter(fits).filter(is_plain);
    let candidate = |decision: &Decision| {
        let help = text::clipped(&text::printable(&decision.text), HELP_CHARACTERS).into_owned();
        CompletionCandidate::new(decision.id.as_str()).help(Some(help.into()))
    };
    Some(decisions.map(candidate).collect())
}
