//! An index of commits: parents, authors, dates, and the paths and rows that each changed.
//!
//! Every entry is a pure function of a commit id, so the saved index only spares reading.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::postings::{Key, Postings};
use super::rows::{self, LedgerChange, RowCount, RowReader};
use crate::cache::{Cache, CacheKind, Slot};
use crate::git::{IdMap, ObjectId, Person, Repo, Request, TreeEntry};
use crate::{RepoPath, Result, trailers};

const HISTORIES: CacheKind = CacheKind { name: "history", slots: 1 };
/// Saving rewrites the whole index, which pays only once this many commits and paths are new.
const WORTH_SAVING: usize = 24;
const COMMITS_PER_THREAD: usize = 128;

/// A commit's position in the index.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Node(u32);

impl Node {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

/// A person's position in the index.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Author(u32);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Header {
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
    requests: BTreeMap<Node, Request>,
    people: Vec<Person>,
    /// Each path that differs from the commit's first parent.
    touches: Postings<Node>,
    /// Each ledger row that does.
    rows: Postings<(Node, RowCount)>,
    /// By new name, the commits that moved a file there and its old name.
    moves: BTreeMap<RepoPath, Vec<(Node, RepoPath)>>,
}

/// What one commit changes.
#[derive(Default)]
struct Diff {
    touches: Vec<Key>,
    moves: BTreeMap<RepoPath, RepoPath>,
    ledger: Vec<LedgerChange>,
}

pub struct History<'a> {
    pub repo: &'a Repo,
    slot: Slot,
    index: RefCell<Index>,
    nodes: RefCell<IdMap<Node>>,
    authors: RefCell<HashMap<Person, Author>>,
    trees: RefCell<HashMap<Node, ObjectId>>,
    unsaved: Cell<usize>,
}

impl<'a> History<'a> {
    pub fn open(repo: &'a Repo, cache: &Cache) -> Self {
        let slot = cache.slot(HISTORIES, &(), &repo.shallow_commits());
        let index: Index = slot.load().unwrap_or_default();
        Self {
            repo,
            slot,
            nodes: RefCell::new(
                index.commits.iter().map(|(id, _)| *id).zip((0..).map(Node)).collect(),
            ),
            authors: RefCell::default(),
            index: RefCell::new(index),
            trees: RefCell::default(),
            unsaved: Cell::new(0),
        }
    }

    pub fn is_saved(repo: &Repo, cache: &Cache) -> bool {
        // Nothing is decoded, but the checksum is checked.
        cache.slot(HISTORIES, &(), &repo.shallow_commits()).load::<()>().is_some()
    }

    /// Saves what was read. An index that has outgrown the `needed` commits starts afresh, so
    /// that rewritten history does not pile up.
    pub fn save(&self, needed: usize) {
        let index = &mut *self.index.borrow_mut();
        if index.commits.len() > needed.saturating_mul(4).saturating_add(20_000) {
            self.slot.store(&Index::default());
        } else if self.unsaved.take() >= WORTH_SAVING {
            index.touches.sort();
            index.rows.sort();
            self.slot.store(index);
        }
    }

    pub fn node(&self, id: ObjectId) -> Node {
        *self
            .nodes
            .borrow_mut()
            .entry(id)
            .or_insert_with(|| Node(push(&mut self.index.borrow_mut().commits, (id, None))))
    }

    pub fn id(&self, node: Node) -> ObjectId {
        self.index.borrow().commits[node.index()].0
    }

    pub fn author(&self, person: Person) -> Author {
        let mut authors = self.authors.borrow_mut();
        let people = &mut self.index.borrow_mut().people;
        if authors.is_empty() {
            authors.extend(people.iter().cloned().zip((0..).map(Author)));
        }
        *authors.entry(person).or_insert_with_key(|person| Author(push(people, person.clone())))
    }

    pub fn person(&self, author: Author) -> Person {
        self.index.borrow().people[author.0 as usize].clone()
    }

    pub fn header(&self, node: Node) -> Result<Header> {
        let (id, known) = self.index.borrow().commits[node.index()];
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
        index.commits[node.index()].1 = Some(header);
        if header.is_merge {
            index.further_parents.insert(node, further);
        }
        if !honors.is_empty() {
            index.honors.insert(node, honors);
        }
        index.requests.extend(Request::named_in(commit.message()).map(|request| (node, request)));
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

    /// The pull request that a commit says it comes from, once its header has been read.
    pub fn request(&self, node: Node) -> Option<Request> {
        self.index.borrow().requests.get(&node).copied()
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

    /// Indexes what each of `nodes` changed, and keeps all that was read before an error. Of a
    /// commit without parents only the rows are listed: it changed every path.
    pub fn diff(&self, nodes: &[Node]) -> Result<()> {
        let (mut pending, mut reader) = (Vec::new(), RowReader::default());
        for &node in nodes {
            match self.header(node)? {
                Header { is_diffed: true, .. } => {}
                Header { first_parent: Some(parent), is_merge, .. } => {
                    pending.push((node, [self.tree(parent)?, self.tree(node)?], is_merge));
                }
                _ => {
                    let ledger = rows::ledger_files(self, self.tree(node)?)?;
                    self.add(node, Diff { ledger, ..Diff::default() }, &mut reader)?;
                }
            }
        }
        let compare = |repo: &Repo, (_, trees, is_merge): (_, _, bool)| {
            let (mut touches, mut ledger) = (Vec::new(), Vec::new());
            // A merge repeats the moves of its side, whose own commits are looked at closely.
            let moves = repo.moves(trees, !is_merge, |path, versions| {
                let of_ledger = rows::ledger_key(path);
                ledger.extend(of_ledger.map(|_| (RepoPath::new(path), versions)));
                touches.push(Key::of(path));
                touches.extend(of_ledger.filter(|key| *key != Key::of(path)));
            })?;
            Ok(Diff { touches, moves, ledger })
        };
        let mut outcome = Ok(());
        for ((node, ..), diff) in self.repo.read_each(&pending, COMMITS_PER_THREAD, compare) {
            outcome = outcome.and(diff.and_then(|diff| self.add(node, diff, &mut reader)));
        }
        outcome
    }

    fn add(&self, node: Node, diff: Diff, reader: &mut RowReader) -> Result<()> {
        let rows = reader.differences(self, node, &diff.ledger)?;
        self.unsaved.update(|count| count + diff.touches.len() + rows.len());
        let index = &mut *self.index.borrow_mut();
        index.touches.extend(diff.touches.into_iter().map(|key| (key, node)));
        index.rows.extend(rows.into_iter().map(|(key, count)| (key, (node, count))));
        for (to, from) in diff.moves {
            index.moves.entry(to).or_default().push((node, from));
        }
        if let Some(header) = &mut index.commits[node.index()].1 {
            header.is_diffed = true;
        }
        Ok(())
    }

    /// The indexed commits that changed a path.
    pub fn touching(&self, path: &RepoPath) -> Vec<Node> {
        self.index.borrow_mut().touches.get(Key::of(path.as_str()))
    }

    /// Whether an indexed commit changed any of `keys`.
    pub(super) fn touched_any(&self, node: Node, keys: &[Key]) -> bool {
        self.index.borrow_mut().touches.has_any(keys, node)
    }

    /// The indexed commits that added, settled or took out the ledger row with that id.
    pub fn changing_row(&self, id: &str) -> Vec<(Node, RowCount)> {
        self.index.borrow_mut().rows.get(Key::of(id))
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
