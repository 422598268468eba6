//! Finds data races between the iterations of parallel loops, which run one after another.
//!
//! Each iteration has a time, and each byte remembers the time of its last store and of one load.
//! An earlier access is concurrent with the present one if it was made in an earlier iteration of a
//! loop that is still running.

use std::ops::Range;

use rustc_hash::FxHashMap;

const SHADOW_BYTES: u64 = 32;

type Time = u32;

/// For one byte, a time for each [`Access`]. Time 0 is outside all loops.
type Shadow = [Time; 4];

#[derive(Clone, Copy)]
pub(super) struct Access {
    pub is_store: bool,
    pub is_atomic: bool,
}

#[derive(Default)]
pub(super) struct Races {
    now: Time,
    /// For each running loop, outermost first, the times of its finished iterations.
    finished: Vec<Range<Time>>,
    shadows: FxHashMap<(u64, u64), Box<[Shadow; SHADOW_BYTES as usize]>>,
}

impl Access {
    fn slot(self) -> usize {
        usize::from(self.is_store) | usize::from(self.is_atomic) << 1
    }

    /// The slots of the accesses that this one must not be concurrent with.
    fn conflicts(self) -> &'static [usize] {
        match (self.is_store, self.is_atomic) {
            (false, false) => &[1, 3],
            (true, false) => &[0, 1, 2, 3],
            (false, true) => &[1],
            (true, true) => &[0, 1],
        }
    }
}

impl Races {
    #[inline(always)]
    pub fn is_watching(&self) -> bool {
        !self.finished.is_empty()
    }

    pub fn begin_loop(&mut self) {
        self.now = self.now.saturating_add(1);
        self.finished.push(self.now..self.now);
    }

    pub fn next_iteration(&mut self) {
        self.now = self.now.saturating_add(1);
        if let Some(finished) = self.finished.last_mut() {
            finished.end = self.now;
        }
    }

    pub fn end_loop(&mut self) {
        self.finished.pop();
        if self.finished.is_empty() {
            *self = Races::default();
        }
    }

    /// Notes an access, and says whether it races with an earlier one.
    pub fn note(&mut self, block: u64, bytes: Range<u64>, access: Access) -> bool {
        let is_concurrent = |time| self.finished.iter().any(|times| times.contains(&time));
        let (mut start, mut races) = (bytes.start, false);
        while start < bytes.end {
            let shadows = self.shadows.entry((block, start / SHADOW_BYTES));
            let shadows = shadows.or_insert_with(|| Box::new([[0; 4]; SHADOW_BYTES as usize]));
            let first = start % SHADOW_BYTES;
            let count = (bytes.end - start).min(SHADOW_BYTES - first);
            for shadow in &mut shadows[first as usize..(first + count) as usize] {
                races |= (access.conflicts().iter()).any(|&slot| is_concurrent(shadow[slot]));
                // A concurrent access stays so for longer than the present one will be.
                if !is_concurrent(shadow[access.slot()]) {
                    shadow[access.slot()] = self.now;
                }
            }
            start += count;
        }
        races
    }

    /// Roughly how much memory it holds.
    pub fn bytes(&self) -> usize {
        self.shadows.len() * size_of::<Shadow>() * SHADOW_BYTES as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn access(races: &mut Races, is_store: bool, is_atomic: bool) -> bool {
        let access = Access {
            is_store,
            is_atomic,
        };
        races.note(1, 30..34, access)
    }

    #[test]
    fn a_store_races_with_a_load_of_an_earlier_iteration() {
        let mut races = Races::default();
        races.begin_loop();
        assert!(!access(&mut races, false, false));
        races.next_iteration();
        assert!(!access(&mut races, false, false));
        assert!(access(&mut races, true, false));
    }

    #[test]
    fn an_inner_loop_that_has_ended_is_part_of_its_iteration() {
        let mut races = Races::default();
        races.begin_loop();
        races.begin_loop();
        assert!(!access(&mut races, true, true));
        races.next_iteration();
        assert!(!access(&mut races, true, true));
        races.end_loop();
        assert!(!access(&mut races, false, false));
        races.next_iteration();
        assert!(access(&mut races, true, true));
    }
}
