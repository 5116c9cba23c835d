//! A cache of what was used lately, bounded by size.

use std::collections::HashMap;
use std::hash::Hash;

/// When the young generation holds `BYTES`, the old one is dropped.
pub(super) struct Recent<K, V, const BYTES: usize> {
    young: HashMap<K, (V, usize)>,
    old: HashMap<K, (V, usize)>,
    young_bytes: usize,
}

impl<K, V, const BYTES: usize> Default for Recent<K, V, BYTES> {
    fn default() -> Self {
        Self { young: HashMap::new(), old: HashMap::new(), young_bytes: 0 }
    }
}

impl<K: Copy + Eq + Hash, V: Clone, const BYTES: usize> Recent<K, V, BYTES> {
    pub fn get(&mut self, key: &K) -> Option<V> {
        if let Some((value, _)) = self.young.get(key) {
            return Some(value.clone());
        }
        let (value, bytes) = self.old.remove(key)?;
        self.insert(*key, value.clone(), bytes);
        Some(value)
    }

    pub fn insert(&mut self, key: K, value: V, bytes: usize) {
        if self.young_bytes > BYTES {
            std::mem::swap(&mut self.young, &mut self.old);
            self.young.clear();
            self.young_bytes = 0;
        }
        self.young_bytes += bytes + size_of::<(K, V)>();
        self.young.insert(key, (value, bytes));
    }
}
