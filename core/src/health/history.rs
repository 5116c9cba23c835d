//! The past of a line of decisions, or of a path.

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::arrivals::Arrivals;
use super::memo::memoised;
use crate::git::log::Logged;
use crate::git::{Commit, ObjectId};
use crate::sources::ledger;
use crate::{Book, Checkout, Decision, DecisionId, RepoPath, Result, Scope, Source, Validation};

/// What to look back on.
#[derive(Clone, Copy, Debug)]
pub enum Subject<'a> {
    /// A decision, with all that it replaced and all that replaced it.
    Line(&'a Decision),
    /// A file or folder, with every line of decisions that has governed it.
    Path(&'a RepoPath),
}

/// Decisions, their validations, and the commits made under them.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct History {
    /// Oldest first.
    pub decisions: Vec<Decision>,
    /// Oldest first.
    pub validations: Vec<Validation>,
    /// By id, the commit or merge that brought each ledger row to this branch.
    pub recorded_in: BTreeMap<DecisionId, ObjectId>,
    /// The newest commits that changed the files since the first decision, oldest first.
    pub commits: Vec<Work>,
    /// Whether there are earlier such commits.
    pub has_more_commits: bool,
    /// Whether the clone is shallow, so that commits may be missing.
    pub is_shallow: bool,
}

/// A commit that changed governed files.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Work {
    /// The commit.
    pub commit: Commit,
    /// The governed files that it changed.
    pub paths: Vec<RepoPath>,
    /// The decisions that its `Honors:` trailers name.
    pub honors: Vec<String>,
}

/// The past of `subject`, with at most `max_commits` commits.
pub fn history(
    checkout: &Checkout,
    subject: Subject<'_>,
    max_commits: usize,
    arrivals: Arrivals,
) -> Result<History> {
    let book = checkout.book()?;
    let (decisions, names) = match subject {
        Subject::Line(decision) => (line_of(book, decision), Vec::new()),
        Subject::Path(path) => of_path(checkout, book, path)?,
    };
    let keys: HashSet<_> = decisions.iter().map(|one| key(one.source, &one.id)).collect();
    let mut validations: Vec<Validation> = (book.validations.iter())
        .filter(|one| keys.contains(&key(one.decision_source, &one.decision)))
        .filter(|one| {
            names.is_empty()
                || one.scope.is_empty()
                || names.iter().any(|name| reaches(&one.scope, name))
        })
        .cloned()
        .collect();
    validations.sort_by_key(|validation| validation.at);

    let scopes: Vec<&Scope> = decisions.iter().map(|decision| &decision.scope).collect();
    let since = decisions.iter().map(|decision| decision.at).min().flatten();
    let search = Search { scopes, names, since, wanted: max_commits.saturating_add(1) };
    let mut logged = if max_commits == 0 { Vec::new() } else { search.run(checkout)? };
    let has_more_commits = logged.len() > max_commits;
    logged.truncate(max_commits);
    let work = |one: Logged| {
        let paths = one.changes.into_iter().map(|change| change.path).collect();
        Ok(Work { commit: checkout.repo().commit(one.commit)?, paths, honors: one.honors })
    };
    let rows = decisions.iter().map(|one| (one.source, &one.id));
    let rows = rows.chain(validations.iter().map(|one| (one.source, &one.id)));
    let ids: Vec<_> =
        rows.filter_map(|(source, id)| (source == Source::Ledger).then_some(id)).collect();
    Ok(History {
        recorded_in: arrivals.of(checkout, &ids)?,
        decisions: decisions.into_iter().cloned().collect(),
        validations,
        commits: logged.into_iter().rev().map(work).collect::<Result<_>>()?,
        has_more_commits,
        is_shallow: checkout.repo().is_shallow(),
    })
}

fn key(source: Source, id: &DecisionId) -> (Source, &DecisionId) {
    (source.id_space(), id)
}

/// Whether `scope` covers `path`, or starts within it if it is a folder.
fn reaches(scope: &Scope, path: &RepoPath) -> bool {
    scope.covers(path) || scope.roots().any(|root| RepoPath::new(root).is_within(path.as_str()))
}

/// The decisions that bear on `path`, and the names under which they do.
fn of_path<'a>(
    checkout: &Checkout,
    book: &'a Book,
    path: &RepoPath,
) -> Result<(Vec<&'a Decision>, Vec<RepoPath>)> {
    let mut names = vec![path.clone()];
    match checkout.explain(&names) {
        Ok(reasons) => {
            names.extend(reasons.into_iter().flatten().filter_map(|one| one.former_path));
        }
        Err(error) if error.is_cannot_tell() => {}
        Err(error) => return Err(error),
    }
    let bears = |decision: &&Decision| names.iter().any(|name| reaches(&decision.scope, name));
    Ok((relatives(book, book.decisions.iter().filter(bears).collect()), names))
}

/// `decision` and all that supersession links it to, proposals included, oldest first.
pub fn line_of<'a>(book: &'a Book, decision: &'a Decision) -> Vec<&'a Decision> {
    relatives(book, vec![decision])
}

/// `found` and all that supersession links them to, proposals included, oldest first.
fn relatives<'a>(book: &'a Book, mut found: Vec<&'a Decision>) -> Vec<&'a Decision> {
    let mut challengers: HashMap<_, Vec<&Decision>> = HashMap::new();
    for decision in &book.decisions {
        for old in &decision.supersedes {
            challengers.entry(key(decision.source, old)).or_default().push(decision);
        }
    }
    let mut seen: HashSet<_> = found.iter().map(|one| key(one.source, &one.id)).collect();
    let mut next = 0;
    while let Some(&current) = found.get(next) {
        let later = challengers.remove(&key(current.source, &current.id)).unwrap_or_default();
        let linked = book.replaced_by(current).chain(later);
        found.extend(linked.filter(|one| seen.insert(key(one.source, &one.id))));
        next += 1;
    }
    found.sort_by_key(|one| (one.at, book.position(one.source, &one.id)));
    found
}

/// A search for the newest commits within `names`, or if there are none, within `scopes`.
struct Search<'a> {
    scopes: Vec<&'a Scope>,
    names: Vec<RepoPath>,
    since: Option<Timestamp>,
    wanted: usize,
}

impl Search<'_> {
    fn run(&self, checkout: &Checkout) -> Result<Vec<Logged>> {
        let mut roots: Vec<&str> = self.names.iter().map(RepoPath::as_str).collect();
        if roots.is_empty() {
            roots.extend(self.scopes.iter().flat_map(|scope| scope.roots()));
        }
        let (Some(tip), false) = (checkout.tip(), self.scopes.is_empty() || roots.is_empty())
        else {
            return Ok(Vec::new());
        };
        let mut options =
            vec!["--no-renames".to_owned(), "--no-merges".to_owned(), tip.to_string()];
        options.extend(self.since.map(|since| format!("--max-age={}", since.as_second().max(0))));
        let scopes: Vec<String> = self.scopes.iter().map(ToString::to_string).collect();
        let inputs = (&options, scopes, &self.names, self.wanted);
        let search = || {
            let mut found = Vec::new();
            checkout.repo().log(&options, &roots)?.read(|mut logged| {
                logged.changes.retain(|change| self.concerns(&change.path));
                found.extend((!logged.changes.is_empty()).then_some(logged));
                found.len() < self.wanted
            })?;
            Ok(found)
        };
        memoised(checkout, &roots, &inputs, search)
    }

    fn concerns(&self, path: &RepoPath) -> bool {
        if self.names.is_empty() {
            !path.is_within(ledger::FOLDER) && self.scopes.iter().any(|scope| scope.covers(path))
        } else {
            self.names.iter().any(|name| path.is_within(name.as_str()))
        }
    }
}
