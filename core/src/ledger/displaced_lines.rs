//! The ends of rows that git has put behind other rows.
//!
//! A cherry-pick adds a row after one that this branch lacks. git aligns that one with the last row
//! here, and a union merge keeps the ends of both. The `# end` lines say which end is whose.

use std::collections::HashMap;

use super::layout::{Layout, has_content, row_id};
use super::write::END_MARK;

/// Lines that follow a row's own end, up to the end of another.
pub(crate) struct DisplacedLine {
    /// The row that they are from.
    pub id: String,
    /// Counted from 1.
    pub line: usize,
    text: String,
}

fn ended_by(line: &str) -> Option<&str> {
    line.trim().strip_prefix(END_MARK.trim_start())
}

pub(super) fn are_in(row: &str) -> bool {
    without_displaced_lines(row, 1, &mut Vec::new()).is_some()
}

/// `row` without the lines of other rows, which are added to `displaced_lines`. `None` if it has none.
fn without_displaced_lines(
    row: &str,
    first_line: usize,
    displaced_lines: &mut Vec<DisplacedLine>,
) -> Option<String> {
    row.match_indices(END_MARK).nth(1)?;
    let lines: Vec<_> = row.split_inclusive('\n').collect();
    let mut parts = lines.split_inclusive(|line| ended_by(line).is_some());
    let own = parts.next().filter(|own| own.last().and_then(|end| ended_by(end)) == row_id(row))?;
    let (mut kept, mut line, known) = (own.concat(), first_line + own.len(), displaced_lines.len());
    for part in parts {
        match part.last().and_then(|end| ended_by(end)) {
            Some(id) if part.iter().any(|line| has_content(line)) => {
                displaced_lines.push(DisplacedLine {
                    id: id.to_owned(),
                    line,
                    text: part.concat(),
                });
            }
            _ => kept += &part.concat(),
        }
        line += part.len();
    }
    (displaced_lines.len() > known).then_some(kept)
}

/// The ledger with displaced lines back in their rows, or gone if a row is whole or absent. `None`
/// if there are none.
pub(crate) fn put_back(layout: &Layout<'_>) -> Option<(String, Vec<DisplacedLine>)> {
    let mut displaced_lines = Vec::new();
    let cleaned: Vec<_> = layout
        .pieces
        .iter()
        .map(|row| without_displaced_lines(row.text, row.line, &mut displaced_lines))
        .collect();
    if displaced_lines.is_empty() {
        return None;
    }
    let mut ends: HashMap<_, _> =
        displaced_lines.iter().map(|one| (one.id.as_str(), &one.text)).collect();
    let mut mended = layout.preamble.to_owned();
    for (piece, cleaned) in layout.pieces.iter().zip(&cleaned) {
        let row = cleaned.as_deref().unwrap_or(piece.text);
        mended += row;
        if row.ends_with('\n')
            && !row.contains(END_MARK)
            && let Some(end) = row_id(row).and_then(|id| ends.remove(id))
        {
            mended.extend([end.as_str(), if end.ends_with('\n') { "" } else { "\n" }]);
        }
    }
    Some((mended, displaced_lines))
}
