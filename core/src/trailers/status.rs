//! From entries to records: which slug means what, and what still binds.

use std::collections::{HashMap, HashSet};

use super::Key;
use super::commitment::{Commitment, Event};
use super::entry::TrailerCommit;
use super::message::is_tracker_link;
use crate::{DecisionId, Fix, Goal, Problem, ProblemKind, Source, Status};

/// Everything that the trailers of a history record.
#[derive(Clone, Debug, Default)]
pub struct Trail {
    /// In ancestry order.
    pub commitments: Vec<Commitment>,
    /// Oldest first.
    pub goals: Vec<Goal>,
    /// What is wrong in any message.
    pub problems: Vec<Problem>,
    places: HashMap<String, usize>,
}

impl Trail {
    /// `entries` are in ancestry order.
    pub(crate) fn of(entries: &[TrailerCommit]) -> Self {
        let mut trail = Self::default();
        let parts: Vec<_> = entries.iter().flat_map(TrailerCommit::parts).collect();
        let parts: Vec<_> = parts.iter().map(AsRef::as_ref).collect();
        trail.open_records(&parts);
        let mut premature = Vec::new();
        for entry in parts {
            trail.problems.extend(entry.faults());
            trail.set_goal(entry);
            let place = entry.message.opener().and_then(|(_, slug)| trail.places.get(slug));
            let opened = place.copied().filter(|at| trail.commitments[*at].commit == entry.commit);
            for relation in [Key::Challenges, Key::Supersedes, Key::Resolves] {
                for slug in entry.message.slugs(relation) {
                    let is_younger = opened.is_some() && trail.places.get(slug) > opened.as_ref();
                    if relation == Key::Supersedes && is_younger {
                        premature.push((entry, opened, slug));
                    } else {
                        trail.relate(entry, opened, relation, slug);
                    }
                }
            }
        }
        // These go last, so that a ring is broken in favour of its newest record.
        for (entry, opened, slug) in premature {
            trail.relate(entry, opened, Key::Supersedes, slug);
        }
        trail.commitments.iter_mut().for_each(settle);
        trail.report_reverts(entries);
        trail
    }

    /// A revert leaves the opener in the history, so its record goes on governing.
    fn report_reverts(&mut self, entries: &[TrailerCommit]) {
        let mut reverters = HashMap::new();
        for entry in entries.iter().rev() {
            if !reverters.contains_key(&entry.commit) {
                reverters.extend(entry.message.reverts.iter().map(|id| (*id, entry)));
            }
        }
        for record in self.commitments.iter().filter(|record| record.is_active()) {
            let (slug, is_reopened) = (record.slug(), record.decision.commits.len() > 1);
            if let Some(entry) = reverters.get(&record.commit).filter(|_| !is_reopened) {
                let cause =
                    format!("it reverts the commit that opened {slug}, which is still in force");
                let fix = format!("end it in a commit with `Resolves: {slug}` and an `Outcome`");
                self.problems.push(entry.problem(ProblemKind::Dangling, cause).fix(fix));
            }
        }
    }

    /// The record with that slug.
    pub fn get(&self, slug: &str) -> Option<&Commitment> {
        self.places.get(slug).map(|&place| &self.commitments[place])
    }

    pub(crate) fn get_mut(&mut self, slug: &str) -> Option<&mut Commitment> {
        self.places.get(slug).map(|&place| &mut self.commitments[place])
    }

    /// The records in force.
    pub fn active(&self) -> impl Iterator<Item = &Commitment> {
        self.commitments.iter().filter(|commitment| commitment.is_active())
    }

    fn open_records(&mut self, entries: &[&TrailerCommit]) {
        let openers: Vec<(&TrailerCommit, &str)> =
            entries.iter().filter_map(|entry| Some((*entry, entry.message.opener()?.1))).collect();
        // The oldest opener stands. A note never bound, so a second try may take over its slug.
        let mut standing: HashMap<&str, &TrailerCommit> = HashMap::new();
        for &(entry, slug) in &openers {
            let holder = standing.entry(slug).or_insert(entry);
            if holder.shortfall.is_some() && entry.shortfall.is_none() {
                *holder = entry;
            }
        }
        let (firsts, repeats): (Vec<_>, Vec<_>) =
            openers.into_iter().partition(|(entry, slug)| std::ptr::eq(standing[slug], *entry));
        for (entry, slug) in firsts {
            self.places.insert(slug.to_owned(), self.commitments.len());
            self.commitments.push(Commitment::opened_by(entry, slug));
        }
        for (entry, slug) in repeats {
            let holder = standing[slug];
            if entry.message.trailers == holder.message.trailers {
                let decision = &mut self.commitments[self.places[slug]].decision;
                decision.commits.push(entry.commit.to_string());
            } else if entry.shortfall.is_none() || entry.rank > holder.rank {
                self.problems.push(entry.duplicate_of(&self.commitments[self.places[slug]]));
            }
        }
    }

    fn set_goal(&mut self, entry: &TrailerCommit) {
        let Some(text) = entry.message.prose(Key::Goal) else { return };
        if let Some(earlier) = self.goals.last_mut() {
            earlier.status = Status::Superseded;
        }
        self.goals.push(Goal {
            id: DecisionId::new(entry.commit.short()),
            text,
            status: Status::Active,
            source: Source::Trailers,
            at: Some(entry.at),
            by: Some(entry.by.clone()),
        });
    }

    fn relate(&mut self, entry: &TrailerCommit, opened: Option<usize>, relation: Key, slug: &str) {
        let Some(&target) = self.places.get(slug) else {
            self.problems.extend(entry.dangling(relation, slug));
            return;
        };
        if relation == Key::Resolves {
            self.problems.extend(entry.missing_outcome(slug));
        }
        // A failed attempt to replace a record must leave it governing.
        if relation == Key::Supersedes && entry.message.openers().next().is_some() {
            let binding = opened.filter(|_| entry.shortfall.is_none());
            if !binding.is_some_and(|successor| self.supersede(entry, successor, target)) {
                return;
            }
        }
        self.commitments[target].events.push(Event::new(entry, relation, slug));
    }

    /// Returns whether the link was made.
    fn supersede(&mut self, entry: &TrailerCommit, successor: usize, target: usize) -> bool {
        let id = |place: usize| self.commitments[place].decision.id.clone();
        let (new, old) = (id(successor), id(target));
        if self.commitments[successor].decision.supersedes.contains(&old) {
            return false;
        }
        if self.descends_from(successor, target) {
            let cause = format!("`Supersedes: {old}` is ignored, since it leads back to {new}");
            let fix = "open a new record that supersedes the one that should end";
            self.problems.push(entry.problem(ProblemKind::Cycle, cause).fix(fix));
            return false;
        }
        self.commitments[successor].decision.supersedes.push(old);
        self.commitments[target].decision.superseded_by.push(new);
        true
    }

    /// Whether `last` is `first`, or has replaced it directly or in turn.
    fn descends_from(&self, first: usize, last: usize) -> bool {
        let (mut waiting, mut seen) = (vec![first], HashSet::new());
        while let Some(place) = waiting.pop() {
            if place == last {
                return true;
            }
            let successors = &self.commitments[place].decision.superseded_by;
            let places = successors.iter().map(|id| self.places[id.as_str()]);
            waiting.extend(places.filter(|&next| seen.insert(next)));
        }
        false
    }
}

fn settle(commitment: &mut Commitment) {
    let has_ended = commitment.events.iter().any(Event::ends_it);
    let decision = &mut commitment.decision;
    decision.status = match decision.status {
        Status::Note => Status::Note,
        _ if !decision.superseded_by.is_empty() => Status::Superseded,
        _ if has_ended => Status::Retired,
        _ => Status::Active,
    };
    commitment.verdict = commitment.events.iter().rfind(|event| event.outcome.is_some()).cloned();
    commitment.outcome = commitment.verdict.as_ref().and_then(|verdict| verdict.outcome);
    commitment.contested = commitment.is_active()
        && commitment.events.iter().any(|event| event.relation == Key::Challenges);
}

impl TrailerCommit {
    /// The fault of naming a record that does not exist, unless `slug` belongs to another
    /// convention, as in `Resolves: #12` or `Resolves: SHOP-12`.
    pub fn dangling(&self, relation: Key, slug: &str) -> Option<Problem> {
        let is_ticket = !slug.contains(char::is_lowercase) && slug.contains(char::is_numeric);
        let is_foreign = is_tracker_link(slug) || (is_ticket && !self.message.has(Key::Outcome));
        (!is_foreign).then(|| {
            self.problem(ProblemKind::Dangling, format!("`{relation}: {slug}` names no record"))
                .fix(Fix::CorrectSlug)
        })
    }

    /// The fault of opening a slug that `holder` has.
    pub fn duplicate_of(&self, holder: &Commitment) -> Problem {
        let (slug, commit) = (holder.slug(), holder.commit.short());
        self.problem(ProblemKind::Duplicate, format!("{slug} was already opened by {commit}"))
            .fix(format!("to replace it, open a new slug with `Supersedes: {slug}`"))
    }
}
