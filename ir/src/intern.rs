//! An append-only table that gives equal values the same index.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// Reading takes no lock, and references to values last as long as the table.
pub(crate) struct Interner<T> {
    values: boxcar::Vec<T>,
    /// Each index beside its hash, so that growing the table does not visit the values.
    indices: Mutex<HashTable<(u32, u32)>>,
}

/// The table reads both ends of a hash, so the 32 bits that are kept go in both halves.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl<T> Interner<T> {
    pub fn new() -> Self {
        Self {
            values: boxcar::Vec::new(),
            indices: Mutex::default(),
        }
    }

    #[inline]
    pub fn get(&self, index: u32) -> &T {
        &self.values[index as usize]
    }

    /// Interns a borrowed value, calling `own` only if it is new.
    pub fn intern_borrowed<K: Hash + Eq + ?Sized>(&self, key: &K, own: impl FnOnce(&K) -> T) -> u32
    where
        T: Borrow<K>,
    {
        self.intern_with(key, |stored, key| stored.borrow() == *key, own)
    }

    pub fn intern(&self, value: T) -> u32
    where
        T: Hash + Eq,
    {
        self.intern_with(value, T::eq, |value| value)
    }

    fn intern_with<K: Hash>(
        &self,
        key: K,
        matches: impl Fn(&T, &K) -> bool,
        own: impl FnOnce(K) -> T,
    ) -> u32 {
        let hash = FxBuildHasher.hash_one(&key) as u32;
        // The table is whole at every point where a panic could leave it.
        let mut indices = self.indices.lock().unwrap_or_else(PoisonError::into_inner);
        let is_match =
            |&(stored, index): &(u32, u32)| stored == hash && matches(self.get(index), &key);
        if let Some(&(_, index)) = indices.find(spread(hash), is_match) {
            return index;
        }
        let index =
            u32::try_from(self.values.push(own(key))).expect("fewer than 2^32 interned values");
        indices.insert_unique(spread(hash), (hash, index), |&(hash, _)| spread(hash));
        index
    }
}
