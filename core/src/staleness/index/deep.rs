//! Finding old changes, beyond the window, in one walk for many paths.

use std::cell::{OnceCell, RefCell};
use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use super::table::Table;
use super::{History, Node};
use crate::cache::{Cache, CacheKind};
use crate::git::{ObjectId, RawCommit};
use crate::{RepoPath, Result};

const TOUCHES: CacheKind = CacheKind { name: "touch", slots: 1 };

pub struct DeepSearch<'a> {
    cache: &'a Cache,
    touches: OnceCell<Table<ObjectId>>,
    /// The paths that will be asked for, and the folders above them.
    wanted: HashSet<String>,
    /// By the commit that each began at, and whether it looks only at what is `wanted`.
    walks: RefCell<HashMap<(Node, bool), Walk>>,
}

/// It reads commits past the index, which would otherwise grow by all of history.
struct Walk {
    next: RawCommit,
    found: HashMap<String, ObjectId>,
}

impl<'a> DeepSearch<'a> {
    pub fn new(cache: &'a Cache, paths: &[RepoPath]) -> Self {
        let wanted =
            paths.iter().flat_map(RepoPath::and_parents).map(|path| path.as_str().to_owned());
        Self {
            cache,
            touches: OnceCell::new(),
            wanted: wanted.collect(),
            walks: RefCell::default(),
        }
    }

    /// Follows first parents from `start` to the one that changed `path`, or to the last.
    pub fn last_touch(&self, history: &History<'_>, start: Node, path: &RepoPath) -> Result<Node> {
        let touches = self.touches.get_or_init(|| {
            Table::open(self.cache.slot(TOUCHES, &(), &history.repo.shallow_commits()))
        });
        let walk = || self.walk(history, start, path.as_str());
        Ok(history.node(touches.memoised(&(history.id(start), path), walk)?))
    }

    fn walk(&self, history: &History<'_>, start: Node, path: &str) -> Result<ObjectId> {
        let (repo, mut walks) = (history.repo, self.walks.borrow_mut());
        // Nobody knew to ask for a former name. The files of a moved folder share one wide walk.
        let is_narrow = self.wanted.contains(path);
        let is_wanted = |path: &str| !is_narrow || self.wanted.contains(path);
        let Walk { next, found } = match walks.entry((start, is_narrow)) {
            Entry::Occupied(begun) => begun.into_mut(),
            Entry::Vacant(free) => free
                .insert(Walk { next: repo.raw_commit(history.id(start))?, found: HashMap::new() }),
        };
        while !found.contains_key(path) {
            let Some(&parent) = next.parents.first() else { return Ok(next.id) };
            let parent = repo.raw_commit(parent)?;
            let trees = [parent.tree()?, next.tree()?];
            repo.diff(trees, &is_wanted, &mut |path, _, _| {
                found.entry(path.to_owned()).or_insert(next.id);
            })?;
            *next = parent;
        }
        Ok(found[path])
    }
}
