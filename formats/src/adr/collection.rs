//! The records together: distinct ids, and links resolved to them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use forewarn_core::format::MAX_ID_COLLISIONS;
use forewarn_core::text::clipped;
use forewarn_core::{Decision, DecisionId, Problem, ProblemKind, RepoPath, Status};

use super::SOURCE;
use super::header::Stated;
use super::markup::page_stem;
use super::name::Name;
use super::place::Kind;
use super::record::Record;
use crate::markdown::links::{self, Link, Side};

/// What is known of the records' surroundings.
pub(super) struct Layout {
    /// The name and folder of each log4brains package.
    pub packages: Vec<(String, RepoPath)>,
    /// The folders whose records keep their ids whatever is found elsewhere.
    pub established: Vec<RepoPath>,
    /// Whether each record's neighbours are at hand.
    pub is_complete: bool,
}

pub(super) fn arrange(
    mut records: Vec<Record<'_>>,
    layout: &Layout,
    problems: &mut Vec<Problem>,
) -> Vec<Decision> {
    let stated_ids: Vec<String> = records.iter().map(|one| one.decision.id.to_string()).collect();
    for record in &mut records {
        let is_in = |(_, folder): &&(String, RepoPath)| record.path.is_within(folder.as_str());
        if let Some((package, _)) = layout.packages.iter().find(is_in) {
            record.decision.id = DecisionId::new(format!("{package}/{}", record.decision.id));
        }
    }
    qualify(&mut records, &layout.established);
    tell_apart(&mut records, problems);
    link(&mut records, &stated_ids, problems);
    if layout.is_complete {
        doubt_silent_ones(&mut records, problems);
    }
    records.into_iter().map(|record| record.decision).collect()
}

/// Puts `api/` or `rfcs/` before every id of a collection that counts from the start again, so that an
/// id does not change each time another collection reaches its number.
fn qualify(records: &mut [Record<'_>], established: &[RepoPath]) {
    let shelf_of = |record: &Record<'_>| {
        let holds_it = |folder: &RepoPath| match folder.as_str() {
            "" => record.folder == *folder,
            folder => record.path.is_within(folder),
        };
        (!established.iter().any(holds_it)).then(|| record.place.collection.clone())
    };
    let mut collections: Vec<Option<RepoPath>> = records.iter().map(shelf_of).collect();
    // Failing those, the whole repository's own records have the first claim.
    let is_general =
        |one: &&Record| one.place.kind == Kind::Home && one.place.package.as_str().is_empty();
    if let Some(first) = records.iter().find(is_general).filter(|_| !collections.contains(&None)) {
        for collection in &mut collections {
            collection.take_if(|collection| *collection == first.place.collection);
        }
    }
    let mut holders: HashMap<String, BTreeSet<&Option<RepoPath>>> = HashMap::new();
    for (record, collection) in records.iter().zip(&collections) {
        holders.entry(key(record.decision.id.as_str())).or_default().insert(collection);
    }
    let mut restarts = HashMap::new();
    for (record, collection) in records.iter_mut().zip(&collections) {
        let is_shared = holders[&key(record.decision.id.as_str())].len() > 1;
        let Some(collection) = collection else { continue };
        if *restarts.entry(collection).or_insert(is_shared) || is_shared {
            let is_a_package =
                record.place.kind == Kind::Home && !record.place.package.as_str().is_empty();
            let prefix = if is_a_package { &record.place.package } else { collection };
            let id = format!("{prefix}/{}", record.decision.id);
            record.decision.id = DecisionId::new(id.trim_start_matches('/'));
        }
    }
}

/// A record with no status is in force, unless half of its neighbours have one: then its own is
/// missing, or is written in a way that was not seen. `Superseded` shows no such habit. Nor is it in
/// force if it has a field that may be its status.
fn doubt_silent_ones(records: &mut [Record<'_>], problems: &mut Vec<Problem>) {
    let binding = records.iter().filter(|one| one.decision.status.has_bound());
    let replaced: HashSet<_> = binding.flat_map(|one| one.decision.supersedes.clone()).collect();
    let mut counts: HashMap<RepoPath, (usize, usize)> = HashMap::new();
    let has_ended = |one: &Record<'_>| {
        let names_a_successor = |link: &Link| link.side == Side::Old && !link.is_partial;
        one.decision.status == Status::Superseded || one.links.iter().any(names_a_successor)
    };
    for one in records.iter().filter(|one| !has_ended(one)) {
        let (stating, all) = counts.entry(one.folder.clone()).or_default();
        (*stating, *all) = (*stating + usize::from(one.has_status), *all + 1);
    }
    for record in records.iter_mut().filter(|one| !one.has_status) {
        let (stating, all) = counts.get(&record.folder).copied().unwrap_or_default();
        let needs_one = record.place.kind == Kind::Proposals { is_merged_if_accepted: false };
        let is_in_doubt = record.possible_status.is_some()
            || stating > 0 && (needs_one || stating * 2 >= all - 1);
        if is_in_doubt
            && record.decision.status == Status::Active
            && !replaced.contains(&record.decision.id)
        {
            record.decision.status = Status::Note;
            problems.push(missing_status(record));
        }
    }
}

fn missing_status(record: &Record<'_>) -> Problem {
    const ADD_ONE: &str = "add a line such as `Status: Accepted` below the title";
    let (sign, line, fix) = match &record.possible_status {
        None => ("its neighbours have one".to_owned(), 1, ADD_ONE.to_owned()),
        Some(Stated { name, value, line, .. }) => (
            format!("\"{}\" may be one", clipped(&format!("{name}: {value}"), 60)),
            *line,
            format!("say what that word means in the setting `adr_statuses`, or {ADD_ONE}"),
        ),
    };
    let cause = format!("no status was found, though {sign}, so this record binds nothing");
    let problem = Problem::new(SOURCE, ProblemKind::Malformed, cause);
    problem.at(record.path.as_str(), Some(line)).fix(fix)
}

fn key(id: &str) -> String {
    links::key(id, "adr")
}

/// Records that share an id get their folder before it, or within one folder their file's stem.
fn tell_apart(records: &mut [Record<'_>], problems: &mut Vec<Problem>) {
    let mut by_id: BTreeMap<DecisionId, BTreeMap<RepoPath, Vec<usize>>> = BTreeMap::new();
    for (index, record) in records.iter().enumerate() {
        let by_folder = by_id.entry(record.decision.id.clone()).or_default();
        by_folder.entry(record.folder.clone()).or_default().push(index);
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
            match (&index.resolve(record, link, records)[..], link.side) {
                // What a record mentions in passing is no successor if it came before.
                (&[other], side) if link.is_hint && !is_in_order(record, &records[other], side) => {
                }
                (&[new], Side::Old) => claims.push(((new, this), link)),
                (&[old], Side::New) => claims.push(((this, old), link)),
                _ if link.is_partial => {}
                (candidates, side) => {
                    orphaned.extend((side == Side::Old).then_some(this));
                    // A record may well replace a pull request or a ticket.
                    let is_a_ticket = link.target.as_ref().is_some_and(|target| {
                        ["/pull/", "/issues/", "/merge_requests/"]
                            .iter()
                            .any(|part| target.contains(part))
                    });
                    if !is_a_ticket && reported.insert(&link.name) {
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

/// Whether `other` may be the later record if `side` is the old one, or else the earlier.
fn is_in_order(record: &Record<'_>, other: &Record<'_>, side: Side) -> bool {
    let (old, new) = if side == Side::Old { (record, other) } else { (other, record) };
    let rank = |one: &Record<'_>| {
        let number = one.name.number.and_then(|digits| digits.parse::<u64>().ok());
        (number, one.name.stem.to_lowercase())
    };
    old.path != new.path
        && (!old.name.is_numbered || old.folder != new.folder || rank(old) < rank(new))
}

/// The positions of a newer and an older record.
type Pair = (usize, usize);

/// The claims that amount to a supersession. The older record knows best whether a part of it
/// still stands: its "partly" outweighs the newer one, and so does its status of superseded.
fn upheld(claims: &[(Pair, &Link)], has_ended: impl Fn(usize) -> bool) -> BTreeSet<Pair> {
    let made = |side, is_partial| -> BTreeSet<Pair> {
        let made = claims.iter().filter(|(_, link)| {
            !link.is_hint && (link.side, link.is_partial) == (side, is_partial)
        });
        made.map(|(pair, _)| *pair).collect()
    };
    let mut pairs = &(&made(Side::New, false) - &made(Side::Old, true)) | &made(Side::Old, false);
    let mut succeeded: BTreeSet<usize> = pairs.iter().map(|(_, old)| *old).collect();
    // The old record's word comes first, and what either states before what it mentions.
    for wanted in [(false, Side::Old), (false, Side::New), (true, Side::Old), (true, Side::New)] {
        let weak = claims.iter().filter(|(_, link)| (link.is_hint, link.side) == wanted);
        let weak = weak.map(|(pair, _)| *pair);
        let weak: Vec<_> =
            weak.filter(|(_, old)| has_ended(*old) && !succeeded.contains(old)).collect();
        succeeded.extend(weak.iter().map(|(_, old)| old));
        pairs.extend(weak);
    }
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
    /// By a folder, whether the records lie in it rather than below it, and a key.
    keys_in_folders: HashMap<(RepoPath, bool, String), Vec<usize>>,
    slugs_in_folders: HashMap<(RepoPath, String), Vec<usize>>,
}

impl Index {
    fn of(records: &[Record<'_>], stated_ids: &[String]) -> Self {
        let paths = records.iter().map(|record| record.path.clone()).zip(0..).collect();
        let mut index = Self { paths, ..Self::default() };
        for (at, (record, stated)) in records.iter().zip(stated_ids).enumerate() {
            let slug = (record.folder.clone(), key(record.name.slug));
            index.slugs_in_folders.entry(slug).or_default().push(at);
            let labelled = format!("{} {}", record.place.label(), record.name.id);
            let names =
                [stated, record.decision.id.as_str(), record.name.id, record.name.stem, &labelled];
            let mut keys = BTreeSet::from(names.map(key));
            // `hip-0003` is `3` to its neighbours.
            let number = record.name.number.filter(|_| record.place.kind != Kind::Home).map(key);
            for key in &keys {
                index.keys.entry(key.clone()).or_default().push(at);
            }
            keys.extend(number);
            for key in keys {
                for folder in BTreeSet::from([&record.folder, &record.place.collection]) {
                    let is_own = *folder == record.folder;
                    index
                        .keys_in_folders
                        .entry((folder.clone(), is_own, key.clone()))
                        .or_default()
                        .push(at);
                }
            }
        }
        index
    }

    /// The records that `link` may mean: by its target, else by id, the nearest first.
    fn resolve(&self, from: &Record<'_>, link: &Link, records: &[Record<'_>]) -> Vec<usize> {
        let named = |name: &str| {
            let key = key(name);
            let places = [
                (&from.folder, true),
                (&from.place.collection, true),
                (&from.place.collection, false),
            ];
            let nearby = places.into_iter().find_map(|(folder, is_own)| {
                self.keys_in_folders.get(&(folder.clone(), is_own, key.clone()))
            });
            // A bare number means nothing in another package, or among another sort of record.
            let is_bare = key.bytes().all(|byte| byte.is_ascii_digit());
            let is_in_reach = |at: &&usize| {
                let place = &records[**at].place;
                let is_shared =
                    place.kind == Kind::Elsewhere || from.path.is_within(place.package.as_str());
                nearby.is_some() || !is_bare || is_shared && place.label() == from.place.label()
            };
            let found = nearby.or_else(|| self.keys.get(&key))?.iter().take(MAX_ID_COLLISIONS);
            // Two are enough to know that it is ambiguous.
            let found: Vec<_> = found.filter(is_in_reach).take(2).copied().collect();
            (!found.is_empty()).then_some(found)
        };
        let target = link.target.as_deref().and_then(|target| target.split(['#', '?']).next());
        let Some(target) = target.filter(|target| !target.is_empty()) else {
            // A record that has a folder to itself may be named by the path of that.
            let folder = || link.name.trim_end_matches('/').rsplit_once('/');
            let by_folder = || named(folder().filter(|(_, name)| name.contains('-'))?.1);
            return named(&link.name).or_else(by_folder).unwrap_or_default();
        };
        // A site generator serves `0004-slug.md` as `0004-slug.html` or `0004-slug/`.
        let target = target.replace('\\', "/");
        let target = target.trim_end_matches('/');
        let page = match target.strip_suffix(".html") {
            None if page_stem(target).is_some() => target.to_owned(),
            page => format!("{}.md", page.unwrap_or(target)),
        };
        let path = from.path.parent().join(&page).unwrap_or_default();
        if let Some(&found) = self.paths.get(&path) {
            return vec![found];
        }
        let name = Name::of(&path);
        // The last part of an address may be the number of a pull request.
        let is_a_page = page == target || name.is_some_and(|name| name.number != Some(name.stem));
        let moved = name.filter(|_| is_a_page).and_then(|name| named(name.stem));
        let folder = name.map_or_else(|| path.parent(), |name| name.folder(&path));
        // Less than the whole name proves nothing about a link into another folder or site.
        if moved.is_some() || folder != from.folder {
            return moved.unwrap_or_default();
        }
        let Some(name) = name.filter(|name| name.is_numbered) else {
            return named(&link.name).unwrap_or_default();
        };
        let renamed = || named(name.id).or_else(|| named(&link.name));
        self.renumbered(from, name).or_else(renamed).unwrap_or_default()
    }

    /// The one other record in the folder of `from` that has the slug of `name`. The number in
    /// `name` then belongs to another record by now.
    fn renumbered(&self, from: &Record<'_>, name: Name<'_>) -> Option<Vec<usize>> {
        let found = self.slugs_in_folders.get(&(from.folder.clone(), key(name.slug)))?;
        let is_another = found.len() == 1 && self.paths.get(from.path) != found.first();
        (is_another && !name.slug.is_empty()).then(|| found.clone())
    }
}
