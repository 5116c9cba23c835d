use std::path::{Path, PathBuf};

use clap::CommandFactory;
use clap_mangen::Man;
use forewarn_core::text;

use crate::context::Context;
use crate::failure::Failure;
use crate::{Cli, Outcome, export};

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

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    if let Some(folder) = &args.out {
        write_all(&root, folder, context)?;
        return Ok(Outcome::Done);
    }
    let found = args.command.iter().try_fold(&root, |command, name| command.find_subcommand(name));
    let command = found.ok_or_else(|| {
        Failure::new(format!("there is no command `{}`", args.command.join(" ")))
            .with_hint("`forewarn --help` lists them")
    })?;
    context.ui.print_document(&text::decode(&page(command)?))?;
    Ok(Outcome::Done)
}

fn page(command: &clap::Command) -> Result<Vec<u8>, Failure> {
    let mut page = Vec::new();
    Man::new(command.clone()).render(&mut page).map_err(Failure::new)?;
    Ok(page)
}

/// Writes the pages of `command` and of all the commands below it.
fn write_all(command: &clap::Command, folder: &Path, context: &Context) -> Result<(), Failure> {
    let file = folder.join(Man::new(command.clone()).get_filename());
    export::write(context, &file, &page(command)?)?;
    let mut below = command.get_subcommands().filter(|one| !one.is_hide_set());
    below.try_for_each(|one| write_all(one, folder, context))
}
