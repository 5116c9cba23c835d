//! The commits that brought ledger rows to the judged branch.

use std::collections::BTreeMap;

use super::memo::{Pending, memoised};
use crate::git::ObjectId;
use crate::git::log::Log;
use crate::{Checkout, DecisionId, Result, ledger};

/// A search for the commits that changed the ledger. git runs it while the records are read.
pub struct Arrivals(Pending<Vec<ObjectId>>);

impl Arrivals {
    /// Finds none in a shallow clone, whose first commit seems to add everything.
    pub fn start(checkout: &Checkout) -> Result<Self> {
        let Some(tip) = checkout.tip().filter(|_| !checkout.repo().is_shallow()) else {
            return Ok(Self(Pending::Done(Vec::new())));
        };
        let options = ["--first-parent", "-m", "--no-renames", &tip.to_string()].map(String::from);
        Pending::start(checkout, &options, &[ledger::PATH, ledger::ROW_FOLDER], &()).map(Self)
    }

    /// For each committed one of `ids`, the first-parent commit that added it: for a row from
    /// another branch, the merge.
    pub(super) fn of(
        self,
        checkout: &Checkout,
        ids: &[&DecisionId],
    ) -> Result<BTreeMap<DecisionId, ObjectId>> {
        if ids.is_empty() {
            return Ok(BTreeMap::new());
        }
        let changing = self.0.finish(Log::commits)?;
        memoised(checkout, &("arrivals", ids), &changing.first(), || {
            checkout.first_adding(ids, &changing)
        })
    }
}
