//! Adding records, and classifying statements against them.

use forewarn_core::Status;

use super::draft::{Amendment, Draft, note, wording};
use super::{Class, DriftError, Effect, Gate, Record, RecordId, Session, SessionUpdate};

/// Something that the user said, to be held against an active record.
#[derive(Clone, Copy, Debug)]
pub struct Statement<'a> {
    /// Its words. For a refinement, the record's whole new wording.
    pub text: &'a str,
    /// The agent's judgement.
    pub class: Class,
    /// For a branch, its scope.
    pub scope: Option<&'a str>,
    /// For a supersession or a conflict, what would be affected.
    pub impact: Option<&'a str>,
}

impl Session<'_> {
    /// Adds a record that the user has accepted, unless its scope is taken: that opens gate 1.
    pub fn add(
        &self,
        scope: &str,
        approach: &str,
        criterion: Option<&str>,
    ) -> Result<SessionUpdate, DriftError> {
        self.record(scope, approach, Status::Active, criterion)
    }

    /// Adds a suggestion, which binds nobody, under the rule of [`add`](Self::add).
    pub fn propose(
        &self,
        scope: &str,
        approach: &str,
        criterion: Option<&str>,
    ) -> Result<SessionUpdate, DriftError> {
        self.record(scope, approach, Status::Proposed, criterion)
    }

    fn record(
        &self,
        scope: &str,
        approach: &str,
        status: Status,
        criterion: Option<&str>,
    ) -> Result<SessionUpdate, DriftError> {
        let (scope, approach) = (wording("scope", scope)?, wording("approach", approach)?);
        let criterion = criterion.map(|text| note("criterion", text)).transpose()?;
        self.change(|draft| draft.add(&scope, &approach, status, criterion))
    }

    /// Makes a proposal active, under the rule of [`add`](Self::add).
    pub fn accept(&self, id: RecordId) -> Result<SessionUpdate, DriftError> {
        self.change(|draft| draft.accept(id))
    }

    /// Turns a proposal down.
    pub fn reject(&self, id: RecordId) -> Result<SessionUpdate, DriftError> {
        self.change(|draft| {
            let rejected = draft.reject(id)?;
            draft.conclude(Effect::Rejected, rejected);
            Ok(())
        })
    }

    /// Does what the statement's class calls for.
    pub fn classify(
        &self,
        id: RecordId,
        statement: &Statement<'_>,
    ) -> Result<SessionUpdate, DriftError> {
        let text = wording("statement", statement.text)?;
        let impact = statement.impact.map(|impact| wording("impact", impact)).transpose()?;
        self.change(|draft| {
            let record = draft.record(id, Status::Active)?;
            match (statement.class, draft.gate_on(id)) {
                (class @ (Class::Supersession | Class::Conflict), _) => {
                    let gate = draft.gate_for(&record, &text);
                    draft.stop_at(Gate { class, impact: impact.or(gate.impact.clone()), ..gate });
                }
                // Only the user's answer closes a gate, not a milder class.
                (_, Some(gate)) => draft.stop_at(gate),
                (Class::Same, None) => draft.conclude(Effect::Unchanged, record),
                (Class::Unclear, None) => draft.conclude(Effect::Unclear, record),
                (Class::Refinement, None) => draft.refine(id, Some(&text))?,
                (Class::Branch, None) => {
                    let scope = wording("scope", statement.scope.unwrap_or_default())?;
                    draft.branch(id, &scope, Some(&text))?;
                }
            }
            Ok(())
        })
    }

    /// Copies another session's active records under new ids. It is looked for in this work tree,
    /// then in the others. Each record whose scope is taken opens gate 1.
    pub fn import(&self, from: &str) -> Result<SessionUpdate, DriftError> {
        let other = Session::new(self.checkout, from);
        let here = self.checkout.root();
        let mut sheet = if other.name() == self.name() { None } else { other.sheet_in(here)? };
        if sheet.is_none() {
            let work_trees = self.checkout.repo().worktrees()?;
            let mut elsewhere = work_trees.iter().filter(|work_tree| work_tree.root != here);
            sheet = elsewhere
                .find_map(|work_tree| other.sheet_in(&work_tree.root).transpose())
                .transpose()?;
        }
        let sheet = sheet.ok_or_else(|| DriftError::NoSuchSession(other.name().to_owned()))?;
        self.change(|draft| {
            for record in sheet.active() {
                let origin = note("imported", &format!("{}/{}", other.name(), record.id))?;
                let known = draft.change.records.len();
                draft.add(&record.scope, &record.approach, Status::Active, Some(origin))?;
                if draft.change.effect == Effect::Unchanged {
                    draft.change.records.truncate(known);
                }
            }
            draft.change.effect = Effect::Imported;
            draft.change.unread.clone_from(&sheet.problems);
            Ok(())
        })
    }
}

impl Draft<'_> {
    pub(super) fn add(
        &mut self,
        scope: &str,
        approach: &str,
        status: Status,
        note: Option<String>,
    ) -> Result<(), DriftError> {
        let rivals = self.active_in(scope);
        let twin = (self.sheet.in_scope(scope))
            .find(|record| record.status == Status::Proposed && record.has_approach(approach))
            .cloned();
        if let Some(same) = rivals.iter().find(|rival| rival.has_approach(approach)) {
            self.conclude(Effect::Unchanged, same.clone());
        } else if let Some(twin) = twin {
            match status {
                Status::Active => self.accept(twin.id)?,
                _ => self.conclude(Effect::Unchanged, twin),
            }
        } else if let Some(rival) = rivals.last() {
            self.stop_at(self.gate_for(rival, approach));
        } else {
            let (effect, acceptance) = match status {
                Status::Active => (Effect::Added, "accepted"),
                _ => (Effect::Proposed, "proposed"),
            };
            let date = (status == Status::Active).then(|| self.date_cell());
            let rest: Vec<_> =
                [acceptance.to_owned()].into_iter().chain(note).chain(date).collect();
            let record = self.append(scope, approach, &rest)?;
            self.conclude(effect, record);
        }
        Ok(())
    }

    fn accept(&mut self, id: RecordId) -> Result<(), DriftError> {
        if let Ok(record) = self.record(id, Status::Active) {
            self.conclude(Effect::Unchanged, record);
            return Ok(());
        }
        let proposal = self.record(id, Status::Proposed)?;
        let rival = self.sheet.active().find(|record| {
            record.has_scope(&proposal.scope) || proposal.supersedes.contains(&record.id)
        });
        match rival.cloned() {
            Some(same) if same.has_approach(&proposal.approach) => {
                self.conclude(Effect::Unchanged, same);
            }
            Some(rival) => {
                let gate = self.gate_for(&rival, &proposal.approach);
                self.stop_at(Gate { proposal: Some(id), ..gate });
            }
            None => {
                let cells = &[self.date_cell()];
                let accepted =
                    Amendment { acceptance: Some("accepted"), cells, ..Amendment::default() };
                let record = self.amend(&proposal, &accepted)?;
                self.conclude(Effect::Accepted, record);
            }
        }
        Ok(())
    }

    pub(super) fn reject(&mut self, id: RecordId) -> Result<Record, DriftError> {
        let proposal = self.record(id, Status::Proposed)?;
        self.amend(&proposal, &Amendment { acceptance: Some("rejected"), ..Amendment::default() })
    }
}
