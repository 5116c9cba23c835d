//! What waits for a person.

use std::cmp::Reverse;

use forewarn_core::ops::trailers::{Bet, Commitment, Key, Row, Tempo};
use forewarn_core::staleness::Flag;
use forewarn_core::text::counted;
use forewarn_core::{Decision, DecisionId, Goal, Problem, ProblemKind, Source, Status};
use maud::{Markup, html};

use super::Page;
use super::parts::{self, Text, duration, first_few, link};
use crate::records::reference;

const SHOWN: usize = 3;

pub fn is_fork(problem: &Problem) -> bool {
    problem.kind == ProblemKind::Fork
}

pub fn section(page: &Page<'_>, tempo: &Tempo<'_>) -> Markup {
    let flagged = page.flags.flags.chunk_by(|a, b| a.path == b.path).count();
    let cards = [
        card("Flagged files", Some(flagged), flags(page), Some("forewarn review")),
        card("Contradictions", None, contradictions(page), None),
        card("Proposals", None, proposals(page), None),
        card("Awaiting evaluation", None, open_bets(tempo), None),
    ];
    let behind = page.flags.behind.chunk_by(|a, b| a.path == b.path).count();
    html! {
        h2 { "Awaiting a person" }
        @if cards.iter().any(Option::is_some) {
            div.cards { @for card in cards.into_iter().flatten() { (card) } }
        } @else if page.gaps.is_empty() {
            p.calm { "No file is flagged, and no proposal, hypothesis or contradiction is open." }
        } @else {
            p.calm { "Cannot tell from the history in this clone." }
        }
        @if behind > 0 {
            p.calm { "Merge the default branch: it has already settled " (counted(behind, "file")) "." }
        }
    }
}

/// `count` is what the title counts, if that is not the items.
fn card(
    title: &str,
    count: Option<usize>,
    items: Vec<Markup>,
    command: Option<&str>,
) -> Option<Markup> {
    (!items.is_empty()).then(|| {
        html! {
            div.card {
                div.meta {
                    h3 { (title) " " span.count { (count.unwrap_or(items.len())) } }
                    @if let Some(command) = command { code { (command) } }
                }
                (first_few("rows", SHOWN, items))
            }
        }
    })
}

/// One item per reversal, the one with the most files first.
fn flags(page: &Page<'_>) -> Vec<Markup> {
    let mut flags: Vec<&Flag> = page.flags.flags.iter().collect();
    flags.sort_by_key(|flag| (flag.now.source, &flag.now.id, &flag.was.id));
    let mut groups: Vec<_> = flags.chunk_by(|a, b| (&a.now, &a.was) == (&b.now, &b.was)).collect();
    groups.sort_by_key(|group| Reverse(group.len()));
    let item = |group: &[&Flag]| {
        let Flag { was, now, .. } = group[0];
        let paths = group.iter().map(|flag| html! { li { code { (Text(flag.path.as_str())) } } });
        html! {
            li {
                p.title { (link(now.source, &now.id, &now.text)) }
                p.meta { span { (counted(group.len(), "file")) " last changed under " s { (Text(&was.text)) } } }
                (first_few("paths", 2, paths.collect()))
            }
        }
    };
    groups.into_iter().map(item).collect()
}

fn contradictions(page: &Page<'_>) -> Vec<Markup> {
    let verdicts = page.swarm.hypotheses.iter().filter(|row| row.contradiction);
    let forks =
        page.decision_set.problems.iter().filter(|problem| is_fork(problem)).map(parts::problem);
    let contested = page.activity.trail.commitments.iter().filter(|one| one.contested);
    verdicts
        .map(|row| split_verdict(page, row))
        .chain(forks)
        .chain(contested.map(challenged))
        .collect()
}

fn split_verdict(page: &Page<'_>, row: &Row) -> Markup {
    let id = DecisionId::new(&row.slug);
    html! {
        li {
            p.title {
                @if page.decision_set.get(Source::Trailers, &id).is_some() {
                    (link(Source::Trailers, &id, &row.text))
                } @else {
                    (Text(&row.text))
                }
                " " strong.alert { "⚠ worktrees disagree" }
            }
            p.meta {
                @for (worktree, verdict) in page.swarm.worktrees.iter().zip(&row.verdicts) {
                    @if let Some(verdict) = verdict {
                        span { (verdict.name()) " on " code { (Text(&worktree.name)) } }
                    }
                }
                span { "opened by " code { (row.commit.short()) } }
            }
        }
    }
}

fn challenged(record: &Commitment) -> Markup {
    let challenge = record.events.iter().rfind(|event| event.relation == Key::Challenges);
    html! {
        li {
            p.title { (link(Source::Trailers, &record.decision.id, &record.decision.text)) }
            @if let Some(challenge) = challenge {
                p.meta { span {
                    "challenged by " code { (challenge.commit.short()) } " " (Text(&challenge.subject))
                } }
            }
        }
    }
}

fn proposals(page: &Page<'_>) -> Vec<Markup> {
    let next_step = |source: Source, id: &DecisionId| {
        html! {
            @if source.is_ledger() {
                code { "forewarn ratify " (reference(source, id)) }
            } @else {
                span { (source.name()) " " (Text(id.as_str())) }
            }
        }
    };
    let decision = |one: &Decision| {
        html! {
            li {
                p.title { (link(one.source, &one.id, &one.text)) }
                p.meta {
                    @if let Some(author) = &one.by { span { "by " (Text(author)) } }
                    (next_step(one.source, &one.id))
                }
            }
        }
    };
    let goal = |one: &Goal| {
        html! { li { p.title { "Goal: " (Text(&one.text)) } p.meta { (next_step(one.source, &one.id)) } } }
    };
    let goals = page.decision_set.goals.iter().filter(|one| one.status == Status::Proposed);
    goals.map(goal).chain(page.decision_set.with_status(Status::Proposed).map(decision)).collect()
}

/// The longest open first, which puts the stuck ones on top.
fn open_bets(tempo: &Tempo<'_>) -> Vec<Markup> {
    let mut open: Vec<_> = tempo.bets.iter().filter(|bet| bet.hypothesis.is_active()).collect();
    open.sort_by_key(|bet| bet.from);
    let item = |bet: &Bet<'_>| {
        let Commitment { decision, predicts, invalidated_by, .. } = bet.hypothesis;
        html! {
            li {
                p.title {
                    (link(Source::Trailers, &decision.id, &decision.text))
                    @if bet.is_stuck { " " (stuck_mark()) }
                }
                p.meta {
                    span { "open for " (duration(bet.seconds())) }
                    @if let Some(predicts) = predicts {
                        span { "predicts: " (Text(predicts)) }
                    } @else if let Some(disproof) = invalidated_by {
                        span { "invalidated by: " (Text(disproof)) }
                    }
                }
            }
        }
    };
    open.into_iter().map(item).collect()
}

pub fn stuck_mark() -> Markup {
    html! { strong.alert { "⚠ stuck" } }
}
