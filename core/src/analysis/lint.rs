//! What is wrong with the records, or has drifted from the code.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::moves::{MoveOutcome, Moves};
use super::outdated::{OutdatedCitation, outdated_citations};
use super::symbols::follow;
use super::{Files, is_undefined, nearest, nearest_symbol};
use crate::format::Tree;
use crate::git::ObjectId;
use crate::{
    Checkout, Decision, DecisionId, DecisionSet, Problem, ProblemKind, RepoPath, Result, Scope,
    Source, Status, trailers,
};

/// A proposal that has waited this long is reported.
const OLD_AFTER_DAYS: i64 = 30;
/// Fewer files than this are never too many.
const BROAD_FROM_FILES: usize = 10;
/// Each guess at a mistyped entry compares it with every path.
const MAX_GUESSES: usize = 5;

/// Whether a finding fails the check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// A rule is lost, ambiguous or governs the wrong files.
    Error,
    /// Worth a look.
    Warning,
}

/// One finding.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Lint {
    /// Whether it fails the check.
    pub severity: Severity,
    /// What was found.
    #[serde(flatten)]
    pub check: Check,
}

/// What was found.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case", tag = "check")]
pub enum Check {
    /// A fault in the records themselves.
    Record {
        /// The fault.
        problem: Problem,
    },
    /// Scope entries match no file.
    DeadScope {
        /// The decision that has them.
        decision: Decision,
        /// The entries.
        entries: Vec<DeadEntry>,
        /// The scope with moved files followed and dead entries dropped. It may be empty.
        suggested_scope: Vec<String>,
    },
    /// A scope covers most of the repository.
    BroadScope {
        /// The decision that has it.
        decision: Decision,
        /// How many files it covers.
        covered: usize,
        /// How many files are tracked.
        tracked: usize,
    },
    /// A file cites a record that has been superseded.
    OutdatedCitation(OutdatedCitation),
    /// A proposed decision or goal has waited long.
    OldProposal {
        /// Its id.
        id: DecisionId,
        /// Where it is kept.
        source: Source,
        /// What it proposes.
        text: String,
        /// How long it has waited.
        days: i64,
    },
}

/// A scope entry that matches no file.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct DeadEntry {
    /// As it is written.
    pub entry: String,
    /// The entries that cover its files now, if git says that they moved.
    pub moved_to: Vec<String>,
    /// The commit that deleted its last file, if none moved.
    pub deleted_in: Option<ObjectId>,
    /// The path that is spelt most like it, if git never knew it.
    pub nearest: Option<String>,
}

/// Checks every source. `known` are faults that the decision set does not hold. Errors come first.
pub fn lint(checkout: &Checkout, known: &[Problem]) -> Result<Vec<Lint>> {
    let decision_set = checkout.readable_decision_set()?;
    let mut found: Vec<Lint> = decision_set.problems.iter().chain(known).map(of_problem).collect();
    found.extend(faults_by_format(checkout, decision_set)?);
    // This checkout may lack the files of a decision that only another branch holds.
    let live: Vec<&Decision> = (decision_set.decisions.iter())
        .filter(|one| matches!(one.status, Status::Active | Status::Proposed))
        .filter(|one| one.origin.is_none() && !one.scope.is_empty())
        .collect();
    if !live.is_empty() {
        let files = Files::tracked_in(checkout)?;
        found.extend(dead_scopes(checkout, &live, &files)?);
        found.extend(broad_scopes(&live, &files));
    }
    let outdated = outdated_citations(checkout)?.into_iter().map(Check::OutdatedCitation);
    found.extend(outdated.map(|check| Lint { severity: Severity::Warning, check }));
    found.extend(old_proposals(decision_set, checkout.environment().now()));
    found.sort_by_key(|lint| lint.severity);
    Ok(found)
}

/// What each format's own check adds. A record that is only untidy still binds, so that fails nothing.
fn faults_by_format(checkout: &Checkout, decision_set: &DecisionSet) -> Result<Vec<Lint>> {
    let key = |problem: &Problem| (problem.location.clone(), problem.message.clone());
    let mut seen: HashSet<_> = decision_set.problems.iter().map(key).collect();
    let mut found = Vec::new();
    for source in &decision_set.sources {
        for problem in source.format().check(checkout)? {
            if seen.insert(key(&problem)) {
                let is_untidy = problem.kind == ProblemKind::Malformed;
                let severity = if is_untidy { Severity::Warning } else { Severity::Error };
                found.push(Lint { severity, check: Check::Record { problem } });
            }
        }
    }
    Ok(found)
}

/// A fault that no edit here can mend fails nothing here.
fn of_problem(problem: &Problem) -> Lint {
    let can_be_mended = problem.origin.is_none()
        && problem.kind != ProblemKind::Incomplete
        && !trailers::is_permanent(problem);
    let severity = if can_be_mended { Severity::Error } else { Severity::Warning };
    Lint { severity, check: Check::Record { problem: problem.clone() } }
}

pub(super) fn dead_scopes(
    checkout: &Checkout,
    live: &[&Decision],
    files: &Files,
) -> Result<Vec<Lint>> {
    let mut parts: HashMap<String, Scope> = HashMap::new();
    for decision in live {
        parts.extend(decision.scope.entries().map(str::to_owned).zip(decision.scope.parts()));
    }
    let tree = checkout.tree();
    let symbols = dead_symbols(checkout, &parts, files)?;
    parts.retain(|entry, part| {
        files.matches(part).next().is_none() && !is_out_of_sight(entry, part, files, &tree)
    });
    let roots: Vec<RepoPath> = parts
        .values()
        .flat_map(Scope::roots)
        .filter_map(|root| RepoPath::default().join(root))
        .collect();
    let untracked = checkout.repo().uncommitted(&roots)?;
    let untracked = Files::new(untracked.into_iter().filter(|path| tree.exists(path)).collect());
    parts.retain(|_, part| untracked.matches(part).next().is_none());
    if parts.is_empty() && symbols.is_empty() {
        return Ok(Vec::new());
    }

    let roots = Files::new(roots);
    let roots: Vec<&str> = roots.all().iter().map(RepoPath::as_str).collect();
    let moves = Moves::find(checkout, &roots, files)?;
    let mut guesses = 0..MAX_GUESSES;
    let mut guess = |entry: &str| guesses.next().and_then(|_| nearest(entry, files));
    let mut outcome_of = |entry: &str, decision: &Decision| {
        if let Some(dead) = symbols.get(entry) {
            return Some(dead.clone());
        }
        let (path, symbol) = parts.get(entry)?.symbols().next().unwrap_or((entry, ""));
        let (moved_to, deleted_in) = match moves.outcome_of(path, &decision.scope, decision.at) {
            MoveOutcome::Moved(to) if symbol.is_empty() => (to, None),
            MoveOutcome::Moved(to) => {
                (to.iter().map(|file| format!("{file}#{symbol}")).collect(), None)
            }
            MoveOutcome::Deleted(commit) => (Vec::new(), Some(commit)),
            MoveOutcome::Unknown => (Vec::new(), None),
        };
        let is_unknown = moved_to.is_empty() && deleted_in.is_none();
        let nearest = is_unknown.then(|| guess(path)).flatten();
        Some(DeadEntry { entry: entry.to_owned(), moved_to, deleted_in, nearest })
    };
    Ok(live.iter().filter_map(|one| dead_scope(one, &moves, &mut outcome_of)).collect())
}

/// The entries whose symbol is in none of their files, or has left a file that is gone.
fn dead_symbols(
    checkout: &Checkout,
    parts: &HashMap<String, Scope>,
    files: &Files,
) -> Result<HashMap<String, DeadEntry>> {
    let mut dead = HashMap::new();
    for (entry, part) in parts {
        let Some((path, symbol)) = part.symbols().next() else { continue };
        let holders = files.covered_by(part);
        if !is_undefined(checkout, &holders, symbol) {
            continue;
        }
        let file = Scope::path_of(path).filter(|_| !symbol.contains('*'));
        let moved_to =
            Vec::from_iter(file.map(|file| follow(checkout, &file, symbol)).transpose()?.flatten());
        if !holders.is_empty() || !moved_to.is_empty() {
            let nearest =
                moved_to.is_empty().then(|| nearest_symbol(checkout, &holders, symbol)).flatten();
            let nearest = nearest.map(|name| format!("{path}#{name}"));
            dead.insert(
                entry.clone(),
                DeadEntry { entry: entry.clone(), moved_to, deleted_in: None, nearest },
            );
        }
    }
    Ok(dead)
}

/// Whether `entry` names what git does not list: an ignored file, or a path in a submodule or link.
fn is_out_of_sight(entry: &str, part: &Scope, files: &Files, tree: &impl Tree) -> bool {
    part.roots().filter_map(|root| RepoPath::default().join(root)).any(|root| {
        root.and_parents().any(|path| files.named(path.as_str()).is_some())
            || (!Scope::is_glob(entry)
                && !entry.ends_with('/')
                && tree.read(&root).is_ok_and(|file| file.is_some()))
    })
}

fn dead_scope(
    decision: &Decision,
    moves: &Moves<'_>,
    outcome_of: &mut impl FnMut(&str, &Decision) -> Option<DeadEntry>,
) -> Option<Lint> {
    let (mut entries, mut suggested_scope) = (Vec::new(), Vec::new());
    for entry in decision.scope.entries() {
        match outcome_of(entry, decision) {
            None => suggested_scope.push(entry.to_owned()),
            Some(dead) => {
                suggested_scope.extend(dead.moved_to.iter().cloned());
                entries.push(dead);
            }
        }
    }
    if entries.is_empty() {
        return None;
    }
    suggested_scope.sort();
    suggested_scope.dedup();
    let has_lost_files =
        suggested_scope.is_empty() || entries.iter().any(|one| !one.moved_to.is_empty());
    if !suggested_scope.is_empty() {
        suggested_scope.extend(moves.exclusions_of(decision, &Scope::new(&suggested_scope)));
    }
    let is_error = has_lost_files && decision.status == Status::Active;
    let severity = if is_error { Severity::Error } else { Severity::Warning };
    Some(Lint {
        severity,
        check: Check::DeadScope { decision: decision.clone(), entries, suggested_scope },
    })
}

fn broad_scopes(live: &[&Decision], files: &Files) -> Vec<Lint> {
    let tracked = files.all().len();
    let is_broad = |count: usize| count >= BROAD_FROM_FILES && count > tracked / 2;
    let mut counts: HashMap<String, usize> = HashMap::new();
    let candidates =
        live.iter().filter(|one| one.patterns.is_empty() && is_broad(files.at_most(&one.scope)));
    let broad = candidates.filter_map(|&decision| {
        let count = counts.entry(decision.scope.to_string());
        let covered = *count.or_insert_with(|| files.covered_by(&decision.scope).len());
        is_broad(covered).then(|| Check::BroadScope {
            decision: decision.clone(),
            covered,
            tracked,
        })
    });
    broad.map(|check| Lint { severity: Severity::Warning, check }).collect()
}

fn old_proposals(decision_set: &DecisionSet, now: Timestamp) -> impl Iterator<Item = Lint> {
    let decisions = decision_set
        .with_status(Status::Proposed)
        .map(|one| (&one.id, one.source, &one.text, one.at));
    let goals = decision_set.goals.iter().filter(|goal| goal.status == Status::Proposed);
    let goals = goals.map(|goal| (&goal.id, goal.source, &goal.text, goal.at));
    decisions.chain(goals).filter_map(move |(id, source, text, at)| {
        let days = now.duration_since(at?).as_hours() / 24;
        let check = Check::OldProposal { id: id.clone(), source, text: text.clone(), days };
        (days >= OLD_AFTER_DAYS).then_some(Lint { severity: Severity::Warning, check })
    })
}
