//! Reading objects.

use std::sync::Arc;

use gix::objs::Find;
use gix::odb::loose;

use super::packs::Packs;
use super::recent::Recent;
use super::tree::Tree;
use super::{ObjectId, Repo, failed};
use crate::{Error, Result};

/// A walk through history meets each tree again within a few commits, so a little is enough.
pub(super) type TreeCache = Recent<ObjectId, Arc<Tree>, { 1 << 20 }>;

impl Repo {
    /// The content of an object. In a partial clone git may fetch it, though never for a hook.
    pub(crate) fn object(&self, id: ObjectId) -> Result<Vec<u8>> {
        self.shared_object(id).map(Arc::unwrap_or_clone)
    }

    fn shared_object(&self, id: ObjectId) -> Result<Arc<Vec<u8>>> {
        if id.0.kind() == self.gix.object_hash() {
            let (folder, mut packs) =
                (self.gix.objects.store_ref().path(), self.packs.borrow_mut());
            // New commits are loose, and opening the packs costs more than reading those.
            if packs.is_none() {
                let (loose, mut bytes) = (loose::Store::at(folder, id.0.kind()), Vec::new());
                if loose.try_find(&id.0, &mut bytes).map_err(failed)?.is_some() {
                    return Ok(Arc::new(bytes));
                }
            }
            if let Some(bytes) =
                packs.get_or_insert_with(|| Packs::open(folder, id.0.kind())).read(id)
            {
                return Ok(bytes);
            }
        }
        self.object_anywhere(id).map(Arc::new)
    }

    fn object_anywhere(&self, id: ObjectId) -> Result<Vec<u8>> {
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
        if let Some(tree) = self.trees.borrow_mut().get(&id) {
            return Ok(tree);
        }
        let bytes = if id.0.is_empty_tree() { Arc::default() } else { self.shared_object(id)? };
        let tree = Arc::new(Tree::new(bytes));
        self.trees.borrow_mut().insert(id, Arc::clone(&tree), tree.bytes.len());
        Ok(tree)
    }

    /// Whether this clone has the object, without fetching it.
    pub(crate) fn has_object(&self, id: ObjectId) -> bool {
        id.0.kind() == self.gix.object_hash() && self.gix.has_object(id.0)
    }
}
