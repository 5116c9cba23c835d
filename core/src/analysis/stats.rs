//! What the flags that were shown came to.

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::Timestamp;
use once_cell::unsync::OnceCell;
use schemars::JsonSchema;
use serde::Serialize;

use super::Files;
use crate::activity::{NoticeRecord, Surface};
use crate::staleness::{Flag, Report, Selection};
use crate::{Checkout, Decision, DecisionId, DecisionSet, RepoPath, Result, Source, Validation};

/// What became of a flag that was shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Settlement {
    /// It needed a change: its matches are gone, or someone who knew of the reversal changed it.
    Redone,
    /// It held as it was: it was validated, or its matches were waived.
    Holds,
    /// It was marked as a false flag.
    Wrong,
    /// It is still flagged here, or waits for a merge.
    Open,
    /// This checkout does not track the file: it was deleted or moved, or is on another branch.
    Gone,
    /// The history at hand is too short to tell.
    Unknown,
}

/// One flagged file and reversal, however often it was shown.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "Fired")]
pub struct ShownFlag {
    /// When it was first shown.
    #[schemars(with = "String")]
    pub at: Timestamp,
    /// Where it was first shown.
    pub surface: Surface,
    /// The file.
    pub path: RepoPath,
    /// The reversal.
    pub reversal: DecisionId,
    /// What became of it.
    pub outcome: Settlement,
}

/// Counts, which name nothing.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Totals {
    /// Flags shown, each file and reversal once.
    pub total: usize,
    /// Of those, how many were shown at each place.
    pub by_surface: BTreeMap<Surface, usize>,
    /// Of those, how many interrupted an agent.
    pub interrupted: usize,
    /// Needed a change, and got it.
    pub redone: usize,
    /// Held as they were.
    pub holds: usize,
    /// Marked as false flags.
    pub wrong: usize,
    /// Still flagged, or waiting for a merge.
    pub open: usize,
    /// Not tracked in this checkout.
    pub gone: usize,
    /// The history is too short to tell.
    pub unknown: usize,
    /// The share that needed a change: redone / (redone + holds + wrong), as a whole percentage.
    pub precision: Option<usize>,
    /// Files that were not flagged, but for which an agent was told of a recent reversal.
    pub told_early: usize,
}

/// This clone's log of notices, set against the ledger and the history.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Stats {
    /// The counts.
    pub totals: Totals,
    /// Oldest first.
    #[serde(rename = "fires")]
    pub shown: Vec<ShownFlag>,
    /// The flags at HEAD. `None` if the history is too short to tell.
    #[serde(skip)]
    pub flags: Option<Vec<Flag>>,
}

/// Leaves out re-scopes, and reversals that the checkout's view does not hold.
pub fn stats(checkout: &Checkout) -> Result<Stats> {
    let decision_set = checkout.decision_set()?;
    let report =
        match checkout.stale(&Selection { include_uncommitted: true, ..Selection::default() }) {
            Err(error) if error.is_cannot_tell() => None,
            report => Some(report?),
        };
    let log = checkout.logged_notices();
    let judge = Judge::new(checkout, decision_set, report.as_ref());

    let (mut totals, mut shown) = (Totals::default(), Vec::new());
    for showings in by_file_and_reversal(&log) {
        let Some((was, reversal)) = reversal_of(decision_set, showings[0]) else { continue };
        let Some(first) = showings.iter().find(|notice| notice.flagged) else {
            totals.told_early += 1;
            continue;
        };
        let outcome = judge.settlement(&first.path, was, reversal)?;
        totals.count(outcome, &showings);
        let (path, reversal) = (first.path.clone(), first.reversal.clone());
        shown.push(ShownFlag { at: first.at, surface: first.surface, path, reversal, outcome });
    }
    totals.precision =
        (100 * totals.redone).checked_div(totals.redone + totals.holds + totals.wrong);
    Ok(Stats { totals, shown, flags: report.map(|report| report.flags) })
}

fn by_file_and_reversal(log: &[NoticeRecord]) -> Vec<Vec<&NoticeRecord>> {
    let mut groups: HashMap<_, Vec<&NoticeRecord>> = HashMap::new();
    for notice in log {
        groups
            .entry((&notice.path, notice.source.id_space(), &notice.reversal))
            .or_default()
            .push(notice);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| (group[0].at, &group[0].path, &group[0].reversal));
    groups
}

fn reversal_of<'a>(
    decision_set: &'a DecisionSet,
    notice: &NoticeRecord,
) -> Option<(&'a Decision, &'a Decision)> {
    let (was, reversal) = (
        decision_set.get(notice.source, &notice.was)?,
        decision_set.get(notice.source, &notice.reversal)?,
    );
    (!was.says_the_same_as(reversal) || was.id == reversal.id).then_some((was, reversal))
}

impl Totals {
    fn count(&mut self, outcome: Settlement, showings: &[&NoticeRecord]) {
        self.total += 1;
        self.interrupted += usize::from(showings.iter().any(|notice| notice.interrupted));
        for surface in showings.iter().map(|notice| notice.surface).collect::<HashSet<_>>() {
            *self.by_surface.entry(surface).or_default() += 1;
        }
        *match outcome {
            Settlement::Redone => &mut self.redone,
            Settlement::Holds => &mut self.holds,
            Settlement::Wrong => &mut self.wrong,
            Settlement::Open => &mut self.open,
            Settlement::Gone => &mut self.gone,
            Settlement::Unknown => &mut self.unknown,
        } += 1;
    }
}

struct Judge<'a> {
    checkout: &'a Checkout,
    decision_set: &'a DecisionSet,
    validations: HashMap<(Source, &'a DecisionId), Vec<&'a Validation>>,
    /// Each unsettled path, with the decision in force. `None` if the history does not tell.
    unsettled: Option<HashSet<(&'a RepoPath, &'a DecisionId)>>,
    tracked: OnceCell<Files>,
}

impl<'a> Judge<'a> {
    fn new(
        checkout: &'a Checkout,
        decision_set: &'a DecisionSet,
        report: Option<&'a Report>,
    ) -> Self {
        let mut validations: HashMap<_, Vec<_>> = HashMap::new();
        for one in &decision_set.validations {
            validations
                .entry((one.decision_source.id_space(), &one.decision))
                .or_default()
                .push(one);
        }
        let unsettled = report.map(|report| {
            report
                .flags
                .iter()
                .chain(&report.behind)
                .map(|flag| (&flag.path, &flag.now.id))
                .collect()
        });
        Self { checkout, decision_set, validations, unsettled, tracked: OnceCell::new() }
    }

    fn settlement(
        &self,
        path: &RepoPath,
        was: &'a Decision,
        reversal: &'a Decision,
    ) -> Result<Settlement> {
        let chain = self.decision_set.supersession_chain(reversal);
        let is_in =
            |unsettled: &HashSet<_>| chain.iter().any(|one| unsettled.contains(&(path, &one.id)));
        if self.unsettled.as_ref().is_some_and(is_in) {
            return Ok(Settlement::Open);
        }
        let naming = |one: &'a Decision| {
            self.validations.get(&(one.source.id_space(), &one.id)).into_iter().flatten()
        };
        let of_old = naming(was).filter(|validation| Some(validation.at) >= reversal.at);
        let validations = chain.iter().flat_map(|one| naming(one)).chain(of_old);
        let covering = validations.filter(|one| one.scope.is_empty() || one.scope.covers(path));
        let tracked = || self.tracked.get_or_try_init(|| Files::tracked_in(self.checkout));
        Ok(match covering.map(|validation| validation.wrong).max() {
            Some(true) => Settlement::Wrong,
            Some(false) => Settlement::Holds,
            None if tracked()?.named(path.as_str()).is_none() => Settlement::Gone,
            None if self.unsettled.is_none() => Settlement::Unknown,
            None if chain.iter().any(|one| self.checkout.has_waiver(one, path)) => {
                Settlement::Holds
            }
            None => Settlement::Redone,
        })
    }
}
