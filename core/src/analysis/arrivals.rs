//! The commits that brought ledger rows to the judged branch.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::memo::{Pending, memoised};
use crate::git::ObjectId;
use crate::git::log::Log;
use crate::ledger::{self, Versions};
use crate::{Checkout, DecisionId, RepoPath, Result};

/// A search for the commits that changed the ledger. git runs it while the records are read.
pub struct Arrivals(Pending<Vec<ObjectId>>);

impl Arrivals {
    /// Finds none in a shallow clone, whose first commit seems to add everything.
    pub fn start(checkout: &Checkout) -> Result<Self> {
        let Some(tip) = checkout.tip().filter(|_| !checkout.repo().is_shallow()) else {
            return Ok(Self(Pending::Done(Vec::new())));
        };
        let options = ["--first-parent", "-m", "--no-renames", &tip.to_string()].map(String::from);
        Pending::start(checkout, &options, &[ledger::PATH], &()).map(Self)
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
        bisect(checkout, ids, &self.0.finish(Log::commits)?)
    }
}

/// Rows are only ever appended, so a bisection finds the commit that added each.
fn bisect(
    checkout: &Checkout,
    ids: &[&DecisionId],
    newest_first: &[ObjectId],
) -> Result<BTreeMap<DecisionId, ObjectId>> {
    memoised(checkout, &("arrivals", ids), &newest_first.first(), || {
        let mut versions = Versions::default();
        let mut held: HashMap<ObjectId, Option<HashSet<String>>> = HashMap::new();
        let wanted: HashSet<&str> = ids.iter().map(|id| id.as_str()).collect();
        // `None` for a version that cannot be read.
        let mut holds = |commit: ObjectId, id: &DecisionId| {
            let read = || {
                let bytes = checkout.repo().read(commit, &RepoPath::new(ledger::PATH)).ok()?;
                let mut found = HashSet::new();
                let note = |id: &str, _| found.extend(wanted.contains(id).then(|| id.to_owned()));
                versions.rows(&bytes.unwrap_or_default(), note).then_some(found)
            };
            Some(held.entry(commit).or_insert_with(read).as_ref()?.contains(id.as_str()))
        };
        let positions: Vec<usize> = (0..newest_first.len()).collect();
        let arrival = |&id: &&DecisionId| {
            let held_at = |&position: &usize| {
                newest_first[position..].iter().find_map(|&commit| holds(commit, id)) == Some(true)
            };
            let last = positions.partition_point(held_at).checked_sub(1)?;
            Some((id.clone(), newest_first[last]))
        };
        Ok(ids.iter().filter_map(arrival).collect())
    })
}
