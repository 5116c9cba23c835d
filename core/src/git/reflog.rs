//! Every ref and every reflog, for what they keep alive.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::refs::branch_of;
use super::{IdMap, ObjectId, Repo, failed};
use crate::Result;

const HEAD_LOG: &str = "logs/HEAD";

/// How a reflog says that a commit came to be. Of several accounts, the least tells most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Origin {
    Fresh,
    Amended,
    /// By a rebase's `fixup` or `squash`.
    Folded,
    /// By a rebase or a cherry-pick.
    Replayed,
    /// It was only fetched or checked out.
    Unknown,
}

/// `pick` of `pull --rebase (pick): Add a login`, and `reset` of `reset: moving to main`.
fn step_in(message: &str) -> &str {
    let action = message.split(": ").next().unwrap_or_default();
    let step = action.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    step.map_or(action, |(_, step)| step)
}

impl Origin {
    fn of(message: &str) -> Self {
        match step_in(message) {
            "commit" | "initial" => Self::Fresh,
            "amend" => Self::Amended,
            "fixup" | "squash" => Self::Folded,
            "pick" | "reword" | "edit" | "continue" | "rebase" | "cherry-pick" => Self::Replayed,
            _ => Self::Unknown,
        }
    }
}

/// What the reflogs say of one commit, by the entry that tells most.
#[derive(Clone, Copy)]
pub(crate) struct Logged {
    pub origin: Origin,
    /// Of its first entry, counted from 1.
    pub position: usize,
    /// The commit is no newer than this.
    pub second: i64,
    /// The reflog that saw it made.
    pub made_in: Option<usize>,
    /// What was checked out when it was made.
    pub previous: Option<ObjectId>,
    /// The tip that a reset or a folding rebase had just taken apart.
    pub leftover: Option<ObjectId>,
}

/// A fast-forward or a rebase onto commits that were made elsewhere.
pub(crate) struct Arrival {
    pub old: ObjectId,
    pub new: ObjectId,
    pub second: i64,
}

#[derive(Default)]
pub(crate) struct Reflog {
    /// For a work tree's HEAD, the branch that it has checked out.
    pub branch: Option<String>,
    pub arrivals: Vec<Arrival>,
}

#[derive(Default)]
pub(crate) struct Reflogs {
    pub commits: IdMap<Logged>,
    /// This work tree's HEAD first.
    pub logs: Vec<Reflog>,
}

/// The commit before, the commit after, the second and the message.
type Entry = (Option<ObjectId>, ObjectId, i64, String);

impl Reflogs {
    /// `entries` are oldest first.
    fn add(&mut self, branch: Option<String>, entries: impl Iterator<Item = Entry>) {
        let (mut log, mut left) = (Reflog { branch, ..Reflog::default() }, None);
        for (previous, new, second, message) in entries {
            let (step, origin) = (step_in(&message), Origin::of(&message));
            match step {
                // `git stash` resets to HEAD.
                "reset" if previous == Some(new) => {}
                "reset" | "start" => left = previous,
                _ if origin == Origin::Unknown => left = None,
                _ => {}
            }
            if step == "start" || origin == Origin::Unknown && message.ends_with(": Fast-forward") {
                log.arrivals.extend(previous.map(|old| Arrival { old, new, second }));
            }
            let mut mention = |commit| {
                let position = self.commits.len() + 1;
                let (origin, made_in, previous, leftover) = (Origin::Unknown, None, None, None);
                let bare = Logged { origin, position, second, made_in, previous, leftover };
                *self.commits.entry(commit).or_insert(bare)
            };
            previous.map(&mut mention);
            let known = mention(new);
            if origin < known.origin {
                let leftover = left.filter(|_| matches!(origin, Origin::Fresh | Origin::Folded));
                let made_in = Some(self.logs.len());
                self.commits.insert(new, Logged { origin, made_in, previous, leftover, ..known });
            }
        }
        self.logs.push(log);
    }
}

/// Changes whenever a ref or a reflog does, since git replaces their files by renaming.
#[derive(Serialize, Deserialize)]
pub(crate) struct RefsStamp(Vec<(PathBuf, Option<(SystemTime, u64)>)>);

impl RefsStamp {
    pub fn is_current(&self) -> bool {
        self.0.iter().all(|(path, known)| stat(path) == *known)
    }
}

fn stat(path: &Path) -> Option<(SystemTime, u64)> {
    let found = fs::metadata(path).ok()?;
    Some((found.modified().ok()?, found.len()))
}

/// `top` and the folders below it, and then their files.
fn tree_at(top: PathBuf) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let (mut folders, mut files, mut next) = (vec![top], Vec::new(), 0);
    while let Some(folder) = folders.get(next) {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            (if is_folder { &mut folders } else { &mut files }).push(entry.path());
        }
        next += 1;
    }
    files.sort_unstable();
    (folders, files)
}

impl Repo {
    /// The git directory of each work tree, this one's first.
    fn git_dirs(&self) -> Vec<PathBuf> {
        let linked = fs::read_dir(self.common_dir().join("worktrees")).into_iter().flatten();
        let mut others: Vec<_> = linked.flatten().map(|entry| entry.path()).collect();
        others.push(self.common_dir().to_owned());
        others.sort_unstable();
        others.retain(|folder| folder != self.gix.git_dir());
        [self.gix.git_dir().to_owned()].into_iter().chain(others).collect()
    }

    /// Where git logs the moves of this work tree's HEAD. A jj workspace has no such log.
    pub(crate) fn head_reflog(&self) -> Option<PathBuf> {
        self.workspace.is_none().then(|| self.gix.git_dir().join(HEAD_LOG))
    }

    pub(crate) fn refs_stamp(&self) -> RefsStamp {
        let at = |name| self.common_dir().join(name);
        let folders = ["refs", "logs/refs"].into_iter().flat_map(|name| tree_at(at(name)).0);
        let head_logs = self.git_dirs().into_iter().map(|folder| folder.join(HEAD_LOG));
        let paths = folders.chain(["packed-refs", "reftable"].map(at)).chain(head_logs);
        RefsStamp(paths.map(|path| (stat(&path), path)).map(|(seen, path)| (path, seen)).collect())
    }

    pub(crate) fn reflogs(&self) -> Result<Reflogs> {
        if self.has_reftable() {
            return self.reflogs_by_git();
        }
        let heads =
            self.git_dirs().into_iter().map(|folder| (folder.join(HEAD_LOG), branch_of(&folder)));
        let others = tree_at(self.common_dir().join("logs/refs")).1;
        let mut all = Reflogs::default();
        for (file, branch) in heads.chain(others.into_iter().map(|file| (file, None))) {
            let bytes = fs::read(file).unwrap_or_default();
            let lines = gix::refs::file::log::iter::forward(&bytes).flatten();
            let entries = lines.filter_map(|line| {
                let [old, new] = [line.previous_oid(), line.new_oid()]
                    .map(|id| (!id.is_null()).then_some(ObjectId(id)));
                let message = String::from_utf8_lossy(line.message).into_owned();
                Some((old, new.or(old)?, line.signature.seconds(), message))
            });
            all.add(branch, entries);
        }
        Ok(all)
    }

    fn reflogs_by_git(&self) -> Result<Reflogs> {
        let format = "--format=%gD %H %ct %gs";
        let listing =
            self.run_for_text(&["log", "--walk-reflogs", "--all", "--no-show-signature", format])?;
        // `HEAD` sorts before every other name.
        let mut logs: BTreeMap<&str, Vec<Entry>> = [("HEAD", Vec::new())].into();
        for line in listing.lines().rev() {
            if let [name, commit, second, message] = line.splitn(4, ' ').collect::<Vec<_>>()[..]
                && let (Some(commit), Ok(second)) = (ObjectId::parse(commit), second.parse())
            {
                let log = logs.entry(name.split("@{").next().unwrap_or(name)).or_default();
                log.push((log.last().map(|last| last.1), commit, second, message.to_owned()));
            }
        }
        let mut all = Reflogs::default();
        for entries in logs.into_values() {
            all.add(None, entries.into_iter());
        }
        Ok(all)
    }

    /// The full name of each ref that can be read, and what it leads to through any tags.
    pub(crate) fn all_refs(&self) -> Result<Vec<(String, ObjectId)>> {
        if self.has_reftable() {
            let format = "--format=%(refname) %(objectname) %(*objectname)";
            let listing = self.run_for_text(&["for-each-ref", format])?;
            let entry = |line: &str| {
                let mut words = line.split_whitespace();
                Some((words.next()?.to_owned(), ObjectId::parse(words.last()?)?))
            };
            return Ok(listing.lines().filter_map(entry).collect());
        }
        let platform = self.gix.refs.iter().map_err(failed)?;
        let entry = |found: gix::refs::Reference| {
            let name = found.name.to_string();
            let id = ObjectId(found.peeled.or(found.target.try_id().map(ToOwned::to_owned))?);
            let may_be_a_tag = found.peeled.is_none() && name.starts_with("refs/tags/");
            Some((name, if may_be_a_tag { self.peeled(id).ok()?? } else { id }))
        };
        Ok(platform.all().map_err(failed)?.flatten().filter_map(entry).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::Origin::{self, Amended, Folded, Fresh, Replayed, Unknown};

    #[test]
    fn a_reflog_message_says_how_its_commit_was_made() {
        let cases = [
            ("commit: Fix (amend)", Fresh),
            ("commit (initial): Start", Fresh),
            ("commit (amend): Fix", Amended),
            ("rebase (fixup): Fix", Folded),
            ("pull -q --rebase https://example.com/a (pick): Fix", Replayed),
            ("rebase (continue): Fix", Replayed),
            ("cherry-pick: Fix", Replayed),
            ("rebase (finish): returning to refs/heads/side", Unknown),
            ("commit (merge): Merge", Unknown),
        ];
        for (message, origin) in cases {
            assert_eq!(Origin::of(message), origin, "{message}");
        }
    }
}
