//! A sparse table of pages, which is an array for those near the start.

use rustc_hash::FxHashMap;

/// So many pages are found without hashing.
const NEAR_PAGES: u64 = 4096;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Pages<P> {
    near: Vec<Option<Box<P>>>,
    far: FxHashMap<u64, Box<P>>,
    count: usize,
}

impl<P> Pages<P> {
    pub fn new() -> Pages<P> {
        Pages {
            near: Vec::new(),
            far: FxHashMap::default(),
            count: 0,
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    pub fn get(&self, number: u64) -> Option<&P> {
        match number < NEAR_PAGES {
            true => self.near.get(number as usize)?.as_deref(),
            false => self.far.get(&number).map(Box::as_ref),
        }
    }

    #[inline(always)]
    pub fn get_mut(&mut self, number: u64) -> Option<&mut P> {
        match number < NEAR_PAGES {
            true => self.near.get_mut(number as usize)?.as_deref_mut(),
            false => self.far.get_mut(&number).map(Box::as_mut),
        }
    }

    pub fn get_or_add(&mut self, number: u64, page: impl FnOnce() -> P) -> &mut P {
        let add = || {
            self.count += 1;
            Box::new(page())
        };
        if number >= NEAR_PAGES {
            return self.far.entry(number).or_insert_with(add);
        }
        self.near
            .resize_with(self.near.len().max(number as usize + 1), || None);
        self.near[number as usize].get_or_insert_with(add)
    }

    /// Each page with its number.
    pub fn iter(&self) -> impl Iterator<Item = (u64, &P)> {
        let near = (0..)
            .zip(&self.near)
            .filter_map(|(number, page)| Some((number, page.as_deref()?)));
        near.chain(self.far.iter().map(|(&number, page)| (number, &**page)))
    }
}
