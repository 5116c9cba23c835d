//! Which commits hold a reversal or a validation, and who added it where.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use once_cell::unsync::OnceCell;
use serde::{Deserialize, Serialize};

use super::index::{Author, Node, RowCount, Window};
use super::reversals::{ReversalId, ValidationId};
use super::timeline::Timeline;
use crate::git::{ObjectId, Reflogs};
use crate::{DecisionId, Result, Source, Status, text, trailers};

/// A record whose past matters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Record {
    Reversal(ReversalId),
    Validation(ValidationId),
}

impl From<ReversalId> for Record {
    fn from(id: ReversalId) -> Self {
        Self::Reversal(id)
    }
}

impl From<ValidationId> for Record {
    fn from(id: ValidationId) -> Self {
        Self::Validation(id)
    }
}

/// How a commit holds a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Presence {
    Absent,
    Proposed,
    Binding,
}

impl Presence {
    pub fn of(status: Status) -> Self {
        match status {
            Status::Proposed => Self::Proposed,
            status if status.has_bound() => Self::Binding,
            _ => Self::Absent,
        }
    }
}

/// One time that a record was added, or ratified.
#[derive(Clone, Copy)]
pub(super) struct Addition {
    /// The commit that adds it; for an uncommitted or private row, the commit that it sits on.
    pub node: Node,
    pub is_committed: bool,
    /// Whether it is in the working files of the default branch's work tree, and that is another.
    pub is_elsewhere: bool,
    /// `None` if git has no configured user.
    pub author: Option<Author>,
    pub presence: Presence,
}

/// A record's status in each set of working files, and whether those are the default branch's.
type ById<'a> = HashMap<(Source, &'a DecisionId), Vec<(Status, bool)>>;

/// What has been worked out for the timeline's window.
#[derive(Default)]
pub(super) struct RecordMemos<'a> {
    additions: RefCell<HashMap<Record, Rc<[Addition]>>>,
    in_worktrees: OnceCell<ById<'a>>,
    pub holds_a_validation: RefCell<HashMap<(Node, ReversalId), bool>>,
    pub reflogs: OnceCell<Reflogs>,
    pub is_committed_by_another: RefCell<HashMap<Node, bool>>,
}

impl<'a> Timeline<'a> {
    /// Its source, its id, and the commits that it names: a trailer's own, or the one that a
    /// private row sits on.
    fn describe(&self, record: Record) -> (Source, &'a DecisionId, &'a [String]) {
        match record {
            Record::Reversal(id) => {
                let new = self.reversals[id].new;
                (new.source, &new.id, &new.commits)
            }
            Record::Validation(id) => {
                let one = id.of(&self.decision_set.validations);
                (one.source, &one.id, one.head.as_slice())
            }
        }
    }

    pub fn presence(&self, node: Node, record: impl Into<Record>) -> Result<Presence> {
        self.presence_in(&self.window, node, record.into())
    }

    pub fn presence_in(&self, window: &Window<'_>, node: Node, record: Record) -> Result<Presence> {
        Ok(match (self.describe(record), record) {
            // The window reaches back to before the row, so the differences in it are all there are.
            ((Source::Ledger, id, _), _) => {
                let changes = self.history.changing_row(id.as_str()).into_iter();
                let below = changes.filter(|(at, _)| {
                    window.contains(*at) && window.is_on_first_parent_chain(*at, node)
                });
                RowCount::presence(below.map(|(_, count)| count))
            }
            ((Source::Format(_), ..), Record::Reversal(id)) => {
                self.record_files.presence(&self.history, window, node, id)?
            }
            ((Source::Trailers, ..), _) => {
                for addition in self.additions_in(window, record)?.iter() {
                    if window.is_ancestor(&self.history, addition.node, node)? {
                        return Ok(Presence::Binding);
                    }
                }
                Presence::Absent
            }
            _ => Presence::Absent,
        })
    }

    pub fn additions(&self, record: impl Into<Record>) -> Result<Rc<[Addition]>> {
        let record = record.into();
        if let Some(known) = self.memos.additions.borrow().get(&record) {
            return Ok(Rc::clone(known));
        }
        let mut found = self.committed_additions(&self.window, record)?;
        found.extend(self.uncommitted_additions(record)?);
        let found: Rc<[_]> = found.into();
        self.memos.additions.borrow_mut().insert(record, Rc::clone(&found));
        Ok(found)
    }

    /// As [`additions`](Self::additions), and those in `window` if it is an aside one.
    pub fn additions_in(&self, window: &Window<'_>, record: Record) -> Result<Rc<[Addition]>> {
        let own = self.additions(record)?;
        if !window.is_aside() {
            return Ok(own);
        }
        Ok([&own[..], &self.committed_additions(window, record)?].concat().into())
    }

    /// The commits that `window` owns and that hold the record as none of their parents does.
    fn committed_additions(&self, window: &Window<'_>, record: Record) -> Result<Vec<Addition>> {
        let history = &self.history;
        let addition = |node, presence| {
            let author = Some(history.header(node)?.author);
            Ok(Addition { node, is_committed: true, is_elsewhere: false, author, presence })
        };
        let mut changing: Vec<Node> = match (self.describe(record), record) {
            ((Source::Ledger, id, _), _) => {
                history.changing_row(id.as_str()).into_iter().map(|(node, _)| node).collect()
            }
            ((Source::Format(_), ..), Record::Reversal(id)) => {
                self.record_files.touching(history, id).into_iter().chain(window.roots()).collect()
            }
            ((Source::Trailers, id, commits), _) => {
                let opening = self.opening_commits(window, id, commits)?.into_iter();
                return opening.map(|node| addition(node, Presence::Binding)).collect();
            }
            _ => Vec::new(),
        };
        changing.retain(|node| window.owns(*node));
        changing.sort_unstable();
        changing.dedup();
        let mut additions = Vec::new();
        for node in changing {
            let presence = self.presence_in(window, node, record)?;
            let mut is_new = presence != Presence::Absent;
            for parent in history.parents(node)? {
                is_new = is_new && self.presence_in(window, parent, record)? != presence;
            }
            if is_new {
                additions.push(addition(node, presence)?);
            }
        }
        Ok(additions)
    }

    /// The commits whose trailers open a record. Trailers are read only behind the tips, so in an
    /// aside window any commit whose trailers may name it counts.
    fn opening_commits(
        &self,
        window: &Window<'_>,
        id: &DecisionId,
        commits: &[String],
    ) -> Result<Vec<Node>> {
        if !window.is_aside() {
            let ids = commits.iter().filter_map(|hex| ObjectId::parse(hex));
            return Ok(ids.map(|id| self.history.node(id)).collect());
        }
        let mut found = Vec::new();
        for node in window.nodes() {
            let commit = self.history.repo.raw_commit(self.history.id(node))?;
            if trailers::message::mentions(commit.message(), |_| true)
                && text::decode(commit.message()).contains(id.as_str())
            {
                found.push(node);
            }
        }
        Ok(found)
    }

    /// A private row counts as added on the commit that it names, and one that is only in working
    /// files on top of their commit. Both are put down to git's configured user.
    fn uncommitted_additions(&self, record: Record) -> Result<Vec<Addition>> {
        let on_top = |node, is_elsewhere, presence| Addition {
            node,
            is_committed: false,
            is_elsewhere,
            author: self.user(),
            presence,
        };
        let (source, id, commits) = self.describe(record);
        if source == Source::Private {
            let heads = commits.iter().filter_map(|hex| self.if_present(ObjectId::parse(hex)?));
            return Ok(heads.map(|head| on_top(head, false, Presence::Binding)).collect());
        }
        let in_worktrees = self.memos.in_worktrees.get_or_init(|| {
            let mut by_id = ById::new();
            for one in &self.decision_set.worktree_records {
                by_id
                    .entry((one.source, &one.id))
                    .or_default()
                    .push((one.status, one.is_elsewhere));
            }
            by_id
        });
        let mut additions = Vec::new();
        for &(status, is_elsewhere) in in_worktrees.get(&(source, id)).into_iter().flatten() {
            let default = self.checkout.followed_branch().and_then(|default| default.local);
            let holder = if is_elsewhere { default } else { self.checkout.tip() };
            let presence = Presence::of(status);
            if let Some(node) = holder.map(|tip| self.history.node(tip))
                && presence != Presence::Absent
                && self.presence(node, record)? != presence
            {
                additions.push(on_top(node, is_elsewhere, presence));
            }
        }
        Ok(additions)
    }

    /// The earliest author date among the commits of `additions` that made a record bind.
    pub fn first_binding_second(&self, additions: &[Addition]) -> Result<Option<i64>> {
        let binding =
            additions.iter().filter(|one| one.is_committed && one.presence == Presence::Binding);
        let dates = binding.map(|one| Ok(self.history.header(one.node)?.authored));
        Ok(dates.collect::<Result<Vec<_>>>()?.into_iter().min())
    }
}
