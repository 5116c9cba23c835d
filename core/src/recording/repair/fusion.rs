//! Rows that a union merge ran together, restored from the history.
//!
//! Such a merge deletes no line. It puts one side's new rows into the middle of the other's, so
//! that a row ends early and its last lines turn up in a later row.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::split;
use crate::files;
use crate::git::ObjectId;
use crate::sources::ledger::layout::{Layout, key_lines, row_id, says_something};

/// What merges did to rows. The order in which commits are examined does not matter.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Damage {
    /// By the lines that the row was left with.
    injuries: BTreeMap<Vec<String>, Injury>,
    /// Lines that a row was changed away from. If they come back, someone meant them.
    outgrown: BTreeSet<Vec<String>>,
}

#[derive(Serialize, Deserialize)]
struct Injury {
    /// The row's text before.
    whole: String,
    /// A commit that holds that text.
    commit: ObjectId,
}

/// One version of the ledger, as lines.
struct Version {
    rows: Vec<Row>,
    positions: HashMap<String, usize>,
}

struct Row {
    id: String,
    text: String,
    /// Without comments, blank lines and line ends.
    lines: Vec<String>,
}

impl Row {
    fn of(text: &str) -> Self {
        let lines = text.lines().filter(|line| says_something(line));
        let lines = lines.map(|line| line.trim_end().to_owned()).collect();
        Self { id: row_id(text).unwrap_or_default().to_owned(), text: text.to_owned(), lines }
    }
}

impl Version {
    fn of(text: &str) -> Self {
        let parts = split(text).1.into_iter().flat_map(|row| parted(&row));
        let rows: Vec<Row> = parts.map(|row| Row::of(&row)).collect();
        let positions = rows.iter().map(|row| row.id.clone()).zip(0..).collect();
        Self { rows, positions }
    }

    fn row(&self, id: &str) -> Option<&Row> {
        self.positions.get(id).map(|&position| &self.rows[position])
    }
}

impl Damage {
    /// Notes what making `text` out of `inputs`, the first parent first, did to their rows.
    pub fn examine(&mut self, text: &str, inputs: &[(ObjectId, String)]) {
        let only_appends = |(_, old): &(ObjectId, String)| {
            text.strip_prefix(old.as_str())
                .is_some_and(|added| added.is_empty() || added.starts_with("- "))
        };
        if inputs.iter().all(only_appends) {
            return;
        }
        let new = Version::of(text);
        let inputs: Vec<_> =
            inputs.iter().map(|(commit, text)| (*commit, Version::of(text))).collect();
        let was_changed = |old: &&Row| new.row(&old.id).is_some_and(|row| row.lines != old.lines);
        let first_parents = inputs[0].1.rows.iter().filter(was_changed);
        self.outgrown.extend(first_parents.map(|old| old.lines.clone()));

        let mut changed: Vec<(&Row, &Row, ObjectId, bool)> = Vec::new();
        for (position, row) in new.rows.iter().enumerate() {
            for (commit, input) in &inputs {
                let Some(old) = input.row(&row.id).filter(|old| old.lines != row.lines) else {
                    continue;
                };
                let later = new.rows[position..].iter().flat_map(|row| &row.lines);
                if !row.id.is_empty() && is_within(&old.lines, later) {
                    let next = new.rows.get(position + 1);
                    let is_cut = !is_within(&old.lines, row.lines.iter())
                        && next.is_some_and(|next| input.row(&next.id).is_none());
                    changed.push((row, old, *commit, is_cut));
                }
            }
        }
        let cut = changed.iter().filter(|(.., is_cut)| *is_cut);
        let strays: HashSet<&String> = cut.flat_map(|(_, old, ..)| &old.lines).collect();
        for &(row, old, commit, is_cut) in &changed {
            let is_explained = |line: &String| old.lines.contains(line) || strays.contains(line);
            if is_cut || (!strays.is_empty() && row.lines.iter().all(is_explained)) {
                let injury = Injury { whole: old.text.clone(), commit };
                self.injuries.insert(row.lines.clone(), injury);
            }
        }
    }

    fn injury(&self, row: &Row) -> Option<&Injury> {
        self.injuries.get(&row.lines).filter(|_| !self.outgrown.contains(&row.lines))
    }

    /// The line and the id of each row that is still damaged.
    pub fn rows_in(&self, text: &str) -> Vec<(usize, String)> {
        let pieces = Layout::of(text).map(|layout| layout.pieces).unwrap_or_default();
        let rows = pieces.iter().map(|piece| (piece.line, Row::of(piece.text)));
        rows.filter(|(_, row)| self.injury(row).is_some())
            .map(|(line, row)| (line, row.id))
            .collect()
    }

    pub fn undo(&self, text: &str, mends: &mut Vec<String>) -> String {
        let line_end = files::line_end(text.as_bytes());
        let (mut mended, pieces) = split(text);
        for piece in pieces {
            let rows: Vec<Row> = parted(&piece).iter().map(|part| Row::of(part)).collect();
            if rows.len() > 1 {
                let ids: Vec<&str> = rows.iter().map(|row| row.id.as_str()).collect();
                mends.push(format!("separated {}, which a merge had fused", ids.join(" and ")));
            }
            for row in rows {
                let Some(injury) = self.injury(&row) else {
                    mended += &row.text;
                    continue;
                };
                mends.push(format!(
                    "restored {} as it was in commit {}",
                    row.id,
                    injury.commit.short()
                ));
                let is_new_comment = |line: &&str| {
                    !says_something(line) && injury.whole.lines().all(|old| old != *line)
                };
                let lines = injury.whole.lines().chain(row.text.lines().filter(is_new_comment));
                mended.extend(lines.flat_map(|line| [line, line_end]));
            }
        }
        mended
    }
}

/// Whether `lines` all come, in their order, among `others`.
fn is_within<'a>(lines: &[String], mut others: impl Iterator<Item = &'a String>) -> bool {
    lines.iter().all(|line| others.any(|other| other == line))
}

/// A piece with several ids, as one row for each. What came before the first id was common to all.
fn parted(piece: &str) -> Vec<String> {
    let ids: Vec<_> = key_lines(piece).filter(|(_, line)| line.id().is_some()).collect();
    let [(first, first_line), ..] = &ids[..] else { return vec![piece.to_owned()] };
    let lines: Vec<&str> = piece.split_inclusive('\n').collect();
    let lead = lines[..*first].concat() + &lines[*first][..first_line.column];
    let ends = ids.iter().skip(1).map(|(index, _)| *index).chain([lines.len()]);
    let rows = ids.iter().zip(ends).map(|((start, line), end)| (&lines[*start..end], line.column));
    rows.map(|(lines, column)| format!("{lead}{}", &lines.concat()[column..])).collect()
}
