//! The copies of the records that count for a checkout.

use super::Checkout;
use crate::cache::CacheKind;
use crate::decisions::{DecisionLoader, TreeSource};
use crate::format::Tree;
use crate::git::{DefaultBranch, ObjectId};
use crate::{Problem, ProblemKind, Result};

const OUTDATED: CacheKind = CacheKind { name: "outdated", slots: 8 };

impl Checkout {
    /// The working files, or those of the viewed commit.
    pub fn tree(&self) -> impl Tree {
        self.own_place().open(&self.repo)
    }

    fn own_place(&self) -> TreeSource {
        self.view
            .commit
            .map_or_else(|| TreeSource::Folder(self.root().to_owned()), TreeSource::Commit)
    }

    /// A sparse checkout may leave the records out of its working files.
    pub(super) fn own_places(&self) -> Vec<TreeSource> {
        let is_sparse = self.view.commit.is_none() && self.repo.is_enabled("core.sparseCheckout");
        [self.own_place()]
            .into_iter()
            .chain(self.tip.filter(|_| is_sparse).map(TreeSource::Commit))
            .collect()
    }

    /// The default branch's copies of the records, each with a name for people.
    pub(super) fn default_places(&self) -> Vec<(TreeSource, String)> {
        let Some(default) = self.followed_branch() else { return Vec::new() };
        let mut places: Vec<_> = self
            .current_tips(default)
            .into_iter()
            .map(|(tip, name)| (TreeSource::Commit(tip), name))
            .collect();
        if self.view.commit.is_none() && self.branch.as_ref() != Some(&default.name) {
            let root = self.repo.worktree_on(&default.name);
            places.extend(
                root.map(|root| {
                    (TreeSource::Folder(root), format!("{} (uncommitted)", default.name))
                }),
            );
        }
        places
    }

    /// The newest commit of the default branch with its name, if this checkout follows that branch.
    /// What has been committed here and not pushed is not yet the team's.
    pub fn teams_tip(&self) -> Option<(ObjectId, String)> {
        let default = self.followed_branch()?;
        let mut published = default.clone();
        if self.branch.as_ref() == Some(&default.name)
            && default.tracking.or(default.fetched).is_some()
        {
            published.local = None;
        }
        self.current_tips(&published).pop()
    }

    /// The tips that no other descends from. An outdated one would bring back a row that the
    /// default branch has since taken out.
    fn current_tips(&self, default: &DefaultBranch) -> Vec<(ObjectId, String)> {
        let mut tips = default.tips();
        // Where nobody has opted in, no memo may be written.
        if tips.len() > 1 && self.is_opted_in() {
            let ids: Vec<_> = tips.iter().map(|(tip, _)| *tip).collect();
            let slot = self.cache.slot(OUTDATED, &ids, &self.repo.shallow_commits());
            let outdated = slot.memoise(|| {
                let mut outdated = Vec::new();
                for (tip, other) in
                    ids.iter().flat_map(|tip| ids.iter().map(move |other| (*tip, *other)))
                {
                    outdated.extend(
                        (tip != other && self.repo.is_ancestor(tip, other)?).then_some(tip),
                    );
                }
                Ok(outdated)
            });
            // If history cannot be read, every tip counts, and no decision is lost.
            let outdated: Vec<ObjectId> = outdated.unwrap_or_default();
            tips.retain(|(tip, _)| !outdated.contains(tip));
        }
        tips
    }

    /// The reversals that this branch had from the default branch, and has taken out again.
    pub fn removed_reversals(&self) -> Result<Vec<Problem>> {
        let decisions = self.readable_decision_set()?.decisions.iter();
        let lacking: Vec<_> =
            decisions.filter(|one| one.origin.is_some() && !one.supersedes.is_empty()).collect();
        let mut problems = Vec::new();
        let (Some(tip), Some(default), false) =
            (self.tip, self.followed_branch(), lacking.is_empty())
        else {
            return Ok(problems);
        };
        for (theirs, name) in self.current_tips(default) {
            if !self.repo.is_ancestor(theirs, tip)? {
                continue;
            }
            for one in lacking.iter().filter(|one| one.origin.as_ref() == Some(&name)) {
                let cause =
                    format!("this branch has removed {}, which binds while {name} has it", one.id);
                let fix = "to undo a reversal, restore its record and reverse it";
                problems.push(Problem::new(one.source, ProblemKind::Dangling, cause).fix(fix));
            }
        }
        Ok(problems)
    }

    /// The judged commit, then each other tip of the default branch with its name.
    pub(crate) fn joined_tips(&self) -> Vec<(ObjectId, Option<String>)> {
        let others = self.followed_branch().into_iter().flat_map(DefaultBranch::tips);
        let others =
            others.filter(|(tip, _)| Some(*tip) != self.tip).map(|(tip, name)| (tip, Some(name)));
        self.tip.map(|tip| (tip, None)).into_iter().chain(others).collect()
    }

    pub(super) fn loader(&self) -> DecisionLoader<'_> {
        let mut loader =
            DecisionLoader::new(&self.repo, &self.cache, self.view.sources, self.joined_tips());
        for place in self.own_places() {
            loader.add(place, None);
        }
        for (place, origin) in self.default_places() {
            loader.add(place, Some(origin));
        }
        if self.view.private && self.view.commit.is_none() {
            for (folder, path) in self.private_places() {
                loader.add_private(folder, path);
            }
        }
        loader
    }
}
