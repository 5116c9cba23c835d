//! The rules of writing to the ledgers.

mod approval;
mod life;
mod merging;
mod private;
mod reversing;
mod row_files;

use forewarn_core::ledger::PATH as LEDGER;
use forewarn_core::ops::{self, Approval, Check, Draft, RecordError};
use forewarn_core::{Decision, Status};

use crate::support::*;

impl TestRepo {
    fn private(&self, replaced: &[&str], text: &str) -> String {
        self.record(replaced, Draft { private: true, scope: scope("src/auth/"), ..draft(text) })
    }

    fn as_agent(&self) -> Self {
        self.with_var("FOREWARN_AGENT", "1")
    }

    #[track_caller]
    fn get(&self, reference: &str) -> Decision {
        find(&self.checkout(), reference)
    }

    #[track_caller]
    fn in_force(&self) -> Vec<String> {
        let checkout = self.checkout();
        let active = checkout.decision_set().unwrap().with_status(Status::Active);
        active.map(|one| one.text.clone()).collect()
    }

    /// Returns the new row's id, as does `retire`.
    #[track_caller]
    fn amend(&self, id: &str, text: &str) -> String {
        let checkout = self.checkout();
        let plan = ops::plan_amendment(&checkout, &find(&checkout, id), &draft(text)).unwrap();
        plan.record(&checkout).unwrap().id.to_string()
    }

    #[track_caller]
    fn retire(&self, id: &str) -> String {
        let checkout = self.checkout();
        let plan = ops::plan_retirement(&checkout, &find(&checkout, id), &Draft::default());
        plan.unwrap().record(&checkout).unwrap().id.to_string()
    }
}
