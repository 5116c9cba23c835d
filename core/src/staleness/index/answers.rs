//! Whole answers, so that a warm hook reads no history.

use std::collections::BTreeSet;
use std::hash::Hash;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::cache::CacheKind;
use crate::git::{ObjectId, RefsStamp, Repo, WantedRequest};
use crate::{Checkout, RepoPath, Result};

/// An answer is carried over at most this many new commits on each tip.
const NEARBY: usize = 32;

/// What an answer rests on besides the records, the tips and the user.
#[derive(Default, Serialize, Deserialize)]
pub struct Dependencies {
    /// Commits that no tip may lead to, each with whether the clone had it.
    pub objects: BTreeSet<(ObjectId, bool)>,
    /// Set if reflogs or other refs were read.
    pub refs: Option<RefsStamp>,
    /// Evidence that the remote may have.
    pub wanted: BTreeSet<WantedRequest>,
    /// If there are any, commits that change none of these files and folders keep the answer.
    pub paths: BTreeSet<RepoPath>,
}

impl Dependencies {
    fn hold(&self, repo: &Repo) -> bool {
        self.refs.as_ref().is_none_or(RefsStamp::is_current)
            && self.objects.iter().all(|(id, was_there)| repo.has_object(*id) == *was_there)
    }

    /// Whether first parents lead from `new` to `old`, through commits that leave `paths` alone.
    fn survive(&self, repo: &Repo, old: ObjectId, new: ObjectId) -> Result<bool> {
        let mut commits = vec![repo.raw_commit(new)?];
        while let Some(newer) = commits.last().filter(|commit| commit.id != old) {
            match newer.parents.first() {
                Some(parent) if commits.len() <= NEARBY => commits.push(repo.raw_commit(*parent)?),
                _ => return Ok(false),
            }
        }
        let is_wanted = |name: &str| {
            let name = RepoPath::new(name);
            let bears_on =
                |path: &RepoPath| path.is_within(name.as_str()) || name.is_within(path.as_str());
            self.paths.iter().any(bears_on)
        };
        let mut is_touched = false;
        for pair in commits.windows(2) {
            let trees = [pair[1].tree()?, pair[0].tree()?];
            repo.diff(trees, &is_wanted, &mut |_, _, _| is_touched = true)?;
        }
        Ok(!is_touched)
    }
}

#[derive(Serialize, Deserialize)]
struct Memo<T> {
    tips: Vec<ObjectId>,
    dependencies: Dependencies,
    answer: T,
}

impl Checkout {
    /// Memoises an answer about `subject`. `compute` gives no dependencies with one that is not to
    /// be kept.
    pub(in crate::staleness) fn memoised<T: Serialize + DeserializeOwned>(
        &self,
        kind: CacheKind,
        subject: &impl Hash,
        compute: impl FnOnce() -> Result<(T, Option<Dependencies>)>,
    ) -> Result<(T, Dependencies)> {
        let default = self.followed_branch();
        let (others, names): (Vec<_>, Vec<_>) = default.iter().flat_map(|one| one.tips()).unzip();
        let tips: Vec<_> = self.tip().into_iter().chain(others).collect();
        let slot = |decision_set: u128| {
            let has_local = default.is_some_and(|default| default.local.is_some());
            let inputs = (decision_set, tips.len(), &names, has_local, self.repo().user());
            self.cache().slot(kind, &(self.root(), self.view(), subject), &inputs)
        };
        if let Some(slot) = self.decision_set_key().map(slot)
            && let Some(mut memo) = slot.load::<Memo<T>>()
            && memo.dependencies.hold(self.repo())
        {
            let moves: BTreeSet<_> =
                memo.tips.iter().zip(&tips).filter(|(old, new)| old != new).collect();
            // After an error here, the long way meets it again or finds that it does not matter.
            let is_harmless = |(old, new): &(&ObjectId, &ObjectId)| {
                !memo.dependencies.paths.is_empty()
                    && memo.dependencies.survive(self.repo(), **old, **new).unwrap_or(false)
            };
            if moves.iter().all(is_harmless) {
                if memo.tips != tips {
                    memo.tips.clone_from(&tips);
                    slot.store(&memo);
                }
                return Ok((memo.answer, memo.dependencies));
            }
        }
        let (answer, dependencies) = compute()?;
        // The key is asked for again, since a file may have changed before the records were read.
        let slot = dependencies.as_ref().and(self.decision_set_key()).map(slot);
        let memo = Memo { tips, dependencies: dependencies.unwrap_or_default(), answer };
        slot.inspect(|slot| slot.store(&memo));
        Ok((memo.answer, memo.dependencies))
    }
}
