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
use crate::ledger::layout::{KeyLine, Layout, has_content, pieces_of};
use crate::ledger::{self, RUN_REPAIR, displaced_lines};
use crate::{Checkout, Error, Problem, ProblemKind, Result, Source, files};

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

/// Mends both ledgers. One that would still be unreadable is left as it is, with an error.
pub fn repair(checkout: &Checkout, mode: Mode) -> Result<Vec<Repair>, RecordError> {
    // An error must mean that neither file was written.
    repair_one(checkout, Source::Private, Mode::DryRun)?;
    let public = repair_one(checkout, Source::Ledger, mode)?;
    Ok(public.into_iter().chain(repair_one(checkout, Source::Private, mode)?).collect())
}

fn repair_one(
    checkout: &Checkout,
    source: Source,
    mode: Mode,
) -> Result<Option<Repair>, RecordError> {
    let store = Store::of(checkout, source)?;
    if !store.file.is_file() {
        return Ok(None);
    }
    // The history is read before the lock is taken, since that can be slow.
    let damage = match source {
        Source::Private => Damage::default(),
        _ => history::damage(checkout, &store, &store.text()?, Purpose::Restore)?,
    };
    edit_text(&store.file, &store.name, |before| {
        let mut mends = Vec::new();
        let in_rows = in_rows(&store, before, &mut mends)?;
        let after = conflicts::resolve(&in_rows, &mut mends);
        let after = without_displaced_lines(after, &mut mends);
        let after = damage.undo(&after, &mut mends);
        let after = tidy::tidy(&after, &mut mends);
        if mends.is_empty() {
            return check(&store, before, before).map(|()| (before.to_owned(), None));
        }
        check(&store, &in_rows, &after)?;
        let written = if mode == Mode::Write { after.clone() } else { before.to_owned() };
        let (file, before) = (store.name.clone(), before.to_owned());
        Ok((written, Some(Repair { file, mends, before, after })))
    })
}

fn without_displaced_lines(text: String, mends: &mut Vec<String>) -> String {
    let Some((mended, displaced_lines)) =
        Layout::of(&text).and_then(|rows| displaced_lines::put_back(&text, &rows))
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
    let store = Store::of(checkout, Source::Ledger)?;
    let text = store.text()?;
    let problem = |(line, id): (usize, String)| {
        let message = format!("a merge moved some lines of {id} into another row");
        let problem = Problem::new(Source::Ledger, ProblemKind::Malformed, message);
        problem.at(ledger::PATH, Some(line)).fix(RUN_REPAIR)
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
        let fix = "nothing was changed: correct this by hand, then run `forewarn repair` again";
        return Err(Error::Unreadable(Box::new(problem.fix(fix))).into());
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

/// `row`, followed by the comments that only the row which it `replaces` had.
fn with_comments_of(row: &str, replaces: &str, line_end: &str) -> String {
    let is_lost = |line: &&str| !has_content(line) && row.lines().all(|kept| kept != *line);
    row.lines().chain(replaces.lines().filter(is_lost)).flat_map(|line| [line, line_end]).collect()
}
