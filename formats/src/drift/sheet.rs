//! One session's file, read.

use std::collections::HashMap;

use forewarn_core::{Problem, ProblemKind, RepoPath, Status, text};

use super::SOURCE;
use super::record::{Record, RecordId, scope_key};
use crate::markdown::{Document, Line, cells, without_bullet};

/// The records of one file, with links made mutual and each status derived.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sheet {
    pub records: Vec<Record>,
    pub problems: Vec<Problem>,
    /// The highest number on any line or in any link, readable or not.
    pub highest: u32,
    /// The last line that belongs to a record.
    pub end: Option<usize>,
    positions: HashMap<RecordId, usize>,
    positions_by_scope: HashMap<String, Vec<usize>>,
}

impl Sheet {
    pub fn from_bytes(bytes: &[u8], path: &RepoPath) -> Self {
        Self::read(&Document::parse(&text::decode(bytes)), path)
    }

    pub fn read(document: &Document<'_>, path: &RepoPath) -> Self {
        let problems = document.problems(SOURCE, path.as_str());
        let mut sheet = Self { problems, ..Self::default() };
        // The indent of the last record, while the lines indented below it may still follow.
        let mut open_record = None;
        for line in document.lines.iter().filter(|line| !line.text().is_empty()) {
            let is_below_a_record = open_record.is_some_and(|indent| line.indent() > indent);
            if let Some(id) = intended_id(line, is_below_a_record) {
                open_record = sheet.read_record(id, line, path).then(|| line.indent());
            } else if let Some(record) =
                sheet.records.last_mut().filter(|_| is_below_a_record && line.is_prose())
            {
                for cell in cells(without_bullet(line.text())) {
                    record.read_marks(&cell);
                }
                sheet.end = Some(line.number);
            } else {
                open_record = None;
            }
        }
        sheet.link(path);
        sheet
    }

    /// Adds the record on `line`, or else a problem. Says whether it was the record.
    fn read_record(&mut self, id: RecordId, line: &Line<'_>, path: &RepoPath) -> bool {
        self.highest = self.highest.max(id.0);
        let (kind, cause, fix) = match (Record::parse(line.text()), self.get(id)) {
            (Ok(record), None) => {
                self.push(Record { line: line.number, ..record });
                self.end = Some(line.number);
                return true;
            }
            (Ok(_), Some(first)) => (
                ProblemKind::Duplicate,
                format!("this {id} is not read: line {} has the same id", first.line),
                "give it a number of its own".to_owned(),
            ),
            (Err(lack), _) => (
                ProblemKind::Malformed,
                format!("{id} is not read: {lack}"),
                format!("write it as `{id} | scope | chosen approach | acceptance`"),
            ),
        };
        let problem = Problem::new(SOURCE, kind, cause);
        self.problems.push(problem.at(path.as_str(), Some(line.number)).fix(fix));
        false
    }

    pub fn push(&mut self, record: Record) {
        self.highest = self.highest.max(record.id.0);
        self.positions.insert(record.id, self.records.len());
        self.positions_by_scope
            .entry(scope_key(&record.scope))
            .or_default()
            .push(self.records.len());
        self.records.push(record);
    }

    /// Either end may state a replacement. This makes both ends say it.
    fn link(&mut self, path: &RepoPath) {
        let positions = &self.positions;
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
                    let problem = Problem::new(SOURCE, ProblemKind::Dangling, cause);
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
        self.records.get(*self.positions.get(&id)?)
    }

    /// The records of one scope, whatever their status.
    pub fn in_scope(&self, scope: &str) -> impl Iterator<Item = &Record> + use<'_> {
        let positions = self.positions_by_scope.get(&scope_key(scope)).into_iter().flatten();
        positions.map(|&position| &self.records[position])
    }

    pub fn active(&self) -> impl Iterator<Item = &Record> {
        self.records.iter().filter(|record| record.is_active())
    }
}

/// The id of the record that `line` is meant to be, however well it is written.
fn intended_id(line: &Line<'_>, is_below_a_record: bool) -> Option<RecordId> {
    let text = line.text();
    match RecordId::opening(text) {
        Some(id) if text.contains('|') => Some(id),
        _ if is_below_a_record => None,
        Some(id) => line.is_prose().then_some(id),
        None => RecordId::misplaced(text),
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
    fn a_merge_conflict_is_named() {
        let sheet = read("<<<<<<< HEAD\nD-1 | s | a\n=======\nD-2 | t | b\n>>>>>>> side\n");
        assert_eq!(sheet.records.len(), 2);
        assert_eq!(sheet.problems[0].to_string(), "s.md:1: a merge conflict starts here");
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
