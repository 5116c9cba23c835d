//! Limits on what the records of one source add up to, where each alone is within its own.

use std::collections::HashMap;

use super::Book;
use crate::{Error, Location, Problem, ProblemKind, Result, Scope, Source};

/// Each name of a glob may take a compiled matcher.
const MAX_GLOB_NAMES: usize = 50_000;
const MAX_GLOB_BYTES: usize = 1 << 20;
/// Each reversal is judged with all that has replaced it since, so the work is the sum of the lines.
const MAX_IN_LINES: usize = 500_000;

/// What the globs of one source have taken so far.
#[derive(Default)]
struct GlobLoad {
    names: usize,
    bytes: usize,
}

impl GlobLoad {
    fn add(&mut self, scope: &Scope) -> Result<()> {
        for (names, bytes) in scope.glob_sizes() {
            self.names += names;
            self.bytes += bytes;
            if self.is_past_the_limit() {
                return Err(Error::Limit {
                    what: "the size of all globs together, with their braces written out,".into(),
                    limit: format!("{MAX_GLOB_NAMES} names or {} MiB", MAX_GLOB_BYTES >> 20),
                });
            }
        }
        Ok(())
    }

    fn is_past_the_limit(&self) -> bool {
        self.names > MAX_GLOB_NAMES || self.bytes > MAX_GLOB_BYTES
    }
}

impl Book {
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
pub(super) fn limit_globs(book: &mut Book) {
    let decisions = (book.decisions.iter_mut())
        .map(|one| (one.source, &mut one.scope, &one.location, one.origin.as_ref()));
    let validations =
        book.validations.iter_mut().map(|one| (one.source, &mut one.scope, &one.location, None));
    let mut loads: HashMap<Source, GlobLoad> = HashMap::new();
    for (source, scope, location, origin) in decisions.chain(validations) {
        let load = loads.entry(source.id_space()).or_default();
        if load.is_past_the_limit() {
            if scope.patterns().any(|(.., glob)| !glob.is_empty()) {
                *scope = Scope::default();
            }
        } else if let Err(error) = load.add(scope) {
            *scope = Scope::default();
            book.problems.push(past_limit(source, location.as_ref(), origin, &error));
        }
    }
}

/// Cuts every link of a source whose lines are too long together. What is in force stays so.
pub(super) fn limit_lines(book: &mut Book) {
    for source in Source::ALL {
        let is_of_source = |other: Source| other.id_space() == source;
        let mut sum = 0;
        let mut replaced = (book.decisions.iter())
            .filter(|one| is_of_source(one.source) && !one.superseded_by.is_empty());
        let crossing = replaced.find(|one| {
            sum += book.line(one).len();
            sum > MAX_IN_LINES
        });
        let Some(crossing) = crossing else { continue };
        let error = Error::Limit {
            what: "the number of pairs of a decision and one that has replaced it since".into(),
            limit: MAX_IN_LINES.to_string(),
        };
        let (location, origin) = (crossing.location.as_ref(), crossing.origin.as_ref());
        book.problems.push(past_limit(source, location, origin, &error));
        for decision in book.decisions.iter_mut().filter(|one| is_of_source(one.source)) {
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
    let problem = Problem::new(source, ProblemKind::Unreadable, error.to_string());
    Problem {
        location: location.cloned(),
        origin: origin.cloned(),
        ..problem.fix(error.next_step())
    }
}
