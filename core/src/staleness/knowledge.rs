//! Whether a commit, as it stands, knew of a reversal, or a validation settles it.

use std::rc::Rc;

use super::Finding;
use super::changes::LastChange;
use super::index::{Author, Node, Window};
use super::records::{Addition, Presence, Record};
use super::reversals::{ReversalId, ValidationId};
use super::timeline::Timeline;
use crate::{RepoPath, Result, Source, Validation};

#[derive(Clone, Copy)]
pub(super) struct Knowledge<'a, 'w> {
    pub timeline: &'a Timeline<'a>,
    /// The timeline's own, or an aside one for a commit off the branch.
    pub window: &'w Window<'w>,
}

/// A validation that covers the file in question.
pub(super) type Covering<'a> = (ValidationId, &'a Validation);

/// One file against one reversal.
pub(super) struct Question<'a> {
    pub reversal: ReversalId,
    /// The file's name, then its former ones.
    pub names: &'a [&'a RepoPath],
    pub covering: &'a [Covering<'a>],
    pub focus: Option<&'a super::changes::Focus<'a>>,
}

impl<'a> Knowledge<'a, 'a> {
    pub fn of(timeline: &'a Timeline<'a>) -> Self {
        Self { timeline, window: &timeline.window }
    }
}

impl<'a> Knowledge<'a, '_> {
    pub fn presence(self, node: Node, record: impl Into<Record>) -> Result<Presence> {
        self.timeline.presence_in(self.window, node, record.into())
    }

    pub fn additions(self, record: impl Into<Record>) -> Result<Rc<[Addition]>> {
        self.timeline.additions_in(self.window, record.into())
    }

    pub fn is_ancestor(self, ancestor: Node, descendant: Node) -> Result<bool> {
        self.window.is_ancestor(&self.timeline.history, ancestor, descendant)
    }

    /// The validations of `reversal` that cover a file under any of its `names`.
    pub fn covering(self, reversal: ReversalId, names: &[&RepoPath]) -> Vec<Covering<'a>> {
        let all = self.timeline.validations().covering(names).into_iter();
        all.filter_map(|id| self.timeline.reversals[reversal].validation(id)).collect()
    }

    /// What to make of one change. `None` if a shallow clone hides the answer.
    pub fn finding(self, change: &LastChange, question: &Question<'_>) -> Result<Option<Finding>> {
        let Question { reversal, names, covering, .. } = *question;
        if let Some(finding) = self.knew(change, reversal)? {
            return Ok(Some(finding));
        }
        let header = self.timeline.history.header(change.node)?;
        if let Some(by) = self.settled_by(change.node, change.is_exact, covering)? {
            return Ok(Some(Finding::Validated { by: by.id.clone() }));
        }
        if header.is_cut && (self.is_recent(change.node, reversal)? || !covering.is_empty())
            || self.may_be_settled_unseen(header.authored, covering)?
        {
            return Ok(None);
        }
        for detour in &self.timeline.reversals[reversal].detours {
            if detour.changes_nothing_for(names)
                && self.unaffected_by_restored_rule(change, detour.first, names)?
            {
                return Ok(Some(Finding::RuleRestored));
            }
        }
        let is_later = change.is_exact && self.is_later(change, reversal)?;
        Ok(Some(if is_later { Finding::WrittenWithout } else { Finding::WrittenBefore }))
    }

    /// Whether a change followed the rule that the reversal `first` left, and never knew of
    /// `first`. That rule is back, so the change has nothing to learn.
    ///
    /// Say the rule went JWT, cookies, JWT, cookies. Steps two and three are a detour from cookies
    /// and back, which a file written for cookies sits out. A file from the first JWT days never
    /// knew of step two either, but it did not follow cookies: it missed step one, which began a
    /// detour around step two. So every such earlier step must be known, or validated.
    fn unaffected_by_restored_rule(
        self,
        change: &LastChange,
        first: ReversalId,
        names: &[&RepoPath],
    ) -> Result<bool> {
        if self.knew(change, first)?.is_some() {
            return Ok(false);
        }
        let enclosing = self.timeline.reversals[first].detours.iter().map(|detour| detour.first);
        for earlier in enclosing.filter(|earlier| *earlier != first) {
            if self.knew(change, earlier)?.is_none() && self.covering(earlier, names).is_empty() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether `node` or something behind it could have known of `reversal`.
    pub fn is_recent(self, node: Node, reversal: ReversalId) -> Result<bool> {
        Ok(self.timeline.history.header(node)?.latest_date() >= self.second(reversal)?
            || self.presence(node, reversal)? != Presence::Absent)
    }

    /// Whether `change` was written once `reversal` was made.
    pub fn is_later(self, change: &LastChange, reversal: ReversalId) -> Result<bool> {
        let header = self.timeline.history.header(change.node)?;
        let date = if change.is_amendment { header.latest_date() } else { header.authored };
        Ok(self.second_of(change.node, date, reversal)? >= self.second(reversal)?)
    }

    /// When a reversal was made. One that is dated by its commit may have an older commit aside,
    /// from before a squash.
    fn second(self, reversal: ReversalId) -> Result<i64> {
        let made = &self.timeline.reversals[reversal];
        if !(made.is_dated_by_its_commit && self.window.is_aside()) {
            return Ok(made.second());
        }
        Ok(self.timeline.first_binding_second(&self.additions(reversal)?)?.unwrap_or(i64::MAX))
    }

    /// A `date` of a commit, to compare with a reversal's. Nothing makes a commit that dates a
    /// reversal wait for the next second, so those before it in the same second count as earlier.
    pub fn second_of(self, node: Node, date: i64, reversal: ReversalId) -> Result<i64> {
        if self.timeline.reversals[reversal].is_dated_by_its_commit
            && date == self.second(reversal)?
        {
            for addition in self.additions(reversal)?.iter() {
                let is_the_dating_one =
                    addition.is_committed && addition.presence == Presence::Binding;
                if is_the_dating_one
                    && addition.node != node
                    && self.is_ancestor(node, addition.node)?
                {
                    return Ok(date - 1);
                }
            }
        }
        Ok(date)
    }

    fn knew(self, change: &LastChange, reversal: ReversalId) -> Result<Option<Finding>> {
        let (timeline, node) = (self.timeline, change.node);
        if !change.is_exact {
            return Ok(None);
        }
        let author = Some(timeline.history.header(node)?.author);
        let honors = timeline.history.honors(node);
        if honors.iter().any(|name| timeline.reversals[reversal].is_honored_by(name)) {
            return Ok(Some(Finding::Honors));
        }
        let additions = self.additions(reversal)?;
        if additions.iter().any(|one| one.is_committed && one.node == node) {
            return Ok(Some(Finding::AddsReversal));
        }
        if !self.is_later(change, reversal)? {
            return Ok(None);
        }
        if let Some(finding) = self.was_visible_to_author(node, author, reversal)? {
            return Ok(Some(finding));
        }
        // "Reverse, fix, commit the fix, commit the ledger."
        for addition in additions.iter() {
            if self.window.is_on_first_parent_chain(node, addition.node)
                && timeline.are_one_person(addition.author, author)?
                && !timeline.was_brought_in(node, addition)?
            {
                return Ok(Some(Finding::OwnReversal));
            }
        }
        Ok(None)
    }

    /// Why `author`, working on the records of `node`, would have seen the reversal.
    pub fn was_visible_to_author(
        self,
        node: Node,
        author: Option<Author>,
        id: ReversalId,
    ) -> Result<Option<Finding>> {
        let (timeline, reversal) = (self.timeline, &self.timeline.reversals[id]);
        let presence = self.presence(node, id)?;
        if presence == Presence::Binding {
            return Ok(Some(Finding::HeldReversal));
        }
        if self.holds_a_validation(node, id)? {
            return Ok(Some(Finding::HeldValidation));
        }
        if presence == Presence::Proposed {
            for addition in self.additions(id)?.iter() {
                if timeline.are_one_person(addition.author, author)? {
                    return Ok(Some(Finding::OwnProposal));
                }
            }
        }
        let is_own_secret = reversal.new.source == Source::Private
            && timeline.are_one_person(timeline.user(), author)?;
        Ok(is_own_secret.then_some(Finding::OwnReversal))
    }

    fn holds_a_validation(self, node: Node, reversal: ReversalId) -> Result<bool> {
        // Every file of a large commit asks the same.
        let memo = &self.timeline.memos.holds_a_validation;
        if let Some(known) = memo.borrow().get(&(node, reversal)) {
            return Ok(*known);
        }
        let mut holds = false;
        for (validation, _) in self.timeline.reversals[reversal].validations() {
            holds = holds || self.presence(node, validation)? == Presence::Binding;
        }
        memo.borrow_mut().insert((node, reversal), holds);
        Ok(holds)
    }

    /// The validation whose author could see `node`.
    ///
    /// That is one that was added at `node` or on top of it. But a rebase can slide Lee's Tuesday
    /// commit beneath Dana's Monday validation, so the commit must also be older than the
    /// validation, or by the same person. Unless `is_exact`, the real change lies somewhere behind
    /// `node`: then its author is unknown, and its date is at most the latest date of `node`.
    pub fn settled_by<'v>(
        self,
        node: Node,
        is_exact: bool,
        covering: &[Covering<'v>],
    ) -> Result<Option<&'v Validation>> {
        let timeline = self.timeline;
        let header = timeline.history.header(node)?;
        let date = if is_exact { header.authored } else { header.latest_date() };
        for &(id, validation) in covering {
            let (is_earlier, additions) = (date <= validation.at.as_second(), self.additions(id)?);
            // If a private row names no commit, or one that is gone, only the dates can tell.
            if is_earlier && validation.source == Source::Private && additions.is_empty() {
                return Ok(Some(validation));
            }
            for addition in additions.iter() {
                // Where a shallow clone ends, every row seems to be added.
                if addition.is_committed && timeline.history.header(addition.node)?.is_cut {
                    continue;
                }
                let could_see = is_earlier
                    || is_exact && timeline.are_one_person(addition.author, Some(header.author))?;
                if could_see && self.is_ancestor(node, addition.node)? {
                    return Ok(Some(validation));
                }
            }
        }
        Ok(None)
    }

    /// Whether one of `covering` was added beyond a shallow clone's end, maybe on top of the change.
    fn may_be_settled_unseen(self, authored: i64, covering: &[Covering<'_>]) -> Result<bool> {
        let cuts = &self.timeline.window.cuts;
        for (id, _) in covering.iter().filter(|(_, one)| authored <= one.at.as_second()) {
            if self.additions(*id)?.iter().any(|one| one.is_committed && cuts.contains(&one.node)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
