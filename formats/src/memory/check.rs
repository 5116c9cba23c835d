//! Faults in the decision file, and citations that no longer hold.

use std::collections::{BTreeSet, HashMap};

use forewarn_core::{
    Checkout, Decision, DecisionSet, Problem, ProblemKind, RepoPath, Result, Status,
};

use super::proposal::category_in;
use super::sessions::{path_of, stems};
use super::{
    CATEGORIES, MemoryEntry, PATH, PROSE_FIELDS, SESSIONS, SOURCE, entries, entries_by_number,
    number_of, problem,
};
use crate::markdown::{Document, Line, first_date, is_ambiguous_date, section_named, split_digits};
use crate::read_text;

/// Every `DEC-007` in `text`.
pub(super) fn ids_in(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices("DEC-").filter_map(|(start, prefix)| {
        let digits = split_digits(&text[start + prefix.len()..]).0.len();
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
    let Some(text) = read_text(checkout, &RepoPath::new(PATH))? else { return Ok(None) };
    let document = Document::parse(&text);
    let entries = entries(&document);
    let decision_set = checkout.readable_decision_set()?;
    let known = Known(entries_by_number(decision_set), decision_set);

    let is_own = |one: &&Problem| one.source == SOURCE && one.origin.is_none();
    let mut found: Vec<Problem> = decision_set.problems.iter().filter(is_own).cloned().collect();
    for entry in &entries {
        let decision = known.0.get(&entry.number).copied();
        found.extend(faults_of(entry, decision));
        if decision.is_some_and(|decision| decision.status == Status::Active) {
            for line in entry.section.body {
                found.extend(known.faults(citations_in(line.text()), PATH, line.number));
            }
        }
    }
    for line in quick_reference(&document, &entries) {
        found.extend(known.faults(ids_in(line.text()), PATH, line.number));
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

/// The lines of the Quick Reference, up to any entry within its section.
fn quick_reference<'a>(document: &'a Document<'a>, entries: &[MemoryEntry<'_>]) -> &'a [Line<'a>] {
    let Some(section) = section_named(&document.lines, "Quick Reference") else { return &[] };
    let first_entry =
        entries.iter().map(MemoryEntry::line).find(|&line| line > section.heading.number);
    section.body.split(|line| Some(line.number) == first_entry).next().unwrap_or_default()
}

fn faults_of(entry: &MemoryEntry<'_>, decision: Option<&Decision>) -> Vec<Problem> {
    let id = &entry.id;
    let mut found = Vec::new();
    let mut report = |line, cause: String, fix: &str| {
        found.push(problem(ProblemKind::Malformed, line, cause).fix(fix));
    };
    let status = decision.map_or(entry.status(), |decision| decision.status);
    let mut needed = vec!["Category", "Date", "Status"];
    if matches!(status, Status::Active | Status::Proposed) {
        needed.extend(PROSE_FIELDS);
    }
    needed.retain(|name| entry.text(name).is_none());
    needed.extend(entry.title.is_empty().then_some("title"));
    if !needed.is_empty() {
        report(entry.line(), format!("{id} has no {}", needed.join(", ")), "add what is missing");
    }
    if let Some((category, line)) =
        entry.value("Category").filter(|(value, _)| category_in(value).is_none())
    {
        let fix = format!("use one of {}", CATEGORIES.join(", "));
        report(line, format!("{id} has the unknown category {category}"), &fix);
    }
    let is_unclear = |date: &str| first_date(date).is_none() || is_ambiguous_date(date);
    if let Some((date, line)) = entry.value("Date").filter(|(date, _)| is_unclear(date)) {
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

/// The entries by number, and the set that they are in.
struct Known<'a>(HashMap<u32, &'a Decision>, &'a DecisionSet);

impl Known<'_> {
    /// A file that cannot be read as text cites nothing.
    fn faults_in(&self, checkout: &Checkout, path: &RepoPath) -> Vec<Problem> {
        let text = read_text(checkout, path).ok().flatten().unwrap_or_default();
        if !text.contains("DEC-") || text.contains('\0') {
            return Vec::new();
        }
        let is_log = path.is_within(SESSIONS);
        let mut found = Vec::new();
        for (line, number) in text.lines().zip(1..) {
            if is_log {
                // A log tells of what held at the time.
                let unknown = ids_in(line).filter(|id| self.get(id).is_none());
                found.extend(self.faults(unknown, path.as_str(), number));
            } else {
                found.extend(self.faults(citations_in(line), path.as_str(), number));
            }
        }
        found
    }

    fn get(&self, id: &str) -> Option<&Decision> {
        self.0.get(&number_of(id)?).copied()
    }

    /// A problem for each of the `cited` ids that names no entry, or one that has ended.
    fn faults<'i>(
        &self,
        cited: impl Iterator<Item = &'i str>,
        file: &str,
        line: usize,
    ) -> Vec<Problem> {
        let fault_of = |id| {
            let (fault, fix) = match self.get(id) {
                None => ("no entry".to_owned(), "correct the id".to_owned()),
                Some(one)
                    if matches!(one.status, Status::Active | Status::Proposed | Status::Note) =>
                {
                    return None;
                }
                Some(one) => {
                    // What replaced it may have ended in turn.
                    let chain = self.1.supersession_chain(one);
                    let fix = match chain.iter().find(|later| later.status == Status::Active) {
                        Some(now) => format!("check this against {}, and cite that", now.id),
                        None => "check this, and drop the citation".to_owned(),
                    };
                    let by = one.superseded_by.first().map(|new| format!(" by {new}"));
                    (format!("{}{}", one.status, by.unwrap_or_default()), fix)
                }
            };
            let cause = format!("{id} is cited here, but is {fault}");
            Some(problem(ProblemKind::Dangling, line, cause).at(file, Some(line)).fix(fix))
        };
        cited.filter_map(fault_of).collect()
    }
}
