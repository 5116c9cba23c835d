//! Judging a change by the commit in which it was first written.
//!
//! A rebase or a squash puts old work on top of a reversal, where it looks as if it had known.

use super::Finding;
use super::changes::{LastChange, Tracer};
use super::index::Node;
use super::knowledge::{Knowledge, Question};
use super::records::Presence;
use super::timeline::Timeline;
use super::versions::Versions;
use crate::git::{Request, WantedRequest};
use crate::{Result, Source};

/// Squashes of squashes are followed this far.
const MAX_NESTING: u8 = 8;

/// One change, and what it knew.
pub(super) struct Judged {
    pub change: LastChange,
    /// The commit of the branch that stands for it, if that is another.
    pub rewritten_as: Option<Node>,
    /// `None` if a shallow clone hides it.
    pub finding: Option<Finding>,
}

impl Judged {
    pub fn is_excused(&self) -> bool {
        self.finding.as_ref().is_some_and(|finding| !finding.flags())
    }

    /// Whether it is excused by where the commit stands, rather than by what anybody said of it.
    pub fn rests_on_its_place(&self) -> bool {
        let is_said = matches!(
            self.finding,
            Some(Finding::Honors | Finding::Validated { .. } | Finding::RuleRestored)
        );
        self.is_excused() && !is_said
    }

    /// Whether the commit knew only because of what lies beneath it.
    fn rests_on_its_base(&self) -> bool {
        matches!(self.finding, Some(Finding::HeldReversal | Finding::HeldValidation))
    }
}

pub(super) struct Rewrites<'a> {
    timeline: &'a Timeline<'a>,
    versions: Versions<'a>,
}

impl<'a> Rewrites<'a> {
    pub fn new(timeline: &'a Timeline<'a>) -> Self {
        Self { timeline, versions: Versions::new(timeline) }
    }

    /// The findings on a change: its own, or those on the commits that it was made from.
    pub fn judge(
        &self,
        tracer: &Tracer<'_>,
        change: &LastChange,
        question: &Question<'_>,
    ) -> Result<Vec<Judged>> {
        let knowledge = Knowledge::of(self.timeline);
        let mut plain = as_it_stands(knowledge, change, question)?;
        if !self.may_differ(knowledge, &plain, question)? {
            return Ok(vec![plain]);
        }
        let Some(request) = self.request_of(change.node)? else {
            return Ok(vec![self.before_rebasing(tracer, knowledge, plain, question, 0)?]);
        };
        let head = self.versions.head_of(request)?;
        let mut own = self.before_squashing(tracer, head, &plain, question, 0)?;
        if !own.is_empty() {
            for judged in &mut own {
                settle_as(knowledge, change.node, judged, question)?;
            }
            let stands = !plain.is_excused() && !own.iter().all(Judged::is_excused);
            return Ok(if stands { vec![plain] } else { own });
        }
        let seems_aware = plain.is_excused();
        plain = self.before_rebasing(tracer, knowledge, plain, question, 0)?;
        if seems_aware && plain.rests_on_its_place() && head != Some(change.node) {
            plain.finding = Some(Finding::Assumed { request: request.number() });
        }
        Ok(vec![plain])
    }

    /// Whether an earlier version could be judged otherwise. If not, no reflog or ref is read.
    fn may_differ(
        &self,
        knowledge: Knowledge<'_, '_>,
        plain: &Judged,
        question: &Question<'_>,
    ) -> Result<bool> {
        let (node, reversal) = (plain.change.node, &self.timeline.reversals[question.reversal]);
        if !plain.change.is_exact || self.timeline.history.header(node)?.is_merge {
            return Ok(false);
        }
        if plain.finding.is_none() || plain.is_excused() {
            return Ok(plain.rests_on_its_place());
        }
        let if_amended = LastChange { is_amendment: true, ..plain.change.clone() };
        for step in reversal.detours.iter().map(|detour| detour.first).chain([question.reversal]) {
            if knowledge.is_later(&if_amended, step)? {
                return Ok(true);
            }
        }
        // An amend leaves a private validation behind, and a squash dates an ADR anew.
        Ok(question.covering.iter().any(|(_, one)| one.source == Source::Private)
            || reversal.is_dated_by_its_commit
                && knowledge.presence(node, question.reversal)? == Presence::Binding)
    }

    /// GitLab names the request in the merge commit above its squash.
    fn request_of(&self, node: Node) -> Result<Option<Request>> {
        let Timeline { history, window, .. } = self.timeline;
        let above = window.merged_alone_by(node).and_then(|merge| history.request(merge));
        let is_merge = history.header(node)?.is_merge;
        let named = history.request(node).or(above.filter(|one| matches!(one, Request::Merge(_))));
        Ok(if is_merge { None } else { named })
    }

    /// The findings on the own latest changes of the file in the request that ends in `head`. None
    /// without the request, or if the commit only cites it.
    fn before_squashing(
        &self,
        tracer: &Tracer<'_>,
        head: Option<Node>,
        squash: &Judged,
        question: &Question<'_>,
        nesting: u8,
    ) -> Result<Vec<Judged>> {
        let (node, mut own) = (squash.change.node, Vec::new());
        let Some(head) = head.filter(|_| nesting < MAX_NESTING) else { return Ok(own) };
        let Some(path) = self.versions.squashed_name(&squash.change, head, question.names)? else {
            return Ok(own);
        };
        let window = self.timeline.aside(head)?;
        let knowledge = Knowledge { timeline: self.timeline, window: &window };
        // The request may have had the record under another name, and then shows nothing.
        if squash.finding == Some(Finding::AddsReversal)
            && knowledge.presence(head, question.reversal)? == Presence::Absent
        {
            return Ok(own);
        }
        for change in tracer.latest_changes((&window, head), path, question.focus, &|_| Ok(true))? {
            if !knowledge.is_ancestor(change.node, node)? {
                let mut judged = as_it_stands(knowledge, &change, question)?;
                if self.may_differ(knowledge, &judged, question)? {
                    judged =
                        self.before_rebasing(tracer, knowledge, judged, question, nesting + 1)?;
                }
                own.push(Judged { rewritten_as: Some(node), ..judged });
            }
        }
        Ok(own)
    }

    /// The finding on the first version of a commit, or on the work that was folded into that,
    /// where it says more than `plain`.
    fn before_rebasing(
        &self,
        tracer: &Tracer<'_>,
        knowledge: Knowledge<'_, '_>,
        plain: Judged,
        question: &Question<'_>,
        nesting: u8,
    ) -> Result<Judged> {
        // What an author knows by making the reversal, no rebase gave them.
        if plain.is_excused() && !plain.rests_on_its_base() {
            return Ok(plain);
        }
        let node = plain.change.node;
        let first = self.versions.first_of(tracer, &plain.change, question)?;
        let head = self.versions.unnamed_head_of(&first)?;
        let first = Judged { change: first, rewritten_as: None, finding: None };
        let folded = self.before_squashing(tracer, head, &first, question, nesting)?;
        let mut earlier = match folded.into_iter().min_by_key(Judged::is_excused) {
            Some(worst) => worst,
            None if first.change.node == node => {
                let own = as_it_stands(knowledge, &first.change, question)?;
                return self.assumed_if_copy(self.before_its_base_was_squashed(own, question)?);
            }
            None => {
                let window = self.timeline.aside(first.change.node)?;
                let aside = Knowledge { timeline: self.timeline, window: &window };
                self.assumed_if_copy(as_it_stands(aside, &first.change, question)?)?
            }
        };
        earlier.rewritten_as = Some(node);
        if !earlier.is_excused()
            && (!plain.is_excused()
                || self.held_another_version(knowledge, earlier.change.node, question)?)
        {
            return Ok(plain);
        }
        settle_as(knowledge, node, &mut earlier, question)?;
        Ok(earlier)
    }

    /// A copy whose original was not found only seems to have known.
    fn assumed_if_copy(&self, mut judged: Judged) -> Result<Judged> {
        let LastChange { node, is_amendment, .. } = judged.change;
        if judged.rests_on_its_base() && !is_amendment && self.timeline.is_copy(node)? {
            let commit = self.timeline.history.id(node);
            self.timeline.dependencies.borrow_mut().wanted.insert(WantedRequest::Behind(commit));
            judged.finding = Some(Finding::Assumed { request: None });
        }
        Ok(judged)
    }

    /// Whether `first` was written on an earlier version of a commit that adds the reversal, as
    /// when a rebase gave an ADR the next free number.
    fn held_another_version(
        &self,
        knowledge: Knowledge<'_, '_>,
        first: Node,
        question: &Question<'_>,
    ) -> Result<bool> {
        for addition in
            knowledge.additions(question.reversal)?.iter().filter(|one| one.is_committed)
        {
            for version in self.versions.namesakes(addition.node)? {
                if knowledge.is_ancestor(version, first)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// An ADR is dated by its commit. If that is a squash, a fix that was stacked on the ADR's
    /// request looks older than the ADR, until the request dates it.
    fn before_its_base_was_squashed(
        &self,
        plain: Judged,
        question: &Question<'_>,
    ) -> Result<Judged> {
        if plain.is_excused() || !self.timeline.reversals[question.reversal].is_dated_by_its_commit
        {
            return Ok(plain);
        }
        for addition in self.timeline.additions(question.reversal)?.iter() {
            if addition.is_committed
                && let Some(request) = self.request_of(addition.node)?
                && let Some(head) = self.versions.head_of(request)?
            {
                let window = self.timeline.aside(head)?;
                let aside = Knowledge { timeline: self.timeline, window: &window };
                let judged = as_it_stands(aside, &plain.change, question)?;
                if judged.is_excused() {
                    return Ok(judged);
                }
            }
        }
        Ok(plain)
    }
}

fn as_it_stands(
    knowledge: Knowledge<'_, '_>,
    change: &LastChange,
    question: &Question<'_>,
) -> Result<Judged> {
    let finding = knowledge.finding(change, question)?;
    Ok(Judged { change: change.clone(), rewritten_as: None, finding })
}

/// A validation that saw the rewritten commit `node` saw the work in it.
fn settle_as(
    knowledge: Knowledge<'_, '_>,
    node: Node,
    judged: &mut Judged,
    question: &Question<'_>,
) -> Result<()> {
    if !judged.is_excused()
        && let Some(by) = knowledge.settled_by(node, true, question.covering)?
    {
        judged.finding = Some(Finding::Validated { by: by.id.clone() });
    }
    Ok(())
}
