//! Judging what is being pushed, whatever is checked out.

use std::collections::HashSet;

use super::{Flag, PushVerdict, Selection};
use crate::git::ObjectId;
use crate::settings::Guard;
use crate::{Checkout, Result, View};

impl Checkout {
    /// Judges the commit that is being pushed as `branch`. Only what is committed can block.
    pub fn judge_push(&self, tip: ObjectId, branch: &str, guard: Guard) -> Result<PushVerdict> {
        let view = View { commit: Some(tip), ..View::PUBLIC };
        let mut pushed = self.viewed(view)?.on_branch(branch);
        let since = |changed_since| Selection { changed_since, ..Selection::default() };
        let published = self.published_tip();
        let mut report = pushed.stale(&since(published.filter(|_| guard != Guard::All)))?;
        // With nothing to compare with, no match is known to be new.
        report
            .flags
            .retain(|flag| flag.lines.is_empty() || published.is_some() || guard == Guard::All);
        let mut branch = branch.to_owned();
        if let Some(published) = published.filter(|_| !report.flags.is_empty())
            && let Some((base, name)) = self.nearer_base(tip, published, &branch)?
        {
            if self.settings().is_independent(&name) {
                pushed = self.viewed(view)?.on_branch(&name);
                branch = name;
            }
            report = pushed.stale(&since(Some(base).filter(|_| guard != Guard::All)))?;
        }
        let (blocking, waivers) = (report.flags, report.waivers);

        // What is only mentioned is no reason to fail.
        let working = self.reopen()?.on_branch(&branch);
        let everything = Selection::default();
        let others = [pushed.stale(&everything), working.flags_at(Some(tip), &everything)];
        let mut mentioned: Vec<_> =
            others.into_iter().flatten().flat_map(|report| report.flags).collect();
        let key = |flag: &Flag| (flag.path.clone(), flag.now.source, flag.now.id.clone());
        let mut seen: HashSet<_> = blocking.iter().map(key).collect();
        mentioned.retain(|flag| seen.insert(key(flag)));
        Ok(PushVerdict { blocking, mentioned, waivers, removed: pushed.removed_reversals()? })
    }

    /// The newest commit that the remote's default branch is known to have.
    fn published_tip(&self) -> Option<ObjectId> {
        let default = self.default_branch()?;
        match (default.tracking, default.fetched) {
            (Some(tracking), Some(fetched)) if self.repo().is_ancestor(tracking, fetched) => {
                Some(fetched)
            }
            (tracking, fetched) => tracking.or(fetched),
        }
    }

    /// Where `tip` left a published branch later than it left `published`, and that branch's name.
    /// A backport starts from a release, and work in a fork from the upstream's default branch.
    fn nearer_base(
        &self,
        tip: ObjectId,
        published: ObjectId,
        pushed_as: &str,
    ) -> Result<Option<(ObjectId, String)>> {
        let (repo, default) = (self.repo(), self.default_branch().map(|one| one.name.as_str()));
        let Some(mut nearest) = repo.merge_base(tip, published)? else { return Ok(None) };
        let may_be_a_backport = Some(pushed_as) != default;
        let mut found = None;
        for (other, name) in repo.remote_branches()? {
            if (Some(name.as_str()) == default
                || may_be_a_backport && self.settings().is_independent(&name))
                && let Some(base) = repo.merge_base(tip, other)?
                && base != nearest
                && repo.is_ancestor(nearest, base)
            {
                (nearest, found) = (base, Some((base, name)));
            }
        }
        Ok(found)
    }
}
