//! The commits that could have known of a reversal, laid out so that a path's last change is a
//! look-up and not a walk.

use std::cell::RefCell;
use std::collections::{BinaryHeap, HashMap};

use super::history::{History, Node, PathKey};
use crate::Result;

/// The window goes on for this many commits that look too old, in case their clocks were wrong.
const SLACK: u8 = 12;

/// A run of first parents.
pub(super) struct Chain {
    /// Newest first.
    pub nodes: Vec<Node>,
    /// The next first parent, which is in an earlier chain or outside the window.
    pub below: Option<Node>,
}

#[derive(Default)]
pub(super) struct Window {
    pub chains: Vec<Chain>,
    /// By node: its chain, and its position in that.
    places: Vec<Option<(u32, u32)>>,
    /// Where a shallow clone's history ends inside the window.
    pub cuts: Vec<Node>,
    ancestry: RefCell<HashMap<(Node, Node), bool>>,
}

/// Where a window ends: at commits that are older than `since` and hold none of the records.
pub(super) struct Horizon<'a> {
    pub since: i64,
    pub holds_a_record: &'a dyn Fn(Node) -> Result<bool>,
    /// The files that those records are in.
    pub record_files: &'a [PathKey],
}

impl Window {
    /// Depends only on its arguments, never on what the index happens to hold.
    pub fn behind(history: &History<'_>, tips: &[Node], horizon: &Horizon<'_>) -> Result<Self> {
        let (mut window, mut undiffed) = (Self::default(), Vec::new());
        let mut starts: Vec<_> = tips.iter().rev().map(|tip| (*tip, SLACK, None)).collect();
        while let Some((start, mut slack, mut holds)) = starts.pop() {
            let mut chain = Chain { nodes: Vec::new(), below: Some(start) };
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
                    starts.extend(
                        history
                            .further_parents(node)
                            .into_iter()
                            .map(|parent| (parent, slack, holds)),
                    );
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
        if self.places.len() <= node as usize {
            self.places.resize(node as usize + 1, None);
        }
        self.places[node as usize] = Some((self.chains.len() as u32, chain.nodes.len() as u32));
        chain.nodes.push(node);
    }

    pub fn place_of(&self, node: Node) -> Option<(u32, u32)> {
        *self.places.get(node as usize)?
    }

    pub fn contains(&self, node: Node) -> bool {
        self.place_of(node).is_some()
    }

    pub fn len(&self) -> usize {
        self.chains.iter().map(|chain| chain.nodes.len()).sum()
    }

    /// Follows first parents from `start` to the first of `stops`, to a commit with no parent, or
    /// to the first commit outside the window.
    pub fn first_of(&self, stops: &[Node], start: Node) -> Node {
        let mut node = start;
        while let Some((chain, position)) = self.place_of(node) {
            let places = stops.iter().filter_map(|stop| self.place_of(*stop));
            let nearest = places.filter(|place| place.0 == chain && place.1 >= position).min();
            let chain = &self.chains[chain as usize];
            match (nearest, chain.below) {
                (Some((_, position)), _) => return chain.nodes[position as usize],
                (None, Some(below)) => node = below,
                (None, None) => return chain.nodes[chain.nodes.len() - 1],
            }
        }
        node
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
        if self.is_on_first_parent_chain(ancestor, descendant) {
            return Ok(true);
        }
        if self.is_on_first_parent_chain(descendant, ancestor) {
            return Ok(false);
        }
        if let Some(known) = self.ancestry.borrow().get(&(ancestor, descendant)) {
            return Ok(*known);
        }
        let found = search(history, ancestor, descendant)?;
        self.ancestry.borrow_mut().insert((ancestor, descendant), found);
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
