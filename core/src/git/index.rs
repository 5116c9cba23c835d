//! What the index can vouch for, what stays out of it, and what is on its way in.

use gix::index::entry::{Stage, Stat};
use gix::index::fs::Metadata;

use super::{ObjectId, Repo, failed};
use crate::{Error, RepoPath, Result};

impl Repo {
    /// Checking the index's own checksum would take longer than all that it is read for.
    pub(super) fn unchecked_index(&self) -> Option<gix::index::File> {
        let options = gix::index::decode::Options::default();
        gix::index::File::at(self.gix.index_path(), self.gix.object_hash(), true, options).ok()
    }

    /// Leaves out those of `files` that are staged as `head` has them and untouched since. A folder
    /// stays, since git looks through one about as fast as its files can be looked at.
    pub(super) fn maybe_modified(
        &self,
        head: ObjectId,
        files: &[&RepoPath],
    ) -> Result<Vec<RepoPath>> {
        let is_folder = |path: &&RepoPath| self.root().join(path.as_str()).is_dir();
        if files.iter().all(is_folder) || self.workspace.is_some() {
            return Ok(files.iter().copied().cloned().collect());
        }
        // git reads a truncated or missing index as one from which files were removed.
        let path = self.gix.index_path();
        if !path.exists() {
            return Ok(Vec::new());
        }
        let index = self.unchecked_index().ok_or(Error::DamagedIndex(path))?;
        let (tree, options) = (self.root_tree(head)?, self.gix.stat_options().map_err(failed)?);
        let is_nothing_staged =
            index.tree().is_some_and(|root| root.num_entries.is_some() && root.id == tree.0);
        let is_untouched = |file: &RepoPath| {
            let entry = index.entry_by_path_and_stage(file.as_str().into(), Stage::Unconflicted)?;
            let stat = Stat::from_fs(
                &Metadata::from_path_no_follow(&self.root().join(file.as_str())).ok()?,
            )
            .ok()?;
            let is_as_committed =
                is_nothing_staged || self.entry(tree, file.as_str()).ok()??.id.0 == entry.id;
            // gix compares whole seconds unless told otherwise, which would miss a quick edit.
            let is_same = entry
                .stat
                .matches(&stat, gix::index::entry::stat::Options { use_nsec: true, ..options });
            Some(
                is_as_committed
                    && is_same
                    && !entry.mode.is_submodule()
                    && !entry.stat.is_racy(index.timestamp(), options),
            )
        };
        Ok(files.iter().copied().filter(|file| is_untouched(file) != Some(true)).cloned().collect())
    }

    /// Those of `paths` that git ignores. It never ignores a tracked file.
    pub(crate) fn ignored(&self, paths: &[&RepoPath]) -> Vec<RepoPath> {
        let mut ignored = Vec::new();
        for some in paths.chunks(PATHS_PER_COMMAND) {
            // After `./`, a colon is no pathspec magic.
            let names: Vec<_> = some.iter().map(|path| format!("./{path}")).collect();
            let mut args = vec!["-c", "core.quotePath=false", "check-ignore", "--"];
            args.extend(names.iter().map(String::as_str));
            // git fails if it ignores none.
            let listing = self.run_for_text(&args).unwrap_or_default();
            ignored.extend(listing.lines().filter_map(|name| RepoPath::default().join(name)));
        }
        ignored
    }
}

/// A command line on Windows is short.
const PATHS_PER_COMMAND: usize = 64;

/// While one of these exists, git is bringing in the changes of the commit that it names.
const INCOMING: [&str; 4] = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD", "REVERT_HEAD"];

impl Repo {
    /// The commits that an unfinished merge, squash, rebase, cherry-pick or revert is bringing in.
    pub(crate) fn incoming(&self) -> impl Iterator<Item = ObjectId> {
        INCOMING.iter().filter_map(|name| self.pseudo_ref(name)).chain(self.squashed())
    }

    /// `git merge --squash` leaves no ref, only a message that lists the commits, newest first.
    fn squashed(&self) -> Option<ObjectId> {
        let message = std::fs::read(self.gix.git_dir().join("SQUASH_MSG")).ok()?;
        let message = String::from_utf8_lossy(&message);
        let log = message.strip_prefix("Squashed commit of the following:")?;
        ObjectId::parse(log.trim_start().strip_prefix("commit ")?.split_whitespace().next()?)
    }
}
