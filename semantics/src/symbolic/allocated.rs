//! The pointer through which a block is freed, which lowerings keep beside the aligned one.
//!
//! A block starts at its aligned address. If it is *padded*, its allocation may start some way before
//! that, and the pointer to there has the offset [`PADDING`]. Such a pointer may only be kept or freed.
//! The interpreter knows of no padding, so mixing up the two loses a proof but is not refuted.

use rustc_hash::FxHashSet;

use super::memory::Origin;
use crate::datum::select_term;
use crate::term::{Prim, Term};
use crate::{Indices, Lane, Lifetime, Pointer, Step};

/// An offset that lies in no block, at an index width of 64.
const PADDING: i64 = i64::MIN / 2;

impl Step<'_> {
    fn knows_padding(&self) -> bool {
        self.symbolic.is_some() && self.require_memory().is_ok() && self.index_width() == i64::BITS
    }

    /// Says that a block which this step made is padded.
    pub fn pad(&mut self, pointer: Pointer) {
        if self.knows_padding() {
            for (_, block) in self.targets(pointer.block).0 {
                self.environment().blocks[block].is_padded = true;
            }
        }
    }

    /// The bare pointer convention asks of a caller that its buffers are not padded.
    pub(crate) fn pass_as_bare_pointer(&mut self, pointer: Pointer) {
        if self.knows_padding() {
            for (_, block) in self.targets(pointer.block).0 {
                let block = &mut self.environment().blocks[block];
                block.is_padded &= block.origin != Origin::Outside;
            }
        }
    }

    /// The pointer that frees the block which `pointer` points into.
    pub fn allocated_pointer(&mut self, pointer: Pointer) -> Pointer {
        let mut offset = self.index(0);
        if self.knows_padding() {
            let targets = self.targets(pointer.block).0;
            let is_only = targets.len() == 1;
            for (when, block) in targets {
                if self.environment().blocks[block].is_padded {
                    let (when, padding) =
                        (if is_only { Term::TRUE } else { when }, self.index(PADDING));
                    offset = select_term(self, when, padding, offset);
                }
            }
        }
        Pointer { offset, ..pointer }
    }

    /// The pointer that [`Step::free`] takes where C's `free` takes `allocated`.
    pub fn without_padding(&mut self, allocated: Pointer) -> Pointer {
        let expected = self.allocated_pointer(allocated);
        Pointer {
            offset: self.difference(allocated.offset, expected.offset),
            ..allocated
        }
    }

    /// Must be called before anything is computed from `pointer`, since the size of a padding is not known.
    pub fn require_no_padding(&mut self, pointer: Pointer) {
        if !self.knows_padding() {
            return;
        }
        let (mut pending, mut seen) = (Indices::from_elem(pointer.offset, 1), FxHashSet::default());
        while let Some(term) = pending.pop() {
            let node = self.node(term);
            if node.prim == Prim::Ite {
                pending.extend(
                    node.args()[1..]
                        .iter()
                        .copied()
                        .filter(|&arm| seen.insert(arm)),
                );
            } else if self.known(term) == Some(PADDING) {
                let is_padding = self.equal(pointer.offset, term);
                return self.unmodelled_if(is_padding);
            }
        }
    }

    /// Nothing is proved of an *after* whose descriptor holds `allocated` beside `aligned`, unless that
    /// frees the block. A block that is never freed, or that came as a plain pointer, asks for nothing.
    pub(crate) fn require_allocated(&mut self, allocated: &[Lane], aligned: Pointer) {
        if !self.knows_padding() || self.heap().is_specification {
            return;
        }
        let expected = self.allocated_pointer(aligned);
        let mut faults = vec![allocated[0].poison, allocated[1].poison];
        for (lane, expected) in allocated.iter().zip([expected.block, expected.offset]) {
            let agrees = self.equal(lane.bits, expected);
            faults.push(self.negation(agrees));
        }
        let is_wrong = self.any(faults);
        for (when, block) in self.targets(aligned.block).0 {
            let block = &self.environment().blocks[block];
            if block.is_padded || block.origin == Origin::New(Lifetime::Heap) {
                let when = self.all([when, is_wrong]);
                self.unmodelled_if(when);
            }
        }
    }
}
