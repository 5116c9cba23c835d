//! What is wrong in a session's file, and what a replacement leaves stale.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, SystemTime};

use forewarn_core::staleness::Selection;
use forewarn_core::{Checkout, DecisionId, Problem, ProblemKind, RepoPath, Result, text};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::{SOURCE, Session, SessionUpdate, scope_key};

impl Session<'_> {
    /// Broken lines, repeated ids, dangling or cyclic links, and scopes with two active records.
    pub fn check(&self) -> Result<Vec<Problem>> {
        let path = self.path();
        let is_here = |problem: &&Problem| {
            let in_this_file = problem.location.as_ref().is_some_and(|at| at.file == path.as_str());
            problem.source == SOURCE && in_this_file
        };
        let decision_set = self.checkout.readable_decision_set()?;
        let mut problems: Vec<Problem> =
            decision_set.problems.iter().filter(is_here).cloned().collect();
        let mut holders = HashMap::new();
        for record in self.read()?.records.iter().filter(|record| record.is_active()) {
            let first = *holders.entry(scope_key(&record.scope)).or_insert(record.id);
            if first != record.id {
                let (id, scope) = (record.id, &record.scope);
                let cause = format!("{first} and {id} are both active in the scope \"{scope}\"");
                let fix = format!(
                    "give one a scope of its own, or run `forewarn drift replace {first}` with the wording of {id}"
                );
                let problem = Problem::new(SOURCE, ProblemKind::Fork, cause);
                problems.push(problem.at(path.as_str(), Some(record.line)).fix(fix));
            }
        }
        problems.sort_by_key(|problem| problem.location.as_ref().map(|at| at.line));
        Ok(problems)
    }
}

impl SessionUpdate {
    /// After a replacement: the files that it flags, and uncommitted work in the old scope.
    pub fn stale_work(&self, checkout: &Checkout) -> Result<StaleWork> {
        let Some(old) = &self.replaced else { return Ok(StaleWork::default()) };
        let checkout = checkout.reopen()?;
        let id = DecisionId::new(old.id.in_session(&self.session));
        let decision_set = checkout.decision_set()?;
        let Some(old) = decision_set.get(SOURCE, &id).filter(|old| !old.scope.is_empty()) else {
            return Ok(StaleWork::default());
        };
        let within: Vec<RepoPath> = old.scope.roots().map(RepoPath::new).collect();
        let mut paths = checkout.repo().uncommitted(&within)?;
        paths.retain(|path| old.scope.covers(path) && checkout.root().join(path.as_str()).exists());
        let written = old.at.map(|at| written_since(&checkout, at, &paths, &within)).transpose()?;
        let flags = checkout.stale(&Selection { within, ..Selection::default() })?.flags;
        let its_own = flags.into_iter().filter(|flag| old.superseded_by.contains(&flag.now.id));
        paths.extend(its_own.map(|flag| flag.path));
        paths.sort_unstable();
        paths.dedup();
        let is_newer = |path: &RepoPath| written.as_ref().is_none_or(|new| new.contains(path));
        let (stale, older) = paths.into_iter().partition(is_newer);
        Ok(StaleWork { stale, older })
    }
}

/// The files in the scope of a record that was replaced.
#[derive(Default, Serialize, JsonSchema)]
pub struct StaleWork {
    /// After a replacement, the files that were written under the old record. If that has no date,
    /// all in its scope.
    pub stale: Vec<RepoPath>,
    /// The other files that the replacement flags, which are older than the old record.
    pub older: Vec<RepoPath>,
}

/// The files `within` these folders that a commit has changed since `at`, and those of
/// `uncommitted` that were saved since.
fn written_since(
    checkout: &Checkout,
    at: Timestamp,
    uncommitted: &[RepoPath],
    within: &[RepoPath],
) -> Result<HashSet<RepoPath>> {
    let saved = |path: &RepoPath| checkout.root().join(path.as_str()).metadata()?.modified();
    // File times come from a coarser clock.
    let start = SystemTime::UNIX_EPOCH
        + Duration::from_millis(u64::try_from(at.as_millisecond() - 20).unwrap_or(0));
    let is_new = |path: &&RepoPath| !saved(path).is_ok_and(|time| time < start);
    let mut written: HashSet<_> = uncommitted.iter().filter(is_new).cloned().collect();
    if checkout.tip().is_some() {
        let since = format!("--max-age={}", at.as_second());
        let log = [
            "--literal-pathspecs",
            "log",
            "-z",
            "--name-only",
            "--no-show-signature",
            "--format=",
            &since,
            "--",
        ];
        let roots =
            within.iter().map(|root| if root.as_str().is_empty() { "." } else { root.as_str() });
        let names = checkout.repo().run(log.into_iter().chain(roots))?;
        written.extend(text::decode(&names).split('\0').map(RepoPath::new));
    }
    Ok(written)
}
