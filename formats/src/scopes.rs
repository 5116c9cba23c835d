//! Scopes for records that have none, from the files that cite them, that they name, and that were
//! committed with them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use forewarn_core::analysis::{Files, RelatedIndex, is_prose, narrowest};
use forewarn_core::git::ObjectId;
use forewarn_core::{Checkout, Decision, DecisionSet, RepoPath, Result, Scope};
use schemars::JsonSchema;
use serde::Serialize;

/// A commit that changes more files, or adds more records, is about more than one decision.
const MAX_FILES_IN_COMMIT: usize = 25;
const MAX_RECORDS_IN_COMMIT: usize = 2;
/// A file that cites more records is a catalogue of them.
const MAX_CITED: usize = 40;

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

/// Proposes a scope for each record that [governs nothing](DecisionSet::governing_nothing) and that
/// some evidence ties to files. Ledger rows are left out: whoever wrote one was asked for a scope.
pub fn propose(checkout: &Checkout) -> Result<Vec<ScopeProposal>> {
    let set = checkout.decision_set()?;
    let wanted =
        set.governing_nothing().filter(|one| !one.source.is_ledger() && one.origin.is_none());
    let wanted: Vec<&Decision> = wanted.collect();
    if wanted.is_empty() {
        return Ok(Vec::new());
    }
    let (files, index) = (Files::tracked_in(checkout)?, RelatedIndex::of(checkout)?);
    // Pages that speak of a decision, and files that tools write, do not have to follow it.
    let may_be_governed = |path: &RepoPath| {
        let is_a_lock = ["lock", "-lock.json", "-lock.yaml", "go.sum"]
            .iter()
            .any(|end| path.name().ends_with(end));
        !is_prose(path)
            && !is_a_lock
            && !index.holds_records(path)
            && files.all().binary_search(path).is_ok()
    };
    let mut evidence: BTreeMap<_, [BTreeSet<&RepoPath>; 2]> = BTreeMap::new();
    for path in files.all().iter().filter(|path| may_be_governed(path)) {
        let mut cited: BTreeSet<_> =
            index.cited_lines(checkout, path)?.into_iter().map(|(_, at)| at).collect();
        if cited.len() > MAX_CITED {
            cited.clear();
        }
        let named = index.naming(checkout, path).into_iter().map(|position| (position, 1));
        for (position, kind) in cited.into_iter().map(|position| (position, 0)).chain(named) {
            // Code that cites a superseded record is what its successor is about.
            for one in set.supersession_chain(&set.decisions[position]) {
                evidence.entry((one.source, &one.id)).or_default()[kind].insert(path);
            }
        }
    }
    let mut commits = committed_with(checkout, set)?;
    let propose = |decision: &Decision| {
        let found = evidence.get(&(decision.source, &decision.id)).cloned().unwrap_or_default();
        let [citing, named] = found.map(|paths| paths.into_iter().cloned().collect::<Vec<_>>());
        let file = decision.location.as_ref().map(|at| at.file.as_str());
        let mut committed_with = file.and_then(|file| commits.remove(file)).unwrap_or_default();
        committed_with.retain(may_be_governed);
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

/// For each record that has a file to itself, what the commit that added it changed.
fn committed_with<'a>(
    checkout: &Checkout,
    set: &'a DecisionSet,
) -> Result<HashMap<&'a str, Vec<RepoPath>>> {
    let records = set.decisions.iter().filter(|one| one.source.format().has_a_file_per_record());
    let files: BTreeSet<&str> =
        records.filter_map(|one| Some(&*one.location.as_ref()?.file)).collect();
    let (repo, mut found) = (checkout.repo(), HashMap::new());
    let Some(tip) = checkout.tip().filter(|_| !files.is_empty()) else { return Ok(found) };
    let folders =
        files.iter().map(|file| file.rsplit_once('/').map_or(*file, |(folder, _)| folder));
    let options = "--literal-pathspecs -c log.follow=false log -z --name-only --diff-filter=A --no-renames \
        --no-merges --no-relative --no-show-signature --no-notes --format=%x01%H%x20%P";
    let tip = tip.to_string();
    let log = repo.run(
        options.split(' ').chain([tip.as_str(), "--"]).chain(folders.collect::<BTreeSet<_>>()),
    )?;
    for entry in String::from_utf8_lossy(&log).split('\x01') {
        let mut fields = entry.split(['\0', '\n']);
        let ids = fields.next().unwrap_or_default().split(' ').filter_map(ObjectId::parse);
        // A first commit, or that of a shallow clone, has no parent and adds everything.
        let [commit, parent] = ids.collect::<Vec<_>>()[..] else { continue };
        let added: Vec<&str> = fields.filter_map(|file| files.get(file).copied()).collect();
        if (1..=MAX_RECORDS_IN_COMMIT).contains(&added.len()) {
            let changed = repo.changed(Some(parent), commit)?;
            if changed.len() <= MAX_FILES_IN_COMMIT {
                found.extend(added.into_iter().map(|file| (file, changed.clone())));
            }
        }
    }
    Ok(found)
}
