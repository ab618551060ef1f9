//! Results that are worked out once.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

/// Error messages can name ever new patterns, so the table starts again when it has this many entries.
const MOST_ENTRIES: usize = 50_000;

pub(crate) struct Cache<K, V>(Mutex<FxHashMap<K, V>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq, V: Clone> Cache<K, V> {
    /// `make` must not use this cache.
    pub fn get_or_make<Q>(&self, key: &Q, make: impl FnOnce() -> V) -> V
    where
        K: Borrow<Q>,
        Q: Hash + Eq + ToOwned<Owned = K> + ?Sized,
    {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = entries.get(key) {
            return known.clone();
        }
        if entries.len() >= MOST_ENTRIES {
            entries.clear();
        }
        entries.entry(key.to_owned()).or_insert(make()).clone()
    }
}
