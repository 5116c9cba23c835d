//! Giving a decision its patterns.

use std::collections::HashSet;

use forewarn_syntax::{CodePattern, LANGUAGES, Language};

use super::RecordError;
use crate::text::clipped;
use crate::{
    Checkout, Decision, Pattern, PatternKind, Problem, ProblemKind, Result, Scope, Status, symbols,
};

/// The patterns to record.
#[derive(Clone, Debug, Default)]
pub struct Forbid {
    /// Those to add.
    pub patterns: Vec<Pattern>,
    /// Whether they take the place of those that the decision has, which are otherwise kept.
    pub replace: bool,
}

impl Forbid {
    /// Whether it leaves the patterns as they are.
    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty() && !self.replace
    }

    /// Gives `decision` these, and those of the records that it only re-scopes.
    pub(super) fn apply(
        &self,
        checkout: &Checkout,
        decision: &mut Decision,
        replaced: &[&Decision],
    ) -> Result<(), RecordError> {
        let rescoped = replaced.iter().filter(|old| old.says_the_same_as(decision));
        let kept: Vec<_> = rescoped.flat_map(|old| old.patterns.clone()).collect();
        if !self.replace {
            decision.forbid(kept);
        } else if !kept.is_empty() {
            decision.details.insert(Decision::OWN_PATTERNS.to_owned(), "true".to_owned());
        }
        self.check(checkout, decision)?;
        decision.forbid(self.patterns.iter().cloned());
        Ok(())
    }

    /// Refuses what could not work as a pattern of `decision`.
    pub fn check(&self, checkout: &Checkout, decision: &Decision) -> Result<(), RecordError> {
        let kept =
            decision.patterns.iter().filter(|old| !self.replace && !self.patterns.contains(old));
        let all: Vec<_> = kept.chain(&self.patterns).cloned().collect();
        if let Some(fault) = Pattern::fault_among(&all) {
            return Err(RecordError::BadPattern(fault));
        }
        let fault = fault_in_code(checkout, &self.patterns, &decision.scope)?;
        fault.map_or(Ok(()), |fault| Err(RecordError::BadPattern(fault)))
    }
}

/// The code patterns that can match nothing, as a hand-written row may have.
pub fn broken_patterns(checkout: &Checkout) -> Result<Vec<Problem>> {
    let mut problems = Vec::new();
    for decision in checkout.readable_decision_set()?.with_status(Status::Active) {
        if let Some(fault) = fault_in_code(checkout, &decision.patterns, &decision.scope)? {
            let message = format!("{} {fault}", decision.id);
            let problem = Problem::new(decision.source, ProblemKind::Malformed, message);
            let (location, origin) = (decision.location.clone(), decision.origin.clone());
            problems.push(Problem { location, origin, ..problem }.fix("correct it, or remove it"));
        }
    }
    Ok(problems)
}

fn fault_in_code(
    checkout: &Checkout,
    patterns: &[Pattern],
    scope: &Scope,
) -> Result<Option<String>> {
    for Pattern { text, .. } in patterns.iter().filter(|one| one.kind == PatternKind::Code) {
        let languages = languages_in(checkout, scope)?;
        let names: Vec<_> = languages.iter().map(|language| language.name).collect();
        let fault = if languages.is_empty() {
            format!("no file in the scope can be parsed; {}", symbols::languages())
        } else if languages.iter().all(|language| CodePattern::new(language, text).is_none()) {
            format!(
                "it is not one whole expression, statement or definition in {}",
                names.join(" or ")
            )
        } else {
            continue;
        };
        return Ok(Some(format!("cannot use the pattern `{}`: {fault}", clipped(text, 60))));
    }
    Ok(None)
}

/// Those of the files in `scope` or, while it has none, those that its entries allow.
fn languages_in(checkout: &Checkout, scope: &Scope) -> Result<Vec<&'static Language>> {
    let mut names: Vec<_> =
        super::coverage(checkout, scope)?.files.iter().map(ToString::to_string).collect();
    let has_no_files = names.is_empty();
    names.extend(scope.entries().filter_map(Scope::without_braces).flatten());
    let is_open = |name: &String| {
        name.ends_with('*')
            || !name.rsplit('/').take(1).any(|last| last.contains('.'))
            || name == "."
    };
    let is_any = has_no_files && (names.is_empty() || names.iter().any(is_open));
    let files =
        names.iter().map(|name| Scope::split_symbol(name).map_or(name.as_str(), |(file, _)| file));
    let found: HashSet<_> = files.filter_map(Language::of).map(|language| language.name).collect();
    Ok(LANGUAGES.iter().filter(|language| is_any || found.contains(language.name)).collect())
}
