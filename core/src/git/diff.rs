//! Comparing trees. gix's own diff reads both sides afresh, where a walk can keep one.

use std::cmp::Ordering;
use std::sync::Arc;

use gix::objs::TreeRefIter;
use gix::objs::tree::EntryRef;

use super::{ObjectId, Repo, TreeEntry, failed};
use crate::{RepoPath, Result, files};

/// Receives a file's path, its old entry and its new one.
type Visitor<'a> = dyn FnMut(&str, Option<TreeEntry>, Option<TreeEntry>) + 'a;

struct Comparison<'a> {
    repo: &'a Repo,
    path: String,
    is_wanted: &'a dyn Fn(&str) -> bool,
    visit: &'a mut Visitor<'a>,
}

impl Repo {
    /// The files of a commit within `folder`, sorted.
    pub fn files(&self, commit: ObjectId, folder: &RepoPath) -> Result<Vec<RepoPath>> {
        self.files_in_tree(self.root_tree(commit)?, folder.as_str())
    }

    pub(crate) fn files_in_tree(&self, root: ObjectId, folder: &str) -> Result<Vec<RepoPath>> {
        let mut files = Vec::new();
        let visit = &mut |path: &str, _, _| files.push(RepoPath::new(path));
        let mut listing =
            Comparison { repo: self, path: folder.to_owned(), is_wanted: &|_| true, visit };
        listing.entries(None, self.entry(root, folder)?)?;
        Ok(files)
    }

    /// The paths that differ between two commits, sorted; `None` is the empty tree. A move gives both.
    pub fn changed(&self, old: Option<ObjectId>, new: ObjectId) -> Result<Vec<RepoPath>> {
        let Some(old) = old else { return self.files(new, &RepoPath::default()) };
        let mut paths = Vec::new();
        let trees = [self.root_tree(old)?, self.root_tree(new)?];
        self.diff(trees, &|_| true, &mut |path, _, _| paths.push(RepoPath::new(path)))?;
        Ok(paths)
    }

    /// Visits each file that differs between an old and a new root tree, in order. It reads no
    /// equal subtree, and passes over files and folders unless each `is_wanted`.
    pub(crate) fn diff<'a>(
        &'a self,
        [old, new]: [ObjectId; 2],
        is_wanted: &'a dyn Fn(&str) -> bool,
        visit: &'a mut Visitor<'a>,
    ) -> Result<()> {
        Comparison { repo: self, path: String::new(), is_wanted, visit }.trees(Some(old), Some(new))
    }
}

impl Comparison<'_> {
    /// Neither is a folder unless both are: git orders a file and a folder of one name apart.
    fn entries(&mut self, old: Option<TreeEntry>, new: Option<TreeEntry>) -> Result<()> {
        match old.or(new).filter(|_| (self.is_wanted)(&self.path)) {
            Some(either) if either.is_folder() => {
                self.trees(old.map(|old| old.id), new.map(|new| new.id))?;
            }
            Some(_) => (self.visit)(&self.path, old, new),
            None => {}
        }
        Ok(())
    }

    fn trees(&mut self, old: Option<ObjectId>, new: Option<ObjectId>) -> Result<()> {
        files::check_path_length(&self.path)?;
        self.repo.check_deadline()?;
        let read = |tree: Option<ObjectId>| {
            tree.map_or_else(|| Ok(Arc::default()), |id| self.repo.tree(id))
        };
        let (old_tree, new_tree) = (read(old)?, read(new)?);
        let (mut olds, mut news) = (old_tree.bytes.as_slice(), new_tree.bytes.as_slice());
        let folder_length = self.path.len();
        while !(olds.is_empty() && news.is_empty()) {
            let (next_old, after_old) = self.first_entry(olds)?;
            // Most entries are equal, and one comparison of bytes passes both sides.
            let old_entry = &olds[..olds.len() - after_old.len()];
            if let Some(after_new) = news.strip_prefix(old_entry).filter(|_| next_old.is_some()) {
                (olds, news) = (after_old, after_new);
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
            olds = if old.is_some() { after_old } else { olds };
            news = if new.is_some() { after_new } else { news };

            self.path.extend((folder_length > 0).then_some('/'));
            self.path.extend(old.or(new).map(|either| String::from_utf8_lossy(either.filename)));
            self.entries(old.as_ref().map(TreeEntry::of), new.as_ref().map(TreeEntry::of))?;
            self.path.truncate(folder_length);
        }
        Ok(())
    }

    fn first_entry<'t>(&self, tree: &'t [u8]) -> Result<(Option<EntryRef<'t>>, &'t [u8])> {
        let mut entries = TreeRefIter::from_bytes(tree, self.repo.gix.object_hash());
        Ok((entries.next().transpose().map_err(failed)?, entries.remaining_bytes()))
    }
}
