//! Headings, and what stands below them.

use forewarn_core::text::decode;

use super::{Document, Line, value_among, without_bullet};

/// A heading and the lines up to the next one of its level or above.
#[derive(Clone, Copy, Debug)]
pub struct Section<'a> {
    /// The heading.
    pub heading: &'a Line<'a>,
    /// What follows it, subsections included.
    pub body: &'a [Line<'a>],
}

impl<'a> Section<'a> {
    /// Whether its title is one of `names`, whatever its letter case, emphasis or numbering.
    pub fn is_named(&self, names: &[&str]) -> bool {
        let title = self.heading.text().trim_matches(|c: char| !c.is_alphabetic());
        names.iter().any(|name| title.eq_ignore_ascii_case(name))
    }

    /// The body up to its first subsection.
    pub fn own_lines(&self) -> &'a [Line<'a>] {
        self.body.split(|line| line.level().is_some()).next().unwrap_or_default()
    }

    /// The one-line value that a section called `name` stands for, and the line that holds it.
    pub(crate) fn value(&self, name: &str) -> Option<(String, usize)> {
        let lines = self.own_lines();
        let start = lines.iter().position(|line| line.is_prose() && !line.is_rule())?;
        let paragraph = lines[start..].split(|line| !line.is_prose()).next()?;
        let as_written = || (without_bullet(lines[start].text()).to_owned(), lines[start].number);
        Some(value_among(paragraph, name).unwrap_or_else(as_written))
    }

    /// The number of its last line that is neither blank nor a rule.
    pub fn last_line(&self) -> usize {
        let has_content = |line: &&Line| !line.raw.trim().is_empty() && !line.is_rule();
        self.body.iter().rfind(has_content).unwrap_or(self.heading).number
    }
}

/// A section for each heading among `lines`, in order. Sections nest.
pub fn sections<'a>(lines: &'a [Line<'a>]) -> impl Iterator<Item = Section<'a>> {
    lines.iter().enumerate().filter_map(|(index, heading)| {
        let level = heading.level()?;
        let ends_it = |line: &Line| line.level().is_some_and(|other| other <= level);
        Some(Section { heading, body: lines[index + 1..].split(ends_it).next()? })
    })
}

/// The first section among `lines` that is called `name`.
pub fn section_named<'a>(lines: &'a [Line<'a>], name: &str) -> Option<Section<'a>> {
    sections(lines).find(|section| section.is_named(&[name]))
}

/// The prose of `lines` as one line, without rules.
pub fn prose(lines: &[Line<'_>]) -> String {
    let shown = lines.iter().filter(|line| line.is_prose() && !line.is_rule());
    shown.map(Line::text).collect::<Vec<_>>().join(" ")
}

/// For each of `lines`, the section of the file that starts there or else holds it, as written.
pub fn sections_at(file: &[u8], lines: &[usize]) -> Vec<String> {
    let text = decode(file);
    let document = Document::parse(&text);
    let all: Vec<_> = sections(&document.lines).collect();
    let written = |line: &usize| {
        let above = &all[..all.partition_point(|section| section.heading.number <= *line)];
        let lines =
            above.last().into_iter().flat_map(|one| [one.heading].into_iter().chain(one.body));
        lines.map(|line| line.raw).collect::<Vec<_>>().join("\n")
    };
    lines.iter().map(written).collect()
}
