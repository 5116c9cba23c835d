//! Remembering what was read to build a decision set, so that a later call can tell cheaply that it
//! would read the same.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::tree_source::{OpenTree, TreeSource, children, files_among, walk};
use crate::cache::{Slot, digest};
use crate::files::Stamps;
use crate::format::Tree;
use crate::git::{ObjectId, Repo};
use crate::{RepoPath, Result};

const WORTH_A_THREAD: usize = 300;

/// Every question put to one place.
#[derive(Serialize, Deserialize)]
pub(super) struct ReadDependencies {
    commit: Option<ObjectId>,
    dependencies: Vec<ReadDependency>,
}

#[derive(Serialize, Deserialize)]
struct ReadDependency {
    path: RepoPath,
    kind: ReadKind,
    /// A digest of the answer.
    answer: [u8; 16],
    /// A digest of the working file's stat, or in a commit of its top folder's id. While that is unchanged, so is the answer.
    stat: Option<[u8; 16]>,
}

#[derive(Hash, Serialize, Deserialize)]
enum ReadKind {
    /// A working file's bytes.
    Content,
    /// The names in a folder.
    Children,
    /// Which of these names a folder has.
    Presence(Vec<String>),
    /// The id of a commit's file or folder.
    Entry,
    /// Which commit this is.
    Identity,
}

/// What [`ReadDependencies::recheck`] found.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Recheck {
    Same,
    /// The same, and worth saving again because the next check will then be quicker.
    Refreshed,
    Changed,
}

impl ReadDependencies {
    /// Stands for all the answers.
    pub fn digest(&self) -> u128 {
        digest(
            &self
                .dependencies
                .iter()
                .map(|dependency| (&dependency.path, dependency.answer))
                .collect::<Vec<_>>(),
        )
    }

    pub fn recheck(&mut self, place: &OpenTree<'_>) -> Recheck {
        let commit = place.place.commit();
        if self.dependencies.is_empty() || commit.is_some() && commit == self.commit {
            return Recheck::Same;
        }
        let mut outcome = if commit.is_some() { Recheck::Refreshed } else { Recheck::Same };
        self.commit = commit;
        let stats = stats(place, &self.dependencies);
        for (dependency, stat) in self.dependencies.iter_mut().zip(stats) {
            if stat.is_some() && stat == dependency.stat {
                continue;
            }
            if ask(place, &dependency.path, &dependency.kind) != dependency.answer {
                return Recheck::Changed;
            }
            if stat != dependency.stat {
                (dependency.stat, outcome) = (stat, Recheck::Refreshed);
            }
        }
        outcome
    }
}

impl TreeSource {
    /// Keeps what `compute` makes of these files in `slot`, for as long as it would read the same.
    pub fn memoised<T: Serialize + DeserializeOwned>(
        &self,
        repo: &Repo,
        slot: &Slot,
        compute: impl FnOnce(&dyn Tree) -> T,
    ) -> T {
        let tree = self.open(repo);
        if let Some(mut memo) = slot.load::<(ReadDependencies, T)>() {
            let outcome = memo.0.recheck(&tree);
            if outcome == Recheck::Refreshed {
                slot.store(&memo);
            }
            if outcome != Recheck::Changed {
                return memo.1;
            }
        }
        let recorder = Recorder::new(tree);
        let value = compute(&recorder);
        slot.store(&(recorder.finish(), &value));
        value
    }
}

fn ask(place: &OpenTree<'_>, path: &RepoPath, kind: &ReadKind) -> [u8; 16] {
    match (kind, &place.place) {
        (ReadKind::Presence(names), _) => {
            let is_there = |name: &String| path.join(name).is_some_and(|path| place.exists(&path));
            answer(&Ok(names.iter().map(is_there).collect::<Vec<_>>()))
        }
        (ReadKind::Children, TreeSource::Folder(root)) => answer(&children(root, path)),
        (ReadKind::Children, TreeSource::Commit(_)) => answer(&place.files_in(path)),
        (_, TreeSource::Folder(_)) => answer(&place.read(path)),
        (ReadKind::Identity, TreeSource::Commit(commit)) => answer(&Ok(commit)),
        (_, TreeSource::Commit(commit)) => {
            answer(&place.root_tree(*commit).and_then(|root| place.repo.entry(root, path.as_str())))
        }
    }
}

fn answer<T: std::hash::Hash>(result: &Result<T>) -> [u8; 16] {
    digest(&result.as_ref().map_err(ToString::to_string)).to_le_bytes()
}

/// `None` if a stat cannot vouch for the content. Taken before the content is read.
fn stat(place: &OpenTree<'_>, path: &RepoPath) -> Option<[u8; 16]> {
    let root = match &place.place {
        TreeSource::Folder(root) => root,
        // A new commit's top tree is seldom in a pack, and opening one costs more than a warm hook.
        TreeSource::Commit(commit) => {
            let top = path.as_str().split('/').next().filter(|name| !name.is_empty())?;
            let entry = place.repo.entry(place.root_tree(*commit).ok()?, top).ok()?;
            return Some(digest(&entry).to_le_bytes());
        }
    };
    Stamps::new(root).of(path)
}

/// A thousand row files take as long to stat as the rest of a warm hook, so two threads share them.
fn stats(place: &OpenTree<'_>, all: &[ReadDependency]) -> Vec<Option<[u8; 16]>> {
    let TreeSource::Folder(root) = &place.place else {
        return all.iter().map(|one| stat(place, &one.path)).collect();
    };
    let of = |part: &[ReadDependency]| -> Vec<_> {
        let stamps = Stamps::new(root);
        part.iter().map(|one| stamps.of(&one.path)).collect()
    };
    if all.len() < WORTH_A_THREAD {
        return of(all);
    }
    let (first, second) = all.split_at(all.len() / 2);
    std::thread::scope(|scope| {
        let other = std::thread::Builder::new().spawn_scoped(scope, || of(second));
        let mut stats = of(first);
        stats.extend(other.ok().and_then(|other| other.join().ok()).unwrap_or_else(|| of(second)));
        stats
    })
}

/// A place that notes each question put to it.
pub(super) struct Recorder<'a> {
    pub place: OpenTree<'a>,
    dependencies: RefCell<Vec<ReadDependency>>,
    /// In a commit, a folder's id vouches for all that is in it.
    listed: RefCell<BTreeSet<RepoPath>>,
    /// Grouped by folder, so that one stat vouches for any number of names.
    presence: RefCell<BTreeMap<RepoPath, Names>>,
}

struct Names {
    stat: Option<[u8; 16]>,
    found: BTreeMap<String, bool>,
}

impl<'a> Recorder<'a> {
    pub fn new(place: OpenTree<'a>) -> Self {
        Self {
            place,
            dependencies: RefCell::default(),
            listed: RefCell::default(),
            presence: RefCell::default(),
        }
    }

    pub fn finish(self) -> ReadDependencies {
        let mut dependencies = self.dependencies.into_inner();
        dependencies.extend(self.presence.into_inner().into_iter().map(|(path, names)| {
            ReadDependency {
                path,
                answer: answer(&Ok(names.found.values().copied().collect::<Vec<_>>())),
                kind: ReadKind::Presence(names.found.into_keys().collect()),
                stat: names.stat,
            }
        }));
        ReadDependencies { commit: self.place.place.commit(), dependencies }
    }

    /// Notes that the answer depends on the history behind this commit, not only on its files.
    pub fn depend_on_history(&self) {
        self.note_fixed(&RepoPath::default(), ReadKind::Identity);
    }

    fn note(&self, path: &RepoPath, kind: ReadKind, answer: [u8; 16], stat: Option<[u8; 16]>) {
        self.dependencies.borrow_mut().push(ReadDependency {
            path: path.clone(),
            kind,
            answer,
            stat,
        });
    }

    /// A commit cannot change, so it is safe to ask twice.
    fn note_fixed(&self, path: &RepoPath, kind: ReadKind) {
        if !path.and_parents().any(|folder| self.listed.borrow().contains(&folder)) {
            let answer = ask(&self.place, path, &kind);
            self.note(path, kind, answer, stat(&self.place, path));
        }
    }

    fn noting<T: std::hash::Hash>(
        &self,
        path: &RepoPath,
        kind: ReadKind,
        read: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let stat = stat(&self.place, path);
        let result = read();
        self.note(path, kind, answer(&result), stat);
        result
    }
}

impl Tree for Recorder<'_> {
    fn read(&self, path: &RepoPath) -> Result<Option<Vec<u8>>> {
        if self.place.place.commit().is_some() {
            self.note_fixed(path, ReadKind::Entry);
            return self.place.read(path);
        }
        self.noting(path, ReadKind::Content, || self.place.read(path))
    }

    fn list(&self, folder: &RepoPath) -> Result<Vec<RepoPath>> {
        let TreeSource::Folder(root) = &self.place.place else {
            self.note_fixed(folder, ReadKind::Entry);
            self.listed.borrow_mut().insert(folder.clone());
            return self.place.list(folder);
        };
        walk(folder, |folder| self.noting(folder, ReadKind::Children, || children(root, folder)))
    }

    fn files_in(&self, folder: &RepoPath) -> Result<Vec<RepoPath>> {
        let TreeSource::Folder(root) = &self.place.place else {
            self.note_fixed(folder, ReadKind::Children);
            return self.place.files_in(folder);
        };
        Ok(files_among(folder, self.noting(folder, ReadKind::Children, || children(root, folder))?))
    }

    fn exists(&self, path: &RepoPath) -> bool {
        let parent = path.parent();
        if path.as_str().is_empty() || !self.exists(&parent) {
            return path.as_str().is_empty();
        }
        let mut presence = self.presence.borrow_mut();
        let names = (presence.entry(parent)).or_insert_with_key(|parent| Names {
            stat: stat(&self.place, parent),
            found: BTreeMap::new(),
        });
        *names.found.entry(path.name().to_owned()).or_insert_with(|| self.place.exists(path))
    }
}
