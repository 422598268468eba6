//! Ends a run that takes too much time or memory.

use std::time::Instant;

use super::Options;
use crate::Unsupported;
use crate::term::Terms;

/// Work is counted in terms built and ops run.
const WORK_PER_LOOK_AT_CLOCK: usize = 1 << 14;

pub(super) struct Budget {
    /// How many ops have run. One with many elements counts as several.
    pub ops: usize,
    /// The size of the graph when this run began.
    earlier_terms: usize,
    max_terms: usize,
    deadline: Option<Instant>,
    /// The amount of work at which to look at the clock again.
    next_look_at_clock: usize,
}

impl Budget {
    pub fn new(options: &Options<'_>, terms: &Terms) -> Budget {
        Budget {
            ops: 0,
            earlier_terms: terms.size(),
            max_terms: options.max_terms,
            deadline: options.deadline,
            next_look_at_clock: WORK_PER_LOOK_AT_CLOCK,
        }
    }

    /// How many terms this run has added.
    pub fn built(&self, terms: &Terms) -> usize {
        terms.size() - self.earlier_terms
    }

    pub fn is_past_size_limit(&self, terms: &Terms) -> bool {
        self.built(terms).max(self.ops) > self.max_terms
    }

    /// Counts one more op.
    pub fn charge(&mut self, terms: &Terms) -> Result<(), Unsupported> {
        self.ops += 1;
        let built = self.built(terms);
        if self.is_past_size_limit(terms) {
            let what = "terms or ops once calls are inlined";
            return Err(Unsupported::past_limit(what, self.max_terms).out_of_budget());
        }
        if built + self.ops >= self.next_look_at_clock {
            self.next_look_at_clock = built + self.ops + WORK_PER_LOOK_AT_CLOCK;
            if self.deadline.is_some_and(|end| Instant::now() >= end) {
                return Err(Unsupported::new("time limit reached").out_of_budget());
            }
        }
        Ok(())
    }
}
