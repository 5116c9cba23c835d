//! Reading objects.

use std::sync::Arc;

use gix::hashtable::HashMap;
use gix::objs::Find;

use super::tree::Tree;
use super::{ObjectId, Repo, failed};
use crate::{Error, Result};

/// A walk through history meets each tree again within a few commits, so a little is enough.
const GENERATION_BYTES: usize = 1 << 20;

/// The trees read lately. When the young generation is full, the old one is dropped.
#[derive(Default)]
pub(super) struct TreeCache {
    young: HashMap<gix::ObjectId, Arc<Tree>>,
    old: HashMap<gix::ObjectId, Arc<Tree>>,
    young_bytes: usize,
}

impl TreeCache {
    fn get(&self, id: ObjectId) -> Option<Arc<Tree>> {
        self.young.get(&id.0).or_else(|| self.old.get(&id.0)).cloned()
    }

    fn insert(&mut self, id: ObjectId, tree: Arc<Tree>) {
        if self.young_bytes > GENERATION_BYTES {
            std::mem::swap(&mut self.young, &mut self.old);
            self.young.clear();
            self.young_bytes = 0;
        }
        self.young_bytes += tree.bytes.capacity();
        self.young.insert(id.0, tree);
    }
}

impl Repo {
    /// The content of an object. In a partial clone git may fetch it, though never for a hook.
    pub(crate) fn object(&self, id: ObjectId) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if let Some(found) = self.gix.objects.try_find(&id.0, &mut bytes).map_err(failed)? {
            let length = found.data.len();
            bytes.truncate(length);
            return Ok(bytes);
        }
        let missing = || Error::MissingObject(id.to_string());
        if self.has_deadline() || !self.may_fetch() {
            return Err(missing());
        }
        let hex = id.to_string();
        let kind = self.run_for_text(&["cat-file", "-t", &hex]).map_err(|_| missing())?;
        self.run(["cat-file", &kind, &hex])
    }

    pub(super) fn tree(&self, id: ObjectId) -> Result<Arc<Tree>> {
        if let Some(tree) = self.trees.borrow().get(id) {
            return Ok(tree);
        }
        let tree =
            Arc::new(Tree::new(if id.0.is_empty_tree() { Vec::new() } else { self.object(id)? }));
        self.trees.borrow_mut().insert(id, Arc::clone(&tree));
        Ok(tree)
    }

    /// Whether this clone has the object, without fetching it.
    pub(crate) fn has_object(&self, id: ObjectId) -> bool {
        id.0.kind() == self.gix.object_hash() && self.gix.has_object(id.0)
    }
}
