//! The only code that names gix or starts the git program.

mod commit;
mod default_branch;
mod diff;
pub(crate) mod fetch;
mod id;
mod index;
mod jj;
pub(crate) mod log;
pub(crate) mod messages;
mod moves;
mod objects;
mod packs;
mod parallel;
mod process;
mod program;
mod raw_commit;
mod recent;
mod reflog;
mod refs;
mod repo;
mod requests;
mod search;
mod spelling;
mod tree;

pub(crate) use commit::Mailmap;
pub use commit::{Commit, Person};
pub use default_branch::DefaultBranch;
pub use id::ObjectId;
pub(crate) use messages::IdMap;
pub(crate) use raw_commit::RawCommit;
pub(crate) use reflog::{Logged, Origin, Reflogs, RefsStamp};
pub use refs::Worktree;
pub use repo::{Repo, work_tree_of};
pub(crate) use requests::{Request, WantedRequest};
pub(crate) use search::{ChangedBlob, is_binary};
pub(crate) use tree::TreeEntry;

use crate::Error;

/// Wraps a failure of gix, with its causes.
fn failed(error: impl std::error::Error) -> Error {
    let causes = std::iter::successors(error.source(), |cause| cause.source());
    Error::Git(causes.fold(error.to_string(), |all, cause| format!("{all}: {cause}")))
}
