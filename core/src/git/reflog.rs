//! Every ref and every reflog, for what they keep alive.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{ObjectId, Repo, failed};
use crate::Result;

/// How a reflog says that a commit came to be. Of several accounts, the least tells most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Origin {
    Fresh,
    Amended,
    /// By a rebase or a cherry-pick.
    Replayed,
    /// It was only fetched or checked out.
    Unknown,
}

impl Origin {
    /// From a message such as `pull --rebase (pick): Add a login`.
    fn of(message: &str) -> Self {
        let action = message.split(": ").next().unwrap_or_default();
        let step = action.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
        match step.map_or(action, |(_, step)| step) {
            "commit" | "initial" => Self::Fresh,
            "amend" | "fixup" | "squash" => Self::Amended,
            "pick" | "reword" | "edit" | "continue" | "rebase" | "cherry-pick" => Self::Replayed,
            _ => Self::Unknown,
        }
    }
}

pub(crate) struct ReflogEntry {
    pub commit: ObjectId,
    pub origin: Origin,
    /// The commit is no newer than this.
    pub second: i64,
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
    /// The reflog of each work tree's HEAD, this one's first.
    fn head_logs(&self) -> Vec<PathBuf> {
        let linked = fs::read_dir(self.common_dir().join("worktrees")).into_iter().flatten();
        let mut others: Vec<_> = linked.flatten().map(|entry| entry.path()).collect();
        others.push(self.common_dir().to_owned());
        others.sort_unstable();
        others.retain(|folder| folder != self.gix.git_dir());
        let all = [self.gix.git_dir().to_owned()].into_iter().chain(others);
        all.map(|folder| folder.join("logs/HEAD")).collect()
    }

    pub(crate) fn refs_stamp(&self) -> RefsStamp {
        let at = |name| self.common_dir().join(name);
        let folders = ["refs", "logs/refs"].into_iter().flat_map(|name| tree_at(at(name)).0);
        let paths = folders.chain(["packed-refs", "reftable"].map(at)).chain(self.head_logs());
        RefsStamp(paths.map(|path| (stat(&path), path)).map(|(seen, path)| (path, seen)).collect())
    }

    /// The entries of every reflog, oldest first in each.
    pub(crate) fn reflog_entries(&self) -> Result<Vec<ReflogEntry>> {
        if self.has_reftable() {
            let log =
                ["log", "--walk-reflogs", "--all", "--no-show-signature", "--format=%H %ct %gs"];
            let listing = self.run_for_text(&log)?;
            let entry = |line: &str| {
                let (commit, rest) = line.split_once(' ')?;
                let (second, message) = rest.split_once(' ')?;
                let (commit, origin) = (ObjectId::parse(commit)?, Origin::of(message));
                Some(ReflogEntry { commit, origin, second: second.parse().ok()? })
            };
            return Ok(listing.lines().rev().filter_map(entry).collect());
        }
        let mut entries = Vec::new();
        for file in
            self.head_logs().into_iter().chain(tree_at(self.common_dir().join("logs/refs")).1)
        {
            let bytes = fs::read(file).unwrap_or_default();
            for line in gix::refs::file::log::iter::forward(&bytes).flatten() {
                let second = line.signature.seconds();
                let origin = Origin::of(&String::from_utf8_lossy(line.message));
                let both = [(line.previous_oid(), Origin::Unknown), (line.new_oid(), origin)];
                for (id, origin) in both.into_iter().filter(|(id, _)| !id.is_null()) {
                    entries.push(ReflogEntry { commit: ObjectId(id), origin, second });
                }
            }
        }
        Ok(entries)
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
    use super::Origin::{self, Amended, Fresh, Replayed, Unknown};

    #[test]
    fn a_reflog_message_says_how_its_commit_was_made() {
        let cases = [
            ("commit: Fix (amend)", Fresh),
            ("commit (initial): Start", Fresh),
            ("commit (amend): Fix", Amended),
            ("rebase (fixup): Fix", Amended),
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
