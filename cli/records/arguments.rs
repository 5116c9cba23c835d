//! The arguments that the recording commands share.

use std::path::Path;

use clap::{Arg, ArgAction, ArgMatches, ValueHint};
use forewarn_core::Scope;

/// What a new decision says besides its text.
#[derive(clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "each is a switch")]
pub struct DecisionArgs {
    /// The reason
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = free_text)]
    pub why: Option<String>,
    #[command(flatten)]
    pub scope: ScopeArgs,
    #[command(flatten)]
    pub forbid: super::ForbidArgs,
    /// Only propose it: it binds nobody until a person runs `forewarn ratify`
    #[arg(long, action = ArgAction::Set, default_value_t = false, hide_default_value = true)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_name = "BOOL", hide_possible_values = true)]
    pub proposed: bool,
    /// Keep it on this machine, out of git
    #[arg(long, action = ArgAction::Set, default_value_t = false, hide_default_value = true)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_name = "BOOL", hide_possible_values = true)]
    pub private: bool,
    /// A decision that it replaces; may be repeated
    #[arg(long, value_name = "REF", add = crate::records::decision_ids())]
    pub supersedes: Vec<String>,
    /// Show what it would cover and flag, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// For an agent: your user has agreed to this
    #[arg(long)]
    pub user_approved: bool,
}

/// Text that may start with a dash. A lone option is refused, lest `--why --private` publish.
pub fn free_text(text: &str) -> Result<String, &'static str> {
    let is_option = text.starts_with("--") && !text.contains(char::is_whitespace);
    if is_option {
        Err("this looks like an option, so the text is missing")
    } else {
        Ok(text.into())
    }
}

/// `--scope`, which takes all that a shell glob expands to and may still come before the text.
#[derive(Default)]
pub struct ScopeArgs {
    /// The values that directly follow a `--scope`.
    paths: Vec<String>,
    /// The values after those, which may be paths or words of the text.
    trailing: Vec<String>,
}

impl ScopeArgs {
    /// The words and the paths. Trailing values are words only while fewer than `needed` are given.
    pub fn sort(&self, words: &[String], needed: usize, cwd: &Path) -> (Vec<String>, Vec<String>) {
        let is_path = |value: &String| {
            let is_spelt_so =
                value.contains(['/', '\\', '#']) || value.starts_with('!') || Scope::is_glob(value);
            words.len() >= needed
                || cwd.join(value).exists()
                || (is_spelt_so && !value.contains(char::is_whitespace))
        };
        let (paths, more_words): (Vec<_>, Vec<_>) =
            self.trailing.iter().cloned().partition(is_path);
        ([words, &more_words].concat(), [&self.paths[..], &paths].concat())
    }
}

impl clap::Args for ScopeArgs {
    fn augment_args(command: clap::Command) -> clap::Command {
        let help = "Files, folders, globs or symbols (FILE#NAME), from the current directory; `!` excludes, and commas separate too";
        let scope = Arg::new("scope").long("scope").value_name("PATH").help(help);
        command.arg(
            scope
                .num_args(1..)
                .action(ArgAction::Append)
                .value_hint(ValueHint::AnyPath)
                .add(super::paths_and_symbols()),
        )
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for ScopeArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut scope = Self::default();
        for mut values in matches.get_occurrences::<String>("scope").into_iter().flatten() {
            scope.paths.extend(values.next().cloned());
            scope.trailing.extend(values.cloned());
        }
        Ok(scope)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
