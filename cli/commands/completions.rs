use clap::CommandFactory;
use clap::builder::PossibleValuesParser;
use clap_complete::CompleteEnv;
use clap_complete::env::Shells;
use forewarn_core::text;

use crate::context::Context;
use crate::failure::Failure;
use crate::{Cli, Outcome};

/// Names the shell, when a shell runs us to ask for candidates.
const VARIABLE: &str = "FOREWARN_COMPLETE";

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
