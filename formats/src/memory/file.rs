//! Finding an entry in the decision file, and changing its fields.

use std::collections::BTreeSet;

use forewarn_core::{DecisionId, Status};

use super::{MemoryEntry, MemoryError, entries, number_of, records};
use crate::markdown::links::{self, Side};
use crate::markdown::{Document, Edits, Field, first_word, status_of, without_bullet};

/// The decision file, as read under its lock.
pub(super) struct File<'a> {
    pub document: &'a Document<'a>,
    pub entries: Vec<MemoryEntry<'a>>,
    superseded: BTreeSet<DecisionId>,
}

impl<'a> File<'a> {
    pub fn of(document: &'a Document<'a>) -> Self {
        let binding = records(document).decisions.into_iter().filter(|one| one.status.has_bound());
        let superseded = binding.flat_map(|one| one.supersedes).collect();
        Self { document, entries: entries(document), superseded }
    }

    pub fn find(&self, id: &str) -> Result<&MemoryEntry<'a>, MemoryError> {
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

    pub fn with_status(
        &self,
        id: &str,
        allowed: &[Status],
    ) -> Result<&MemoryEntry<'a>, MemoryError> {
        let entry = self.find(id)?;
        let is_superseded = self.superseded.contains(&DecisionId::new(&entry.id));
        let status = if is_superseded { Status::Superseded } else { entry.status() };
        if allowed.contains(&status) {
            return Ok(entry);
        }
        let wanted = allowed.iter().map(|status| status.name()).collect::<Vec<_>>().join(" or ");
        Err(MemoryError::WrongStatus { id: entry.id.clone(), status, wanted })
    }

    pub fn in_force(&self, id: &str) -> Result<&MemoryEntry<'a>, MemoryError> {
        self.with_status(id, &[Status::Active])
    }

    pub fn mark_superseded(
        &self,
        old: &MemoryEntry<'_>,
        new: &MemoryEntry<'_>,
        edits: &mut Edits,
    ) -> Result<(), MemoryError> {
        // In `ACTIVE (supersedes DEC-001)`, the link counts only straight after the first word.
        let (status, line) = old.value("Status").unwrap_or_default();
        for link in links::in_status(&status, line, old.section.body) {
            if link.side == Side::New && !link.is_partial {
                self.add_field(old, "Supersedes", &format!("[{}]", link.name), edits);
            }
        }
        self.set_status(old, &format!("SUPERSEDED by [{}]", new.id), edits)
    }

    /// Replaces the status word alone, so that a remark after it stays.
    pub fn set_status(
        &self,
        entry: &MemoryEntry<'_>,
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
        // "On hold" and "Partly superseded by …" mean nothing without their first word.
        let is_phrase = status_of(&word).is_none() || word.starts_with("part");
        let (range, kept) = if is_phrase {
            (start..start + value.len(), format!(" (was: {value})"))
        } else {
            let word_start = start + value.find(char::is_alphabetic).unwrap_or(0);
            (word_start..word_start + word.len(), String::new())
        };
        edits
            .replace(number, format!("{}{status}{kept}{}", &raw[..range.start], &raw[range.end..]));
        Ok(())
    }

    /// Adds a field below the status, with the same bullet.
    pub fn add_field(&self, entry: &MemoryEntry<'_>, name: &str, value: &str, edits: &mut Edits) {
        let status = entry.value("Status").map(|(_, number)| &self.document.lines[number - 1]);
        let line = status.filter(|line| Field::on(line).is_some());
        let bullet =
            line.map_or("", |line| &line.raw[..line.raw.len() - without_bullet(line.raw).len()]);
        let after = line.map_or(entry.line(), |line| line.number);
        let gap = if line.is_none() && status.is_some() { "\n" } else { "" };
        edits.insert_after(after, format!("{bullet}**{name}:** {value}{gap}"));
    }
}
