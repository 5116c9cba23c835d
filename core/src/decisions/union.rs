//! Uniting the copies of the records by id.

use std::collections::{HashMap, HashSet};

use super::Book;
use super::book::Sighting;
use crate::{Decision, DecisionId, Problem, ProblemKind, Records, Source, Status};

/// A book that is being filled.
#[derive(Default)]
pub(super) struct Union {
    pub book: Book,
    validations: HashSet<DecisionId>,
    /// The position of each goal in the book.
    goals: HashMap<(Source, DecisionId), usize>,
}

impl Union {
    /// `origin` names a copy that is not this checkout's, and `is_working` one in working files.
    pub fn add(&mut self, records: Records, origin: Option<&String>, is_working: bool) {
        for mut decision in records.decisions {
            if is_working {
                note_sighting(&mut self.book, &decision, origin.is_some());
            }
            decision.origin = origin.cloned().or(decision.origin);
            match self.book.position(decision.source, &decision.id) {
                Some(position) => reconcile(&mut self.book.decisions[position], decision),
                None => self.book.push(decision),
            }
        }
        for validation in records.validations {
            if is_working {
                let (source, id) = (validation.source, validation.id.clone());
                self.book.sightings.push(Sighting {
                    source,
                    id,
                    status: Status::Active,
                    is_elsewhere: origin.is_some(),
                });
            }
            if self.validations.insert(validation.id.clone()) {
                self.book.validations.push(validation);
            }
        }
        for goal in records.goals {
            let position =
                *self.goals.entry((goal.source, goal.id.clone())).or_insert(self.book.goals.len());
            match self.book.goals.get_mut(position) {
                Some(known) if stage(goal.status) > stage(known.status) => *known = goal,
                Some(_) => {}
                None => self.book.goals.push(goal),
            }
        }
        // Another branch's lesser faults are for that branch to hear of.
        let matters = |problem: &Problem| {
            origin.is_none()
                || problem.kind == ProblemKind::Unreadable && problem.source.is_ledger()
        };
        let problems = records.problems.into_iter().filter(matters);
        self.book
            .problems
            .extend(problems.map(|problem| Problem { origin: origin.cloned(), ..problem }));
    }
}

pub(super) fn note_sighting(book: &mut Book, decision: &Decision, is_elsewhere: bool) {
    if !decision.supersedes.is_empty() {
        let (source, id, status) = (decision.source, decision.id.clone(), decision.status);
        book.sightings.push(Sighting { source, id, status, is_elsewhere });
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
