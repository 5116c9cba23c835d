//! Reading a commit object. Unlike gix's own parser, this survives the malformed signatures that
//! old histories hold.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use gix::actor::SignatureRef;
use gix::bstr::ByteSlice;
use jiff::Timestamp;

use super::{ObjectId, Person, Repo, failed};
use crate::Result;

/// A commit that is parsed no further than it is asked.
pub(crate) struct RawCommit {
    pub id: ObjectId,
    /// Empty at the edge of a shallow clone.
    pub parents: Vec<ObjectId>,
    bytes: Vec<u8>,
    headers_end: usize,
}

impl Repo {
    pub(crate) fn raw_commit(&self, id: ObjectId) -> Result<RawCommit> {
        Ok(RawCommit::new(id, self.object(id)?, self.shallow_commits()))
    }
}

impl RawCommit {
    pub(super) fn new(id: ObjectId, bytes: Vec<u8>, shallow_commits: &[ObjectId]) -> Self {
        let mut parents = Vec::new();
        if shallow_commits.binary_search(&id).is_err() {
            let lines = bytes.lines().skip(1).map_while(|line| line.strip_prefix(b"parent "));
            parents.extend(lines.flat_map(gix::ObjectId::from_hex).map(ObjectId));
        }
        let headers_end = bytes.find(b"\n\n").unwrap_or(bytes.len());
        Self { id, parents, bytes, headers_end }
    }

    pub fn tree(&self) -> Result<ObjectId> {
        let hex = self.header("tree ").unwrap_or_default();
        gix::ObjectId::from_hex(hex).map(ObjectId).map_err(failed)
    }

    pub fn message(&self) -> &[u8] {
        self.bytes[self.headers_end..].trim_ascii_start()
    }

    /// The message in the encoding that the commit declares, and whether any bytes made no sense.
    pub fn text(&self) -> (Cow<'_, str>, bool) {
        self.decode(self.message())
    }

    pub fn author(&self) -> String {
        self.person().name
    }

    pub fn person(&self) -> Person {
        let author = self.signature("author ");
        let text = |bytes| self.decode(bytes).0.trim().to_owned();
        Person { name: text(author.name), email: text(author.email) }
    }

    /// Whether someone other than its author made it, as a forge does at the merge button.
    pub fn is_committed_by_another(&self) -> bool {
        !self.signature("author ").email.eq_ignore_ascii_case(self.signature("committer ").email)
    }

    pub fn authored(&self) -> Timestamp {
        self.date("author ")
    }

    pub fn committed(&self) -> Timestamp {
        self.date("committer ")
    }

    fn date(&self, role: &str) -> Timestamp {
        Timestamp::from_second(self.signature(role).seconds()).unwrap_or_default()
    }

    fn signature(&self, role: &str) -> SignatureRef<'_> {
        self.header(role).and_then(|line| SignatureRef::from_bytes(line).ok()).unwrap_or_default()
    }

    fn header(&self, name: &str) -> Option<&[u8]> {
        self.bytes[..self.headers_end].lines().find_map(|line| line.strip_prefix(name.as_bytes()))
    }

    fn decode<'a>(&self, bytes: &'a [u8]) -> (Cow<'a, str>, bool) {
        let declared = self.header("encoding ").and_then(Encoding::for_label);
        let (text, _, is_garbled) = declared.unwrap_or(UTF_8).decode(bytes);
        (text, is_garbled)
    }
}
