//! When a file is flagged.

mod caches;
mod clones;
mod damage;
mod histories;
mod joining;
mod oracle;
mod ordinary_git;
mod random_teams;
mod rewrites;
mod row_history;
mod scopes;
mod worked_cases;

use forewarn_core::ledger::PATH as LEDGER;
use forewarn_core::ops::Draft;
use forewarn_core::staleness::{Report, Selection};
use forewarn_core::{Checkout, View};

use crate::support::*;

/// The error that `stale` ends in, and its next step.
#[track_caller]
fn refusal(repo: &TestRepo) -> String {
    let checkout = Checkout::discover(&repo.root, &repo.environment(), View::COMMAND);
    let error = checkout.and_then(|one| one.stale(&Selection::default())).unwrap_err();
    format!("{error}; {}", error.next_step())
}

/// What `stale --changed BASE` finds.
#[track_caller]
fn changed(repo: &TestRepo, base: &str) -> Report {
    let checkout = repo.checkout();
    let changed_since = Some(checkout.repo().resolve(base).unwrap());
    checkout.stale(&Selection { changed_since, ..Selection::default() }).unwrap()
}
