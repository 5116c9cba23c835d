//! `Name: value` lines, plain, bulleted or bold.

use super::{Kind, Line, cells, without_bullet};

const MAX_NAME_BYTES: usize = 40;

/// A named value.
#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    /// As written, less its emphasis.
    pub name: &'a str,
    /// The rest of the line.
    pub value: &'a str,
    /// Whether the name is bold.
    pub is_bold: bool,
    /// The line that names it.
    pub line: &'a Line<'a>,
    /// The lines after that one, up to the next field, heading or rule.
    pub below: &'a [Line<'a>],
}

impl<'a> Field<'a> {
    /// The field on `line`, with nothing below it.
    pub fn on(line: &'a Line<'a>) -> Option<Self> {
        Self::within(line, line.text()).filter(|_| line.kind == Kind::Prose)
    }

    /// The field that `text`, a part of `line`, starts with.
    pub fn within(line: &'a Line<'a>, text: &'a str) -> Option<Self> {
        let (label, value) = without_bullet(text).split_once([':', '：'])?;
        let name = label.trim_matches(|c: char| !c.is_alphanumeric() && !"[]()|`~".contains(c));
        let is_name = name.len() <= MAX_NAME_BYTES
            && name.starts_with(char::is_alphabetic)
            && name.chars().all(|c| c.is_alphanumeric() || c.is_whitespace() || "-_".contains(c));
        let bold = ["**", "__"].into_iter().find(|mark| label.contains(mark));
        let value = match bold {
            Some(mark) if label.matches(mark).count() == 1 => {
                value.trim_start().strip_prefix(mark).or(value.strip_suffix(mark)).unwrap_or(value)
            }
            _ => value,
        };
        let value = value.trim().trim_end_matches('\\').trim_end();
        let field = Self { name, value, is_bold: bold.is_some(), line, below: &[] };
        (is_name && !value.starts_with("//")).then_some(field)
    }

    /// Whether it has this name, in any letter case and with any spaces, `-` or `_`.
    pub fn is(&self, name: &str) -> bool {
        same_name(self.name, name)
    }

    /// The value, then each line of prose below it.
    pub fn values(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let below = self.below.iter().map(Line::text);
        std::iter::once(self.value).chain(below).filter(|text| !text.is_empty())
    }

    /// The value and the prose below it, as one line.
    pub fn whole(&self) -> String {
        self.values().collect::<Vec<_>>().join(" ")
    }
}

/// Whether two names differ only in letter case, spaces, `-` and `_`.
pub(crate) fn same_name(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase())
    }
    letters(one).eq(letters(other))
}

/// The fields among `lines` that are bold or have one of the `known` names. Any other
/// `word: text` line is prose, and continues the field above it.
pub fn fields<'a>(lines: &'a [Line<'a>], known: &[&str]) -> Vec<Field<'a>> {
    let field_on = |line| {
        Field::on(line).filter(|field| {
            known.iter().any(|name| field.is(name)) || (field.is_bold && !field.line.is_item())
        })
    };
    let ends_a_value =
        |line: &'a Line<'a>| line.level().is_some() || line.is_rule() || field_on(line).is_some();
    let with_lines_below = |(index, line): (usize, &'a Line<'a>)| {
        let field = field_on(line)?;
        let rest = &lines[index + 1..];
        let length = rest.iter().position(ends_a_value).unwrap_or(rest.len());
        Some(Field { below: &rest[..length], ..field })
    };
    lines.iter().enumerate().filter_map(with_lines_below).collect()
}

/// `text` cut before each further field, as in `Date: 2026-01-31 | Status: Accepted`.
pub(crate) fn side_by_side<'a>(line: &Line<'_>, text: &'a str) -> Vec<&'a str> {
    let (mut parts, mut start, mut at) = (Vec::new(), 0, 0);
    for piece in text.split_inclusive(['|', '·']) {
        if at > 0 && Field::within(line, piece).is_some() {
            parts.push(text[start..at].trim_end_matches(['|', '·']));
            start = at;
        }
        at += piece.len();
    }
    parts.push(&text[start..]);
    parts
}

/// The value that the text of `line` gives `name`.
fn value_in(line: &Line<'_>, name: &str) -> Option<String> {
    let text = line.text();
    if text.starts_with('|') {
        let [label, value] = <[String; 2]>::try_from(cells(text)).ok()?;
        return (same_name(&label, name) && !value.is_empty()).then_some(value);
    }
    let mut fields =
        side_by_side(line, text).into_iter().filter_map(|part| Field::within(line, part));
    let value = match fields.find(|field| field.is(name)) {
        Some(field) => field.value,
        None => without_colon(text, name)?,
    };
    (!value.is_empty()).then(|| value.to_owned())
}

/// The value in `**Status** Proposed`. One that starts in lower case goes on with a sentence.
fn without_colon<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (label, value) = without_bullet(text).strip_prefix("**")?.split_once("** ")?;
    let value = value.trim();
    let is_a_sentence = value.starts_with(char::is_lowercase) && value.contains(' ');
    (same_name(label, name) && !is_a_sentence).then_some(value)
}

/// The one-line value of `name` and the line that holds it: after the name or below it, beside
/// other fields, or in a row of two cells.
pub(crate) fn value_among(lines: &[Line<'_>], name: &str) -> Option<(String, usize)> {
    let mut prose = lines.iter().enumerate().filter(|(_, line)| line.is_prose());
    prose.find_map(|(index, line)| {
        let below = || {
            Field::on(line).filter(|field| field.is(name))?;
            let next = lines[index + 1..].iter().find(|next| !next.text().is_empty())?;
            let is_a_value = next.is_prose() && !next.is_rule() && Field::on(next).is_none();
            is_a_value.then(|| (without_bullet(next.text()).to_owned(), next.number))
        };
        value_in(line, name).map(|value| (value, line.number)).or_else(below)
    })
}
