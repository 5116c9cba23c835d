//! Which ledger rows a commit adds or takes out.
//!
//! Only the difference from the first parent is kept, and it does not depend on which rows are
//! being asked about. So the index grows with the rows written, and a new row discards nothing.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::table::Table;
use super::{History, Key, Node};
use crate::cache::{Cache, CacheKind};
use crate::git::{ObjectId, TreeEntry};
use crate::staleness::records::Presence;
use crate::{Checkout, DecisionId, Error, RepoPath, Result, ledger, text};

const HOLDERS: CacheKind = CacheKind { name: "holders", slots: 8 };
const ROW_START: &[u8] = b"\n- ";

/// What a change of the public ledger is listed under.
pub fn ledger_keys() -> [Key; 2] {
    [ledger::PATH, ledger::ROW_FOLDER].map(Key::of)
}

/// The one of [`ledger_keys`] that `path` belongs to.
pub(super) fn ledger_key(path: &str) -> Option<Key> {
    if path.starts_with(ledger::ROW_FOLDER) && ledger::is_row_file(&RepoPath::new(path)) {
        return Some(Key::of(ledger::ROW_FOLDER));
    }
    (path == ledger::PATH).then(|| Key::of(path))
}

/// A file of the ledger, before a commit and after it.
pub(super) type LedgerChange = (RepoPath, [Option<TreeEntry>; 2]);

/// How many more rows with one id a commit has than its first parent. Ratifying is one proposed
/// row less and one binding row more; folding a row file into the ledger sums to nothing.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RowCount {
    proposed: i32,
    binding: i32,
    /// In any status.
    all: i32,
}

impl RowCount {
    fn add(&mut self, other: Self) {
        self.proposed += other.proposed;
        self.binding += other.binding;
        self.all += other.all;
    }

    /// How a commit holds a row, given every difference along its first parents.
    pub fn presence(differences: impl Iterator<Item = Self>) -> Presence {
        let mut sum = Self::default();
        differences.for_each(|one| sum.add(one));
        match sum {
            Self { binding: 1.., .. } => Presence::Binding,
            Self { proposed: 1.., .. } => Presence::Proposed,
            _ => Presence::Absent,
        }
    }
}

type Differences = HashMap<Key, RowCount>;

#[derive(Default)]
pub(super) struct RowReader {
    versions: ledger::Versions,
    /// The old side of one commit is the new side of the next one read.
    last: Option<(ObjectId, Vec<u8>)>,
}

impl RowReader {
    /// What `node` does to the rows. A version of a file that cannot be parsed counts as unchanged
    /// from the last one that can.
    pub fn differences(
        &mut self,
        history: &History<'_>,
        node: Node,
        changes: &[LedgerChange],
    ) -> Result<Differences> {
        let mut all = Differences::new();
        for (path, [old, new]) in changes {
            history.repo.check_deadline()?;
            let Some(after) = self.read(history, path, *new)? else { continue };
            let before = self.read(history, path, *old)?;
            let parts = before.as_deref().map(|before| differing_rows(before, &after));
            let mut found = parts.and_then(|[before, after]| self.compare(before, after));
            if found.is_none() && self.versions.rows(&after, |_, _| {}) {
                found = Some(self.since_readable(history, node, path, &after)?);
            }
            for (key, count) in found.into_iter().flatten() {
                all.entry(key).or_default().add(count);
            }
            self.last = old.map(|old| old.id).zip(before);
        }
        all.retain(|_, count| *count != RowCount::default());
        Ok(all)
    }

    fn since_readable(
        &mut self,
        history: &History<'_>,
        mut node: Node,
        path: &RepoPath,
        after: &[u8],
    ) -> Result<Differences> {
        let mut tried = HashSet::new();
        while let Some(parent) = history.header(node)?.first_parent {
            let version = history.file(parent, path)?;
            if tried.insert(version)
                && let Some(before) = self.read(history, path, version)?
                && let Some(found) = self.compare(&before, after)
            {
                return Ok(found);
            }
            node = parent;
        }
        Ok(self.compare(b"", after).unwrap_or_default())
    }

    /// `None` if either side cannot be parsed.
    fn compare(&mut self, before: &[u8], after: &[u8]) -> Option<Differences> {
        let mut found = Differences::new();
        let is_readable = [(before, -1), (after, 1)].into_iter().all(|(bytes, sign)| {
            self.versions.rows(bytes, |id, status| {
                let count = found.entry(Key::of(id)).or_default();
                count.all += sign;
                match Presence::of(status) {
                    Presence::Binding => count.binding += sign,
                    Presence::Proposed => count.proposed += sign,
                    Presence::Absent => {}
                }
            })
        });
        is_readable.then_some(found)
    }

    fn read(
        &mut self,
        history: &History<'_>,
        path: &RepoPath,
        version: Option<TreeEntry>,
    ) -> Result<Option<Vec<u8>>> {
        match self.last.take_if(|(id, _)| version.is_some_and(|wanted| wanted.id == *id)) {
            Some((_, bytes)) => Ok(Some(bytes)),
            None => content(history, path, version),
        }
    }
}

/// Empty where there is no such file, and `None` where it is too large.
fn content(
    history: &History<'_>,
    path: &RepoPath,
    version: Option<TreeEntry>,
) -> Result<Option<Vec<u8>>> {
    match history.repo.read_entry(version, path.as_str()) {
        Err(Error::Limit { .. }) => Ok(None),
        bytes => Ok(Some(bytes?.unwrap_or_default())),
    }
}

/// Both versions without the whole rows that they start and end with alike. After an append, that
/// leaves the old last row on one side, and that row and the new ones on the other.
fn differing_rows<'a>(old: &'a [u8], new: &'a [u8]) -> [&'a [u8]; 2] {
    let blocks = old.chunks_exact(256).zip(new.chunks_exact(256));
    let skipped = 256 * blocks.take_while(|(old, new)| old == new).count();
    let pairs = old[skipped..].iter().zip(&new[skipped..]);
    let same = &old[..skipped + pairs.take_while(|(old, new)| old == new).count()];
    let start = same.windows(3).rposition(|bytes| bytes == ROW_START).map_or(0, |at| at + 1);
    let (old, new) = (&old[start..], &new[start..]);
    let pairs = old.iter().rev().zip(new.iter().rev());
    let same = &old[old.len() - pairs.take_while(|(old, new)| old == new).count()..];
    let end = same.windows(3).position(|bytes| bytes == ROW_START);
    let cut = end.map_or(0, |at| same.len() - at - 1);
    [&old[..old.len() - cut], &new[..new.len() - cut]]
}

/// Every file of the ledger in a root tree, as if the commit had added it.
pub(super) fn ledger_files(history: &History<'_>, tree: ObjectId) -> Result<Vec<LedgerChange>> {
    let mut files = Vec::new();
    let is_wanted = |path: &str| path.starts_with(ledger::FOLDER);
    history.repo.diff([history.repo.empty_tree(), tree], &is_wanted, &mut |path, _, new| {
        files.extend(ledger_key(path).map(|_| (RepoPath::new(path), [None, new])));
    })?;
    Ok(files)
}

impl Checkout {
    /// For each of the rows `ids`, the first of `commits` that adds it.
    pub(crate) fn first_adding(
        &self,
        ids: &[&DecisionId],
        commits: &[ObjectId],
    ) -> Result<BTreeMap<DecisionId, ObjectId>> {
        let (history, mut found) = (History::open(self.repo(), self.cache()), BTreeMap::new());
        for batch in commits.chunks(32) {
            let nodes: Vec<_> = batch.iter().map(|commit| history.node(*commit)).collect();
            history.diff(&nodes)?;
            for &id in ids {
                let adding = history
                    .changing_row(id.as_str())
                    .into_iter()
                    .filter(|(_, count)| count.all > 0);
                if let Some(at) =
                    adding.filter_map(|(node, _)| nodes.iter().position(|one| *one == node)).min()
                {
                    found.entry(id.clone()).or_insert(batch[at]);
                }
            }
            if ids.iter().all(|id| found.contains_key(*id)) {
                break;
            }
        }
        Ok(found)
    }
}

/// Tells where a window may end, by looking for ids in old ledgers without parsing them.
pub struct RowSearch<'a> {
    ids: HashSet<&'a str>,
    commits: Table<bool>,
    files: RefCell<HashMap<Option<TreeEntry>, bool>>,
}

impl<'a> RowSearch<'a> {
    pub fn new(cache: &Cache, ids: &[&'a str]) -> Self {
        Self {
            ids: ids.iter().filter_map(|id| first_word(id)).collect(),
            commits: Table::open(cache.slot(HOLDERS, &ids, &())),
            files: RefCell::default(),
        }
    }

    /// Whether `node` may hold one of the rows. A wrong "yes" only makes the window longer.
    pub fn finds_one(&self, history: &History<'_>, node: Node) -> Result<bool> {
        if self.ids.is_empty() {
            return Ok(false);
        }
        self.commits.memoised(&history.id(node), || {
            let mut files = self.files.borrow_mut();
            for (path, [_, version]) in ledger_files(history, history.tree(node)?)? {
                let is_there = match files.get(&version) {
                    Some(known) => *known,
                    None => self.is_in(&content(history, &path, version)?.unwrap_or_default()),
                };
                files.insert(version, is_there);
                if is_there {
                    return Ok(true);
                }
            }
            Ok(false)
        })
    }

    fn is_in(&self, bytes: &[u8]) -> bool {
        let text = text::decode(bytes);
        let lower = text.to_ascii_lowercase();
        let mut values =
            lower.match_indices("id").filter_map(|(at, _)| first_word(&text[at + 2..]));
        values.any(|id| self.ids.contains(id))
    }
}

/// What follows a key, however the row is spelt; of an id with a space, its start.
fn first_word(text: &str) -> Option<&str> {
    let is_mark = |c: char| c.is_whitespace() || matches!(c, '"' | '\'' | ':' | ',' | '}');
    text.split(is_mark).find(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::differing_rows;

    fn between(old: &str, new: &str) -> [String; 2] {
        let [old, new] = [old, new].map(|rows| rows.replace('/', "\n"));
        let parts = differing_rows(old.as_bytes(), new.as_bytes());
        parts.map(|part| String::from_utf8_lossy(part).replace('\n', "/"))
    }

    #[test]
    fn only_whole_rows_around_a_change_are_read() {
        assert_eq!(between("#/- a/- b/", "#/- a/- b/- c/"), ["- b/", "- b/- c/"]);
        assert_eq!(between("- a/- b/  x/- c/", "- a/- b/- c/"), ["- b/  x/", "- b/"]);
        assert_eq!(between("- a/- b/- c/- d/", "- a/- c/- d/"), ["- b/- c/", "- c/"]);
        assert_eq!(between("", "- a/"), ["", "- a/"]);
    }

    #[test]
    fn an_indented_ledger_is_read_whole() {
        assert_eq!(between(" - a/", " - a/ - b/"), [" - a/", " - a/ - b/"]);
    }
}
