//! Looking into trees.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use gix::objs::TreeRefIter;
use gix::objs::tree::{EntryMode, EntryRef};
use once_cell::sync::OnceCell;

use super::{ObjectId, Repo, failed};
use crate::{RepoPath, Result, files};

/// An index of a tree's names costs about this many searches through it.
const SEARCHES_BEFORE_INDEX: usize = 16;

/// What a tree holds under one name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TreeEntry {
    pub id: ObjectId,
    mode: EntryMode,
}

impl TreeEntry {
    pub(super) fn of(entry: &EntryRef<'_>) -> Self {
        Self { id: ObjectId(entry.oid.to_owned()), mode: entry.mode }
    }

    pub fn is_folder(self) -> bool {
        self.mode.is_tree()
    }

    /// Not a folder, a link or a submodule.
    pub fn is_regular_file(self) -> bool {
        self.mode.is_blob()
    }

    pub fn is_empty_file(self) -> bool {
        self.id.0.is_empty_blob()
    }
}

/// One tree object.
#[derive(Default)]
pub(super) struct Tree {
    pub bytes: Arc<Vec<u8>>,
    searches: AtomicUsize,
    /// Without it, asking for every file of a wide folder would take quadratic time.
    index: OnceCell<HashMap<String, TreeEntry>>,
}

impl Tree {
    pub fn new(bytes: Arc<Vec<u8>>) -> Self {
        Self { bytes, ..Self::default() }
    }

    /// A name that is not UTF-8 reaches us with replacement characters.
    fn child(&self, name: &str, hash: gix::hash::Kind) -> Result<Option<TreeEntry>> {
        let entries = || TreeRefIter::from_bytes(&self.bytes, hash);
        let is_lossy = name.contains(char::REPLACEMENT_CHARACTER);
        if !is_lossy && self.searches.fetch_add(1, Ordering::Relaxed) < SEARCHES_BEFORE_INDEX {
            let found =
                entries().find(|entry| !matches!(entry, Ok(entry) if entry.filename != name));
            return Ok(found.transpose().map_err(failed)?.as_ref().map(TreeEntry::of));
        }
        let index = self.index.get_or_try_init(|| {
            let mut index = HashMap::new();
            for entry in entries() {
                let entry = entry.map_err(failed)?;
                index
                    .entry(String::from_utf8_lossy(entry.filename).into_owned())
                    .or_insert(TreeEntry::of(&entry));
            }
            Ok::<_, crate::Error>(index)
        })?;
        Ok(index.get(name).copied())
    }
}

impl Repo {
    pub(crate) fn root_tree(&self, commit: ObjectId) -> Result<ObjectId> {
        if let Some(tree) = self.root_trees.borrow_mut().get(&commit) {
            return Ok(tree);
        }
        let tree = self.raw_commit(commit)?.tree()?;
        self.root_trees.borrow_mut().insert(commit, tree, 0);
        Ok(tree)
    }

    pub(crate) fn empty_tree(&self) -> ObjectId {
        ObjectId(gix::ObjectId::empty_tree(self.gix.object_hash()))
    }

    /// The file or folder at `path` in a root tree.
    pub(crate) fn entry(&self, root: ObjectId, path: &str) -> Result<Option<TreeEntry>> {
        let mut found = TreeEntry { id: root, mode: gix::objs::tree::EntryKind::Tree.into() };
        for name in path.split('/').filter(|name| !name.is_empty()) {
            let child = if found.is_folder() {
                self.tree(found.id)?.child(name, root.0.kind())?
            } else {
                None
            };
            let Some(child) = child else { return Ok(None) };
            found = child;
        }
        Ok(Some(found))
    }

    /// The file, link or submodule at `path` in a root tree.
    pub(crate) fn file_entry(&self, root: ObjectId, path: &str) -> Result<Option<TreeEntry>> {
        Ok(self.entry(root, path)?.filter(|entry| !entry.is_folder()))
    }

    /// The id of a file's content in a commit.
    pub fn file_id(&self, commit: ObjectId, path: &RepoPath) -> Result<Option<ObjectId>> {
        Ok(self.file_entry(self.root_tree(commit)?, path.as_str())?.map(|file| file.id))
    }

    /// The bytes of a file in a commit.
    pub fn read(&self, commit: ObjectId, path: &RepoPath) -> Result<Option<Vec<u8>>> {
        self.read_in_tree(self.root_tree(commit)?, path.as_str())
    }

    pub(crate) fn read_in_tree(&self, root: ObjectId, path: &str) -> Result<Option<Vec<u8>>> {
        self.read_entry(self.entry(root, path)?, path)
    }

    /// The bytes of what a tree holds at `path`, if that is a regular file.
    pub(crate) fn read_entry(
        &self,
        entry: Option<TreeEntry>,
        path: &str,
    ) -> Result<Option<Vec<u8>>> {
        let Some(file) = entry.filter(|entry| entry.is_regular_file()) else { return Ok(None) };
        if let Ok(header) = self.gix.find_header(file.id.0) {
            files::check_size(&path, header.size())?;
        }
        let bytes = self.object(file.id)?;
        files::check_content(path.as_ref(), &bytes)?;
        Ok(Some(bytes))
    }
}
