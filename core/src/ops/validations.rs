//! Recording that flagged files were checked.

use std::collections::HashSet;

use super::rows::{author, head_for, is_private, new_id, now, tidy};
use super::{Approval, RecordError, RowFile, store};
use crate::ledger::write::NewRow;
use crate::staleness::{Flag, Selection};
use crate::{Checkout, Decision, DecisionSet, RepoPath, Scope, Source, Validation, View};

/// What someone found on checking files against a reversal.
#[derive(Clone, Debug, Default)]
pub struct Check {
    /// The files checked. Empty means all.
    pub scope: Scope,
    /// Whether the flag was a false one.
    pub wrong: bool,
    /// A remark.
    pub note: Option<String>,
    /// Without it, an agent must name the files one by one.
    pub approval: Approval,
}

/// What [`validate_all`] found and wrote.
#[derive(Clone, Debug)]
pub struct Baseline {
    /// One for each decision that flagged a file in the scope.
    pub validations: Vec<Validation>,
    /// Every flag that there was before, in the scope or not.
    pub flags: Vec<Flag>,
}

/// Records that files were checked against each of `decisions`, which may be of any source.
///
/// A row names the newest decision of its chain, so that the id of any of them settles the flag.
pub fn validate(
    checkout: &Checkout,
    decisions: &[&Decision],
    check: &Check,
) -> Result<Vec<Validation>, RecordError> {
    require_named_files(checkout, check)?;
    let mut validations = plan(checkout, decisions, check)?;
    for one in &mut validations {
        one.location = store::row_file_of(checkout, one.source, &one.id);
    }
    let by_agent = checkout.environment().is_agent();
    for source in [Source::Ledger, Source::Private] {
        let here = validations.iter().filter(|validation| validation.source == source);
        let rows: Vec<_> = here.map(|one| NewRow::validation(one, by_agent)).collect();
        if !rows.is_empty() {
            store::append(checkout, source, &rows, || Ok(()))?;
        }
    }
    Ok(validations)
}

/// As [`validate`], against every decision that flags a file in the scope of `check`.
pub fn validate_all(checkout: &Checkout, check: &Check) -> Result<Baseline, RecordError> {
    require_named_files(checkout, check)?;
    let decision_set = checkout.decision_set()?;
    let everything = Selection { include_uncommitted: true, ..Selection::default() };
    let flags = checkout.stale(&everything)?.flags;
    let mut decisions = flagging(decision_set, &flags, &check.scope);
    if decision_set.sources.contains(&Source::Private) {
        // The guard and CI see no private successor, and flag by the public rule.
        let public = checkout.viewed(View::PUBLIC)?.stale(&everything)?.flags;
        decisions.extend(flagging(decision_set, &public, &check.scope));
    }
    Ok(Baseline { validations: validate(checkout, &decisions, check)?, flags })
}

/// The row that [`validate`] would write for `decision`, which is in force, as a file for someone
/// else to save. A private decision has none.
pub fn validation_file(
    checkout: &Checkout,
    decision: &Decision,
    check: &Check,
) -> Result<Option<RowFile>, RecordError> {
    let public =
        plan(checkout, &[decision], check)?.into_iter().find(|one| one.source == Source::Ledger);
    Ok(public.map(|one| RowFile::of(&NewRow::validation(&Validation { by: None, ..one }, false))))
}

/// The decisions in force that flag a file in `scope`, or anywhere if it is empty.
pub fn flagging<'a>(
    decision_set: &'a DecisionSet,
    flags: &[Flag],
    scope: &Scope,
) -> Vec<&'a Decision> {
    let mut seen = HashSet::new();
    let within = flags.iter().filter(|flag| scope.is_empty() || scope.covers(&flag.path));
    let cited = within.map(|flag| &flag.now).filter(|now| seen.insert((now.source, &now.id)));
    cited.filter_map(|now| decision_set.get(now.source, &now.id)).collect()
}

fn require_named_files(checkout: &Checkout, check: &Check) -> Result<(), RecordError> {
    let is_file = |path: RepoPath| {
        let on_disk = checkout.root().join(path.as_str()).symlink_metadata();
        on_disk.is_ok_and(|found| !found.is_dir()) || super::scopes::is_committed(checkout, &path)
    };
    let names_files = || {
        !check.scope.is_empty()
            && check.scope.entries().all(|entry| Scope::path_of(entry).is_some_and(is_file))
    };
    if !check.approval.is_missing(checkout) || names_files() {
        Ok(())
    } else {
        Err(RecordError::NeedsFiles)
    }
}

fn plan(
    checkout: &Checkout,
    decisions: &[&Decision],
    check: &Check,
) -> Result<Vec<Validation>, RecordError> {
    let decision_set = checkout.decision_set()?;
    super::scopes::narrowed(&Scope::default(), &check.scope)?;
    let note = tidy("the note", check.note.as_deref())?;
    let (mut validations, mut named) = (Vec::new(), HashSet::new());
    for &decision in decisions {
        for target in newest_in_chain(decision_set, decision) {
            let decision_source = target.source.id_space();
            if !named.insert((&target.id, decision_source)) {
                continue;
            }
            let source = if is_private(target) { Source::Private } else { Source::Ledger };
            validations.push(Validation {
                id: new_id('v', decision_set),
                decision: target.id.clone(),
                decision_source,
                scope: check.scope.clone(),
                matches: checkout.present_matches(target, &check.scope)?,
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
    Ok(validations)
}

/// The ends of the chain that starts at `decision`. Others cannot see a private successor, so the
/// last public reversal counts as one too.
fn newest_in_chain<'a>(decision_set: &'a DecisionSet, decision: &'a Decision) -> Vec<&'a Decision> {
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
