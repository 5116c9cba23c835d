//! Rows in files of their own, which no two branches both write.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::row::{DISPUTED, verdict_in};
use super::write::random_id;
use super::{ROW_FOLDER, Versions};
use crate::format::SourceFile;
use crate::{
    Decision, DecisionId, Fix, Problem, ProblemKind, Records, RepoPath, Source, Status, text,
};

/// Whether `path` is a row file, rather than a README or an editor's copy beside them.
pub fn is_row_file(path: &RepoPath) -> bool {
    let is_yaml =
        |(_, end): (&str, &str)| ["yml", "yaml"].iter().any(|one| one.eq_ignore_ascii_case(end));
    path.is_within(ROW_FOLDER)
        && !path.name().starts_with('.')
        && path.name().rsplit_once('.').is_some_and(is_yaml)
}

/// The file for a new row.
pub(crate) fn path_for(id: &str) -> RepoPath {
    let is_plain = id.len() <= 40 && text::slug(id, 40) == id.replace('_', "-");
    if is_plain { RepoPath::new(format!("{ROW_FOLDER}/{id}.yml")) } else { path_for_copy(id) }
}

/// The file for one more copy of a row, as an answer to a proposal is. Two branches may each write one.
pub(crate) fn path_for_copy(id: &str) -> RepoPath {
    RepoPath::new(format!("{ROW_FOLDER}/{}-{}.yml", text::slug(id, 40), random_id('a')))
}

/// Reads the ledger and its row files as one.
pub(super) fn parse(files: &[SourceFile]) -> Records {
    let mut versions = Versions::default();
    let mut read =
        |file: &SourceFile| versions.records(&file.bytes, Source::Ledger, file.path.as_str());
    let (row_files, ledger): (Vec<_>, Vec<_>) =
        files.iter().partition(|one| is_row_file(&one.path));
    let mut all = ledger.into_iter().next().map(&mut read).unwrap_or_default();
    if row_files.is_empty() {
        return all;
    }
    let mut more: Vec<Records> = row_files.into_iter().map(read).collect();
    // Their names are random.
    more.sort_by_key(written_at);
    for mut records in more {
        all.decisions.append(&mut records.decisions);
        all.validations.append(&mut records.validations);
        all.goals.append(&mut records.goals);
        all.problems.append(&mut records.problems);
    }
    let mut problems = Vec::new();
    unite(&mut all.validations, |one| &one.id, |_, _| {});
    unite(
        &mut all.goals,
        |one| &one.id,
        |first, copy| {
            if is_later(first.status, copy.status) {
                *first = copy;
            }
        },
    );
    unite(&mut all.decisions, |one| &one.id, |first, copy| problems.extend(join(first, copy)));
    all.problems.append(&mut problems);
    all
}

/// When the first row of a file was written.
pub(crate) fn written_at(records: &Records) -> Option<jiff::Timestamp> {
    let decided = records.decisions.first().and_then(|one| one.at);
    decided
        .or(records.validations.first().map(|one| one.at))
        .or(records.goals.first().and_then(|one| one.at))
}

/// Whether `problem` is of a row file that contradicts another copy of its row.
pub(crate) fn is_disagreement(problem: &Problem) -> bool {
    let is_in_row_file =
        problem.location.as_ref().is_some_and(|at| is_row_file(&RepoPath::new(&at.file)));
    is_in_row_file && (problem.kind == ProblemKind::Duplicate || problem.message == DISPUTED)
}

/// Keeps the first of each id, and has `join` take in its copies.
fn unite<T>(rows: &mut Vec<T>, id: impl Fn(&T) -> &DecisionId, mut join: impl FnMut(&mut T, T)) {
    let mut positions: HashMap<DecisionId, usize> = HashMap::new();
    for row in std::mem::take(rows) {
        match positions.entry(id(&row).clone()) {
            Entry::Occupied(first) => join(&mut rows[*first.get()], row),
            Entry::Vacant(free) => {
                free.insert(rows.len());
                rows.push(row);
            }
        }
    }
}

fn is_later(first: Status, copy: Status) -> bool {
    first == Status::Proposed && copy != Status::Proposed
}

/// A copy in another file is an answer to a proposal, or a row on its way in or out of the ledger.
fn join(first: &mut Decision, copy: Decision) -> Option<Problem> {
    let location = copy.location.clone();
    let problem = |kind, message: &str, fix: Fix| {
        Some(Problem { location, ..Problem::new(Source::Ledger, kind, message).fix(fix) })
    };
    if (&first.text, &first.scope, first.ends()) != (&copy.text, &copy.scope, copy.ends()) {
        let place = first.location.as_ref().map(ToString::to_string).unwrap_or_default();
        let message = format!("the id {} is already taken in {place}", copy.id);
        return problem(
            ProblemKind::Duplicate,
            &message,
            "delete one, or give it another id".into(),
        );
    }
    // A row that stays proposed although it names who answered is in dispute already.
    let is_answered = |one: &Decision| one.by.as_deref().and_then(verdict_in).is_some();
    if is_later(first.status, copy.status) && !is_answered(first) {
        *first = copy;
    } else if is_answered(first)
        && ![first.status, copy.status].contains(&Status::Proposed)
        && first.status != copy.status
    {
        first.status = Status::Proposed;
        return problem(ProblemKind::Malformed, DISPUTED, Fix::Answer);
    }
    None
}
