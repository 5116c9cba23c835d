//! What is wrong in a session's file, and what a replacement leaves stale.

use std::collections::HashMap;

use forewarn_core::staleness::Selection;
use forewarn_core::{Checkout, DecisionId, Problem, ProblemKind, RepoPath, Result};

use super::{Change, SOURCE, Session, scope_key};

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

impl Change {
    /// After a replacement: the files that it flags, and uncommitted work in the old scope.
    pub fn stale_work(&self, checkout: &Checkout) -> Result<Vec<RepoPath>> {
        let Some(old) = &self.replaced else { return Ok(Vec::new()) };
        let checkout = checkout.reopen()?;
        let id = DecisionId::new(old.id.in_session(&self.session));
        let decision_set = checkout.decision_set()?;
        let Some(old) = decision_set.get(SOURCE, &id).filter(|old| !old.scope.is_empty()) else {
            return Ok(Vec::new());
        };
        let within: Vec<RepoPath> = old.scope.roots().map(RepoPath::new).collect();
        let mut paths = checkout.repo().uncommitted(&within)?;
        paths.retain(|path| old.scope.covers(path) && checkout.root().join(path.as_str()).exists());
        let flags = checkout.stale(&Selection { within, ..Selection::default() })?.flags;
        let its_own = flags.into_iter().filter(|flag| old.superseded_by.contains(&flag.now.id));
        paths.extend(its_own.map(|flag| flag.path));
        paths.sort_unstable();
        paths.dedup();
        Ok(paths)
    }
}
