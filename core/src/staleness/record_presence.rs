//! Which records a commit holds. Each source is asked to read its own past.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::history::{History, Node, PathKey};
use crate::cache::{Cache, CacheKind, Slot};
use crate::format::{ParseOptions, SourceFile};
use crate::git::{ObjectId, TreeEntry};
use crate::{Decision, DecisionId, Error, RepoPath, Result, Source, Status, ledger};

const RECORD_PRESENCE: CacheKind = CacheKind { name: "holdings", slots: 8 };

/// How a commit holds a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Presence {
    Absent,
    Proposed,
    Binding,
}

impl Presence {
    pub fn of(status: Status) -> Self {
        match status {
            Status::Proposed => Self::Proposed,
            status if status.has_bound() => Self::Binding,
            _ => Self::Absent,
        }
    }
}

/// A reversal or a validation whose past matters.
#[derive(Clone, Hash)]
pub(super) struct Tracked {
    pub source: Source,
    pub id: DecisionId,
    /// What it is known by under another id, if its format can tell.
    pub fingerprint: Option<u128>,
    /// The names that its own file has had. Empty if it is never in a committed file.
    pub own_files: Vec<RepoPath>,
    /// Those of the records that it replaces, which may be where the link is written.
    pub linked_files: Vec<RepoPath>,
}

/// One standing for each tracked record.
pub(super) type Standings = Rc<[Presence]>;

/// Tracked records that are read from the same files.
struct Group {
    source: Source,
    files: Vec<RepoPath>,
    members: Vec<usize>,
}

/// A group's number, and the version of each of its files.
type GroupVersion = (usize, Vec<Option<TreeEntry>>);

#[derive(Default, Serialize, Deserialize)]
struct Memo {
    distinct: Vec<Standings>,
    by_commit: BTreeMap<ObjectId, usize>,
}

pub(super) struct RecordPresence {
    pub tracked: Vec<Tracked>,
    pub files: Vec<PathKey>,
    groups: Vec<Group>,
    pub options: ParseOptions,
    slot: Slot,
    memo: RefCell<Memo>,
    is_unsaved: Cell<bool>,
    /// `None` for a ledger that cannot be parsed.
    parsed: RefCell<HashMap<GroupVersion, Option<Standings>>>,
    ledger_versions: RefCell<ledger::Versions>,
}

impl RecordPresence {
    pub fn open(
        history: &History<'_>,
        cache: &Cache,
        tracked: Vec<Tracked>,
        options: &ParseOptions,
    ) -> Self {
        let mut members: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (position, record) in
            tracked.iter().enumerate().filter(|(_, one)| !one.own_files.is_empty())
        {
            let mut files = [&record.own_files[..], &record.linked_files].concat();
            files.sort_unstable();
            files.dedup();
            members.entry((record.source, files)).or_default().push(position);
        }
        let groups: Vec<_> = members
            .into_iter()
            .map(|((source, files), members)| Group { source, files, members })
            .collect();
        let slot =
            cache.slot(RECORD_PRESENCE, &tracked, &(history.repo.shallow_commits(), options));
        Self {
            files: groups
                .iter()
                .flat_map(|group| &group.files)
                .map(|file| PathKey::of(file.as_str()))
                .collect(),
            memo: RefCell::new(slot.load().unwrap_or_default()),
            tracked,
            groups,
            options: ParseOptions { is_subset: true, ..options.clone() },
            slot,
            is_unsaved: Cell::new(false),
            parsed: RefCell::default(),
            ledger_versions: RefCell::default(),
        }
    }

    pub fn at(&self, history: &History<'_>, node: Node) -> Result<Standings> {
        let commit = history.id(node);
        if let Some(&known) = self.memo.borrow().by_commit.get(&commit) {
            return Ok(Rc::clone(&self.memo.borrow().distinct[known]));
        }
        let mut all = vec![Presence::Absent; self.tracked.len()];
        for (number, group) in self.groups.iter().enumerate() {
            // A version that cannot be parsed counts as unchanged from its first parent's.
            let mut next = Some(node);
            while let Some(node) = next.take() {
                match self.read_group(history, node, number)? {
                    Some(found) => group
                        .members
                        .iter()
                        .zip(&*found)
                        .for_each(|(member, presence)| all[*member] = *presence),
                    None => next = history.header(node)?.first_parent,
                }
            }
        }
        let memo = &mut *self.memo.borrow_mut();
        let position =
            memo.distinct.iter().rposition(|known| **known == all).unwrap_or_else(|| {
                memo.distinct.push(all.into());
                memo.distinct.len() - 1
            });
        memo.by_commit.insert(commit, position);
        self.is_unsaved.set(true);
        Ok(Rc::clone(&memo.distinct[position]))
    }

    fn read_group(
        &self,
        history: &History<'_>,
        node: Node,
        number: usize,
    ) -> Result<Option<Standings>> {
        history.repo.check_deadline()?;
        let group = &self.groups[number];
        let versions =
            group.files.iter().map(|file| history.file(node, file)).collect::<Result<Vec<_>>>()?;
        let key = (number, versions);
        if let Some(known) = self.parsed.borrow().get(&key) {
            return Ok(known.clone());
        }
        let mut files = Vec::new();
        for path in &group.files {
            match history.repo.read_in_tree(history.tree(node)?, path.as_str()) {
                Err(Error::Limit { .. }) => return Ok(None),
                bytes => files.extend(bytes?.map(|bytes| SourceFile { path: path.clone(), bytes })),
            }
        }
        let found = if group.source.is_ledger() {
            self.read_ledger(group, &files)
        } else {
            Some(self.read_format(group, &files))
        };
        self.parsed.borrow_mut().insert(key, found.clone());
        Ok(found)
    }

    fn read_ledger(&self, group: &Group, files: &[SourceFile]) -> Option<Standings> {
        let positions: HashMap<&str, usize> =
            group.members.iter().map(|member| self.tracked[*member].id.as_str()).zip(0..).collect();
        let mut found = vec![Presence::Absent; group.members.len()];
        let mut note = |id: &str, status| {
            if let Some(&position) = positions.get(id) {
                found[position] = Presence::of(status);
            }
        };
        let is_readable =
            files.iter().all(|file| self.ledger_versions.borrow_mut().rows(&file.bytes, &mut note));
        is_readable.then(|| found.into())
    }

    fn read_format(&self, group: &Group, files: &[SourceFile]) -> Standings {
        let format = group.source.format();
        let decisions = format.parse_with(files, &self.options).decisions;
        let members = || group.members.iter().map(|member| &self.tracked[*member]);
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
                _ => one.stated_id() == record.id.stated_in(group.source),
            };
            let same = record.fingerprint.and_then(|print| by_fingerprint.get(&print));
            let found = same.or_else(|| others.iter().find(is_it));
            found.map_or(Presence::Absent, |one| Presence::of(one.status))
        };
        members().map(presence).collect()
    }
}

impl Drop for RecordPresence {
    /// Saved even after a missed deadline, so that the next call gets further.
    fn drop(&mut self) {
        if self.is_unsaved.get() {
            self.slot.store(self.memo.get_mut());
        }
    }
}
