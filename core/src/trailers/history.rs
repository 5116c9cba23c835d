//! The entries behind a tip, without walking the whole history each time.
//!
//! A tip that is a few commits ahead of remembered tips is answered from their memos. Any other
//! (an old commit, a merge of an unseen branch, rewritten history) is answered from the remembered
//! graph of all commits seen. Both depend on commit ids alone, so neither can go out of date.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::entry::TrailerCommit;
use super::{Key, message};
use crate::Result;
use crate::cache::{Cache, CacheKind, Slot, digest};
use crate::git::{IdMap, ObjectId, RawCommit, Repo};

const TIPS: CacheKind = CacheKind { name: "trailer-tip", slots: 256 };
const LISTS: CacheKind = CacheKind { name: "trailer-list", slots: 32 };
const GRAPH: CacheKind = CacheKind { name: "trailer-graph", slots: 1 };
/// How many commits are read in search of remembered tips before the graph is loaded.
const NEARBY: usize = 64;

/// The answer for one tip.
struct Behind {
    rank: i64,
    entries: Vec<TrailerCommit>,
    /// The key under which `entries`, or a part of them, were found in the cache.
    stored_as: Option<u128>,
}

/// Most commits add no entry, so a tip's memo only points to a list that many tips share.
#[derive(Serialize, Deserialize)]
struct TipMemo {
    rank: i64,
    list: u128,
}

fn rank(authored: i64, parents: impl IntoIterator<Item = i64>) -> i64 {
    parents.into_iter().map(|rank| rank + 1).fold(authored, i64::max)
}

/// Sorts entries into ancestry order, each once.
pub(crate) fn put_in_order(entries: &mut Vec<TrailerCommit>) {
    entries.sort_by_key(|entry| (entry.rank, entry.commit));
    entries.dedup_by_key(|entry| entry.commit);
}

pub(crate) struct History<'a> {
    repo: &'a Repo,
    cache: &'a Cache,
    /// Besides a commit's id, where a shallow clone ends decides the history behind it.
    grafts: u128,
}

impl<'a> History<'a> {
    pub fn new(repo: &'a Repo, cache: &'a Cache) -> Self {
        Self { repo, cache, grafts: digest(repo.shallow_commits()) }
    }

    /// The entries of `tip` and its ancestors, in ancestry order.
    pub fn entries(&self, tip: ObjectId) -> Result<Vec<TrailerCommit>> {
        if let Some(behind) = self.remembered(tip) {
            return Ok(behind.entries);
        }
        Ok(self.work_out(tip)?.1)
    }

    /// Stands for the entries behind `tip`. After an ordinary commit it decodes none of them.
    pub fn fingerprint(&self, tip: ObjectId) -> Result<u128> {
        let list = match self.inherited(tip)? {
            Some(memo) => memo.list,
            None => self.work_out(tip)?.0,
        };
        Ok(list ^ self.grafts)
    }

    /// The memo of `tip`, if a straight run of commits with no entry leads to a remembered one.
    fn inherited(&self, tip: ObjectId) -> Result<Option<TipMemo>> {
        let (mut id, mut dates) = (tip, Vec::new());
        while dates.len() < NEARBY {
            if let Some(mut memo) = self.slot(TIPS, &id).load::<TipMemo>() {
                memo.rank = dates.iter().rfold(memo.rank, |parent, &date| rank(date, [parent]));
                if id != tip {
                    self.slot(TIPS, &tip).store(&memo);
                }
                return Ok(Some(memo));
            }
            let commit = self.repo.raw_commit(id)?;
            match commit.parents[..] {
                [parent] if TrailerCommit::bearing(&commit).is_none() => id = parent,
                _ => break,
            }
            dates.push(commit.authored().as_second());
        }
        Ok(None)
    }

    /// Finds and remembers the entries behind `tip`. Returns them with the key of their list.
    fn work_out(&self, tip: ObjectId) -> Result<(u128, Vec<TrailerCommit>)> {
        let behind = match self.extended(tip, &mut { NEARBY })? {
            Some(behind) => behind,
            None => self.through_graph(tip)?,
        };
        let list = digest(&behind.entries.iter().map(|entry| entry.commit).collect::<Vec<_>>());
        if behind.stored_as != Some(list) {
            self.slot(LISTS, &list).store(&behind.entries);
        }
        self.slot(TIPS, &tip).store(&TipMemo { rank: behind.rank, list });
        Ok((list, behind.entries))
    }

    fn slot(&self, kind: CacheKind, subject: &impl std::hash::Hash) -> Slot {
        self.cache.slot(kind, subject, &self.grafts)
    }

    fn remembered(&self, tip: ObjectId) -> Option<Behind> {
        let TipMemo { rank, list } = self.slot(TIPS, &tip).load()?;
        Some(Behind { rank, entries: self.slot(LISTS, &list).load()?, stored_as: Some(list) })
    }

    /// `None` if some path from `tip` meets no remembered commit within the `budget`.
    fn extended(&self, tip: ObjectId, budget: &mut usize) -> Result<Option<Behind>> {
        let Some(left) = budget.checked_sub(1) else { return Ok(None) };
        *budget = left;
        let commit = self.repo.raw_commit(tip)?;
        let mut parents = Vec::new();
        for &parent in &commit.parents {
            let behind = match self.remembered(parent) {
                None => self.extended(parent, budget)?,
                found => found,
            };
            let Some(behind) = behind else { return Ok(None) };
            parents.push(behind);
        }
        let rank = rank(commit.authored().as_second(), parents.iter().map(|parent| parent.rank));
        let merged = parents.into_iter().reduce(|mut first, other| {
            first.entries.extend(other.entries);
            put_in_order(&mut first.entries);
            first
        });
        let mut behind = merged.unwrap_or(Behind { rank, entries: Vec::new(), stored_as: None });
        behind.rank = rank;
        behind.entries.extend(
            TrailerCommit::of(self.repo, &commit)?.map(|entry| TrailerCommit { rank, ..entry }),
        );
        Ok(Some(behind))
    }

    /// The author date of every commit behind `tips`, and those with an `Honors:` line, parents
    /// first.
    pub fn activity(&self, tips: &[ObjectId]) -> Result<(Vec<Timestamp>, Vec<TrailerCommit>)> {
        let (graph, places) = self.graph_with(tips)?;
        let (mut dates, mut honoring) = (Vec::new(), Vec::new());
        let nodes = graph.nodes.iter().zip(graph.reached(&places));
        for (node, _) in nodes.filter(|(_, is_reached)| *is_reached) {
            dates.push(Timestamp::from_second(node.authored).unwrap_or_default());
            if node.may_honor {
                honoring.push(TrailerCommit::unjudged(&self.repo.raw_commit(node.id)?));
            }
        }
        Ok((dates, honoring))
    }

    fn through_graph(&self, tip: ObjectId) -> Result<Behind> {
        let (graph, places) = self.graph_with(&[tip])?;
        Ok(graph.behind(places[0]))
    }

    /// The remembered graph, extended to hold `tips`, and their places in it.
    fn graph_with(&self, tips: &[ObjectId]) -> Result<(Graph, Vec<usize>)> {
        let slot = self.slot(GRAPH, &());
        let mut graph: Graph = slot.load().unwrap_or_default();
        let mut places: Places = graph.nodes.iter().map(|node| node.id).zip(0..).collect();
        let mut unplaced = IdMap::default();
        let visit = |commit: RawCommit| {
            let entry = TrailerCommit::of(self.repo, &commit)?.map(Box::new);
            let authored = commit.authored().as_second();
            let may_honor = message::mentions(commit.message(), |key| key == Key::Honors);
            let (id, parents) = (commit.id, commit.parents);
            unplaced.insert(id, Unplaced { parents, authored, may_honor, entry });
            Ok(())
        };
        self.repo.walk_commits(tips, |id| places.contains_key(id), visit)?;
        let is_worth_storing = unplaced.len() >= NEARBY;
        let found = tips.iter().map(|&tip| graph.extend(tip, &mut unplaced, &mut places)).collect();
        if is_worth_storing {
            slot.store(&graph);
        }
        Ok((graph, found))
    }
}

/// Where each commit is in [`Graph::nodes`].
type Places = IdMap<usize>;

/// Commits with all their ancestors, parents first.
#[derive(Default, Serialize, Deserialize)]
struct Graph {
    nodes: Vec<Node>,
    /// The places of a child and of its parent, in the order of the children.
    edges: Vec<(usize, usize)>,
    entries: Vec<(usize, TrailerCommit)>,
}

#[derive(Serialize, Deserialize)]
struct Node {
    id: ObjectId,
    rank: i64,
    authored: i64,
    may_honor: bool,
}

struct Unplaced {
    parents: Vec<ObjectId>,
    authored: i64,
    may_honor: bool,
    entry: Option<Box<TrailerCommit>>,
}

impl Graph {
    /// Adds the commits behind `tip`, and returns its place.
    fn extend(
        &mut self,
        tip: ObjectId,
        unplaced: &mut IdMap<Unplaced>,
        places: &mut Places,
    ) -> usize {
        places.reserve(unplaced.len());
        let mut path: Vec<_> = unplaced.remove_entry(&tip).into_iter().collect();
        while let Some((id, commit)) = path.pop() {
            if let Some(parent) = commit.parents.iter().find_map(|id| unplaced.remove_entry(id)) {
                path.extend([(id, commit), parent]);
                continue;
            }
            let place = self.nodes.len();
            let first_edge = self.edges.len();
            let parents = commit.parents.iter().filter_map(|parent| places.get(parent));
            self.edges.extend(parents.map(|&parent| (place, parent)));
            let ranks = self.edges[first_edge..].iter().map(|edge| self.nodes[edge.1].rank);
            let rank = rank(commit.authored, ranks);
            self.nodes.push(Node {
                id,
                rank,
                authored: commit.authored,
                may_honor: commit.may_honor,
            });
            self.entries
                .extend(commit.entry.map(|entry| (place, TrailerCommit { rank, ..*entry })));
            places.insert(id, place);
        }
        places[&tip]
    }

    /// For each place, whether it is behind one of `tips`.
    fn reached(&self, tips: &[usize]) -> Vec<bool> {
        let mut is_reached = vec![false; self.nodes.len()];
        for &tip in tips {
            is_reached[tip] = true;
        }
        for &(child, parent) in self.edges.iter().rev() {
            is_reached[parent] |= is_reached[child];
        }
        is_reached
    }

    fn behind(self, tip: usize) -> Behind {
        let is_reached = self.reached(&[tip]);
        let reached = self.entries.into_iter().filter(|(place, _)| is_reached[*place]);
        let mut entries = reached.map(|(_, entry)| entry).collect();
        put_in_order(&mut entries);
        Behind { rank: self.nodes[tip].rank, entries, stored_as: None }
    }
}
