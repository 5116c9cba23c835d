//! Records that a file cites, or that name it. They inform, and never flag.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::citations::{
    defined_types, is_a_stand_in, key_of, label_of, long_types_in, mentions, named_paths,
    short_names_in, short_names_of,
};
use super::is_prose;
use super::texts::{memoised_by_records, whole_texts};
use crate::cache::{CacheKind, digest};
use crate::format::Tree;
use crate::{Checkout, Decision, DecisionSet, RepoPath, Result, Status, ledger};

const INDEXES: CacheKind = CacheKind { name: "related-index", slots: 16 };
const RELATED: CacheKind = CacheKind { name: "related", slots: 512 };
const RESOLVED: CacheKind = CacheKind { name: "related-short-names", slots: 16 };
/// How much of a file is searched for citations.
const MAX_SEARCHED_BYTES: usize = 1 << 20;

/// A record that a file is related to. It is in force, or it is cited and superseded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Related {
    /// The record.
    pub decision: Decision,
    /// Whether the file cites it. If not, it names the file.
    pub is_cited: bool,
    /// If it is superseded, the records in force that have taken its place.
    pub successors: Vec<Decision>,
}

/// Positions among the decisions, by the hash of a text. It is flat so that a hook loads it at once.
#[derive(Default, Serialize, Deserialize)]
struct Table(Vec<([u8; 8], u32)>);

impl Table {
    fn hash(text: &str) -> [u8; 8] {
        digest(text).to_le_bytes().first_chunk().copied().unwrap_or_default()
    }

    fn sort(&mut self) {
        self.0.sort_unstable();
        self.0.dedup();
    }

    fn get(&self, text: &str) -> Vec<usize> {
        let hash = Self::hash(text);
        let rest = &self.0[self.0.partition_point(|(one, _)| *one < hash)..];
        rest.iter().take_while(|(one, _)| *one == hash).map(|(_, at)| *at as usize).collect()
    }
}

/// How the records are cited, and the files that they name.
#[derive(Default, Serialize, Deserialize)]
pub struct RelatedIndex {
    /// The words that citations start with, sorted.
    labels: Vec<String>,
    cited: Table,
    named: Table,
    /// By the ends of paths, and by types that a file may be named after.
    short_names: Table,
    /// By the path of each committed file that alone has one of those.
    #[serde(skip)]
    resolved: OnceLock<Table>,
    /// By a record's package and a type that it names.
    types: Table,
    /// The records' own files, and their folders.
    files: Table,
}

/// The records that one citation may mean, and where in its file it stands.
struct Citation {
    offset: usize,
    candidates: Vec<usize>,
}

impl RelatedIndex {
    fn new(decisions: &[Decision], texts: &[String]) -> Self {
        let (mut index, mut labels) = (Self::default(), BTreeSet::new());
        for ((decision, text), position) in decisions.iter().zip(texts).zip(0..) {
            let format = decision.source.format();
            let mut spellings = format.spellings(decision);
            spellings.retain(|spelling| !label_of(spelling).is_empty());
            if spellings.is_empty() {
                continue;
            }
            let entry = |text: &str| (Table::hash(text), position);
            labels.extend(spellings.iter().map(|spelling| label_of(spelling)));
            index.cited.0.extend(spellings.iter().filter_map(|one| Some(entry(&key_of(one)?))));
            let file = RepoPath::new(decision.location.as_ref().map_or("", |at| &at.file));
            if !decision.source.is_ledger() {
                index
                    .files
                    .0
                    .extend([entry(file.as_str()), (Table::hash(file.parent().as_str()), 0)]);
            }
            if decision.status == Status::Active {
                let package = format.package(decision);
                index.short_names.0.extend(short_names_in(text).map(|name| entry(&name)));
                let types = long_types_in(text).map(|name| entry(&format!("{package}#{name}")));
                index.types.0.extend(types);
                let paths = named_paths(text, &file, &package);
                index.named.0.extend(paths.iter().map(|path| entry(path.as_str())));
            }
        }
        let Self { cited, named, short_names, types, files, .. } = &mut index;
        [cited, named, short_names, types, files].into_iter().for_each(Table::sort);
        Self { labels: labels.into_iter().collect(), ..index }
    }

    /// Whether `path` holds records, which speak of each other, or is an index beside them.
    pub fn holds_records(&self, path: &RepoPath) -> bool {
        let name = path.name().to_lowercase();
        let is_an_index = ["readme", "index", "toc", "adr"].iter().any(|word| name.contains(word));
        let has = |text: &str| !self.files.get(text).is_empty();
        let is_beside = || path.as_str().contains('/') && has(path.parent().as_str());
        path.is_within(ledger::FOLDER)
            || has(path.as_str())
            || (is_an_index && (is_prose(path) || name.contains(".json")) && is_beside())
    }

    /// Each line of the file at `path` that cites a record, and the record's position.
    pub fn cited_lines(&self, checkout: &Checkout, path: &RepoPath) -> Result<Vec<(usize, usize)>> {
        let set = checkout.readable_decision_set()?;
        let content =
            start_of(checkout, path).filter(|_| !self.holds_records(path)).unwrap_or_default();
        let (mut line, mut counted) = (1, 0);
        let found = self.citations(&content).into_iter().filter_map(|citation| {
            line += content[counted..citation.offset].split(|byte| *byte == b'\n').count() - 1;
            counted = citation.offset;
            Some((line, citation.position(path, &set.decisions)?))
        });
        Ok(found.collect())
    }

    /// The citations in a file's `content`, in order.
    fn citations(&self, content: &[u8]) -> Vec<Citation> {
        let content = &content[..content.len().min(MAX_SEARCHED_BYTES)];
        if content[..content.len().min(8000)].contains(&0) {
            return Vec::new();
        }
        let resolved = mentions(content, &self.labels).into_iter().filter_map(|mention| {
            let mut found = mention.keys.iter().map(|key| self.cited.get(key));
            Some(Citation {
                offset: mention.offset,
                candidates: found.find(|all| !all.is_empty())?,
            })
        });
        resolved.collect()
    }

    /// The positions of the records in force that name the file at `path`, or a type in it.
    pub fn naming(&self, checkout: &Checkout, path: &RepoPath) -> Vec<usize> {
        self.naming_with(checkout, path, &start_of(checkout, path).unwrap_or_default())
    }

    fn naming_with(&self, checkout: &Checkout, path: &RepoPath, content: &[u8]) -> Vec<usize> {
        let mut found = self.named.get(path.as_str());
        if is_a_stand_in(path) {
            return found;
        }
        if short_names_of(path).iter().any(|name| !self.short_names.get(name).is_empty()) {
            // If the files cannot be listed in time, the rest of the evidence still counts.
            let resolved = self.resolved.get_or_init(|| self.resolve(checkout).unwrap_or_default());
            found.extend(resolved.get(path.as_str()));
        }
        for name in defined_types(path, content) {
            let packages = path.and_parents();
            found.extend(packages.flat_map(|package| self.types.get(&format!("{package}#{name}"))));
        }
        found
    }

    /// Gives each short name to the one file that has it, in the record's package if any there does.
    fn resolve(&self, checkout: &Checkout) -> Result<Table> {
        let Some(tip) = checkout.tip() else { return Ok(Table::default()) };
        memoised_by_records(checkout, RESOLVED, &(), &tip, || {
            let decisions = &checkout.readable_decision_set()?.decisions;
            let files = checkout.repo().files(tip, &RepoPath::default())?;
            let mut having: HashMap<String, Vec<&RepoPath>> = HashMap::new();
            for file in &files {
                let names = short_names_of(file).into_iter();
                for name in names.filter(|name| !self.short_names.get(name).is_empty()) {
                    having.entry(name).or_default().push(file);
                }
            }
            let mut table = Table::default();
            for (name, files) in &having {
                for position in self.short_names.get(name) {
                    let decision = &decisions[position];
                    let package = decision.source.format().package(decision);
                    let mut meant = files.clone();
                    meant.retain(|file| file.is_within(package.as_str()));
                    let meant = if meant.is_empty() { files } else { &meant };
                    // `Cart.h` and `Cart.cpp` are one type.
                    if meant.iter().all(|file| file.parent() == meant[0].parent()) {
                        let position = u32::try_from(position).unwrap_or(u32::MAX);
                        table
                            .0
                            .extend(meant.iter().map(|one| (Table::hash(one.as_str()), position)));
                    }
                }
            }
            table.sort();
            Ok(table)
        })
    }
}

impl Citation {
    /// The record that is meant in `path`: of several with one number, that of the nearest package.
    fn position(&self, path: &RepoPath, decisions: &[Decision]) -> Option<usize> {
        let nearness = |position: &usize| {
            let decision = decisions.get(*position)?;
            let package = decision.source.format().package(decision);
            let is_near = path.is_within(package.as_str());
            // This checkout's own record has the first claim on its number.
            Some((is_near.then_some(package.as_str().len()), decision.origin.is_none()))
        };
        let best = self.candidates.iter().map(nearness).max()?;
        let mut nearest = self.candidates.iter().filter(|one| nearness(one) == best);
        nearest.next().copied().filter(|_| nearest.next().is_none())
    }
}

impl RelatedIndex {
    /// Of the records in `checkout`, which its methods must be given too.
    pub fn of(checkout: &Checkout) -> Result<Self> {
        memoised_by_records(checkout, INDEXES, &(), &(), || {
            Ok(Self::new(&checkout.readable_decision_set()?.decisions, &whole_texts(checkout)?))
        })
    }

    /// The records that the file at `path` cites, in its order, and then those that name it, newest
    /// first. Those that govern it are left out.
    pub fn related(&self, checkout: &Checkout, path: &RepoPath) -> Result<Vec<Related>> {
        if self.labels.is_empty() || self.holds_records(path) {
            return Ok(Vec::new());
        }
        let content = start_of(checkout, path).unwrap_or_default();
        let mut citations = self.citations(&content);
        let mut seen = HashSet::new();
        citations.retain(|one| seen.insert(one.candidates.clone()));
        let naming = self.naming_with(checkout, path, &content);
        if citations.is_empty() && naming.is_empty() {
            return Ok(Vec::new());
        }
        let found: Vec<_> = citations.iter().map(|one| &one.candidates).collect();
        memoised_by_records(checkout, RELATED, path, &(found, &naming), || {
            Ok(describe(checkout.readable_decision_set()?, path, &citations, naming.clone()))
        })
    }

    /// The records related to any of `paths`, each superseded one followed by its successors.
    pub fn related_to_any<'a>(
        &self,
        checkout: &Checkout,
        paths: impl IntoIterator<Item = &'a RepoPath>,
    ) -> Result<Vec<Decision>> {
        let mut all = Vec::new();
        for path in paths {
            all.extend(self.related(checkout, path)?);
        }
        all.sort_by_key(|one| !one.is_cited);
        let mut seen = HashSet::new();
        let records =
            all.into_iter().flat_map(|one| [one.decision].into_iter().chain(one.successors));
        Ok(records.filter(|one| seen.insert((one.source, one.id.clone()))).collect())
    }
}

/// As much of a regular file as is searched.
fn start_of(checkout: &Checkout, path: &RepoPath) -> Option<Vec<u8>> {
    if checkout.view().commit.is_some() {
        return checkout.tree().read(path).ok()?;
    }
    let file = checkout.root().join(path.as_str());
    let size = file.symlink_metadata().ok().filter(std::fs::Metadata::is_file)?.len();
    let mut bytes = Vec::with_capacity(usize::try_from(size).ok()?.min(MAX_SEARCHED_BYTES) + 1);
    File::open(file).ok()?.take(MAX_SEARCHED_BYTES as u64).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

fn describe(
    set: &DecisionSet,
    path: &RepoPath,
    citations: &[Citation],
    mut naming: Vec<usize>,
) -> Vec<Related> {
    naming.sort_by_key(|&position| Reverse((set.decisions[position].at, position)));
    let cited =
        citations.iter().filter_map(|one| Some((one.position(path, &set.decisions)?, true)));
    let mut seen = HashSet::new();
    let all = cited.chain(naming.into_iter().map(|position| (position, false)));
    let related =
        all.filter(|(position, _)| seen.insert(*position)).filter_map(|(position, is_cited)| {
            let decision = &set.decisions[position];
            let is_news = match decision.status {
                Status::Active => !decision.scope.covers(path),
                status => status == Status::Superseded,
            };
            let successors = set.successors(decision).into_iter().cloned().collect();
            is_news.then(|| Related { decision: decision.clone(), is_cited, successors })
        });
    related.collect()
}
