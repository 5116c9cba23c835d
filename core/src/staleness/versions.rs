//! Finding what a commit was made from, in the reflogs and behind other refs.
//!
//! git links no copy to its original. But a rebase, a cherry-pick and an amend all keep the author
//! and the author date, and a forge's squash names its request.

use std::cell::RefCell;
use std::collections::{BinaryHeap, HashMap, HashSet};

use once_cell::unsync::OnceCell;
use xxhash_rust::xxh3::xxh3_64;

use super::changes::LastChange;
use super::index::{Author, Node};
use super::timeline::Timeline;
use crate::git::{IdMap, ObjectId, Origin, Request, TreeEntry, WantedRequest};
use crate::{Error, RepoPath, Result};

pub(super) struct Versions<'a> {
    timeline: &'a Timeline<'a>,
    reflog: OnceCell<IdMap<Logged>>,
    refs: OnceCell<Vec<(String, ObjectId)>>,
    requests: OnceCell<HashMap<u32, ObjectId>>,
    search: RefCell<Option<Search>>,
}

/// What the reflogs say of one commit.
#[derive(Clone, Copy)]
struct Logged {
    origin: Origin,
    /// Of its first entry, counted from 1.
    position: usize,
    second: i64,
}

/// A walk through all the commits that anything leads to, newest first, as far as it has been asked.
#[derive(Default)]
struct Search {
    /// Each with a second that it is not newer than.
    pending: BinaryHeap<(i64, ObjectId)>,
    seen: HashSet<Node>,
    found: HashMap<(Author, i64), Vec<Node>>,
}

impl<'a> Versions<'a> {
    pub fn new(timeline: &'a Timeline<'a>) -> Self {
        let (reflog, refs, requests) = Default::default();
        Self { timeline, reflog, refs, requests, search: RefCell::default() }
    }

    fn reflog(&self) -> Result<&IdMap<Logged>> {
        self.reflog.get_or_try_init(|| {
            let mut all = IdMap::default();
            for (entry, position) in
                self.timeline.history.repo.reflog_entries()?.into_iter().zip(1..)
            {
                let new = Logged { origin: entry.origin, position, second: entry.second };
                let logged = all.entry(entry.commit).or_insert(new);
                logged.origin = logged.origin.min(entry.origin);
            }
            Ok(all)
        })
    }

    fn refs(&self) -> Result<&Vec<(String, ObjectId)>> {
        self.refs.get_or_try_init(|| {
            let repo = self.timeline.history.repo;
            self.timeline.dependencies.borrow_mut().refs = Some(repo.refs_stamp());
            repo.all_refs()
        })
    }

    /// How a commit came to be, and where its first entry stands; 0 if it has none.
    fn origin(&self, node: Node) -> Result<(Origin, usize)> {
        let (history, reflog) = (&self.timeline.history, self.reflog()?);
        let header = history.header(node)?;
        Ok(match reflog.get(&history.id(node)) {
            // `git commit -C` takes its date from another commit.
            Some(one) if one.origin == Origin::Fresh && header.authored != header.committed => {
                (Origin::Amended, one.position)
            }
            Some(one) => (one.origin, one.position),
            None => (Origin::Unknown, 0),
        })
    }

    /// Whether a commit seems to have been replayed from another.
    pub fn is_copy(&self, node: Node) -> Result<bool> {
        let header = self.timeline.history.header(node)?;
        Ok(match self.origin(node)?.0 {
            Origin::Fresh | Origin::Amended => false,
            Origin::Replayed => true,
            Origin::Unknown => header.committed != header.authored,
        })
    }

    /// The last commit of a request, if this clone has it.
    pub fn head_of(&self, request: Request) -> Result<Option<Node>> {
        let number = match request {
            Request::Local(head) => return Ok(self.timeline.if_present(head)),
            Request::Pull(number) | Request::Merge(number) => number,
        };
        let heads = self.requests.get_or_try_init(|| {
            let refs = self.refs()?.iter();
            Ok::<_, Error>(
                refs.filter_map(|(name, id)| Some((Request::of_ref(name)?, *id))).collect(),
            )
        })?;
        if !heads.contains_key(&number) {
            self.timeline.dependencies.borrow_mut().wanted.insert(WantedRequest::Number(number));
        }
        Ok(heads.get(&number).map(|head| self.timeline.history.node(*head)))
    }

    /// Whether `node` does to a file what the request that ends in `head` does.
    pub fn is_squash_of(&self, node: Node, head: Node, path: &RepoPath) -> Result<bool> {
        let history = &self.timeline.history;
        let (Some(theirs), Some(parent)) =
            (history.file(head, path)?, history.header(node)?.first_parent)
        else {
            return Ok(false);
        };
        if history.file(node, path)?.is_some_and(|ours| ours.id == theirs.id) {
            return Ok(true);
        }
        let base = history.repo.merge_base(history.id(head), history.id(parent))?;
        let Some(base) = base.map(|base| history.node(base)) else { return Ok(false) };
        Ok(self.patch(base, head, path)? == self.patch(parent, node, path)?)
    }

    /// The earliest version of a change that can be found.
    ///
    /// A version must change the file in the same way. So if Lee rebases old work and then amends
    /// a fix into it, the amended commit is the first. Only where the reflog says that git replayed
    /// a commit may the two differ, since resolving a conflict is no review.
    pub fn first_of(&self, change: &LastChange, names: &[&RepoPath]) -> Result<LastChange> {
        let (history, mut current) = (&self.timeline.history, change.clone());
        loop {
            let (origin, _) = self.origin(current.node)?;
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
                    for name in names {
                        if let Some(patch) = self.patch(parent, node, name)? {
                            let change = LastChange { node, path: (*name).clone(), is_exact: true };
                            earlier.push((self.rank(node)?, change, parent, patch));
                            break;
                        }
                    }
                }
            }
            if earlier.is_empty() {
                return Ok(current);
            }
            earlier.sort_by_key(|(rank, change, ..)| (*rank, history.id(change.node)));
            let own = self.patch(base, current.node, &current.path)?;
            let same = earlier.iter().find(|(.., patch)| Some(*patch) == own);
            let replayed = earlier
                .iter()
                .rfind(|(_, _, parent, _)| origin == Origin::Replayed && *parent != base);
            match same.or(replayed) {
                Some((_, change, ..)) => current = change.clone(),
                None => return Ok(current),
            }
        }
    }

    /// Orders the versions of a commit. Scripts make several in one second.
    fn rank(&self, node: Node) -> Result<(i64, bool, usize)> {
        let (origin, position) = self.origin(node)?;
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
            let logged = self.reflog()?.iter().map(|(id, logged)| (logged.second, *id));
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
