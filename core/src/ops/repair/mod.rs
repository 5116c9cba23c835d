//! Mending what merges and other writers do to a ledger, without losing a row.

mod conflicts;
mod history;
mod relayout;
mod tidy;
mod union_merge;
mod version;

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;

use self::history::Purpose;
use self::union_merge::Damage;
use super::RecordError;
use super::store::{Store, count, edit_text, unreadable};
use crate::ledger::layout::{KeyLine, Layout, pieces_of};
use crate::ledger::{self, displaced_lines};
use crate::{Checkout, Error, Fix, Problem, ProblemKind, Result, Source, files};

/// The repair of one ledger.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Repair {
    /// The ledger.
    pub file: String,
    /// What was mended, one sentence each.
    pub mends: Vec<String>,
    /// Its text before.
    #[serde(skip)]
    pub before: String,
    /// Its text after.
    #[serde(skip)]
    pub after: String,
}

/// Whether [`repair`] writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// It replaces the files.
    Write,
    /// It only says what it would change.
    DryRun,
}

/// Mends the files of both ledgers. If one would still be unreadable, none is written.
pub fn repair(checkout: &Checkout, mode: Mode) -> Result<Vec<Repair>, RecordError> {
    let mut needed = Vec::new();
    for source in [Source::Ledger, Source::Private] {
        for store in Store::all_of(checkout, source)? {
            let text = store.text()?;
            // The history is read before any lock is taken, since that can be slow.
            let damage = if store.is_public_ledger() {
                history::damage(checkout, &store, &text, Purpose::Restore)?
            } else {
                Damage::default()
            };
            needed.extend(mended(&store, &text, &damage)?.map(|repair| (store, damage, repair)));
        }
    }
    let mut repairs = Vec::new();
    for (store, damage, planned) in needed {
        repairs.extend(edit_text(&store.file, &store.name, |before| {
            let repair = if before == planned.before {
                Some(planned)
            } else {
                mended(&store, before, &damage)?
            };
            let written = repair.as_ref().filter(|_| mode == Mode::Write);
            Ok((written.map_or(before, |repair| &repair.after).to_owned(), repair))
        })?);
    }
    Ok(repairs)
}

fn mended(store: &Store, before: &str, damage: &Damage) -> Result<Option<Repair>, RecordError> {
    let mut mends = Vec::new();
    let in_rows = in_rows(store, before, &mut mends)?;
    let after = conflicts::resolve(&in_rows, &mut mends);
    let after = without_displaced_lines(after, &mut mends);
    let after = damage.undo(&after, &mut mends);
    let after = tidy::tidy(&after, &mut mends);
    if mends.is_empty() {
        return check(store, before, before).map(|()| None);
    }
    check(store, &in_rows, &after)?;
    Ok(Some(Repair { file: store.name.clone(), mends, before: before.to_owned(), after }))
}

fn without_displaced_lines(text: String, mends: &mut Vec<String>) -> String {
    let Some((mended, displaced_lines)) =
        Layout::of(&text).and_then(|rows| displaced_lines::put_back(&rows))
    else {
        return text;
    };
    mends.extend(
        displaced_lines.iter().map(|one| format!("took lines of {} out of another row", one.id)),
    );
    mended
}

/// The other steps work on rows. What cannot be read is left to them as it is.
fn in_rows(store: &Store, text: &str, mends: &mut Vec<String>) -> Result<String, RecordError> {
    if Layout::of(text).is_some() || count(&store.parse(text)) == 0 {
        return Ok(text.to_owned());
    }
    mends.push("laid the rows out as one `key: value` a line".into());
    relayout::in_rows(text).ok_or_else(|| RecordError::Layout(store.name.clone()))
}

/// The rows that a union merge cut short. They are valid YAML, so only the history shows them.
pub fn damaged_rows(checkout: &Checkout) -> Result<Vec<Problem>> {
    if !checkout.repo().has_work_tree() {
        return Ok(Vec::new());
    }
    let store = Store::public(checkout)?;
    let text = store.text()?;
    let problem = |(line, id): (usize, String)| {
        let message = format!("a merge moved some lines of {id} into another row");
        let problem = Problem::new(Source::Ledger, ProblemKind::Malformed, message);
        problem.at(ledger::PATH, Some(line)).fix(Fix::Repair)
    };
    let damage = history::damage(checkout, &store, &text, Purpose::Notice)?;
    Ok(damage.rows_in(&text).into_iter().map(problem).collect())
}

/// Refuses a result that cannot be read, or that lacks an id which the old text had.
fn check(store: &Store, before: &str, after: &str) -> Result<(), RecordError> {
    if let Some(mut problem) = unreadable(&store.parse(after)).cloned() {
        if let Some(location) = problem.location.as_mut().filter(|_| before != after) {
            let faulty = location.line.and_then(|line| after.lines().nth(line - 1));
            location.line = before.lines().position(|line| Some(line) == faulty).map(|at| at + 1);
        }
        return Err(Error::Unreadable(Box::new(problem.fix(Fix::EditThenRepair))).into());
    }
    let ids = |text| -> HashSet<&str> {
        str::lines(text).filter_map(KeyLine::of).filter_map(|line| line.id()).collect()
    };
    if ids(before).is_subset(&ids(after)) {
        Ok(())
    } else {
        Err(RecordError::Layout(store.name.clone()))
    }
}

/// What comes before the first row, and each row's text. All of it ends with a line end.
fn split(text: &str) -> (String, Vec<String>) {
    let line_end = files::line_end(text.as_bytes());
    let ended = |part: &str| {
        if part.is_empty() || part.ends_with('\n') {
            part.to_owned()
        } else {
            format!("{part}{line_end}")
        }
    };
    let pieces = pieces_of(text);
    let preamble = &text[..pieces.first().map_or(text.len(), |first| first.start)];
    (ended(preamble), pieces.iter().map(|piece| ended(piece.text)).collect())
}
