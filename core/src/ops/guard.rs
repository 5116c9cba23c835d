//! What the push guard and a pull request's gate let through.
//!
//! They fail only on files that the change touches. A reversal is the one thing that other clones
//! need to hear, so the flags that it leaves elsewhere are a backlog, and hold nothing up.

use std::collections::{BTreeSet, HashSet};

use super::departures::{Departure, departures};
use crate::cache::CacheKind;
use crate::format::Tree;
use crate::git::{Commit, ObjectId};
use crate::settings::Guard;
use crate::staleness::{Flag, Report, Selection};
use crate::{Checkout, Problem, RepoPath, Result, View, ledger};

const SEARCHED: CacheKind = CacheKind { name: "searched", slots: 4 };

/// What is said of a change besides the flags that fail it.
#[derive(Clone, Debug, Default)]
pub struct Remarks {
    /// The other flags at its tip. `None` if the history cannot tell.
    pub backlog: Option<Vec<Flag>>,
    /// The files that it takes out of a decision's scope.
    pub departures: Vec<Departure>,
}

/// What the push guard makes of one pushed branch.
pub struct PushVerdict {
    /// The branch's tip, with only the records that are committed.
    pub pushed: Checkout,
    /// Its flags stop the push, unless the guard only warns.
    pub report: Report,
    /// Its backlog includes the flags of uncommitted and private reversals.
    pub remarks: Remarks,
    /// Reversals that the branch has taken out, and that still bind.
    pub removed: Vec<Problem>,
}

/// Judges the commit that is being pushed as `branch`. Only what is committed can block.
pub fn judge_push(
    checkout: &Checkout,
    tip: ObjectId,
    branch: &str,
    guard: Guard,
) -> Result<PushVerdict> {
    let view = View { commit: Some(tip), ..View::PUBLIC };
    let mut pushed = checkout.viewed(view)?.on_branch(branch);
    let since = |base: Option<ObjectId>| {
        let changed_since = if guard == Guard::All { None } else { base };
        Selection { changed_since, ..Selection::default() }
    };
    let mut base = published_tip(checkout, branch)?;
    let (mut report, mut branch) = (pushed.stale(&since(base))?, branch.to_owned());
    // With nothing to compare with, no flag is known to be new.
    report.flags.retain(|_| base.is_some() || guard == Guard::All);
    if let Some(published) = base
        && !report.flags.is_empty()
        && let Some((nearer, name)) = nearer_base(checkout, tip, published, &branch)?
    {
        if checkout.settings().is_independent(&name) {
            pushed = checkout.viewed(view)?.on_branch(&name);
            branch = name;
        }
        base = Some(nearer);
        report = pushed.stale(&since(base))?;
    }

    let mut remarks =
        remarks(&pushed, &Selection { changed_since: base, ..Selection::default() }, &report)?;
    let (working, committed) = (checkout.reopen()?.on_branch(&branch), pushed.decision_set()?);
    let has_more = working.readable_decision_set()?.decisions.iter().any(|one| {
        let is_committed =
            committed.get(one.source, &one.id).is_some_and(|same| same.status == one.status);
        !(is_committed || one.supersedes.is_empty() && one.patterns.is_empty())
    });
    // What is only mentioned is no reason to fail.
    if has_more
        && let Some(backlog) = &mut remarks.backlog
        && let Ok(all) = working.flags_at(Some(tip), &Selection::default())
    {
        let more = beyond(all.flags, report.flags.iter().chain(&*backlog));
        backlog.extend(more);
    }
    Ok(PushVerdict { removed: pushed.removed_reversals()?, pushed, report, remarks })
}

/// For a change that `selection` has judged by its `changed_since`, with this `report`.
pub fn remarks(checkout: &Checkout, selection: &Selection, report: &Report) -> Result<Remarks> {
    let within = selection.within.clone();
    let everything = Selection { within, include_uncommitted: true, ..Selection::default() };
    let backlog = match checkout.stale(&everything) {
        Err(error) if error.is_cannot_tell() => None,
        all => Some(beyond(all?.flags, &report.flags)),
    };
    let departures = selection.changed_since.map(|base| departures(checkout, base)).transpose()?;
    Ok(Remarks { backlog, departures: departures.unwrap_or_default() })
}

/// Those of `flags` that are not among `known`.
fn beyond<'a>(mut flags: Vec<Flag>, known: impl IntoIterator<Item = &'a Flag>) -> Vec<Flag> {
    let key = |flag: &Flag| (flag.path.clone(), flag.now.source, flag.now.id.clone());
    let known: HashSet<_> = known.into_iter().map(key).collect();
    flags.retain(|flag| !known.contains(&key(flag)));
    flags
}

/// The newest commit that the remote's default branch is known to have, or else its `branch`.
fn published_tip(checkout: &Checkout, branch: &str) -> Result<Option<ObjectId>> {
    let repo = checkout.repo();
    Ok(match checkout.default_branch().map(|default| (default.tracking, default.fetched)) {
        Some((Some(tracking), Some(fetched))) if repo.is_ancestor(tracking, fetched)? => {
            Some(fetched)
        }
        Some((Some(tip), _) | (_, Some(tip))) => Some(tip),
        _ => repo.remote_branches()?.into_iter().find(|one| one.2 == branch).map(|one| one.0),
    })
}

/// Where `tip` left a published branch later than it left `published`, and that branch's name.
/// A backport starts from a release, and work in a fork from the upstream's default branch.
fn nearer_base(
    checkout: &Checkout,
    tip: ObjectId,
    published: ObjectId,
    pushed_as: &str,
) -> Result<Option<(ObjectId, String)>> {
    let (repo, default) = (checkout.repo(), checkout.default_branch().map(|one| one.name.as_str()));
    let Some(mut nearest) = repo.merge_base(tip, published)? else { return Ok(None) };
    let may_be_a_backport = Some(pushed_as) != default;
    let mut found = None;
    for (other, _, name) in repo.remote_branches()? {
        if (Some(name.as_str()) == default
            || may_be_a_backport && checkout.settings().is_independent(&name))
            && let Some(base) = repo.merge_base(tip, other)?
            && base != nearest
            && repo.is_ancestor(nearest, base)?
        {
            (nearest, found) = (base, Some((base, name)));
        }
    }
    Ok(found)
}

/// `checkout` as a change that is bound for the branch `base`. If that is an independent branch,
/// the change follows its rules alone.
pub fn bound_for(checkout: Checkout, base: &str) -> Checkout {
    let short = ["refs/heads/", "refs/remotes/"].iter().find_map(|refs| base.strip_prefix(refs));
    let short = short.unwrap_or(base);
    let is_remote = |name: &str| checkout.repo().config(&format!("remote.{name}.url")).is_some();
    let on_remote = short.split_once('/').filter(|(remote, _)| is_remote(remote));
    let branch = on_remote.map_or(short, |(_, branch)| branch);
    if checkout.settings().is_independent(branch) { checkout.on_branch(branch) } else { checkout }
}

/// Whether git tracks the private ledger, which fails the gate.
pub fn tracks_private_ledger(checkout: &Checkout) -> Result<bool> {
    let (repo, path) = (checkout.repo(), RepoPath::new(ledger::PRIVATE_PATH));
    let is_committed = match checkout.tip() {
        Some(tip) => repo.entry(repo.root_tree(tip)?, path.as_str())?.is_some(),
        None => false,
    };
    if checkout.view().commit.is_some() {
        return Ok(is_committed);
    }
    Ok((is_committed || checkout.tree().exists(&path))
        && !repo.tracked_within([path.as_str()])?.is_empty())
}

/// A commit that would publish private decisions.
pub struct Leak {
    /// The private ledger, or an editor's copy of it.
    pub path: RepoPath,
    /// The newest commit that writes it.
    pub commit: Commit,
}

/// Looks behind `tips`, in all that `remote` is not known to have.
pub fn find_leak(checkout: &Checkout, tips: &[ObjectId], remote: &str) -> Result<Option<Leak>> {
    let repo = checkout.repo();
    let mut ledgers = BTreeSet::from([RepoPath::new(ledger::PRIVATE_PATH)]);
    if checkout.environment().option("PRIVATE").is_some() {
        let file = checkout.private_ledger()?;
        for worktree in repo.worktrees()? {
            let below = file.strip_prefix(&worktree.root).ok();
            ledgers
                .extend(below.map(|path| RepoPath::new(path.to_string_lossy().replace('\\', "/"))));
        }
    }
    // A first push searches all of history, which a second attempt need not do again.
    let is_first = repo.remote_branches()?.iter().all(|(_, name, _)| name != remote);
    let slot = checkout.cache().slot(SEARCHED, &ledgers, &repo.shallow_commits());
    let mut searched: Vec<ObjectId> = slot.load().unwrap_or_default();
    searched.retain(|tip| repo.has_object(*tip));
    for ledger in &ledgers {
        let (folder, name) = (ledger.parent(), ledger.name().to_lowercase());
        let is_copy =
            |path: &RepoPath| path.parent() == folder && path.name().to_lowercase().contains(&name);
        if let Some((id, path)) =
            repo.unpublished_writer(&folder, is_copy, [tips, &searched], remote)?
        {
            return Ok(Some(Leak { path, commit: repo.commit(id)? }));
        }
    }
    if is_first && checkout.is_opted_in() && !tips.is_empty() {
        slot.store(&tips);
    }
    Ok(None)
}
