//! Where git says that the files of a dead scope entry went.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Files;
use super::memo::memoised;
use crate::git::log::LoggedChange;
use crate::git::{ObjectId, Repo};
use crate::{Checkout, Decision, RepoPath, Result, Scope, text};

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
pub(super) struct Moves<'a> {
    repo: &'a Repo,
    /// The files of today.
    files: &'a Files,
    departures: BTreeMap<RepoPath, Departure>,
    names: Files,
}

impl<'a> Moves<'a> {
    pub fn find(checkout: &'a Checkout, roots: &[&str], files: &'a Files) -> Result<Self> {
        let repo = checkout.repo();
        let Some(tip) = checkout.tip().filter(|_| !roots.is_empty()) else {
            return Ok(Self { repo, files, departures: BTreeMap::new(), names: Files::default() });
        };
        let staged = |change: LoggedChange| {
            (change.path, Departure { to: change.moved_to, commit: None, at: Timestamp::MAX })
        };
        let mut departures: BTreeMap<_, _> =
            repo.renames(&["--cached"])?.into_iter().map(staged).collect();
        let mut roots: Vec<String> = roots.iter().map(|&root| root.to_owned()).collect();
        for _ in 0..MAX_HOPS {
            let search = || departures_from(repo, tip, &roots);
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
        Ok(Self {
            repo,
            files,
            names: Files::new(departures.keys().cloned().collect()),
            departures,
        })
    }

    /// What became of an `entry` of the scope `within`. Files that left before `since` were never
    /// governed, unless they were the last to leave.
    pub fn outcome_of(&self, entry: &str, within: &Scope, since: Option<Timestamp>) -> MoveOutcome {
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
            governed.filter_map(|&(name, _)| Some((name, self.today(name)?))).collect();
        let entries = self.entries_for(entry, &scope, within, &moved);
        if entries.is_empty() {
            return last.commit.map_or(MoveOutcome::Unknown, MoveOutcome::Deleted);
        }
        MoveOutcome::Moved(entries)
    }

    /// The exclusions of `decision` that keep the same files out, once it has the entries `taken`.
    /// A file that was moved from an excluded folder to where the rule holds stays under the rule.
    pub fn exclusions_of(&self, decision: &Decision, taken: &Scope) -> BTreeSet<String> {
        let (files, mut all) = (self.files, BTreeSet::new());
        for exclusion in decision.scope.exclusions() {
            let old = &exclusion[1..];
            let moved_to = |since| match self.outcome_of(old, &Scope::default(), since) {
                MoveOutcome::Moved(entries) => entries,
                _ => Vec::new(),
            };
            let has = |entry: &str, is_wanted: &dyn Fn(&RepoPath) -> bool| {
                files.matches(&files.scope_of(entry)).any(is_wanted)
            };
            let mut followed = moved_to(decision.at);
            followed.retain(|new| has(new, &|it| taken.covers(it) && !decision.scope.covers(it)));
            let is_dead = !has(old, &|_| true);
            let is_renamed = |new: &String| {
                let (before, after) = (self.names.scope_of(old), files.scope_of(new));
                files.named(new).is_some() == self.names.named(old).is_some()
                    && !self.names.matches(&before).any(|name| after.covers(name))
                    && has(new, &|it| taken.covers(it))
            };
            followed
                .extend(is_dead.then(|| moved_to(None)).into_iter().flatten().filter(is_renamed));
            all.extend(followed.iter().map(|new| format!("!{new}")));
            all.extend((!is_dead || followed.is_empty()).then_some(exclusion));
        }
        all
    }

    /// Today's name of each whole file that left `scope` at `since` or later.
    pub fn left(&self, scope: &Scope, since: Timestamp) -> Vec<&RepoPath> {
        let today = |name: &RepoPath| {
            let Departure { to, at, .. } = self.departures.get(name)?;
            let counts =
                at.as_second() >= since.as_second() && Scope::symbols_in([scope], name).is_none();
            self.today(to.as_ref()?).filter(|today| counts && !scope.covers(today))
        };
        self.names.matches(scope).filter_map(today).collect()
    }

    fn today<'b>(&'b self, name: &'b RepoPath) -> Option<&'b RepoPath> {
        let names =
            std::iter::successors(Some(name), |name| self.departures.get(name)?.to.as_ref());
        names.take(MAX_HOPS + 2).find(|name| self.files.named(name.as_str()).is_some())
    }

    /// `entry` with its folder replaced where that was renamed, and the rest of `moved` by name.
    fn entries_for(
        &self,
        entry: &str,
        scope: &Scope,
        within: &Scope,
        moved: &[(&RepoPath, &RepoPath)],
    ) -> Vec<String> {
        let root = scope.roots().next().unwrap_or_default();
        let tail = entry.split_once(root).map_or("", |(_, tail)| tail);
        let mut by_new_root: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for &(old, new) in moved {
            let below = old.as_str().strip_prefix(root).filter(|_| !root.is_empty());
            let new_root = below.and_then(|below| new.as_str().strip_suffix(below));
            by_new_root.entry(new_root.unwrap_or_default()).or_default().push((old, new));
        }
        let excluded: Vec<_> =
            within.exclusions().map(|it| self.names.scope_of(&it[1..])).collect();
        let (mut entries, mut scattered) = (Vec::new(), Vec::new());
        for (new_root, moved) in by_new_root {
            let candidate = format!("{new_root}{tail}");
            let governed =
                moved.iter().filter(|(old, _)| !excluded.iter().any(|it| it.covers(old)));
            let governed: Vec<_> = governed.map(|&(_, new)| new.clone()).collect();
            if !new_root.is_empty() && !governed.is_empty() && self.fits(&candidate, within, &moved)
            {
                entries.push(candidate);
            } else {
                scattered.extend(governed);
            }
        }
        let taken = Scope::new(&entries);
        scattered.retain(|path| !taken.covers(path));
        entries.extend(exact_entries(scattered, self.files));
        entries
    }

    /// Whether `candidate` adds to the scope `within` only the `moved` files, and a few that were
    /// written beside them since. A file that had a place of its own was never under the rule.
    fn fits(&self, candidate: &str, within: &Scope, moved: &[(&RepoPath, &RepoPath)]) -> bool {
        let own: BTreeSet<_> = moved.iter().map(|&(_, new)| new).collect();
        let mut others = self.files.covered_by(&self.files.scope_of(candidate));
        others.retain(|path| !own.contains(path) && !within.covers(path));
        let are_new = || {
            let first = moved.iter().map(|&(old, _)| &self.departures[old]).min_by_key(|it| it.at);
            let before =
                first.and_then(|it| it.commit).map_or("HEAD".into(), |id| format!("{id}^"));
            let added =
                ["diff", "--cached", "-M", "--diff-filter=A", "--name-only", "-z", &before, "--"];
            let added = self.repo.run(added).unwrap_or_default();
            let added = text::decode(&added);
            let added: BTreeSet<_> = added.split('\0').collect();
            others.iter().all(|path| added.contains(path.as_str()))
        };
        others.is_empty() || others.len() <= own.len() && are_new()
    }
}

/// Entries for `wanted`. A folder stands for its files only if it holds no other.
pub(super) fn exact_entries(wanted: Vec<RepoPath>, files: &Files) -> BTreeSet<String> {
    let wanted = Files::new(wanted);
    let holds_only_these = |folder: &RepoPath| {
        let count = wanted.below(folder.as_str()).len();
        !folder.as_str().is_empty() && count > 1 && count == files.below(folder.as_str()).len()
    };
    let entry = |path: &RepoPath| {
        let folder = path.parent().and_parents().take_while(holds_only_these).last();
        folder.map_or_else(|| Scope::entry_for(path.as_str()), |folder| format!("{folder}/"))
    };
    wanted.all().iter().map(entry).collect()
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
