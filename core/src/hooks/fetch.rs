//! Bringing teammates' decisions to a checkout that has not pulled.

use jiff::Timestamp;

use super::context::HookContext;
use super::places::TouchedCheckout;
use super::wording::missing_records;
use super::{Response, ToolCall};
use crate::advice::{Advice, Force};
use crate::cache::digest;
use crate::git::fetch::{self, FetchOutcome, Fetcher, LastFetch, Need};
use crate::staleness::PathStatus;
use crate::{Checkout, Problem, ProblemKind, RepoPath, Result, Source};

/// A view of the team's decisions that could not be refreshed.
pub struct OutdatedView {
    /// git's error, unless the remote is only slow.
    pub failure: Option<String>,
    /// Nothing that was pushed before this is missing.
    pub known_until: Option<Timestamp>,
}

impl HookContext<'_> {
    /// Runs `step` on the checkout as it is after waiting for a fetch, as far as `need` allows.
    pub(super) fn refreshed<T>(
        &self,
        need: Need,
        step: impl FnOnce(&HookContext<'_>) -> Result<T>,
    ) -> Result<T> {
        // A fetch may also have ended since this checkout was opened.
        if !self.budget.wait_once(|| self.checkout.refresh(need)) && need != Need::Write {
            return step(self);
        }
        let fetched = self.or_noted(self.checkout.reopen());
        step(&HookContext::new(self.event, fetched.as_ref().unwrap_or(self.checkout), self.budget))
    }

    /// Only a write to a governed file waits, and only if the view is older than the interval or
    /// lacks some records.
    pub(super) fn before_with_a_fresh_view(
        &self,
        call: &ToolCall,
        place: &TouchedCheckout,
    ) -> Result<Response> {
        let is_fresh = |one: &Fetcher<'_>| {
            one.last().is_some_and(|last| last.is_fresh())
                && (self.checkout.missing_records().is_empty() || !one.is_partial())
        };
        if !place.writes.is_empty() && self.checkout.fetchers().iter().all(is_fresh) {
            return self.before(call, place, Vec::from_iter(self.hold_for_missing_records(place)?));
        }
        self.checkout.fetch_in_background();
        let writes = self.with_files_of_folders(&place.writes);
        if writes.is_empty() || !self.may_be_governed(&writes)? {
            return self.before(call, place, Vec::new());
        }
        self.refreshed(Need::Write, |context| {
            let warning = context.checkout.outdated_view().map(|view| {
                // A slow remote would otherwise be mentioned after each of its fetches.
                let hour = view.known_until.map_or(0, |at| at.as_second() / 3600);
                let key = Some(format!("outdated view {hour}"));
                Advice { key, text: view.warning(self.now), force: Force::Inform }
            });
            let hold = context.hold_for_missing_records(place)?;
            context.before(call, place, hold.into_iter().chain(warning).collect())
        })
    }

    /// They may hold a reversal.
    fn hold_for_missing_records(&self, place: &TouchedCheckout) -> Result<Option<Advice>> {
        let Some(&problem) = self.checkout.missing_records().first() else { return Ok(None) };
        Ok(self.may_be_governed(&self.with_files_of_folders(&place.writes))?.then(|| Advice {
            key: Some(format!("missing records {:x}", digest(&problem.message))),
            text: missing_records(problem),
            force: Force::Hold,
        }))
    }

    /// Without this checkout's own ledger, any file may be.
    fn may_be_governed(&self, paths: &[RepoPath]) -> Result<bool> {
        let is_governed = |one: &PathStatus| !(one.governing.is_empty() && one.reversed.is_empty());
        let has_rules = |source: Source| source.format().has_rules_for(self.checkout, paths);
        let is_own = |problem: &&Problem| problem.origin.is_none() && problem.source.is_ledger();
        Ok(self.path_statuses(paths)?.iter().any(|(_, one)| is_governed(one))
            || self.checkout.sources().any(has_rules)
            || self.checkout.missing_records().iter().any(is_own))
    }
}

impl Checkout {
    /// Starts a detached fetch if one is due: every 30 seconds, or less often from a remote that
    /// fails or is slow.
    pub fn fetch_in_background(&self) {
        self.refresh(Need::Background);
    }

    /// Fetches now and waits at most five seconds; [`reopen`](Self::reopen) to see the result.
    /// `None` if fetching is turned off, there is no remote, or the repository is read-only.
    pub fn fetch_and_wait(&self) -> Option<FetchOutcome> {
        self.refresh(Need::Command).then(|| self.last_fetch())?.map(|fetch| fetch.outcome)
    }

    /// The newest fetch, if there has been one. Of two remotes, the one that fared worse.
    pub fn last_fetch(&self) -> Option<LastFetch> {
        let followed = self.fetchers().into_iter().filter(|one| one.target.is_followed);
        let fetches = followed.filter_map(|one| one.last()?.summary());
        fetches.min_by_key(|fetch| fetch.outcome == FetchOutcome::Done)
    }

    /// Returns whether it waited, so that there may be something new to read.
    fn refresh(&self, need: Need) -> bool {
        let seeks = matches!(need, Need::Write | Need::TurnEnd);
        let missing = if seeks { self.missing_records() } else { Vec::new() };
        let mut fetchers = self.fetchers();
        // The push guard needs a merge base, as does telling whether a fork is merely behind.
        let needs_no_history = need != Need::Command
            && fetchers.len() == 1
            && !self.settings().sources.contains(&Source::Trailers);
        for fetcher in &mut fetchers {
            (fetcher.missing, fetcher.needs_no_history) = (&missing, needs_no_history);
        }
        fetch::refresh(&fetchers, need)
    }

    /// The files of records that cannot be read just now, as when a partial clone lacks them.
    fn missing_records(&self) -> Vec<&Problem> {
        // A decision set that has a key is whole, so a warm hook need not load it.
        let set = self.decision_set_key().is_none().then(|| self.readable_decision_set().ok());
        let problems = set.flatten().into_iter().flat_map(|set| &set.problems);
        let is_missing = |problem: &&Problem| {
            problem.kind == ProblemKind::Incomplete && problem.source != Source::Trailers
        };
        problems.filter(is_missing).collect()
    }

    /// Says so if the last fetch failed, or if none has succeeded within the interval.
    pub fn outdated_view(&self) -> Option<OutdatedView> {
        self.fetchers().iter().filter(|one| one.target.is_followed).find_map(|fetcher| {
            let last = fetcher.last().filter(|last| {
                matches!(last.outcome, FetchOutcome::Failed(_)) || !last.is_fresh()
            })?;
            let tips = fetcher.target.tips.into_iter().flatten();
            let newest =
                tips.flat_map(|tip| self.repo().commit(tip)).map(|one| one.committed).max();
            let known_until = last.refreshed.and_then(|at| at.try_into().ok()).max(newest);
            let failure = match last.outcome {
                FetchOutcome::Failed(cause) => Some(cause),
                FetchOutcome::Running | FetchOutcome::Done => None,
            };
            // Before the first push, the remote has nothing that could be missing.
            let is_empty = newest.is_none()
                && failure.as_ref().is_some_and(|cause| cause.contains("find remote ref"));
            (!is_empty).then_some(OutdatedView { failure, known_until })
        })
    }

    fn fetchers(&self) -> Vec<Fetcher<'_>> {
        let repo = self.repo();
        if !repo.may_fetch() {
            return Vec::new();
        }
        let targets = repo.fetch_targets(self.default_branch(), self.settings().remote.as_deref());
        targets.into_iter().map(|one| Fetcher::new(repo, one, &self.state_folder())).collect()
    }
}
