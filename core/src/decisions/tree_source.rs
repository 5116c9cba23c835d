//! A work tree or a commit, read alike.

use std::fs;
use std::path::{Path, PathBuf};

use crate::format::Tree;
use crate::git::{ObjectId, Repo};
use crate::{Error, RepoPath, Result, files, ledger};

/// Where one copy of the records is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TreeSource {
    Folder(PathBuf),
    Commit(ObjectId),
}

impl TreeSource {
    pub fn open<'a>(&self, repo: &'a Repo) -> OpenTree<'a> {
        OpenTree { repo, place: self.clone(), root_tree: once_cell::unsync::OnceCell::new() }
    }

    pub fn commit(&self) -> Option<ObjectId> {
        match self {
            Self::Commit(commit) => Some(*commit),
            Self::Folder(_) => None,
        }
    }
}

pub(crate) struct OpenTree<'a> {
    pub repo: &'a Repo,
    pub place: TreeSource,
    root_tree: once_cell::unsync::OnceCell<ObjectId>,
}

impl OpenTree<'_> {
    pub fn root_tree(&self, commit: ObjectId) -> Result<ObjectId> {
        self.root_tree.get_or_try_init(|| self.repo.root_tree(commit)).copied()
    }
}

impl Tree for OpenTree<'_> {
    fn read(&self, path: &RepoPath) -> Result<Option<Vec<u8>>> {
        match &self.place {
            TreeSource::Folder(root) if !root.join(path.as_str()).exists() => Ok(None),
            TreeSource::Folder(root) => files::read(&working_file(root, path)?),
            TreeSource::Commit(commit) => {
                self.repo.read_in_tree(self.root_tree(*commit)?, path.as_str())
            }
        }
    }

    fn list(&self, folder: &RepoPath) -> Result<Vec<RepoPath>> {
        match &self.place {
            TreeSource::Folder(root) => walk(folder, |folder| children(root, folder)),
            TreeSource::Commit(commit) => {
                let mut files =
                    self.repo.files_in_tree(self.root_tree(*commit)?, folder.as_str())?;
                files.retain(|file| file != folder);
                Ok(files)
            }
        }
    }

    fn files_in(&self, folder: &RepoPath) -> Result<Vec<RepoPath>> {
        match &self.place {
            TreeSource::Folder(root) => Ok(files_among(folder, children(root, folder)?)),
            TreeSource::Commit(commit) => {
                let (root, mut files) = (self.root_tree(*commit)?, Vec::new());
                let is_near =
                    |path: &str| folder.is_within(path) || RepoPath::new(path).parent() == *folder;
                let visit = &mut |path: &str, _, _| files.push(RepoPath::new(path));
                self.repo.diff([root.empty_tree(), root], &is_near, visit)?;
                files.retain(|file| file.parent() == *folder);
                Ok(files)
            }
        }
    }

    fn exists(&self, path: &RepoPath) -> bool {
        match &self.place {
            TreeSource::Folder(root) => root.join(path.as_str()).symlink_metadata().is_ok(),
            TreeSource::Commit(commit) => {
                let entry =
                    self.root_tree(*commit).and_then(|root| self.repo.entry(root, path.as_str()));
                entry.is_ok_and(|entry| entry.is_some())
            }
        }
    }
}

/// As [`files::inside`]. The ledger may be behind no link at all, since commits are read too.
pub(crate) fn working_file(root: &Path, path: &RepoPath) -> Result<PathBuf> {
    let file = files::inside(root, path)?;
    let is_ledger = path.as_str() == ledger::PATH || path.is_within(ledger::ROW_FOLDER);
    let is_linked = || {
        let mut steps = path.and_parents().filter(|step| !step.as_str().is_empty());
        file != root.join(path.as_str()) && steps.any(|step| root.join(step.as_str()).is_symlink())
    };
    if is_ledger && is_linked() { Err(Error::LinkedLedger) } else { Ok(file) }
}

/// A name in a folder, and whether it is itself a folder. A link to one is not.
pub(super) type Child = (String, bool);

/// What one working folder holds, sorted.
pub(super) fn children(root: &Path, folder: &RepoPath) -> Result<Vec<Child>> {
    if !root.join(folder.as_str()).is_dir() {
        return Ok(Vec::new());
    }
    let real = files::inside(root, folder)?;
    // Where the disk overlooks letter case, only the folder's own spelling is also a commit's.
    let asked = root.join(folder.as_str());
    if real != asked && real.as_os_str().eq_ignore_ascii_case(&asked) {
        return Ok(Vec::new());
    }
    let mut children = Vec::new();
    for entry in fs::read_dir(&real).map_err(Error::io("list", &real))? {
        let entry = entry.map_err(Error::io("list", &real))?;
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
        children.push((entry.file_name().to_string_lossy().into_owned(), is_folder));
    }
    children.retain(|(name, _)| name != ".git");
    children.sort_unstable();
    Ok(children)
}

/// The paths of those `children` of `folder` that are files.
pub(super) fn files_among(folder: &RepoPath, children: Vec<Child>) -> Vec<RepoPath> {
    let files = children.into_iter().filter(|(_, is_folder)| !is_folder);
    files.filter_map(|(name, _)| folder.join(&name)).collect()
}

/// Every file below `top`, sorted.
pub(super) fn walk(
    top: &RepoPath,
    mut children: impl FnMut(&RepoPath) -> Result<Vec<Child>>,
) -> Result<Vec<RepoPath>> {
    let (mut files, mut folders) = (Vec::new(), vec![top.clone()]);
    while let Some(folder) = folders.pop() {
        for (name, is_folder) in children(&folder)? {
            (if is_folder { &mut folders } else { &mut files }).extend(folder.join(&name));
        }
    }
    files.sort_unstable();
    Ok(files)
}
