//! The way into the engine: one work tree, seen through one view.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::cache::Cache;
use crate::git::{DefaultBranch, ObjectId, Repo};
use crate::settings::Settings;
use crate::{Book, Environment, RepoPath, Result};

/// Which sources to read. The ledgers are always read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sources {
    /// All that can be found, as commands do.
    Found,
    /// Those named in the settings, as hooks do.
    Configured,
}

/// Which records to answer from, and which commit to judge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct View {
    /// Judge this commit and read nothing uncommitted. `None` means HEAD and the working files.
    pub commit: Option<ObjectId>,
    /// Whether the default branch's records count too.
    pub joined: bool,
    /// Whether the private ledger counts.
    pub private: bool,
    /// Which sources to read.
    pub sources: Sources,
}

impl View {
    /// What a command sees.
    pub const COMMAND: Self =
        Self { commit: None, joined: true, private: true, sources: Sources::Found };
    /// What a hook sees.
    pub const HOOK: Self = Self { sources: Sources::Configured, ..Self::COMMAND };
    /// What may go into a report, an exported page or CI output.
    pub const PUBLIC: Self = Self { private: false, ..Self::COMMAND };

    /// What `commit` alone held.
    pub fn as_of(commit: ObjectId) -> Self {
        Self { commit: Some(commit), joined: false, ..Self::PUBLIC }
    }
}

/// A work tree and the decisions that it answers from. It keeps what it has read, so
/// [`reopen`](Self::reopen) it after a write.
pub struct Checkout {
    repo: Rc<Repo>,
}

impl Checkout {
    /// Opens the checkout that holds `path`, which need not exist.
    pub fn discover(_path: &Path, _environment: &Environment, _view: View) -> Result<Self> {
        todo!()
    }

    /// The same checkout through another view, with files and refs read afresh.
    pub fn viewed(&self, _view: View) -> Result<Self> {
        todo!()
    }

    /// The same checkout, with files and refs read afresh.
    pub fn reopen(&self) -> Result<Self> {
        todo!()
    }

    /// This checkout as it would be with `decision` added to its ledger.
    pub fn supposing(&self, _decision: crate::Decision) -> Result<Self> {
        todo!()
    }

    /// The repository.
    pub fn repo(&self) -> &Repo {
        &self.repo
    }

    /// The top of the work tree, with links resolved.
    pub fn root(&self) -> &Path {
        self.repo.root()
    }

    /// The environment that it was opened in.
    pub fn environment(&self) -> &Environment {
        self.repo.environment()
    }

    /// The commit being judged. `None` before the first commit.
    pub fn tip(&self) -> Option<ObjectId> {
        todo!()
    }

    /// The default branch, if one can be found.
    pub fn default_branch(&self) -> Option<&DefaultBranch> {
        todo!()
    }

    /// Whether there is a `.trailstone/` here or on the default branch.
    pub fn is_opted_in(&self) -> bool {
        todo!()
    }

    /// The team's settings; the defaults if they cannot be read, which [`book`](Self::book) reports.
    pub fn settings(&self) -> &Settings {
        todo!()
    }

    /// `<git common dir>/forewarn`: caches, session state and logs. It may not exist or be writable.
    pub fn state_folder(&self) -> PathBuf {
        todo!()
    }

    /// The private ledger's file, which may not exist.
    pub fn private_ledger(&self) -> Result<PathBuf> {
        todo!()
    }

    pub(crate) fn cache(&self) -> &Cache {
        todo!()
    }

    /// The path that a person means by `typed`: absolute, or relative to the current directory.
    /// Links in its folders are resolved.
    pub fn path(&self, _typed: &Path) -> Result<RepoPath> {
        todo!()
    }

    /// Where `path` is on disk, refusing a link that leads outside.
    pub fn file(&self, path: &RepoPath) -> Result<PathBuf> {
        crate::files::inside(self.root(), path)
    }

    /// The working files, or those of the viewed commit.
    pub fn tree(&self) -> impl crate::sources::Tree {
        struct Unbuilt;
        impl crate::sources::Tree for Unbuilt {
            fn read(&self, _: &RepoPath) -> Result<Option<Vec<u8>>> {
                todo!()
            }
            fn list(&self, _: &RepoPath) -> Result<Vec<RepoPath>> {
                todo!()
            }
            fn exists(&self, _: &RepoPath) -> bool {
                todo!()
            }
        }
        Unbuilt
    }

    /// The joined records. Fails if this checkout's ledgers or settings cannot be read.
    pub fn book(&self) -> Result<&Book> {
        todo!()
    }

    /// The joined records of whatever can be read; the rest is among its problems.
    pub fn readable_book(&self) -> Result<&Book> {
        todo!()
    }
}
