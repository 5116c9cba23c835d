//! Which records a checkout answers from.

use crate::git::ObjectId;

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
