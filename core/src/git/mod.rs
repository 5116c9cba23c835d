//! The only code that names gix or starts the git program.

pub(crate) mod fetch;
mod id;
pub(crate) mod messages;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Environment, Error, RepoPath, Result};

pub use id::ObjectId;

/// Wraps a failure of gix.
fn failed(_error: impl std::error::Error) -> Error {
    todo!()
}

/// A commit, as it is shown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Commit {
    /// Its id.
    pub id: ObjectId,
    /// Its parents, first parent first.
    pub parents: Vec<ObjectId>,
    /// The author's name.
    pub author: String,
    /// The author date.
    #[schemars(with = "String")]
    pub authored: Timestamp,
    /// The committer date.
    #[schemars(with = "String")]
    pub committed: Timestamp,
    /// The first line of the message.
    pub subject: String,
}

/// A person, as git knows them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Person {
    /// Their name.
    pub name: String,
    /// Their address.
    pub email: String,
}

/// The branch that the team's decisions live on.
#[derive(Clone, Debug)]
pub struct DefaultBranch {
    /// Its short name, such as `main`.
    pub name: String,
    /// The configured remote that holds it.
    pub remote: Option<String>,
    /// The local branch's tip.
    pub local: Option<ObjectId>,
    /// The remote-tracking branch's tip.
    pub tracking: Option<ObjectId>,
    /// The tip of our own fetch.
    pub fetched: Option<ObjectId>,
}

impl DefaultBranch {
    /// The private ref that our own fetch writes.
    pub fn fetched_ref(&self) -> String {
        todo!()
    }
}

/// One work tree of a repository.
#[derive(Clone, Debug)]
pub struct Worktree {
    /// Its top folder.
    pub root: PathBuf,
    /// Its commit.
    pub head: Option<ObjectId>,
    /// Its branch, unless HEAD is detached.
    pub branch: Option<String>,
}

/// An open repository, seen from one work tree.
pub struct Repo {
    gix: gix::Repository,
}

impl Repo {
    /// The top of the work tree.
    pub fn root(&self) -> &Path {
        todo!()
    }
    /// The environment that it was opened in.
    pub fn environment(&self) -> &Environment {
        todo!()
    }
    /// The folder that all work trees share.
    pub fn common_dir(&self) -> &Path {
        todo!()
    }
    /// The folder in which git looks for hooks, `core.hooksPath` included.
    pub fn hooks_folder(&self) -> Result<PathBuf> {
        todo!()
    }
    /// A value of git's configuration.
    pub fn config(&self, _key: &str) -> Option<String> {
        todo!()
    }
    /// git's configured user.
    pub fn user(&self) -> Option<Person> {
        todo!()
    }
    /// HEAD's commit, and its branch's short name.
    pub fn head(&self) -> Result<(Option<ObjectId>, Option<String>)> {
        todo!()
    }
    /// Every work tree, the main one first.
    pub fn worktrees(&self) -> Result<Vec<Worktree>> {
        todo!()
    }
    /// Whether history is cut off.
    pub fn is_shallow(&self) -> bool {
        todo!()
    }
    /// The commit that a revision such as `origin/main~2` names.
    pub fn resolve(&self, _revision: &str) -> Result<ObjectId> {
        todo!()
    }
    /// Reads one commit.
    pub fn commit(&self, _id: ObjectId) -> Result<Commit> {
        todo!()
    }
    /// A best common ancestor.
    pub fn merge_base(&self, _one: ObjectId, _other: ObjectId) -> Result<Option<ObjectId>> {
        todo!()
    }
    /// The bytes of a file in a commit.
    pub fn read(&self, _commit: ObjectId, _path: &RepoPath) -> Result<Option<Vec<u8>>> {
        todo!()
    }
    /// The files of a commit within `folder`, sorted.
    pub fn files(&self, _commit: ObjectId, _folder: &RepoPath) -> Result<Vec<RepoPath>> {
        todo!()
    }
    /// The paths that differ between two commits, sorted; `None` is the empty tree. A move gives both.
    pub fn changed(&self, _old: Option<ObjectId>, _new: ObjectId) -> Result<Vec<RepoPath>> {
        todo!()
    }
    /// The files in the index, sorted.
    pub fn tracked(&self) -> Result<Vec<RepoPath>> {
        todo!()
    }
    /// The files within `roots` that differ from HEAD: staged, unstaged, or untracked and not
    /// ignored. No roots means none; the empty path means all.
    pub fn uncommitted(&self, _roots: &[RepoPath]) -> Result<Vec<RepoPath>> {
        todo!()
    }
    /// Makes long reads fail with [`Error::Deadline`] after `deadline`, and never ask the network.
    pub fn set_deadline(&self, _deadline: Instant) {
        todo!()
    }
    /// Fails once the deadline has passed.
    pub(crate) fn check_deadline(&self) -> Result<()> {
        todo!()
    }
    /// The git program, at the root, with no input.
    pub(crate) fn program(&self) -> Command {
        todo!()
    }
    /// Runs git and returns its output. For what is rare and that gix does not do.
    pub fn run<S: AsRef<OsStr>>(&self, _args: impl IntoIterator<Item = S>) -> Result<Vec<u8>> {
        todo!()
    }
}
