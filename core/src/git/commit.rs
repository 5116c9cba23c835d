//! Commits and their authors.

use gix::objs::CommitRef;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ObjectId, Repo, failed};
use crate::Result;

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

/// What a walk needs of a commit. Dates are in seconds.
pub(crate) struct CommitFacts<'a> {
    pub tree: ObjectId,
    pub parents: Vec<ObjectId>,
    pub author: Person,
    pub authored: i64,
    pub committed: i64,
    pub message: &'a [u8],
}

/// Tells when two spellings are one person.
pub(crate) struct Mailmap(gix::mailmap::Snapshot);

impl Mailmap {
    pub fn parse(bytes: &[u8]) -> Self {
        Self(gix::mailmap::Snapshot::from_bytes(bytes))
    }

    /// The person's proper address, or their name if they have none.
    pub fn identity(&self, person: &Person) -> String {
        let (name, email) = (person.name.as_str().into(), person.email.as_str().into());
        let proper = self.0.resolve_cow(gix::actor::SignatureRef { name, email, time: "" });
        (if proper.email.is_empty() { proper.name } else { proper.email })
            .to_string()
            .to_lowercase()
    }
}

impl Repo {
    pub(crate) fn with_commit<T>(
        &self,
        id: ObjectId,
        read: impl FnOnce(CommitFacts<'_>) -> T,
    ) -> Result<T> {
        let bytes = self.object(id)?;
        let commit = CommitRef::from_bytes(&bytes, id.0.kind()).map_err(failed)?;
        // Old imports have signatures that git only tolerates.
        let (author, committer) =
            (commit.author().unwrap_or_default(), commit.committer().unwrap_or_default());
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ok(read(CommitFacts {
            tree: ObjectId(commit.tree()),
            parents: commit.parents().map(ObjectId).collect(),
            author: Person { name: text(author.name), email: text(author.email) },
            authored: author.seconds(),
            committed: committer.seconds(),
            message: commit.message,
        }))
    }

    /// Reads one commit.
    pub fn commit(&self, id: ObjectId) -> Result<Commit> {
        let time = |seconds| Timestamp::from_second(seconds).unwrap_or_default();
        self.with_commit(id, |facts| Commit {
            id,
            parents: facts.parents,
            author: facts.author.name,
            authored: time(facts.authored),
            committed: time(facts.committed),
            subject: String::from_utf8_lossy(facts.message)
                .lines()
                .next()
                .unwrap_or_default()
                .to_owned(),
        })
    }

    /// A best common ancestor.
    pub fn merge_base(&self, one: ObjectId, other: ObjectId) -> Result<Option<ObjectId>> {
        Ok(self.gix.merge_base(one.0, other.0).map_err(failed)?.map(|base| ObjectId(base.detach())))
    }
}
