//! A change to one session's file, while its lock is held.

use std::ops::Range;

use forewarn_core::{Error, Status};
use jiff::Timestamp;

use super::record::after_denial;
use super::session::header;
use super::{Class, DriftError, Effect, Gate, Record, RecordId, SessionUpdate, Sheet, Stage};
use crate::markdown::{Document, Edits, cell, cells, without_bullet};
use crate::next_number;

/// The longest scope, approach or answer, in characters.
const MAX_CHARACTERS: usize = 4000;
const SCOPE_CELL: usize = 1;
const APPROACH_CELL: usize = 2;
const ACCEPTANCE_CELL: usize = 3;

pub(super) struct Draft<'a> {
    pub document: &'a Document<'a>,
    pub edits: &'a mut Edits,
    /// Kept in step with the edits.
    pub sheet: Sheet,
    /// The gates that are open. One that is answered stays until the file has been written.
    pub gates: Vec<Gate>,
    pub answered: Option<RecordId>,
    pub change: SessionUpdate,
    pub now: Timestamp,
}

/// `text` as it will read back from a cell.
pub(super) fn wording(what: &'static str, text: &str) -> Result<String, DriftError> {
    if text.chars().nth(MAX_CHARACTERS).is_some() {
        let limit = format!("{MAX_CHARACTERS} characters");
        return Err(Error::Limit { what: format!("the {what}"), limit }.into());
    }
    cells(&cell(text)).pop().filter(|text| !text.is_empty()).ok_or(DriftError::Missing(what))
}

/// A further cell, `name: text`.
pub(super) fn note(name: &'static str, text: &str) -> Result<String, DriftError> {
    Ok(format!("{name}: {}", cell(&wording(name, text)?)))
}

impl Draft<'_> {
    pub fn record(&self, id: RecordId, status: Status) -> Result<Record, DriftError> {
        let session = self.change.session.clone();
        let record = self.sheet.get(id).ok_or(DriftError::Unknown { id, session })?;
        if record.status != status {
            return Err(DriftError::WrongStatus { id, is: record.status, must_be: status });
        }
        Ok(record.clone())
    }

    /// When a record began to bind.
    pub fn date_cell(&self) -> String {
        format!("at: {:.3}", self.now)
    }

    pub fn active_in(&self, scope: &str) -> Vec<Record> {
        self.sheet.in_scope(scope).filter(|record| record.is_active()).cloned().collect()
    }

    pub fn gate_on(&self, id: RecordId) -> Option<Gate> {
        self.gates.iter().find(|gate| gate.record == id).cloned()
    }

    pub fn conclude(&mut self, effect: Effect, record: Record) {
        self.change.effect = effect;
        self.change.records.push(record);
    }

    /// Gate 1 for `new` against `old`; the open one, if it is about the same instruction.
    pub fn gate_for(&self, old: &Record, new: &str) -> Gate {
        self.gate_on(old.id).filter(|gate| gate.new == new).unwrap_or_else(|| Gate {
            stage: Stage::Intent,
            class: Class::Conflict,
            record: old.id,
            scope: old.scope.clone(),
            old: old.approach.clone(),
            new: new.to_owned(),
            impact: None,
            proposal: None,
            touches: Vec::new(),
            opened: self.now,
        })
    }

    pub fn stop_at(&mut self, gate: Gate) {
        self.gates.retain(|open| open.record != gate.record);
        self.gates.push(gate.clone());
        self.change.effect = Effect::Paused;
        self.change.gates.push(gate);
    }

    /// Adds a record below the last one, in that one's style. `rest` starts with the acceptance.
    pub fn append(
        &mut self,
        scope: &str,
        approach: &str,
        rest: &[String],
    ) -> Result<Record, DriftError> {
        let id = self.next_id()?;
        let row = format!("{id} | {} | {} | {}", cell(scope), cell(approach), rest.join(" | "));
        let record = Record::parse(&row).map_err(|_| DriftError::Uneditable(id))?;
        // Records that this draft has added come last, and have no line yet.
        let last =
            self.sheet.records[..self.sheet.records.partition_point(|one| one.line > 0)].last();
        let model = last.map_or("", |record| self.document.lines[record.line - 1].raw);
        let content = without_bullet(model);
        let bullet = &model[..model.len() - content.len()];
        let styled = if content.starts_with('|') { format!("| {row} |") } else { row };
        if let Some(end) = self.sheet.end {
            self.edits.insert_after(end, format!("{bullet}{styled}"));
        } else {
            if self.sheet.records.is_empty() {
                self.prepare_for_the_first_record();
            }
            self.edits.append(styled);
        }
        self.sheet.push(record.clone());
        Ok(record)
    }

    fn prepare_for_the_first_record(&mut self) {
        match self.document.lines.last() {
            None => self.edits.append(header(&self.change.session) + "\n"),
            Some(last) if !last.raw.trim().is_empty() => self.edits.append(""),
            Some(_) => {}
        }
    }

    fn next_id(&self) -> Result<RecordId, Error> {
        next_number(self.sheet.highest).map(RecordId)
    }

    /// Changes a record's line, and makes sure that it reads back as meant.
    pub fn amend(
        &mut self,
        record: &Record,
        amendment: &Amendment<'_>,
    ) -> Result<Record, DriftError> {
        let uneditable = || DriftError::Uneditable(record.id);
        let mut line = self.document.lines[record.line - 1].raw.to_owned();
        for (index, text) in [(SCOPE_CELL, amendment.scope), (APPROACH_CELL, amendment.approach)] {
            if let Some(text) = text {
                line.replace_range(cell_span(&line, index).ok_or_else(uneditable)?, &cell(text));
            }
        }
        if let Some(word) = amendment.acceptance {
            let span = cell_span(&line, ACCEPTANCE_CELL).ok_or_else(uneditable)?;
            let start = span.start + line[span].find(char::is_alphabetic).ok_or_else(uneditable)?;
            let rest = after_denial(&line[start..])
                .unwrap_or_else(|| line[start..].trim_start_matches(char::is_alphabetic));
            line.replace_range(start..line.len() - rest.len(), word);
        }
        for text in amendment.cells {
            let row = line.trim_end();
            let is_closed = row.ends_with('|') && !row.ends_with("\\|");
            let added = if is_closed { format!(" {text} |") } else { format!(" | {text}") };
            line.insert_str(row.len(), &added);
        }
        let visible = Document::parse(line.trim_start());
        let read = visible.lines.first().and_then(|line| Record::parse(line.text()).ok());
        let mut read =
            read.filter(|read| amendment.shows_in(read, record)).ok_or_else(uneditable)?;
        read.line = record.line;
        self.edits.replace(record.line, line);
        Ok(read)
    }
}

/// What to change in a record's line.
#[derive(Default)]
pub(super) struct Amendment<'a> {
    pub scope: Option<&'a str>,
    pub approach: Option<&'a str>,
    /// Takes the place of the acceptance's first word, or of the words that deny it.
    pub acceptance: Option<&'a str>,
    pub cells: &'a [String],
}

impl Amendment<'_> {
    fn shows_in(&self, new: &Record, old: &Record) -> bool {
        new.scope == self.scope.unwrap_or(&old.scope)
            && new.approach == self.approach.unwrap_or(&old.approach)
            && self.acceptance.is_none_or(|word| new.acceptance.contains(word))
    }
}

/// Where the text of a cell lies in `line`, less the spaces around it.
fn cell_span(line: &str, index: usize) -> Option<Range<usize>> {
    let pipes = line.match_indices('|').map(|(at, _)| at).filter(|&at| !line[..at].ends_with('\\'));
    let opening_pipes = usize::from(without_bullet(line).starts_with('|'));
    let mut bounds = pipes.chain([line.len()]).skip(opening_pipes + index - 1);
    let (start, end) = (bounds.next()? + 1, bounds.next()?);
    let text = &line[start..end];
    let start = start + text.len() - text.trim_start().len();
    Some(start..start + text.trim().len())
}
