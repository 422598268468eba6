//! Facts about the ops, values or blocks of one function.

use std::marker::PhantomData;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

const PAGE: usize = 32;

/// A map in which every key starts with the default value.
///
/// A flat array would cost as much as the whole module for each function in it, and a plain hash
/// map a cache miss for each op of a huge one. Handles made together are close, so pages do well.
pub(crate) struct SideTable<K, T> {
    pages: FxHashMap<usize, [T; PAGE]>,
    key: PhantomData<K>,
}

impl<K, T> Default for SideTable<K, T> {
    fn default() -> Self {
        Self {
            pages: FxHashMap::default(),
            key: PhantomData,
        }
    }
}

impl<K: EntityRef, T: Copy + Default> SideTable<K, T> {
    pub fn get(&self, key: K) -> T {
        let page = self.pages.get(&(key.index() / PAGE));
        page.map_or_else(T::default, |page| page[key.index() % PAGE])
    }

    /// Gives the value before.
    pub fn set(&mut self, key: K, value: T) -> T {
        let page = self.pages.entry(key.index() / PAGE);
        let page = page.or_insert_with(|| [T::default(); PAGE]);
        std::mem::replace(&mut page[key.index() % PAGE], value)
    }
}
