//! Judging what is being pushed, whatever is checked out.

use std::collections::HashSet;

use super::{Flag, PushVerdict, Selection};
use crate::git::ObjectId;
use crate::settings::Guard;
use crate::{Checkout, Result, View};

impl Checkout {
    /// Judges the commit that is being pushed as `branch`. Only what is committed can block.
    pub fn judge_push(&self, tip: ObjectId, branch: &str, guard: Guard) -> Result<PushVerdict> {
        let pushed = self.viewed(View { commit: Some(tip), ..View::PUBLIC })?.on_branch(branch);
        let changed_since = if guard == Guard::All { None } else { self.published_tip()? };
        let blocking = pushed.stale(&Selection { changed_since, ..Selection::default() })?.flags;

        // What is only mentioned is no reason to fail.
        let working = self.reopen()?.on_branch(branch);
        let everything = Selection::default();
        let others = [pushed.stale(&everything), working.flags_at(Some(tip), &everything)];
        let mut mentioned: Vec<_> =
            others.into_iter().flatten().flat_map(|report| report.flags).collect();
        let key = |flag: &Flag| (flag.path.clone(), flag.now.source, flag.now.id.clone());
        let mut seen: HashSet<_> = blocking.iter().map(key).collect();
        mentioned.retain(|flag| seen.insert(key(flag)));
        Ok(PushVerdict { blocking, mentioned })
    }

    /// The newest commit that the remote's default branch is known to have.
    fn published_tip(&self) -> Result<Option<ObjectId>> {
        let Some(default) = self.default_branch() else { return Ok(None) };
        Ok(match (default.tracking, default.fetched) {
            (Some(tracking), Some(fetched))
                if self.repo().merge_base(tracking, fetched)? == Some(tracking) =>
            {
                Some(fetched)
            }
            (tracking, fetched) => tracking.or(fetched),
        })
    }
}
