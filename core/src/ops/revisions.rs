//! Ending a decision, and correcting its wording. Neither flags a file.

use super::rows::{new_row, with_twins};
use super::{Draft, Plan, RecordError};
use crate::ledger::FIRST_WORDING;
use crate::{Checkout, Decision, Revision};

/// Plans the end of `decision` and its twins, with no successor. Of `draft`, only `why`,
/// `proposed` and `approval` count.
pub fn plan_retirement(
    checkout: &Checkout,
    decision: &Decision,
    draft: &Draft,
) -> Result<Plan, RecordError> {
    let ended = with_twins(checkout.decision_set()?, std::slice::from_ref(decision));
    let mut row = new_row(checkout, draft, &ended, Some(&decision.text), draft.why.as_deref())?;
    row.revision = Some(Revision::Retires(ended.iter().map(|old| old.id.clone()).collect()));
    row.details.extend(
        decision.details.get(FIRST_WORDING).map(|first| (FIRST_WORDING.to_owned(), first.clone())),
    );
    Plan::of(row)
}

/// Plans that `decision` takes the text of `draft`. It keeps its id, and so all that names it.
pub fn plan_amendment(
    checkout: &Checkout,
    decision: &Decision,
    draft: &Draft,
) -> Result<Plan, RecordError> {
    let row = new_row(checkout, draft, &[decision], draft.text.as_deref(), draft.why.as_deref())?;
    if row.says_the_same_as(decision) {
        return Err(RecordError::NothingChanged(decision.id.clone()));
    }
    Plan::of(Decision { revision: Some(Revision::Amends(decision.id.clone())), ..row })
}
