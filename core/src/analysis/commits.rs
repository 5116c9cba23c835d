//! The commits of every record at once, from two walks of the log.

use std::collections::HashMap;

use super::Arrivals;
use crate::git::{Commit, ObjectId};
use crate::{Checkout, Decision, RepoPath, Result, Source, trailers};

/// How many of the newest commits are searched for work under the records.
const MAX_SEARCHED: usize = 2000;
/// How many commits that only change its files are kept for one record.
const MAX_CHANGES: usize = 5;

/// What a commit has to do with a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bearing {
    /// It added the record.
    Records,
    /// It changed the record's own file.
    Edits,
    /// It names the record in `Honors:`.
    Honors,
    /// It changed files in the record's scope while that was in force.
    ChangesItsFiles,
}

/// A commit that bears on a record.
#[derive(Clone, Debug)]
pub struct RecordCommit {
    /// The commit.
    pub commit: Commit,
    /// How.
    pub bearing: Bearing,
}

/// The commits of each of the decision set's decisions, in their order. Of the commits that only
/// change a record's files, just the newest few are found.
pub fn commits_by_record(checkout: &Checkout) -> Result<Vec<Vec<RecordCommit>>> {
    let (repo, decision_set) = (checkout.repo(), checkout.decision_set()?);
    let decisions = &decision_set.decisions;
    let mut found: Vec<Vec<(ObjectId, Bearing)>> = vec![Vec::new(); decisions.len()];
    let Some(tip) = checkout.tip() else { return Ok(vec![Vec::new(); decisions.len()]) };
    let options = ["--no-renames", "--no-merges", &tip.to_string()].map(String::from);

    let rows: Vec<_> =
        decisions.iter().filter(|one| one.source == Source::Ledger).map(|one| &one.id).collect();
    let arrivals = Arrivals::start(checkout)?.of(checkout, &rows)?;
    let mut own_files = HashMap::new();
    for (position, one) in decisions.iter().enumerate() {
        let arrived = arrivals.get(&one.id).copied().filter(|_| one.source == Source::Ledger);
        let opened = one.commits.first().filter(|_| one.source == Source::Trailers);
        let recorded = arrived.or_else(|| ObjectId::parse(opened?));
        found[position].extend(recorded.map(|commit| (commit, Bearing::Records)));
        if one.source.format().has_a_file_per_record() {
            own_files.extend(one.location.as_ref().map(|at| (at.file.as_str(), position)));
        }
    }
    if !own_files.is_empty() {
        let mut folders: Vec<_> =
            own_files.keys().map(|file| RepoPath::new(*file).parent()).collect();
        folders.sort();
        folders.dedup();
        repo.log(&options, &folders.iter().map(RepoPath::as_str).collect::<Vec<_>>())?.read(
            |logged| {
                for &position in
                    logged.changes.iter().filter_map(|one| own_files.get(one.path.as_str()))
                {
                    found[position].push((logged.commit, Bearing::Edits));
                }
                true
            },
        )?;
        for &position in own_files.values().filter(|_| !repo.is_shallow()) {
            found[position].last_mut().into_iter().for_each(|oldest| oldest.1 = Bearing::Records);
        }
    }

    let mut recent = Vec::new();
    repo.log(&options, &[])?.read(|logged| {
        recent.push(logged);
        recent.len() < MAX_SEARCHED
    })?;
    let dates = recent.iter().map(|one| Ok(repo.commit(one.commit)?.authored));
    let dates = dates.collect::<Result<Vec<_>>>()?;
    let mut by_path: HashMap<&RepoPath, Vec<usize>> = HashMap::new();
    let mut by_honored: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, logged) in recent.iter().enumerate() {
        logged
            .changes
            .iter()
            .for_each(|change| by_path.entry(&change.path).or_default().push(index));
        for name in trailers::honors(repo.raw_commit(logged.commit)?.message()) {
            by_honored.entry(name).or_default().push(index);
        }
    }
    let files = super::Files::new(by_path.keys().map(|path| (*path).clone()).collect());
    for (one, found) in decisions.iter().zip(&mut found).filter(|(one, _)| one.status.has_bound()) {
        let qualified = format!("{}:{}", one.source, one.id);
        let honoring = [one.id.as_str(), &qualified].map(|name| by_honored.get(name));
        found.extend(
            honoring
                .into_iter()
                .flatten()
                .flatten()
                .map(|&at| (recent[at].commit, Bearing::Honors)),
        );

        let successors = one.superseded_by.iter().filter_map(|id| decision_set.get(one.source, id));
        let until = successors.filter_map(|new: &Decision| new.at).min();
        let mut changes: Vec<usize> =
            files.matches(&one.scope).flat_map(|path| &by_path[path]).copied().collect();
        changes.retain(|&at| Some(dates[at]) >= one.at && until.is_none_or(|end| dates[at] < end));
        changes.sort_unstable();
        changes.dedup();
        found.extend(
            changes
                .iter()
                .take(MAX_CHANGES)
                .map(|&at| (recent[at].commit, Bearing::ChangesItsFiles)),
        );
    }
    let read = |(id, bearing)| Ok(RecordCommit { commit: repo.commit(id)?, bearing });
    found.into_iter().map(|commits| commits.into_iter().map(read).collect()).collect()
}
