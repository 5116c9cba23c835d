//! Changing a ledger's text while every other byte stays as it is.

use std::collections::HashMap;

use super::fields::{self, Fields};
use super::layout::{KeyLine, Layout, has_content, indent_of, key_lines, row_id, uncommented};
use super::quoting::{self, scalar};
use super::row::{RATIFIED_BY, REJECTED_BY, verdict_in};
use super::write::NewRow;
use crate::Status;
use crate::files::line_end;

/// What a new ledger starts with.
pub(crate) const HEADER: &str = "\
# Decisions, and the files that each governs. forewarn and trailstone both read this file.
# Add rows at the end. To change a decision, add a row that `supersedes` it.
# A row's `# end` line keeps it whole when git merges two branches.
";

/// `text` with `rows` at its end. `None` if it is not a list of `- ` rows.
pub(crate) fn append(text: &str, rows: &[NewRow]) -> Option<String> {
    append_with(text, |indent, line_end| {
        rows.iter().map(|row| row.render(indent, line_end)).collect()
    })
}

/// `rows` is given the indent and the line end that `text` uses.
fn append_with(text: &str, rows: impl FnOnce(&str, &str) -> String) -> Option<String> {
    let line_end = line_end(text.as_bytes());
    let is_empty_list = |line: &&str| matches!(uncommented(line), "[]" | "null" | "~");
    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    if let Some(first) = lines.iter_mut().find(|line| has_content(line))
        && is_empty_list(first)
    {
        *first = first.find('#').map_or("", |comment| &first[comment..]);
    }
    // Nothing may follow the mark that ends a document.
    let is_closing = |line: &&str| line.starts_with("...");
    let last_row_end = lines.iter().rposition(|line| has_content(line)).map_or(0, |at| at + 1);
    let closing = lines[last_row_end..].iter().position(is_closing);
    let (before, after) = lines.split_at(closing.map_or(lines.len(), |at| last_row_end + at));

    let mut edited = before.concat();
    let indent = Layout::of(&edited)?.indent.to_owned();
    if !edited.is_empty() && !edited.ends_with('\n') {
        edited += line_end;
    }
    Some(edited + &rows(&indent, line_end) + &after.concat())
}

/// `text` with the rows and comments of the ledgers `others`. A row that it has already is left
/// out, or takes the place of its copy if that is still a proposal.
pub(crate) fn absorb(text: &str, others: &[&str]) -> Option<String> {
    let (ours, mut added) = (Layout::of(text)?, Vec::<String>::new());
    let mut rows: Vec<String> = ours.pieces.iter().map(|piece| piece.text.to_owned()).collect();
    let own_rows = rows.len();
    let mut positions: HashMap<&str, usize> =
        ours.pieces.iter().zip(0..).filter_map(|(row, at)| Some((row_id(row.text)?, at))).collect();
    let laid_out = |lines: &str, indent: &str| {
        reindented(lines, indent, ours.indent, line_end(text.as_bytes()))
    };
    for other in others {
        let theirs = Layout::of(other)?;
        let is_new_comment = |line: &&str| line.starts_with('#') && !text.contains(line.trim_end());
        let comments: String =
            theirs.preamble.split_inclusive('\n').filter(is_new_comment).collect();
        let mut comments = laid_out(&comments, "");
        for piece in &theirs.pieces {
            let row = laid_out(piece.text, theirs.indent);
            match row_id(piece.text).map(|id| *positions.entry(id).or_insert(rows.len())) {
                Some(at) if at < rows.len() && outdoes(&rows[at], &row) => {}
                Some(at) if at < rows.len() && outdoes(&row, &rows[at]) => {
                    rows[at] = with_comments_of(&row, &rows[at]);
                }
                _ => {
                    added.push(std::mem::take(&mut comments));
                    rows.push(row);
                }
            }
        }
    }
    let added = added.iter().zip(&rows[own_rows..]).flat_map(|(comments, row)| [&**comments, row]);
    append_with(&(ours.preamble.to_owned() + &rows[..own_rows].concat()), |_, _| added.collect())
}

/// The row `id`, as a file of its own would hold it.
pub(crate) fn row_alone(text: &str, id: &str) -> Option<String> {
    let layout = Layout::of(text)?;
    let piece = layout.pieces.iter().find(|piece| row_id(piece.text) == Some(id))?;
    Some(reindented(piece.text, layout.indent, "", line_end(text.as_bytes())))
}

pub(crate) fn reindented(lines: &str, from: &str, to: &str, line_end: &str) -> String {
    let lines = lines.lines().filter(|line| !matches!(line.trim_end(), "---" | "..."));
    let moved = |line| match str::strip_prefix(line, from) {
        Some(rest) if !rest.is_empty() => [to, rest, line_end],
        _ => ["", line, line_end],
    };
    lines.flat_map(moved).collect()
}

/// Whether `copy` says nothing that `row` does not, other than that it was once a proposal.
pub(crate) fn outdoes(row: &str, copy: &str) -> bool {
    let is_substance = |line: &&str| {
        has_content(line)
            && KeyLine::of(line).is_none_or(|line| !matches!(line.key, "by" | "status"))
    };
    let [ours, theirs] = [row, copy].map(|row| row.lines().filter(is_substance).map(str::trim_end));
    let status = |row: &str| fields_of(row).and_then(|fields| fields.text("status"));
    ours.eq(theirs) && (status(row) == status(copy) || status(copy).as_deref() == Some("proposed"))
}

/// `row`, followed by the comments that only the row which it `replaces` had.
pub(crate) fn with_comments_of(row: &str, replaces: &str) -> String {
    let line_end = line_end(replaces.as_bytes());
    let is_lost = |line: &&str| !has_content(line) && row.lines().all(|kept| kept != *line);
    row.lines().chain(replaces.lines().filter(is_lost)).flat_map(|line| [line, line_end]).collect()
}

/// `text` with the row `id` ratified (`Active`) or rejected by `person`.
pub(crate) fn settle(text: &str, id: &str, verdict: Status, person: &str) -> Option<String> {
    let piece =
        Layout::of(text)?.pieces.into_iter().find(|piece| row_id(piece.text) == Some(id))?;
    let author = fields_of(piece.text)?.text("by");
    let author = author.as_deref().unwrap_or("unknown");
    let author = [RATIFIED_BY, REJECTED_BY]
        .iter()
        .fold(author, |author, mark| author.split(mark).next().unwrap_or(author));
    let mark = if verdict == Status::Active { RATIFIED_BY } else { REJECTED_BY };
    let row = with_verdict(piece.text, &format!("{author}{mark}{person}"), verdict)?;
    let mut edited = text.to_owned();
    edited.replace_range(piece.range(), &row);
    Some(edited)
}

/// A row that a merge left with several `by` lines or an outdated `status`, as it was settled.
pub(crate) fn as_settled(row: &str) -> Option<String> {
    let fields = fields_of(row)?;
    let settled: Vec<(Status, String)> =
        fields.texts("by").filter_map(|by| Some((verdict_in(&by)?, by))).collect();
    let (verdict, by) = settled.first()?;
    let is_muddled = fields.all("by").count() > 1
        || fields.texts("status").any(|status| status.eq_ignore_ascii_case("proposed"));
    let is_agreed = settled.iter().all(|(other, _)| other == verdict);
    (is_muddled && is_agreed).then(|| with_verdict(row, by, *verdict))?
}

/// The fields of a piece that is one row on its own.
pub(crate) fn fields_of(row: &str) -> Option<Fields> {
    let quoted = || fields::read(&quoting::quote_bare_text(row));
    let [fields] = fields::read(row).or_else(|_| quoted()).ok()?.try_into().ok()?;
    Some(fields)
}

fn with_verdict(row: &str, by: &str, verdict: Status) -> Option<String> {
    let status = (verdict == Status::Rejected).then_some("rejected");
    with_value(&with_value(row, "by", Some(&scalar(by)))?, "status", status)
}

/// Gives `key` one line with `value`, or none. A comment on the old line stays.
fn with_value(row: &str, key: &str, mut value: Option<&str>) -> Option<String> {
    let line_end = line_end(row.as_bytes());
    let mut lines: Vec<String> = row.split_inclusive('\n').map(str::to_owned).collect();
    let keys: Vec<_> = key_lines(row).collect();
    let (last_key, last) = keys.last()?;
    let margin = " ".repeat(last.column);
    for (index, entry) in keys.iter().filter(|(_, entry)| entry.key.eq_ignore_ascii_case(key)) {
        let line = lines[*index].clone();
        let (lead, ending) = (&line[..entry.column], &line[line.trim_end().len()..]);
        let comment = comment_in(entry.value);
        lines[*index] = match value.take() {
            Some(value) => format!("{lead}{key}: {value}{comment}{ending}"),
            None if comment.is_empty() && lead == margin => String::new(),
            None => format!("{}{ending}", format!("{lead}{}", comment.trim_start()).trim_end()),
        };
        let continues = |line: &&mut String| has_content(line) && indent_of(line) > entry.column;
        lines[index + 1..].iter_mut().take_while(continues).for_each(String::clear);
        // A dash left alone takes the next key, which keeps the row readable for trailstone.
        if lines[*index].trim() == "-"
            && let Some(next) = lines.get(index + 1).and_then(|next| next.strip_prefix(&margin))
        {
            lines[index + 1] = format!("{lead}{next}");
            lines[*index].clear();
        }
    }
    if let Some(value) = value {
        let line = lines[*last_key].clone();
        let (lead, rest) = line.split_at_checked(last.column)?;
        lines[*last_key] = format!("{lead}{key}: {value}{line_end}{margin}{rest}");
    }
    Some(lines.concat())
}

/// The comment that follows a value, with the spaces ahead of it.
fn comment_in(value: &str) -> &str {
    let quote = value.chars().next().filter(|c| matches!(c, '"' | '\''));
    let closed = quote.and_then(|quote| value.rfind(quote)).unwrap_or(0);
    let comment = value[closed..].find(" #").map(|at| value[..closed + at].trim_end().len());
    comment.map_or("", |start| &value[start..])
}
