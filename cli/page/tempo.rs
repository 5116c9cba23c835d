//! How long hypotheses take to reach a verdict.

use forewarn_core::trailers::{Commitment, Key, Trail};
use jiff::Timestamp;

/// How many verdicts it takes to know the usual time.
const ENOUGH_VERDICTS: usize = 3;
/// An open hypothesis is stuck at this many times the usual time.
const STUCK_FACTOR: i64 = 3;

/// The hypotheses of a trail, in time.
#[derive(Clone, Debug)]
pub struct Tempo<'a> {
    /// In ancestry order.
    pub bets: Vec<Bet<'a>>,
    /// The median seconds from opening to the first verdict, once there are enough verdicts.
    pub usual: Option<i64>,
}

/// One hypothesis, from its opening to its end or to now.
#[derive(Clone, Debug)]
pub struct Bet<'a> {
    /// The record.
    pub hypothesis: &'a Commitment,
    /// When it was opened.
    pub from: Timestamp,
    /// When it was first resolved or replaced; if it is open, now. Never before `from`.
    pub until: Timestamp,
    /// Whether it has been open far longer than is usual.
    pub is_stuck: bool,
}

impl Bet<'_> {
    /// Its length in seconds.
    pub fn seconds(&self) -> i64 {
        self.until.as_second() - self.from.as_second()
    }

    fn is_resolved(&self) -> bool {
        self.hypothesis.events.iter().any(|event| event.relation == Key::Resolves)
    }
}

impl<'a> Tempo<'a> {
    /// The hypotheses as they stand at `now`.
    pub fn of(trail: &'a Trail, now: Timestamp) -> Self {
        let hypotheses = trail.commitments.iter().filter(|one| one.is_hypothesis());
        let mut bets: Vec<_> = hypotheses
            .map(|hypothesis| {
                let from = hypothesis.decision.at.unwrap_or(now);
                let end = hypothesis.events.iter().find(|event| event.ends_it());
                let until = end.map_or(now, |event| event.at).max(from);
                Bet { hypothesis, from, until, is_stuck: false }
            })
            .collect();
        let mut times: Vec<_> =
            bets.iter().filter(|bet| bet.is_resolved()).map(Bet::seconds).collect();
        times.sort_unstable();
        let usual = (times.len() >= ENOUGH_VERDICTS)
            .then(|| times[(times.len() - 1) / 2].midpoint(times[times.len() / 2]));
        for bet in bets.iter_mut().filter(|bet| bet.hypothesis.is_active()) {
            bet.is_stuck = usual.is_some_and(|usual| bet.seconds() > STUCK_FACTOR * usual);
        }
        Self { bets, usual }
    }
}
