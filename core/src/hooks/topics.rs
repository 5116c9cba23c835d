//! The things that a notice can hold, and which of them come first.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::breaches::Breach;
use super::context::SessionState;
use super::memory::Key;
use super::related::{MAX_RELATED, RelatedTo};
use crate::advice::{Advice, Force};
use crate::analysis::Related;
use crate::cache::digest;
use crate::staleness::{PathStatus, Reversed, Verdict};
use crate::{Decision, Problem, RepoPath, Source, Status};

pub(super) enum Topic<'a> {
    Unreadable(&'a Problem),
    Breach(&'a Breach),
    Reversal(Reversal<'a>),
    Advice(&'a Advice),
    Governing(&'a Decision, Vec<&'a RepoPath>),
    /// A record that a file cites, or that names it.
    Tied(&'a Related, &'a RelatedTo),
    /// A decision that only shares words with the prompt.
    Related(&'a Decision),
}

/// One chain of decisions, and the files at hand that it reaches.
pub(super) struct Reversal<'a> {
    /// Never empty.
    pub files: Vec<(&'a RepoPath, &'a Reversed)>,
}

impl Reversal<'_> {
    pub fn line(&self) -> &Reversed {
        self.files[0].1
    }
}

impl Topic<'_> {
    pub fn key(&self) -> Key {
        match self {
            Self::Unreadable(problem) => format!("unreadable {:x}", digest(&problem.to_string())),
            Self::Breach(breach) => breach.key.clone(),
            Self::Tied(Related { decision, .. }, _) => {
                format!("{} {}", decision.status, decision_key(decision))
            }
            Self::Reversal(reversal) => reversal_key(reversal.line()),
            Self::Advice(Advice { key: Some(key), .. }) => advice_key(key),
            Self::Advice(advice) => format!("advice {:x}", digest(&advice.text)),
            Self::Governing(decision, _) | Self::Related(decision) => decision_key(decision),
        }
    }

    /// What an agent knows once it has been shown this.
    pub fn keys_told(&self) -> Vec<Key> {
        match self {
            Self::Reversal(reversal) => vec![self.key(), decision_key(&reversal.line().now)],
            Self::Breach(breach) => vec![self.key(), decision_key(&breach.decision)],
            Self::Advice(Advice { key: None, .. }) => Vec::new(),
            _ => vec![self.key()],
        }
    }

    /// The decision in force that it quotes.
    pub fn decision(&self) -> Option<&Decision> {
        match self {
            Self::Breach(breach) => Some(&breach.decision),
            Self::Reversal(reversal) => Some(&reversal.line().now),
            Self::Tied(related, _) => Some(&related.decision),
            Self::Governing(decision, _) | Self::Related(decision) => Some(decision),
            Self::Unreadable(_) | Self::Advice(_) => None,
        }
    }

    /// Whether it is a record in a file of its own, and no news.
    pub fn is_a_document(&self) -> bool {
        let is_one = |decision: &Decision| decision.source.format().text_is_a_title();
        matches!(self, Self::Governing(..) | Self::Tied(..) | Self::Related(_))
            && self.decision().is_some_and(is_one)
    }

    pub fn is_decision(&self) -> bool {
        self.decision().is_some()
    }
}

fn decision_key(decision: &Decision) -> Key {
    format!("{} {}", decision.source.id_space(), decision.id)
}

pub(super) fn advice_key(key: &str) -> Key {
    format!("advice {key}")
}

pub(super) fn reversal_key(line: &Reversed) -> Key {
    format!("reversal {}", decision_key(&line.now))
}

impl SessionState<'_> {
    /// Whether the agent cannot have known of a reversal from its checkout, or was told otherwise.
    pub fn finds_new(&self, line: &Reversed) -> bool {
        line.made.is_some_and(|made| made > self.began)
            || (line.now.source != Source::Private && !line.is_committed_here)
            || self.agent.was_told(&decision_key(&line.was))
    }
}

/// Topics by key, so that each appears once however many files it bears on.
#[derive(Default)]
pub(super) struct Topics<'a>(BTreeMap<Key, (usize, Topic<'a>)>);

impl<'a> Topics<'a> {
    pub fn add(&mut self, topic: Topic<'a>) {
        let order = self.0.len();
        match (self.0.get_mut(&topic.key()), topic) {
            (None, topic) => drop(self.0.insert(topic.key(), (order, topic))),
            (Some((_, Topic::Reversal(known))), Topic::Reversal(more)) => {
                let is_known = known.files.last().map(|last| last.0) == Some(more.files[0].0);
                known.files.extend(more.files.into_iter().filter(|_| !is_known));
            }
            (Some((_, Topic::Governing(_, known))), Topic::Governing(_, more)) => {
                known.extend(more);
            }
            (Some(_), _) => {}
        }
    }

    pub fn add_reversal(&mut self, path: &'a RepoPath, line: &'a Reversed) {
        self.add(Topic::Reversal(Reversal { files: vec![(path, line)] }));
    }

    pub fn add_breaches(&mut self, breaches: &'a [Breach]) {
        for breach in breaches {
            self.add(Topic::Breach(breach));
        }
    }

    pub fn add_advice(&mut self, advice: impl IntoIterator<Item = &'a Advice>) {
        for one in advice {
            self.add(Topic::Advice(one));
        }
    }

    /// A title adds nothing to what the agent has heard in full.
    pub fn add_related(&mut self, related: &'a [RelatedTo], state: &SessionState<'_>) {
        for file in related {
            for one in &file.records {
                let is_in_force = one.decision.status == Status::Active;
                if !(is_in_force && state.agent.was_told(&decision_key(&one.decision))) {
                    self.add(Topic::Tied(one, file));
                }
            }
        }
    }

    /// All that bears on the files. A reversal that they have met and that is not news is left
    /// out: the decision in force says enough.
    pub fn add_path_statuses(
        &mut self,
        path_statuses: &'a [(RepoPath, PathStatus)],
        state: &SessionState<'_>,
    ) {
        for (path, path_status) in path_statuses {
            for problem in &path_status.unreadable {
                self.add(Topic::Unreadable(problem));
            }
            for line in &path_status.reversed {
                // A pattern finds only some of what was built on the old rule.
                if line.verdict != Verdict::Clear
                    || !line.now.patterns.is_empty()
                    || state.finds_new(line)
                {
                    self.add_reversal(path, line);
                }
            }
            for decision in &path_status.governing {
                self.add(Topic::Governing(decision, vec![path]));
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Topic<'a>> {
        self.0.values().map(|(_, topic)| topic)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&Key) -> bool) {
        self.0.retain(|key, _| keep(key));
    }

    /// Forbidden lines and reversals first, then the most specific scope, then the newest. A decision that a
    /// reversal already quotes is dropped.
    pub fn ranked(self) -> Vec<Topic<'a>> {
        let quoted = self.iter().filter_map(|topic| match topic {
            Topic::Breach(breach) => Some(decision_key(&breach.decision)),
            Topic::Reversal(reversal) => Some(decision_key(&reversal.line().now)),
            _ => None,
        });
        let quoted: BTreeSet<_> = quoted.collect();
        let kept = self.0.into_iter().filter(|(key, _)| !quoted.contains(key));
        let mut topics: Vec<_> = kept.map(|(_, entry)| entry).collect();
        topics.sort_by_cached_key(|(order, topic)| {
            let (kind, fit, at) = match topic {
                Topic::Reversal(reversal) => {
                    let (path, line) = reversal.files[0];
                    (
                        u8::from(line.verdict == Verdict::CannotTell),
                        line.now.scope.specificity(path),
                        line.made,
                    )
                }
                Topic::Breach(_) => (0, None, None),
                Topic::Unreadable(_) => (2, None, None),
                Topic::Advice(Advice { force: Force::Govern, .. }) => (u8::MAX, None, None),
                Topic::Advice(_) => (3, None, None),
                Topic::Governing(decision, paths) => {
                    let fits = paths.iter().filter_map(|path| decision.scope.specificity(path));
                    (4, fits.max(), decision.at)
                }
                Topic::Tied(related, _) => (5 + u8::from(!related.is_cited), None, None),
                Topic::Related(_) => (7, None, None),
            };
            (!matches!(topic, Topic::Breach(_)), kind, Reverse((fit, at)), *order)
        });
        let is_tied = |topic: &Topic<'_>| matches!(topic, Topic::Tied(..));
        let in_full = topics.iter().filter(|(_, topic)| !is_tied(topic));
        let in_full: BTreeSet<_> = in_full.flat_map(|(_, topic)| topic.keys_told()).collect();
        let mut room = 0..MAX_RELATED;
        topics.retain(|(_, topic)| match topic {
            Topic::Tied(one, _) => {
                !in_full.contains(&decision_key(&one.decision)) && room.next().is_some()
            }
            _ => true,
        });
        topics.into_iter().map(|(_, topic)| topic).collect()
    }
}
