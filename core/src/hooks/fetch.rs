//! Bringing teammates' decisions to a checkout that has not pulled.

use jiff::Timestamp;

use super::context::HookContext;
use super::places::TouchedCheckout;
use super::{Response, ToolCall};
use crate::advice::{Advice, Force};
use crate::git::fetch::{self, FetchOutcome, Fetcher, LastFetch, Need};
use crate::staleness::PathStatus;
use crate::{Checkout, Result, Source};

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

    /// Only a write to a governed file waits, and only if the view is older than the interval.
    pub(super) fn before_with_a_fresh_view(
        &self,
        call: &ToolCall,
        place: &TouchedCheckout,
    ) -> Result<Response> {
        let is_fresh = |one: &Fetcher<'_>| one.last().is_some_and(|last| last.is_fresh());
        if !place.writes.is_empty() && self.checkout.fetchers().iter().all(is_fresh) {
            return self.before(call, place, None);
        }
        self.checkout.fetch_in_background();
        let writes = self.with_files_of_folders(&place.writes);
        let is_governed = |one: &PathStatus| !(one.governing.is_empty() && one.reversed.is_empty());
        let has_rules = |source: Source| source.format().has_rules_for(self.checkout, &writes);
        if writes.is_empty()
            || !(self.path_statuses(&writes)?.iter().any(|(_, one)| is_governed(one))
                || self.checkout.sources().any(has_rules))
        {
            return self.before(call, place, None);
        }
        self.refreshed(Need::Write, |context| {
            let warning = context.checkout.outdated_view().map(|view| {
                // A slow remote would otherwise be mentioned after each of its fetches.
                let hour = view.known_until.map_or(0, |at| at.as_second() / 3600);
                let key = Some(format!("outdated view {hour}"));
                Advice { key, text: view.warning(self.now), force: Force::Inform }
            });
            context.before(call, place, warning)
        })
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
        fetch::refresh(&self.fetchers(), need)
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
