//! One event in one checkout: the steps that every moment shares.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;

use jiff::Timestamp;

use super::budget::{Budget, MAX_JUDGED};
use super::memory::{Agent, Key, Session};
use super::topics::{Topic, Topics};
use super::wording::{Frame, Notice, Writer};
use super::{Event, Response};
use crate::activity::store::{self, StateKey, Stored};
use crate::activity::{NoticeRecord, Surface};
use crate::staleness::{PathStatus, Verdict};
use crate::{Checkout, Decision, Error, RepoPath, Result};

pub(super) struct HookContext<'a> {
    pub event: &'a Event,
    pub checkout: &'a Checkout,
    /// When the event arrived.
    pub now: Timestamp,
    pub budget: &'a Budget,
    /// The session, as it was when a format first asked about it.
    pub snapshot: OnceCell<Session>,
    /// What the agent knows without being told, and its memory has yet to record.
    pub known: RefCell<Vec<Key>>,
}

/// What a closure may see and change of the agent, under the session's lock.
pub(super) struct SessionState<'a> {
    pub agent: &'a mut Agent,
    pub began: Timestamp,
}

/// The outcome of a step that changes the agent's memory.
pub(super) struct Remembered<T> {
    pub outcome: T,
    pub is_saved: bool,
}

impl<'a> HookContext<'a> {
    pub fn new(event: &'a Event, checkout: &'a Checkout, budget: &'a Budget) -> Self {
        checkout.repo().set_deadline(budget.deadline());
        let (snapshot, known) = Default::default();
        Self { event, checkout, now: checkout.environment().now(), budget, snapshot, known }
    }

    /// What the session keeps of one `kind`, on a `subject` that may be empty.
    pub fn entry(&self, kind: &str, subject: &str) -> StateKey {
        let folder = self.checkout.state_folder().join("sessions");
        StateKey::new(&folder, kind, &self.event.session, subject)
    }

    /// Runs `step` on the agent's memory, or on an empty one if that cannot be opened.
    pub fn remembering<T>(&self, step: impl FnOnce(SessionState<'_>) -> T) -> Remembered<T> {
        let entry = self.entry("told", "");
        if self.budget.unsent.borrow().is_empty() {
            store::prune_beside(&entry);
        }
        let unsent = self.budget.unsent.borrow_mut().remove(&entry);
        self.budget.has_new_notice.set(unsent.is_some());
        let mut stored = unsent.map_or_else(|| Stored::<Session>::open(&entry), Ok);
        let mut blank = Session::default();
        let session = stored.as_mut().map_or(&mut blank, |stored| &mut stored.value);
        let began = *session.began.get_or_insert(self.now);
        if let Some(tip) = self.checkout.tip() {
            session.first_commits.entry(self.work_tree_key()).or_insert(tip);
        }
        let agent = session.agents.entry(self.event.agent.clone().unwrap_or_default()).or_default();
        agent.tell(self.known.take());
        let outcome = step(SessionState { agent, began });
        let saved = stored.and_then(|mut stored| {
            if !self.budget.has_new_notice.take() {
                return stored.save().map_err(Error::io("write", &entry.file));
            }
            stored.reserve().map_err(Error::io("write", &entry.file))?;
            self.budget.unsent.borrow_mut().insert(entry.clone(), stored);
            Ok(())
        });
        Remembered { outcome, is_saved: self.or_noted(saved).is_some() }
    }

    pub fn silently(&self, change: fn(&mut Agent)) -> Response {
        self.remembering(|state| change(state.agent));
        Response::Silent
    }

    pub fn note_failure(&self, error: &Error) {
        self.checkout.note_hook_failure(self.event.host, &error.to_string());
    }

    /// For a step whose failure must not cost the agent the rest of the answer.
    pub fn or_noted<T>(&self, outcome: Result<T>) -> Option<T> {
        outcome.inspect_err(|error| self.note_failure(error)).ok()
    }

    /// Whether this session may see `decision`.
    pub fn concerns(&self, decision: &Decision) -> bool {
        let own = || decision.source.format().session_name(&self.event.session);
        decision.session.as_deref().is_none_or(|session| session == own())
    }

    /// The statuses of enough of `paths` to meet every decision that governs any of them.
    pub fn path_statuses(&self, paths: &[RepoPath]) -> Result<Vec<(RepoPath, PathStatus)>> {
        if paths.len() <= MAX_JUDGED {
            return self.statuses_of(paths);
        }
        let mut sample = self.sample(&paths.iter(), 1)?;
        // Any path status also names the ledgers that cannot be read.
        sample.insert(&paths[0]);
        self.statuses_of(sample)
    }

    /// The statuses of those of `paths` that a reversal reaches.
    pub fn reversal_path_statuses<'p>(
        &self,
        paths: &(impl ExactSizeIterator<Item = &'p RepoPath> + Clone),
    ) -> Result<Vec<(RepoPath, PathStatus)>> {
        if paths.len() == 0 { Ok(Vec::new()) } else { self.statuses_of(self.sample(paths, 0)?) }
    }

    /// The first [`MAX_JUDGED`] paths under each side of each reversal, and the first `otherwise`
    /// under each other decision.
    fn sample<'p>(
        &self,
        paths: &(impl Iterator<Item = &'p RepoPath> + Clone),
        otherwise: usize,
    ) -> Result<BTreeSet<&'p RepoPath>> {
        let decisions = self.checkout.readable_decision_set()?.decisions.iter();
        let samples = decisions.filter(|one| one.status.has_bound()).flat_map(|decision| {
            let stands_alone = decision.supersedes.is_empty() && decision.superseded_by.is_empty();
            let size = if stands_alone { otherwise } else { MAX_JUDGED };
            paths.clone().filter(|path| decision.scope.covers(path)).take(size)
        });
        Ok(samples.collect())
    }

    fn statuses_of<'p>(
        &self,
        paths: impl IntoIterator<Item = &'p RepoPath>,
    ) -> Result<Vec<(RepoPath, PathStatus)>> {
        let path_status = |path: &RepoPath| {
            let mut path_status = self.checkout.path_status(path)?;
            path_status.governing.retain(|decision| self.concerns(decision));
            path_status.reversed.retain(|line| self.concerns(&line.now));
            Ok((path.clone(), path_status))
        };
        paths.into_iter().map(path_status).collect()
    }

    pub fn writer(&self) -> Writer<'_> {
        let root = self.checkout.root();
        Writer {
            checkout: self.checkout,
            budget: self.budget,
            root: (self.event.folder() != root).then_some(root),
            default_branch: self.checkout.default_branch().map(|branch| branch.name.as_str()),
        }
    }

    /// Words as many of `topics` as fit, and logs the reversals among those.
    pub fn notice(&self, frame: Frame, surface: Surface, topics: Topics<'_>) -> Option<Notice> {
        let topics = topics.ranked();
        let notice = self.writer().write(frame, &topics)?;
        self.budget.has_new_notice.set(true);
        let lines = notice.shown.iter().filter_map(|&index| match &topics[index] {
            Topic::Reversal(reversal) => Some(&reversal.files),
            _ => None,
        });
        let records = lines.flatten().map(|(path, line)| NoticeRecord {
            host: Some(self.event.host.to_owned()),
            flagged: line.verdict == Verdict::Flagged,
            interrupted: matches!(frame, Frame::Refusal { .. }),
            ..NoticeRecord::of(&line.flag(path), surface, self.now)
        });
        let records: Vec<_> = records.collect();
        if !records.is_empty() {
            self.checkout.log_notices(&records);
        }
        Some(notice)
    }
}
