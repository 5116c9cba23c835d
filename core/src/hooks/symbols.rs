//! Leaving out the decisions on symbols that a call has nothing to do with.

use super::context::HookContext;
use super::rewrites::Rewrites;
use crate::staleness::PathStatus;
use crate::symbols::Extent;
use crate::{RepoPath, Scope};

type Statuses = Vec<(RepoPath, PathStatus)>;

impl HookContext<'_> {
    /// Keeps those whose symbols the files have.
    pub(super) fn for_reading(&self, statuses: Statuses) -> Statuses {
        narrowed(statuses, |path, scopes, _| self.has_symbols(path, scopes))
    }

    /// Keeps those whose symbols the call may change.
    pub(super) fn for_writing(&self, statuses: Statuses, rewrites: &Rewrites<'_>) -> Statuses {
        narrowed(statuses, |path, _, symbols| {
            let rewrite = rewrites.of(path);
            let differs = |after: &str| self.differ_in(path, symbols, &rewrite.before, after);
            match &rewrite.after {
                Some(after) if !rewrite.is_rough => differs(after),
                after => differs("") || after.as_deref().is_some_and(differs),
            }
        })
    }

    /// Keeps those whose symbols have uncommitted changes, and all for a file that has none.
    pub(super) fn as_written(&self, statuses: Statuses) -> Statuses {
        narrowed(statuses, |path, scopes, symbols| {
            let committed = self.checkout.tip().and_then(|tip| self.checkout.text_at(tip, path));
            let [old, new] = [committed, self.checkout.working_text(path)]
                .map(|text| text.unwrap_or_default().replace("\r\n", "\n"));
            if old == new {
                self.has_symbols(path, scopes)
            } else {
                self.differ_in(path, symbols, &old, &new)
            }
        })
    }

    fn has_symbols(&self, path: &RepoPath, scopes: &[&Scope]) -> bool {
        scopes.iter().any(|scope| self.checkout.governs(scope, path, None))
    }

    fn differ_in(&self, path: &RepoPath, symbols: &[&str], old: &str, new: &str) -> bool {
        let text = |text| Some(Extent::of(Some(self.checkout.cache()), path, text, symbols)?.text);
        text(old).is_none_or(|old| Some(old) != text(new))
    }
}

fn narrowed(
    mut statuses: Statuses,
    keep: impl Fn(&RepoPath, &[&Scope], &[&str]) -> bool,
) -> Statuses {
    for (path, status) in &mut statuses {
        let bears = |scopes: &[&Scope]| {
            Scope::symbols_in(scopes.iter().copied(), path)
                .is_none_or(|symbols| keep(path, scopes, &symbols))
        };
        status.governing.retain(|one| bears(&[&one.scope]));
        status.reversed.retain(|line| bears(&[&line.was.scope, &line.now.scope]));
    }
    statuses
}
