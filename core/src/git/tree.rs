//! Looking into trees and comparing them.

use std::cmp::Ordering;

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
    fn of(entry: &EntryRef<'_>) -> Self {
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

/// Receives a file's path, its old entry and its new one.
type Visitor<'a> = dyn FnMut(&str, Option<Entry>, Option<Entry>) + 'a;

impl Repo {
    pub(crate) fn root_tree(&self, commit: ObjectId) -> Result<ObjectId> {
        let bytes = self.object(commit)?;
        let tree = gix::objs::CommitRefIter::from_bytes(&bytes, commit.0.kind()).tree_id();
        tree.map(ObjectId).map_err(failed)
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
        self.object(file.id).map(Some)
    }

    /// The files of a commit within `folder`, sorted.
    pub fn files(&self, commit: ObjectId, folder: &RepoPath) -> Result<Vec<RepoPath>> {
        self.files_in_tree(self.root_tree(commit)?, folder.as_str())
    }

    pub(crate) fn files_in_tree(&self, root: ObjectId, folder: &str) -> Result<Vec<RepoPath>> {
        let mut files = Vec::new();
        let mut visit = |path: &str, _, _| files.push(RepoPath::new(path));
        self.compare_entries(&mut folder.to_owned(), None, self.entry(root, folder)?, &mut visit)?;
        Ok(files)
    }

    /// The paths that differ between two commits, sorted; `None` is the empty tree. A move gives both.
    pub fn changed(&self, old: Option<ObjectId>, new: ObjectId) -> Result<Vec<RepoPath>> {
        let old = old.map(|commit| self.root_tree(commit)).transpose()?;
        let mut paths = Vec::new();
        self.diff(old, Some(self.root_tree(new)?), &mut |path, _, _| {
            paths.push(RepoPath::new(path));
        })?;
        Ok(paths)
    }

    /// Visits each file that differs between two root trees, in order, reading no equal subtree.
    pub(crate) fn diff(
        &self,
        old: Option<ObjectId>,
        new: Option<ObjectId>,
        visit: &mut Visitor<'_>,
    ) -> Result<()> {
        self.compare_trees(&mut String::new(), old, new, visit)
    }

    /// At most one of the two is a folder unless both are: git orders a file and a folder apart.
    fn compare_entries(
        &self,
        path: &mut String,
        old: Option<Entry>,
        new: Option<Entry>,
        visit: &mut Visitor<'_>,
    ) -> Result<()> {
        match old.or(new) {
            Some(either) if either.is_folder() => {
                self.compare_trees(path, old.map(|old| old.id), new.map(|new| new.id), visit)?;
            }
            Some(_) => visit(path, old, new),
            None => {}
        }
        Ok(())
    }

    fn compare_trees(
        &self,
        path: &mut String,
        old: Option<ObjectId>,
        new: Option<ObjectId>,
        visit: &mut Visitor<'_>,
    ) -> Result<()> {
        files::check_path_length(path)?;
        let read =
            |tree: Option<ObjectId>| tree.map_or(Ok(std::rc::Rc::default()), |id| self.tree(id));
        let (old_bytes, new_bytes) = (read(old)?, read(new)?);
        let (mut olds, mut news) = (old_bytes.as_slice(), new_bytes.as_slice());
        let folder_length = path.len();
        loop {
            let (next_old, after_old) = self.first_entry(olds)?;
            // Most entries are equal, and one comparison of bytes passes both sides.
            if let Some(rest) = news
                .strip_prefix(&olds[..olds.len() - after_old.len()])
                .filter(|_| next_old.is_some())
            {
                (olds, news) = (after_old, rest);
                continue;
            }
            let (next_new, after_new) = self.first_entry(news)?;
            let order = match (&next_old, &next_new) {
                (Some(old), Some(new)) => old.cmp(new),
                (Some(_), None) => Ordering::Less,
                (None, _) => Ordering::Greater,
            };
            let (old, new) =
                (next_old.filter(|_| order.is_le()), next_new.filter(|_| order.is_ge()));
            let Some(either) = old.or(new) else { return Ok(()) };
            olds = if old.is_some() { after_old } else { olds };
            news = if new.is_some() { after_new } else { news };

            path.push_str(if folder_length == 0 { "" } else { "/" });
            path.push_str(&String::from_utf8_lossy(either.filename));
            self.compare_entries(
                path,
                old.as_ref().map(Entry::of),
                new.as_ref().map(Entry::of),
                visit,
            )?;
            path.truncate(folder_length);
        }
    }

    fn first_entry<'a>(&self, tree: &'a [u8]) -> Result<(Option<EntryRef<'a>>, &'a [u8])> {
        let mut entries = TreeRefIter::from_bytes(tree, self.gix.object_hash());
        Ok((entries.next().transpose().map_err(failed)?, entries.remaining_bytes()))
    }
}
