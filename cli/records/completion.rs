//! Decision ids, for a shell that is completing a command.

use std::ffi::OsString;
use std::path::PathBuf;

use clap_complete::{ArgValueCandidates, CompletionCandidate};
use forewarn_core::{Checkout, Decision, Environment, Status, View, text};

const HELP_CHARACTERS: usize = 70;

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
    let decisions =
        checkout.readable_decision_set().ok()?.decisions.iter().filter(fits).filter(is_plain);
    let candidate = |decision: &Decision| {
        let help = text::clipped(&text::printable(&decision.text), HELP_CHARACTERS).into_owned();
        CompletionCandidate::new(decision.id.as_str()).help(Some(help.into()))
    };
    Some(decisions.map(candidate).collect())
}
