//! Before and after a tool: reads, edits and shell commands.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use super::breaches::Breach;
use super::context::{HookContext, Remembered, SessionState};
use super::memory::{Agent, Attempt, Key};
use super::places::TouchedCheckout;
use super::related::RelatedTo;
use super::rewrites::Rewrites;
use super::topics::{Topic, Topics};
use super::touches::Touch;
use super::wording::Frame;
use super::{Channel, Response, ToolCall};
use crate::activity::Surface;
use crate::advice::{Advice, Force, Step};
use crate::format::Tree;
use crate::settings::Interrupt;
use crate::staleness::PathStatus;
use crate::{Decision, RepoPath, Result};

/// What a notice holds that is about no file in particular.
static WHOLE_CHECKOUT: LazyLock<RepoPath> = LazyLock::new(RepoPath::default);

/// What bears on a call that is about to run.
struct CallFindings<'a> {
    breaches: &'a [Breach],
    reads: Vec<(RepoPath, PathStatus)>,
    writes: Vec<(RepoPath, PathStatus)>,
    related: Vec<RelatedTo>,
    advice: Vec<Advice>,
    /// A read is never refused for it.
    advice_on_reads: Vec<Advice>,
    /// Questions for the host's own permission prompt.
    questions: Vec<Advice>,
}

impl HookContext<'_> {
    pub(super) fn before(
        &self,
        call: &ToolCall,
        place: &TouchedCheckout,
        on_the_view: Vec<Advice>,
    ) -> Result<Response> {
        let mut writes = self.with_files_of_folders(&place.writes);
        let commands: &[_] = if place.runs_commands { &call.action.commands } else { &[] };
        let mut advice = Vec::new();
        if !writes.is_empty() || !commands.is_empty() {
            advice = self.advice(Step::BeforeChange { paths: &writes, commands });
        }
        advice.extend(on_the_view.into_iter().chain(self.departure(call)));
        // Clearing away what git never had, such as a build's output, builds on no decision.
        writes
            .retain(|path| place.removals.binary_search(path).is_err() || self.was_committed(path));
        let [advice_on_reads, on_writes] = self.advice_on_files(call, &place.reads, &writes);
        advice.extend(on_writes);
        let can_ask = self.event.capabilities.has(Channel::Ask);
        let (questions, advice) =
            advice.into_iter().partition(|one| can_ask && one.force == Force::Ask);
        let (reads, judged) = (self.path_statuses(&place.reads)?, self.path_statuses(&writes)?);
        let rewrites = Rewrites::new(self, call);
        let foreseen =
            self.or_noted(self.foresee(call, &writes, &judged, &rewrites)).unwrap_or_default();
        let (reads, judged) = (self.for_reading(reads), self.for_writing(judged, &rewrites));
        let related = self.related_to(&[&writes, &place.reads]);
        let findings = CallFindings {
            related,
            breaches: &foreseen.breaches,
            reads,
            writes: judged,
            advice,
            advice_on_reads,
            questions,
        };

        let Remembered { outcome, is_saved } =
            self.remembering(|state| self.answer_before(call, &findings, state, true));
        let response = if is_saved || !matches!(outcome, Some(Response::Interrupt(_))) {
            outcome
        } else {
            // Nothing would let the retry through, so the call must not be refused.
            self.remembering(|state| self.answer_before(call, &findings, state, false)).outcome
        };
        let Some(response) = response else { return Ok(Response::Silent) };
        if !matches!(response, Response::Interrupt(_)) {
            self.record_touch(Touch::Read, &place.reads);
            self.record_touch(Touch::Attempted, &writes);
            self.note_matches(call, foreseen, matches!(response, Response::Ask(_)));
            if place.runs_commands {
                self.watch_script(call);
            }
        }
        Ok(response)
    }

    /// `None` for the second firing of a call that has been refused.
    fn answer_before(
        &self,
        call: &ToolCall,
        findings: &CallFindings<'_>,
        state: SessionState<'_>,
        may_refuse: bool,
    ) -> Option<Response> {
        let capabilities = self.event.capabilities;
        state.agent.catch_up(call, capabilities.batches);
        let mut topics = Topics::default();
        topics.add_path_statuses(&findings.writes, &state);
        topics.add_advice(&findings.advice);
        let held = self.reasons_to_refuse(&topics, &state);
        // Having been told does not let a forbidden line through.
        let forbidden = findings.breaches.iter().map(|breach| &breach.key);
        let reasons: BTreeSet<_> = held.keys().chain(forbidden).cloned().collect();
        topics.add_breaches(findings.breaches);
        topics.add_path_statuses(&findings.reads, &state);
        topics.add_related(&findings.related, &state);
        topics.add_advice(&findings.advice_on_reads);

        let agent = state.agent;
        match agent.attempt(call, &reasons) {
            Attempt::Echo => return None,
            Attempt::First if reasons.is_empty() => {}
            Attempt::First if may_refuse && capabilities.has(Channel::Interrupt) => {
                topics.retain(|key| reasons.contains(key) || !agent.was_told(key));
                let is_shell = !call.action.commands.is_empty();
                let is_follower =
                    findings.breaches.is_empty() && reasons.iter().all(|key| agent.was_told(key));
                let frame = Frame::Refusal { is_shell, is_follower };
                let notice = self.notice(frame, surface_of(call), topics)?;
                agent.tell_during(call, notice.keys);
                agent.refuse(call, reasons);
                for (key, files) in held {
                    agent.hold(key, &files);
                }
                return Some(Response::Interrupt(notice.text));
            }
            Attempt::First | Attempt::Repeat => {}
        }
        if !findings.questions.is_empty()
            || !findings.breaches.is_empty() && capabilities.has(Channel::Ask)
        {
            // The user reads this text and the model does not, so the rest waits for the result.
            return Some(Response::Ask(
                self.writer().question(findings.breaches, &findings.questions),
            ));
        }
        if !capabilities.has(Channel::BeforeTool) {
            return Some(Response::Silent);
        }
        Some(self.inform(call, Frame::Context, topics, agent))
    }

    /// The topics on what a call changes that the agent must read first, and has not, each with
    /// its files.
    fn reasons_to_refuse<'a>(
        &self,
        topics: &Topics<'a>,
        state: &SessionState<'_>,
    ) -> BTreeMap<Key, Vec<&'a RepoPath>> {
        let can_inform =
            [Channel::BeforeTool, Channel::AfterTool].map(|one| self.event.capabilities.has(one));
        let refuses_for_any_decision = || {
            can_inform == [false; 2] || self.checkout.settings().interrupt == Interrupt::Governed
        };
        let files_held_by = |topic: &Topic<'a>| match topic {
            // Under a pattern the text is judged, so only news is worth a refusal.
            Topic::Reversal(reversal)
                if reversal.line().now.patterns.is_empty()
                    || state.finds_new(reversal.line())
                    || refuses_for_any_decision() =>
            {
                Some(reversal.files.iter().map(|(file, _)| *file).collect())
            }
            Topic::Governing(_, files) if refuses_for_any_decision() => Some(files.clone()),
            Topic::Advice(Advice { force, .. })
                if matches!(force, Force::Hold | Force::Interrupt | Force::Ask)
                    || (*force == Force::Govern && refuses_for_any_decision()) =>
            {
                Some(vec![&*WHOLE_CHECKOUT])
            }
            _ => None,
        };
        let batches = self.event.capabilities.batches;
        let reasons = topics.iter().filter_map(|topic| Some((files_held_by(topic)?, topic.key())));
        let unheard = reasons.filter(|(files, key)| state.agent.must_wait_for(key, files, batches));
        unheard.map(|(files, key)| (key, files)).collect()
    }

    pub(super) fn after(&self, call: &ToolCall, place: &TouchedCheckout) -> Result<Response> {
        let exists = |path: &&RepoPath| self.checkout.root().join(path.as_str()).is_file();
        // A command may have failed, or have left the folder that its paths start from.
        let is_shell = !call.action.commands.is_empty();
        let certain = |paths: &[RepoPath]| -> Vec<_> {
            paths.iter().filter(|path| !is_shell || exists(path)).cloned().collect()
        };
        let (read, mut written) = (certain(&place.reads), certain(&place.writes));
        let deleted = place.writes.iter().filter(|path| is_shell && !exists(path));
        let mut deleted: Vec<_> = deleted.cloned().collect();
        deleted.retain(|path| self.was_committed(path));
        written.extend(deleted);
        let by_script = if place.runs_commands { self.changed_by_script(call) } else { Vec::new() };
        let frame = if by_script.is_empty() { Frame::Context } else { Frame::AfterScript };
        written.extend(by_script);
        written.sort();
        written.dedup();

        let (reads, writes) = (self.path_statuses(&read)?, self.path_statuses(&written)?);
        let breaches = self.or_noted(self.breaches_after(call, &written, &writes));
        let breaches = self.not_from_stashes(breaches.unwrap_or_default());
        let (reads, writes) = (self.for_reading(reads), self.as_written(writes));
        let mut advice = Vec::new();
        if !written.is_empty() {
            let decisions = governing(&writes);
            advice = self.advice(Step::AfterChange { paths: &written, decisions: &decisions });
        }
        advice.extend(self.advice_on_files(call, &read, &written).concat());
        let related = self.related_to(&[&written, &read]);
        advice.extend(self.departure(call));
        self.record_touch(Touch::Read, &read);
        self.record_touch(Touch::Written, &written);
        let answer = self.remembering(|state| {
            state.agent.ran(call);
            if !self.event.capabilities.has(Channel::AfterTool) {
                return Response::Silent;
            }
            let mut topics = Topics::default();
            topics.add_breaches(&breaches);
            topics.add_path_statuses(&writes, &state);
            topics.add_path_statuses(&reads, &state);
            topics.add_related(&related, &state);
            topics.add_advice(&advice);
            self.inform(call, frame, topics, state.agent)
        });
        Ok(answer.outcome)
    }

    fn inform(
        &self,
        call: &ToolCall,
        frame: Frame,
        mut topics: Topics<'_>,
        agent: &mut Agent,
    ) -> Response {
        topics.retain(|key| !agent.was_told(key));
        let surface = if frame == Frame::AfterScript { Surface::Shell } else { surface_of(call) };
        self.notice(frame, surface, topics).map_or(Response::Silent, |notice| {
            agent.tell_during(call, notice.keys);
            Response::Inform(notice.text)
        })
    }

    fn was_committed(&self, path: &RepoPath) -> bool {
        let repo = self.checkout.repo();
        let entry =
            self.checkout.tip().map(|tip| repo.file_entry(repo.root_tree(tip)?, path.as_str()));
        matches!(entry, Some(Ok(Some(_)) | Err(_)))
    }

    /// Moving or deleting a folder changes every file in it.
    pub(super) fn with_files_of_folders(&self, paths: &[RepoPath]) -> Vec<RepoPath> {
        let mut files = paths.to_vec();
        for path in paths.iter().filter(|path| self.checkout.root().join(path.as_str()).is_dir()) {
            let committed = self.checkout.tip().map(|tip| self.checkout.repo().files(tip, path));
            let within = (committed.and_then(|files| self.or_noted(files)))
                .unwrap_or_else(|| self.checkout.tree().list(path).unwrap_or_default());
            if !within.is_empty() {
                files.retain(|file| file != path);
                files.extend(within);
            }
        }
        files
    }
}

fn surface_of(call: &ToolCall) -> Surface {
    match (call.action.writes.is_empty(), call.action.commands.is_empty()) {
        (true, _) => Surface::Read,
        (false, true) => Surface::Edit,
        (false, false) => Surface::Shell,
    }
}

fn governing(path_statuses: &[(RepoPath, PathStatus)]) -> Vec<Decision> {
    let all = path_statuses.iter().flat_map(|(_, path_status)| &path_status.governing);
    let distinct: BTreeMap<_, _> = all.map(|one| ((one.source, &one.id), one)).collect();
    distinct.into_values().cloned().collect()
}
