//! Faults in the decision file, and citations that no longer hold.

use std::collections::{BTreeSet, HashMap};

use super::sessions::{path_of, stems};
use super::{Category, SESSIONS};
use crate::sources::markdown::{Document, first_date, sections};
use crate::sources::memory::{Entry, PATH, entries, number_of, problem};
use crate::{
    Checkout, Decision, Problem, ProblemKind, RepoPath, Result, Source, Status, files, text,
};

/// Every `DEC-007` in `text`.
pub(super) fn ids_in(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices("DEC-").filter_map(|(start, prefix)| {
        let digits = text[start + prefix.len()..].bytes().take_while(u8::is_ascii_digit).count();
        (digits > 0).then(|| &text[start..start + prefix.len() + digits])
    })
}

/// Every id within a `[per DEC-007]` or a `[per DEC-007, DEC-009]`.
fn citations_in(line: &str) -> impl Iterator<Item = &str> {
    line.split('[')
        .skip(1)
        .filter_map(|bracket| {
            let (inner, _) = bracket.split_once(']')?;
            inner.strip_prefix("per ").or(inner.strip_prefix("Per "))
        })
        .flat_map(ids_in)
}

/// What is wrong with the decision file, and with the citations in tracked files and session logs.
/// `None` if there is no decision file.
pub fn check(checkout: &Checkout) -> Result<Option<Vec<Problem>>> {
    let Some(bytes) = files::read(&checkout.file(&RepoPath::new(PATH))?)? else { return Ok(None) };
    let text = text::decode(&bytes);
    let document = Document::parse(&text);
    let book = checkout.readable_book()?;
    let own = book.decisions.iter().filter(|one| one.source == Source::DecisionMemory);
    let known = Known(own.filter_map(|one| Some((number_of(one.id.as_str())?, one))).collect());

    let read = book
        .problems
        .iter()
        .filter(|one| one.source == Source::DecisionMemory && one.origin.is_none());
    let mut found: Vec<Problem> = read.cloned().collect();
    let entries = entries(&document);
    for entry in &entries {
        found.extend(faults_of(entry, known.0.get(&entry.number).copied()));
    }
    for section in
        sections(&document.lines).filter(|section| section.is_named(&["Quick Reference"]))
    {
        let first_entry =
            entries.iter().map(Entry::line).find(|&line| line > section.heading.number);
        for line in section.body.iter().take_while(|line| Some(line.number) != first_entry) {
            found.extend(ids_in(line.text()).filter_map(|id| known.fault(id, PATH, line.number)));
        }
    }
    for entry in &entries {
        let is_current = known.0.get(&entry.number).is_some_and(|one| one.status == Status::Active);
        for line in entry.section.body.iter().filter(|_| is_current) {
            found.extend(
                citations_in(line.text()).filter_map(|id| known.fault(id, PATH, line.number)),
            );
        }
    }
    found.sort_by_key(|problem| problem.location.as_ref().and_then(|at| at.line));

    let mut paths: BTreeSet<RepoPath> = checkout.repo().tracked()?.into_iter().collect();
    paths.extend(stems(checkout.root())?.iter().map(|stem| path_of(stem)));
    paths.remove(&RepoPath::new(PATH));
    for path in &paths {
        found.extend(known.faults_in(checkout, path));
    }
    Ok(Some(found))
}

fn faults_of(entry: &Entry<'_>, decision: Option<&Decision>) -> Vec<Problem> {
    let id = &entry.id;
    let mut found = Vec::new();
    let mut report = |line, cause: String, fix: &str| {
        found.push(problem(ProblemKind::Malformed, line, cause).fix(fix));
    };
    let status = decision.map_or(entry.status(), |decision| decision.status);
    let mut needed = vec!["Category", "Date", "Status"];
    if matches!(status, Status::Active | Status::Proposed) {
        needed.extend(["Context", "Decision", "Rationale", "Consequences"]);
    }
    needed.retain(|name| entry.text(name).is_none());
    needed.extend(entry.title.is_empty().then_some("title"));
    if !needed.is_empty() {
        report(entry.line(), format!("{id} has no {}", needed.join(", ")), "add what is missing");
    }
    if let Some((category, line)) =
        entry.value("Category").filter(|(value, _)| Category::named(value).is_none())
    {
        let fix = format!("use one of {}", Category::NAMES.join(", "));
        report(line, format!("{id} has the unknown category {category}"), &fix);
    }
    if let Some((date, line)) = entry.value("Date").filter(|(value, _)| first_date(value).is_none())
    {
        report(line, format!("{id} has {date} as its date"), "write it as YYYY-MM-DD");
    }
    let (stated, line) = entry.value("Status").unwrap_or_default();
    let is_bare =
        stated.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).count() == 1;
    let has_successor = decision.is_some_and(|decision| !decision.superseded_by.is_empty());
    match entry.status() {
        Status::Retired if is_bare && entry.text("Reason").is_none() => {
            report(line, format!("{id} is deprecated without a reason"), "add a **Reason:** line");
        }
        Status::Superseded if !has_successor && entry.links().is_empty() => {
            report(
                line,
                format!("{id} is superseded, but by no entry"),
                "write SUPERSEDED by [DEC-nnn]",
            );
        }
        _ => {}
    }
    found
}

/// The decisions by number.
struct Known<'a>(HashMap<u32, &'a Decision>);

impl Known<'_> {
    /// A file that cannot be read as text cites nothing.
    fn faults_in(&self, checkout: &Checkout, path: &RepoPath) -> Vec<Problem> {
        let bytes = checkout
            .file(path)
            .and_then(|file| files::read(&file))
            .ok()
            .flatten()
            .unwrap_or_default();
        let text = text::decode(&bytes);
        if !text.contains("DEC-") || text.contains('\0') {
            return Vec::new();
        }
        let is_log = path.is_within(SESSIONS);
        let mut found = Vec::new();
        for (line, number) in text.lines().zip(1..) {
            let mut ids: Vec<&str> =
                if is_log { ids_in(line).collect() } else { citations_in(line).collect() };
            // A log tells of what held at the time.
            ids.retain(|id| !is_log || self.get(id).is_none());
            found.extend(ids.iter().filter_map(|id| self.fault(id, path.as_str(), number)));
        }
        found
    }

    fn get(&self, id: &str) -> Option<&Decision> {
        self.0.get(&number_of(id)?).copied()
    }

    fn fault(&self, id: &str, file: &str, line: usize) -> Option<Problem> {
        let (fault, fix) =
            match self.get(id).map(|cited| (cited.status, cited.superseded_by.first())) {
                None => ("no entry".to_owned(), "correct the id".to_owned()),
                Some((Status::Superseded, Some(new))) => (
                    format!("superseded by {new}"),
                    format!("check this against {new}, and cite that"),
                ),
                Some((Status::Active | Status::Proposed | Status::Note, _)) => return None,
                Some((status, _)) => {
                    (status.to_string(), "check this, and drop the citation".to_owned())
                }
            };
        let cause = format!("{id} is cited here, but is {fault}");
        Some(
            Problem::new(Source::DecisionMemory, ProblemKind::Dangling, cause)
                .at(file, Some(line))
                .fix(fix),
        )
    }
}
