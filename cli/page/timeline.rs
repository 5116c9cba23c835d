//! The tempo timeline: a bar per hypothesis, with commits as ticks.

use std::fmt::Write;

use forewarn_core::Source;
use forewarn_core::trail::{Bet, Outcome, Standing, Tempo};
use jiff::Timestamp;
use maud::{Markup, html};

use super::Page;
use super::awaiting::stuck_mark;
use super::parts::{day, duration, first_few, link};

const SHOWN: usize = 12;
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

pub fn section(page: &Page<'_>, tempo: &Tempo<'_>) -> Markup {
    let start = tempo.bets.iter().map(|bet| bet.from).min();
    let Some((start, end)) = start.zip(tempo.bets.iter().map(|bet| bet.until).max()) else {
        return html! {};
    };
    let axis = Axis { start, end };
    let mut ticks = page.activity.commit_dates.clone();
    ticks.retain(|date| (start..=end).contains(date));
    ticks.dedup_by(|later, kept| axis.step(*later) - axis.step(*kept) < TICK_SPACING);
    let lanes = tempo.bets.iter().rev().map(|bet| lane(bet, &axis, &ticks));
    html! {
        section #tempo aria-labelledby="tempo-title" {
            h2 #tempo-title { "Tempo " span.count { (tempo.bets.len()) } }
            p.meta { span {
                "Each bar runs from a hypothesis to its verdict, or to now. Ticks are commits."
                @if let Some(usual) = tempo.usual { " A verdict usually takes " (duration(usual)) "." }
            } }
            div.axis aria-hidden="true" { p { span { (axis.label(start)) } span { (axis.label(end)) } } }
            (first_few("lanes", SHOWN, lanes.collect()))
        }
    }
}

fn lane(bet: &Bet<'_>, axis: &Axis, ticks: &[Timestamp]) -> Markup {
    let (decision, standing) = (&bet.hypothesis.decision, Standing::of(bet.hypothesis));
    let width = (axis.step(bet.until) - axis.step(bet.from)).max(TICK_SPACING);
    let left = axis.step(bet.from).min(STEPS - width);
    let mut path = String::new();
    for tick in ticks.iter().filter(|tick| (bet.from..=bet.until).contains(tick)) {
        write!(path, "M{} 15v5", axis.step(*tick)).ok();
    }
    let fill = match standing {
        Standing::Open => "open",
        Standing::Judged(Outcome::Confirmed) => "confirmed",
        Standing::Judged(_) | Standing::Closed => "ended",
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
