//! An index of commits: parents, authors, dates, and the paths that each changed.
//!
//! Every entry is a pure function of a commit id, so the saved index only spares reading.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::cache::{Cache, CacheKind, Slot};
use crate::git::messages::IdMap;
use crate::git::{ObjectId, Person, Repo, TreeEntry};
use crate::trailers;
use crate::{RepoPath, Result};

const HISTORIES: CacheKind = CacheKind { name: "history", slots: 1 };
/// Saving rewrites the whole index, which pays only once this many commits and paths are new.
const WORTH_SAVING: usize = 24;

/// A commit's position in the index.
pub(super) type Node = u32;
/// A person's position in the index.
pub(super) type Author = u32;

/// Stands for a path, at a fraction of its size.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct PathKey([u8; 8]);

impl PathKey {
    pub fn of(path: &str) -> Self {
        Self(xxh3_64(path.as_bytes()).to_le_bytes())
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Header {
    pub first_parent: Option<Node>,
    pub author: Author,
    /// In seconds, as is `committed`.
    pub authored: i64,
    pub committed: i64,
    pub is_merge: bool,
    /// A shallow clone's history ends here.
    pub is_cut: bool,
    pub is_diffed: bool,
}

impl Header {
    pub fn latest_date(&self) -> i64 {
        self.authored.max(self.committed)
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Index {
    /// With no header for a parent that has not been read.
    commits: Vec<(ObjectId, Option<Header>)>,
    further_parents: BTreeMap<Node, Vec<Node>>,
    honors: BTreeMap<Node, Vec<String>>,
    people: Vec<Person>,
    /// Each path that differs from the commit's first parent. Sorted.
    touches: Vec<(PathKey, Node)>,
    /// By new name, the commits that moved a file there and its old name.
    moves: BTreeMap<RepoPath, Vec<(Node, RepoPath)>>,
}

pub(super) struct History<'a> {
    pub repo: &'a Repo,
    slot: Slot,
    index: RefCell<Index>,
    nodes: RefCell<IdMap<Node>>,
    authors: RefCell<HashMap<Person, Author>>,
    trees: RefCell<HashMap<Node, ObjectId>>,
    /// Touches that are not sorted into the index yet.
    fresh_touches: RefCell<Vec<(PathKey, Node)>>,
    unsaved: Cell<usize>,
}

impl<'a> History<'a> {
    pub fn open(repo: &'a Repo, cache: &Cache) -> Self {
        let slot = cache.slot(HISTORIES, &(), &repo.shallow_commits());
        let index: Index = slot.load().unwrap_or_default();
        Self {
            repo,
            slot,
            nodes: RefCell::new(index.commits.iter().map(|(id, _)| *id).zip(0..).collect()),
            authors: RefCell::default(),
            index: RefCell::new(index),
            trees: RefCell::default(),
            fresh_touches: RefCell::default(),
            unsaved: Cell::new(0),
        }
    }

    /// Saves what was read. An index that has outgrown the `needed` commits starts afresh, so
    /// that rewritten history does not pile up.
    pub fn save(&self, needed: usize) {
        self.sort_touches();
        if self.len() > needed.saturating_mul(4).saturating_add(20_000) {
            self.slot.store(&Index::default());
        } else if self.unsaved.take() >= WORTH_SAVING {
            self.slot.store(&*self.index.borrow());
        }
    }

    pub fn len(&self) -> usize {
        self.index.borrow().commits.len()
    }

    pub fn node(&self, id: ObjectId) -> Node {
        *self
            .nodes
            .borrow_mut()
            .entry(id)
            .or_insert_with(|| push(&mut self.index.borrow_mut().commits, (id, None)))
    }

    pub fn id(&self, node: Node) -> ObjectId {
        self.index.borrow().commits[node as usize].0
    }

    pub fn author(&self, person: Person) -> Author {
        let mut authors = self.authors.borrow_mut();
        let people = &mut self.index.borrow_mut().people;
        if authors.is_empty() {
            authors.extend(people.iter().cloned().zip(0..));
        }
        *authors.entry(person).or_insert_with_key(|person| push(people, person.clone()))
    }

    pub fn person(&self, author: Author) -> Person {
        self.index.borrow().people[author as usize].clone()
    }

    pub fn header(&self, node: Node) -> Result<Header> {
        let (id, known) = self.index.borrow().commits[node as usize];
        known.map_or_else(|| self.read_header(node, id), Ok)
    }

    fn read_header(&self, node: Node, id: ObjectId) -> Result<Header> {
        self.repo.check_deadline()?;
        let commit = self.repo.raw_commit(id)?;
        self.trees.borrow_mut().insert(node, commit.tree()?);
        let mut parents = commit.parents.iter().map(|parent| self.node(*parent));
        let (first_parent, further): (_, Vec<_>) = (parents.next(), parents.collect());
        let header = Header {
            first_parent,
            author: self.author(commit.person()),
            authored: commit.authored().as_second(),
            committed: commit.committed().as_second(),
            is_merge: !further.is_empty(),
            is_cut: self.repo.shallow_commits().binary_search(&id).is_ok(),
            is_diffed: false,
        };
        self.unsaved.update(|count| count + 1);
        let honors = trailers::honors(commit.message());
        let mut index = self.index.borrow_mut();
        index.commits[node as usize].1 = Some(header);
        if header.is_merge {
            index.further_parents.insert(node, further);
        }
        if !honors.is_empty() {
            index.honors.insert(node, honors);
        }
        Ok(header)
    }

    pub fn parents(&self, node: Node) -> Result<Vec<Node>> {
        let first = self.header(node)?.first_parent;
        Ok(first.into_iter().chain(self.further_parents(node)).collect())
    }

    /// The parents after the first, of a commit whose header has been read.
    pub fn further_parents(&self, node: Node) -> Vec<Node> {
        self.index.borrow().further_parents.get(&node).cloned().unwrap_or_default()
    }

    /// The ids in the `Honors:` trailers of a commit whose header has been read.
    pub fn honors(&self, node: Node) -> Vec<String> {
        self.index.borrow().honors.get(&node).cloned().unwrap_or_default()
    }

    pub fn tree(&self, node: Node) -> Result<ObjectId> {
        self.header(node)?;
        if let Some(tree) = self.trees.borrow().get(&node) {
            return Ok(*tree);
        }
        let tree = self.repo.root_tree(self.id(node))?;
        self.trees.borrow_mut().insert(node, tree);
        Ok(tree)
    }

    pub fn file(&self, node: Node, path: &RepoPath) -> Result<Option<TreeEntry>> {
        self.repo.file_entry(self.tree(node)?, path.as_str())
    }

    /// Indexes what each of `nodes` changed, and keeps all that was read before an error. A commit
    /// without parents is left out: it changed everything.
    pub fn diff(&self, nodes: &[Node]) -> Result<()> {
        let mut pending = Vec::new();
        for &node in nodes {
            let header = self.header(node)?;
            if let Some(parent) = header.first_parent.filter(|_| !header.is_diffed) {
                pending.push((node, [self.tree(parent)?, self.tree(node)?]));
            }
        }
        let compare = |repo: &Repo, (node, trees)| {
            let mut touches = Vec::new();
            let moves = repo.moves(trees, |path| touches.push((PathKey::of(path), node)))?;
            Ok((touches, moves))
        };
        let (mut index, mut outcome) = (self.index.borrow_mut(), Ok(()));
        for ((node, _), compared) in self.repo.read_each(&pending, compare) {
            let (mut touches, moves) = match compared {
                Ok(compared) => compared,
                Err(error) => {
                    outcome = Err(error);
                    continue;
                }
            };
            self.unsaved.update(|count| count + touches.len());
            self.fresh_touches.borrow_mut().append(&mut touches);
            for (to, from) in moves {
                index.moves.entry(to).or_default().push((node, from));
            }
            if let Some(header) = &mut index.commits[node as usize].1 {
                header.is_diffed = true;
            }
        }
        outcome
    }

    fn sort_touches(&self) {
        let mut fresh = self.fresh_touches.borrow_mut();
        if !fresh.is_empty() {
            fresh.sort_unstable();
            let touches = &mut self.index.borrow_mut().touches;
            touches.append(&mut fresh);
            // A stable sort merges two sorted runs in one pass.
            touches.sort();
        }
    }

    /// The indexed commits that changed a path.
    pub fn touching(&self, key: PathKey) -> Vec<Node> {
        self.sort_touches();
        let touches = &self.index.borrow().touches;
        let from_first = &touches[touches.partition_point(|(other, _)| *other < key)..];
        from_first.iter().take_while(|(other, _)| *other == key).map(|(_, node)| *node).collect()
    }

    /// Whether the commit that was just indexed changed any of `keys`.
    pub fn touched_any(&self, node: Node, keys: &[PathKey]) -> bool {
        let (fresh, touches) = (self.fresh_touches.borrow(), &self.index.borrow().touches);
        fresh
            .iter()
            .rev()
            .take_while(|(_, other)| *other == node)
            .any(|(key, _)| keys.contains(key))
            || keys.iter().any(|key| touches.binary_search(&(*key, node)).is_ok())
    }

    /// The indexed moves to `path`: each commit, and the old name.
    pub fn moves_to(&self, path: &RepoPath) -> Vec<(Node, RepoPath)> {
        self.index.borrow().moves.get(path).cloned().unwrap_or_default()
    }

    /// Every path that an indexed commit moved a file to.
    pub fn move_targets(&self) -> Vec<RepoPath> {
        self.index.borrow().moves.keys().cloned().collect()
    }
}

#[expect(clippy::cast_possible_truncation, reason = "git itself counts objects in 32 bits")]
fn push<T>(list: &mut Vec<T>, item: T) -> u32 {
    list.push(item);
    (list.len() - 1) as u32
}
