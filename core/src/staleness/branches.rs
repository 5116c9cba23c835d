//! Work in flight that a reversal hits.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::one_path::reversed_by_name;
use super::reversals::Reversals;
use super::{Flag, Selection, Verdict};
use crate::git::{Commit, ObjectId};
use crate::{Checkout, RepoPath, Result, Status, View};

/// A worktree or a remote branch that changes files without knowledge of a reversal.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct BranchInFlight {
    /// Such as `login` or `origin/login`; for a detached worktree, its commit.
    pub name: String,
    /// The worktree's folder; null for a remote branch.
    pub worktree: Option<PathBuf>,
    /// Its tip.
    pub commit: Commit,
    /// On the files that it has changed since it left the default branch, committed or not.
    pub flags: Vec<Flag>,
}

impl Checkout {
    /// Judges the worktrees, and the `newest` remote branches, by this checkout's records. Of
    /// `selection`, `within` and `leading_to` count.
    pub fn branches_hit(
        &self,
        selection: &Selection,
        newest: usize,
    ) -> Result<Vec<BranchInFlight>> {
        let (repo, reversals) = (self.repo(), Reversals::all_in(self.decision_set()?));
        let Some(default) = self.default_branch() else { return Ok(Vec::new()) };
        let is_asked_for =
            |id| selection.leading_to.is_empty() || selection.leading_to.contains(id);
        let asked =
            reversals.iter().filter(|(_, one)| one.heads().any(|now| is_asked_for(&now.id)));
        let in_force = self.decision_set()?.with_status(Status::Active);
        let forbidding = in_force.filter(|one| !one.patterns.is_empty() && is_asked_for(&one.id));
        let roots = asked
            .flat_map(|(_, one)| one.roots())
            .chain(forbidding.flat_map(|one| one.scope.roots()));
        let roots: Vec<_> = roots.map(RepoPath::new).collect();
        if roots.is_empty() {
            return Ok(Vec::new());
        }
        let is_in_flight =
            |name: &str| name != default.name && !self.settings().is_independent(name);
        let branch = |name, worktree, tip| {
            Ok(BranchInFlight { name, worktree, commit: repo.commit(tip)?, flags: Vec::new() })
        };
        let remote = repo.remote_branches()?.into_iter().filter(|(.., name)| is_in_flight(name));
        let remote =
            remote.map(|(tip, remote, name)| branch(format!("{remote}/{name}"), None, tip));
        let mut branches = remote.collect::<Result<Vec<_>>>()?;
        branches.sort_by_key(|one| Reverse(one.commit.committed));
        branches.truncate(newest);
        let is_alone = repo.head()?.1.as_ref() == Some(&default.name)
            && !repo.common_dir().join("worktrees").exists();
        for worktree in if is_alone { Vec::new() } else { repo.worktrees()? } {
            if let Some(tip) =
                worktree.head.filter(|_| worktree.branch.as_deref().is_none_or(is_in_flight))
            {
                branches.push(branch(
                    worktree.branch.unwrap_or_else(|| tip.short()),
                    Some(worktree.root),
                    tip,
                )?);
            }
        }

        let trunks: Vec<_> = default.tips().into_iter().map(|(tip, _)| tip).collect();
        let tips: Vec<_> = branches.iter().map(|one| one.commit.id).collect();
        for (branch, base) in branches.iter_mut().zip(repo.fork_points(&tips, &trunks)?) {
            let Some(base) = base else { continue };
            let changed = repo.changed(Some(base), branch.commit.id)?;
            if changed.iter().any(|path| roots.iter().any(|root| path.is_within(root.as_str()))) {
                let since = Selection { changed_since: Some(base), ..selection.clone() };
                branch.flags = self.committed_in(branch.commit.id, &since, &trunks)?;
            }
            for flag in self.uncommitted_in(branch, &reversals, &roots)? {
                let is_known =
                    branch.flags.iter().any(|one| (&one.path, &one.now) == (&flag.path, &flag.now));
                if !is_known
                    && selection.holds(&flag.path)
                    && (selection.leading_to.is_empty()
                        || selection.leading_to.contains(&flag.now.id))
                {
                    branch.flags.push(flag);
                }
            }
        }
        branches.retain(|one| !one.flags.is_empty());
        branches.sort_by_key(|one| (one.worktree.is_none(), one.name.clone()));
        Ok(branches)
    }

    fn committed_in(
        &self,
        tip: ObjectId,
        since: &Selection,
        trunks: &[ObjectId],
    ) -> Result<Vec<Flag>> {
        let mut flags = Vec::new();
        for flag in self.flags_at(Some(tip), since)?.flags {
            // A branch that was squashed or rebased in may live on, with nothing left to merge.
            let version = |commit| self.repo().file_id(commit, &flag.path);
            let landed = trunks.iter().copied().map(version).collect::<Result<Vec<_>>>()?;
            if !landed.contains(&version(tip)?) {
                flags.push(flag);
            }
        }
        if !flags.is_empty() {
            // The branch may have validations that this checkout lacks.
            let own = self.viewed(View { commit: Some(tip), ..self.view() })?;
            if let Ok(records) = own.decision_set() {
                let theirs = own.flags_at(Some(tip), since)?.flags;
                let theirs: HashSet<_> =
                    theirs.iter().map(|one| (&one.path, &one.now.id)).collect();
                flags.retain(|Flag { path, now, .. }| {
                    records.get(now.source, &now.id).is_none_or(|one| !one.status.has_bound())
                        || theirs.contains(&(path, &now.id))
                });
            }
        }
        Ok(flags)
    }

    /// What is being edited under a reversal, in a worktree that lacks it.
    fn uncommitted_in(
        &self,
        branch: &BranchInFlight,
        reversals: &Reversals<'_>,
        roots: &[RepoPath],
    ) -> Result<Vec<Flag>> {
        let Some(root) =
            branch.worktree.as_ref().filter(|root| *root != self.root() && root.exists())
        else {
            return Ok(Vec::new());
        };
        let (other, mut flags) =
            (Self::discover(root, self.environment(), self.view())?, Vec::new());
        for path in other.repo().uncommitted(roots)? {
            for line in reversed_by_name(reversals, &path, Verdict::Flagged) {
                let theirs = other.readable_decision_set()?.get(line.now.source, &line.reversal);
                flags.extend(
                    theirs.is_none_or(|one| one.origin.is_some()).then(|| line.flag(&path)),
                );
            }
        }
        Ok(flags)
    }
}
