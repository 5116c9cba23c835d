//! The few lines that open a session. They name no decision as told.

use std::collections::BTreeMap;

use super::context::HookContext;
use super::fetch::OutdatedView;
use super::topics::{Topic, Topics};
use super::wording::{Frame, Summary};
use super::{Channel, EventKind, Response};
use crate::activity::Surface;
use crate::advice::Step;
use crate::staleness::{Cited, Selection};
use crate::{DecisionSet, ProblemKind, Result, Status};

impl HookContext<'_> {
    /// Only the session's own checkout speaks; the others just take note.
    pub(super) fn start(&self, speaks: bool) -> Result<Response> {
        let outdated = self.checkout.outdated_view().filter(|view| view.failure.is_some());
        self.checkout.fetch_in_background();
        let is_restart = self.event.kind == EventKind::Restart;
        if !is_restart {
            self.begin_turn();
        }
        let greeting = self.remembering(|state| {
            if is_restart {
                state.agent.forget();
            }
            state.agent.greet(self.now, is_restart)
        });
        let is_subagent = self.event.agent.is_some();
        let channel = if is_subagent { Channel::SubagentStart } else { Channel::Start };
        if !(speaks && greeting.outcome && self.event.capabilities.has(channel)) {
            return Ok(Response::Silent);
        }

        let decision_set = self.checkout.readable_decision_set()?;
        let summary = self.writer().summary(&self.summary(decision_set, outdated));
        self.budget.hold(&summary);
        let advice = self.advice(Step::Start);
        let rest = self.remembering(|state| {
            let mut topics = Topics::default();
            for problem in
                decision_set.problems.iter().filter(|one| one.kind == ProblemKind::Unreadable)
            {
                topics.add(Topic::Unreadable(problem));
            }
            topics.add_advice(&advice);
            topics.retain(|key| !state.agent.was_told(key));
            let notice = self.notice(Frame::AfterSummary, Surface::Prompt, topics)?;
            state.agent.tell(notice.keys);
            Some(Response::Inform(notice.text))
        });
        Ok(Response::Inform(summary).and(rest.outcome.unwrap_or(Response::Silent)))
    }

    fn summary<'b>(
        &self,
        decision_set: &'b DecisionSet,
        outdated: Option<OutdatedView>,
    ) -> Summary<'b> {
        let count =
            |status| decision_set.with_status(status).filter(|one| self.concerns(one)).count();
        // A history that cannot be read in time leaves the counts out, and claims nothing.
        let report = self.checkout.stale(&Selection::default()).unwrap_or_default();
        let mut flagged = BTreeMap::new();
        for Cited { source, id, .. } in report.flags.iter().map(|flag| &flag.now) {
            if let Some(decision) = decision_set.get(*source, id).filter(|one| self.concerns(one)) {
                flagged.entry((source, id)).or_insert((decision, 0)).1 += 1;
            }
        }
        let mut flagged: Vec<_> = flagged.into_values().collect();
        flagged.sort_by_key(|(decision, files)| std::cmp::Reverse((*files, decision.at)));
        Summary {
            goal: decision_set.goal(),
            in_force: count(Status::Active),
            proposals: count(Status::Proposed),
            flagged,
            outdated: outdated.map(|view| view.warning(self.now)),
        }
    }
}
