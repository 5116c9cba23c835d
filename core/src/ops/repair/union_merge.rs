//! Rows that a union merge ran together, restored from the history.
//!
//! Such a merge deletes no line. It puts one side's new rows into the middle of the other's, so
//! that a row ends early and its last lines turn up in a later row.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::split;
use super::version::{Version, VersionRow, parted};
use crate::git::ObjectId;
use crate::ledger::edit::with_comments_of;
use crate::ledger::layout::{KeyLine, pieces_of};
use crate::ledger::write::END_MARK;

/// git keeps one copy of this many lines in a run, wherever both sides have them.
const SHARED_RUN: usize = 4;

/// What merges did to rows. The order in which commits are examined does not matter.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Damage {
    /// By the lines that the row was left with.
    damaged_rows: BTreeMap<Vec<String>, DamagedRow>,
    /// Lines that a row was changed away from. If they come back, someone meant them.
    outgrown: BTreeSet<Vec<String>>,
}

#[derive(Serialize, Deserialize)]
struct DamagedRow {
    /// The row's text before.
    whole: String,
    /// A commit that holds that text. Without one, the text is inferred.
    commit: Option<ObjectId>,
    /// Rows that no commit holds as they were written, and that may have kept some of its lines.
    suspects: Vec<String>,
}

impl DamagedRow {
    /// What restoring the row `id` does, and what it leaves in doubt.
    fn described(&self, id: &str) -> Vec<String> {
        let mend = match self.commit {
            Some(commit) => format!("restored {id} as it was in commit {}", commit.short()),
            None => format!("sorted out the lines of {id} from those of its neighbours"),
        };
        let doubts = self.suspects.iter().map(|suspect| {
            format!(
                "check {suspect}: its last lines may be only {id}'s, and no commit here holds it \
                 as written"
            )
        });
        [mend].into_iter().chain(doubts).collect()
    }
}

/// A row of a merge's result, beside what its inputs had.
enum RowState<'a> {
    Kept,
    /// No input has it: it comes from a commit that was rebased elsewhere.
    New,
    /// Other lines were put into it.
    Disturbed {
        old: &'a VersionRow,
        commit: ObjectId,
        is_cut: bool,
    },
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
        let was_changed =
            |old: &&VersionRow| new.row(&old.id).is_some_and(|row| row.lines != old.lines);
        let first_parents = inputs[0].1.rows.iter().filter(was_changed);
        self.outgrown.extend(first_parents.map(|old| old.lines.clone()));

        let states = (0..new.rows.len()).map(|at| (&new.rows[at], state(&new.rows[at..], &inputs)));
        let is_cut =
            |state: &RowState<'_>| matches!(state, RowState::Disturbed { is_cut: true, .. });
        self.note(&states.skip_while(|(_, state)| !is_cut(state)).collect::<Vec<_>>());
    }

    /// `rows` start at the first that was cut short.
    fn note(&mut self, rows: &[(&VersionRow, RowState<'_>)]) {
        let mut inferred: Vec<(&VersionRow, Vec<String>)> = Vec::new();
        // The row that was cut last, and the lines that it lost.
        let mut cut: Option<(&VersionRow, &[String])> = None;
        let mut doubts: Vec<(&VersionRow, &VersionRow)> = Vec::new();
        for &(row, ref state) in rows {
            match *state {
                RowState::Kept => {}
                RowState::New => {
                    let (lines, is_doubtful) =
                        disentangled(&row.lines, cut.map_or(&[], |(_, lost)| lost));
                    doubts.extend(cut.filter(|_| is_doubtful).map(|(victim, _)| (victim, row)));
                    inferred.push((row, lines));
                }
                RowState::Disturbed { old, commit, is_cut } => {
                    let damaged_row = DamagedRow {
                        whole: old.text.clone(),
                        commit: Some(commit),
                        suspects: Vec::new(),
                    };
                    self.damaged_rows.insert(row.lines.clone(), damaged_row);
                    let common =
                        row.lines.iter().zip(&old.lines).take_while(|(a, b)| a == b).count();
                    if let Some((_, lines)) = inferred.last_mut() {
                        lines.extend_from_slice(&row.lines[common..]);
                    }
                    cut = is_cut.then(|| (row, &old.lines[common..]));
                }
            }
        }
        for (victim, suspect) in doubts {
            self.damaged_rows
                .entry(victim.lines.clone())
                .and_modify(|damaged_row| damaged_row.suspects.push(suspect.id.clone()));
        }
        for (row, lines) in inferred.into_iter().filter(|(row, lines)| row.lines != *lines) {
            let damaged_row =
                DamagedRow { whole: lines.join("\n"), commit: None, suspects: Vec::new() };
            self.damaged_rows.insert(row.lines.clone(), damaged_row);
        }
    }

    fn damaged_row(&self, row: &VersionRow) -> Option<&DamagedRow> {
        self.damaged_rows.get(&row.lines).filter(|_| !self.outgrown.contains(&row.lines))
    }

    /// The line and the id of each row that is still damaged.
    pub fn rows_in(&self, text: &str) -> Vec<(usize, String)> {
        if self.damaged_rows.is_empty() {
            return Vec::new();
        }
        let rows =
            pieces_of(text).into_iter().map(|piece| (piece.line, VersionRow::of(piece.text)));
        rows.filter(|(_, row)| self.damaged_row(row).is_some())
            .map(|(line, row)| (line, row.id))
            .collect()
    }

    pub fn undo(&self, text: &str, mends: &mut Vec<String>) -> String {
        let (mut mended, pieces) = split(text);
        for piece in pieces {
            let rows: Vec<VersionRow> =
                parted(&piece).iter().map(|part| VersionRow::of(part)).collect();
            if rows.len() > 1 {
                let ids: Vec<&str> = rows.iter().map(|row| row.id.as_str()).collect();
                mends.push(format!("separated {}, which a merge had fused", ids.join(" and ")));
            }
            for row in rows {
                let Some(damaged_row) = self.damaged_row(&row) else {
                    mended += &row.text;
                    continue;
                };
                mends.extend(damaged_row.described(&row.id));
                mended += &with_comments_of(&damaged_row.whole, &row.text);
            }
        }
        mended
    }
}

/// Whether `lines` all come, in their order, among `others`.
fn is_within<'a>(lines: &[String], mut others: impl Iterator<Item = &'a String>) -> bool {
    lines.iter().all(|line| others.any(|other| other == line))
}

/// What became of the first of `rows`.
fn state<'a>(rows: &[VersionRow], inputs: &'a [(ObjectId, Version)]) -> RowState<'a> {
    let row = &rows[0];
    let olds =
        || inputs.iter().filter_map(|(commit, input)| Some((*commit, input, input.row(&row.id)?)));
    let was_settled_twice = row.lines.iter().filter(|line| key_of(line) == Some("by")).count() > 1;
    if row.id.is_empty() || was_settled_twice || olds().any(|(.., old)| old.lines == row.lines) {
        return RowState::Kept;
    }
    let lost_nothing =
        |old: &VersionRow| is_within(&old.lines, rows.iter().flat_map(|row| &row.lines));
    match olds().find(|(.., old)| lost_nothing(old)) {
        Some((commit, input, old)) => {
            // A merge would have taken the row's end along with its last lines.
            let is_cut = !is_within(&old.lines, row.lines.iter())
                && !row.text.contains(&format!("{END_MARK}{}", row.id))
                && rows.get(1).is_some_and(|next| input.row(&next.id).is_none());
            RowState::Disturbed { old, commit, is_cut }
        }
        None if olds().next().is_none() => RowState::New,
        None => RowState::Kept,
    }
}

/// The lines of a new row without those that only the row before it `lost`, and whether that is
/// in doubt: past a shared run, a line may be both rows' or only the other's.
fn disentangled(lines: &[String], lost: &[String]) -> (Vec<String>, bool) {
    let run_at = |start: usize| lines[start..].iter().zip(lost).take_while(|(a, b)| a == b).count();
    let longest = (0..lines.len()).map(|start| (run_at(start), start)).max();
    let Some((run, start)) = longest.filter(|(run, _)| *run > SHARED_RUN) else {
        return (lines.to_vec(), false);
    };
    let readings = (SHARED_RUN..=run)
        .rev()
        .map(|kept| [&lines[..start + kept], &lines[start + run..]].concat());
    let mut readings = readings.filter(|lines| is_well_formed(lines));
    (readings.next().unwrap_or_else(|| lines.to_vec()), readings.next().is_some())
}

/// Whether no key comes twice, and list items follow only a key that opens a list.
fn is_well_formed(lines: &[String]) -> bool {
    let (mut keys, mut in_list) = (BTreeSet::new(), false);
    lines.iter().all(|line| {
        let Some(entry) = KeyLine::of(line) else { return in_list };
        in_list = entry.value.is_empty();
        keys.insert(entry.key)
    })
}

fn key_of(line: &str) -> Option<&str> {
    KeyLine::of(line).map(|entry| entry.key)
}
