//! The decision graph: newest first, each record above those that it replaced.

use std::collections::{HashMap, HashSet};

use forewarn_core::ops::trailers::{Commitment, Event};
use forewarn_core::{Decision, DecisionId, DecisionSet, Source, Status};
use jiff::Timestamp;
use maud::{Markup, html};

use super::Page;
use super::parts::{Text, anchor, day, first_few, link};

const SHOWN: usize = 25;
/// The most commits that are listed under one record.
const EVENTS_SHOWN: usize = 10;
const ALTERNATIVES: &str = "alternatives";

pub fn section(page: &Page<'_>) -> Markup {
    let order = in_drawing_order(page.decision_set);
    let below = order.iter().skip(1).map(Some).chain([None]);
    let nodes = order.iter().zip(below).map(|(decision, below)| {
        node(page, decision, below.is_some_and(|below| replaces(decision, below)))
    });
    html! {
        h2 { "Decision graph " span.count { (order.len()) } }
        p.meta.legend {
            span { i.dot.active {} "in force" }
            span { i.dot {} "ended" }
            span { i.dot.proposed {} "not binding" }
            span { i.stroke {} "replaced the one below" }
            span { i.stroke.untried {} "not taken" }
        }
        (first_few("graph", SHOWN, nodes.collect()))
    }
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
        if drawn.insert((decision.source, &decision.id)) {
            order.push(decision);
            waiting
                .extend(decision_set.replaced_by(decision).filter(|old| replaces(decision, old)));
        }
    }
    order
}

fn node(page: &Page<'_>, decision: &Decision, replaces_next: bool) -> Markup {
    let trail = &page.activity.trail;
    let record = trail.get(decision.id.as_str()).filter(|_| decision.source == Source::Trailers);
    let patterns: Vec<_> = decision.scope.patterns().collect();
    let scope = serde_json::to_string(&patterns).unwrap_or_default();
    let kind = record.and_then(|record| record.kind);
    let listed = decision.details.get(ALTERNATIVES).into_iter().flat_map(|all| all.split(" | "));
    let alternatives: Vec<_> = listed.collect();
    html! {
        li.node.(decision.status.name()).replaces[replaces_next] {
            details id=(anchor(decision.source, &decision.id))
                data-status=(decision.status.name()) data-scope=(scope) {
                summary {
                    i.dot.(decision.status.name()) {}
                    span.title { (Text(&decision.text)) }
                    span.state { (state(decision, record)) }
                    span.meta {
                        code { (Text(decision.id.as_str())) }
                        span { (kind.map_or(decision.source.name(), |kind| kind.name())) }
                        @if let Some(at) = decision.at { span { (day(at)) } }
                        @if !decision.scope.is_empty() { code { (Text(&decision.scope.to_string())) } }
                    }
                }
                (fields(page.decision_set, decision, record))
            }
            @if !alternatives.is_empty() {
                ul.branches aria-label="Alternatives not taken" {
                    @for alternative in alternatives { li { (Text(alternative)) } }
                }
            }
        }
    }
}

fn state(decision: &Decision, record: Option<&Commitment>) -> &'static str {
    match (decision.status, record.and_then(|record| record.outcome)) {
        (Status::Active, _) if record.is_some_and(|record| record.contested) => "contested",
        (Status::Active, _) if record.is_some_and(Commitment::is_hypothesis) => "open",
        (Status::Active, _) => "in force",
        (Status::Retired, Some(outcome)) => outcome.name(),
        (status, _) => status.name(),
    }
}

fn fields(decision_set: &DecisionSet, decision: &Decision, record: Option<&Commitment>) -> Markup {
    let related = |name: &str, ids: &[DecisionId]| {
        let others: Vec<_> =
            ids.iter().filter_map(|id| decision_set.get(decision.source, id)).collect();
        html! {
            @if !others.is_empty() { dt { (name) } }
            @for other in others { dd { (link(other.source, &other.id, &other.text)) } }
        }
    };
    let events = record.map_or(&[][..], |record| &record.events);
    let (earlier, recent) = events.split_at(events.len().saturating_sub(EVENTS_SHOWN));
    html! {
        dl {
            @if let Some(why) = &decision.why { dt { "why" } dd { (Text(why)) } }
            (related("replaces", &decision.supersedes))
            (related("replaced by", &decision.superseded_by))
            @for (name, value) in decision.details.iter().filter(|(name, _)| *name != ALTERNATIVES) {
                dt { (Text(name)) } dd { (Text(value)) }
            }
            dt { "recorded" }
            dd {
                "in " (decision.source.name())
                @if let Some(place) = &decision.location { ", " code { (Text(&place.to_string())) } }
                @if let Some(origin) = &decision.origin { ", on " (Text(origin)) }
                @if let Some(author) = &decision.by { ", by " (Text(author)) }
            }
            @if !recent.is_empty() { dt { "commits" } }
            @for event in recent.iter().rev() { dd { (commit(event)) } }
            @if !earlier.is_empty() { dd { "and " (earlier.len()) " earlier" } }
        }
    }
}

fn commit(event: &Event) -> Markup {
    html! {
        code { (event.commit.short()) } " " (event.relation.name().to_lowercase()) " it: "
        (Text(&event.subject))
    }
}
