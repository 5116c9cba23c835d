//! Uniting the copies of the records by id.

use std::collections::{HashMap, HashSet};

use super::DecisionSet;
use super::decision_set::WorktreeRecord;
use crate::{Decision, DecisionId, Problem, ProblemKind, Records, Source, Status};

/// A decision set that is being filled.
#[derive(Default)]
pub(super) struct Union {
    pub decision_set: DecisionSet,
    validations: HashSet<DecisionId>,
    /// The position of each goal in the decision set.
    goals: HashMap<(Source, DecisionId), usize>,
}

impl Union {
    /// `origin` names a copy that is not this checkout's, and `is_working` one in working files.
    pub fn add(&mut self, records: Records, origin: Option<&String>, is_working: bool) {
        for mut decision in records.decisions {
            if is_working {
                note_worktree_record(&mut self.decision_set, &decision, origin.is_some());
            }
            decision.origin = origin.cloned().or(decision.origin);
            match self.decision_set.position(decision.source, &decision.id) {
                Some(position) => reconcile(&mut self.decision_set.decisions[position], decision),
                None => self.decision_set.push(decision),
            }
        }
        for validation in records.validations {
            if is_working {
                let (source, id) = (validation.source, validation.id.clone());
                self.decision_set.worktree_records.push(WorktreeRecord {
                    source,
                    id,
                    status: Status::Active,
                    is_elsewhere: origin.is_some(),
                });
            }
            if self.validations.insert(validation.id.clone()) {
                self.decision_set.validations.push(validation);
            }
        }
        for goal in records.goals {
            let position = *self
                .goals
                .entry((goal.source, goal.id.clone()))
                .or_insert(self.decision_set.goals.len());
            match self.decision_set.goals.get_mut(position) {
                Some(known) if stage(goal.status) > stage(known.status) => *known = goal,
                Some(_) => {}
                None => self.decision_set.goals.push(goal),
            }
        }
        // Another branch's lesser faults are for that branch to hear of.
        let matters = |problem: &Problem| {
            origin.is_none()
                || problem.kind == ProblemKind::Unreadable && problem.source.is_ledger()
        };
        let problems = records.problems.into_iter().filter(matters);
        self.decision_set
            .problems
            .extend(problems.map(|problem| Problem { origin: origin.cloned(), ..problem }));
    }
}

pub(super) fn note_worktree_record(
    decision_set: &mut DecisionSet,
    decision: &Decision,
    is_elsewhere: bool,
) {
    if !decision.supersedes.is_empty() {
        let (source, id, status) = (decision.source, decision.id.clone(), decision.status);
        decision_set.worktree_records.push(WorktreeRecord { source, id, status, is_elsewhere });
    }
}

/// How far along its life a record is. Where copies differ, the one further along is right.
fn stage(status: Status) -> u8 {
    match status {
        Status::Proposed | Status::Note => 0,
        Status::Active | Status::Rejected => 1,
        Status::Retired => 2,
        Status::Superseded => 3,
    }
}

fn reconcile(known: &mut Decision, mut other: Decision) {
    if stage(other.status) > stage(known.status) {
        std::mem::swap(known, &mut other);
    }
    if !known.source.is_ledger() {
        other.supersedes.retain(|id| !known.supersedes.contains(id));
        known.supersedes.append(&mut other.supersedes);
    }
}
