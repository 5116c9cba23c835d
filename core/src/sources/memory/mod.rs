//! A decision memory: numbered entries in one file.

mod entry;
mod links;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

pub(crate) use entry::{Entry, PROSE_FIELDS, entries, number_of};

use super::markdown::{
    Document, KNOWN_STATUSES, Line, first_moment, scope_of, unknown_status, unmarked,
};
use super::{Format, Search, SourceFile, id_collisions};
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
    let mut problems = unread_lines(document);
    let entries = entries(document);
    let mut decisions: Vec<Decision> =
        entries.iter().map(|entry| decision(entry, &mut problems)).collect();
    let (mut first_lines, mut taken) = (HashMap::new(), HashSet::new());
    for (entry, decision) in entries.iter().zip(&mut decisions) {
        let first_line = *first_lines.entry(entry.number).or_insert(entry.line());
        if first_line != entry.line() {
            decision.id = id_collisions::distinct_id(decision, &mut taken);
            let (number, id) = (&entry.id, &decision.id);
            let cause =
                format!("{number} is also on line {first_line}, so this entry goes by {id}");
            let repeated = problem(ProblemKind::Duplicate, entry.line(), cause);
            problems.push(repeated.fix("renumber one, with the links to it"));
        }
    }
    links::resolve(&entries, &mut decisions, &mut problems);
    Records { decisions, problems, ..Records::default() }
}

/// The lines that may cost an entry.
fn unread_lines(document: &Document<'_>) -> Vec<Problem> {
    let mut problems = document.problems(Source::DecisionMemory, PATH);
    let mut report = |line: &Line<'_>, cause: &str, fix: &str| {
        problems.push(problem(ProblemKind::Malformed, line.number, cause.to_owned()).fix(fix));
    };
    if let Some(line) = document.lines.iter().find(|line| line.raw.contains('\0')) {
        report(line, "this line is not text, so entries may be missed", "save the file as UTF-8");
    }
    for line in document.lines.iter().filter(|line| entry::is_broken_heading(line)) {
        let cause = "this is no heading, so its entry is not read";
        report(line, cause, "start the line with `### [DEC-`");
    }
    problems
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
        ("title", Some(entry.title.to_owned()).filter(|title| !title.is_empty())),
        ("category", category),
        ("context", entry.text("Context")),
        ("consequences", entry.text("Consequences")),
        ("reason", entry.text("Reason")),
    ];
    decision.details =
        details.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect();
    decision
}
