//! The commits that could have known of a reversal, laid out so that a path's last change is a
//! look-up and not a walk.

use std::cell::RefCell;
use std::collections::{BinaryHeap, HashMap};

use super::{History, Key, Node};
use crate::Result;

/// The window goes on for this many commits that look too old, in case their clocks were wrong.
const SLACK: u8 = 12;

/// A run of first parents.
struct Chain {
    /// Newest first.
    nodes: Vec<Node>,
    /// The next first parent, which is in an earlier chain or outside the window.
    below: Option<Node>,
    /// The merge that has its newest commit as a further parent.
    merged_by: Option<Node>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    chain: u32,
    position: u32,
}

/// The commits behind some tips. An *aside* window lies on top of another, and holds those that
/// only a commit off the branch leads to: a request's head, or a version from before a rebase.
#[derive(Default)]
pub struct Window<'base> {
    base: Option<&'base Window<'base>>,
    chains: Vec<Chain>,
    /// By node.
    places: Vec<Option<Place>>,
    /// The same for an aside window, whose few nodes would leave that list nearly empty.
    aside_places: HashMap<Node, Place>,
    /// Where a shallow clone's history ends inside the window.
    pub cuts: Vec<Node>,
    ancestry: RefCell<HashMap<(Node, Node), bool>>,
}

/// Where a window ends: at commits that are older than `since` and hold none of the records.
pub struct Horizon<'a> {
    pub since: i64,
    pub holds_a_record: &'a dyn Fn(Node) -> Result<bool>,
    /// The files that those records are in.
    pub record_files: &'a [Key],
}

impl<'base> Window<'base> {
    /// Depends only on its arguments, never on what the index happens to hold.
    pub fn behind(
        history: &History<'_>,
        tips: &[Node],
        horizon: &Horizon<'_>,
        base: Option<&'base Self>,
    ) -> Result<Self> {
        let (mut window, mut undiffed) = (Self { base, ..Self::default() }, Vec::new());
        // `holds` is carried down from commit to commit, until one changes a file of records.
        let mut starts: Vec<_> = tips.iter().rev().map(|tip| (*tip, None, SLACK, None)).collect();
        while let Some((start, merged_by, mut slack, mut holds)) = starts.pop() {
            let mut chain = Chain { nodes: Vec::new(), below: Some(start), merged_by };
            while let Some(node) = chain.below.filter(|node| !window.contains(*node)) {
                let header = history.header(node)?;
                if header.latest_date() >= horizon.since {
                    holds = None;
                } else if holds.is_none() {
                    holds = Some((horizon.holds_a_record)(node)?);
                }
                slack = match slack.checked_sub(1) {
                    _ if holds != Some(false) => SLACK,
                    Some(less) => less,
                    None => break,
                };
                if !header.is_diffed {
                    undiffed.push(node);
                }
                window.place(node, &mut chain);
                window.cuts.extend(header.is_cut.then_some(node));
                if header.is_merge {
                    let (slack, holds) =
                        if holds == Some(false) { (slack / 2, holds) } else { (slack, None) };
                    let parents = history.further_parents(node).into_iter();
                    starts.extend(parents.map(|parent| (parent, Some(node), slack, holds)));
                }
                if holds == Some(true) {
                    history.diff(&[node])?;
                    if history.touched_any(node, horizon.record_files) {
                        holds = None;
                    }
                }
                chain.below = header.first_parent;
            }
            window.chains.extend((!chain.nodes.is_empty()).then_some(chain));
        }
        history.diff(&undiffed)?;
        Ok(window)
    }

    #[expect(clippy::cast_possible_truncation, reason = "there are no more of these than of nodes")]
    fn place(&mut self, node: Node, chain: &mut Chain) {
        let place = Place { chain: self.chains.len() as u32, position: chain.nodes.len() as u32 };
        chain.nodes.push(node);
        if self.is_aside() {
            self.aside_places.insert(node, place);
            return;
        }
        if self.places.len() <= node.index() {
            self.places.resize(node.index() + 1, None);
        }
        self.places[node.index()] = Some(place);
    }

    fn place_of(&self, node: Node) -> Option<Place> {
        if self.is_aside() {
            return self.aside_places.get(&node).copied();
        }
        *self.places.get(node.index())?
    }

    fn chain_of(&self, node: Node) -> Option<&Chain> {
        self.place_of(node).map(|place| &self.chains[place.chain as usize])
    }

    pub fn is_aside(&self) -> bool {
        self.base.is_some()
    }

    /// Whether `node` is in this window itself, rather than in its base.
    pub fn owns(&self, node: Node) -> bool {
        self.place_of(node).is_some()
    }

    pub fn contains(&self, node: Node) -> bool {
        self.owns(node) || self.base.is_some_and(|base| base.contains(node))
    }

    /// The commits that it [owns](Self::owns).
    pub fn nodes(&self) -> impl Iterator<Item = Node> {
        self.chains.iter().flat_map(|chain| chain.nodes.iter().copied())
    }

    /// Those of them that have no parent.
    pub fn roots(&self) -> impl Iterator<Item = Node> {
        let last = self.chains.iter().filter(|chain| chain.below.is_none());
        last.filter_map(|chain| chain.nodes.last().copied())
    }

    /// The merge that brought in `node`, and nothing else.
    pub fn merged_alone_by(&self, node: Node) -> Option<Node> {
        self.chain_of(node).filter(|chain| chain.nodes == [node])?.merged_by
    }

    /// Follows first parents from `start` to the first of `stops`, to a commit with no parent, or
    /// to the first commit outside the window.
    pub fn first_of(&self, stops: &[Node], start: Node) -> Node {
        let mut node = start;
        while let Some(from) = self.place_of(node) {
            let places = stops.iter().filter_map(|stop| self.place_of(*stop));
            let nearest = places.filter(|place| place.chain == from.chain && *place >= from).min();
            let chain = &self.chains[from.chain as usize];
            match (nearest, chain.below) {
                (Some(place), _) => return chain.nodes[place.position as usize],
                (None, Some(below)) => node = below,
                (None, None) => return chain.nodes[chain.nodes.len() - 1],
            }
        }
        self.base.map_or(node, |base| base.first_of(stops, node))
    }

    pub fn is_on_first_parent_chain(&self, node: Node, of: Node) -> bool {
        self.first_of(&[node], of) == node
    }

    /// Whether `ancestor` is `descendant` or one of its ancestors. Exact whatever the clocks said.
    pub fn is_ancestor(
        &self,
        history: &History<'_>,
        ancestor: Node,
        descendant: Node,
    ) -> Result<bool> {
        // A side branch is behind whatever follows its merge, which spares most searches.
        let mut merges =
            std::iter::successors(Some(ancestor), |node| self.chain_of(*node)?.merged_by);
        if merges.any(|node| self.is_on_first_parent_chain(node, descendant)) {
            return Ok(true);
        }
        if self.is_on_first_parent_chain(descendant, ancestor) {
            return Ok(false);
        }
        let ancestry = &self.base.unwrap_or(self).ancestry;
        if let Some(known) = ancestry.borrow().get(&(ancestor, descendant)) {
            return Ok(*known);
        }
        let found = search(history, ancestor, descendant)?;
        ancestry.borrow_mut().insert((ancestor, descendant), found);
        Ok(found)
    }
}

/// Walks down from both, newest first. What lies below `ancestor` cannot lead to it, so the
/// search ends once nothing else is left.
fn search(history: &History<'_>, ancestor: Node, descendant: Node) -> Result<bool> {
    let mut is_below_ancestor = HashMap::from([(descendant, false), (ancestor, true)]);
    let dated = |node| Ok::<_, crate::Error>((history.header(node)?.committed, node));
    let mut queue = BinaryHeap::from([dated(ancestor)?, dated(descendant)?]);
    while queue.iter().any(|(_, node)| !is_below_ancestor[node]) {
        let Some((_, node)) = queue.pop() else { break };
        let is_below = is_below_ancestor[&node];
        for parent in history.parents(node)? {
            if parent == ancestor {
                return Ok(true);
            }
            if is_below_ancestor.get(&parent).is_none_or(|was_below| is_below && !was_below) {
                is_below_ancestor.insert(parent, is_below);
                queue.push(dated(parent)?);
            }
        }
    }
    Ok(false)
}
