//! Finding the governed files that changed without a tool naming them: while a script ran, or at
//! any time in a turn.
//!
//! A file counts if it was written since a [`Mark`], and now differs from HEAD or went into a
//! commit made here. So neither what was already dirty nor what a checkout, a merge or a pull
//! brought is put down to the agent.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::context::HookContext;
use super::{Channel, SideEffects, ToolCall};
use crate::activity::store::{Stored, open_creating};
use crate::advice::{Access, Step};
use crate::cache::digest;
use crate::git::ObjectId;
use crate::{Decision, Error, RepoPath, Result, files};

/// The look before a session's first script only sharpens the answer, and the call waits for it.
const FIRST_LOOK: Duration = Duration::from_millis(500);
const MAX_RUNNING: usize = 32;
/// How the reflog names a move of HEAD to a commit that holds no work done just now.
const ARRIVALS: [&str; 7] =
    ["checkout", "clone", "commit (merge)", "merge", "pull", "rebase", "reset"];
const OWN_WORK: [&str; 4] = ["am", "cherry-pick", "commit", "revert"];

/// The time and size of each file; `None` if it has been deleted.
type Looks = BTreeMap<RepoPath, Option<(SystemTime, u64)>>;

#[derive(Default, Serialize, Deserialize)]
struct Watch {
    /// The governed files that differed from HEAD at the last look.
    dirty: Option<Looks>,
    /// By a digest of the command.
    running: Vec<(String, Mark)>,
    turn: Option<Mark>,
    /// Whether the session has started a job that may still write between turns.
    has_jobs: bool,
    /// The stashes that there were before the turn's first script, where patterns are in use.
    stashes: Option<Vec<ObjectId>>,
}

/// A moment in the work tree.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Mark {
    /// By the clock that stamps files.
    since: SystemTime,
    /// By the clock that stamps commits.
    at: Timestamp,
    head: Option<ObjectId>,
    /// The size of HEAD's reflog, if that is a file.
    reflog_bytes: Option<u64>,
    /// What an unfinished merge or the like had already brought.
    incoming: Option<ObjectId>,
}

impl HookContext<'_> {
    /// What a person changed before now is not the agent's work.
    pub(super) fn begin_turn(&self) {
        if self.event.agent.is_none() && self.event.capabilities.has(Channel::TurnEnd) {
            let mark = self.mark();
            self.with_watch(|watch| {
                watch.turn = watch.turn.filter(|_| watch.has_jobs).or(mark);
                watch.stashes = None;
            });
        }
    }

    pub(super) fn watch_script(&self, call: &ToolCall) {
        let can_tell =
            [Channel::AfterTool, Channel::TurnEnd].map(|one| self.event.capabilities.has(one));
        if call.action.side_effects == SideEffects::None || can_tell == [false; 2] {
            return;
        }
        let Some(mark) = self.mark() else { return };
        let needs = self.with_watch(|watch| {
            if watch.running.len() == MAX_RUNNING {
                watch.running.remove(0);
            }
            watch.running.push((command_key(call), mark));
            watch.turn.get_or_insert(mark);
            watch.has_jobs |= call.action.side_effects == SideEffects::Lasting;
            (watch.dirty.is_none(), watch.stashes.is_none())
        });
        let (needs_a_look, needs_stashes) = needs.unwrap_or_default();
        if needs_stashes {
            let stashes = self.stashes();
            self.with_watch(|watch| watch.stashes = Some(stashes));
        }
        if needs_a_look {
            let dirty = self.checkout.repo().hurried(FIRST_LOOK, || self.dirty_for_scripts());
            self.with_watch(|watch| watch.dirty = Some(dirty.unwrap_or_default()));
        }
    }

    pub(super) fn stashes_before_turn(&self) -> Vec<ObjectId> {
        self.with_watch(|watch| watch.stashes.clone()).flatten().unwrap_or_default()
    }

    pub(super) fn has_run_scripts(&self) -> bool {
        self.with_watch(|watch| watch.dirty.is_some()) == Some(true)
    }

    /// If git cannot say in time, the end of the turn asks again.
    pub(super) fn changed_by_script(&self, call: &ToolCall) -> Vec<RepoPath> {
        let changed = || {
            let key = command_key(call);
            let mark = self.with_watch(|watch| {
                let index = watch.running.iter().rposition(|(command, _)| *command == key);
                index.map(|index| watch.running.remove(index).1).or_else(|| {
                    // The script has made this work tree, so all that happened here is its doing.
                    let began = self.budget.script_began.get().filter(|_| watch.turn.is_none())?;
                    let mark = Mark { head: None, reflog_bytes: Some(0), incoming: None, ..began };
                    Some(*watch.turn.insert(mark))
                })
            })??;
            self.budget.script_began.set(Some(mark));
            let dirty = self.or_noted(self.dirty_for_scripts())?;
            let before = self.with_watch(|watch| watch.dirty.replace(dirty.clone())).flatten();
            self.or_noted(self.changed_since(mark, dirty, &before.unwrap_or_default()))
        };
        if call.action.side_effects == SideEffects::None { None } else { changed() }
            .unwrap_or_default()
    }

    /// The files under the `watched` decisions that changed in this turn, by whatever means.
    pub(super) fn changed_in_turn(&self, watched: impl Fn(&Decision) -> bool) -> Vec<RepoPath> {
        let changed = || {
            let (mark, mut before) = self.with_watch(|watch| {
                Some((watch.turn?, watch.dirty.clone().unwrap_or_default()))
            })??;
            // Only a deletion has no time of its own, and needs the last look to date it.
            before.retain(|_, look| look.is_none());
            let dirty = self.or_noted(self.dirty_under(watched, Vec::new()))?;
            let mut changed = self.or_noted(self.changed_since(mark, dirty, &before))?;
            if !changed.is_empty() {
                let theirs = self.written_by_other_sessions(mark.since);
                changed.retain(|path| !theirs.contains(path));
            }
            Some(changed)
        };
        changed().unwrap_or_default()
    }

    fn changed_since(&self, mark: Mark, dirty: Looks, before: &Looks) -> Result<Vec<RepoPath>> {
        let is_changed = |(path, look): &(RepoPath, _)| {
            before.get(path) != Some(look)
                && was_changed_since(&self.checkout.root().join(path.as_str()), mark.since)
        };
        let committed = self.look_at(self.committed_since(mark)?);
        let changed = dirty.into_iter().chain(committed).filter(is_changed);
        let mut changed: BTreeSet<_> = changed.map(|(path, _)| path).collect();
        if !changed.is_empty() {
            for path in self.incoming_since(mark)? {
                changed.remove(&path);
            }
        }
        Ok(Vec::from_iter(changed))
    }

    /// No step may start git: parallel hooks wait for this lock.
    fn with_watch<T>(&self, step: impl FnOnce(&mut Watch) -> T) -> Option<T> {
        let entry = self.work_tree_entry("watch");
        let mut stored = self.or_noted(Stored::<Watch>::open(&entry))?;
        let outcome = step(&mut stored.value);
        self.or_noted(stored.save().map_err(Error::io("write", &entry.file)));
        Some(outcome)
    }

    /// File times come from a coarser clock than ours, so a file is written to read that one.
    fn mark(&self) -> Option<Mark> {
        let clock = self.checkout.state_folder().join("clock");
        let mut clock = open_creating(&clock, File::options().write(true).truncate(false)).ok()?;
        clock.write_all(b"\n").ok()?;
        let since = files::changed_at(&clock.metadata().ok()?)?;
        let reflog = self.checkout.repo().head_reflog();
        let reflog_bytes = reflog.and_then(|file| Some(file.metadata().ok()?.len()));
        let incoming = self.checkout.repo().incoming().next();
        Some(Mark { since, at: self.now, head: self.checkout.tip(), reflog_bytes, incoming })
    }

    /// How often HEAD has moved since `mark`, if its reflog can say. It may be back where it was.
    fn count_moves_since(&self, mark: Mark) -> Option<usize> {
        let (known, reflog) = (mark.reflog_bytes?, self.checkout.repo().head_reflog()?);
        if fs::metadata(&reflog).ok()?.len() == known {
            return None;
        }
        let entries = fs::read(reflog).ok()?;
        Some(entries.get(usize::try_from(known).ok()?..)?.split(|&byte| byte == b'\n').count() - 1)
    }

    fn dirty_for_scripts(&self) -> Result<Looks> {
        let occasion = self.occasion(Step::Touch { paths: &[], access: Access::ShellWrite });
        let folders = self
            .checkout
            .sources()
            .flat_map(|one| one.format().watched_folders(self.checkout, &occasion));
        self.dirty_under(|_| true, folders.collect())
    }

    fn dirty_under(
        &self,
        watched: impl Fn(&Decision) -> bool,
        mut folders: Vec<RepoPath>,
    ) -> Result<Looks> {
        let decisions = self.checkout.readable_decision_set()?.decisions.iter();
        let bound = decisions.filter(|one| one.status.has_bound() && watched(one));
        let roots: BTreeSet<_> = bound.flat_map(Decision::roots).collect();
        folders.extend(roots.into_iter().filter_map(|root| RepoPath::default().join(root)));
        Ok(self.look_at(self.checkout.repo().uncommitted(&folders)?))
    }

    fn look_at(&self, paths: Vec<RepoPath>) -> Looks {
        let look = |path: &RepoPath| {
            let file = fs::symlink_metadata(self.checkout.root().join(path.as_str())).ok()?;
            Some((file.modified().ok()?, file.len()))
        };
        paths.into_iter().map(|path| (path.clone(), look(&path))).collect()
    }

    /// The files of the commits that were made here since `mark`, as opposed to fetched or merged.
    fn committed_since(&self, mark: Mark) -> Result<Vec<RepoPath>> {
        let (repo, tip) = (self.checkout.repo(), self.checkout.tip());
        let count = self.count_moves_since(mark);
        let Some(tip) = tip.filter(|_| tip != mark.head || count.is_some()) else {
            return Ok(Vec::new());
        };
        let mut moves = repo.moves_of_head();
        if moves.first().is_none_or(|(newest, _)| *newest != tip) {
            moves = Vec::from_iter((Some(tip) != mark.head).then(|| (tip, String::new())));
        } else {
            let back_at_the_mark = || moves.iter().position(|(id, _)| Some(*id) == mark.head);
            moves.truncate(count.or_else(back_at_the_mark).unwrap_or(usize::MAX));
            // The first entry of a new work tree has no words.
            moves.retain(|(_, how)| !how.is_empty());
        }
        let mut files = Vec::new();
        for (id, how) in moves {
            let is_among = |kinds: &[&str]| kinds.iter().any(|kind| how.starts_with(kind));
            let commit = repo.commit(id)?;
            let is_new = commit.authored.as_second() >= mark.at.as_second();
            if !is_among(&ARRIVALS) && commit.parents.len() < 2 && (is_among(&OWN_WORK) || is_new) {
                files.extend(repo.changed(commit.parents.first().copied(), id)?);
            }
        }
        Ok(files)
    }

    /// The files that an unfinished merge or the like may have written since `mark`.
    fn incoming_since(&self, mark: Mark) -> Result<Vec<RepoPath>> {
        let repo = self.checkout.repo();
        let Some(theirs) = repo.incoming().next().filter(|&theirs| Some(theirs) != mark.incoming)
        else {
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
