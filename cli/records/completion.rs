//! Decision ids and symbols, for a shell that is completing a command.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use clap_complete::engine::ValueCompleter;
use clap_complete::{ArgValueCandidates, ArgValueCompleter, CompletionCandidate, PathCompleter};
use forewarn_core::{Checkout, Decision, Environment, Status, View, text};

const HELP_CHARACTERS: usize = 70;

/// Completes an argument that names a decision.
pub fn decision_ids() -> ArgValueCandidates {
    ArgValueCandidates::new(|| candidates().unwrap_or_default())
}

/// Completes a path, and after a `#` the names that its file defines.
pub fn paths_and_symbols() -> ArgValueCompleter {
    ArgValueCompleter::new(|typed: &OsStr| {
        symbols(typed).unwrap_or_else(|| PathCompleter::any().complete(typed))
    })
}

fn symbols(typed: &OsStr) -> Option<Vec<CompletionCandidate>> {
    let typed = typed.to_str()?;
    let hash = typed.match_indices('#').map(|(at, _)| at).find(|&at| !typed[at..].contains('/'))?;
    let (file, start, checkout) = (&typed[..hash], &typed[hash + 1..], checkout()?);
    let names =
        checkout.definitions(&checkout.path(file.as_ref()).ok()?).into_iter().map(|one| one.name);
    let names: BTreeSet<_> =
        names.filter(|name| name.starts_with(start) && text::shell_word(name) == *name).collect();
    (!names.is_empty()).then(|| {
        names.iter().map(|name| CompletionCandidate::new(format!("{file}#{name}"))).collect()
    })
}

fn checkout() -> Option<Checkout> {
    let directory = std::env::args_os().skip_while(|word| word != "-C").nth(1).map(PathBuf::from);
    let mut environment = Environment::of_process().with_formats(forewarn_formats::FORMATS);
    environment.cwd.extend(directory);
    Checkout::discover(&environment.cwd, &environment, View::COMMAND).ok()
}

fn candidates() -> Option<Vec<CompletionCandidate>> {
    let (words, checkout): (Vec<OsString>, _) = (std::env::args_os().collect(), checkout()?);
    let typed = |command: &str| words.iter().any(|word| word == command);
    let fits = |decision: &&Decision| match decision.status {
        status if typed("ratify") || typed("reject") => status == Status::Proposed,
        status if typed("reverse") || typed("decide") => status == Status::Active,
        _ => true,
    };
    // bash puts a candidate on the command line unquoted, and ids come from other people.
    let is_plain =
        |decision: &&Decision| text::shell_word(decision.id.as_str()) == decision.id.as_str();
    let decisions =
        checkout.readable_decision_set().ok()?.decisions.iter().filter(fits).filter(is_plain);
    let candidate = |decision: &Decision| {
        let help = text::clipped(&text::printable(&decision.text), HELP_CHARACTERS).into_owned();
        CompletionCandidate::new(decision.id.as_str()).help(Some(help.into()))
    };
    Some(decisions.map(candidate).collect())
}
