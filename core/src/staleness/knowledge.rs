//! Whether a change knew of a reversal, or a validation settles it.

use once_cell::unsync::OnceCell;

use super::Finding;
use super::changes::LastChange;
use super::history::{Author, Node};
use super::record_presence::Presence;
use super::timeline::Timeline;
use crate::git::Mailmap;
use crate::{RepoPath, Result, Source, Validation};

pub(super) struct Knowledge<'a> {
    timeline: &'a Timeline<'a>,
    /// Whose `.mailmap` says who is who.
    tip: Node,
    mailmap: OnceCell<Mailmap>,
}

/// A validation that covers the file in question, with its record's number.
pub(super) type Covering<'a> = (usize, &'a Validation);

impl<'a> Knowledge<'a> {
    pub fn new(timeline: &'a Timeline<'a>, tip: Node) -> Self {
        Self { timeline, tip, mailmap: OnceCell::new() }
    }

    /// The validations of `reversal` that cover a file under any of its `names`.
    pub fn covering(&self, reversal: usize, names: &[&RepoPath]) -> Vec<Covering<'a>> {
        let covers = |one: &Validation| {
            one.scope.is_empty() || names.iter().any(|name| one.scope.covers(name))
        };
        let validations =
            self.timeline.reversals[reversal].validations().filter(|(_, one)| covers(one));
        validations
            .map(|(position, one)| (self.timeline.validation_records[&position], one))
            .collect()
    }

    /// What to make of one change. `None` if a shallow clone hides the answer.
    pub fn finding(
        &self,
        change: &LastChange,
        reversal: usize,
        names: &[&RepoPath],
        covering: &[Covering<'_>],
    ) -> Result<Option<Finding>> {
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
        let is_later = change.is_exact
            && self.second_of(change.node, reversal)? >= self.timeline.reversals[reversal].second();
        Ok(Some(if is_later { Finding::WrittenWithout } else { Finding::WrittenBefore }))
    }

    /// Whether a change followed the rule that `first` left, and never knew of `first`. In
    /// A, B, A, B one that follows the first A sits out the step to B and back, but not B, A, B.
    fn unaffected_by_restored_rule(
        &self,
        change: &LastChange,
        first: usize,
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
    pub fn is_recent(&self, node: Node, reversal: usize) -> Result<bool> {
        Ok(self.timeline.history.header(node)?.latest_date()
            >= self.timeline.reversals[reversal].second()
            || self.timeline.presence(node, reversal)? != Presence::Absent)
    }

    /// A commit's author date, to compare with a reversal's. Nothing makes a commit that dates a
    /// reversal wait for the next second, so those before it in the same second count as earlier.
    pub fn second_of(&self, node: Node, reversal: usize) -> Result<i64> {
        let authored = self.timeline.history.header(node)?.authored;
        let made = &self.timeline.reversals[reversal];
        if made.is_dated_by_its_commit && authored == made.second() {
            for addition in self.timeline.additions(reversal)? {
                let is_the_dating_one =
                    addition.is_committed && addition.presence == Presence::Binding;
                if is_the_dating_one
                    && addition.node != node
                    && self.timeline.is_ancestor(node, addition.node)?
                {
                    return Ok(authored - 1);
                }
            }
        }
        Ok(authored)
    }

    fn knew(&self, change: &LastChange, record: usize) -> Result<Option<Finding>> {
        let (timeline, node) = (self.timeline, change.node);
        if !change.is_exact {
            return Ok(None);
        }
        let (reversal, additions) = (&timeline.reversals[record], timeline.additions(record)?);
        let header = timeline.history.header(node)?;
        if additions.iter().any(|one| one.is_committed && one.node == node) {
            return Ok(Some(Finding::AddsReversal));
        }
        if timeline.history.honors(node).iter().any(|name| reversal.is_honored_by(name)) {
            return Ok(Some(Finding::Honors));
        }
        if self.second_of(node, record)? < reversal.second() {
            return Ok(None);
        }
        if let Some(finding) = self.was_visible_to_author(node, Some(header.author), record)? {
            return Ok(Some(finding));
        }
        for addition in
            additions.iter().filter(|one| timeline.window.is_on_first_parent_chain(node, one.node))
        {
            if self.are_one_person(addition.author, Some(header.author))? {
                return Ok(Some(Finding::OwnReversal));
            }
        }
        Ok(None)
    }

    /// Why `author`, working on the records of `node`, would have seen the reversal.
    pub fn was_visible_to_author(
        &self,
        node: Node,
        author: Option<Author>,
        record: usize,
    ) -> Result<Option<Finding>> {
        let (timeline, reversal) = (self.timeline, &self.timeline.reversals[record]);
        let presence = timeline.presence(node, record)?;
        if presence == Presence::Binding {
            return Ok(Some(Finding::HeldReversal));
        }
        for (position, _) in reversal.validations() {
            if timeline.presence(node, timeline.validation_records[&position])? == Presence::Binding
            {
                return Ok(Some(Finding::HeldValidation));
            }
        }
        for addition in
            timeline.additions(record)?.iter().filter(|_| presence == Presence::Proposed)
        {
            if self.are_one_person(addition.author, author)? {
                return Ok(Some(Finding::OwnProposal));
            }
        }
        let is_own_secret = reversal.new.source == Source::Private
            && self.are_one_person(timeline.user(), author)?;
        Ok(is_own_secret.then_some(Finding::OwnReversal))
    }

    /// The validation whose author could see `node`; unless `is_exact`, and all that is behind it.
    pub fn settled_by<'v>(
        &self,
        node: Node,
        is_exact: bool,
        covering: &[Covering<'v>],
    ) -> Result<Option<&'v Validation>> {
        let header = self.timeline.history.header(node)?;
        let date = if is_exact { header.authored } else { header.latest_date() };
        for &(record, validation) in covering {
            let is_earlier = date <= validation.at.as_second();
            // trailstone's private rows name no commit, so only the dates can tell.
            if is_earlier
                && validation.source == Source::Private
                && !self.timeline.is_anchored(record)
            {
                return Ok(Some(validation));
            }
            for addition in self.timeline.additions(record)? {
                let is_own = || {
                    Ok::<_, crate::Error>(
                        is_exact && self.are_one_person(addition.author, Some(header.author))?,
                    )
                };
                let is_known =
                    !addition.is_committed || !self.timeline.history.header(addition.node)?.is_cut;
                if is_known
                    && (is_earlier || is_own()?)
                    && self.timeline.is_ancestor(node, addition.node)?
                {
                    return Ok(Some(validation));
                }
            }
        }
        Ok(None)
    }

    /// Whether one of `covering` was added beyond a shallow clone's end, maybe on top of the change.
    fn may_be_settled_unseen(&self, authored: i64, covering: &[Covering<'_>]) -> Result<bool> {
        for (record, _) in
            covering.iter().filter(|(_, validation)| authored <= validation.at.as_second())
        {
            let cuts = &self.timeline.window.cuts;
            if self
                .timeline
                .additions(*record)?
                .iter()
                .any(|one| one.is_committed && cuts.contains(&one.node))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn are_one_person(&self, one: Option<Author>, other: Option<Author>) -> Result<bool> {
        let Some((one, other)) = one.zip(other).filter(|(one, other)| one != other) else {
            return Ok(one.is_some() && other.is_some());
        };
        let history = &self.timeline.history;
        let mailmap = self.mailmap.get_or_try_init(|| {
            let bytes = history.repo.read_in_tree(history.tree(self.tip)?, ".mailmap")?;
            Ok::<_, crate::Error>(Mailmap::parse(&bytes.unwrap_or_default()))
        })?;
        Ok(mailmap.identity(&history.person(one)) == mailmap.identity(&history.person(other)))
    }
}
