//! Where git says that the files of a dead scope entry went.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Files;
use super::memo::memoised;
use super::suggest::narrowest;
use crate::git::log::LoggedChange;
use crate::git::{ObjectId, Repo};
use crate::{Checkout, RepoPath, Result, Scope};

/// How often a file may have moved on and still be found.
const MAX_HOPS: usize = 8;
/// How many of the newest deleting commits are searched for renames.
const MAX_COMMITS: usize = 500;

/// A name that a file gave up.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Departure {
    /// `None` if it was deleted.
    to: Option<RepoPath>,
    /// `None` if it is only staged.
    commit: Option<ObjectId>,
    at: Timestamp,
}

/// What became of the files of one entry.
pub(super) enum MoveOutcome {
    /// These entries cover them now.
    Moved(Vec<String>),
    Deleted(ObjectId),
    Unknown,
}

/// The latest departure from each name below some roots, and from the names that those led to.
#[derive(Default)]
pub(super) struct Moves {
    departures: BTreeMap<RepoPath, Departure>,
    names: Files,
}

impl Moves {
    pub fn find(checkout: &Checkout, roots: &[&str], files: &Files) -> Result<Self> {
        let Some(tip) = checkout.tip().filter(|_| !roots.is_empty()) else {
            return Ok(Self::default());
        };
        let staged = |change: LoggedChange| {
            (change.path, Departure { to: change.moved_to, commit: None, at: Timestamp::MAX })
        };
        let mut departures: BTreeMap<_, _> =
            checkout.repo().renames(&["--cached"])?.into_iter().map(staged).collect();
        let mut roots: Vec<String> = roots.iter().map(|&root| root.to_owned()).collect();
        for _ in 0..MAX_HOPS {
            let search = || departures_from(checkout.repo(), tip, &roots);
            let found = memoised(checkout, &("departures", &roots), &tip, search)?;
            let targets: Vec<_> = found.iter().filter_map(|(_, one)| one.to.clone()).collect();
            for (name, departure) in found {
                departures.entry(name).or_insert(departure);
            }
            let is_lost = |to: &&RepoPath| {
                files.named(to.as_str()).is_none() && !departures.contains_key(*to)
            };
            roots = targets.iter().filter(is_lost).map(ToString::to_string).collect();
            if roots.is_empty() {
                break;
            }
        }
        Ok(Self { names: Files::new(departures.keys().cloned().collect()), departures })
    }

    /// Files that left before `since` were never governed, unless they were the last to leave.
    pub fn outcome_of(&self, entry: &str, since: Option<Timestamp>, files: &Files) -> MoveOutcome {
        let scope = self.names.scope_of(entry);
        let left: Vec<_> = (self.names.matches(&scope))
            .filter_map(|name| self.departures.get_key_value(name))
            .collect();
        let Some(last) = left.iter().map(|(_, one)| one).max_by_key(|one| one.at) else {
            return MoveOutcome::Unknown;
        };
        let governed = left.iter().filter(|(_, one)| {
            one.commit == last.commit || since.is_some_and(|since| one.at >= since)
        });
        let moved: Vec<_> =
            governed.filter_map(|&(name, _)| Some((name, self.today(name, files)?))).collect();
        if moved.is_empty() {
            return last.commit.map_or(MoveOutcome::Unknown, MoveOutcome::Deleted);
        }
        MoveOutcome::Moved(entries_for(entry, &scope, &moved, files))
    }

    /// Today's name of each whole file that left `scope` at `since` or later.
    pub fn left<'a>(&'a self, scope: &Scope, since: Timestamp, files: &Files) -> Vec<&'a RepoPath> {
        let today = |name: &RepoPath| {
            let Departure { to, at, .. } = self.departures.get(name)?;
            let counts =
                at.as_second() >= since.as_second() && Scope::symbols_in([scope], name).is_none();
            self.today(to.as_ref()?, files).filter(|today| counts && !scope.covers(today))
        };
        self.names.matches(scope).filter_map(today).collect()
    }

    fn today<'a>(&'a self, name: &'a RepoPath, files: &Files) -> Option<&'a RepoPath> {
        let names =
            std::iter::successors(Some(name), |name| self.departures.get(name)?.to.as_ref());
        names.take(MAX_HOPS + 2).find(|name| files.named(name.as_str()).is_some())
    }
}

/// Newest first. Renames can only be seen in a commit's whole diff, so a first pass picks the commits.
fn departures_from(
    repo: &Repo,
    tip: ObjectId,
    roots: &[String],
) -> Result<Vec<(RepoPath, Departure)>> {
    let options = |more: &[&str], commits: &[ObjectId]| -> Vec<String> {
        let fixed = ["--first-parent", "-m"].iter().chain(more).map(ToString::to_string);
        fixed.chain(commits.iter().map(ToString::to_string)).collect()
    };
    let roots: Vec<&str> = roots.iter().map(String::as_str).collect();
    let mut deleting = Vec::new();
    repo.log(&options(&["--no-renames", "--diff-filter=D"], &[tip]), &roots)?.read(|logged| {
        deleting.push(logged);
        deleting.len() < MAX_COMMITS
    })?;
    let commits: Vec<ObjectId> = deleting.iter().map(|logged| logged.commit).collect();
    let mut renames = HashMap::new();
    if !commits.is_empty() {
        repo.log(&options(&["--no-walk", "-M", "--diff-filter=R"], &commits), &[])?.read(
            |logged| {
                let changes = logged.changes.into_iter();
                renames.extend(changes.map(|one| ((logged.commit, one.path), one.moved_to)));
                true
            },
        )?;
    }
    let mut departures = Vec::new();
    for logged in deleting {
        let (commit, at) = (Some(logged.commit), repo.commit(logged.commit)?.committed);
        for LoggedChange { path, .. } in logged.changes {
            let to = renames.remove(&(logged.commit, path.clone())).flatten();
            departures.push((path, Departure { to, commit, at }));
        }
    }
    Ok(departures)
}

/// `entry` with its folder replaced where that fits the moves, and the narrowest cover of the rest.
fn entries_for(
    entry: &str,
    scope: &Scope,
    moved: &[(&RepoPath, &RepoPath)],
    files: &Files,
) -> Vec<String> {
    let root = scope.roots().next().unwrap_or_default();
    let tail = entry.split_once(root).map_or("", |(_, tail)| tail);
    let mut by_new_root: BTreeMap<&str, Vec<&RepoPath>> = BTreeMap::new();
    for (old, new) in moved {
        let below = old.as_str().strip_prefix(root).filter(|_| !root.is_empty());
        let new_root = below.and_then(|below| new.as_str().strip_suffix(below));
        by_new_root.entry(new_root.unwrap_or_default()).or_default().push(new);
    }
    let (mut entries, mut scattered) = (Vec::new(), Vec::new());
    for (new_root, paths) in by_new_root {
        let candidate = format!("{new_root}{tail}");
        let is_mostly_them =
            || files.matches(&files.scope_of(&candidate)).count() <= 2 * paths.len();
        if !new_root.is_empty() && is_mostly_them() {
            entries.push(candidate);
        } else {
            scattered.extend(paths.into_iter().cloned());
        }
    }
    let taken = Scope::new(&entries);
    scattered.retain(|path| !taken.covers(path));
    entries.extend(narrowest(&Files::new(scattered), files).into_iter().map(|one| one.entry));
    entries
}
