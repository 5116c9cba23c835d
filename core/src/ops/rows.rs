//! Adding decisions, validations and goals.

use std::time::Duration;

use jiff::Timestamp;

use super::RecordError;
use super::store::Store;
use crate::ledger::write::NewRow;
use crate::ledger::{self, MAX_TEXT_BYTES};
use crate::{
    Checkout, Decision, DecisionId, DecisionSet, Error, Goal, Records, Scope, Source, Status,
    Validation,
};

/// The longest wait for the clock. A commit dated later than this has a wrong date.
const MAX_WAIT: Duration = Duration::from_secs(2);
/// git may read a coarser clock than ours.
const CLOCK_MARGIN: Duration = Duration::from_millis(20);

/// A decision to record. With `supersedes`, a reversal.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    /// The rule. A reversal without one keeps the old text, and so only re-scopes.
    pub text: Option<String>,
    /// The reason.
    pub why: Option<String>,
    /// The files that it governs. A reversal without a scope keeps the old one.
    pub scope: Scope,
    /// The ledger decisions in force that it replaces.
    pub supersedes: Vec<Decision>,
    /// Whether it waits for a person before it binds.
    pub proposed: bool,
    /// Whether it stays on this machine. Replacing a private decision always does.
    pub private: bool,
}

/// What someone found on checking files against a reversal.
#[derive(Clone, Debug, Default)]
pub struct Check {
    /// The files checked. Empty means all.
    pub scope: Scope,
    /// Whether the flag was a false one.
    pub wrong: bool,
    /// A remark.
    pub note: Option<String>,
}

/// A decision that has passed every check, and is not written yet.
#[derive(Clone, Debug)]
pub struct Plan(Decision);

impl Plan {
    /// The decision as it would be recorded.
    pub fn decision(&self) -> &Decision {
        &self.0
    }

    /// Writes it, creating the ledger if need be.
    pub fn record(self, checkout: &Checkout) -> Result<Decision, RecordError> {
        let Self(decision) = self;
        // Another writer may have replaced the same decision since the decision set was read.
        let is_first = |records: &Records| {
            for rival in records.decisions.iter().filter(|other| other.status.has_bound()) {
                if let Some(id) =
                    rival.supersedes.iter().find(|id| decision.supersedes.contains(id))
                {
                    return Err(RecordError::AlreadySuperseded {
                        id: id.clone(),
                        by: rival.id.clone(),
                    });
                }
            }
            Ok(())
        };
        let store = Store::of(checkout, decision.source)?;
        store.append(checkout, &[NewRow::decision(&decision)], is_first)?;
        Ok(decision)
    }
}

/// Records a decision or a reversal, creating the ledger if need be.
pub fn decide(checkout: &Checkout, draft: &Draft) -> Result<Decision, RecordError> {
    plan(checkout, draft)?.record(checkout)
}

/// Checks `draft` as [`decide`] does, and writes nothing.
pub fn plan(checkout: &Checkout, draft: &Draft) -> Result<Plan, RecordError> {
    let decision_set = checkout.decision_set()?;
    let kept = draft.supersedes.last().filter(|_| draft.text.is_none());
    let text = tidy("the text", draft.text.as_deref().or(kept.map(|old| old.text.as_str())))?;
    let why = draft.why.as_deref().or(kept.and_then(|old| old.why.as_deref()));
    let is_private = draft.private || draft.supersedes.iter().any(is_private);
    let source = if is_private { Source::Private } else { Source::Ledger };
    draft.supersedes.iter().try_for_each(|old| check_replaceable(decision_set, old, source))?;
    let is_reversal = !draft.supersedes.is_empty();
    let decision = Decision {
        id: new_id('d', decision_set),
        why: tidy("the reason", why)?,
        scope: if draft.scope.is_empty() {
            joint_scope(&draft.supersedes)
        } else {
            draft.scope.clone()
        },
        status: if draft.proposed { Status::Proposed } else { Status::Active },
        supersedes: draft.supersedes.iter().map(|old| old.id.clone()).collect(),
        at: Some(if is_reversal { now_after_head(checkout) } else { now(checkout) }),
        by: Some(author(checkout)),
        by_agent: checkout.environment().is_agent(),
        commits: head_for(checkout, source).into_iter().collect(),
        ..Decision::new(source, "", text.ok_or(RecordError::EmptyText)?)
    };
    if let [old] = &draft.supersedes[..]
        && decision.says_the_same_as(old)
        && (&decision.scope, &decision.why) == (&old.scope, &old.why)
    {
        return Err(RecordError::NothingChanged(old.id.clone()));
    }
    decision_set.check_room_for(&decision.scope, source)?;
    if is_reversal {
        checkout
            .supposing(Decision { status: Status::Active, ..decision.clone() })?
            .decision_set()?;
    }
    // A row that could not be read back would make the whole ledger unreadable.
    let row = NewRow::decision(&decision).render("", "\n");
    match ledger::parse(row.as_bytes(), source, "").problems.pop() {
        Some(problem) => {
            let problem = crate::Problem { location: None, ..problem };
            Err(Error::Unreadable(Box::new(problem)).into())
        }
        None => Ok(Plan(decision)),
    }
}

fn is_private(decision: &Decision) -> bool {
    decision.source == Source::Private
}

fn check_replaceable(
    decision_set: &DecisionSet,
    old: &Decision,
    target: Source,
) -> Result<(), RecordError> {
    let id = old.id.clone();
    if !old.source.is_ledger() {
        return Err(RecordError::NotInLedger { id, kept_in: old.source });
    }
    let line = decision_set.supersession_chain(old);
    match (old.status, line.last()) {
        (Status::Active, _) => Ok(()),
        // For everyone else it is still in force, and a private trial may now go public.
        (Status::Superseded, _)
            if target == Source::Ledger && line[1..].iter().all(|one| is_private(one)) =>
        {
            Ok(())
        }
        (Status::Superseded, Some(newest)) => {
            Err(RecordError::AlreadySuperseded { id, by: newest.id.clone() })
        }
        (status, _) => Err(RecordError::NotInForce { id, status }),
    }
}

fn joint_scope(decisions: &[Decision]) -> Scope {
    let mut seen = std::collections::HashSet::new();
    let entries = decisions.iter().flat_map(|decision| decision.scope.entries());
    Scope::new(entries.filter(|entry| seen.insert(*entry)))
}

/// Records that files were checked against each of `decisions`, which may be of any source.
///
/// A row names the newest decision of its line, so that the id of any of them settles the flag.
pub fn validate(
    checkout: &Checkout,
    decisions: &[&Decision],
    check: &Check,
) -> Result<Vec<Validation>, RecordError> {
    let decision_set = checkout.decision_set()?;
    let note = tidy("the note", check.note.as_deref())?;
    let mut validations: Vec<Validation> = Vec::new();
    for &decision in decisions {
        for target in newest_in_line(decision_set, decision) {
            let decision_source = target.source.id_space();
            let names_it = |row: &Validation| {
                (&row.decision, row.decision_source) == (&target.id, decision_source)
            };
            if validations.iter().any(names_it) {
                continue;
            }
            let source = if is_private(target) { Source::Private } else { Source::Ledger };
            validations.push(Validation {
                id: new_id('v', decision_set),
                decision: target.id.clone(),
                decision_source,
                scope: check.scope.clone(),
                at: now(checkout),
                by: Some(author(checkout)),
                wrong: check.wrong,
                // A remark on a private decision must not reach the public ledger.
                note: note.clone().filter(|_| is_private(target) || !is_private(decision)),
                source,
                head: head_for(checkout, source),
                location: None,
            });
        }
    }
    let entries = validations.iter().flat_map(|one| one.scope.entries());
    decision_set.check_room_for(&Scope::new(entries), Source::Ledger)?;
    let by_agent = checkout.environment().is_agent();
    for source in [Source::Ledger, Source::Private] {
        let here = validations.iter().filter(|validation| validation.source == source);
        let rows: Vec<_> = here.map(|one| NewRow::validation(one, by_agent)).collect();
        if !rows.is_empty() {
            Store::of(checkout, source)?.append(checkout, &rows, |_| Ok(()))?;
        }
    }
    Ok(validations)
}

/// The ends of the line that starts at `decision`. Others cannot see a private successor, so the
/// last public reversal counts as one too.
fn newest_in_line<'a>(decision_set: &'a DecisionSet, decision: &'a Decision) -> Vec<&'a Decision> {
    let is_end = |one: &&Decision| {
        let mut successors =
            one.superseded_by.iter().filter_map(|id| decision_set.get(one.source, id));
        let is_public_reversal = !is_private(one) && !one.supersedes.is_empty();
        one.superseded_by.is_empty() || (is_public_reversal && successors.all(is_private))
    };
    let ends: Vec<_> =
        decision_set.supersession_chain(decision).into_iter().filter(is_end).collect();
    // A ring has none.
    if ends.is_empty() { vec![decision] } else { ends }
}

/// Records the project's goal. From an agent's shell it is only proposed.
pub fn set_goal(checkout: &Checkout, text: &str, proposed: bool) -> Result<Goal, RecordError> {
    let is_proposed = proposed || checkout.environment().is_agent();
    add_goal(checkout, text, if is_proposed { Status::Proposed } else { Status::Active })
}

pub(super) fn add_goal(
    checkout: &Checkout,
    text: &str,
    status: Status,
) -> Result<Goal, RecordError> {
    let goal = Goal {
        id: new_id('g', checkout.decision_set()?),
        text: tidy("the goal", Some(text))?.ok_or(RecordError::EmptyText)?,
        status,
        source: Source::Ledger,
        at: Some(now(checkout)),
        by: Some(author(checkout)),
    };
    let row = NewRow::goal(&goal, checkout.environment().is_agent());
    Store::of(checkout, Source::Ledger)?.append(checkout, &[row], |_| Ok(()))?;
    Ok(goal)
}

/// `text` trimmed, or `None` if nothing is left.
fn tidy(what: &str, text: Option<&str>) -> Result<Option<String>, Error> {
    let text = text.map(str::trim).filter(|text| !text.is_empty());
    if text.is_some_and(|text| text.len() > MAX_TEXT_BYTES) {
        return Err(Error::Limit {
            what: what.into(),
            limit: format!("{} KiB", MAX_TEXT_BYTES >> 10),
        });
    }
    Ok(text.map(str::to_owned))
}

fn new_id(prefix: char, decision_set: &DecisionSet) -> DecisionId {
    let is_taken = |id: &DecisionId| {
        decision_set.get(Source::Ledger, id).is_some()
            || decision_set.validations.iter().any(|one| one.id == *id)
    };
    loop {
        let id = DecisionId::new(format!("{prefix}_{:08x}", fastrand::u32(..)));
        if !is_taken(&id) {
            return id;
        }
    }
}

/// git's user, or else the system's.
pub(super) fn author(checkout: &Checkout) -> String {
    let environment = checkout.environment();
    let configured = checkout.repo().user().map(|user| user.name).filter(|name| !name.is_empty());
    let login = || environment.var("USER").or(environment.var("USERNAME")).unwrap_or("unknown");
    configured.unwrap_or_else(|| login().to_owned())
}

/// A private row is never committed, so it says which commit it was written on.
fn head_for(checkout: &Checkout, source: Source) -> Option<String> {
    checkout.tip().filter(|_| source == Source::Private).map(|tip| tip.to_string())
}

/// The time, as exactly as a row holds it.
fn now(checkout: &Checkout) -> Timestamp {
    let now = checkout.environment().now();
    Timestamp::from_millisecond(now.as_millisecond()).unwrap_or(now)
}

/// The time, once the clock has passed the second of HEAD and of every branch. git dates commits
/// in whole seconds, so a reversal within that second would look older than the commit.
pub fn now_after_head(checkout: &Checkout) -> Timestamp {
    if checkout.environment().option("NOW").is_none() {
        let head = checkout.tip().and_then(|tip| checkout.repo().commit(tip).ok());
        let branches = checkout.repo().branch_dates().unwrap_or_default();
        let dates = branches.into_iter().chain(head.map(|head| head.authored.as_second()));
        let waits = dates.filter_map(|second| {
            let next_second = Timestamp::from_second(second.checked_add(1)?).ok()?;
            Duration::try_from(next_second.duration_since(now(checkout))).ok()
        });
        if let Some(wait) = waits.filter(|wait| *wait <= MAX_WAIT).max() {
            std::thread::sleep(wait + CLOCK_MARGIN);
        }
    }
    now(checkout)
}
