//! The commands in `forewarn --help`, grouped by task. clap has one heading for all of them.

use std::fmt::Write;

use clap::error::ErrorKind;
use clap::{Command, CommandFactory, Parser};

use crate::Cli;
use crate::commands::GROUPS;

/// The arguments of this process. Only a call for help pays for laying it out.
pub fn parse() -> Cli {
    Cli::try_parse().unwrap_or_else(|error| match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            grouped(Cli::command()).try_get_matches().err().unwrap_or(error).exit()
        }
        _ => error.exit(),
    })
}

fn grouped(root: Command) -> Command {
    let (heading, literal) = (root.get_styles().get_header(), root.get_styles().get_literal());
    let width = root.get_subcommands().map(|one| one.get_name().len()).max().unwrap_or(0);
    let mut list = String::new();
    for (title, names) in GROUPS {
        write!(list, "\n\n{heading}{title}:{heading:#}").ok();
        let commands = names.iter().filter_map(|name| root.find_subcommand(name));
        for command in commands.filter(|command| !command.is_hide_set()) {
            let (name, about) =
                (command.get_name(), command.get_about().cloned().unwrap_or_default());
            write!(list, "\n  {literal}{name:width$}{literal:#}  {about}").ok();
            for alias in command.get_visible_aliases() {
                write!(list, " [alias: {alias}]").ok();
            }
        }
    }
    root.before_help(list.trim_start().to_owned())
        .override_usage("forewarn [OPTIONS] <COMMAND>")
        .help_template("{about}\n\n{usage-heading} {usage}\n\n{before-help}{all-args}{after-help}")
        .mut_subcommands(|command| command.hide(true))
}
