//! A decision memory: numbered entries in one file.

use std::collections::{HashMap, HashSet};

use forewarn_core::advice::{Advice, Occasion};
use forewarn_core::format::{
    Answer, Format, Instructions, Refusal, Search, SourceFile, distinct_id,
};
use forewarn_core::{
    Checkout, Decision, Location, Problem, ProblemKind, Records, RepoPath, Result, Source, Status,
    digest, text,
};

use super::entry::{self, MemoryEntry, entries};
use super::{MemoryError, links, triggers};
use crate::markdown::links::key;
use crate::markdown::{
    Document, KNOWN_STATUSES, Line, first_moment, scope_of, unknown_status, unmarked,
};

/// Where the decisions are, from the repository root.
pub const PATH: &str = "docs/DECISION_MEMORY.md";

/// The source of its records.
pub const SOURCE: Source = Source::Format(&Memory);

/// The format.
pub struct Memory;

impl Format for Memory {
    fn name(&self) -> &'static str {
        "decision-memory"
    }

    fn description(&self) -> &'static str {
        "`docs/DECISION_MEMORY.md`."
    }

    fn instructions(&self) -> Option<Instructions> {
        Some(Instructions {
            recording: include_str!("instructions.md"),
            otherwise: "\
`docs/DECISION_MEMORY.md` holds decisions too. Cite one that applies as `[per DEC-nnn]`. Before
anything to do with security, money, bulk deletion or a one-way change, stop and ask your user.",
            in_brief: "as a proposal, with `forewarn memory propose`; see its `--help`.",
            replaces_the_ledger: true,
        })
    }

    fn find(&self, _search: &Search<'_>) -> Result<Vec<RepoPath>> {
        Ok(vec![RepoPath::new(PATH)])
    }

    fn parse(&self, files: &[SourceFile]) -> Records {
        let text = text::decode(files.first().map_or(&[], |file| &file.bytes));
        records(&Document::parse(&text))
    }

    fn has_sequential_ids(&self) -> bool {
        true
    }

    fn stated_id<'a>(&self, id: &'a str) -> &'a str {
        id.rsplit_once('+').map_or(id, |(stated, _)| stated)
    }

    /// A branch may reword an entry's title or its rule, but one that differs in both is another
    /// decision.
    fn are_versions(&self, one: &Decision, other: &Decision) -> bool {
        fn title_and_rule(entry: &Decision) -> (&str, &str) {
            let title = entry.details.get("title").unwrap_or(&entry.text);
            (title, entry.text.strip_prefix(title.as_str()).unwrap_or_default())
        }
        let ((title, rule), (other_title, other_rule)) =
            (title_and_rule(one), title_and_rule(other));
        one.at == other.at && (title == other_title || (!rule.is_empty() && rule == other_rule))
    }

    fn fingerprint(&self, decision: &Decision) -> Option<u128> {
        decision.at.map(|at| digest(&(&decision.text, at)))
    }

    fn is_spelling_of(&self, typed: &str, id: &str) -> bool {
        key(typed, "dec") == key(id, "dec")
    }

    fn citation(&self, id: &str) -> Option<String> {
        Some(format!("[per {id}]"))
    }

    fn how_to_change(&self) -> &'static str {
        "see `forewarn memory --help`"
    }

    fn whole_texts(&self, file: &SourceFile, lines: &[usize]) -> Vec<String> {
        crate::markdown::sections_at(&file.bytes, lines)
    }

    fn settle(
        &self,
        checkout: &Checkout,
        proposal: &Decision,
        answer: Answer,
    ) -> Result<(), Refusal> {
        let settled = match answer {
            Answer::Ratify => super::approve(checkout, proposal.id.as_str()),
            Answer::Reject => super::deprecate(checkout, proposal.id.as_str(), "Turned down"),
        };
        settled.map(drop).map_err(|error| match error {
            MemoryError::Engine(error) => error.into(),
            error => Refusal { cause: error.to_string(), next_step: format!("correct {PATH}") },
        })
    }

    fn check(&self, checkout: &Checkout) -> Result<Vec<Problem>> {
        Ok(super::check(checkout)?.unwrap_or_default())
    }

    fn advise(&self, checkout: &Checkout, occasion: &Occasion<'_>) -> Result<Vec<Advice>> {
        Ok([triggers::advise(checkout, occasion), super::advise(checkout, occasion)?].concat())
    }
}

pub(crate) fn problem(kind: ProblemKind, line: usize, cause: String) -> Problem {
    Problem::new(SOURCE, kind, cause).at(PATH, Some(line))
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
            decision.id = distinct_id(decision, &mut taken);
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
    let mut problems = document.problems(SOURCE, PATH);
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

fn decision(entry: &MemoryEntry<'_>, problems: &mut Vec<Problem>) -> Decision {
    // A title may be a mere topic, so the rule itself has to reach the agent too.
    let text = match entry.text("Decision") {
        Some(rule) if entry.title.is_empty() || rule.starts_with(entry.title) => rule,
        Some(rule) => format!("{}: {rule}", entry.title),
        None => entry.title.to_owned(),
    };
    let mut decision = Decision::new(SOURCE, &entry.id, text);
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
