//! Looking into trees.

use gix::objs::TreeRefIter;
use gix::objs::tree::{EntryMode, EntryRef};

use super::{ObjectId, Repo, failed};
use crate::{RepoPath, Result, files};

/// What a tree holds under one name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Entry {
    pub id: ObjectId,
    mode: EntryMode,
}

impl Entry {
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

impl Repo {
    pub(crate) fn root_tree(&self, commit: ObjectId) -> Result<ObjectId> {
        self.raw_commit(commit)?.tree()
    }

    /// The file or folder at `path` in a root tree.
    pub(crate) fn entry(&self, root: ObjectId, path: &str) -> Result<Option<Entry>> {
        let mut found = Entry { id: root, mode: gix::objs::tree::EntryKind::Tree.into() };
        for name in path.split('/').filter(|name| !name.is_empty()) {
            let child = if found.is_folder() { self.child(found.id, name)? } else { None };
            let Some(child) = child else { return Ok(None) };
            found = child;
        }
        Ok(Some(found))
    }

    fn child(&self, tree: ObjectId, name: &str) -> Result<Option<Entry>> {
        // A name that is not UTF-8 reaches us with replacement characters.
        let is_lossy = name.contains(char::REPLACEMENT_CHARACTER);
        let bytes = self.tree(tree)?;
        for entry in TreeRefIter::from_bytes(&bytes, tree.0.kind()) {
            let entry = entry.map_err(failed)?;
            if entry.filename == name || is_lossy && String::from_utf8_lossy(entry.filename) == name
            {
                return Ok(Some(Entry::of(&entry)));
            }
        }
        Ok(None)
    }

    /// The file, link or submodule at `path` in a root tree.
    pub(crate) fn file_entry(&self, root: ObjectId, path: &str) -> Result<Option<Entry>> {
        Ok(self.entry(root, path)?.filter(|entry| !entry.is_folder()))
    }

    /// The bytes of a file in a commit.
    pub fn read(&self, commit: ObjectId, path: &RepoPath) -> Result<Option<Vec<u8>>> {
        self.read_in_tree(self.root_tree(commit)?, path.as_str())
    }

    pub(crate) fn read_in_tree(&self, root: ObjectId, path: &str) -> Result<Option<Vec<u8>>> {
        let Some(file) = self.entry(root, path)?.filter(|entry| entry.is_regular_file()) else {
            return Ok(None);
        };
        if let Ok(header) = self.gix.find_header(file.id.0) {
            files::check_size(&path, header.size())?;
        }
        let bytes = self.object(file.id)?;
        files::check_content(path.as_ref(), &bytes)?;
        Ok(Some(bytes))
    }
}
