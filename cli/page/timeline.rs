//! The tempo timeline: a bar per hypothesis, with commits as ticks.

use std::fmt::Write;

use forewarn_core::Source;
use forewarn_core::ops::trailers::Outcome;
use jiff::Timestamp;
use maud::{Markup, html};

use super::Page;
use super::awaiting::stuck_mark;
use super::parts::{day, duration, link};
use super::tempo::{Bet, Tempo};
use crate::records::swarm::HypothesisStatus;

/// How many bars share an axis. On one axis for years of them, each would be a speck.
const LANES: usize = 12;
/// The steps across the axis.
const STEPS: i64 = 1000;
/// Commits that are closer than this many steps share a tick.
const TICK_SPACING: i64 = 8;

struct Axis {
    start: Timestamp,
    end: Timestamp,
}

impl Axis {
    fn seconds(&self) -> i64 {
        (self.end.as_second() - self.start.as_second()).max(1)
    }

    fn step(&self, at: Timestamp) -> i64 {
        (at.as_second() - self.start.as_second()) * STEPS / self.seconds()
    }

    fn label(&self, at: Timestamp) -> String {
        if self.seconds() < 2 * 86_400 { at.strftime("%F %R").to_string() } else { day(at) }
    }
}

pub fn section(page: &Page<'_>, tempo: &Tempo<'_>) -> Option<Markup> {
    let mut charts = tempo.bets.rchunks(LANES).map(|bets| chart(bets, &page.activity.commit_dates));
    let newest = charts.next()?;
    Some(html! {
        h2 { "Tempo " span.count { (tempo.bets.len()) } }
        p.meta { span {
            "Each bar runs from a hypothesis to its verdict, or to now. Ticks are commits."
            @if let Some(usual) = tempo.usual { " A verdict usually takes " (duration(usual)) "." }
        } }
        (newest)
        @if charts.len() > 0 {
            details.more {
                summary { (tempo.bets.len() - LANES) " earlier" }
                @for chart in charts { (chart) }
            }
        }
    })
}

fn chart(bets: &[Bet<'_>], commit_dates: &[Timestamp]) -> Markup {
    let start = bets.iter().map(|bet| bet.from).min().unwrap_or_default();
    let end = bets.iter().map(|bet| bet.until).max().unwrap_or_default();
    let axis = Axis { start, end };
    let from_start = &commit_dates[commit_dates.partition_point(|&date| date < start)..];
    let mut ticks = from_start[..from_start.partition_point(|&date| date <= end)].to_vec();
    ticks.dedup_by(|later, kept| axis.step(*later) - axis.step(*kept) < TICK_SPACING);
    html! {
        div.axis aria-hidden="true" { p { span { (axis.label(start)) } span { (axis.label(end)) } } }
        ul.lanes { @for bet in bets.iter().rev() { (lane(bet, &axis, &ticks)) } }
    }
}

fn lane(bet: &Bet<'_>, axis: &Axis, ticks: &[Timestamp]) -> Markup {
    let (decision, standing) = (&bet.hypothesis.decision, HypothesisStatus::of(bet.hypothesis));
    let width = (axis.step(bet.until) - axis.step(bet.from)).max(TICK_SPACING);
    let left = axis.step(bet.from).min(STEPS - width);
    let mut path = String::new();
    for tick in ticks.iter().filter(|tick| (bet.from..=bet.until).contains(tick)) {
        write!(path, "M{} 15v5", axis.step(*tick)).ok();
    }
    let fill = match standing {
        HypothesisStatus::Open => "open",
        HypothesisStatus::Judged(Outcome::Confirmed) => "confirmed",
        HypothesisStatus::Judged(_)
        | HypothesisStatus::Closed
        | HypothesisStatus::Contradiction => "ended",
    };
    html! {
        li {
            p.title { (link(Source::Trailers, &decision.id, &decision.text)) }
            svg viewBox={ "0 0 " (STEPS) " 20" } preserveAspectRatio="none" role="img"
                aria-label={ "From " (axis.label(bet.from)) " to " (axis.label(bet.until)) } {
                rect class=(fill) x=(left) y="2" width=(width) height="10" {}
                path d=(path) {}
            }
            p.verdict {
                @if bet.is_stuck { (stuck_mark()) } @else { (standing.name()) }
                " " span { (duration(bet.seconds())) }
            }
        }
    }
}
