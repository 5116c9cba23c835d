//! One `### [DEC-001] Title` and its fields.

use crate::Status;
use crate::sources::markdown::links::{self, Link};
use crate::sources::markdown::{
    Document, Field, Line, Section, after_words, fields, paths_in, prose, sections, status_of,
    unmarked, value_among, without_bullet,
};

const FIELDS: [&str; 11] = [
    "Category",
    "Date",
    "Status",
    "Supersedes",
    "Superseded by",
    "Reason",
    "Scope",
    "Context",
    "Decision",
    "Rationale",
    "Consequences",
];

/// One decision as it is written.
#[derive(Debug)]
pub(crate) struct Entry<'a> {
    pub number: u32,
    /// With the digits as written.
    pub id: String,
    pub title: &'a str,
    pub section: Section<'a>,
    pub fields: Vec<Field<'a>>,
}

/// The number in `DEC-007`, `[dec 7]` or `7`.
pub(crate) fn number_of(id: &str) -> Option<u32> {
    let key = links::key(id, "dec");
    if key.is_empty() && id.contains('0') { Some(0) } else { key.parse().ok() }
}

/// The digits of the id that a heading starts with, and its title.
fn heading(text: &str) -> Option<(&str, &str)> {
    let numbered = after_words(text, "dec")?.trim_start_matches(|c: char| !c.is_alphanumeric());
    let rest = numbered.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = &numbered[..numbered.len() - rest.len()];
    let is_padding = |c: char| c.is_whitespace() || "]*_:.-–—".contains(c);
    let title = unmarked(rest.trim_start_matches(is_padding));
    let title = if text.starts_with("**") { title.trim_end_matches('*') } else { title };
    (!digits.is_empty() && !rest.starts_with(char::is_alphanumeric)).then_some((digits, title))
}

/// Whether `line` was meant to open an entry, but is no heading.
pub(super) fn is_broken_heading(line: &Line<'_>) -> bool {
    let marked =
        line.text().split_once('#').filter(|(before, _)| !before.contains(['`', ' ', '(']));
    line.is_prose() && marked.is_some_and(|(_, rest)| rest.contains('[') && heading(rest).is_some())
}

/// Every entry, in the order written.
pub(crate) fn entries<'a>(document: &'a Document<'a>) -> Vec<Entry<'a>> {
    let opens_an_entry = |line: &Line| {
        is_broken_heading(line) || (line.level().is_some() && heading(line.text()).is_some())
    };
    let mut entries = Vec::new();
    let mut quick_reference_end = 0;
    for section in sections(&document.lines) {
        if section.is_named(&["Quick Reference"]) {
            quick_reference_end = section.heading.number + section.body.len();
        }
        let Some((digits, title)) = heading(section.heading.text()) else { continue };
        let Ok(number) = digits.parse() else { continue };
        let section = Section {
            body: section.body.split(opens_an_entry).next().unwrap_or_default(),
            ..section
        };
        let fields = fields(section.body, &FIELDS);
        let entry = Entry { number, id: format!("DEC-{digits}"), title, section, fields };
        let may_be_a_mention =
            section.heading.number <= quick_reference_end || !section.heading.text().contains('[');
        if !may_be_a_mention || entry.value("Status").is_some() {
            entries.push(entry);
        }
    }
    entries
}

impl<'a> Entry<'a> {
    pub fn line(&self) -> usize {
        self.section.heading.number
    }

    fn subsection(&self, name: &str) -> Option<Section<'a>> {
        sections(self.section.body).find(|section| section.is_named(&[name]))
    }

    pub fn field(&self, name: &str) -> Option<&Field<'a>> {
        self.fields.iter().find(|field| field.is(name))
    }

    /// A one-line field, and the line that holds it.
    pub fn value(&self, name: &str) -> Option<(String, usize)> {
        value_among(self.section.body, name).or_else(|| self.subsection(name)?.value(name))
    }

    /// A field that may run over several lines.
    pub fn text(&self, name: &str) -> Option<String> {
        let text = self.field(name).map(Field::whole);
        let text = text.or_else(|| Some(prose(self.subsection(name)?.body)));
        text.or_else(|| Some(self.value(name)?.0)).filter(|text| !text.is_empty())
    }

    /// The status that it states itself.
    pub fn status(&self) -> Status {
        status_of(&self.value("Status").unwrap_or_default().0).unwrap_or(Status::Note)
    }

    pub fn paths(&self) -> Vec<String> {
        let Some(field) = self.field("Scope") else {
            return paths_in(&self.value("Scope").unwrap_or_default().0);
        };
        let mut paths = paths_in(field.value);
        let mut above = field.value;
        for line in field.below.iter().filter(|line| line.is_prose()) {
            let item = without_bullet(line.text());
            if item == line.text() && !above.is_empty() && !above.ends_with(',') {
                break;
            }
            paths.extend(paths_in(item));
            above = item;
        }
        paths
    }

    /// What its status and its fields say of supersession. Its prose says nothing.
    pub fn links(&self) -> Vec<Link> {
        let mut found = links::among(self.section.body);
        let is_in_prose = |line: usize| {
            let above = self.fields.partition_point(|field| field.line.number <= line);
            above.checked_sub(1).map(|index| &self.fields[index]).is_some_and(|field| {
                ["Context", "Decision", "Rationale", "Consequences"]
                    .iter()
                    .any(|name| field.is(name))
            })
        };
        found.retain(|link| !is_in_prose(link.line));
        if let Some((value, line)) = self.value("Status") {
            let is_whole = self.status() == Status::Superseded;
            let stated = links::stated_by(&value, line).into_iter();
            found.extend(stated.map(|link| Link { is_partial: !is_whole, ..link }));
        }
        found
    }
}
