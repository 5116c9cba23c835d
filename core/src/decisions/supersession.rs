//! Deriving what is superseded, and finding links that make no sense.

use std::collections::HashSet;

use super::{DecisionSet, bounds};
use crate::ledger::FIRST_WORDING;
use crate::{Decision, Fix, Location, Problem, ProblemKind, Revision, Source, Status};

pub(super) fn derive(decision_set: &mut DecisionSet) {
    let mut problems = Vec::new();
    for decision in &mut decision_set.decisions {
        decision.superseded_by.clear();
    }
    for position in 0..decision_set.decisions.len() {
        let newer = &decision_set.decisions[position];
        let mut replaced = Vec::new();
        for id in &newer.supersedes {
            match decision_set.position(newer.source, id) {
                Some(older) if newer.status.has_bound() => replaced.push(older),
                None if newer.status != Status::Rejected => {
                    let message =
                        format!("{} supersedes {id}, which no record has as its id", newer.id);
                    problems.push(about(newer, ProblemKind::Dangling, message).fix(Fix::CorrectId));
                }
                _ => {}
            }
        }
        let id = newer.id.clone();
        for older in replaced {
            let older = &mut decision_set.decisions[older];
            if older.superseded_by.last() != Some(&id) {
                older.superseded_by.push(id.clone());
            }
            if older.status.has_bound() {
                older.status = Status::Superseded;
            }
        }
    }
    bounds::limit_lines(decision_set);
    keep_patterns(decision_set);
    problems.extend(apply_revisions(decision_set));
    problems.extend(cycles(decision_set));
    problems
        .extend(decision_set.decisions.iter().filter_map(|decision| fork(decision_set, decision)));
    // A source may have said the same in its own words.
    let said: HashSet<_> = decision_set.problems.iter().map(gist).collect();
    problems.retain(|new| !said.contains(&gist(new)));
    decision_set.problems.append(&mut problems);
}

/// A re-scope keeps the patterns, even one that was written by a tool which knows of none.
fn keep_patterns(decision_set: &mut DecisionSet) {
    if decision_set.decisions.iter().all(|one| one.patterns.is_empty()) {
        return;
    }
    for position in 0..decision_set.decisions.len() {
        let decision = &decision_set.decisions[position];
        if matches!(decision.status, Status::Active | Status::Proposed) {
            let keeps = |one: &Decision| !one.details.contains_key(Decision::OWN_PATTERNS);
            let earlier = decision_set.restatements_through(decision, keeps).into_iter().skip(1);
            let kept: Vec<_> = earlier.flat_map(|one| one.patterns.clone()).collect();
            decision_set.decisions[position].forbid(kept);
        }
    }
}

fn gist(problem: &Problem) -> (ProblemKind, Source, Option<&Location>) {
    (problem.kind, problem.source, problem.location.as_ref())
}

fn about(decision: &Decision, kind: ProblemKind, message: String) -> Problem {
    let (location, origin) = (decision.location.clone(), decision.origin.clone());
    Problem { location, origin, ..Problem::new(decision.source, kind, message) }
}

/// One problem for each link that closes a ring, found by a depth-first search.
fn cycles(decision_set: &DecisionSet) -> Vec<Problem> {
    #[derive(Clone, Copy, PartialEq)]
    enum Visit {
        Never,
        Open,
        Done,
    }
    let mut visits = vec![Visit::Never; decision_set.decisions.len()];
    let mut problems = Vec::new();
    for start in 0..decision_set.decisions.len() {
        let mut path = if visits[start] == Visit::Never { vec![(start, 0)] } else { Vec::new() };
        while let Some((position, next)) = path.pop() {
            let older = &decision_set.decisions[position];
            let Some(id) = older.superseded_by.get(next) else {
                visits[position] = Visit::Done;
                continue;
            };
            visits[position] = Visit::Open;
            path.push((position, next + 1));
            let Some(newer) = decision_set.position(older.source, id) else { continue };
            if visits[newer] == Visit::Never {
                path.push((newer, 0));
            } else if visits[newer] == Visit::Open {
                let message = format!(
                    "{id} supersedes {}, which leads back to it, so neither is in force",
                    older.id
                );
                let fix = "remove `supersedes` from the older record";
                problems.push(
                    about(&decision_set.decisions[newer], ProblemKind::Cycle, message).fix(fix),
                );
            }
        }
    }
    problems
}

/// Other formats split a decision on purpose; in a ledger it means that two people disagreed.
fn fork(decision_set: &DecisionSet, older: &Decision) -> Option<Problem> {
    if !older.source.is_ledger() || older.superseded_by.len() < 2 {
        return None;
    }
    let heads: Vec<_> = decision_set
        .supersession_chain(older)
        .into_iter()
        .filter(|one| one.status == Status::Active)
        .collect();
    // Two branches that each re-scope a rule agree on it.
    let first = heads.first()?;
    let last = heads.iter().rfind(|head| !head.says_the_same_as(first))?;
    let rivals: Vec<_> =
        heads.iter().map(|head| format!("{} ({:?})", head.id, head.text)).collect();
    let message = format!(
        "{} was reversed in more than one way: {} are {} in force",
        older.id,
        rivals.join(" and "),
        if rivals.len() == 2 { "both" } else { "all" }
    );
    let fix = Fix::KeepOne(first.id.clone(), last.id.clone());
    Some(about(last, ProblemKind::Fork, message).fix(fix))
}

/// Applies amendments and retirements. Each becomes a note, so a second call applies only new ones.
fn apply_revisions(decision_set: &mut DecisionSet) -> Vec<Problem> {
    let binding = decision_set.decisions.iter().zip(0..).filter(|(one, _)| one.status.has_bound());
    let mut rows: Vec<_> = binding
        .filter(|(one, _)| matches!(one.revision, Some(Revision::Amends(_) | Revision::Retires(_))))
        .map(|(one, position)| (one.clone(), position))
        .collect();
    rows.sort_by_key(|(row, _)| row.at);
    let mut problems = Vec::new();
    for (row, position) in rows {
        decision_set.decisions[position].status = Status::Note;
        let is_amendment = matches!(row.revision, Some(Revision::Amends(_)));
        for id in row.revises() {
            let Some(target) = decision_set.position(row.source, id) else {
                let message = format!("{} names {id}, which no record has as its id", row.id);
                problems.push(about(&row, ProblemKind::Dangling, message).fix("correct the id"));
                continue;
            };
            for same in same_rule(decision_set, target, is_amendment) {
                let decision = &mut decision_set.decisions[same];
                if is_amendment {
                    let first = std::mem::replace(&mut decision.text, row.text.clone());
                    decision.details.entry(FIRST_WORDING.to_owned()).or_insert(first);
                } else if decision.status == Status::Active {
                    decision.status = Status::Retired;
                }
            }
        }
    }
    problems
}

/// The decision at `start`, and those with its text that have replaced it since, as a re-scope on
/// another branch does. With `both_ways`, all in its line: the texts of a line tell a re-scope
/// from a reversal, so a new wording must keep the equal ones equal.
fn same_rule(decision_set: &DecisionSet, start: usize, both_ways: bool) -> Vec<usize> {
    let decisions = &decision_set.decisions;
    let (mut line, mut seen, mut next) = (vec![start], HashSet::from([start]), 0);
    while let Some(one) = line.get(next).map(|position| &decisions[*position]) {
        let earlier = if both_ways { &one.supersedes[..] } else { &[] };
        let linked = one.superseded_by.iter().chain(earlier);
        let linked = linked.filter_map(|id| decision_set.position(one.source, id));
        let is_followed = |at: &usize| both_ways || decisions[*at].says_the_same_as(one);
        line.extend(linked.filter(is_followed).filter(|position| seen.insert(*position)));
        next += 1;
    }
    line.retain(|position| decisions[*position].says_the_same_as(&decisions[start]));
    line
}
