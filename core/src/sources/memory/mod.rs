//! A decision memory: numbered entries in one file.

mod entry;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::collections::hash_map::{self, HashMap};

pub(crate) use entry::{Entry, entries, number_of};

use super::markdown::links::Side;
use super::markdown::{Document, KNOWN_STATUSES, first_moment, scope_of, unknown_status, unmarked};
use super::{Format, Search, SourceFile};
use crate::{
    Decision, Location, Problem, ProblemKind, Records, RepoPath, Result, Source, Status, text,
};

/// Where the decisions are, from the repository root.
pub const PATH: &str = "docs/DECISION_MEMORY.md";

/// The format.
pub struct Memory;

impl Format for Memory {
    fn source(&self) -> Source {
        Source::DecisionMemory
    }

    fn find(&self, _search: &Search<'_>) -> Result<Vec<RepoPath>> {
        Ok(vec![RepoPath::new(PATH)])
    }

    fn parse(&self, files: &[SourceFile]) -> Records {
        let text = text::decode(files.first().map_or(&[], |file| &file.bytes));
        records(&Document::parse(&text))
    }
}

pub(crate) fn problem(kind: ProblemKind, line: usize, cause: String) -> Problem {
    Problem::new(Source::DecisionMemory, kind, cause).at(PATH, Some(line))
}

pub(crate) fn records(document: &Document<'_>) -> Records {
    let mut problems = document.problems(Source::DecisionMemory, PATH);
    if let Some(line) = document.lines.iter().find(|line| line.raw.contains('\0')) {
        let cause = "this line is not text, so entries may be missed".to_owned();
        problems.push(
            problem(ProblemKind::Malformed, line.number, cause).fix("save the file as UTF-8"),
        );
    }
    for line in document.lines.iter().filter(|line| entry::is_broken_heading(line)) {
        let cause = "this is no heading, so its entry is not read".to_owned();
        problems.push(
            problem(ProblemKind::Malformed, line.number, cause)
                .fix("start the line with `### [DEC-`"),
        );
    }
    let mut kept: Vec<Entry> = Vec::new();
    let mut positions: HashMap<u32, usize> = HashMap::new();
    for entry in entries(document) {
        match positions.entry(entry.number) {
            hash_map::Entry::Vacant(free) => {
                free.insert(kept.len());
                kept.push(entry);
            }
            hash_map::Entry::Occupied(taken) => {
                let first = kept[*taken.get()].line();
                let cause =
                    format!("{} is also on line {first}, so this entry is not read", entry.id);
                problems
                    .push(problem(ProblemKind::Duplicate, entry.line(), cause).fix("renumber it"));
            }
        }
    }
    let mut decisions: Vec<Decision> =
        kept.iter().map(|entry| decision(entry, &mut problems)).collect();

    let mut pairs = BTreeSet::new();
    for (this, entry) in kept.iter().enumerate() {
        let mut seen = BTreeSet::new();
        for link in entry.links().into_iter().filter(|link| !link.is_partial) {
            match (number_of(&link.name).and_then(|number| positions.get(&number)), link.side) {
                (Some(&old), Side::New) => drop(pairs.insert((this, old))),
                (Some(&new), Side::Old) => drop(pairs.insert((new, this))),
                (None, _) if !seen.insert(link.name.clone()) => {}
                (None, side) => {
                    let cause =
                        format!("{} {} {}, which is no entry", entry.id, side.verb(), link.name);
                    problems.push(
                        problem(ProblemKind::Dangling, link.line, cause).fix("correct the id"),
                    );
                    if side == Side::Old && decisions[this].status == Status::Active {
                        decisions[this].status = Status::Superseded;
                    }
                }
            }
        }
    }
    for (new, old) in pairs {
        let old = decisions[old].id.clone();
        decisions[new].supersedes.push(old);
    }
    Records { decisions, problems, ..Records::default() }
}

fn decision(entry: &Entry<'_>, problems: &mut Vec<Problem>) -> Decision {
    // A title may be a mere topic, so the rule itself has to reach the agent too.
    let text = match entry.text("Decision") {
        Some(rule) if entry.title.is_empty() || rule.starts_with(entry.title) => rule,
        Some(rule) => format!("{}: {rule}", entry.title),
        None => entry.title.to_owned(),
    };
    let mut decision = Decision::new(Source::DecisionMemory, &entry.id, text);
    decision.why = entry.text("Rationale").or_else(|| entry.text("Context"));
    decision.at = entry.value("Date").and_then(|(date, _)| first_moment(&date));
    decision.location = Some(Location { file: PATH.to_owned(), line: Some(entry.line()) });
    decision.status = entry.status();
    if let (Status::Note, Some((value, line))) = (decision.status, entry.value("Status")) {
        problems.push(
            problem(ProblemKind::Malformed, line, unknown_status(&value)).fix(KNOWN_STATUSES),
        );
    }
    match scope_of(&entry.paths()) {
        Ok(scope) => decision.scope = scope,
        Err(cause) => {
            let problem = problem(ProblemKind::Malformed, entry.line(), cause);
            problems.push(problem.fix("shorten it; until then the entry governs nothing"));
        }
    }
    let category = entry.value("Category").map(|(category, _)| unmarked(&category).to_uppercase());
    let details = [
        ("category", category),
        ("context", entry.text("Context")),
        ("consequences", entry.text("Consequences")),
        ("reason", entry.text("Reason")),
    ];
    decision.details =
        details.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect();
    decision
}
