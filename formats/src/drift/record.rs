//! One line of a drift ledger: `D-<n> | scope | chosen approach | acceptance`.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use forewarn_core::Status;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::subject::unquoted;
use crate::markdown::{after_words, cells, first_word, split_digits, unmarked, without_bullet};

/// Cells of the form `name: text`. Their text is never searched for marks.
const NOTES: [&str; 8] =
    ["at", "criterion", "assumption", "changes", "stays", "reviewed", "imported", "promoted"];

/// Names a record within its file, as `D-3`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(into = "String", try_from = "String")]
#[schemars(with = "String")]
pub struct RecordId(pub(crate) u32);

impl RecordId {
    /// The id across files, `<session>/D-3`.
    pub(crate) fn in_session(self, session: &str) -> String {
        format!("{session}/{self}")
    }

    /// The id that `text` starts with, and the rest.
    fn leading(text: &str) -> Option<(Self, &str)> {
        let dashes = ['-', '\u{2010}', '\u{2011}', '\u{2013}'];
        let number = text.strip_prefix(['D', 'd'])?.strip_prefix(dashes)?;
        let (digits, rest) = split_digits(number);
        let id = Self(digits.parse().ok()?);
        (!rest.starts_with(char::is_alphanumeric)).then_some((id, rest))
    }

    /// The id that a line opens with, behind any bullet, checkbox, pipe, emoji or emphasis.
    pub(super) fn opening(line: &str) -> Option<Self> {
        Self::leading(undecorated(line)).map(|(id, _)| id)
    }

    /// An id that stands anywhere in the first of three or more cells, as in `Decision D-4 | a | b`.
    pub(super) fn misplaced(line: &str) -> Option<Self> {
        let cells = cells(line);
        let mut words = cells.first().filter(|_| cells.len() >= 3)?.split_whitespace().take(3);
        words.find_map(Self::opening)
    }

    /// The ids that `text` starts with, as in `: D-1, D-2 and D-4`.
    fn list(mut text: &str) -> Vec<Self> {
        let mut ids = Vec::new();
        while let Some((id, rest)) =
            Self::leading(text.trim_start_matches(|c: char| !c.is_alphanumeric()))
        {
            ids.push(id);
            text = after_words(rest, "and").unwrap_or(rest);
        }
        ids
    }
}

impl FromStr for RecordId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match Self::leading(text.trim()) {
            Some((id, "")) => Ok(id),
            _ => Err(format!("\"{text}\" is not a record id such as D-3")),
        }
    }
}

impl TryFrom<String> for RecordId {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<RecordId> for String {
    fn from(id: RecordId) -> Self {
        id.to_string()
    }
}

impl fmt::Display for RecordId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&format!("D-{}", self.0))
    }
}

/// One decision of a session.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Record {
    /// Its id within the session.
    pub id: RecordId,
    /// The subject decided. The parts that name paths govern those files.
    pub scope: String,
    /// The decision.
    pub approach: String,
    /// The fourth cell, as written.
    pub acceptance: String,
    /// Whether it binds.
    pub status: Status,
    /// The records that it replaces.
    pub supersedes: Vec<RecordId>,
    /// The records that replace it.
    pub superseded_by: Vec<RecordId>,
    /// Further cells, such as `at` and `assumption`.
    pub notes: BTreeMap<String, String>,
    /// Its line, counted from 1.
    pub line: usize,
}

impl Record {
    pub(crate) fn new(id: RecordId, scope: &str, approach: &str, acceptance: &str) -> Self {
        let status = match first_word(acceptance).as_str() {
            "proposed" | "pending" | "suggested" | "tentative" | "tbd" | "unaccepted"
            | "unapproved" | "unconfirmed" | "undecided" => Status::Proposed,
            "rejected" | "declined" | "withdrawn" | "refused" | "denied" => Status::Rejected,
            "no" if unmarked(acceptance).len() <= "no.".len() => Status::Rejected,
            _ if after_denial(acceptance).is_some() => Status::Proposed,
            _ => Status::Active,
        };
        Self {
            id,
            scope: scope.to_owned(),
            approach: approach.to_owned(),
            acceptance: acceptance.to_owned(),
            status,
            supersedes: Vec::new(),
            superseded_by: Vec::new(),
            notes: BTreeMap::new(),
            line: 0,
        }
    }

    /// Reads a line that opens with an id, or says what it lacks.
    pub(crate) fn parse(line: &str) -> Result<Self, &'static str> {
        let row = without_bullet(line);
        let id = RecordId::opening(row).ok_or("it does not start with an id")?;
        let is_struck = row.split(['D', 'd']).next().is_some_and(|start| start.contains("~~"));
        let cells = if is_struck { cells(&row.replace("~~", "")) } else { cells(row) };
        let [first, scope, approach, rest @ ..] = cells.as_slice() else {
            return Err("it has fewer than three cells");
        };
        if undecorated(first).parse() != Ok(id) {
            return Err("its first cell holds more than the id");
        }
        if approach.is_empty() {
            return Err("its chosen approach is empty");
        }
        let mut record = Self::new(id, scope, approach, rest.first().map_or("", String::as_str));
        for cell in rest {
            record.read_marks(cell);
        }
        if is_struck {
            record.status = Status::Superseded;
        }
        Ok(record)
    }

    /// Reads one cell after the approach, or one indented line below the record.
    pub(super) fn read_marks(&mut self, text: &str) {
        if let Some((name, value)) = text.split_once(':')
            && let Some(name) = NOTES.iter().find(|note| unmarked(name).eq_ignore_ascii_case(note))
        {
            self.notes.insert((*name).to_owned(), value.trim().to_owned());
            return;
        }
        let text = text.to_ascii_lowercase().replace("superced", "supersed");
        for (start, word) in text.match_indices("supersede") {
            let rest = &text[start + word.len()..];
            if let Some(rest) = rest.strip_prefix('s') {
                self.supersedes.extend(RecordId::list(rest));
            } else if let Some(rest) = rest.strip_prefix('d') {
                let successors = RecordId::list(after_words(rest, "by").unwrap_or(rest));
                // In "until the cache is superseded", the word is part of a sentence.
                let starts_a_clause = !text[..start].trim_end().ends_with(char::is_alphanumeric);
                if starts_a_clause || !successors.is_empty() {
                    self.status = Status::Superseded;
                    self.superseded_by.extend(successors);
                }
            }
        }
    }

    /// Whether it is in force.
    pub fn is_active(&self) -> bool {
        self.status == Status::Active
    }

    pub(crate) fn has_scope(&self, scope: &str) -> bool {
        scope_key(&self.scope) == scope_key(scope)
    }

    pub(crate) fn has_approach(&self, approach: &str) -> bool {
        let key = |text: &str| folded(text.trim_end_matches(['.', ' ']));
        key(&self.approach) == key(approach)
    }

    /// The id that it was given in the shared ledger.
    pub fn promoted_as(&self) -> Option<&str> {
        self.notes.get("promoted").map(String::as_str)
    }
}

/// What follows opening words such as "not accepted yet" or "awaiting the user's approval".
///
/// The cell may hold a criterion instead, as in "bad input is not accepted", so any word that is
/// not about the user's answer means that there is no denial.
pub(super) fn after_denial(acceptance: &str) -> Option<&str> {
    const DENIALS: &str = "not no never t awaiting awaits waiting needs pending to";
    const ANSWERS: &str = "accepted acceptance approved approval confirmed confirmation agreed yet";
    const FILLERS: &str = "the user s by for it is isn was wasn has hasn been be still";
    let (mut rest, mut end) = (acceptance, None);
    let (mut is_denied, mut names_the_answer) = (false, false);
    loop {
        let start = rest.trim_start_matches([' ', '*', '_', '`', '\'', '’', ':', '-']);
        rest = start.trim_start_matches(char::is_alphabetic);
        let word = &start[..start.len() - rest.len()];
        let is_in = |list: &str| list.split(' ').any(|one| one.eq_ignore_ascii_case(word));
        if is_in(DENIALS) || is_in(ANSWERS) {
            // In "accepted: no regressions", the denial belongs to what follows.
            let is_last = !rest.trim_start().starts_with(char::is_alphanumeric);
            is_denied |= is_in(DENIALS) && (!names_the_answer || is_last);
            names_the_answer |= is_in(ANSWERS);
            end = Some(rest);
        } else if !is_in(FILLERS) {
            return end.filter(|_| is_denied && names_the_answer);
        }
    }
}

fn undecorated(text: &str) -> &str {
    let text = without_bullet(text);
    let text = text.strip_prefix("[x]").or(text.strip_prefix("[X]")).unwrap_or(text);
    text.trim_matches(|c: char| !c.is_alphanumeric())
}

/// What two scopes have in common if they are the same.
pub(crate) fn scope_key(scope: &str) -> String {
    folded(unquoted(scope).trim_start_matches("./").trim_end_matches('/'))
}

fn folded(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_line_gives_the_same_record() {
        let plain = Record::parse("D-1 | a \\| b | CSV | accepted").unwrap();
        assert_eq!((plain.scope.as_str(), plain.status), ("a | b", Status::Active));
        for line in [
            "- D-1 | a \\| b | CSV | accepted",
            "| **D-1** | a \\| b | CSV | accepted |",
            "- [x] ✅ D-1 | a \\| b | CSV | accepted",
            "1. `d-01`|a \\| b|CSV|accepted",
        ] {
            assert_eq!(Record::parse(line).as_ref(), Ok(&plain), "{line}");
        }
    }

    #[test]
    fn status_follows_the_marks_and_then_the_acceptance() {
        for (line, status) in [
            ("D-1 | s | a", Status::Active),
            ("D-1 | s | a | tests pass", Status::Active),
            ("D-1 | s | a | holds until the cache is superseded", Status::Active),
            ("D-1 | s | superseded by D-2 | accepted", Status::Active),
            ("D-1 | s | a | accepted | stays: superseded by D-2", Status::Active),
            ("D-1 | s | a | **Pending** review", Status::Proposed),
            ("D-1 | s | a | suggested", Status::Proposed),
            ("D-1 | s | a | Not accepted yet", Status::Proposed),
            ("D-1 | s | a | **not yet** approved by the user", Status::Proposed),
            ("D-1 | s | a | the user hasn't agreed", Status::Proposed),
            ("D-1 | s | a | awaiting the user's confirmation", Status::Proposed),
            ("D-1 | s | a | accepted: no", Status::Proposed),
            ("D-1 | s | a | accepted: no regressions", Status::Active),
            ("D-1 | s | a | bad input is not accepted", Status::Active),
            ("D-1 | s | a | not slower than today", Status::Active),
            ("D-1 | s | a | Declined", Status::Rejected),
            ("D-1 | s | a | No", Status::Rejected),
            ("D-1 | s | a | no regressions", Status::Active),
            ("D-1 | s | a | Rejected", Status::Rejected),
            ("D-1 | s | a | proposed (SUPERSEDED)", Status::Superseded),
            ("D-1 | s | a | accepted but Superseded by **D-2**", Status::Superseded),
            ("- ~~D-1 | s | a | accepted~~", Status::Superseded),
            ("| ~~D-1~~ | ~~s~~ | ~~a~~ |", Status::Superseded),
        ] {
            assert_eq!(Record::parse(line).unwrap().status, status, "{line}");
        }
    }

    #[test]
    fn a_record_may_replace_several() {
        let record = Record::parse("D-9 | s | a | ok; Supersedes: `D-1`, D-2 and D-4").unwrap();
        assert_eq!(record.supersedes, [1, 2, 4].map(RecordId));
    }
}
