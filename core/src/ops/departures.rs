//! Files that leave a decision's scope, after which no agent would be told of it.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Draft, Plan, RecordError, give_scope, plan, twins};
use crate::git::ObjectId;
use crate::staleness::Cited;
use crate::{Checkout, Decision, RepoPath, Result, Revision, Scope, Status, analysis};

/// A file that a change takes out of a decision's scope.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Departure {
    /// Its name within the scope.
    pub path: RepoPath,
    /// Its name now; null if it was deleted, and with it all that a scope entry names.
    pub moved_to: Option<RepoPath>,
    /// The decision in force that governed it.
    pub decision: Cited,
}

/// Those between the judged commit and its merge base with `base`.
pub(super) fn departures(checkout: &Checkout, base: ObjectId) -> Result<Vec<Departure>> {
    let (repo, decision_set) = (checkout.repo(), checkout.decision_set()?);
    let Some(tip) = checkout.tip() else { return Ok(Vec::new()) };
    let Some(base) = repo.merge_base(base, tip)? else { return Ok(Vec::new()) };
    let (trees, mut gone) = ([repo.root_tree(base)?, repo.root_tree(tip)?], Vec::new());
    let mut moves = repo.moves(trees, true, |path, [_, new]| {
        gone.extend(new.is_none().then(|| RepoPath::new(path)));
    })?;
    let mut governed: Vec<_> =
        gone.iter().map(|path| (path, decision_set.covering(path, Status::Active))).collect();
    governed.retain(|(_, decisions)| !decisions.is_empty());
    moves = moves.into_iter().map(|(to, from)| (from, to)).collect();
    // Only git can tell a move that also edits the file.
    if governed.iter().any(|(path, _)| !moves.contains_key(*path)) {
        for change in repo.renames(&[&base.to_string(), &tip.to_string()])? {
            moves.extend(change.moved_to.map(|to| (change.path, to)));
        }
    }
    let mut found = Vec::new();
    for (path, decisions) in governed {
        for decision in decisions {
            let moved_to = moves.get(path).cloned();
            let mut has_left = moved_to.as_ref().is_some_and(|to| !decision.scope.covers(to));
            for root in
                decision.scope.roots().filter(|root| moved_to.is_none() && path.is_within(root))
            {
                has_left |= repo.entry(trees[1], root)?.is_none();
            }
            found.extend(has_left.then(|| Departure {
                path: path.clone(),
                moved_to,
                decision: decision.into(),
            }));
        }
    }
    Ok(found)
}

/// Makes each scope take in the files that were moved out of it, and returns the decisions as they
/// now stand. A record that states its scope in a file of its own format is left alone.
pub fn follow_moves(checkout: &Checkout) -> Result<Vec<Decision>, RecordError> {
    let mut mended = Vec::new();
    let (decision_set, vacated) = (checkout.decision_set()?, analysis::vacated_scopes(checkout)?);
    for &(old, ref scope) in &vacated {
        let scope = scope.clone();
        let checkout = checkout.reopen()?;
        if !old.source.is_ledger() {
            // Following a move takes no file out of the scope.
            match give_scope(&checkout, old, &scope, super::Approval::Relayed) {
                Err(RecordError::HasScope(_)) => {}
                given => mended.push(given.map(|()| Decision { scope, ..old.clone() })?),
            }
        // A twin may have been mended with another.
        } else if checkout.decision_set()?.get(old.source, &old.id) == Some(old) {
            let mended_scope = |twin| vacated.iter().find(|(one, _)| *one == twin);
            let scopes = twins(decision_set, old)
                .map(|twin| mended_scope(twin).map_or(&twin.scope, |(_, scope)| scope));
            let scope = Scope::union(&[&scope].into_iter().chain(scopes).collect::<Vec<_>>());
            let planned = plan(
                &checkout,
                &Draft { scope, supersedes: vec![old.clone()], ..Draft::default() },
            )?;
            // The files knew the rule, so none is flagged; nothing is overturned, so it binds at once.
            let (revision, status) = (Some(Revision::MendsScope), Status::Active);
            mended.push(
                Plan::of(Decision { status, revision, ..planned.decision().clone() })?
                    .record(&checkout)?,
            );
        }
    }
    Ok(mended)
}
