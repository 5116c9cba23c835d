//! Finding old changes, beyond the window, in one walk for many paths.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};

use super::history::{History, Node};
use super::path_memo::PathMemo;
use crate::cache::{Cache, CacheKind};
use crate::git::ObjectId;
use crate::{RepoPath, Result};

const TOUCHES: CacheKind = CacheKind { name: "touch", slots: 1 };

pub(super) struct DeepSearch<'a> {
    cache: &'a Cache,
    touches: OnceCell<PathMemo<ObjectId>>,
    /// The paths that will be asked for, and the folders above them.
    wanted: HashSet<String>,
    /// By the commit that each began at.
    walks: RefCell<HashMap<Node, Walk>>,
}

struct Walk {
    next: Node,
    found: HashMap<String, Node>,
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
        if !self.wanted.contains(path.as_str()) {
            return Ok(start);
        }
        let touches = self.touches.get_or_init(|| {
            PathMemo::open(self.cache.slot(TOUCHES, &(), &history.repo.shallow_commits()))
        });
        let commit = touches.memoised(history.id(start), path, || {
            Ok(history.id(self.walk(history, start, path.as_str())?))
        })?;
        Ok(history.node(commit))
    }

    fn walk(&self, history: &History<'_>, start: Node, path: &str) -> Result<Node> {
        let mut walks = self.walks.borrow_mut();
        let Walk { next, found } =
            walks.entry(start).or_insert_with(|| Walk { next: start, found: HashMap::new() });
        while !found.contains_key(path) {
            let node = *next;
            let Some(parent) = history.header(node)?.first_parent else { return Ok(node) };
            let trees = [history.tree(parent)?, history.tree(node)?];
            history.repo.diff(trees, &|path| self.wanted.contains(path), &mut |path, _, _| {
                found.entry(path.to_owned()).or_insert(node);
            })?;
            *next = parent;
        }
        Ok(found[path])
    }
}
