//! Limits on what the records of one source add up to, where each alone is within its own.

use std::collections::BTreeSet;

use std::collections::HashMap;

use super::DecisionSet;
use crate::model::GlobLoad;
use crate::{Error, Location, Problem, ProblemKind, Result, Scope, Source};

/// Each reversal is judged with all that has replaced it since, so the work is the sum of the lines.
const MAX_LINKS_IN_LINES: usize = 500_500;
/// A flag is raised, and the old rule quoted, once for each of these.
const MAX_RIVALS: usize = 100;

impl DecisionSet {
    /// Whether one more reversal could take its lines past a limit. With few of them none can.
    pub(crate) fn may_pass_a_limit_on_lines(&self) -> bool {
        self.decisions.iter().map(|one| one.supersedes.len()).sum::<usize>() >= MAX_RIVALS
    }

    /// Fails if a new record of `source` with `scope` would take its globs past their limit.
    pub fn check_room_for(&self, scope: &Scope, source: Source) -> Result<()> {
        let decisions = self.decisions.iter().map(|one| (one.source, &one.scope));
        let all = decisions.chain(self.validations.iter().map(|one| (one.source, &one.scope)));
        let known = all.filter(|(other, _)| other.id_space() == source.id_space());
        let mut load = GlobLoad::default();
        known.map(|(_, scope)| scope).chain([scope]).try_for_each(|scope| load.add(scope))
    }
}

/// Empties each scope with a glob from the one on that takes its source past the limit.
pub(super) fn limit_globs(decision_set: &mut DecisionSet) {
    let decisions = (decision_set.decisions.iter_mut())
        .map(|one| (one.source, &mut one.scope, &one.location, one.origin.as_ref()));
    let validations = decision_set
        .validations
        .iter_mut()
        .map(|one| (one.source, &mut one.scope, &one.location, None));
    let mut loads: HashMap<Source, GlobLoad> = HashMap::new();
    for (source, scope, location, origin) in decisions.chain(validations) {
        let load = loads.entry(source.id_space()).or_default();
        if load.is_past_the_limit() {
            if scope.patterns().any(|(.., glob)| !glob.is_empty()) {
                *scope = Scope::default();
            }
        } else if let Err(error) = load.add(scope) {
            *scope = Scope::default();
            decision_set.problems.push(past_limit(source, location.as_ref(), origin, &error));
        }
    }
}

/// Cuts every link of a source whose lines are too long together, or too wide.
pub(super) fn limit_lines(decision_set: &mut DecisionSet) {
    let sources: BTreeSet<_> =
        decision_set.decisions.iter().map(|one| one.source.id_space()).collect();
    for source in sources {
        let is_of_source = |other: Source| other.id_space() == source;
        let mut links = 0;
        let mut replaced = (decision_set.decisions.iter())
            .filter(|one| is_of_source(one.source) && !one.superseded_by.is_empty());
        let crossing = replaced.find_map(|one| {
            let line = decision_set.supersession_chain(one);
            links += line.iter().map(|one| one.superseded_by.len()).sum::<usize>();
            let (what, limit) = if links > MAX_LINKS_IN_LINES {
                (
                    "the number of links in the lines of all decisions together".into(),
                    MAX_LINKS_IN_LINES,
                )
            } else if line.iter().filter(|one| one.superseded_by.is_empty()).count() > MAX_RIVALS {
                (format!("the number of decisions that stand in place of {}", one.id), MAX_RIVALS)
            } else {
                return None;
            };
            Some((one, Error::Limit { what, limit: limit.to_string() }))
        });
        let Some((crossing, error)) = crossing else { continue };
        let (location, origin) = (crossing.location.as_ref(), crossing.origin.as_ref());
        decision_set.problems.push(past_limit(source, location, origin, &error));
        for decision in decision_set.decisions.iter_mut().filter(|one| is_of_source(one.source)) {
            decision.supersedes.clear();
            decision.superseded_by.clear();
        }
    }
}

fn past_limit(
    source: Source,
    location: Option<&Location>,
    origin: Option<&String>,
    error: &Error,
) -> Problem {
    let problem = Problem::caused_by(error, source, ProblemKind::Unreadable);
    Problem { location: location.cloned(), origin: origin.cloned(), ..problem }
}
