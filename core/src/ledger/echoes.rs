//! Extra rows that lead trailstone to our answer. Each names the row that it `echoes`, and
//! forewarn ignores it.
//!
//! trailstone lets a row supersede only one other, takes every change of scope or text for a
//! reversal, and lets a validation settle only the reversals into and out of the id that it names.
//! So where C replaces both A and B, an echo of C replaces B. And where A became B and then C, a
//! validation of C is echoed by one of A.

use std::collections::{HashMap, HashSet};

use super::row::Record;
use super::write::{NewRow, random_id};
use crate::{Decision, DecisionId, Revision, Source, Validation};

/// The echoes that are missing for those of `rows` whose ids are `added`.
pub(super) fn of<'a>(
    rows: impl Iterator<Item = &'a Record> + Clone,
    added: &HashSet<&str>,
) -> Vec<NewRow> {
    let mut view = TrailstoneView::default();
    rows.clone().for_each(|row| view.read(row));
    let mut echoes = Vec::new();
    for row in rows.filter(|row| added.contains(row.id().as_str())) {
        match row {
            _ if view.echoed.contains(row.id()) => {}
            Record::Decision(decision) if decision.status.has_bound() => {
                echoes.extend(view.end_all(decision));
                echoes.extend(view.excuse(decision));
            }
            Record::Validation(one) if one.decision_source.is_ledger() => {
                echoes.extend(view.settle_chain(one, HashSet::from([&one.decision])));
            }
            _ => {}
        }
    }
    echoes
}

#[derive(Default)]
struct TrailstoneView {
    /// By decision, each reversal that it or one of its echoes makes: the old id and the new.
    reversals: HashMap<DecisionId, Vec<(DecisionId, DecisionId)>>,
    superseded: HashSet<DecisionId>,
    echoed: HashSet<DecisionId>,
    /// The ids of the echoes. These govern no file, so ending one flags none.
    echoes: HashSet<DecisionId>,
}

impl TrailstoneView {
    fn read(&mut self, row: &Record) {
        match row {
            Record::Decision(one) if one.status.has_bound() => {
                if let Some(old) = one.ends().first() {
                    self.add(&one.id, old.clone(), one.id.clone());
                }
            }
            Record::Echo { id, of, supersedes } => {
                self.echoed.insert(of.clone());
                self.echoes.insert(id.clone());
                if let Some(old) = supersedes {
                    self.add(of, old.clone(), id.clone());
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, decision: &DecisionId, old: DecisionId, new: DecisionId) {
        self.superseded.insert(old.clone());
        self.reversals.entry(decision.clone()).or_default().push((old, new));
    }

    /// Ends all that `decision` ends, and their echoes.
    fn end_all(&mut self, decision: &Decision) -> Vec<NewRow> {
        let made = decision.ends().iter().filter_map(|old| self.reversals.get(old)).flatten();
        let all = decision.ends().iter().chain(made.map(|(_, new)| new));
        let mut echoes = Vec::new();
        for old in all.cloned().collect::<Vec<_>>() {
            if !self.superseded.contains(&old) {
                let id = random_id('d');
                echoes.push(NewRow::echo_of_decision(&id, decision, &old));
                self.add(&decision.id, old, id);
            }
        }
        echoes
    }

    /// Settles the flags that a row raises there and not here.
    fn excuse(&self, decision: &Decision) -> Vec<NewRow> {
        let Some(at) = decision.at else { return Vec::new() };
        let validation = Validation {
            id: decision.id.clone(),
            decision: decision.id.clone(),
            decision_source: Source::Ledger,
            scope: decision.scope.clone(),
            at,
            by: decision.by.clone(),
            wrong: false,
            matches: std::collections::BTreeMap::new(),
            note: None,
            source: decision.source,
            head: decision.commits.first().cloned(),
            location: None,
        };
        let own = echo(&validation, &decision.id);
        match decision.revision {
            Some(Revision::MendsScope) => vec![own],
            // What has ended flags nothing, whatever it once replaced.
            Some(Revision::Retires(_)) => {
                let earlier = self.settle_chain(&validation, HashSet::from([&decision.id]));
                [own].into_iter().chain(earlier).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Repeats `validation` for each reversal that leads to its decision and has no id in `named`.
    fn settle_chain<'a>(
        &'a self,
        validation: &'a Validation,
        mut named: HashSet<&'a DecisionId>,
    ) -> Vec<NewRow> {
        let (mut echoes, mut seen) = (Vec::new(), HashSet::new());
        let mut chain = vec![&validation.decision];
        while let Some(decision) = chain.pop() {
            for (old, new) in self.reversals.get(decision).into_iter().flatten() {
                if !self.echoes.contains(old) && !named.contains(new) && named.insert(old) {
                    echoes.push(echo(validation, old));
                }
                chain.extend(seen.insert(old).then_some(old));
            }
        }
        echoes
    }
}

fn echo(original: &Validation, decision: &DecisionId) -> NewRow {
    let (id, decision) = (random_id('v'), decision.clone());
    let echo = Validation { id, decision, note: None, ..original.clone() };
    NewRow::validation(&echo, false).echoing(&original.id)
}
