//! Finding what a commit was made from, in the reflogs and behind other refs.
//!
//! git links no copy to its original. But a rebase, a cherry-pick and an amend all keep the author
//! and the author date, and a forge's squash names its request.

use std::cell::RefCell;
use std::collections::{BTreeMap, BinaryHeap, HashMap, HashSet};

use once_cell::unsync::OnceCell;
use xxhash_rust::xxh3::xxh3_64;

use super::changes::{LastChange, Tracer};
use super::index::{Author, Node};
use super::knowledge::Question;
use super::records::Addition;
use super::timeline::Timeline;
use crate::git::{Logged, ObjectId, Origin, Reflogs, Request, TreeEntry, WantedRequest};
use crate::{Error, RepoPath, Result};

pub(super) struct Versions<'a> {
    timeline: &'a Timeline<'a>,
    refs: OnceCell<Vec<(String, ObjectId)>>,
    requests: OnceCell<BTreeMap<u32, ObjectId>>,
    search: RefCell<Option<Search>>,
}

/// A walk through all the commits that anything leads to, newest first, as far as it has been asked.
#[derive(Default)]
struct Search {
    /// Each with a second that it is not newer than.
    pending: BinaryHeap<(i64, ObjectId)>,
    seen: HashSet<Node>,
    found: HashMap<(Author, i64), Vec<Node>>,
}

impl Timeline<'_> {
    fn reflogs(&self) -> Result<&Reflogs> {
        self.memos.reflogs.get_or_try_init(|| self.history.repo.reflogs())
    }

    fn logged(&self, node: Node) -> Result<Option<Logged>> {
        Ok(self.reflogs()?.commits.get(&self.history.id(node)).copied())
    }

    /// The answer lasts only until a ref or a reflog changes.
    fn depend_on_refs(&self) {
        self.dependencies.borrow_mut().refs.get_or_insert_with(|| self.history.repo.refs_stamp());
    }

    /// How a commit came to be, and where its first entry stands; 0 if it has none.
    fn origin(&self, node: Node) -> Result<(Origin, usize)> {
        let header = self.history.header(node)?;
        Ok(match self.logged(node)? {
            // `git commit -C` takes its date from another commit.
            Some(one) if one.origin == Origin::Fresh && header.authored != header.committed => {
                (Origin::Amended, one.position)
            }
            Some(one) => (one.origin, one.position),
            None => (Origin::Unknown, 0),
        })
    }

    /// Whether a commit seems to have been made from others, by a rebase or by a forge.
    pub fn is_copy(&self, node: Node) -> Result<bool> {
        let header = self.history.header(node)?;
        Ok(match self.origin(node)?.0 {
            Origin::Fresh | Origin::Amended => false,
            Origin::Folded | Origin::Replayed => true,
            Origin::Unknown => {
                header.committed != header.authored || self.is_committed_by_another(node)?
            }
        })
    }

    fn is_committed_by_another(&self, node: Node) -> Result<bool> {
        // Every file of a large commit asks the same.
        let memo = &self.memos.is_committed_by_another;
        if let Some(known) = memo.borrow().get(&node) {
            return Ok(*known);
        }
        let answer = self.history.repo.raw_commit(self.history.id(node))?.is_committed_by_another();
        memo.borrow_mut().insert(node, answer);
        Ok(answer)
    }

    /// Whether `node` was made outside the work tree of `addition`, and came there by a
    /// fast-forward or a rebase. A forge's copy does not show where its work was done.
    pub fn was_brought_in(&self, node: Node, addition: &Addition) -> Result<bool> {
        let logs = &self.reflogs()?.logs;
        let made_in = |node| Ok::<_, Error>(self.logged(node)?.and_then(|one| one.made_in));
        let log = if addition.is_committed {
            made_in(addition.node)?
        } else if addition.is_elsewhere {
            let default = self.checkout.followed_branch().map(|default| &default.name);
            logs.iter().position(|log| log.branch.as_ref() == default)
        } else {
            Some(0)
        };
        let own = made_in(node)?;
        let Some(log) = log.filter(|log| own != Some(*log)) else { return Ok(false) };
        if self.history.request(node).is_some() || own.is_none() && self.is_copy(node)? {
            return Ok(false);
        }
        self.depend_on_refs();
        let committed = self.history.header(node)?.committed;
        for arrival in logs[log].arrivals.iter().filter(|one| one.second >= committed) {
            if let (Some(old), Some(new)) =
                (self.if_present(arrival.old), self.if_present(arrival.new))
                && self.is_ancestor(node, new)?
                && !self.is_ancestor(node, old)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl<'a> Versions<'a> {
    pub fn new(timeline: &'a Timeline<'a>) -> Self {
        let (refs, requests) = Default::default();
        Self { timeline, refs, requests, search: RefCell::default() }
    }

    fn refs(&self) -> Result<&Vec<(String, ObjectId)>> {
        self.refs.get_or_try_init(|| {
            self.timeline.depend_on_refs();
            self.timeline.history.repo.all_refs()
        })
    }

    fn requests(&self) -> Result<&BTreeMap<u32, ObjectId>> {
        self.requests.get_or_try_init(|| {
            let refs = self.refs()?.iter();
            Ok(refs.filter_map(|(name, id)| Some((Request::of_ref(name)?, *id))).collect())
        })
    }

    /// The last commit of a request, if this clone has it.
    pub fn head_of(&self, request: Request) -> Result<Option<Node>> {
        let number = match request {
            Request::Local(head) => return Ok(self.timeline.if_present(head)),
            Request::Pull(number) | Request::Merge(number) => number,
        };
        let head = self.requests()?.get(&number);
        if head.is_none() {
            self.timeline.dependencies.borrow_mut().wanted.insert(WantedRequest::Number(number));
        }
        Ok(head.map(|head| self.timeline.history.node(*head)))
    }

    /// The last of the commits that `change` may have been squashed from without saying so: a tip
    /// that was taken apart here, or that of a recent request which changes the same files.
    pub fn unnamed_head_of(&self, change: &LastChange) -> Result<Option<Node>> {
        let (timeline, history, node) = (self.timeline, &self.timeline.history, change.node);
        if let Some(logged) = timeline.logged(node)?.filter(|one| one.made_in.is_some()) {
            logged.leftover.inspect(|_| timeline.depend_on_refs());
            return Ok(logged.leftover.and_then(|tip| timeline.if_present(tip)));
        }
        let own = history.header(node)?;
        let Some(parent) = own.first_parent else { return Ok(None) };
        if self.requests()?.is_empty() || !timeline.is_committed_by_another(node)? {
            return Ok(None);
        }
        let heads = self.requests()?.values().rev().map(|id| history.node(*id));
        let is_older =
            |head: &Node| history.header(*head).is_ok_and(|one| one.committed <= own.committed);
        let changed = |old, new| history.repo.changed(Some(old), history.id(new));
        for head in heads.filter(is_older).take(Request::RECENT) {
            if history.file(head, &change.path)? != history.file(parent, &change.path)?
                && let Some(base) = history.repo.merge_base(history.id(head), history.id(node))?
                && changed(base, head)? == changed(history.id(parent), node)?
                && self.squashed_name(change, head, &[])?.is_some()
            {
                return Ok(Some(head));
            }
        }
        Ok(None)
    }

    /// The file of `change` as `node` has it, under the same name or another of `names`.
    fn file_in<'n>(
        &self,
        node: Node,
        change: &'n LastChange,
        names: &[&'n RepoPath],
    ) -> Result<Option<(&'n RepoPath, TreeEntry)>> {
        for name in [&change.path].into_iter().chain(names.iter().copied()) {
            if let Some(file) = self.timeline.history.file(node, name)? {
                return Ok(Some((name, file)));
            }
        }
        Ok(None)
    }

    /// The file's name in the request that ends in `head`, if `change` does to it what that does.
    pub fn squashed_name<'n>(
        &self,
        change: &'n LastChange,
        head: Node,
        names: &[&'n RepoPath],
    ) -> Result<Option<&'n RepoPath>> {
        let (history, LastChange { node, path, .. }) = (&self.timeline.history, change);
        let (Some((name, theirs)), Some(parent)) =
            (self.file_in(head, change, names)?, history.header(*node)?.first_parent)
        else {
            return Ok(None);
        };
        if history.file(*node, path)?.is_some_and(|ours| ours.id == theirs.id) {
            return Ok(Some(name));
        }
        let base = history.repo.merge_base(history.id(head), history.id(parent))?;
        let Some(base) = base.map(|base| history.node(base)) else { return Ok(None) };
        Ok((self.patch(base, head, name)? == self.patch(parent, *node, path)?).then_some(name))
    }

    /// The earliest version of a change that can be found.
    ///
    /// A version must change the file in the same way. So if Lee rebases old work and then amends
    /// a fix into it, the amended commit is the first. The two may differ where the reflog says
    /// that git replayed a commit, since resolving a conflict is no review, and where an amend
    /// changed nothing that counts.
    pub fn first_of(
        &self,
        tracer: &Tracer<'_>,
        change: &LastChange,
        question: &Question<'_>,
    ) -> Result<LastChange> {
        let (history, mut current) = (&self.timeline.history, change.clone());
        loop {
            let (origin, _) = self.timeline.origin(current.node)?;
            let base = history.header(current.node)?.first_parent;
            let Some(base) = base.filter(|_| origin != Origin::Fresh) else { return Ok(current) };
            let mut earlier = Vec::new();
            for node in self.by_same_author_and_date(current.node)? {
                let header = history.header(node)?;
                if let Some(parent) = header.first_parent
                    && !header.is_merge
                    && self.is_earlier((node, parent), (current.node, base))?
                    && !self.timeline.is_ancestor(node, change.node)?
                {
                    for name in question.names {
                        if let Some(patch) = self.patch(parent, node, name)? {
                            let change = LastChange::exactly(node, name);
                            earlier.push((self.rank(node)?, change, parent, patch));
                            break;
                        }
                    }
                }
            }
            earlier.sort_by_key(|(rank, change, ..)| (*rank, history.id(change.node)));
            let own = if earlier.is_empty() {
                None
            } else {
                self.patch(base, current.node, &current.path)?
            };
            let replayed = earlier
                .iter()
                .rfind(|(_, _, parent, _)| origin == Origin::Replayed && *parent != base);
            if let Some((_, same, ..)) = earlier.iter().find(|(.., patch)| Some(*patch) == own) {
                current = same.clone();
            } else if let Some(amended) = self.amended_into(current.node)? {
                let old = self.file_in(amended, &current, question.names)?;
                match old.zip(history.file(current.node, &current.path)?) {
                    Some(((name, old), new))
                        if tracer.say_the_same(question.focus, name, [old, new])? =>
                    {
                        current = LastChange::exactly(amended, name);
                    }
                    _ => return Ok(LastChange { is_amendment: true, ..current }),
                }
            } else if let Some((_, original, ..)) = replayed {
                current = original.clone();
            } else {
                return Ok(current);
            }
        }
    }

    /// The commit that somebody amended to make `node`, also where a rebase stopped to edit it.
    fn amended_into(&self, node: Node) -> Result<Option<Node>> {
        let (timeline, history) = (self.timeline, &self.timeline.history);
        let by_hand = |one: &Logged| matches!(one.origin, Origin::Amended | Origin::Replayed);
        let previous = timeline.logged(node)?.filter(by_hand).and_then(|one| one.previous);
        let Some(old) = previous.and_then(|id| timeline.if_present(id)) else { return Ok(None) };
        let is_amended =
            history.parents(old)? == history.parents(node)? && self.rank(old)? < self.rank(node)?;
        Ok(is_amended.then_some(old))
    }

    /// Orders the versions of a commit. Scripts make several in one second.
    fn rank(&self, node: Node) -> Result<(i64, bool, usize)> {
        let (origin, position) = self.timeline.origin(node)?;
        Ok((self.timeline.history.header(node)?.committed, origin != Origin::Fresh, position))
    }

    /// Each is a commit and its parent. If nothing else tells them apart, rebases go forwards.
    fn is_earlier(&self, one: (Node, Node), other: (Node, Node)) -> Result<bool> {
        let order = self.rank(one.0)?.cmp(&self.rank(other.0)?);
        Ok(order.is_lt()
            || order.is_eq() && one.1 != other.1 && self.timeline.is_ancestor(one.1, other.1)?)
    }

    /// The commits with the author, the author date and the subject of `node`.
    pub fn namesakes(&self, node: Node) -> Result<Vec<Node>> {
        let history = &self.timeline.history;
        let subject = |node| Ok::<_, Error>(history.repo.commit(history.id(node))?.subject);
        let (own, mut found) = (subject(node)?, Vec::new());
        for other in self.by_same_author_and_date(node)? {
            found.extend((subject(other)? == own).then_some(other));
        }
        Ok(found)
    }

    fn by_same_author_and_date(&self, node: Node) -> Result<Vec<Node>> {
        let history = &self.timeline.history;
        let mut search = self.search.borrow_mut();
        let Search { pending, seen, found } = if let Some(begun) = &mut *search {
            begun
        } else {
            let refs = self.refs()?.iter().map(|(_, id)| (i64::MAX, *id));
            let logged = self.timeline.reflogs()?.commits.iter().map(|(id, one)| (one.second, *id));
            search.insert(Search { pending: refs.chain(logged).collect(), ..Search::default() })
        };
        let wanted = history.header(node)?;
        while pending
            .peek()
            .is_some_and(|(second, _)| *second >= wanted.authored.min(wanted.committed))
        {
            let Some((_, id)) = pending.pop() else { break };
            let next = history.node(id);
            // A reflog may outlive its commits, and a ref may lead to a tree.
            if !seen.insert(next)
                || !(self.timeline.window.contains(next) || history.repo.has_object(id))
            {
                continue;
            }
            let header = match history.header(next) {
                Err(Error::Git(_)) => continue,
                header => header?,
            };
            found.entry((header.author, header.authored)).or_default().push(next);
            let parents = history.parents(next)?.into_iter();
            pending.extend(parents.map(|parent| (header.committed, history.id(parent))));
        }
        let all = found.get(&(wanted.author, wanted.authored)).into_iter().flatten();
        Ok(all.copied().filter(|other| *other != node).collect())
    }

    /// Stands for the lines that a change adds to a file and takes out, wherever they are. `None`
    /// if it leaves the file alone or deletes it.
    fn patch(&self, old: Node, new: Node, path: &RepoPath) -> Result<Option<u64>> {
        let history = &self.timeline.history;
        let (old, new) = (history.file(old, path)?, history.file(new, path)?);
        let sum = |version: Option<TreeEntry>| {
            let bytes = match version {
                Some(file) if file.is_regular_file() => history.repo.object(file.id)?,
                other => other.map(|link| link.id.to_string()).unwrap_or_default().into_bytes(),
            };
            let lines = bytes.split_inclusive(|byte| *byte == b'\n');
            Ok::<_, Error>(
                lines.map(|line| xxh3_64(line.trim_ascii_end())).fold(0, u64::wrapping_add),
            )
        };
        if new.is_none_or(|new| old.is_some_and(|old| old.id == new.id)) {
            return Ok(None);
        }
        Ok(Some(sum(new)?.wrapping_sub(sum(old)?)))
    }
}

impl Drop for Versions<'_> {
    /// The commits aside were read after the timeline saved its index.
    fn drop(&mut self) {
        if self.refs.get().is_some() {
            self.timeline.history.save(usize::MAX);
        }
    }
}
