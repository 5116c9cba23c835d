//! Judging what is being pushed, whatever is checked out.

use std::collections::HashSet;

use super::{PushVerdict, Selection};
use crate::git::{Commit, ObjectId};
use crate::settings::Guard;
use crate::sources::ledger;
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
        let others = [pushed.stale(&everything), working.survey(Some(tip), &everything)];
        let mut mentioned: Vec<_> =
            others.into_iter().flatten().flat_map(|report| report.flags).collect();
        let mut seen: HashSet<_> =
            blocking.iter().map(|flag| (flag.path.clone(), flag.now.clone())).collect();
        mentioned.retain(|flag| seen.insert((flag.path.clone(), flag.now.clone())));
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

    /// A commit behind `tip` that writes the private ledger, and that `remote` is not known to have.
    pub fn private_ledger_in(&self, tip: ObjectId, remote: &str) -> Result<Option<Commit>> {
        let (tip, published) = (tip.to_string(), format!("--remotes={remote}"));
        let search = [
            "log",
            "-1",
            "--format=%H",
            "--no-patch",
            "--full-history",
            "-m",
            "--no-renames",
            "--diff-filter=AM",
        ];
        let quiet = ["--no-follow", "--no-show-signature", "--root"];
        let range = [&tip, "--not", &published, "--", ledger::PRIVATE_PATH];
        let found = self.repo().run(search.iter().chain(&quiet).chain(&range))?;
        let id = String::from_utf8_lossy(&found).lines().next().and_then(ObjectId::parse);
        id.map(|id| self.repo().commit(id)).transpose()
    }
}
