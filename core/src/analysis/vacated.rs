//! Scopes that files have moved out of.

use std::collections::BTreeSet;

use super::lint::dead_scopes;
use super::moves::Moves;
use super::{Check, DeadEntry, Files};
use crate::{Checkout, Decision, RepoPath, Result, Scope, Status};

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
        let mut entries: BTreeSet<String> = decision.scope.shown().collect();
        for DeadEntry { entry, moved_to, .. } in entries_gone.filter(|one| !one.moved_to.is_empty())
        {
            entries.remove(entry);
            entries.extend(moved_to.iter().cloned());
        }
        let covered = Scope::new(&entries);
        let left =
            decision.at.map(|since| moves.left(&decision.scope, since, &files)).unwrap_or_default();
        let left =
            Files::new(left.into_iter().filter(|path| !covered.covers(path)).cloned().collect());
        // A folder stands for its files only if no other file would come under the rule.
        let holds_only_these = |folder: &RepoPath| {
            let count = left.below(folder.as_str()).len();
            !folder.as_str().is_empty() && count > 1 && count == files.below(folder.as_str()).len()
        };
        for path in left.all() {
            let folder = path.parent().and_parents().take_while(holds_only_these).last();
            entries.insert(
                folder
                    .map_or_else(|| Scope::entry_for(path.as_str()), |folder| format!("{folder}/")),
            );
        }
        if entries != decision.scope.shown().collect() {
            found.push((decision, Scope::new(entries)));
        }
    }
    Ok(found)
}
