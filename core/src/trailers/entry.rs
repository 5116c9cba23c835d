//! One commit that bears on the records.

use std::borrow::Cow;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::message::{self, Message, is_slug};
use super::{Key, Outcome, bar};
use crate::git::{ObjectId, RawCommit, Repo};
use crate::{Problem, ProblemKind, Result, Scope, Source};

/// All that is known of one commit. It depends on that commit and its ancestors alone.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TrailerCommit {
    pub commit: ObjectId,
    /// Sorts after every ancestor, and otherwise by author date.
    pub rank: i64,
    pub at: Timestamp,
    pub by: String,
    pub message: Message,
    /// Why the record that it opens is only a note.
    pub shortfall: Option<String>,
    pub is_garbled: bool,
}

impl TrailerCommit {
    /// The commit's message, not yet ranked or held to the bar.
    pub fn unjudged(commit: &RawCommit) -> Self {
        let (text, is_garbled) = commit.text();
        Self {
            commit: commit.id,
            rank: 0,
            at: commit.authored(),
            by: commit.author(),
            message: Message::parse(&text),
            shortfall: None,
            is_garbled,
        }
    }

    /// The unjudged entry, if the commit bears on the records or reverts anything.
    pub fn bearing(commit: &RawCommit) -> Option<Self> {
        let is_revert = commit.reverted().next().is_some();
        let entry = (is_revert || message::mentions(commit.message(), |_| true))
            .then(|| Self::unjudged(commit))?;
        (is_revert || entry.says_anything()).then_some(entry)
    }

    fn says_anything(&self) -> bool {
        self.message.bears_on_records() || self.has_lost_text()
    }

    fn has_lost_text(&self) -> bool {
        self.is_garbled && !self.message.trailers.is_empty()
    }

    /// The same, held to the bar.
    pub fn of(repo: &Repo, commit: &RawCommit) -> Result<Option<Self>> {
        let Some(mut entry) = Self::bearing(commit) else { return Ok(None) };
        for id in commit.reverted() {
            if repo.has_object(id)
                && repo.raw_commit(id).is_ok_and(|reverted| Self::bearing(&reverted).is_some())
                && repo.is_ancestor(id, commit.id)?
            {
                entry.message.reverts.push(id);
            }
        }
        let changed = || repo.changed(commit.parents.first().copied(), commit.id);
        entry.shortfall = bar::shortfall(repo, &entry.message, &commit.parents, changed)?;
        for (part, shortfall) in &mut entry.message.squashed {
            *shortfall = bar::shortfall(repo, part, &commit.parents, changed)?;
        }
        Ok(Some(entry).filter(|entry| entry.says_anything() || !entry.message.reverts.is_empty()))
    }

    /// The commits that were squashed into it, and then itself.
    pub fn parts(&self) -> impl Iterator<Item = Cow<'_, Self>> {
        let squashed = self.message.squashed.iter().cloned().map(|(message, shortfall)| {
            let (commit, rank, at, by) = (self.commit, self.rank, self.at, self.by.clone());
            Cow::Owned(Self { commit, rank, at, by, message, shortfall, is_garbled: false })
        });
        squashed.chain([Cow::Borrowed(self)])
    }

    pub fn problem(&self, kind: ProblemKind, message: impl Into<String>) -> Problem {
        Problem::new(Source::Trailers, kind, message).at(self.commit.short(), None)
    }

    /// What is wrong with the message, whatever the other commits say.
    pub fn faults(&self) -> Vec<Problem> {
        let message = &self.message;
        let mut faults = Vec::new();
        let mut fault = |cause: String, fix: &str| {
            faults.push(self.problem(ProblemKind::Malformed, cause).fix(fix));
        };
        if self.has_lost_text() {
            let fix = "write messages in UTF-8, or name their encoding in i18n.commitEncoding";
            fault("the message is not UTF-8, so some of its text is lost".into(), fix);
        }
        for (position, (key, slug)) in message.openers().enumerate() {
            if position > 0 {
                let cause =
                    format!("`{key}: {slug}` opens nothing, since a commit opens one record");
                fault(cause, "open it in a commit of its own");
            } else if !is_slug(slug) {
                let cause = format!("`{key}: {slug}` opens nothing, since a slug is one word");
                fault(cause, "give it a name such as integer-cents");
            }
        }
        for (key, slug) in message.buried.iter().filter(|(key, _)| key.opens()) {
            let cause =
                format!("`{key}: {slug}` opens nothing, since it is not among the trailers");
            fault(cause, "put it, unindented, in the last paragraph of a message");
        }
        for entry in message.paths(Key::Scope).filter(|_| message.opener().is_some()) {
            if let Some(why) = Scope::fault_in(entry) {
                fault(format!("the scope `{entry}` is left out: {why}"), "correct the glob");
            }
        }
        let outcomes = format!("use one of {}", Outcome::NAMES.join(", "));
        for outcome in message.values(Key::Outcome) {
            if !message.has(Key::Resolves) {
                let cause = format!("`Outcome: {outcome}` has no Resolves to go with");
                fault(cause, "add `Resolves: SLUG`");
            } else if Outcome::named(outcome).is_none() {
                fault(format!("`Outcome: {outcome}` is no known outcome"), &outcomes);
            }
        }
        faults
    }

    /// The fault of closing `slug` with no verdict, if this commit does.
    pub fn missing_outcome(&self, slug: &str) -> Option<Problem> {
        (!self.message.has(Key::Outcome)).then(|| {
            self.problem(ProblemKind::Malformed, format!("`Resolves: {slug}` has no Outcome"))
                .fix(format!("add `Outcome:` with one of {}", Outcome::NAMES.join(", ")))
        })
    }
}
