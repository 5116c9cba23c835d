//! What waits for a person.

use forewarn_core::ops::trailers::{Commitment, Key};
use forewarn_core::text::counted;
use forewarn_core::{Decision, DecisionId, Goal, Problem, ProblemKind, Source, Status};
use maud::{Markup, html};

use super::parts::{self, Text, code, duration, first_few, link, step};
use super::tempo::{Bet, Tempo};
use super::{Page, flags, record};
use crate::records::reference;
use crate::records::swarm::SwarmRow;

const SHOWN: usize = 3;

pub fn is_fork(problem: &Problem) -> bool {
    problem.kind == ProblemKind::Fork
}

pub fn section(page: &Page<'_>, tempo: &Tempo<'_>) -> Markup {
    let flagged = page.flags.flags.chunk_by(|a, b| a.path == b.path).count();
    let cards = [
        card("Flagged files", Some(flagged), flags::by_rule(page), Some("forewarn review")),
        card("Branches that a reversal hits", None, flags::by_branch(page), None),
        card("Contradictions", None, contradictions(page), None),
        card("Proposals", None, proposals(page), None),
        card("Awaiting evaluation", None, open_bets(tempo), None),
        card("In force, but governing no file", None, without_files(page), None),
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
                    @if let Some(command) = command { span { "one by one: " (code(command)) } }
                }
                (first_few("rows", SHOWN, items))
            }
        }
    })
}

fn contradictions(page: &Page<'_>) -> Vec<Markup> {
    let verdicts = page.swarm.hypotheses.iter().filter(|row| {
        // Once the branches are merged, it is among the forks.
        row.contradiction
            && !page.activity.trail.get(&row.slug).is_some_and(|one| one.contradiction)
    });
    let forks =
        page.decision_set.problems.iter().filter(|problem| is_fork(problem)).map(parts::problem);
    let contested = page.activity.trail.commitments.iter().filter(|one| one.contested);
    verdicts
        .map(|row| split_verdict(page, row))
        .chain(forks)
        .chain(contested.map(challenged))
        .collect()
}

fn split_verdict(page: &Page<'_>, row: &SwarmRow) -> Markup {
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
                        span { (verdict.name()) " on " (code(&worktree.name)) }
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
    let steps = |source: Source, id: &DecisionId| {
        let name = reference(source, id);
        html! {
            p.step {
                "To accept it: " (code(&format!("forewarn ratify {name}")))
                " To turn it down: " (code(&format!("forewarn reject {name}")))
            }
        }
    };
    let decision = |one: &Decision| {
        html! {
            li {
                p.title { (link(one.source, &one.id, &record::title(one))) }
                (page.ties.of(one))
                p.meta {
                    @if let Some(author) = &one.by { span { "by " (Text(author)) } }
                    @if !one.scope.is_empty() { span { "for " (code(&one.scope.to_string())) } }
                }
                (steps(one.source, &one.id))
            }
        }
    };
    let goal = |one: &Goal| {
        html! { li { p.title { "Goal: " (Text(&one.text)) } (steps(one.source, &one.id)) } }
    };
    let goals = page.decision_set.goals.iter().filter(|one| one.status == Status::Proposed);
    goals.map(goal).chain(page.decision_set.with_status(Status::Proposed).map(decision)).collect()
}

fn without_files(page: &Page<'_>) -> Vec<Markup> {
    let item = |one: &Decision| {
        let verb =
            if one.source.is_ledger() && !one.scope.is_empty() { "reverse" } else { "scope" };
        let option = if verb == "reverse" { "--scope " } else { "" };
        let command = format!("forewarn {verb} {} {option}PATH", reference(one.source, &one.id));
        html! {
            li {
                p.title { (link(one.source, &one.id, &one.text)) }
                @if !one.scope.is_empty() { p.tie { (code(&one.scope.to_string())) " matches no file" } }
                (step("To give it files", &command))
            }
        }
    };
    let in_force = page.decision_set.with_status(Status::Active);
    // This checkout may lack the files of another branch's record, and a hypothesis needs none.
    let is_hypothesis =
        |one: &Decision| page.commitment(one).is_some_and(Commitment::is_hypothesis);
    let own =
        in_force.filter(|one| one.origin.is_none() && one.session.is_none() && !is_hypothesis(one));
    own.filter(|one| page.files.covered_by(&one.scope).is_empty()).map(item).collect()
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
