//! Merging three versions of a ledger row by row. git's union merge works on lines, and so a
//! cherry-pick would bring along the rows that stand before the picked one.

use std::collections::HashMap;

use super::edit::{outdoes, reindented, with_comments_of};
use super::layout::{Layout, is_conflict_marker, row_id};
use crate::files::line_end;

/// `ours`, with the rows that `theirs` has added, changed or removed since `base`. `None` if a
/// version is not a list of rows with distinct ids, or if both have changed one row.
pub fn merge(base: &str, ours: &str, theirs: &str) -> Option<String> {
    let [base, own, theirs] = [base, ours, theirs].map(|text| text.trim_start_matches('\u{feff}'));
    let (indent, line_end) = (Layout::of(own)?.indent, line_end(own.as_bytes()));
    let mut merged = ours[..ours.len() - own.len()].to_owned();
    let [base, ours, theirs] = [base, own, theirs].map(|text| Version::of(text, indent, line_end));
    let (base, ours, theirs) = (base?, ours?, theirs?);

    merged += either(Some(&base.preamble), &ours.preamble, &theirs.preamble)?;
    for (id, row) in &ours.rows {
        match (base.row(id), theirs.row(id)) {
            (Some(old), None) if outdoes(old, row) => {}
            (_, None) => merged += row,
            (old, Some(other)) => match either(old, row, other) {
                Some(row) => merged += row,
                None if outdoes(row, other) => merged += &with_comments_of(row, other),
                None if outdoes(other, row) => merged += &with_comments_of(other, row),
                None => return None,
            },
        }
    }
    for (id, row) in &theirs.rows {
        if ours.row(id).is_none() && base.row(id).is_none_or(|old| !outdoes(old, row)) {
            merged += row;
        }
    }
    Some(merged)
}

/// The side that has changed, unless both have.
fn either<'a>(base: Option<&str>, ours: &'a str, theirs: &'a str) -> Option<&'a str> {
    if base == Some(ours) {
        Some(theirs)
    } else {
        (base == Some(theirs) || ours == theirs).then_some(ours)
    }
}

/// One version, with the indent and the line ends of ours.
struct Version<'a> {
    preamble: String,
    rows: Vec<(&'a str, String)>,
    positions: HashMap<&'a str, usize>,
}

impl<'a> Version<'a> {
    fn of(text: &'a str, indent: &str, line_end: &str) -> Option<Self> {
        let layout = Layout::of(text).filter(|_| !text.lines().any(is_conflict_marker))?;
        let preamble = layout.preamble.lines().flat_map(|line| [line, line_end]).collect();
        let rows = layout.pieces.iter().map(|row| {
            Some((row_id(row.text)?, reindented(row.text, layout.indent, indent, line_end)))
        });
        let rows: Vec<_> = rows.collect::<Option<_>>()?;
        let positions: HashMap<_, _> = rows.iter().map(|(id, _)| *id).zip(0..).collect();
        (positions.len() == rows.len()).then_some(Self { preamble, rows, positions })
    }

    fn row(&self, id: &str) -> Option<&str> {
        self.positions.get(id).map(|position| self.rows[*position].1.as_str())
    }
}
