//! Writing to the decision file.

use std::collections::BTreeSet;

use super::proposal::listed_paths;
use super::{MemoryError, Proposal, SESSIONS};
use crate::files::{self, Lock};
use crate::sources::markdown::links::{Link, Side};
use crate::sources::markdown::{
    Document, Edits, Field, edit_file, first_word, inline, without_bullet,
};
use crate::sources::memory::{Entry, PATH, entries, number_of, records};
use crate::{Checkout, DecisionId, RepoPath, Result, Source, Status, text};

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
    edit_file(&checkout.file(&RepoPath::new(PATH))?, |document, edits| {
        if document.lines.is_empty() {
            edits.append(OPENING);
            created.push(RepoPath::new(PATH));
        }
        Result::<()>::Ok(())
    })?;
    if !checkout.file(&RepoPath::new(SESSIONS))?.exists() {
        // Git keeps no empty folder.
        let keeper = RepoPath::new(format!("{SESSIONS}/.gitkeep"));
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
    let _numbering = Lock::folder(checkout.repo().common_dir())?;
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
        let id = format!("DEC-{:03}", u64::from(highest) + 1);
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
fn highest_number(entries: &[Entry<'_>]) -> u32 {
    let linked = entries.iter().flat_map(Entry::links).filter_map(|link| number_of(&link.name));
    entries.iter().map(|entry| entry.number).chain(linked).max().unwrap_or(0)
}

fn highest_number_elsewhere(checkout: &Checkout) -> Result<u32> {
    let known = checkout.readable_book()?.decisions.iter();
    let known = known.filter(|decision| decision.source == Source::DecisionMemory);
    let known = known.filter_map(|decision| number_of(decision.id.as_str()));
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
        let entry = file.with_status(id, &[Status::Proposed], "proposed")?;
        file.set_status(entry, "ACTIVE", edits)?;
        let links = entry.links().into_iter();
        for link in links.filter(|link| link.side == Side::New && !link.is_partial) {
            let old = file.find(&link.name)?;
            // The old entry may have been marked by hand already.
            let names_it = |link: &_| is_link_to(link, Side::Old, entry);
            if old.status() != Status::Superseded || !old.links().iter().any(names_it) {
                let old = file.in_force(&link.name)?;
                file.set_status(old, &format!("SUPERSEDED by [{}]", entry.id), edits)?;
            }
        }
        Ok(DecisionId::new(&entry.id))
    })
}

fn is_link_to(link: &Link, side: Side, entry: &Entry<'_>) -> bool {
    link.side == side && !link.is_partial && number_of(&link.name) == Some(entry.number)
}

/// Makes `new` replace `old`, at once or, if `new` is a proposal, when it is approved.
/// `new` takes over the scope of `old` if it has none. Returns the id of `new`.
pub fn supersede(checkout: &Checkout, old: &str, new: &str) -> Result<DecisionId, MemoryError> {
    edit_entry(checkout, old, |file, edits| {
        let old = file.in_force(old)?;
        let new =
            file.with_status(new, &[Status::Active, Status::Proposed], "active or proposed")?;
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
            file.set_status(old, &format!("SUPERSEDED by [{}]", new.id), edits)?;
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
        let entry =
            file.with_status(id, &[Status::Active, Status::Proposed], "active or proposed")?;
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
        let binding = records(document).decisions.into_iter().filter(|one| one.status.has_bound());
        let superseded = binding.flat_map(|one| one.supersedes).collect();
        change(&File { document, entries: entries(document), superseded }, edits)
    })
}

/// The decision file, as read under its lock.
struct File<'a> {
    document: &'a Document<'a>,
    entries: Vec<Entry<'a>>,
    superseded: BTreeSet<DecisionId>,
}

impl<'a> File<'a> {
    fn find(&self, id: &str) -> Result<&Entry<'a>, MemoryError> {
        let number = number_of(id);
        let mut found = self.entries.iter().filter(|entry| Some(entry.number) == number);
        match (found.next(), found.next()) {
            (None, _) => Err(MemoryError::Unknown(id.to_owned())),
            (Some(entry), None) => Ok(entry),
            (Some(one), Some(other)) => Err(MemoryError::Repeated {
                id: one.id.clone(),
                first: one.line(),
                second: other.line(),
            }),
        }
    }

    fn with_status(
        &self,
        id: &str,
        allowed: &[Status],
        wanted: &'static str,
    ) -> Result<&Entry<'a>, MemoryError> {
        let entry = self.find(id)?;
        let is_superseded = self.superseded.contains(&DecisionId::new(&entry.id));
        let status = if is_superseded { Status::Superseded } else { entry.status() };
        if allowed.contains(&status) {
            return Ok(entry);
        }
        Err(MemoryError::WrongStatus { id: entry.id.clone(), status, wanted })
    }

    fn in_force(&self, id: &str) -> Result<&Entry<'a>, MemoryError> {
        self.with_status(id, &[Status::Active], "active")
    }

    /// Replaces the status word alone, so that a remark after it stays.
    fn set_status(
        &self,
        entry: &Entry<'_>,
        status: &str,
        edits: &mut Edits,
    ) -> Result<(), MemoryError> {
        let Some((value, number)) = entry.value("Status") else {
            self.add_field(entry, "Status", status, edits);
            return Ok(());
        };
        let raw = self.document.lines[number - 1].raw;
        let word = first_word(&value);
        let named_at = raw.to_ascii_lowercase().find("status").unwrap_or(0);
        let start =
            raw[named_at..].find(&value).map(|at| named_at + at).or_else(|| raw.find(&value));
        let start =
            start.filter(|_| !value.starts_with("~~")).ok_or(MemoryError::Tangled(number))?;
        let word_start = start + value.find(char::is_alphabetic).unwrap_or(0);
        // "On hold" and "Partly superseded by …" mean nothing without their first word.
        let is_phrase = ["on", "partly", "partially"].contains(&word.as_str());
        let kept = if is_phrase { format!(" (was: {value})") } else { String::new() };
        let range = if is_phrase {
            start..start + value.len()
        } else {
            word_start..word_start + word.len()
        };
        edits
            .replace(number, format!("{}{status}{kept}{}", &raw[..range.start], &raw[range.end..]));
        Ok(())
    }

    /// Adds a field below the status, with the same bullet.
    fn add_field(&self, entry: &Entry<'_>, name: &str, value: &str, edits: &mut Edits) {
        let status = entry.value("Status").map(|(_, number)| &self.document.lines[number - 1]);
        let line = status.filter(|line| Field::on(line).is_some());
        let bullet =
            line.map_or("", |line| &line.raw[..line.raw.len() - without_bullet(line.raw).len()]);
        let after = line.map_or(entry.line(), |line| line.number);
        let gap = if line.is_none() && status.is_some() { "\n" } else { "" };
        edits.insert_after(after, format!("{bullet}**{name}:** {value}{gap}"));
    }
}
