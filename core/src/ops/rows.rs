//! Adding decisions and goals.

use std::collections::HashSet;
use std::time::Duration;

use jiff::Timestamp;

use super::approval::is_a_persons_rule;
use super::scopes::narrowed;
use super::{Approval, Coverage, Forbid, RecordError, coverage, store};
use crate::ledger::write::{NewRow, random_id};
use crate::ledger::{self, FIRST_WORDING, MAX_TEXT_BYTES, row_files};
use crate::{
    Checkout, Decision, DecisionId, DecisionSet, Error, Goal, RepoPath, Revision, Scope, Source,
    Status,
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
    /// What its files may not hold. A re-scope keeps the old patterns, and a reversal does not.
    pub forbid: Forbid,
    /// The ledger decisions in force that it replaces. Their twins are replaced too.
    pub supersedes: Vec<Decision>,
    /// Whether it waits for a person before it binds.
    pub proposed: bool,
    /// Whether it stays on this machine. Replacing a private decision always does.
    pub private: bool,
    /// Without it, what an agent does to a person's decision is only a proposal.
    pub approval: Approval,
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
        // Another writer may have ended the same decision since the decision set was read.
        let is_first = || {
            if decision.ends().is_empty() {
                return Ok(());
            }
            let latest = checkout.reopen()?;
            let key = latest.decision_set_key();
            if key.is_some() && key == checkout.decision_set_key() {
                return Ok(());
            }
            let decision_set = latest.decision_set()?;
            let mut ended =
                decision.ends().iter().filter_map(|id| decision_set.get(Source::Ledger, id));
            ended.try_for_each(|old| check_replaceable(decision_set, old, decision.source))
        };
        store::append(checkout, decision.source, &[NewRow::decision(&decision)], is_first)?;
        Ok(Decision {
            location: store::row_file_of(checkout, decision.source, &decision.id),
            ..decision
        })
    }

    /// The row as a file, for someone else to save.
    pub fn row_file(&self) -> RowFile {
        RowFile::of(&NewRow::decision(&Decision { by: None, by_agent: false, ..self.0.clone() }))
    }

    /// A row that could not be read back would make the whole ledger unreadable.
    pub(super) fn of(decision: Decision) -> Result<Self, RecordError> {
        let row = NewRow::decision(&decision).render("", "\n");
        match ledger::parse(row.as_bytes(), decision.source, "").problems.pop() {
            Some(problem) => {
                let problem = crate::Problem { location: None, ..problem };
                Err(Error::Unreadable(Box::new(problem)).into())
            }
            None => Ok(Self(decision)),
        }
    }
}

/// One row in a file of its own. It names no author, since the commit that adds it does.
#[derive(Clone, Debug)]
pub struct RowFile {
    /// Where it belongs.
    pub path: RepoPath,
    /// What it holds.
    pub text: String,
}

impl RowFile {
    pub(super) fn of(row: &NewRow) -> Self {
        Self { path: row_files::path_for(row.id()), text: row.render("", "\n") }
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
    let replaced = with_twins(decision_set, &draft.supersedes);
    let text = draft.text.as_deref().or(kept.map(|old| old.text.as_str()));
    let why = draft.why.as_deref().or(kept.and_then(|old| old.why.as_deref()));
    let mut decision = new_row(checkout, draft, &replaced, text, why)?;
    decision.supersedes = replaced.iter().map(|old| old.id.clone()).collect();
    decision.scope = narrowed(&joint_scope(&replaced), &draft.scope)?;
    draft.forbid.apply(checkout, &mut decision, &replaced)?;
    for old in &replaced {
        let Some(first) = old.details.get(FIRST_WORDING) else { continue };
        if decision.says_the_same_as(old) {
            decision.details.insert(FIRST_WORDING.to_owned(), first.clone());
        } else if *first == decision.text {
            return Err(RecordError::FirstWording(old.id.clone()));
        }
    }
    if let [old] = &replaced[..]
        && decision.says_the_same_as(old)
        && (&decision.scope, &decision.why, &decision.patterns)
            == (&old.scope, &old.why, &old.patterns)
    {
        return Err(RecordError::NothingChanged(old.id.clone()));
    }
    decision_set.check_room_for(&decision.scope, decision.source)?;
    if !replaced.is_empty() {
        decision.revision =
            mends_scope(checkout, &decision, &replaced)?.then_some(Revision::MendsScope);
        decision.at = Some(now_after_head(checkout));
        if decision_set.may_pass_a_limit_on_lines() {
            let binding = Decision { status: Status::Active, ..decision.clone() };
            checkout.supposing(binding)?.decision_set()?;
        }
    }
    Plan::of(decision)
}

/// A row with no scope or links yet, which is to change the decisions `changed`.
pub(super) fn new_row(
    checkout: &Checkout,
    draft: &Draft,
    changed: &[&Decision],
    text: Option<&str>,
    why: Option<&str>,
) -> Result<Decision, RecordError> {
    let decision_set = checkout.decision_set()?;
    let is_private = draft.private || changed.iter().any(|old| is_private(old));
    let source = if is_private { Source::Private } else { Source::Ledger };
    let text = tidy("the text", text)?;
    changed.iter().try_for_each(|old| check_replaceable(decision_set, old, source))?;
    let overrules = draft.approval.is_missing(checkout)
        && changed.iter().any(|old| is_a_persons_rule(decision_set, old));
    let is_proposed = draft.proposed || overrules;
    let by_agent = checkout.environment().is_agent();
    let mut by = author(checkout);
    if by_agent && draft.approval == Approval::Relayed && !is_proposed {
        by = format!("{by}{}{}", ledger::RATIFIED_BY, answerer(checkout));
    }
    Ok(Decision {
        id: new_id('d', decision_set),
        why: tidy("the reason", why)?,
        status: if is_proposed { Status::Proposed } else { Status::Active },
        at: Some(now(checkout)),
        by: Some(by),
        by_agent,
        commits: head_for(checkout, source).into_iter().collect(),
        ..Decision::new(source, "", text.ok_or(RecordError::EmptyText)?)
    })
}

/// The other decisions in force with the same text, and with the same scope or the same past, as
/// when two branches each re-scope a rule. Whatever ends one ends all.
pub fn twins<'a>(
    decision_set: &'a DecisionSet,
    decision: &'a Decision,
) -> impl Iterator<Item = &'a Decision> {
    let past = decision_set.restatements(decision).into_iter();
    let forks = past.flat_map(|one| decision_set.replaced_by(one));
    let forks = forks.filter(|old| old.superseded_by.len() > 1);
    let siblings: HashSet<_> =
        forks.flat_map(|old| decision_set.successors(old)).map(|head| &head.id).collect();
    decision_set.with_status(Status::Active).filter(move |other| {
        other.source == decision.source
            && (other.scope == decision.scope || siblings.contains(&other.id))
            && other.says_the_same_as(decision)
            && other.id != decision.id
    })
}

/// What a row must end to end `named`: a second copy of a rule would otherwise stay in force.
pub(super) fn with_twins<'a>(
    decision_set: &'a DecisionSet,
    named: &'a [Decision],
) -> Vec<&'a Decision> {
    let mut all = Vec::new();
    for old in named {
        all.push(old);
        if old.status == Status::Active {
            all.extend(twins(decision_set, old));
        }
    }
    let mut seen = HashSet::new();
    all.retain(|one| seen.insert((one.source, &one.id)));
    all
}

/// Whether `new` keeps the text, and adds no more entries than it drops of those that matched no
/// file. Nobody was told of the rule through such an entry, so nobody has anything to unlearn.
fn mends_scope(checkout: &Checkout, new: &Decision, replaced: &[&Decision]) -> Result<bool, Error> {
    let old = joint_scope(replaced);
    let added = new.scope.entries().filter(|entry| old.entries().all(|one| one != *entry)).count();
    if added == 0 || !replaced.iter().all(|old| old.says_the_same_as(new)) {
        return Ok(false);
    }
    let Coverage { files, unmatched } = coverage(checkout, &old)?;
    let dropped = unmatched.iter().filter(|dead| new.scope.entries().all(|one| one != dead.entry));
    Ok(files.is_empty() || dropped.count() >= added)
}

pub(super) fn is_private(decision: &Decision) -> bool {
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
    let chain = decision_set.supersession_chain(old);
    match (old.status, chain.last()) {
        (Status::Active, _) => Ok(()),
        // For everyone else it is still in force, and a private trial may now go public.
        (Status::Superseded, _)
            if target == Source::Ledger && chain[1..].iter().all(|one| is_private(one)) =>
        {
            Ok(())
        }
        (Status::Superseded, Some(newest)) => {
            Err(RecordError::AlreadySuperseded { id, by: newest.id.clone() })
        }
        (status, _) => Err(RecordError::NotInForce { id, status }),
    }
}

fn joint_scope(decisions: &[&Decision]) -> Scope {
    Scope::union(&decisions.iter().map(|decision| &decision.scope).collect::<Vec<_>>())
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
    store::append(checkout, Source::Ledger, &[row], || Ok(()))?;
    Ok(goal)
}

/// `text` trimmed, or `None` if nothing is left.
pub(super) fn tidy(what: &str, text: Option<&str>) -> Result<Option<String>, Error> {
    let text = text.map(str::trim).filter(|text| !text.is_empty());
    if text.is_some_and(|text| text.len() > MAX_TEXT_BYTES) {
        return Err(Error::Limit {
            what: what.into(),
            limit: format!("{} KiB", MAX_TEXT_BYTES >> 10),
        });
    }
    Ok(text.map(str::to_owned))
}

pub(super) fn new_id(prefix: char, decision_set: &DecisionSet) -> DecisionId {
    let is_taken = |id: &DecisionId| {
        decision_set.get(Source::Ledger, id).is_some()
            || decision_set.validations.iter().any(|one| one.id == *id)
    };
    loop {
        let id = random_id(prefix);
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

/// Who answers a proposal, and whether an agent has passed that on.
pub(super) fn answerer(checkout: &Checkout) -> String {
    let through = if checkout.environment().is_agent() { " through an agent" } else { "" };
    format!("{}{through}", author(checkout))
}

/// A private row is never committed, so it says which commit it was written on.
pub(super) fn head_for(checkout: &Checkout, source: Source) -> Option<String> {
    checkout.tip().filter(|_| source == Source::Private).map(|tip| tip.to_string())
}

/// The time, as exactly as a row holds it.
pub(super) fn now(checkout: &Checkout) -> Timestamp {
    let now = checkout.environment().now();
    Timestamp::from_millisecond(now.as_millisecond()).unwrap_or(now)
}

/// The time, once the clock has passed the second of HEAD and of every branch. git dates commits
/// in whole seconds, so a reversal within that second would look older than the commit.
pub fn now_after_head(checkout: &Checkout) -> Timestamp {
    if checkout.environment().options.now.is_none() {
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
