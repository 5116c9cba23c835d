//! The last chance to speak: reasons to keep a turn going, each used once.

use std::collections::{BTreeMap, BTreeSet};

use super::context::{HookContext, Remembered, SessionState};
use super::memory::Key;
use super::topics::{Topics, reversal_key};
use super::touches::{Touch, Touched};
use super::wording::Frame;
use super::{Channel, Response};
use crate::activity::Surface;
use crate::conventions::{Advice, Force, Step};
use crate::staleness::{PathStatus, Reversed, Verdict};
use crate::{RepoPath, Result};

/// The session's edits, and which of them differ from HEAD.
struct Edits {
    files: BTreeMap<RepoPath, Touched>,
    dirty: BTreeSet<RepoPath>,
}

impl Edits {
    fn is_real(&self, path: &RepoPath, touch: Option<Touch>) -> bool {
        touch == Some(Touch::Written) || (touch > Some(Touch::Read) && self.dirty.contains(path))
    }

    fn of_this_turn(&self) -> Vec<RepoPath> {
        let changed = self.files.iter().filter(|(path, file)| self.is_real(path, file.this_turn));
        changed.map(|(path, _)| path.clone()).collect()
    }

    fn stays_flagged(&self, path: &RepoPath, line: &Reversed) -> bool {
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
        if !files.is_empty() && self.budget.wait_once(|| self.checkout.fetch_and_wait()).is_some() {
            let fetched = self.checkout.reopen()?;
            return HookContext::new(self.event, &fetched, self.budget).review(files);
        }
        self.checkout.fetch_in_background();
        self.review(files)
    }

    fn review(&self, files: BTreeMap<RepoPath, Touched>) -> Result<Response> {
        let path_statuses = self.reversal_path_statuses(&files.keys())?;
        let unconfirmed = files.iter().filter(|(_, file)| file.this_turn == Some(Touch::Attempted));
        let doubtful =
            unconfirmed.map(|(path, _)| path).chain(path_statuses.iter().map(|(path, _)| path));
        let dirty = self.checkout.repo().uncommitted(&doubtful.cloned().collect::<Vec<_>>())?;
        let edits = Edits { files, dirty: dirty.into_iter().collect() };

        let mut advice = Vec::new();
        if self.event.agent.is_none() {
            let changed = edits.of_this_turn();
            advice = self.advice(Step::TurnEnd(&changed));
            advice.retain(|one| one.force == Force::Continue);
            advice.extend(self.capture_request(&changed));
            self.close_turn(&edits.files);
        }
        let Remembered { outcome, is_saved } =
            self.remembering(|state| self.reason_to_go_on(&path_statuses, &edits, &advice, state));
        // A reason that cannot be remembered would be given for ever.
        Ok(outcome.filter(|_| is_saved).map_or(Response::Silent, Response::Continue))
    }

    fn reason_to_go_on(
        &self,
        path_statuses: &[(RepoPath, PathStatus)],
        edits: &Edits,
        advice: &[Advice],
        state: SessionState<'_>,
    ) -> Option<String> {
        let mut topics = Topics::default();
        topics.add_advice(advice.iter().filter(|one| one.key.is_some() || !state.agent.prolonged));
        topics.retain(|key| !state.agent.was_told(key));
        let mut settled: Vec<(Key, Key)> = Vec::new();
        for (path, path_status) in path_statuses {
            let exists = self.checkout.root().join(path.as_str()).exists();
            for line in &path_status.reversed {
                let (told, asked) = (reversal_key(line), format!("{} {path}", reversal_key(line)));
                let is_news = state.finds_new(line) && !state.agent.was_ever_told(&told);
                let is_unsettled =
                    exists && edits.stays_flagged(path, line) && !state.agent.was_told(&asked);
                if is_news || is_unsettled {
                    topics.add_reversal(path, line, true);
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
            && self.checkout.environment().option("CAPTURE") != Some("0")
            && changed.iter().any(|path| !path.is_within(".trailstone"));
        let text = || self.writer().capture_request();
        is_wanted.then(|| Advice { key: None, text: text(), force: Force::Continue })
    }
}
