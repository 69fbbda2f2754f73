//! A multiset, for cancelling what a change added against what it took away.

use std::collections::HashMap;
use std::hash::Hash;

pub struct Tally<K>(HashMap<K, usize>);

impl<K: Hash + Eq> Tally<K> {
    pub fn count(&self, key: &K) -> usize {
        self.0.get(key).copied().unwrap_or(0)
    }

    pub fn has(&self, key: &K) -> bool {
        self.count(key) > 0
    }

    /// Removes one `key`, if any is left.
    pub fn take(&mut self, key: &K) -> bool {
        self.0.get_mut(key).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    }

    pub fn subtract(&mut self, keys: impl IntoIterator<Item = K>) {
        for key in keys {
            self.take(&key);
        }
    }
}

impl<K: Hash + Eq> FromIterator<K> for Tally<K> {
    fn from_iter<I: IntoIterator<Item = K>>(keys: I) -> Self {
        let mut counts = HashMap::new();
        for key in keys {
            *counts.entry(key).or_default() += 1;
        }
        Self(counts)
    }
}
