//! Scopes that a branch has left behind, found without reading any history.

use crate::git::ObjectId;
use crate::{Checkout, Decision, Result, Status};

/// Each decision in force whose scope starts at a path that `tip` has moved or deleted since it
/// left the remote's default branch, with that path.
pub fn vacated_scopes(checkout: &Checkout, tip: ObjectId) -> Result<Vec<(&Decision, &str)>> {
    let repo = checkout.repo();
    let published = checkout.default_branch().and_then(|default| default.tracking);
    let Some(base) = published.map(|one| repo.merge_base(one, tip)).transpose()?.flatten() else {
        return Ok(Vec::new());
    };
    let (before, after) = (repo.root_tree(base)?, repo.root_tree(tip)?);
    let mut vacated = Vec::new();
    for decision in checkout.decision_set()?.with_status(Status::Active) {
        for root in decision.scope.roots() {
            if repo.entry(after, root)?.is_none() && repo.entry(before, root)?.is_some() {
                vacated.push((decision, root));
                break;
            }
        }
    }
    Ok(vacated)
}
