//! The commits that brought ledger rows to the judged branch.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::log::memoised;
use crate::git::ObjectId;
use crate::sources::ledger::{self, Versions};
use crate::{Checkout, DecisionId, RepoPath, Result};

/// For each committed one of `ids`, the first-parent commit that added it: for a row from another
/// branch, the merge. Rows are only ever appended, so a bisection finds it.
pub(super) fn arrivals(
    checkout: &Checkout,
    ids: &[&DecisionId],
) -> Result<BTreeMap<DecisionId, ObjectId>> {
    // The first commit of a shallow clone seems to add everything.
    let Some(tip) = checkout.tip().filter(|_| !ids.is_empty() && !checkout.repo().is_shallow())
    else {
        return Ok(BTreeMap::new());
    };
    let newest_first: Vec<ObjectId> = memoised(checkout, &"ledger commits", &tip, || {
        let options = ["--first-parent", "-m", "--no-renames", &tip.to_string()].map(String::from);
        let mut commits = Vec::new();
        checkout.repo().log(&options, &[ledger::PATH], |logged| {
            commits.push(logged.commit);
            true
        })?;
        Ok(commits)
    })?;
    memoised(checkout, &("arrivals", ids), &tip, || {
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
