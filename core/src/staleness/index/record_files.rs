//! Which reversals a commit holds, of those that a format keeps in files. The format is asked to
//! read the few commits that changed them.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use once_cell::unsync::OnceCell;

use super::table::Table;
use super::{History, Node, Window};
use crate::cache::{Cache, CacheKind, digest};
use crate::format::{ParseOptions, SourceFile};
use crate::git::TreeEntry;
use crate::staleness::records::Presence;
use crate::staleness::reversals::ReversalId;
use crate::{Decision, DecisionId, Error, RepoPath, Result, Source};

const HOLDINGS: CacheKind = CacheKind { name: "holdings", slots: 1 };

/// A reversal, and where commits keep it.
#[derive(Clone, Hash)]
pub struct Tracked {
    pub source: Source,
    pub id: DecisionId,
    /// What it is known by under another id, if its format can tell.
    pub fingerprint: Option<u128>,
    /// The names that its own file has had.
    pub own_files: Vec<RepoPath>,
    /// Those of the records that it replaces, which may be where the link is written.
    pub linked_files: Vec<RepoPath>,
}

/// One for each member of a group.
type Presences = Rc<[Presence]>;

/// Reversals that are read from the same files.
struct Group {
    source: Source,
    files: Vec<RepoPath>,
    members: Vec<Tracked>,
    options: Rc<ParseOptions>,
    /// Stands for all of the above, so that a new reversal elsewhere keeps this group's memos.
    digest: u128,
    /// By the version of each file.
    parsed: RefCell<HashMap<Vec<Option<TreeEntry>>, Presences>>,
}

pub struct RecordFiles<'a> {
    cache: &'a Cache,
    groups: Vec<Group>,
    /// Each reversal's group, and its position in that.
    places: HashMap<ReversalId, (usize, usize)>,
    commits: OnceCell<Table<Presences>>,
}

impl<'a> RecordFiles<'a> {
    pub fn new(
        cache: &'a Cache,
        tracked: &[(ReversalId, Tracked)],
        options: &ParseOptions,
    ) -> Self {
        let options = Rc::new(ParseOptions { is_subset: true, ..options.clone() });
        let mut by_files: BTreeMap<_, (Vec<_>, Vec<_>)> = BTreeMap::new();
        for (id, record) in tracked {
            let mut files = [&record.own_files[..], &record.linked_files].concat();
            files.sort_unstable();
            files.dedup();
            by_files.entry((record.source, files)).or_default().extend([(*id, record.clone())]);
        }
        let (mut groups, mut places) = (Vec::new(), HashMap::new());
        for ((source, files), (ids, members)) in by_files {
            places.extend(ids.into_iter().zip(0..).map(|(id, at)| (id, (groups.len(), at))));
            let (digest, parsed) = (digest(&(&members, &options)), RefCell::default());
            groups.push(Group {
                source,
                files,
                members,
                options: Rc::clone(&options),
                digest,
                parsed,
            });
        }
        Self { cache, groups, places, commits: OnceCell::new() }
    }

    pub fn files(&self) -> impl Iterator<Item = &RepoPath> {
        self.groups.iter().flat_map(|group| &group.files)
    }

    /// The indexed commits that changed the files of `reversal`.
    pub fn touching(&self, history: &History<'_>, reversal: ReversalId) -> Vec<Node> {
        let files = self.places.get(&reversal).into_iter().flat_map(|at| &self.groups[at.0].files);
        files.flat_map(|file| history.touching(file)).collect()
    }

    pub fn presence(
        &self,
        history: &History<'_>,
        window: &Window<'_>,
        node: Node,
        reversal: ReversalId,
    ) -> Result<Presence> {
        let Some(&(group, member)) = self.places.get(&reversal) else {
            return Ok(Presence::Absent);
        };
        let last_change = window.first_of(&self.touching(history, reversal), node);
        Ok(self.at(history, last_change, &self.groups[group])?[member])
    }

    pub fn holds_any(&self, history: &History<'_>, node: Node) -> Result<bool> {
        for group in &self.groups {
            if self.at(history, node, group)?.iter().any(|held| *held != Presence::Absent) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn at(&self, history: &History<'_>, node: Node, group: &Group) -> Result<Presences> {
        let open = || Table::open(self.cache.slot(HOLDINGS, &(), &history.repo.shallow_commits()));
        self.commits.get_or_init(open).memoised(&(group.digest, history.id(node)), || {
            // A version that is too large counts as unchanged from its first parent's.
            let mut next = Some(node);
            while let Some(node) = next {
                match group.read(history, node) {
                    Err(Error::Limit { .. }) => next = history.header(node)?.first_parent,
                    read => return read,
                }
            }
            Ok(group.parse(&[]))
        })
    }
}

impl Group {
    fn read(&self, history: &History<'_>, node: Node) -> Result<Presences> {
        history.repo.check_deadline()?;
        let versions = self.files.iter().map(|file| history.file(node, file));
        let versions = versions.collect::<Result<Vec<_>>>()?;
        if let Some(known) = self.parsed.borrow().get(&versions) {
            return Ok(Rc::clone(known));
        }
        let mut files = Vec::new();
        for (path, version) in self.files.iter().zip(&versions) {
            let bytes = history.repo.read_entry(*version, path.as_str())?;
            files.extend(bytes.map(|bytes| SourceFile { path: path.clone(), bytes }));
        }
        let found = self.parse(&files);
        self.parsed.borrow_mut().insert(versions, Rc::clone(&found));
        Ok(found)
    }

    fn parse(&self, files: &[SourceFile]) -> Presences {
        let format = self.source.format();
        let decisions = format.parse_with(files, &self.options).decisions;
        let members = || self.members.iter();
        let tracked: HashSet<u128> = members().filter_map(|record| record.fingerprint).collect();
        // An entry that reads as a tracked one is that one, whatever its number was then.
        let (mut by_fingerprint, mut others) = (HashMap::new(), Vec::new());
        for one in decisions.iter().filter(|one| !one.supersedes.is_empty()) {
            match format.fingerprint(one).filter(|print| tracked.contains(print)) {
                Some(print) => drop(by_fingerprint.insert(print, one)),
                None => others.push(one),
            }
        }
        let presence = |record: &Tracked| {
            let is_it = |one: &&&Decision| match &one.location {
                // Such a record's id can depend on the files around it.
                Some(location) if format.has_a_file_per_record() => {
                    record.own_files.iter().any(|file| file.as_str() == location.file)
                }
                _ => one.stated_id() == record.id.stated_in(self.source),
            };
            let same = record.fingerprint.and_then(|print| by_fingerprint.get(&print));
            let found = same.or_else(|| others.iter().find(is_it));
            found.map_or(Presence::Absent, |one| Presence::of(one.status))
        };
        members().map(presence).collect()
    }
}
