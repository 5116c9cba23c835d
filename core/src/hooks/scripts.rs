//! Finding the governed files that a script changed.
//!
//! A file counts if it differs from the last look at the work tree and was written after the
//! command began. So only a session's first script needs a look beforehand, and neither what was
//! already dirty nor what a person changed between commands is put down to the agent.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::context::HookContext;
use super::{Channel, SideEffects, ToolCall};
use crate::activity::store::Stored;
use crate::cache::digest;
use crate::git::ObjectId;
use crate::{Error, RepoPath, Result, files};

/// File times come from a coarser clock than ours.
const CLOCK_SLACK: Duration = Duration::from_millis(20);
const MAX_RUNNING: usize = 32;
const MAX_OWN_COMMITS: usize = 20;
/// While one of these exists, git is bringing in the changes of the commit that it names.
const INCOMING: [&str; 4] = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD", "REVERT_HEAD"];

/// The time and size of a file; `None` if it has been deleted.
type Look = Option<(SystemTime, u64)>;

#[derive(Default, Serialize, Deserialize)]
struct Watch {
    /// The governed files that differed from HEAD at the last look.
    dirty: Option<BTreeMap<RepoPath, Look>>,
    running: Vec<Running>,
}

#[derive(Serialize, Deserialize)]
struct Running {
    command: String,
    /// By the clock that stamps files.
    since: SystemTime,
    /// By the clock that stamps commits.
    at: Timestamp,
    head: Option<ObjectId>,
}

impl HookContext<'_> {
    pub(super) fn watch_script(&self, call: &ToolCall) {
        let effects = call.action.side_effects;
        if effects == SideEffects::None || !self.event.capabilities.has(Channel::AfterTool) {
            return;
        }
        let watched = self.with_watch(|watch| {
            if effects == SideEffects::Merge {
                watch.dirty = None;
                return Ok(());
            }
            if watch.dirty.is_none() {
                watch.dirty = Some(self.look_at(self.dirty_governed_files()?));
            }
            if watch.running.len() == MAX_RUNNING {
                watch.running.remove(0);
            }
            let (since, head) = (SystemTime::now() - CLOCK_SLACK, self.checkout.tip());
            watch.running.push(Running { command: command_key(call), since, at: self.now, head });
            Ok(())
        });
        watched.unwrap_or_else(|error| self.note_failure(&error));
    }

    pub(super) fn changed_by_script(&self, call: &ToolCall) -> Result<Vec<RepoPath>> {
        if call.action.side_effects != SideEffects::Unknown {
            return Ok(Vec::new());
        }
        self.with_watch(|watch| {
            let key = command_key(call);
            let Some(index) = watch.running.iter().rposition(|one| one.command == key) else {
                return Ok(Vec::new());
            };
            let run = watch.running.remove(index);
            let dirty = self.look_at(self.dirty_governed_files()?);
            let before = watch.dirty.replace(dirty.clone()).unwrap_or_default();
            let committed = self.look_at(self.committed_during(&run)?);
            let is_changed = |(path, look): &(RepoPath, Look)| {
                before.get(path) != Some(look)
                    && was_changed_since(&self.checkout.root().join(path.as_str()), run.since)
            };
            let changed = dirty.into_iter().chain(committed).filter(is_changed);
            let mut changed: BTreeSet<_> = changed.map(|(path, _)| path).collect();
            if !changed.is_empty() {
                for path in self.incoming()? {
                    changed.remove(&path);
                }
            }
            Ok(Vec::from_iter(changed))
        })
    }

    fn with_watch<T>(&self, step: impl FnOnce(&mut Watch) -> Result<T>) -> Result<T> {
        let file = self.work_tree_file("watch");
        let mut stored = Stored::<Watch>::open(&file)?;
        let outcome = step(&mut stored.value)?;
        stored.save().map_err(Error::io("write", &file))?;
        Ok(outcome)
    }

    fn dirty_governed_files(&self) -> Result<Vec<RepoPath>> {
        let decisions = self.checkout.readable_decision_set()?.decisions.iter();
        let bound = decisions.filter(|one| one.status.has_bound());
        let roots: BTreeSet<_> = bound.flat_map(|one| one.scope.roots()).collect();
        let roots: Vec<_> =
            roots.into_iter().filter_map(|root| RepoPath::default().join(root)).collect();
        self.checkout.repo().uncommitted(&roots)
    }

    fn look_at(&self, paths: Vec<RepoPath>) -> BTreeMap<RepoPath, Look> {
        let look = |path: &RepoPath| {
            let file = fs::symlink_metadata(self.checkout.root().join(path.as_str())).ok()?;
            Some((file.modified().ok()?, file.len()))
        };
        paths.into_iter().map(|path| (path.clone(), look(&path))).collect()
    }

    /// The files of the commits that the command itself made, as opposed to fetched or merged.
    fn committed_during(&self, run: &Running) -> Result<Vec<RepoPath>> {
        let (repo, tip) = (self.checkout.repo(), self.checkout.tip());
        let Some(tip) = tip.filter(|_| tip != run.head) else { return Ok(Vec::new()) };
        let mut base = Some(tip);
        for _ in 0..MAX_OWN_COMMITS {
            let Some(id) = base.filter(|_| base != run.head) else { break };
            let commit = repo.commit(id)?;
            if commit.parents.len() > 1 || commit.authored.as_second() < run.at.as_second() {
                break;
            }
            base = commit.parents.first().copied();
        }
        repo.changed(base, tip)
    }

    /// The files that an unfinished merge or the like may have written.
    fn incoming(&self) -> Result<Vec<RepoPath>> {
        let repo = self.checkout.repo();
        let Some(theirs) = INCOMING.iter().find_map(|name| repo.resolve(name).ok()) else {
            return Ok(Vec::new());
        };
        let base = self.checkout.tip().map(|tip| repo.merge_base(tip, theirs)).transpose()?;
        repo.changed(base.flatten(), theirs)
    }
}

fn command_key(call: &ToolCall) -> String {
    format!("{:x}", digest(&call.action.commands))
}

/// A deletion shows in the time of the nearest folder that is left.
fn was_changed_since(path: &Path, since: SystemTime) -> bool {
    let nearest = path.ancestors().find_map(|path| fs::symlink_metadata(path).ok());
    nearest.is_some_and(|file| files::changed_at(&file).is_some_and(|at| at >= since))
}
