//! Reading commit messages in bulk.

use std::collections::HashMap;
use std::sync::mpsc;

use gix::bstr::ByteSlice;
use gix::hashtable::HashSet;

use super::{ObjectId, RawCommit, Repo, failed};
use crate::{RepoPath, Result};

/// How many commits the walking thread hands over at once.
const BATCH: usize = 256;
/// How many batches it may run ahead.
const BACKLOG: usize = 64;

/// A map that does not hash ids again.
pub(crate) type IdMap<V> = HashMap<ObjectId, V, gix::hashtable::hash::Builder>;

impl Repo {
    /// Visits each commit behind `tips` once, in no set order, stopping where `is_known`.
    /// A second thread unpacks the commits while `visit` works.
    pub(crate) fn walk_commits(
        &self,
        tips: &[ObjectId],
        is_known: impl Fn(&ObjectId) -> bool + Send,
        mut visit: impl FnMut(RawCommit) -> Result<()>,
    ) -> Result<()> {
        let repo = self.for_another_thread();
        let (sender, receiver) = mpsc::sync_channel(BACKLOG);
        let unpack = move || {
            let mut seen = HashSet::default();
            let mut is_new = |id: &ObjectId| !is_known(id) && seen.insert(id.0);
            let mut waiting: Vec<ObjectId> = tips.iter().copied().filter(&mut is_new).collect();
            let mut commits = std::iter::from_fn(|| {
                let commit = repo.raw_commit(waiting.pop()?);
                let parents = commit.iter().flat_map(|commit| commit.parents.iter().copied());
                waiting.extend(parents.filter(&mut is_new));
                Some(commit)
            });
            loop {
                let batch: Vec<_> = commits.by_ref().take(BATCH).collect();
                if batch.is_empty() || sender.send(batch).is_err() {
                    break;
                }
            }
        };
        std::thread::scope(|scope| {
            scope.spawn(unpack);
            receiver.into_iter().flatten().try_for_each(|commit| {
                self.check_deadline()?;
                visit(commit?)
            })
        })
    }

    /// The commit that an abbreviated hash names, if it names one thing and that is a commit.
    pub(crate) fn commit_abbreviated(&self, hex: &str) -> Option<ObjectId> {
        let prefix = gix::hash::Prefix::from_hex(hex).ok()?;
        let fits = prefix.hex_len() <= self.gix.object_hash().len_in_hex();
        let id = fits.then(|| self.gix.objects.lookup_prefix(prefix, None))?.ok()??.ok()?;
        self.gix.find_commit(id).is_ok().then_some(ObjectId(id))
    }

    /// The commit that `id` is or that its tags lead to. A tag may also point at a blob or a tree.
    pub fn peeled(&self, id: ObjectId) -> Result<Option<ObjectId>> {
        let object = self.gix.find_object(id.0).map_err(failed)?;
        let object = object.peel_tags_to_end().map_err(failed)?;
        Ok(object.kind.is_commit().then_some(ObjectId(object.id)))
    }

    /// The id that stands for a commit that is not made yet.
    pub(crate) fn unborn_commit(&self) -> ObjectId {
        ObjectId(self.gix.object_hash().null())
    }

    /// The commits that `range` (`A..B`, `A...B` or one commit) names, oldest first, without merges.
    pub(crate) fn commits_in(&self, range: &str) -> Result<Vec<ObjectId>> {
        let end = |name: &str| self.resolve(if name.is_empty() { "HEAD" } else { name });
        let split = |dots| Some((range.split_once(dots)?, dots));
        let resolved = match split("...").or_else(|| split("..")) {
            Some(((from, to), dots)) => format!("{}{dots}{}", end(from)?, end(to)?),
            None => format!("{}^!", end(range)?),
        };
        let listed =
            self.run(["rev-list", "--reverse", "--topo-order", "--no-merges", &resolved, "--"])?;
        Ok(listed.lines().flat_map(gix::ObjectId::from_hex).map(ObjectId).collect())
    }

    /// The paths that the commit being made changes against `parent`. git is asked, because under
    /// `git commit --all` only it knows which index holds that commit.
    pub fn staged_against(&self, parent: Option<ObjectId>) -> Result<Vec<RepoPath>> {
        let base = parent.unwrap_or(self.empty_tree()).to_string();
        let options = ["--cached", "--name-only", "--no-renames", "--ita-invisible-in-index", "-z"];
        let listed = self.run(["diff-index"].into_iter().chain(options).chain([&*base, "--"]))?;
        let names = listed.split(|&byte| byte == 0).filter(|name| !name.is_empty());
        Ok(names.map(|name| RepoPath::new(name.to_str_lossy())).collect())
    }
}
