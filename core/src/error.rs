//! The failures that any part of the engine can meet.

use std::path::{Path, PathBuf};

use crate::{Fix, Problem, RepoPath};

/// A result with the engine's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("{} is not inside a git checkout", .0.display())]
    NoRepository(PathBuf),
    #[error("{} is outside the repository", .0.display())]
    OutsideRepository(PathBuf),
    #[error(
        "{0} is a link that leads out of the repository, into its git folder or to private.yml"
    )]
    UnsafeLink(RepoPath),
    #[error(
        "the ledger is behind a link, which git does not follow, so other checkouts would miss it"
    )]
    LinkedLedger,
    #[error("git knows no commit called {0}")]
    UnknownRevision(String),
    #[error("{0}")]
    Unreadable(Box<Problem>),
    #[error("cannot tell: this clone is shallow, and its history ends too early")]
    Shallow,
    #[error("cannot tell: HEAD names no commit, though this repository has some")]
    NoHead,
    #[error("cannot tell: git object {0} is not in this clone")]
    MissingObject(String),
    #[error("cannot tell: {}", .0.message.trim_start_matches("cannot tell: "))]
    Incomplete(Box<Problem>),
    #[error("cannot tell: reading the history took too long")]
    Deadline,
    #[error("{what} is past the limit of {limit}")]
    Limit { what: String, limit: String },
    #[error("another process has held the lock on {} for too long", .0.display())]
    Locked(PathBuf),
    #[error("another program has just changed {}", .0.display())]
    Overtaken(PathBuf),
    #[error("cannot {action} {}: {source}", .path.display())]
    Io { action: &'static str, path: PathBuf, source: std::io::Error },
    #[error("git's index, {}, is damaged", .0.display())]
    DamagedIndex(PathBuf),
    #[error("git: {0}")]
    Git(String),
}

impl Error {
    /// For `map_err`: names the `action` ("read", "write") that failed on `path`.
    pub fn io(action: &'static str, path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |source| Self::Io { action, path: path.to_owned(), source }
    }

    /// What to do about it. Hooks and the MCP server pass this on, as the command line does.
    pub fn next_step(&self) -> Fix {
        Fix::from(match self {
            Self::NoRepository(_) => "run this in a checkout, name one with -C, or run `git init`",
            Self::OutsideRepository(_) => "give a path inside the repository",
            Self::UnsafeLink(_) | Self::LinkedLedger => {
                "replace the link with a real file or folder"
            }
            Self::UnknownRevision(_) => "check the name, or fetch it first with `git fetch`",
            Self::Unreadable(problem) | Self::Incomplete(problem) => {
                return problem.fix.clone().unwrap_or(Fix::Repair);
            }
            Self::Shallow => {
                "run `git fetch --unshallow` (in GitHub Actions, set `fetch-depth: 0`)"
            }
            Self::NoHead => "check out a branch that has a commit; `git reflog` shows a lost one",
            Self::MissingObject(_) => {
                "in a partial clone, run `git fetch --refetch --no-filter`; otherwise `git fsck`"
            }
            Self::Deadline => return Fix::FillCache,
            Self::Limit { .. } => "make it smaller; docs/internals/limits.md lists the limits",
            Self::Locked(_) => "wait for the other forewarn command to end, then try again",
            Self::Overtaken(_) => "run this again, once git or your editor has finished",
            Self::Io { .. } => "check the path, its permissions and the free space, then try again",
            Self::DamagedIndex(_) => "delete it and run `git reset`, which keeps the working files",
            Self::Git(_) => "check the repository with `git status` and `git fsck`",
        })
    }

    /// Whether the history at hand is not enough for an answer.
    pub fn is_cannot_tell(&self) -> bool {
        matches!(
            self,
            Self::Shallow
                | Self::NoHead
                | Self::MissingObject(_)
                | Self::Incomplete(_)
                | Self::Deadline
        )
    }
}
