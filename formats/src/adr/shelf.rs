//! The records together: distinct ids, and links resolved to them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use forewarn_core::{Decision, DecisionId, Problem, ProblemKind, RepoPath, Status};

use super::SOURCE;
use super::name::Name;
use super::record::Record;
use crate::markdown::links::{self, Link, Side};

pub(super) fn arrange(
    mut records: Vec<Record<'_>>,
    packages: &[(String, RepoPath)],
    problems: &mut Vec<Problem>,
) -> Vec<Decision> {
    let stated_ids: Vec<String> = records.iter().map(|one| one.decision.id.to_string()).collect();
    for record in &mut records {
        let package = packages.iter().find(|(_, folder)| record.path.is_within(folder.as_str()));
        if let Some((package, _)) = package {
            record.decision.id = DecisionId::new(format!("{package}/{}", record.decision.id));
        }
    }
    tell_apart(&mut records, problems);
    link(&mut records, &stated_ids, problems);
    records.into_iter().map(|record| record.decision).collect()
}

fn key(id: &str) -> String {
    links::key(id, "adr")
}

/// Records that share an id get their folder before it, or within one folder their file's stem.
fn tell_apart(records: &mut [Record<'_>], problems: &mut Vec<Problem>) {
    let mut by_id: BTreeMap<DecisionId, BTreeMap<RepoPath, Vec<usize>>> = BTreeMap::new();
    for (index, record) in records.iter().enumerate() {
        let by_folder = by_id.entry(record.decision.id.clone()).or_default();
        by_folder.entry(record.path.parent()).or_default().push(index);
    }
    for (id, by_folder) in &by_id {
        let mut shared = by_folder.keys().next().cloned().unwrap_or_default();
        while !by_folder.keys().all(|folder| folder.is_within(shared.as_str())) {
            shared = shared.parent();
        }
        for (folder, id_collisions) in by_folder {
            for &index in id_collisions {
                let name =
                    if id_collisions.len() > 1 { records[index].name.stem } else { id.as_str() };
                let prefixed = format!("{}/{name}", &folder.as_str()[shared.as_str().len()..]);
                records[index].decision.id = DecisionId::new(prefixed.trim_start_matches('/'));
            }
            for &index in &id_collisions[1..] {
                let first = records[id_collisions[0]].path.name();
                let cause = format!("{first} has the id {id} too, so each goes by its file's name");
                let problem = Problem::new(SOURCE, ProblemKind::Duplicate, cause);
                problems
                    .push(problem.at(records[index].path.as_str(), Some(1)).fix("renumber one"));
            }
        }
    }
}

/// Puts each supersession, whichever side states it, on the newer record.
fn link(records: &mut [Record<'_>], stated_ids: &[String], problems: &mut Vec<Problem>) {
    let index = Index::of(records, stated_ids);
    let mut claims = Vec::new();
    let mut orphaned = Vec::new();
    for (this, record) in records.iter().enumerate() {
        let mut reported = BTreeSet::new();
        for link in &record.links {
            match (&index.resolve(record, link)[..], link.side) {
                (&[new], Side::Old) => claims.push(((new, this), link)),
                (&[old], Side::New) => claims.push(((this, old), link)),
                _ if link.is_partial => {}
                (candidates, side) => {
                    orphaned.extend((side == Side::Old).then_some(this));
                    if reported.insert(&link.name) {
                        problems.push(dangling(record, link, candidates.len()));
                    }
                }
            }
        }
    }
    let pairs = upheld(&claims, |old| records[old].decision.status == Status::Superseded);
    for (new, old) in pairs {
        let old = records[old].decision.id.clone();
        records[new].decision.supersedes.push(old);
    }
    for old in orphaned {
        let status = &mut records[old].decision.status;
        if *status == Status::Active {
            *status = Status::Superseded;
        }
    }
}

/// The positions of a newer and an older record.
type Pair = (usize, usize);

/// The claims that amount to a supersession. The older record knows best whether a part of it
/// still stands: its "partly" outweighs the newer one, and so does its status of superseded.
fn upheld(claims: &[(Pair, &Link)], has_ended: impl Fn(usize) -> bool) -> BTreeSet<Pair> {
    let made = |side, is_partial| -> BTreeSet<Pair> {
        let made =
            claims.iter().filter(|(_, link)| (link.side, link.is_partial) == (side, is_partial));
        made.map(|(pair, _)| *pair).collect()
    };
    let mut pairs = &(&made(Side::New, false) - &made(Side::Old, true)) | &made(Side::Old, false);
    let succeeded: BTreeSet<usize> = pairs.iter().map(|(_, old)| *old).collect();
    let narrowed = claims.iter().map(|(pair, _)| *pair);
    pairs.extend(narrowed.filter(|(_, old)| has_ended(*old) && !succeeded.contains(old)));
    pairs
}

fn dangling(record: &Record<'_>, link: &Link, candidates: usize) -> Problem {
    let verb = link.side.verb();
    let fault = if candidates == 0 { "is no record here" } else { "fits several records" };
    let named = link.target.as_ref().unwrap_or(&link.name);
    let cause = format!("{} {verb} {named}, which {fault}", record.decision.id);
    let problem = Problem::new(SOURCE, ProblemKind::Dangling, cause);
    problem.at(record.path.as_str(), Some(link.line)).fix("link to that record's file")
}

#[derive(Default)]
struct Index {
    paths: HashMap<RepoPath, usize>,
    keys: HashMap<String, Vec<usize>>,
    keys_in_folders: HashMap<(RepoPath, String), Vec<usize>>,
    slugs_in_folders: HashMap<(RepoPath, String), Vec<usize>>,
}

impl Index {
    fn of(records: &[Record<'_>], stated_ids: &[String]) -> Self {
        let paths = records.iter().map(|record| record.path.clone()).zip(0..).collect();
        let mut index = Self { paths, ..Self::default() };
        for (at, (record, stated)) in records.iter().zip(stated_ids).enumerate() {
            let slug = (record.path.parent(), key(record.name.slug));
            index.slugs_in_folders.entry(slug).or_default().push(at);
            let names = [stated, record.decision.id.as_str(), record.name.id, record.name.stem];
            for key in BTreeSet::from(names.map(key)) {
                let in_folder = (record.path.parent(), key.clone());
                index.keys_in_folders.entry(in_folder).or_default().push(at);
                index.keys.entry(key).or_default().push(at);
            }
        }
        index
    }

    /// The records that `link` may mean: by its target, else by id, its own folder first.
    fn resolve(&self, from: &Record<'_>, link: &Link) -> Vec<usize> {
        let folder = from.path.parent();
        let named = |name: &str| {
            let nearby = self.keys_in_folders.get(&(folder.clone(), key(name)));
            // Two are enough to know that it is ambiguous.
            Some(nearby.or_else(|| self.keys.get(&key(name)))?.iter().take(2).copied().collect())
        };
        let target = link.target.as_deref().and_then(|target| target.split(['#', '?']).next());
        let Some(target) = target.filter(|target| !target.is_empty()) else {
            return named(&link.name).unwrap_or_default();
        };
        // A site generator serves `0004-slug.md` as `0004-slug.html`.
        let target =
            target.strip_suffix(".html").map_or(target.into(), |page| format!("{page}.md"));
        let path = folder.join(&target.replace('\\', "/")).unwrap_or_default();
        if let Some(&found) = self.paths.get(&path) {
            return vec![found];
        }
        let moved = named(path.name().trim_end_matches(".md"));
        // Less than the whole name proves nothing about a link into another folder or site.
        if moved.is_some() || path.parent() != folder {
            return moved.unwrap_or_default();
        }
        let Some(name) = Name::of(&path) else { return named(&link.name).unwrap_or_default() };
        let renamed = || named(name.id).or_else(|| named(&link.name));
        self.renumbered(from, name).or_else(renamed).unwrap_or_default()
    }

    /// The one other record in the folder of `from` that has the slug of `name`. The number in
    /// `name` then belongs to another record by now.
    fn renumbered(&self, from: &Record<'_>, name: Name<'_>) -> Option<Vec<usize>> {
        let found = self.slugs_in_folders.get(&(from.path.parent(), key(name.slug)))?;
        let is_another = found.len() == 1 && self.paths.get(from.path) != found.first();
        (is_another && !name.slug.is_empty()).then(|| found.clone())
    }
}
