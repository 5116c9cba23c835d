//! The user's answers at the gates.

use forewarn_core::Status;

use super::draft::{Amendment, Draft, note, wording};
use super::gate::names;
use super::{
    Class, DriftError, Effect, Gate, Record, RecordId, Review, Session, SessionUpdate, Stage,
};

impl Session<'_> {
    /// Rewords a record in place, by default with the instruction that waits at its gate.
    pub fn refine(
        &self,
        id: RecordId,
        approach: Option<&str>,
    ) -> Result<SessionUpdate, DriftError> {
        self.change(|draft| draft.refine(id, approach))
    }

    /// Keeps a record, and adds the new instruction in a scope of its own.
    pub fn branch(
        &self,
        id: RecordId,
        scope: &str,
        approach: Option<&str>,
    ) -> Result<SessionUpdate, DriftError> {
        let scope = wording("scope", scope)?;
        self.change(|draft| draft.branch(id, &scope, approach))
    }

    /// Closes a record's gate with no change, because the user took the instruction back.
    pub fn keep(&self, id: RecordId) -> Result<SessionUpdate, DriftError> {
        self.change(|draft| {
            let record = draft.record(id, Status::Active)?;
            draft.answered = Some(id);
            draft.conclude(Effect::Kept, record);
            Ok(())
        })
    }

    /// Replaces a record. Unless this instruction has been through gate 1 and `review` settles
    /// gate 2, the change stops at that gate instead.
    pub fn replace(
        &self,
        id: RecordId,
        approach: Option<&str>,
        review: &Review,
    ) -> Result<SessionUpdate, DriftError> {
        self.change(|draft| {
            let old = draft.record(id, Status::Active)?;
            let new = draft.instruction(id, approach)?;
            if old.has_approach(&new) && draft.active_in(&old.scope).len() == 1 {
                draft.conclude(Effect::Unchanged, old);
                return Ok(());
            }
            let Some(gate) = draft.gate_on(id).filter(|gate| gate.new == new) else {
                draft.stop_at(Gate { class: Class::Supersession, ..draft.gate_for(&old, &new) });
                return Ok(());
            };
            let mut review = review.clone();
            if review.touches.is_empty() {
                review.touches.clone_from(&gate.touches);
            }
            if !review.is_complete() {
                draft.stop_at(Gate { stage: Stage::Review, touches: review.touches, ..gate });
                return Ok(());
            }
            let mut cells = vec![format!("supersedes: {id}"), draft.date_cell()];
            if !review.touches.is_empty() {
                cells.push(note("reviewed", &names(&review.touches))?);
            }
            for (name, answer) in review.answers() {
                cells.push(note(name, answer)?);
            }
            let new = draft.successor(&old, &gate, &cells)?;
            let mark = [format!("superseded by {}", new.id)];
            let old = draft.amend(&old, &Amendment { cells: &mark, ..Amendment::default() })?;
            draft.change.replaced = Some(old);
            draft.answered = Some(id);
            draft.conclude(Effect::Replaced, new);
            Ok(())
        })
    }
}

impl Draft<'_> {
    /// The wording that was given, or else the one that waits at the record's gate.
    fn instruction(&self, id: RecordId, given: Option<&str>) -> Result<String, DriftError> {
        match given {
            Some(text) => wording("approach", text),
            None => self.gate_on(id).map(|gate| gate.new).ok_or(DriftError::NoGate(id)),
        }
    }

    fn proposal_at_gate(&self, id: RecordId) -> Option<Record> {
        self.sheet.get(self.gate_on(id)?.proposal?).cloned()
    }

    pub(super) fn refine(
        &mut self,
        id: RecordId,
        approach: Option<&str>,
    ) -> Result<(), DriftError> {
        let record = self.record(id, Status::Active)?;
        let approach = self.instruction(id, approach)?;
        let reworded = Amendment { approach: Some(&approach), ..Amendment::default() };
        let record = self.amend(&record, &reworded)?;
        if let Some(absorbed) = self.proposal_at_gate(id) {
            self.reject(absorbed.id)?;
        }
        self.answered = Some(id);
        self.conclude(Effect::Refined, record);
        Ok(())
    }

    pub(super) fn branch(
        &mut self,
        id: RecordId,
        scope: &str,
        approach: Option<&str>,
    ) -> Result<(), DriftError> {
        if self.record(id, Status::Active)?.has_scope(scope) {
            return Err(DriftError::SameScope(id));
        }
        let approach = self.instruction(id, approach)?;
        let proposal = self.proposal_at_gate(id);
        // A proposal that names what it supersedes would replace that on being accepted.
        let can_move =
            |one: &&Record| one.supersedes.is_empty() && self.active_in(scope).is_empty();
        if let Some(proposal) = proposal.as_ref().filter(can_move) {
            let (scope, approach) = (Some(scope), Some(approach.as_str()));
            let moved = Amendment { scope, approach, acceptance: Some("accepted"), cells: &[] };
            let record = self.amend(proposal, &moved)?;
            self.conclude(Effect::Added, record);
        } else {
            self.add(scope, &approach, Status::Active, None)?;
            if let Some(proposal) = proposal.filter(|proposal| !proposal.has_scope(scope)) {
                self.reject(proposal.id)?;
            }
        }
        self.answered = Some(id);
        Ok(())
    }

    /// The record that takes the place of `old`, with `cells` added to it.
    fn successor(
        &mut self,
        old: &Record,
        gate: &Gate,
        cells: &[String],
    ) -> Result<Record, DriftError> {
        let linked = Amendment { cells, ..Amendment::default() };
        let proposal = self.proposal_at_gate(old.id);
        let mut others = self.active_in(proposal.as_ref().map_or(&old.scope, |one| &one.scope));
        others.retain(|other| other.id != old.id);
        if let Some(same) = others.iter().find(|other| other.has_approach(&gate.new)) {
            return self.amend(same, &linked);
        }
        if let Some(other) = others.first() {
            return Err(DriftError::Crowded { id: old.id, other: other.id });
        }
        match proposal {
            Some(one) => self.amend(&one, &Amendment { acceptance: Some("accepted"), ..linked }),
            None => self.append(&old.scope, &gate.new, &[&["accepted".to_owned()], cells].concat()),
        }
    }
}
