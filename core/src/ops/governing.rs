//! What governs a file, a folder or a branch.

use crate::analysis::{Files, changed_since_fork};
use crate::git::ObjectId;
use crate::{Checkout, Decision, Place, RepoPath, Result, Status};

/// The decisions with `status` that bear on `path`, or on one `place` in it: those that cover it,
/// the most specific first, and then, if it may be a folder with these `files`, those that reach into it.
pub fn governing<'a>(
    checkout: &'a Checkout,
    files: Option<&Files>,
    path: &RepoPath,
    place: Option<&Place>,
    status: Status,
) -> Result<Vec<&'a Decision>> {
    let decision_set = checkout.decision_set()?;
    let mut found = decision_set.covering(path, status);
    found.retain(|one| checkout.governs(&one.scope, path, place));
    if let Some(files) = files {
        let others = decision_set.with_status(status).filter(|one| !one.scope.covers(path));
        found.extend(others.filter(|one| files.reaches(&one.scope, path)));
    }
    Ok(found)
}

/// The files `within` these paths, or anywhere, that this branch has changed since it left `base`.
pub fn changed_within(
    checkout: &Checkout,
    base: ObjectId,
    within: &[RepoPath],
) -> Result<Vec<RepoPath>> {
    let Some(tip) = checkout.tip() else { return Ok(Vec::new()) };
    let mut changed = changed_since_fork(checkout, base, tip)?;
    changed.retain(|file| {
        within.is_empty() || within.iter().any(|path| file.is_within(path.as_str()))
    });
    Ok(changed)
}
