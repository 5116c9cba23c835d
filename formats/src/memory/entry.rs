//! One `### [DEC-001] Title` and its fields.

use forewarn_core::Status;

use crate::markdown::links::{self, Link};
use crate::markdown::{
    Document, Field, Line, Section, after_words, fields, paths_in, prose, section_named, sections,
    split_digits, status_of, unmarked, value_among, without_bullet,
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

/// The fields that hold sentences, in which nothing is taken for a link or a scope.
pub(crate) const PROSE_FIELDS: [&str; 4] = ["Context", "Decision", "Rationale", "Consequences"];

/// One decision as it is written.
#[derive(Debug)]
pub(crate) struct MemoryEntry<'a> {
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
    let (digits, rest) = split_digits(numbered);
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
pub(crate) fn entries<'a>(document: &'a Document<'a>) -> Vec<MemoryEntry<'a>> {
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
        let entry = MemoryEntry { number, id: format!("DEC-{digits}"), title, section, fields };
        let may_be_a_mention =
            section.heading.number <= quick_reference_end || !section.heading.text().contains('[');
        if !may_be_a_mention || entry.value("Status").is_some() {
            entries.push(entry);
        }
    }
    entries
}

impl<'a> MemoryEntry<'a> {
    pub fn line(&self) -> usize {
        self.section.heading.number
    }

    fn subsection(&self, name: &str) -> Option<Section<'a>> {
        section_named(self.section.body, name)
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

    /// The entries of its scope.
    pub fn paths(&self) -> Vec<String> {
        if let Some(field) = self.field("Scope") {
            return paths_continued(field.value, field.below);
        }
        if let Some(section) = self.subsection("Scope") {
            return paths_continued("", section.own_lines());
        }
        let beside_other_fields = self.value("Scope").filter(|(_, line)| !self.is_prose(*line));
        paths_in(&beside_other_fields.unwrap_or_default().0)
    }

    /// What its status and its fields say that it replaces, or is replaced by, as a whole.
    pub fn links(&self) -> Vec<Link> {
        let mut found = links::among(self.section.body);
        found.retain(|link| !self.is_prose(link.line));
        if let Some((status, line)) = self.value("Status") {
            found.extend(links::in_status(&status, line, self.section.body));
        }
        found.retain(|link| !link.is_partial);
        found
    }

    fn is_prose(&self, line: usize) -> bool {
        let above = &self.fields[..self.fields.partition_point(|field| field.line.number <= line)];
        above.last().is_some_and(|field| {
            PROSE_FIELDS.iter().any(|name| field.is(name))
                || (field.is("Reason") && field.line.number == line)
        })
    }
}

/// The paths of a list that starts with `first`, and may go on `below` after a comma or in items.
fn paths_continued<'a>(first: &'a str, below: &'a [Line<'_>]) -> Vec<String> {
    let mut paths = paths_in(first);
    let mut above = first;
    for line in below.iter().filter(|line| line.is_prose()) {
        if !line.is_item() && !above.is_empty() && !above.ends_with(',') {
            break;
        }
        above = without_bullet(line.text());
        paths.extend(paths_in(above));
    }
    paths
}
