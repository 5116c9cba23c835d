//! Ratifying and rejecting: the only edits of an existing row.

use super::approval::is_a_persons;
use super::rows::{Draft, add_goal, answerer, decide};
use super::store::{self, Store, count};
use super::{Approval, RecordError};
use crate::format::Answer;
use crate::ledger::{edit, row_files};
use crate::{Checkout, Decision, DecisionId, Error, Records, Scope, Source, Status};

/// Ratifies or rejects the proposal `id` of any source.
pub fn answer(
    checkout: &Checkout,
    source: Source,
    id: &DecisionId,
    answer: Answer,
    approval: Approval,
) -> Result<(), RecordError> {
    let named = checkout.decision_set()?.get(source, id);
    match answer {
        Answer::Ratify if source.is_ledger() => return ratify(checkout, id, approval),
        Answer::Ratify => approval.require(checkout, "ratify")?,
        // An agent may withdraw a decision that an agent has proposed.
        Answer::Reject if named.is_some_and(|one| !is_a_persons(one)) => {}
        Answer::Reject => approval.require(checkout, "reject this")?,
    }
    if source.is_ledger() {
        return settle(checkout, id, Status::Rejected);
    }
    let proposal = named.filter(|one| one.status == Status::Proposed);
    let proposal = proposal.ok_or_else(|| RecordError::NotProposed(id.clone()))?;
    if let Some(origin) = proposal.origin.clone() {
        return Err(RecordError::Elsewhere { id: id.clone(), origin });
    }
    Ok(source.format().settle(checkout, proposal, answer)?)
}

/// Makes a ledger's proposed decision or goal bind.
pub fn ratify(checkout: &Checkout, id: &DecisionId, approval: Approval) -> Result<(), RecordError> {
    approval.require(checkout, "ratify")?;
    settle(checkout, id, Status::Active)?;
    let checkout = checkout.reopen()?;
    overtake_goals(&checkout, id)?;
    overtake_rescopes(&checkout, id)
}

/// The newest goal counts, so one that was set while the proposal waited would stay in force.
fn overtake_goals(checkout: &Checkout, id: &DecisionId) -> Result<(), RecordError> {
    let decision_set = checkout.decision_set()?;
    if let Some(ratified) = decision_set.goals.iter().find(|goal| goal.id == *id)
        && decision_set.goal() != Some(ratified)
    {
        add_goal(checkout, &ratified.text, Status::Active)?;
    }
    Ok(())
}

/// A rule that was re-scoped while the proposal against it waited would stay in force under its
/// new id. One more row replaces both, and takes the new scope unless the proposal gave its own.
fn overtake_rescopes(checkout: &Checkout, id: &DecisionId) -> Result<(), RecordError> {
    let decision_set = checkout.decision_set()?;
    let Some(ratified) = decision_set.get(Source::Ledger, id) else { return Ok(()) };
    let (mut supersedes, mut scopes) = (Vec::new(), Vec::new());
    let mut has_own_scope = false;
    for old in decision_set.replaced_by(ratified) {
        has_own_scope |= old.scope != ratified.scope;
        for head in decision_set.supersession_chain(old) {
            let is_rival = head.status == Status::Active && head.source == ratified.source;
            if is_rival
                && head.id != *id
                && head.says_the_same_as(old)
                && !supersedes.contains(head)
            {
                supersedes.push(head.clone());
                scopes.push(&head.scope);
            }
        }
    }
    if supersedes.is_empty() {
        return Ok(());
    }
    let scope = if has_own_scope { ratified.scope.clone() } else { Scope::union(&scopes) };
    supersedes.push(ratified.clone());
    let approval = Approval::Relayed;
    decide(checkout, &Draft { scope, supersedes, approval, ..Draft::default() }).map(drop)
}

fn settle(checkout: &Checkout, id: &DecisionId, verdict: Status) -> Result<(), RecordError> {
    let decision_set = checkout.decision_set()?;
    let decision = decision_set.get(Source::Ledger, id);
    let goal = decision_set.goals.iter().find(|goal| goal.id == *id);
    let found = decision.map(|one| (one.status, one.source));
    let Some((Status::Proposed, source)) = found.or(goal.map(|one| (one.status, one.source)))
    else {
        return Err(RecordError::NotProposed(id.clone()));
    };
    let answer = Reply { id, verdict, person: answerer(checkout) };
    // The files that hold the row, with its status in each.
    let mut copies = Vec::new();
    for store in Store::all_of(checkout, source)? {
        let text = store.text()?;
        if text.contains(id.as_str()) {
            copies.extend(status_in(&store.parse(&text), id).map(|status| (store, text, status)));
        }
    }
    let Some((home, text, _)) = copies.first() else {
        let origin = decision.and_then(|one| one.origin.clone());
        let origin = origin.unwrap_or_else(|| "the default branch".into());
        return Err(RecordError::Elsewhere { id: id.clone(), origin });
    };
    let answered: Vec<_> =
        copies.iter().filter(|(.., status)| *status != Status::Proposed).collect();
    if answered.iter().any(|(.., status)| *status != verdict) && answered.len() > 1 {
        // Two branches answered in different ways, and those that lost must give way.
        let mut overruled = answered.into_iter().filter(|(.., status)| *status != verdict);
        return overruled.try_for_each(|(store, _, status)| answer.give_in(store, *status));
    }
    let copy = || {
        let row = edit::row_alone(text, id.as_str());
        let row = row.and_then(|row| edit::settle(&row, id.as_str(), verdict, &answer.person));
        row.ok_or_else(|| RecordError::Layout(home.name.clone()))
    };
    if !answered.is_empty() {
        return Err(RecordError::NotProposed(id.clone()));
    }
    if source == Source::Ledger && store::uses_row_files(checkout) {
        return store::write_row_files(
            checkout,
            &[(row_files::path_for_copy(id.as_str()), copy()?)],
            || Ok(()),
        );
    }
    match answer.give_in(home, Status::Proposed) {
        // In a sandbox, the answer waits beside the private rows that were written there.
        Err(RecordError::Engine(Error::Io { .. })) if source == Source::Private => {
            let row = copy()?;
            let add = |text: &str, _: &Records| Ok(edit::absorb(text, &[&row]));
            let is_there = |_: &Records, new: &Records| status_in(new, id) == Some(verdict);
            store::write_private(checkout, |store| store.change(add, &[], is_there))
        }
        outcome => outcome,
    }
}

struct Reply<'a> {
    id: &'a DecisionId,
    verdict: Status,
    person: String,
}

impl Reply<'_> {
    /// Edits the row in `store`, if it still has the status `expected`.
    fn give_in(&self, store: &Store, expected: Status) -> Result<(), RecordError> {
        let &Self { id, verdict, .. } = self;
        let change = |text: &str, records: &Records| {
            if status_in(records, id) != Some(expected) {
                return Err(RecordError::NotProposed(id.clone()));
            }
            Ok(edit::settle(text, id.as_str(), verdict, &self.person))
        };
        let is_intended = |old: &Records, new: &Records| {
            let is_kept = |(old, new): (&Decision, &Decision)| {
                (&old.text, &old.scope, &old.supersedes) == (&new.text, &new.scope, &new.supersedes)
                    && (old.status == new.status || old.id == *id)
            };
            status_in(new, id) == Some(verdict)
                && count(old) == count(new)
                && old.decisions.iter().zip(&new.decisions).all(is_kept)
        };
        store.change(change, &[id.as_str()], is_intended)
    }
}

fn status_in(records: &Records, id: &DecisionId) -> Option<Status> {
    let decisions = records.decisions.iter().map(|one| (&one.id, one.status));
    let mut rows = decisions.chain(records.goals.iter().map(|one| (&one.id, one.status)));
    rows.find(|(other, _)| *other == id).map(|(_, status)| status)
}
