//! The past of a chain of decisions, or of a path.

use std::collections::{BTreeMap, HashMap, HashSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::Files;
use super::arrivals::Arrivals;
use super::memo::Pending;
use crate::git::log::Logged;
use crate::git::{Commit, ObjectId};
use crate::ledger;
use crate::{
    Checkout, Decision, DecisionId, DecisionSet, RepoPath, Result, Scope, Source, Validation,
};

/// What to look back on.
#[derive(Clone, Copy, Debug)]
pub enum Subject<'a> {
    /// A decision, with all that it replaced and all that replaced it.
    Chain(&'a Decision),
    /// A file or folder, with every chain of decisions that has governed it.
    Path(&'a RepoPath),
}

/// Decisions, their validations, and the commits made under them.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct History {
    /// Oldest first.
    pub decisions: Vec<Decision>,
    /// Oldest first.
    pub validations: Vec<Validation>,
    /// The rows that amend or retire those decisions, oldest first.
    pub revisions: Vec<Decision>,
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
    let decision_set = checkout.decision_set()?;
    let mut names = match subject {
        Subject::Chain(_) => Vec::new(),
        Subject::Path(path) => vec![path.clone()],
    };
    let files = Files::in_folders(checkout, &names)?;
    let mut decisions = match subject {
        Subject::Chain(decision) => chain_of(decision_set, decision),
        Subject::Path(_) => bearing_on(decision_set, &names, &files),
    };
    // Few files have had another name, so git starts on the present one meanwhile.
    let mut pending =
        Search { decisions: &decisions, names: &names, max_commits }.start(checkout)?;
    let former = former_names(checkout, &names)?;
    if !former.is_empty() {
        names.extend(former);
        decisions = bearing_on(decision_set, &names, &files);
        pending = Search { decisions: &decisions, names: &names, max_commits }.start(checkout)?;
    }
    let keys: HashSet<_> = decisions.iter().map(|one| key(one.source, &one.id)).collect();
    let mut validations: Vec<Validation> = (decision_set.validations.iter())
        .filter(|one| keys.contains(&key(one.decision_source, &one.decision)))
        .filter(|one| {
            names.is_empty()
                || one.scope.is_empty()
                || names.iter().any(|name| files.reaches(&one.scope, name))
        })
        .cloned()
        .collect();
    validations.sort_by_key(|validation| validation.at);

    let mut logged =
        Search { decisions: &decisions, names: &names, max_commits }.finish(pending)?;
    let has_more_commits = logged.len() > max_commits;
    logged.truncate(max_commits);
    let work = |one: Logged| {
        let paths = one.changes.into_iter().map(|change| change.path).collect();
        let honors = crate::trailers::honors(checkout.repo().raw_commit(one.commit)?.message());
        Ok(Work { commit: checkout.repo().commit(one.commit)?, paths, honors })
    };
    let revisions = decision_set.revisions_of(&decisions);
    let rows = decisions.iter().copied().chain(&revisions).map(|one| (one.source, &one.id));
    let rows = rows.chain(validations.iter().map(|one| (one.source, &one.id)));
    let ids: Vec<_> =
        rows.filter_map(|(source, id)| (source == Source::Ledger).then_some(id)).collect();
    Ok(History {
        recorded_in: arrivals.of(checkout, &ids)?,
        decisions: decisions.into_iter().cloned().collect(),
        validations,
        revisions,
        commits: logged.into_iter().rev().map(work).collect::<Result<_>>()?,
        has_more_commits,
        is_shallow: checkout.repo().is_shallow(),
    })
}

fn key(source: Source, id: &DecisionId) -> (Source, &DecisionId) {
    (source.id_space(), id)
}

/// The other names under which a reversal reaches any of `paths`.
fn former_names(checkout: &Checkout, paths: &[RepoPath]) -> Result<Vec<RepoPath>> {
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    match checkout.explain(paths) {
        Ok(reasons) => {
            Ok(reasons.into_iter().flatten().filter_map(|one| one.former_path).collect())
        }
        Err(error) if error.is_cannot_tell() => Ok(Vec::new()),
        Err(error) => Err(error),
    }
}

/// Every chain of decisions that has governed any of `names`.
fn bearing_on<'a>(
    decision_set: &'a DecisionSet,
    names: &[RepoPath],
    files: &Files,
) -> Vec<&'a Decision> {
    let bears =
        |decision: &&Decision| names.iter().any(|name| files.reaches(&decision.scope, name));
    relatives(decision_set, decision_set.decisions.iter().filter(bears).collect())
}

/// `decision` and all that supersession links it to, proposals included, oldest first.
pub fn chain_of<'a>(decision_set: &'a DecisionSet, decision: &'a Decision) -> Vec<&'a Decision> {
    relatives(decision_set, vec![decision])
}

/// `found` and all that supersession links them to, proposals included, oldest first.
fn relatives<'a>(decision_set: &'a DecisionSet, mut found: Vec<&'a Decision>) -> Vec<&'a Decision> {
    let mut challengers: HashMap<_, Vec<&Decision>> = HashMap::new();
    for decision in &decision_set.decisions {
        for old in &decision.supersedes {
            challengers.entry(key(decision.source, old)).or_default().push(decision);
        }
    }
    let mut seen: HashSet<_> = found.iter().map(|one| key(one.source, &one.id)).collect();
    let mut next = 0;
    while let Some(&current) = found.get(next) {
        let later = challengers.remove(&key(current.source, &current.id)).unwrap_or_default();
        let linked = decision_set.replaced_by(current).chain(later);
        found.extend(linked.filter(|one| seen.insert(key(one.source, &one.id))));
        next += 1;
    }
    found.sort_by_key(|one| (one.at, decision_set.position(one.source, &one.id)));
    found
}

/// A search for the newest commits within `names`, or if there are none, within the scopes.
struct Search<'a> {
    decisions: &'a [&'a Decision],
    names: &'a [RepoPath],
    max_commits: usize,
}

impl Search<'_> {
    fn scopes(&self) -> impl Iterator<Item = &Scope> {
        self.decisions.iter().map(|decision| &decision.scope)
    }

    fn start(&self, checkout: &Checkout) -> Result<Pending<Vec<Logged>>> {
        let mut roots: Vec<&str> = self.names.iter().map(RepoPath::as_str).collect();
        if roots.is_empty() {
            roots.extend(self.scopes().flat_map(Scope::roots));
        }
        let is_idle = self.max_commits == 0 || self.decisions.is_empty() || roots.is_empty();
        let Some(tip) = checkout.tip().filter(|_| !is_idle) else {
            return Ok(Pending::Done(Vec::new()));
        };
        let mut options =
            vec!["--no-renames".to_owned(), "--no-merges".to_owned(), tip.to_string()];
        let since = self.decisions.iter().map(|decision| decision.at).min().flatten();
        options.extend(since.map(|since| format!("--max-age={}", since.as_second().max(0))));
        let scopes: Vec<String> = self.scopes().map(ToString::to_string).collect();
        Pending::start(checkout, &options, &roots, &(scopes, self.names, self.max_commits))
    }

    /// Finds one commit too many, if there are more.
    fn finish(&self, pending: Pending<Vec<Logged>>) -> Result<Vec<Logged>> {
        pending.finish(|log| {
            let mut found = Vec::new();
            log.read(|mut logged| {
                logged.changes.retain(|change| self.concerns(&change.path));
                found.extend((!logged.changes.is_empty()).then_some(logged));
                found.len() <= self.max_commits
            })?;
            Ok(found)
        })
    }

    fn concerns(&self, path: &RepoPath) -> bool {
        if self.names.is_empty() {
            !path.is_within(ledger::FOLDER) && self.scopes().any(|scope| scope.covers(path))
        } else {
            self.names.iter().any(|name| path.is_within(name.as_str()))
        }
    }
}
