//! Writing to the decision file.

use std::collections::BTreeSet;

use forewarn_core::format::Tree;
use forewarn_core::{Checkout, DecisionId, RepoPath, Result, Status, files, text};

use super::file::File;
use super::proposal::listed_paths;
use super::{
    MemoryEntry, MemoryError, PATH, Proposal, SESSIONS, entries, entries_by_number, number_of,
    numbering,
};
use crate::markdown::links::{Link, Side};
use crate::markdown::{Document, Edits, create_file, edit_file, inline};
use crate::next_number;

const OPENING: &str = "\
# Decision memory

The decisions that people and agents keep to in this project. `forewarn memory propose` adds one,
and it binds once a person has approved it.

## Quick Reference

<!-- Point to the few decisions that matter most, one a line. -->

## Decisions";

/// Creates the decision file and the sessions folder where they are missing. Returns what is new.
pub fn create(checkout: &Checkout) -> Result<Vec<RepoPath>> {
    let mut created = Vec::new();
    if create_file(&checkout.file(&RepoPath::new(PATH))?, OPENING)? {
        created.push(RepoPath::new(PATH));
    }
    // Git keeps no empty folder.
    let keeper = RepoPath::new(format!("{SESSIONS}/.gitkeep"));
    let _lock = files::Lock::folder(&checkout.file(&keeper.parent())?)?;
    if checkout.tree().list(&keeper.parent())?.is_empty() {
        files::replace(&checkout.file(&keeper)?, b"")?;
        created.push(keeper);
    }
    Ok(created)
}

/// Adds a proposal, under a number that no worktree and no copy of the default branch has.
pub fn propose(checkout: &Checkout, proposal: &Proposal) -> Result<DecisionId, MemoryError> {
    let today = checkout.environment().today();
    // A refusal must not leave a new folder behind.
    proposal.written("", today)?;
    let _numbering = numbering(checkout)?;
    let elsewhere = highest_number_elsewhere(checkout)?;
    edit(checkout, |file, edits| {
        let mut proposal = proposal.clone();
        let replaced = proposal.supersedes.iter().map(|id| file.in_force(id));
        let replaced = replaced.collect::<Result<Vec<_>, _>>()?;
        proposal.supersedes = replaced.iter().map(|old| old.id.clone()).collect();
        if proposal.scope.is_empty() {
            let inherited: BTreeSet<String> = replaced.iter().flat_map(|old| old.paths()).collect();
            proposal.scope.extend(inherited);
        }
        let highest = highest_number(&file.entries).max(elsewhere);
        let id = format!("DEC-{:03}", next_number(highest)?);
        let entry = format!("\n{}", proposal.written(&id, today)?);
        match (file.entries.last(), file.document.lines.last()) {
            (Some(last), _) => edits.insert_after(last.section.last_line(), entry),
            (None, None) => edits.append(format!("{OPENING}\n{entry}")),
            (None, Some(_)) => edits.append(entry),
        }
        Ok(DecisionId::new(id))
    })
}

/// Counts the ids that links name too, so that a deleted entry's number is not given out again.
fn highest_number(entries: &[MemoryEntry<'_>]) -> u32 {
    let linked =
        entries.iter().flat_map(MemoryEntry::links).filter_map(|link| number_of(&link.name));
    entries.iter().map(|entry| entry.number).chain(linked).max().unwrap_or(0)
}

fn highest_number_elsewhere(checkout: &Checkout) -> Result<u32> {
    let known = entries_by_number(checkout.readable_decision_set()?).into_keys();
    let in_worktrees = checkout.repo().worktrees()?.into_iter().filter_map(|worktree| {
        let file = files::inside(&worktree.root, &RepoPath::new(PATH)).ok()?;
        let bytes = files::read(&file).ok()??;
        Some(highest_number(&entries(&Document::parse(&text::decode(&bytes)))))
    });
    Ok(known.chain(in_worktrees).max().unwrap_or(0))
}

/// Makes a proposal binding, and marks what it supersedes.
pub fn approve(checkout: &Checkout, id: &str) -> Result<DecisionId, MemoryError> {
    edit_entry(checkout, id, |file, edits| {
        let entry = file.with_status(id, &[Status::Proposed])?;
        file.set_status(entry, "ACTIVE", edits)?;
        for link in entry.links().iter().filter(|link| link.side == Side::New) {
            let old = file.find(&link.name)?;
            // The old entry may have been marked by hand already.
            let names_it = |link: &_| is_link_to(link, Side::Old, entry);
            if old.status() != Status::Superseded || !old.links().iter().any(names_it) {
                file.mark_superseded(file.in_force(&link.name)?, entry, edits)?;
            }
        }
        Ok(DecisionId::new(&entry.id))
    })
}

fn is_link_to(link: &Link, side: Side, entry: &MemoryEntry<'_>) -> bool {
    link.side == side && number_of(&link.name) == Some(entry.number)
}

/// Makes `new` replace `old`, at once or, if `new` is a proposal, when it is approved.
/// `new` takes over the scope of `old` if it has none. Returns the id of `new`.
pub fn supersede(checkout: &Checkout, old: &str, new: &str) -> Result<DecisionId, MemoryError> {
    edit_entry(checkout, old, |file, edits| {
        let old = file.in_force(old)?;
        let new = file.with_status(new, &[Status::Active, Status::Proposed])?;
        if old.number == new.number {
            return Err(MemoryError::Itself(old.id.clone()));
        }
        if !new.links().iter().any(|link| is_link_to(link, Side::New, old)) {
            file.add_field(new, "Supersedes", &format!("[{}]", old.id), edits);
        }
        if new.field("Scope").is_none() && new.paths().is_empty() && !old.paths().is_empty() {
            file.add_field(new, "Scope", &listed_paths(&old.paths())?, edits);
        }
        if new.status() == Status::Active {
            file.mark_superseded(old, new, edits)?;
        }
        Ok(DecisionId::new(&new.id))
    })
}

/// Ends a decision with no replacement. A proposal becomes rejected instead, so that what it
/// would have superseded stays in force.
pub fn deprecate(checkout: &Checkout, id: &str, reason: &str) -> Result<DecisionId, MemoryError> {
    let reason = inline(reason);
    if reason.is_empty() {
        return Err(MemoryError::Missing(vec!["reason"]));
    }
    edit_entry(checkout, id, |file, edits| {
        let entry = file.with_status(id, &[Status::Active, Status::Proposed])?;
        let status = if entry.status() == Status::Active { "DEPRECATED" } else { "REJECTED" };
        file.set_status(entry, status, edits)?;
        file.add_field(entry, "Reason", &reason, edits);
        Ok(DecisionId::new(&entry.id))
    })
}

/// Refuses before locking, which would create the folder.
fn edit_entry(
    checkout: &Checkout,
    id: &str,
    change: impl FnOnce(&File<'_>, &mut Edits) -> Result<DecisionId, MemoryError>,
) -> Result<DecisionId, MemoryError> {
    let exists = checkout.file(&RepoPath::new(PATH))?.exists();
    if exists { edit(checkout, change) } else { Err(MemoryError::Unknown(id.to_owned())) }
}

fn edit<T>(
    checkout: &Checkout,
    change: impl FnOnce(&File<'_>, &mut Edits) -> Result<T, MemoryError>,
) -> Result<T, MemoryError> {
    edit_file(&checkout.file(&RepoPath::new(PATH))?, |document, edits| {
        change(&File::of(document), edits)
    })
}
