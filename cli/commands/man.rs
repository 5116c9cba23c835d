use std::path::PathBuf;

use clap::CommandFactory;
use forewarn_core::{Error, text};

use crate::context::Context;
use crate::failure::Failure;
use crate::{Cli, Outcome};

/// Print a man page, or write them all to a folder
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  forewarn man | man -l -
  forewarn man reverse | man -l -
  forewarn man --out ~/.local/share/man/man1")]
pub struct Args {
    /// The command whose page to print [default: the overview]
    command: Vec<String>,
    /// Write one page for each command into DIR
    #[arg(long, value_name = "DIR", conflicts_with = "command")]
    out: Option<PathBuf>,
}

pub fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    Vec::new()
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let mut root = Cli::command().disable_help_subcommand(true);
    if let Some(folder) = &args.out {
        let folder = context.environment.cwd.join(folder);
        let made = std::fs::create_dir_all(&folder);
        let written = made.and_then(|()| clap_mangen::generate_to(root, &folder));
        written.map_err(Error::io("write to", &folder))?;
        return Ok(Outcome::Done);
    }
    root.build();
    let found = args.command.iter().try_fold(&root, |command, name| command.find_subcommand(name));
    let command = found.ok_or_else(|| {
        Failure::new(format!("there is no command `{}`", args.command.join(" ")))
            .with_hint("`forewarn --help` lists them")
    })?;
    let mut page = Vec::new();
    clap_mangen::Man::new(command.clone()).render(&mut page).map_err(Failure::new)?;
    context.ui.print_document(&text::decode(&page))?;
    Ok(Outcome::Done)
}
