//! Commits and their authors.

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
    /// Reads one commit.
    pub fn commit(&self, id: ObjectId) -> Result<Commit> {
        let commit = self.raw_commit(id)?;
        Ok(Commit {
            id,
            author: commit.author(),
            authored: commit.authored(),
            committed: commit.committed(),
            subject: commit.text().0.lines().next().unwrap_or_default().to_owned(),
            parents: commit.parents,
        })
    }

    /// Whether `descendant` is `ancestor`, or has it in its history.
    pub fn is_ancestor(&self, ancestor: ObjectId, descendant: ObjectId) -> Result<bool> {
        Ok(self.merge_base(ancestor, descendant)? == Some(ancestor))
    }

    /// For each of `tips`, its newest commit that one of `trunks` has. No commit is read twice.
    pub(crate) fn fork_points(
        &self,
        tips: &[ObjectId],
        trunks: &[ObjectId],
    ) -> Result<Vec<Option<ObjectId>>> {
        let cache = self.gix.commit_graph_if_enabled().map_err(failed)?;
        let mut graph = self.gix.revision_graph(cache.as_ref());
        let trunks: Vec<_> = trunks.iter().map(|trunk| trunk.0).collect();
        let fork_point = |tip: &ObjectId| {
            let bases =
                self.gix.merge_bases_many_with_graph(tip.0, &trunks, &mut graph).map_err(failed)?;
            Ok(bases.first().map(|base| ObjectId(base.detach())))
        };
        tips.iter().map(fork_point).collect()
    }

    /// A best common ancestor.
    pub fn merge_base(&self, one: ObjectId, other: ObjectId) -> Result<Option<ObjectId>> {
        Ok(self.gix.merge_base(one.0, other.0).map_err(failed)?.map(|base| ObjectId(base.detach())))
    }
}
