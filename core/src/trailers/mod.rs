//! Decisions in commit trailers.

pub(crate) mod bar;
mod commitment;
pub(crate) mod entry;
pub(crate) mod history;
pub(crate) mod message;
mod status;
mod vocabulary;

pub use commitment::{Commitment, Event};
pub use message::honors;
pub use status::Trail;
pub use vocabulary::{Key, Kind, Outcome};

use std::collections::HashMap;

use self::history::History;
use crate::cache::Cache;
use crate::format::{Format, Search, SourceFile};
use crate::git::{ObjectId, Repo};
use crate::{
    Decision, Error, Location, Problem, ProblemKind, Records, RepoPath, Result, Source, Status,
};

/// How trailers behave as records. They are in commits and not in files, and so are read apart.
pub(crate) struct Trailers;

impl Format for Trailers {
    fn name(&self) -> &'static str {
        Source::Trailers.name()
    }

    fn description(&self) -> &'static str {
        "Commit trailers."
    }

    fn find(&self, _search: &Search<'_>) -> Result<Vec<RepoPath>> {
        Ok(Vec::new())
    }

    fn parse(&self, _files: &[SourceFile]) -> Records {
        Records::default()
    }

    fn has_exact_dates(&self) -> bool {
        true
    }
}

/// A commit to read behind, and the branch that it stands for if that is not this checkout.
pub(crate) type Tip = (ObjectId, Option<String>);

/// A digest that changes whenever the records behind `tip` do, and is cheaper than reading them.
pub(crate) fn fingerprint(repo: &Repo, cache: &Cache, tip: ObjectId) -> Result<u128> {
    History::new(repo, cache).fingerprint(tip)
}

/// Whether `problem` is a fault in a commit message, which nobody can correct once it is pushed.
pub fn is_permanent(problem: &Problem) -> bool {
    use ProblemKind::{Cycle, Dangling, Duplicate, Malformed};
    let is_in_commit = |place: &Location| place.file.bytes().all(|byte| byte.is_ascii_hexdigit());
    problem.source == Source::Trailers
        && matches!(problem.kind, Cycle | Dangling | Duplicate | Malformed)
        && problem.location.as_ref().is_some_and(is_in_commit)
}

/// The records behind all of `tips`, read as one history so that references cross between them.
pub(crate) fn read_joined(repo: &Repo, cache: &Cache, tips: &[Tip]) -> Result<Records> {
    let Trail { commitments, goals, mut problems, .. } = trail(repo, cache, tips)?;
    if commitments.is_empty() && goals.is_empty() {
        // A history that opens no record uses keys such as `Resolves` in a sense of its own.
        problems.clear();
    }
    if repo.is_shallow() {
        let problem =
            Problem::new(Source::Trailers, ProblemKind::Incomplete, Error::Shallow.to_string());
        problems.push(problem.fix("run `git fetch --unshallow` to read the older commit trailers"));
    }
    let decisions = commitments.into_iter().map(as_stated).collect();
    Ok(Records { decisions, validations: Vec::new(), goals, problems })
}

pub(crate) fn trail(repo: &Repo, cache: &Cache, tips: &[Tip]) -> Result<Trail> {
    let history = History::new(repo, cache);
    let (mut entries, mut origins) = (Vec::new(), HashMap::new());
    for (position, (tip, origin)) in tips.iter().enumerate() {
        if tips[..position].iter().any(|(earlier, _)| earlier == tip) {
            continue;
        }
        for entry in history.entries(*tip)? {
            origins.entry(entry.commit).or_insert_with(|| {
                entries.push(entry);
                origin
            });
        }
    }
    history::put_in_order(&mut entries);
    let mut trail = Trail::of(&entries);
    for commitment in &mut trail.commitments {
        trail.problems.extend(commitment.find_contradiction(repo)?);
    }
    if origins.values().any(|origin| origin.is_some()) {
        for Commitment { decision, .. } in &mut trail.commitments {
            let commits = decision.commits.iter().filter_map(|commit| ObjectId::parse(commit));
            decision.origin = commits.map(|commit| origins[&commit]).min().and_then(Clone::clone);
        }
    }
    if repo.is_shallow() {
        // The record that a reference names may lie past the edge.
        trail.problems.retain(|problem| problem.kind != ProblemKind::Dangling);
    }
    Ok(trail)
}

/// The decision as the join expects it, which derives supersession for every source alike.
fn as_stated(commitment: Commitment) -> Decision {
    let details = commitment.details().map(|(name, value)| (name.to_owned(), value)).collect();
    let status = match commitment.decision.status {
        Status::Superseded => Status::Active,
        status => status,
    };
    Decision { details, status, superseded_by: Vec::new(), ..commitment.decision }
}

/// The records of a straight history with these messages, oldest first.
pub fn records_of(messages: &[&str]) -> Records {
    let entry = |(text, rank): (&&str, i64)| {
        Some(entry::TrailerCommit {
            commit: ObjectId::parse(&format!("{rank:040x}"))?,
            rank,
            at: jiff::Timestamp::UNIX_EPOCH,
            by: String::new(),
            message: message::Message::parse(text),
            shortfall: None,
            is_garbled: false,
        })
    };
    let entries: Vec<_> = messages.iter().zip(1..).filter_map(entry).collect();
    let Trail { commitments, goals, problems, .. } = Trail::of(&entries);
    let decisions = commitments.into_iter().map(as_stated).collect();
    Records { decisions, goals, problems, ..Records::default() }
}
