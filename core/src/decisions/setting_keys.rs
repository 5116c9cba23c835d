//! Which record an entry of the settings `scopes` and `patterns` is for.
//!
//! The id of a record with a file to itself changes when another record takes its number, so new
//! entries name the file.

use std::collections::{BTreeMap, HashSet};

use crate::{Decision, RepoPath, Source};

/// The keys of one source's entries.
pub(crate) struct SettingKeys<'a> {
    all: HashSet<&'a str>,
    /// Those that name no record's file or id, as when the file was renamed.
    unclaimed: Vec<&'a str>,
}

impl<'a> SettingKeys<'a> {
    pub fn new<T>(
        given: &'a BTreeMap<Source, BTreeMap<String, T>>,
        source: Source,
        decisions: &[Decision],
    ) -> Self {
        let keys = || given.get(&source).into_iter().flat_map(BTreeMap::keys).map(String::as_str);
        let records = decisions.iter().filter(|one| one.source == source);
        let claimed: HashSet<_> = records.flat_map(names).collect();
        let unclaimed = keys().filter(|key| !claimed.contains(key)).collect();
        Self { all: keys().collect(), unclaimed }
    }

    /// The key of the entry for `record`, if it has one.
    pub fn of(&self, record: &Decision) -> Option<&'a str> {
        let was_its_file =
            |key: &&&str| record.source.format().is_former_file(&RepoPath::new(**key), record);
        let own = names(record).find_map(|name| self.all.get(name));
        own.or_else(|| self.unclaimed.iter().find(was_its_file)).copied()
    }

    /// The key under which to write the entry for `record`.
    pub fn for_writing(&self, record: &Decision) -> String {
        self.of(record).or(file(record)).unwrap_or(record.id.as_str()).to_owned()
    }
}

fn file(record: &Decision) -> Option<&str> {
    let at = record.location.as_ref().filter(|_| record.source.format().has_a_file_per_record());
    at.map(|at| at.file.as_str())
}

fn names(record: &Decision) -> impl Iterator<Item = &str> {
    file(record).into_iter().chain([record.id.as_str()])
}
