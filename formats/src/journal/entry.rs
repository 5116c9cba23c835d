//! The entries of a log.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use forewarn_core::{Location, Problem, ProblemKind, RepoPath};
use jiff::civil::Date;

use super::SOURCE;
use super::marker::{Marker, MarkerKind, continuation, is_todo, markers};
use crate::markdown::{Document, Field, Line, first_date, lines_of, split_digits};

/// U+FFFD is what a Windows-1252 dash decodes to.
const DASHES: [&str; 5] = ["—", "-", "–", "--", "\u{fffd}"];

/// One working session.
#[derive(Clone, Debug)]
pub struct JournalEntry {
    /// The date of its heading.
    pub date: Date,
    /// The rest of its heading.
    pub slug: String,
    /// `<date>/<slug>`, with `~2`, `~3` after a repeated one.
    pub key: String,
    /// The line of its heading, counted from 1.
    pub line: usize,
    /// The fields above its first section, by their names in lower case.
    pub fields: BTreeMap<String, FieldValue>,
    /// Its markers, in order.
    pub markers: Vec<Marker>,
    /// The lines that still say `TODO`.
    pub todos: Vec<usize>,
    /// Where it lies in the decoded log, heading included.
    pub span: Range<usize>,
}

/// The value of a field.
#[derive(Clone, Debug)]
pub struct FieldValue {
    /// As one line.
    pub text: String,
    /// The lines that it takes up.
    pub lines: Range<usize>,
}

impl JournalEntry {
    /// A field's value, unless it is absent, blank or `TODO`.
    pub fn field(&self, name: &str) -> Option<&str> {
        let text = self.fields.get(name)?.text.as_str();
        (!text.is_empty() && !is_todo(text)).then_some(text)
    }

    /// Whether the run looked and changed nothing.
    pub fn is_silence(&self) -> bool {
        self.field("outcome").is_some_and(|outcome| outcome.to_lowercase().contains("silence"))
    }

    /// Each marker with its id: `<key>#1` for a decision, `<key>#reversal-1` for the others.
    pub fn identified_markers(&self) -> impl Iterator<Item = (String, &Marker)> {
        let mut counts = [0; MarkerKind::ALL.len()];
        self.markers.iter().map(move |marker| {
            let count = &mut counts[marker.kind as usize];
            *count += 1;
            match marker.kind {
                MarkerKind::Decision => (format!("{}#{count}", self.key), marker),
                kind => (format!("{}#{}-{count}", self.key, kind.name()), marker),
            }
        })
    }
}

/// A log, read.
#[derive(Clone, Debug, Default)]
pub struct Log {
    /// In the file's order, whatever their dates.
    pub entries: Vec<JournalEntry>,
    /// What costs an entry or a part of one.
    pub problems: Vec<Problem>,
}

/// A line that starts an entry, or was meant to.
struct Start<'a> {
    offset: usize,
    line: usize,
    heading: Option<(Date, &'a str)>,
}

impl Log {
    /// Reads decoded text. Each entry is read alone, so a fence left open costs no other.
    pub fn parse(text: &str, path: &RepoPath) -> Self {
        let starts = starts(text);
        let offset = |index: usize| starts.get(index).map_or(text.len(), |start| start.offset);
        let read = |from, to| Document::parse(&text[offset(from)..offset(to)]);
        let mut log = Self::default();
        let mut repeats: HashMap<String, usize> = HashMap::new();
        let mut index = 0;
        while let Some(start) = starts.get(index) {
            let (mut next, mut document) = (index + 1, read(index, index + 1));
            // A heading that is quoted in a fence leaves both its neighbours with half of that fence.
            if document.unclosed.is_some() && next < starts.len() {
                let both = read(index, next + 1);
                let is_quoted = read(next, next + 1).unclosed.is_some() || is_comment(&document);
                if is_quoted && both.unclosed.is_none() {
                    (next, document) = (next + 1, both);
                }
            }
            let above = start.line - 1;
            for mut problem in document.problems(SOURCE, path.as_str()) {
                if let Some(Location { line: Some(line), .. }) = &mut problem.location {
                    *line += above;
                }
                log.problems.push(problem);
            }
            if let Some((date, slug)) = start.heading {
                let key = format!("{date}/{slug}");
                let count = repeats.entry(key.clone()).or_default();
                *count += 1;
                let body = &document.lines[1..];
                let todos = body.iter().filter(|line| says_todo(line));
                log.entries.push(JournalEntry {
                    date,
                    slug: slug.to_owned(),
                    key: if *count == 1 { key } else { format!("{key}~{count}") },
                    line: start.line,
                    fields: fields(body, above),
                    markers: markers(body, above),
                    todos: todos.map(|line| above + line.number).collect(),
                    span: start.offset..offset(next),
                });
            } else {
                log.problems.push(malformed_heading(path, start.line));
            }
            index = next;
        }
        log
    }
}

fn is_comment(document: &Document<'_>) -> bool {
    document.unclosed.is_some_and(|line| document.lines[line - 1].raw.contains("<!--"))
}

pub(crate) fn malformed_heading(path: &RepoPath, line: usize) -> Problem {
    let problem = Problem::new(SOURCE, ProblemKind::Malformed, "this heading starts no entry");
    problem.at(path.as_str(), Some(line)).fix("write it as `## YYYY-MM-DD — slug`")
}

fn starts(text: &str) -> Vec<Start<'_>> {
    let mut starts = Vec::new();
    let mut offset = 0;
    for (raw, line) in lines_of(text).zip(1..) {
        // A dated `###` may be a section, so it ends no entry.
        if let Some(level @ (1 | 2)) = dated_heading_level(raw) {
            let heading = heading(raw).filter(|_| level == 2);
            starts.push(Start { offset, line, heading });
        }
        offset += raw.len();
    }
    starts
}

/// The number of `#` on a line that has a date straight after them.
pub(crate) fn dated_heading_level(line: &str) -> Option<usize> {
    let line = line.trim_start();
    let title = line.strip_prefix('#')?.trim_start_matches('#');
    let start: String = title
        .trim_start_matches(|c: char| c.is_whitespace() || "*[".contains(c))
        .chars()
        .take(20)
        .collect();
    let has_iso_shape =
        start.split('-').take(3).map(|part| split_digits(part).0.len()).eq([4, 2, 2]);
    let without_first_word = start.trim_start_matches(|c: char| !c.is_whitespace());
    let opens_with_a_date =
        first_date(&start).is_some() && first_date(without_first_word).is_none();
    (has_iso_shape || opens_with_a_date).then_some(line.len() - title.len())
}

fn heading(line: &str) -> Option<(Date, &str)> {
    let title = line.trim().strip_prefix("##")?.strip_prefix(char::is_whitespace)?.trim_start();
    let (date, rest) = title.split_once(char::is_whitespace)?;
    let (dash, slug) = rest.trim_start().split_once(char::is_whitespace)?;
    let date = date.parse().ok().filter(|_| date.len() == "YYYY-MM-DD".len())?;
    DASHES.contains(&dash).then(|| (date, slug.trim()))
}

fn fields(body: &[Line<'_>], above: usize) -> BTreeMap<String, FieldValue> {
    let head = body.split(|line| line.level().is_some()).next().unwrap_or_default();
    let margin = head.iter().find(|line| line.is_prose()).map_or(0, Line::indent);
    let mut fields = BTreeMap::new();
    for (index, line) in head.iter().enumerate().filter(|(_, line)| line.indent() <= margin) {
        let Some(field) = Field::on(line) else { continue };
        let below = head[index + 1..].iter().take_while(|line| line.indent() > margin);
        let parts: Vec<&str> =
            [field.value].into_iter().chain(below.map_while(continuation)).collect();
        let first = above + line.number;
        let value = FieldValue {
            text: parts.join(" ").trim().to_owned(),
            lines: first..first + parts.len(),
        };
        fields.entry(field.name.to_lowercase().replace([' ', '_'], "-")).or_insert(value);
    }
    fields
}

fn says_todo(line: &Line<'_>) -> bool {
    let text = line.text();
    text.contains("TODO")
        && (is_todo(text)
            || MarkerKind::opening(text).is_some_and(|(_, rest)| is_todo(rest))
            || Field::on(line).is_some_and(|field| is_todo(field.value)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Log {
        Log::parse(text, &RepoPath::new("trail/log.md"))
    }

    fn keys(text: &str) -> Vec<String> {
        read(text).entries.into_iter().map(|entry| entry.key).collect()
    }

    fn marked(body: &str) -> Vec<String> {
        let log = read(&format!("## 2026-01-02 — a\n\n{body}"));
        log.entries[0].markers.iter().map(|marker| marker.text.clone()).collect()
    }

    #[test]
    fn any_dash_makes_a_heading_and_repeats_are_numbered() {
        let text = "## 2026-01-02 — a/b: c.\n## 2026-01-01 - x\n## 2026-01-01 \u{fffd} x\n## 2026-01-01 – x\n";
        assert_eq!(
            keys(text),
            ["2026-01-02/a/b: c.", "2026-01-01/x", "2026-01-01/x~2", "2026-01-01/x~3"]
        );
    }

    #[test]
    fn a_broken_heading_is_named_and_lends_no_markers_to_the_entry_above() {
        for broken in
            ["## 2026-01-03: b", "## 2026-13-03 — b", "# 2026-01-03 — b", "## 3 Jan 2026 — b"]
        {
            let log = read(&format!("## 2026-01-02 — a\n{broken}\n[!DECISION] B\n"));
            assert_eq!((log.entries.len(), log.entries[0].markers.len()), (1, 0), "{broken}");
            assert_eq!(log.problems[0].location.as_ref().unwrap().line, Some(2));
        }
    }

    #[test]
    fn a_heading_with_no_date_is_part_of_its_entry() {
        let log = read("## 2026-01-02 — a\n## * é\n#\n## [ ] ü\n[!DECISION] A\n");
        assert_eq!((log.entries[0].markers.len(), log.problems.len()), (1, 0));
    }

    #[test]
    fn a_marker_opens_a_line_outside_code_and_keeps_its_paragraph() {
        let body = "[!DECISION] One,\nwrapped.\n- **[!REVERSAL]** Two\n\n> [!REALIZATION]\n> Three\n\n\
                    > [!IMPORTANT] no\n\nWe use [!DECISION] here.\n\n`[!DECISION]` no\n\n\
                    ```\n[!DECISION] no\n```\n[!DECISION] TODO\n\n[!DECISION] a\u{b}b\n";
        assert_eq!(marked(body), ["One, wrapped.", "Two", "Three", "a\u{b}b"]);
    }

    #[test]
    fn fields_are_those_above_the_first_section() {
        let log = read(
            "## 2026-01-02 — a\n- Target: x,\n  y\n  - outcome: nested\n### Action\n- delta: no\n",
        );
        let entry = &log.entries[0];
        assert_eq!(
            ["target", "outcome", "delta"].map(|name| entry.field(name)),
            [Some("x, y"), None, None]
        );
    }

    #[test]
    fn a_heading_in_a_fence_or_a_comment_is_no_entry() {
        for (open, close) in [("```md", "```"), ("<!--", "-->")] {
            let text = format!("## 2026-01-02 — a\n\n{open}\n## 2026-01-03 — b\n{close}\n");
            assert_eq!(keys(&text), ["2026-01-02/a"]);
        }
    }

    #[test]
    fn a_merge_conflict_is_named_and_its_marks_are_no_part_of_a_decision() {
        let log = read(
            "## 2026-01-01 — a\n\n<<<<<<< HEAD\n## 2026-01-02 — b\n[!DECISION] B\n=======\n\
             ## 2026-01-02 — c\n[!DECISION] C\n>>>>>>> side\n",
        );
        let markers = log.entries.iter().flat_map(|entry| &entry.markers);
        assert_eq!(markers.map(|marker| &marker.text).collect::<Vec<_>>(), ["B", "C"]);
        assert_eq!(log.problems[0].to_string(), "trail/log.md:3: a merge conflict starts here");
    }

    #[test]
    fn a_fence_left_open_costs_no_later_entry() {
        let log = read("## 2026-01-02 — a\n```\n## 2026-01-03 — b\n```sh\nx\n```\n[!DECISION] B\n");
        assert_eq!(log.entries[1].markers[0].line, 7);
        assert_eq!(log.problems[0].location.as_ref().unwrap().line, Some(2));
    }
}
