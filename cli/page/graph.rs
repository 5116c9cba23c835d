//! The decision graph: newest first, each record above those that it replaced.

use std::collections::{HashMap, HashSet};

use forewarn_core::{Decision, DecisionSet, Source};
use jiff::Timestamp;
use maud::{Markup, html};

use super::Page;
use super::parts::{Text, first_few};
use super::record::{self, ALTERNATIVES, is_restated};

const SHOWN: usize = 25;
/// Lines beyond so many side by side share the last lane.
const MAX_LANES: usize = 4;

/// The part of a line that passes one record: its lane, and "from", "to" or neither.
type Rail = (usize, &'static str);

pub fn section(page: &Page<'_>) -> Markup {
    let order = in_drawing_order(page.decision_set);
    let rails = rails(page.decision_set, &order);
    let lanes = rails.iter().flatten().map(|(lane, _)| lane).max().unwrap_or(&0);
    let nodes = order.iter().enumerate().map(|(row, decision)| {
        let replaces_next = order.get(row + 1).is_some_and(|below| replaces(decision, below));
        let class = if is_restated(page, decision) { "restated" } else { decision.status.name() };
        let listed =
            decision.details.get(ALTERNATIVES).into_iter().flat_map(|all| all.split(" | "));
        let alternatives: Vec<_> = listed.collect();
        html! {
            li.node.(class).replaces[replaces_next] {
                @for (lane, end) in &rails[row] { i.rail.(end) style={ "--lane:" (lane) } {} }
                (record::folded(page, decision))
                @if !alternatives.is_empty() {
                    ul.branches aria-label="Alternatives not taken" {
                        @for alternative in alternatives { li { (Text(alternative)) } }
                    }
                }
            }
        }
    });
    html! {
        h2 { "Decision graph " span.count { (order.len()) } }
        p.meta.legend {
            span { i.dot.active {} "in force" }
            span { i.dot {} "ended" }
            span { i.dot.proposed {} "not binding" }
            span { i.stroke {} "leads down to what it replaced" }
            span { i.stroke.untried {} "not taken" }
        }
        div style={ "--lanes:" (lanes) } { (first_few("graph", SHOWN, nodes.collect())) }
    }
}

/// For each row, the lines to records that are not straight below their successor.
fn rails(decision_set: &DecisionSet, order: &[&Decision]) -> Vec<Vec<Rail>> {
    let rows: HashMap<_, usize> = order.iter().map(|one| (one.source, &one.id)).zip(0..).collect();
    let (mut rails, mut free_from) = (vec![Vec::new(); order.len()], [0; MAX_LANES]);
    for (from, new) in order.iter().enumerate() {
        let replaced = decision_set.replaced_by(new).filter(|old| replaces(new, old));
        let mut ends: Vec<_> = replaced.map(|old| rows[&(old.source, &old.id)]).collect();
        ends.sort_unstable();
        for to in ends.into_iter().filter(|to| *to > from + 1) {
            let lane = free_from.iter().position(|row| *row <= from).unwrap_or(MAX_LANES - 1);
            for rail in rails.iter_mut().take(to).skip(free_from[lane].max(from + 1)) {
                rail.push((lane + 1, ""));
            }
            rails[from].push((lane + 1, "from"));
            rails[to].push((lane + 1, "to"));
            free_from[lane] = free_from[lane].max(to);
        }
    }
    rails
}

fn replaces(new: &Decision, old: &Decision) -> bool {
    new.source.id_space() == old.source.id_space() && old.superseded_by.contains(&new.id)
}

fn in_drawing_order(decision_set: &DecisionSet) -> Vec<&Decision> {
    // Each source lists its records in order, whatever dates they carry.
    let mut latest: HashMap<Source, Option<Timestamp>> = HashMap::new();
    let mut dated: Vec<_> = (decision_set.decisions.iter())
        .map(|decision| {
            let latest = latest.entry(decision.source).or_default();
            *latest = decision.at.max(*latest);
            (decision.superseded_by.is_empty(), *latest, decision)
        })
        .collect();
    dated.sort_by_key(|&(is_unreplaced, date, _)| (is_unreplaced, date));
    let mut waiting: Vec<&Decision> = dated.into_iter().map(|(.., decision)| decision).collect();
    let (mut order, mut drawn) = (Vec::new(), HashSet::new());
    while let Some(decision) = waiting.pop() {
        if drawn.insert((decision.source.id_space(), &decision.id)) {
            order.push(decision);
            // Every line leads down, so a record waits for the last of its successors.
            let is_due = |old: &&Decision| {
                replaces(decision, old)
                    && old
                        .superseded_by
                        .iter()
                        .all(|id| drawn.contains(&(old.source.id_space(), id)))
            };
            waiting.extend(decision_set.replaced_by(decision).filter(is_due));
        }
    }
    order
}
