//! Moving a session's decision into the shared ledger.

use forewarn_core::{Decision, DecisionId, Scope, Source, Status, ops};

use super::draft::{Amendment, note};
use super::{DriftError, Effect, Record, RecordId, SOURCE, Session, SessionUpdate, Sheet};

impl Session<'_> {
    /// Records an active record in the shared ledger, by default over the paths that its scope
    /// names. If an earlier wording of it was promoted, the new row reverses that one.
    pub fn promote(
        &self,
        id: RecordId,
        scope: &Scope,
        why: Option<&str>,
    ) -> Result<SessionUpdate, DriftError> {
        let decision_set = self.checkout.decision_set()?;
        self.change(|draft| {
            let record = draft.record(id, Status::Active)?;
            if draft.gate_on(id).is_some() {
                return Err(DriftError::AtGate(id));
            }
            let own = decision_set.get(SOURCE, &DecisionId::new(id.in_session(self.name())));
            let scope = own.map(|own| &own.scope).filter(|_| scope.is_empty()).unwrap_or(scope);
            let earlier = last_promotion(&draft.sheet, &record)
                .and_then(|shared| decision_set.get(Source::Ledger, &DecisionId::new(shared)));
            let says_it = |row: &&Decision| row.text == record.approach;
            if record.promoted_as().is_some() && earlier.as_ref().is_some_and(says_it) {
                draft.conclude(Effect::Unchanged, record);
                return Ok(());
            }
            // The row is there already if a run was cut short between its two writes.
            let rows =
                decision_set.with_status(Status::Active).filter(|row| row.source == Source::Ledger);
            let shared = if let Some(row) = rows.filter(says_it).find(|row| &row.scope == scope) {
                row.id.clone()
            } else {
                let row = ops::Draft {
                    text: Some(record.approach.clone()),
                    why: why.map(str::to_owned).or_else(|| own?.why.clone()),
                    scope: scope.clone(),
                    supersedes: earlier.into_iter().cloned().collect(),
                    ..ops::Draft::default()
                };
                ops::decide(self.checkout, &row)?.id
            };
            let mark = [note("promoted", shared.as_str())?];
            let record =
                draft.amend(&record, &Amendment { cells: &mark, ..Amendment::default() })?;
            draft.conclude(Effect::Promoted, record);
            Ok(())
        })
    }
}

/// The shared id of `record`, or else of the nearest record that it replaced.
fn last_promotion<'a>(sheet: &'a Sheet, record: &'a Record) -> Option<&'a str> {
    let line = std::iter::successors(Some(record), |newer| sheet.get(*newer.supersedes.last()?));
    // The bound ends a ring of records.
    line.take(sheet.records.len()).find_map(Record::promoted_as)
}
