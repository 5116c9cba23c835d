//! Remembering what was read to build a book, so that a later call can tell cheaply that it
//! would read the same.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::place::{OpenPlace, Place, children, walk};
use crate::cache::digest;
use crate::git::ObjectId;
use crate::sources::Tree;
use crate::{RepoPath, Result, files};

/// A file changed this recently could change again without its times moving.
const RACY_WINDOW: Duration = Duration::from_secs(2);

/// Every question put to one place.
#[derive(Serialize, Deserialize)]
pub(super) struct Probes {
    commit: Option<ObjectId>,
    probes: Vec<Probe>,
}

#[derive(Serialize, Deserialize)]
struct Probe {
    path: RepoPath,
    question: Question,
    /// A digest of the answer.
    answer: [u8; 16],
    /// A digest of the working file's stat. While that is unchanged, so is the answer.
    stat: Option<[u8; 16]>,
}

#[derive(Hash, Serialize, Deserialize)]
enum Question {
    /// A working file's bytes.
    Content,
    /// A working folder's names.
    Children,
    /// Which of these names a folder has.
    Presence(Vec<String>),
    /// The id of a commit's file or folder.
    Entry,
    /// Which commit this is.
    Identity,
}

/// What [`Probes::recheck`] found.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Recheck {
    Same,
    /// The same, and worth saving again because the next check will then be quicker.
    Refreshed,
    Changed,
}

impl Probes {
    /// Stands for all the answers.
    pub fn digest(&self) -> u128 {
        digest(&self.probes.iter().map(|probe| (&probe.path, probe.answer)).collect::<Vec<_>>())
    }

    pub fn recheck(&mut self, place: &OpenPlace<'_>) -> Recheck {
        let commit = place.place.commit();
        if self.probes.is_empty() || commit.is_some() && commit == self.commit {
            return Recheck::Same;
        }
        let mut outcome = if commit.is_some() { Recheck::Refreshed } else { Recheck::Same };
        self.commit = commit;
        for probe in &mut self.probes {
            let stat = stat(place, &probe.path);
            if stat.is_some() && stat == probe.stat {
                continue;
            }
            if ask(place, &probe.path, &probe.question) != probe.answer {
                return Recheck::Changed;
            }
            if stat != probe.stat {
                (probe.stat, outcome) = (stat, Recheck::Refreshed);
            }
        }
        outcome
    }
}

fn ask(place: &OpenPlace<'_>, path: &RepoPath, question: &Question) -> [u8; 16] {
    match (question, &place.place) {
        (Question::Presence(names), _) => {
            let is_there = |name: &String| path.join(name).is_some_and(|path| place.exists(&path));
            answer(&Ok(names.iter().map(is_there).collect::<Vec<_>>()))
        }
        (Question::Children, Place::Folder(root)) => answer(&children(root, path)),
        (_, Place::Folder(_)) => answer(&place.read(path)),
        (Question::Identity, Place::Commit(commit)) => answer(&Ok(commit)),
        (_, Place::Commit(commit)) => {
            answer(&place.root_tree(*commit).and_then(|root| place.repo.entry(root, path.as_str())))
        }
    }
}

fn answer<T: std::hash::Hash>(result: &Result<T>) -> [u8; 16] {
    digest(&result.as_ref().map_err(ToString::to_string)).to_le_bytes()
}

/// `None` if a stat cannot vouch for the content. Taken before the content is read.
fn stat(place: &OpenPlace<'_>, path: &RepoPath) -> Option<[u8; 16]> {
    let Place::Folder(root) = &place.place else { return None };
    let Ok(metadata) = Path::join(root, path.as_str()).metadata() else { return Some([0; 16]) };
    let changed = files::changed_at(&metadata)?;
    let has_settled = SystemTime::now().duration_since(changed).is_ok_and(|age| age > RACY_WINDOW);
    has_settled.then(|| digest(&(changed, metadata.modified().ok(), metadata.len())).to_le_bytes())
}

/// A place that notes each question put to it.
pub(super) struct Recorder<'a> {
    pub place: OpenPlace<'a>,
    probes: RefCell<Vec<Probe>>,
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
    pub fn new(place: OpenPlace<'a>) -> Self {
        Self {
            place,
            probes: RefCell::default(),
            listed: RefCell::default(),
            presence: RefCell::default(),
        }
    }

    pub fn finish(self) -> Probes {
        let mut probes = self.probes.into_inner();
        probes.extend(self.presence.into_inner().into_iter().map(|(path, names)| Probe {
            path,
            answer: answer(&Ok(names.found.values().copied().collect::<Vec<_>>())),
            question: Question::Presence(names.found.into_keys().collect()),
            stat: names.stat,
        }));
        Probes { commit: self.place.place.commit(), probes }
    }

    /// Notes that the answer depends on the history behind this commit, not only on its files.
    pub fn depend_on_history(&self) {
        self.note_fixed(&RepoPath::default(), Question::Identity);
    }

    fn note(&self, path: &RepoPath, question: Question, answer: [u8; 16], stat: Option<[u8; 16]>) {
        self.probes.borrow_mut().push(Probe { path: path.clone(), question, answer, stat });
    }

    /// A commit cannot change, so it is safe to ask twice.
    fn note_fixed(&self, path: &RepoPath, question: Question) {
        if !path.and_parents().any(|folder| self.listed.borrow().contains(&folder)) {
            let answer = ask(&self.place, path, &question);
            self.note(path, question, answer, None);
        }
    }

    fn noting<T: std::hash::Hash>(
        &self,
        path: &RepoPath,
        question: Question,
        read: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let stat = stat(&self.place, path);
        let result = read();
        self.note(path, question, answer(&result), stat);
        result
    }
}

impl Tree for Recorder<'_> {
    fn read(&self, path: &RepoPath) -> Result<Option<Vec<u8>>> {
        if self.place.place.commit().is_some() {
            self.note_fixed(path, Question::Entry);
            return self.place.read(path);
        }
        self.noting(path, Question::Content, || self.place.read(path))
    }

    fn list(&self, folder: &RepoPath) -> Result<Vec<RepoPath>> {
        let Place::Folder(root) = &self.place.place else {
            self.note_fixed(folder, Question::Entry);
            self.listed.borrow_mut().insert(folder.clone());
            return self.place.list(folder);
        };
        walk(folder, |folder| self.noting(folder, Question::Children, || children(root, folder)))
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
