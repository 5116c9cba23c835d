//! What is done with commit trailers beyond reading them: composing a message, and the gate.

mod draft;
mod gate;

pub use crate::trailers::{Commitment, Event, Key, Kind, Outcome, Trail};
pub use draft::Draft;
pub use gate::{Finding, FindingKind};

use std::collections::HashSet;

use jiff::Timestamp;

use crate::cache::digest;
use crate::git::ObjectId;
use crate::trailers::history::History;
use crate::trailers::{self, Tip};
use crate::{Checkout, DecisionSet, ProblemKind, Result, Source};

/// The trail, with what only a walk over every commit can add.
#[derive(Clone, Debug)]
pub struct Activity {
    /// Its events include the commits that honor a record.
    pub trail: Trail,
    /// The author date of every commit, sorted.
    pub commit_dates: Vec<Timestamp>,
}

impl Checkout {
    /// The records in the commit trailers here and on the default branch.
    pub fn trail(&self) -> Result<Trail> {
        self.trail_behind(&self.joined_tips())
    }

    /// The records in the commit trailers behind `commit` alone, as they state themselves.
    pub fn trail_at(&self, commit: Option<ObjectId>) -> Result<Trail> {
        trailers::trail(self.repo(), self.cache(), commit.map(|tip| (tip, None)).as_slice())
    }

    /// As [`trail`](Self::trail), with the commits that honor a record and the date of every commit.
    pub fn trail_activity(&self) -> Result<Activity> {
        let (mut trail, decision_set) = (self.trail()?, self.readable_decision_set()?);
        let tips: Vec<_> = self.joined_tips().into_iter().map(|(tip, _)| tip).collect();
        let (mut commit_dates, honoring) =
            History::new(self.repo(), self.cache()).activity(&tips)?;
        commit_dates.sort_unstable();
        let ids: HashSet<_> = shared_ids(decision_set).collect();
        let is_whole = !self.repo().is_shallow();
        for entry in &honoring {
            for slug in entry.message.slugs(Key::Honors) {
                match trail.get_mut(slug) {
                    Some(honored) => honored.events.push(Event::new(entry, Key::Honors, slug)),
                    None if is_whole && !ids.contains(slug) => {
                        trail.problems.extend(entry.dangling(Key::Honors, slug));
                    }
                    None => {}
                }
            }
        }
        for commitment in &mut trail.commitments {
            commitment.events.sort_by_key(|event| event.at);
        }
        Ok(Activity { trail, commit_dates })
    }

    /// Changes whenever a commit or a record does, in any worktree or source.
    pub fn trail_stamp(&self) -> Result<u128> {
        self.readable_decision_set()?;
        let heads: Vec<_> = self.repo().worktrees()?.into_iter().map(|one| one.head).collect();
        Ok(digest(&(self.joined_tips(), heads, self.decision_set_key())))
    }

    fn trail_behind(&self, tips: &[Tip]) -> Result<Trail> {
        let mut trail = trailers::trail(self.repo(), self.cache(), tips)?;
        let decision_set = self.readable_decision_set()?;
        // The decision set knows the scopes that the settings give, and which brackets name real paths.
        for Commitment { decision, commit, .. } in &mut trail.commitments {
            let joined = decision_set.get(Source::Trailers, &decision.id);
            if let Some(joined) = joined.filter(|one| one.commits.contains(&commit.to_string())) {
                decision.scope = joined.scope.clone();
            }
        }
        let forks = decision_set.problems.iter().filter(|problem| {
            problem.source == Source::Trailers && problem.kind == ProblemKind::Fork
        });
        let forks: Vec<_> = forks.filter(|one| !trail.problems.contains(one)).cloned().collect();
        trail.problems.extend(forks);
        Ok(trail)
    }
}

/// The ids that `Honors:` may name, from every source that others can read.
fn shared_ids(decision_set: &DecisionSet) -> impl Iterator<Item = &str> {
    let shared =
        decision_set.decisions.iter().filter(|decision| decision.source != Source::Private);
    shared.map(|decision| decision.id.as_str())
}
