//! The fields at the top of a record: lines, tables, and a name with its value below.

use forewarn_core::Status;

use super::vocabulary::{Label, OwnWords, is_remarkless, opening, status_of};
use crate::markdown::links;
use crate::markdown::{
    Field, Line, cells, first_date, is_ambiguous_date, side_by_side, unmarked, without_bullet,
};

/// A page with no sections is all header, and no field stands further down than this.
const MAX_LINES: usize = 200;

/// A field that a record states.
#[derive(Clone, Debug)]
pub(super) struct Stated {
    pub name: String,
    pub label: Option<Label>,
    pub value: String,
    /// The line of the value.
    pub line: usize,
}

impl Stated {
    pub fn new(name: &str, value: &str, line: usize) -> Self {
        Self { name: name.into(), label: Label::of(name), value: value.into(), line }
    }
}

/// Every field among `lines` that has a value.
pub(super) fn fields(lines: &[Line<'_>], own: &OwnWords) -> Vec<Stated> {
    let (lines, mut found) = (&lines[..lines.len().min(MAX_LINES)], Vec::new());
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| line.is_prose()) {
        let (text, below) = (line.text(), &lines[index + 1..]);
        let starts_a_table = index == 0 || !lines[index - 1].text().contains('|');
        if text.starts_with('|') || below.first().is_some_and(is_divider) {
            found.extend(in_row(line, starts_a_table.then_some(below), below, own));
            continue;
        }
        let mut named: Vec<(&str, &str)> = (side_by_side(line, text).into_iter())
            .filter_map(|part| Field::within(line, part))
            .map(|field| (field.name, field.value))
            .collect();
        if named.is_empty() {
            named.extend(without_colon(text));
        }
        for (name, value) in named {
            let here = Some((value.to_owned(), line.number)).filter(|_| !value.is_empty());
            let value = here.or_else(|| value_below(name, below, own));
            found.extend(value.map(|(value, line)| Stated::new(name, &value, line)));
        }
    }
    found
}

/// `**Status** Proposed`, or a known name alone. A value in lower case goes on with a sentence.
fn without_colon(text: &str) -> Option<(&str, &str)> {
    let text = without_bullet(text);
    let bold = text.strip_prefix("**").and_then(|text| text.split_once("** "));
    let (name, value) = bold.map_or((text, ""), |(name, value)| (name, value.trim()));
    let is_a_sentence = value.starts_with(char::is_lowercase) && value.contains(' ');
    (!is_a_sentence && !name.contains('[') && Label::of(name).is_some()).then_some((name, value))
}

fn value_below(name: &str, below: &[Line<'_>], own: &OwnWords) -> Option<(String, usize)> {
    let start = below.iter().position(|next| !next.text().is_empty())?;
    let next = &below[start];
    if !next.is_prose() || next.is_rule() || Field::on(next).is_some() {
        return None;
    }
    if Label::of(name) == Some(Label::Status) {
        return status_among(below[start..].split(|line| !line.is_prose()).next()?, own);
    }
    Some((without_bullet(next.text()).to_owned(), next.number))
}

fn is_divider(line: &Line<'_>) -> bool {
    let text = line.text();
    text.contains('|') && text.contains('-') && text.chars().all(|c| "|-: ".contains(c))
}

/// The fields of a row: its names head columns if it opens `table`, or else stand beside values.
fn in_row(
    line: &Line<'_>,
    table: Option<&[Line<'_>]>,
    below: &[Line<'_>],
    own: &OwnWords,
) -> Vec<Stated> {
    let names = cells(line.text());
    let is_row = |row: &&Line| row.text().contains('|');
    let rows = |lines: &[Line<'_>]| -> Vec<(Vec<String>, usize)> {
        let rows = lines.iter().take(32).skip_while(|row| row.text().is_empty());
        let rows = rows.take_while(is_row).filter(|row| !is_divider(row));
        rows.map(|row| (cells(row.text()), row.number)).collect()
    };
    let is_name = |cell: &String| Label::of(cell).is_some();
    let is_value = |cell: &String| first_date(cell).is_some() || status_of(cell, own).is_some();
    // AsciiDoc may give each cell a line.
    let rows = table.or((names.len() == 1).then_some(below)).map(rows).unwrap_or_default();
    let are_columns = names.iter().any(is_name)
        && !names.iter().any(|cell| is_value(cell) && !is_name(cell) && cell.len() > "rfc".len())
        && rows.first().is_some_and(|(row, _)| !row.first().is_some_and(is_name));
    let stated = |name: &str, value: Option<&String>, line| {
        Some(Stated::new(name, value.filter(|value| !value.is_empty())?, line))
    };
    if !are_columns {
        let beside = |pair: &[String]| stated(&pair[0], pair.get(1), line.number);
        return names.chunks(2).filter_map(beside).collect();
    }
    let column = |(column, name): (usize, &String)| {
        // Several rows are a history.
        let is_status = |(row, _): &&(Vec<String>, usize)| {
            row.get(column).is_some_and(|cell| status_of(cell, own).is_some())
        };
        let steps = rows.iter().take_while(is_status);
        let steps = steps.map(|(row, _)| (row.join(" | "), status_of(&row[column], own)));
        let (row, line) = rows.get(latest(&steps.collect::<Vec<_>>()))?;
        stated(name, row.get(column), *line)
    };
    names.iter().enumerate().filter_map(column).collect()
}

/// The value of a status section, and its line. The section may name the field again.
pub(super) fn status_in_section(lines: &[Line<'_>], own: &OwnWords) -> Option<(String, usize)> {
    let paragraph =
        lines[lines.iter().position(Line::is_prose)?..].split(|line| !line.is_prose()).next()?;
    // `Current status: rejected` opens with a status too.
    let is_named =
        Field::on(&paragraph[0]).is_some_and(|one| Label::of(one.name) == Some(Label::Status));
    let is_plain = !is_named && opening(without_bullet(paragraph[0].text()), own).is_some();
    let named = fields(paragraph, own)
        .into_iter()
        .find(|one| !is_plain && one.label == Some(Label::Status));
    named.map(|one| (one.value, one.line)).or_else(|| status_among(lines, own))
}

/// The value that the lines below the word `Status` come to, and its line.
fn status_among(lines: &[Line<'_>], own: &OwnWords) -> Option<(String, usize)> {
    let says_something = |line: &&Line| {
        let is_struck = unmarked(without_bullet(line.text())).strip_prefix("~~");
        line.is_prose() && !line.is_rule() && !is_struck.is_some_and(|rest| rest.ends_with("~~"))
    };
    let all = lines.iter().take(MAX_LINES).filter(says_something);
    let all: Vec<(&str, &Line)> = all.map(|line| (without_bullet(line.text()), line)).collect();
    let as_value = |(text, line): &(&str, &Line)| ((*text).to_owned(), line.number);
    let (first, _) = all.first()?;
    if ["[ ]", "[x]", "[X]"].iter().any(|tick| first.starts_with(tick)) {
        let is_ticked = |(text, _): &&(&str, _)| text.starts_with("[x]") || text.starts_with("[X]");
        return all.iter().rfind(is_ticked).or(all.first()).map(as_value);
    }
    let opens = |(text, _): &&(&str, &Line)| opening(text, own).is_some();
    let run: Vec<_> = all.iter().take_while(opens).collect();
    let is_bare = |text: &str| opening(text, own).is_some_and(|(_, rest)| is_remarkless(rest));
    if run.len() > 1 && run.iter().all(|(text, _)| first_date(text).is_some()) {
        let steps = run.iter().map(|(text, _)| ((*text).to_owned(), status_of(text, own)));
        return Some(as_value(run[latest(&steps.collect::<Vec<_>>())]));
    }
    if run.len() >= 3 && run.iter().all(|(text, line)| line.is_item() && is_bare(text)) {
        let choices: Vec<&str> = run.iter().map(|(text, _)| *text).collect();
        return Some((choices.join(" | "), run[0].1.number));
    }
    let ends_it = |(text, line): &&(&str, &Line)| {
        let is_an_end = match opening(text, own) {
            Some((Status::Rejected, rest)) => first_date(rest).is_some(),
            found => matches!(found, Some((Status::Retired | Status::Superseded, _))),
        };
        is_an_end
            && is_bare(text)
            && !text.contains(':')
            && text.starts_with(char::is_uppercase)
            && line.number > all[0].1.number
            && !text.to_lowercase().trim_end().ends_with(" by")
    };
    if let Some(later) = all.iter().find(ends_it) {
        return Some(as_value(later));
    }
    let is_the_status = |one: &&(&str, &Line)| {
        let is_another_field =
            Field::on(one.1).is_some_and(|field| Label::of(field.name).is_some());
        let names_an_older = links::side_of(one.0) == Some(links::Side::New);
        (opens(one) || !is_another_field) && !(names_an_older && one.0.contains(char::is_numeric))
    };
    all.iter().find(is_the_status).map(as_value)
}

/// The position of the last step in a history. Where a date may be either of two days, it is the
/// step that comes last in a record's life.
fn latest(steps: &[(String, Option<Status>)]) -> usize {
    let is_unclear = steps.iter().any(|(text, _)| is_ambiguous_date(text));
    let order = |(text, status): &(String, Option<Status>)| match status {
        _ if !is_unclear => (0, first_date(text)),
        None | Some(Status::Proposed) => (0, None),
        Some(Status::Active) => (1, None),
        Some(_) => (2, None),
    };
    (0..steps.len()).max_by_key(|&at| order(&steps[at])).unwrap_or(0)
}
