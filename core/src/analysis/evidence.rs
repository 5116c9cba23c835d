//! What ties records to files besides their scopes: citations, named paths, and the commit that
//! added a record.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::Files;
use super::related::{RelatedIndex, start_of};
use super::suggest::narrowest;
use crate::{Checkout, Decision, DecisionSet, Location, RepoPath, Result, Scope, Status};

/// A commit that changes more files, or adds more records, is about more than one decision.
const MAX_FILES_IN_COMMIT: usize = 25;
const MAX_RECORDS_IN_COMMIT: usize = 2;

/// A scope for a record that has none.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ScopeProposal {
    /// The record.
    pub decision: Decision,
    /// The smallest scope that covers the files below.
    pub scope: Scope,
    /// How many files that scope covers.
    pub covered: usize,
    /// The files that cite the record.
    pub citing: Vec<RepoPath>,
    /// The files that it names.
    pub named: Vec<RepoPath>,
    /// The files that the commit which added it changed.
    pub committed_with: Vec<RepoPath>,
}

/// A file that cites a record which has been superseded.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct OutdatedCitation {
    /// The file, and the first line that cites the record.
    pub location: Location,
    /// The record.
    pub decision: Decision,
    /// The records in force that have taken its place.
    pub successors: Vec<Decision>,
}

/// Each line of the file at `path` that cites a record, and the record's position.
fn cited_lines(
    checkout: &Checkout,
    index: &RelatedIndex,
    path: &RepoPath,
) -> Result<Vec<(usize, usize)>> {
    let set = checkout.readable_decision_set()?;
    let Some(content) = start_of(checkout, path).filter(|_| !index.holds_records(path)) else {
        return Ok(Vec::new());
    };
    let (mut line, mut counted) = (1, 0);
    let found = index.citations(&content).into_iter().filter_map(|citation| {
        line += content[counted..citation.offset].split(|byte| *byte == b'\n').count() - 1;
        counted = citation.offset;
        Some((line, citation.position(path, &set.decisions)?))
    });
    Ok(found.collect())
}

/// Indexes and changelogs cite old records on purpose, as does a line that names the successor too.
pub(super) fn outdated_citations(checkout: &Checkout) -> Result<Vec<OutdatedCitation>> {
    let set = checkout.readable_decision_set()?;
    if set.with_status(Status::Superseded).next().is_none() {
        return Ok(Vec::new());
    }
    let files = set.decisions.iter().filter_map(|one| one.location.as_ref());
    let folders: HashSet<_> = files.map(|at| RepoPath::new(&at.file).parent()).collect();
    let tells_history = |path: &RepoPath| {
        let name = path.name().to_lowercase();
        is_prose(path)
            && (["change", "history", "news", "release"].iter().any(|word| name.starts_with(word))
                || folders.contains(&path.parent()) && path.as_str().contains('/'))
    };
    let (index, mut found) = (RelatedIndex::of(checkout)?, Vec::new());
    for path in Files::tracked_in(checkout)?.all().iter().filter(|path| !tells_history(path)) {
        let (cited, mut seen) = (cited_lines(checkout, &index, path)?, HashSet::new());
        for on_line in cited.chunk_by(|one, next| one.0 == next.0) {
            let records = || on_line.iter().map(|(_, position)| &set.decisions[*position]);
            for decision in records().filter(|one| one.status == Status::Superseded) {
                let later = set.supersession_chain(decision);
                let is_explained =
                    records().any(|one| later[1..].iter().any(|new| std::ptr::eq(*new, one)));
                if !is_explained && seen.insert((decision.source, &decision.id)) {
                    found.push(OutdatedCitation {
                        location: Location { file: path.to_string(), line: Some(on_line[0].0) },
                        decision: decision.clone(),
                        successors: set.successors(decision).into_iter().cloned().collect(),
                    });
                }
            }
        }
    }
    Ok(found)
}

fn is_prose(path: &RepoPath) -> bool {
    let extension = path.name().rsplit_once('.').map(|(_, extension)| extension.to_lowercase());
    matches!(extension.as_deref(), Some("md" | "mdx" | "mdc" | "markdown" | "rst" | "adoc"))
}

/// Pages that speak of a decision, and files that tools write, do not have to follow it.
fn may_be_governed(path: &RepoPath) -> bool {
    let is_a_lock =
        ["lock", "-lock.json", "-lock.yaml", "go.sum"].iter().any(|end| path.name().ends_with(end));
    !is_prose(path) && !is_a_lock
}

/// Proposes a scope for each record that [governs nothing](DecisionSet::governing_nothing) and that
/// some evidence ties to files. Ledger rows are left out: whoever wrote one was asked for a scope.
pub fn propose_scopes(checkout: &Checkout) -> Result<Vec<ScopeProposal>> {
    let set = checkout.decision_set()?;
    let wanted =
        set.governing_nothing().filter(|one| !one.source.is_ledger() && one.origin.is_none());
    let wanted: Vec<&Decision> = wanted.collect();
    if wanted.is_empty() {
        return Ok(Vec::new());
    }
    let (files, index) = (Files::tracked_in(checkout)?, RelatedIndex::of(checkout)?);
    let mut evidence: BTreeMap<usize, [BTreeSet<&RepoPath>; 2]> = BTreeMap::new();
    for path in
        files.all().iter().filter(|path| may_be_governed(path) && !index.holds_records(path))
    {
        let citing =
            cited_lines(checkout, &index, path)?.into_iter().map(|(_, position)| (position, 0));
        for (position, kind) in citing.chain(index.naming(path).into_iter().map(|at| (at, 1))) {
            // Code that cites a superseded record is what its successor is about.
            for decision in set.supersession_chain(&set.decisions[position]) {
                let position = set.position(decision.source, &decision.id).unwrap_or(position);
                evidence.entry(position).or_default()[kind].insert(path);
            }
        }
    }
    let mut commits = committed_with(checkout, set)?;
    let propose = |decision: &Decision| {
        let found = set.position(decision.source, &decision.id).and_then(|at| evidence.get(&at));
        let [citing, named] = found
            .cloned()
            .unwrap_or_default()
            .map(|paths| paths.into_iter().cloned().collect::<Vec<_>>());
        let file = decision.location.as_ref().map(|at| RepoPath::new(&at.file));
        let mut committed_with = file.and_then(|file| commits.remove(&file)).unwrap_or_default();
        committed_with.retain(|path| {
            may_be_governed(path)
                && !index.holds_records(path)
                && files.named(path.as_str()).is_some()
        });
        let entries =
            narrowest(&Files::new([&citing[..], &named, &committed_with].concat()), &files);
        let covered = entries.iter().map(|one| one.changed + one.others).sum();
        let scope = Scope::new(entries.iter().map(|one| Scope::entry_for(&one.entry)));
        let decision = decision.clone();
        (covered > 0).then_some(ScopeProposal {
            decision,
            scope,
            covered,
            citing,
            named,
            committed_with,
        })
    };
    Ok(wanted.into_iter().filter_map(propose).collect())
}

/// For each record that has a file to itself, what else changed in the commit that added it.
fn committed_with(
    checkout: &Checkout,
    set: &DecisionSet,
) -> Result<HashMap<RepoPath, Vec<RepoPath>>> {
    let own_files = set.decisions.iter().filter(|one| one.source.format().has_a_file_per_record());
    let own_files: BTreeSet<&str> =
        own_files.filter_map(|one| Some(&*one.location.as_ref()?.file)).collect();
    let (repo, mut found) = (checkout.repo(), HashMap::new());
    let Some(tip) = checkout.tip().filter(|_| !own_files.is_empty()) else { return Ok(found) };
    let options =
        ["--diff-filter=A", "--no-renames", "--no-merges", &tip.to_string()].map(String::from);
    let mut additions = Vec::new();
    repo.log(&options, &own_files.iter().copied().collect::<Vec<_>>())?.read(|logged| {
        additions.push(logged);
        true
    })?;
    for mut logged in additions {
        logged.changes.retain(|change| own_files.contains(change.path.as_str()));
        // A first commit, or that of a shallow clone, adds everything.
        let parent = repo.raw_commit(logged.commit)?.parents.first().copied();
        if parent.is_some() && logged.changes.len() <= MAX_RECORDS_IN_COMMIT {
            let changed = repo.changed(parent, logged.commit)?;
            if changed.len() <= MAX_FILES_IN_COMMIT {
                found.extend(logged.changes.into_iter().map(|one| (one.path, changed.clone())));
            }
        }
    }
    Ok(found)
}
