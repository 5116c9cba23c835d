//! The last chance to speak: reasons to keep a turn going, each used once.

use std::collections::{BTreeMap, BTreeSet};

use super::breaches::Breach;
use super::context::{HookContext, Remembered, SessionState};
use super::memory::{Agent, Key};
use super::topics::{Topic, Topics, reversal_key};
use super::touches::{Touch, Touched};
use super::wording::Frame;
use super::{Channel, Response};
use crate::activity::Surface;
use crate::advice::{Advice, Force, Step};
use crate::git::fetch::Need;
use crate::staleness::{PathStatus, Reversed, Verdict};
use crate::{Decision, RepoPath, Result};

/// What an agent has changed in one checkout.
struct Changes {
    /// The files that its tools have written, or set out to.
    files: BTreeMap<RepoPath, Touched>,
    /// Those of `files` that differ from HEAD, where that matters.
    dirty: BTreeSet<RepoPath>,
    /// Watched files that changed in this turn though no hook saw how: by a background job or an
    /// unknown tool, or perhaps by a person.
    unseen: BTreeSet<RepoPath>,
    /// The forbidden lines that all of these have gained in this turn.
    breaches: Vec<Breach>,
}

impl Changes {
    fn is_real(&self, path: &RepoPath, touch: Option<Touch>) -> bool {
        touch == Some(Touch::Written) || (touch > Some(Touch::Read) && self.dirty.contains(path))
    }

    /// What it was seen to change in this turn.
    fn of_this_turn(&self) -> Vec<RepoPath> {
        let changed = self.files.iter().filter(|(path, file)| self.is_real(path, file.this_turn));
        changed.map(|(path, _)| path.clone()).collect()
    }

    /// Whether this turn changed `path` under a reversal of which `agent` has never heard.
    fn missed(&self, path: &RepoPath, line: &Reversed, agent: &Agent) -> bool {
        let is_unseen = self.unseen.contains(path);
        let is_changed =
            is_unseen || self.is_real(path, self.files.get(path).and_then(|file| file.this_turn));
        // For a file that has met the reversal, the decision in force says enough.
        let lacks_the_rule = is_unseen
            && line.now.scope.covers(path)
            && !agent.was_ever_told(&Topic::Related(&line.now).key());
        is_changed
            && !agent.was_ever_told(&reversal_key(line))
            && (line.verdict != Verdict::Clear || lacks_the_rule)
    }

    fn stays_flagged(&self, path: &RepoPath, line: &Reversed) -> bool {
        if !line.now.patterns.is_empty() {
            return false;
        }
        if self.dirty.contains(path) {
            return !line.commit_would_clear;
        }
        line.verdict == Verdict::Flagged && self.is_real(path, self.files.get(path).map(|f| f.ever))
    }
}

impl HookContext<'_> {
    pub(super) fn turn_end(&self) -> Result<Response> {
        if !self.event.capabilities.has(Channel::TurnEnd) {
            return Ok(Response::Silent);
        }
        let mut files = self.touched();
        files.retain(|_, file| file.ever > Touch::Read);
        let has_worked = !files.is_empty() || self.has_run_scripts();
        if has_worked {
            return self.refreshed(Need::TurnEnd, |context| context.review(files));
        }
        self.checkout.fetch_in_background();
        self.review(files)
    }

    /// The one place that knows which files a turn changed.
    fn changes(
        &self,
        files: BTreeMap<RepoPath, Touched>,
    ) -> Result<(Changes, Vec<(RepoPath, PathStatus)>)> {
        let mut unseen = BTreeSet::new();
        // A subagent cannot be told from the others that work beside it.
        if self.event.agent.is_none() {
            unseen.extend(self.changed_in_turn(|one: &Decision| {
                !(one.supersedes.is_empty()
                    && one.superseded_by.is_empty()
                    && one.patterns.is_empty())
            }));
            unseen.retain(|path| {
                files.get(path).is_none_or(|file| file.this_turn <= Some(Touch::Read))
            });
        }
        let all: BTreeSet<_> = files.keys().chain(&unseen).collect();
        let path_statuses = self.as_written(self.reversal_path_statuses(&all.iter().copied())?);
        let of_this_turn = all.iter().filter(|path| {
            files.get(**path).is_some_and(|file| file.this_turn > Some(Touch::Read))
                || unseen.contains(**path)
        });
        let of_this_turn: Vec<_> = of_this_turn.map(|&path| path.clone()).collect();
        let breaches = self.or_noted(self.breaches_in("end", &of_this_turn)).unwrap_or_default();
        let breaches = self.not_from_stashes(breaches);
        let unconfirmed = files.iter().filter(|(_, file)| file.this_turn == Some(Touch::Attempted));
        let reached =
            path_statuses.iter().map(|(path, _)| path).filter(|path| files.contains_key(*path));
        let doubtful: Vec<_> = unconfirmed.map(|(path, _)| path).chain(reached).cloned().collect();
        // If git cannot say in time, each is taken to be as the agent left it.
        let dirty = self.or_noted(self.checkout.repo().uncommitted(&doubtful)).unwrap_or(doubtful);
        Ok((Changes { files, dirty: dirty.into_iter().collect(), unseen, breaches }, path_statuses))
    }

    fn review(&self, files: BTreeMap<RepoPath, Touched>) -> Result<Response> {
        let (changes, path_statuses) = self.changes(files)?;
        let mut advice = Vec::new();
        if self.event.agent.is_none() {
            let paths = changes.of_this_turn();
            advice = self.advice(Step::TurnEnd(&paths));
            advice.retain(|one| one.force == Force::Continue);
            advice.extend(self.capture_request(&paths));
            self.forget_matches();
            self.close_turn(&changes.files);
        }
        let Remembered { outcome, is_saved } = self
            .remembering(|state| self.reason_to_go_on(&path_statuses, &changes, &advice, state));
        // A reason that cannot be remembered would be given for ever.
        Ok(outcome.filter(|_| is_saved).map_or(Response::Silent, Response::Continue))
    }

    fn reason_to_go_on(
        &self,
        path_statuses: &[(RepoPath, PathStatus)],
        changes: &Changes,
        advice: &[Advice],
        state: SessionState<'_>,
    ) -> Option<String> {
        let mut topics = Topics::default();
        topics.add_advice(advice.iter().filter(|one| one.key.is_some() || !state.agent.prolonged));
        topics.add_breaches(&changes.breaches);
        topics.retain(|key| !state.agent.was_told(key));
        let mut settled: Vec<(Key, Key)> = Vec::new();
        for (path, path_status) in path_statuses {
            let exists = self.checkout.root().join(path.as_str()).exists();
            for line in &path_status.reversed {
                let (told, asked) = (reversal_key(line), format!("{} {path}", reversal_key(line)));
                let is_news = state.finds_new(line) && !state.agent.was_ever_told(&told);
                let is_unsettled =
                    exists && changes.stays_flagged(path, line) && !state.agent.was_told(&asked);
                if is_news || is_unsettled || changes.missed(path, line, state.agent) {
                    topics.add_reversal(path, line);
                    settled.push((told, asked));
                }
            }
        }
        let agent = state.agent;
        agent.end_batch();
        let notice = self.notice(Frame::TurnEnd, Surface::TurnEnd, topics)?;
        let shown = settled.into_iter().filter(|(told, _)| notice.keys.contains(told));
        agent.tell(shown.map(|(_, asked)| asked));
        agent.tell(notice.keys);
        agent.prolonged = true;
        Some(notice.text)
    }

    fn capture_request(&self, changed: &[RepoPath]) -> Option<Advice> {
        let is_wanted = self.checkout.settings().capture
            && !self.checkout.environment().options.never_captures
            && changed.iter().any(|path| !path.is_within(".trailstone"));
        let text = || self.writer().capture_request();
        is_wanted.then(|| Advice { key: None, text: text(), force: Force::Continue })
    }
}
