//! One session's file, read.

use std::collections::HashMap;

use super::record::{Record, RecordId};
use crate::sources::markdown::{Document, cells, without_bullet};
use crate::{Problem, ProblemKind, RepoPath, Source, Status, text};

/// The records of one file, with links made mutual and each status derived.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sheet {
    pub records: Vec<Record>,
    pub problems: Vec<Problem>,
    /// The highest number on any line or in any link, readable or not.
    pub highest: u32,
    /// The last line that belongs to a record.
    pub end: Option<usize>,
}

impl Sheet {
    pub fn from_bytes(bytes: &[u8], path: &RepoPath) -> Self {
        Self::read(&Document::parse(&text::decode(bytes)), path)
    }

    pub fn read(document: &Document<'_>, path: &RepoPath) -> Self {
        let mut sheet = Self::default();
        sheet.problems.extend(document.problem(Source::Drift, path.as_str()));
        let mut positions: HashMap<RecordId, usize> = HashMap::new();
        let mut indent_of_open_record = None;
        for line in &document.lines {
            let below_a_record = indent_of_open_record.is_some_and(|open| line.indent() > open);
            let id = RecordId::opening(line.text())
                .filter(|_| line.text().contains('|') || (line.is_prose() && !below_a_record));
            let Some(id) =
                id.or_else(|| RecordId::misplaced(line.text()).filter(|_| !below_a_record))
            else {
                match sheet.records.last_mut().filter(|_| below_a_record && line.is_prose()) {
                    Some(record) => {
                        for cell in cells(without_bullet(line.text())) {
                            record.read_marks(&cell);
                        }
                        sheet.end = Some(line.number);
                    }
                    None if line.text().is_empty() => {}
                    None => indent_of_open_record = None,
                }
                continue;
            };
            indent_of_open_record = None;
            sheet.highest = sheet.highest.max(id.0);
            let problem = |kind, cause: String| {
                Problem::new(Source::Drift, kind, cause).at(path.as_str(), Some(line.number))
            };
            match (Record::parse(line.text()), positions.get(&id)) {
                (Err(lack), _) => sheet.problems.push(
                    problem(ProblemKind::Malformed, format!("{id} is not read: {lack}"))
                        .fix(format!("write it as `{id} | scope | chosen approach | acceptance`")),
                ),
                (Ok(_), Some(&first)) => {
                    let first = sheet.records[first].line;
                    let cause = format!("this {id} is not read: line {first} has the same id");
                    let problem = problem(ProblemKind::Duplicate, cause);
                    sheet.problems.push(problem.fix("give it a number of its own"));
                }
                (Ok(record), None) => {
                    positions.insert(id, sheet.records.len());
                    sheet.records.push(Record { line: line.number, ..record });
                    (indent_of_open_record, sheet.end) = (Some(line.indent()), Some(line.number));
                }
            }
        }
        sheet.link(&positions, path);
        sheet
    }

    /// Either end may state a replacement. This makes both ends say it.
    fn link(&mut self, positions: &HashMap<RecordId, usize>, path: &RepoPath) {
        let mut links = Vec::new();
        for record in &self.records {
            let named = record.supersedes.iter().chain(&record.superseded_by);
            self.highest = named.fold(self.highest, |highest, id| highest.max(id.0));
            if record.status.has_bound() {
                links.extend(record.supersedes.iter().map(|&old| (old, record.id)));
            }
            for &new in &record.superseded_by {
                links.push((record.id, new));
                if !positions.contains_key(&new) {
                    let cause = format!("{} is superseded by {new}, which is not there", record.id);
                    let problem = Problem::new(Source::Drift, ProblemKind::Dangling, cause);
                    let problem = problem.at(path.as_str(), Some(record.line));
                    self.problems.push(problem.fix("correct the id, or restore that record"));
                }
            }
        }
        for (old, new) in links {
            if let (Some(&was), Some(&now)) = (positions.get(&old), positions.get(&new)) {
                self.records[was].status = Status::Superseded;
                self.records[was].superseded_by.push(new);
                self.records[now].supersedes.push(old);
            }
        }
        for record in &mut self.records {
            for ids in [&mut record.supersedes, &mut record.superseded_by] {
                ids.sort_unstable();
                ids.dedup();
            }
        }
    }

    pub fn get(&self, id: RecordId) -> Option<&Record> {
        self.records.iter().find(|record| record.id == id)
    }

    pub fn active(&self) -> impl Iterator<Item = &Record> {
        self.records.iter().filter(|record| record.is_active())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Sheet {
        Sheet::from_bytes(text.as_bytes(), &RepoPath::new("s.md"))
    }

    fn active(text: &str) -> Vec<u32> {
        read(text).active().map(|record| record.id.0).collect()
    }

    #[test]
    fn either_end_may_state_a_replacement() {
        for text in [
            "D-1 | s | a | ok | superseded by D-2\nD-2 | s | b | ok",
            "D-1 | s | a | ok\nD-2 | s | b | ok | supersedes: D-1",
            "- D-1 | s | a | ok\n- D-2 | s | b | ok\n  - **Supersedes:** D-1",
        ] {
            assert_eq!(active(text), [2], "{text}");
            assert_eq!(read(text).records[1].supersedes, [RecordId(1)], "{text}");
        }
    }

    #[test]
    fn a_proposal_replaces_nothing() {
        assert_eq!(active("D-1 | s | a | ok\nD-2 | s | b | proposed | supersedes: D-1"), [1]);
    }

    #[test]
    fn code_prose_and_table_headers_are_no_records() {
        let text = "# D-7 notes\n\n| id | scope | approach |\n|---|---|---|\n| D-1 | s | a |\n\n\
                    See D-1.\n  superseded\n```\nD-2 | s | b | ok\n```\n<!-- D-3 | s | c -->\n";
        assert_eq!(active(text), [1]);
        assert_eq!(read(text).problems, []);
    }

    #[test]
    fn an_id_behind_a_word_is_reported() {
        assert_eq!(read("Decision D-1 | s | a").problems.len(), 1);
    }

    #[test]
    fn a_broken_line_costs_itself_only_and_keeps_its_number() {
        let sheet = read("D-1 | s | a\nD-5 | s\nD-1 | t | b\nD-2 | u | c\n");
        let lines = sheet.problems.iter().map(|one| one.location.as_ref().unwrap().line.unwrap());
        assert_eq!(lines.collect::<Vec<_>>(), [2, 3]);
        assert_eq!((sheet.records.len(), sheet.highest), (2, 5));
    }
}
