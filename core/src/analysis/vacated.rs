//! Scopes that files have moved out of.

use std::collections::BTreeSet;

use super::lint::dead_scopes;
use super::moves::{Moves, exact_entries};
use super::{Check, DeadEntry, Files};
use crate::{Checkout, Decision, Result, Scope, Status};

/// Each decision in force whose files have moved out of its scope, with a scope that has them again.
pub fn vacated_scopes(checkout: &Checkout) -> Result<Vec<(&Decision, Scope)>> {
    let live: Vec<_> = checkout
        .decision_set()?
        .with_status(Status::Active)
        .filter(|one| one.origin.is_none())
        .collect();
    let roots: Vec<_> = live.iter().flat_map(|one| one.scope.roots()).collect();
    let files = Files::tracked_in(checkout)?;
    let moves = Moves::find(checkout, &roots, &files)?;
    let (dead, mut found) = (dead_scopes(checkout, &live, &files)?, Vec::new());
    for decision in live {
        let entries_gone = dead.iter().flat_map(|lint| match &lint.check {
            Check::DeadScope { decision: its, entries, .. } if its == decision => &entries[..],
            _ => &[],
        });
        let mut entries: BTreeSet<String> = decision.scope.entries().map(str::to_owned).collect();
        for DeadEntry { entry, moved_to, .. } in entries_gone.filter(|one| !one.moved_to.is_empty())
        {
            entries.remove(entry);
            entries.extend(moved_to.iter().cloned());
        }
        let covered = Scope::new(&entries);
        let left = decision.at.map(|since| moves.left(&decision.scope, since)).unwrap_or_default();
        let left = left.into_iter().filter(|path| !covered.covers(path)).cloned().collect();
        entries.extend(exact_entries(left, &files));
        entries.extend(moves.exclusions_of(decision, &Scope::new(&entries)));
        if entries != decision.scope.shown().collect() {
            found.push((decision, Scope::new(entries)));
        }
    }
    Ok(found)
}
