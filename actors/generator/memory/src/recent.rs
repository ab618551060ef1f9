//! A map that forgets its oldest entries.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Holds at least the last `half` keys that were put in, and at most twice as many.
#[derive(Debug)]
pub(crate) struct Recent<K, V> {
    half: usize,
    new: FxHashMap<K, V>,
    old: FxHashMap<K, V>,
}

impl<K: Hash + Eq, V> Recent<K, V> {
    pub fn new(half: usize) -> Self {
        Self { half, new: FxHashMap::default(), old: FxHashMap::default() }
    }

    pub fn insert(&mut self, key: K, value: V) {
        if self.new.len() >= self.half {
            std::mem::swap(&mut self.new, &mut self.old);
            self.new.clear();
        }
        self.new.insert(key, value);
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        self.new.get(key).or_else(|| self.old.get(key))
    }

    pub fn remove(&mut self, key: &K) {
        self.new.remove(key);
        self.old.remove(key);
    }
}
