//! Reading a whole ledger, one row at a time where its layout allows.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use xxhash_rust::xxh3::xxh3_128;

use super::layout::{Layout, Piece, is_conflict_marker, pieces_of, row_id};
use super::row::{Record, Row};
use super::{Fault, as_written, displaced_lines, echoes, edit, fields, quoting};
use crate::{
    Decision, Fix, Goal, Location, ProblemKind, Records, Source, Status, Validation, text,
};

/// The parser's words for faults that a row may have only when it is read alone.
const NEEDS_OTHER_ROWS: [&str; 3] = ["unknown anchor", "end of stream", "undefined tag handle"];

/// Reads one ledger. If it cannot be trusted, the only record is an `Unreadable` problem.
pub fn parse(bytes: &[u8], source: Source, file: &str) -> Records {
    Versions::default().records(bytes, source, file)
}

/// Reads many versions of one ledger, parsing each row that they share only once.
#[derive(Default)]
pub(crate) struct Versions {
    /// By the hash of a piece of text. `None` where the piece is not one row on its own.
    pieces: HashMap<u128, Option<Result<Rc<Row>, Fault>>>,
}

/// A row and its first line.
type Placed = (usize, Rc<Row>);

impl Versions {
    /// Calls `visit` with the id and stated status of each row. `false` if it is unreadable.
    pub fn rows(&mut self, bytes: &[u8], mut visit: impl FnMut(&str, Status)) -> bool {
        let Ok(rows) = self.read(&text::decode(bytes), |_| {}) else { return false };
        for record in rows.iter().filter_map(|(_, row)| row.record.as_ref()) {
            visit(record.id().as_str(), record.status());
        }
        true
    }

    /// `text` with the rows that trailstone needs besides those that are `added`.
    pub fn with_echoes(&mut self, text: String, added: &[&str]) -> Option<String> {
        let ids: HashSet<&str> = added.iter().copied().collect();
        let matters = |row: &&Piece<'_>| {
            ["supersedes", "echoes"].iter().any(|key| row.text.contains(key))
                || row_id(row.text).is_some_and(|id| ids.contains(id))
        };
        let pieces = pieces_of(&text);
        let rows: Vec<_> = pieces
            .iter()
            .filter(matters)
            .filter_map(|row| self.piece(row.text).clone()?.ok())
            .collect();
        let echoes = echoes::of(rows.iter().filter_map(|row| row.record.as_ref()), &ids);
        if echoes.is_empty() { Some(text) } else { edit::append(&text, &echoes) }
    }

    /// As [`parse`].
    pub fn records(&mut self, bytes: &[u8], source: Source, file: &str) -> Records {
        let text = text::decode(bytes);
        let mut records = Records::default();
        let mut report = |kind, fault: Fault| {
            records.problems.push(fault.into_problem(kind, source, file));
        };
        let rows = match self.read(&text, |fault| report(ProblemKind::Malformed, fault)) {
            Ok(rows) => rows,
            Err(fault) => {
                report(ProblemKind::Unreadable, fault);
                return records;
            }
        };
        for (line, row) in &rows {
            row.flaws.iter().for_each(|flaw| report(ProblemKind::Malformed, shifted(flaw, *line)));
        }
        if str::from_utf8(bytes).is_err()
            && let Some(index) = text.lines().position(|line| line.contains('\u{fffd}'))
        {
            let fault = Fault::new(index + 1, "this line is not UTF-8", "save the file as UTF-8");
            report(ProblemKind::Malformed, fault);
        }
        let distinct = without_duplicates(&rows, |fault| report(ProblemKind::Duplicate, fault));
        for (line, record) in distinct {
            let location = Some(Location { file: file.to_owned(), line: Some(line) });
            match record.clone() {
                Record::Decision(one) => {
                    // Only a private row stands on the commit that it names.
                    let commits = if source == Source::Private { one.commits } else { Vec::new() };
                    records.decisions.push(Decision { source, location, commits, ..one });
                }
                Record::Validation(one) => {
                    let head = one.head.filter(|_| source == Source::Private);
                    records.validations.push(Validation { source, head, location, ..one });
                }
                Record::Goal(one) => records.goals.push(Goal { source, ..one }),
                Record::Echo { .. } => {}
            }
        }
        records
    }

    fn read(&mut self, text: &str, mut warn: impl FnMut(Fault)) -> Result<Vec<Placed>, Fault> {
        let Some(layout) = Layout::of(text) else { return read_whole(text, &[]) };
        let by_pieces = self.read_pieces(&layout);
        if !matches!(by_pieces, Ok(Some(_)))
            && let Some((mended, displaced_lines)) = displaced_lines::put_back(&layout)
            && let Some(layout) = Layout::of(&mended)
        {
            for displaced in displaced_lines {
                let message =
                    format!("git left these lines of {} behind another row", displaced.id);
                warn(Fault::new(displaced.line, message, Fix::Repair));
            }
            return or_whole(self.read_pieces(&layout), &mended, &layout);
        }
        or_whole(by_pieces, text, &layout)
    }

    fn piece(&mut self, text: &str) -> &mut Option<Result<Rc<Row>, Fault>> {
        self.pieces.entry(xxh3_128(text.as_bytes())).or_insert_with(|| read_piece(text))
    }

    /// `None` if some piece is not one row on its own.
    fn read_pieces(&mut self, layout: &Layout<'_>) -> Result<Option<Vec<Placed>>, Fault> {
        let mut rows = Vec::with_capacity(layout.pieces.len());
        for piece in &layout.pieces {
            match self.piece(piece.text) {
                Some(Ok(row)) => rows.push((piece.line, Rc::clone(row))),
                Some(Err(fault)) => return Err(shifted(fault, piece.line)),
                None => return Ok(None),
            }
        }
        Ok(Some(rows))
    }
}

/// The rows as they were read `by_pieces`, or else from all of `text` at once.
fn or_whole(
    by_pieces: Result<Option<Vec<Placed>>, Fault>,
    text: &str,
    layout: &Layout<'_>,
) -> Result<Vec<Placed>, Fault> {
    if let Some(rows) = by_pieces.map_err(|fault| conflict_in(text).unwrap_or(fault))? {
        return Ok(rows);
    }
    let starts: Vec<usize> = layout.pieces.iter().map(|one| one.line).collect();
    read_whole(text, &starts)
}

fn read_piece(text: &str) -> Option<Result<Rc<Row>, Fault>> {
    if displaced_lines::are_in(text) {
        return None;
    }
    let as_written = as_written::read(text).map(|fields| Ok(vec![fields]));
    let with_quotes = || {
        let quoted = Some(quoting::quote_bare_text(text)).filter(|quoted| quoted != text)?;
        let same = text.lines().zip(quoted.lines()).take_while(|(old, new)| old == new);
        Some((fields::read_alone(&quoted).ok()?, Some(same.count() + 1)))
    };
    let (rows, unquoted) = match as_written.unwrap_or_else(|| fields::read_alone(text)) {
        Ok(rows) => quoting::has_tag(text).then(with_quotes).flatten().unwrap_or((rows, None)),
        Err(fault) if fault.message.contains("aliases expand") => return None,
        Err(fault) => {
            let Some(read) = with_quotes() else {
                let needs_others = NEEDS_OTHER_ROWS.iter().any(|sign| fault.message.contains(sign));
                return (!needs_others).then(|| Err(clarified(fault, text)));
            };
            read
        }
    };
    let [fields] = &rows[..] else { return None };
    Some(Row::new(fields, text).map(|mut row| {
        let message = "this text needs quotes to be valid YAML";
        row.flaws.extend(unquoted.map(|line| Fault::new(line, message, Fix::Repair)));
        Rc::new(row)
    }))
}

/// `starts` are the lines on which rows seem to start.
fn read_whole(text: &str, starts: &[usize]) -> Result<Vec<Placed>, Fault> {
    let rows = fields::read(text)
        .map_err(|fault| conflict_in(text).unwrap_or_else(|| clarified(fault, text)))?;
    // Otherwise a row is taken to be where its id comes next.
    let (mut rest, mut line) = (text, 1);
    let mut line_of = |index: usize, id: Option<String>| {
        if starts.len() == rows.len() {
            return starts[index];
        }
        let skipped;
        (skipped, rest) = rest.split_at(rest.find(&id.unwrap_or_default()).unwrap_or(rest.len()));
        line += skipped.matches('\n').count();
        line
    };
    let place = |(index, fields): (usize, &fields::Fields)| {
        let line = line_of(index, fields.text("id"));
        Ok((line, Rc::new(Row::new(fields, "").map_err(|fault| shifted(&fault, line))?)))
    };
    rows.iter().enumerate().map(place).collect()
}

fn conflict_in(text: &str) -> Option<Fault> {
    let index = text.lines().position(is_conflict_marker)?;
    Some(Fault::new(index + 1, "a merge left conflict markers here", Fix::RepairConflict))
}

/// Text pasted from a web page brings spaces that look like any other.
fn clarified(fault: Fault, text: &str) -> Fault {
    let near = text.lines().zip(1..).skip(fault.line.saturating_sub(2)).take(2);
    let is_misplaced = |line: &str| {
        line.contains(":\u{a0}") || line.trim_start_matches([' ', '-']).starts_with('\u{a0}')
    };
    near.filter(|(line, _)| is_misplaced(line)).last().map_or(fault, |(_, line)| {
        Fault::new(line, "YAML takes a no-break space for text", "replace it with a plain space")
    })
}

fn shifted(fault: &Fault, first_line: usize) -> Fault {
    Fault { line: first_line + fault.line - 1, ..fault.clone() }
}

/// Keeps the first row of each id, unless it is a proposal that a later copy settles.
fn without_duplicates(rows: &[Placed], mut report: impl FnMut(Fault)) -> Vec<(usize, &Record)> {
    let mut kept: Vec<(usize, &Record)> = Vec::new();
    let mut positions = HashMap::new();
    for (line, record) in rows.iter().filter_map(|(line, row)| Some((*line, row.record.as_ref()?)))
    {
        let position = match positions.entry(record.id()) {
            Entry::Occupied(taken) => *taken.get(),
            Entry::Vacant(free) => {
                free.insert(kept.len());
                kept.push((line, record));
                continue;
            }
        };
        let (first_line, first) = kept[position];
        let message = format!("the id {} is already taken on line {first_line}", record.id());
        report(Fault::new(line, message, Fix::RepairCopies));
        if first.status() == Status::Proposed && record.status() != Status::Proposed {
            kept[position] = (line, record);
        }
    }
    kept
}
