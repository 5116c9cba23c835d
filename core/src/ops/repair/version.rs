//! A ledger as rows of lines, whether or not it is valid YAML.

use std::collections::HashMap;

use super::split;
use crate::ledger::layout::{KeyLine, has_content, key_lines, row_id};

/// One version of the ledger, as lines.
pub(super) struct Version {
    pub rows: Vec<VersionRow>,
    positions: HashMap<String, usize>,
}

pub(super) struct VersionRow {
    pub id: String,
    pub text: String,
    /// Without comments, blank lines and line ends.
    pub lines: Vec<String>,
}

impl VersionRow {
    pub fn of(text: &str) -> Self {
        let lines = text.lines().filter(|line| has_content(line));
        let lines = lines.map(|line| line.trim_end().to_owned()).collect();
        Self { id: row_id(text).unwrap_or_default().to_owned(), text: text.to_owned(), lines }
    }
}

impl Version {
    pub fn of(text: &str) -> Self {
        let parts = split(text).1.into_iter().flat_map(|row| parted(&row));
        let rows: Vec<VersionRow> = parts.map(|row| VersionRow::of(&row)).collect();
        let positions = rows.iter().map(|row| row.id.clone()).zip(0..).collect();
        Self { rows, positions }
    }

    pub fn row(&self, id: &str) -> Option<&VersionRow> {
        self.positions.get(id).map(|&position| &self.rows[position])
    }
}

/// A piece with several ids, as one row for each.
pub(super) fn parted(piece: &str) -> Vec<String> {
    let ids: Vec<_> = key_lines(piece).filter(|(_, line)| line.id().is_some()).collect();
    let [(first, first_line), ..] = &ids[..] else { return vec![piece.to_owned()] };
    let lines: Vec<&str> = piece.split_inclusive('\n').collect();
    let shared_lead = lines[..*first].concat() + &lines[*first][..first_line.column];
    // The merge kept one `- kind:` line for both rows, and it may lie several rows further up.
    let lead = |start: usize, line: &KeyLine<'_>| {
        let kind = match line.id().and_then(|id| id.get(..2)) {
            Some("v_") if start != *first => "validation",
            Some("g_") if start != *first => "goal",
            _ => return shared_lead.clone(),
        };
        let margin = " ".repeat(line.column.saturating_sub(2));
        format!("{margin}- kind: {kind}{}{margin}  ", crate::files::line_end(piece.as_bytes()))
    };
    let ends = ids.iter().skip(1).map(|(index, _)| *index).chain([lines.len()]);
    let row = |((start, line), end): (&(usize, KeyLine<'_>), usize)| {
        lead(*start, line) + &lines[*start..end].concat()[line.column..]
    };
    ids.iter().zip(ends).map(row).collect()
}
