//! An inverted index: from a path or a row's id to the commits that changed it.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// This many new entries are quicker to scan than to sort in.
const WORTH_SORTING: usize = 128;

/// Stands for a path or an id, at a fraction of its size.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key([u8; 8]);

impl Key {
    pub fn of(name: &str) -> Self {
        Self(xxh3_64(name.as_bytes()).to_le_bytes())
    }
}

#[derive(Serialize, Deserialize)]
pub struct Postings<T> {
    sorted: Vec<(Key, T)>,
    /// In the order added.
    fresh: Vec<(Key, T)>,
}

impl<T> Default for Postings<T> {
    fn default() -> Self {
        Self { sorted: Vec::new(), fresh: Vec::new() }
    }
}

impl<T: Copy + Ord> Postings<T> {
    pub fn extend(&mut self, entries: impl IntoIterator<Item = (Key, T)>) {
        self.fresh.extend(entries);
    }

    pub fn sort(&mut self) {
        if self.fresh.len() > WORTH_SORTING {
            self.fresh.sort_unstable();
            self.sorted.append(&mut self.fresh);
            // A stable sort merges two sorted runs in one pass.
            self.sorted.sort();
        }
    }

    pub fn get(&mut self, key: Key) -> Vec<T> {
        self.sort();
        let from_first = &self.sorted[self.sorted.partition_point(|(other, _)| *other < key)..];
        let sorted = from_first.iter().take_while(|(other, _)| *other == key);
        let fresh = self.fresh.iter().filter(|(other, _)| *other == key);
        sorted.chain(fresh).map(|(_, value)| *value).collect()
    }

    /// Whether `value` is listed under any of `keys`.
    pub fn has_any(&mut self, keys: &[Key], value: T) -> bool {
        self.sort();
        self.fresh.iter().any(|(key, other)| *other == value && keys.contains(key))
            || keys.iter().any(|key| self.sorted.binary_search(&(*key, value)).is_ok())
    }
}
