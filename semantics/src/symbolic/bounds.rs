//! The alignments and sizes of blocks, for the symbolic executor.

use super::memory::{Block, Origin};
use crate::datum::select_term;
use crate::term::Term;
use crate::{Pointer, Step};

/// The alignment of a new block unless its op says otherwise, as `malloc` gives it.
pub(super) const USUAL_ALIGNMENT: u64 = 16;

impl Step<'_> {
    pub(crate) fn set_alignment_symbolic(&mut self, number: Term, bytes: u64) {
        for (_, block) in self.targets(number).0 {
            self.environment().blocks[block].alignment = bytes;
        }
    }

    /// A term that equals the address of `pointer` modulo `bytes`.
    pub(crate) fn low_address_symbolic(&mut self, pointer: Pointer, bytes: u64, cell: u64) -> Term {
        let mut address = self.unless_multiple(pointer.offset, bytes);
        for (when, block) in self.targets(pointer.block).0 {
            let Block {
                origin,
                alignment,
                base,
                ..
            } = self.environment().blocks[block];
            if origin != Origin::Outside {
                self.unmodelled_if(if alignment < bytes { when } else { Term::FALSE });
                continue;
            }
            let number = self.block_number(block);
            let start = if bytes > cell {
                self.address_symbolic(number)
            } else {
                base
            };
            let own = self.sum(start, pointer.offset);
            let own = self.unless_multiple(own, bytes);
            address = select_term(self, when, own, address);
        }
        address
    }

    /// `term`, or 0 if it is always a multiple of `bytes`.
    fn unless_multiple(&mut self, term: Term, bytes: u64) -> Term {
        let normal = self.normal_address(term);
        match u32::try_from(bytes).is_ok_and(|bytes| normal.is_multiple_of(bytes)) {
            true => self.index(0),
            false => normal.to_term(self),
        }
    }

    /// The bytes in a block. A null pointer's has none.
    pub(crate) fn block_size_symbolic(&mut self, number: Term) -> Term {
        let mut size = self.index(0);
        for (when, block) in self.targets(number).0 {
            let bytes = self.environment().blocks[block].bytes;
            size = select_term(self, when, bytes, size);
        }
        size
    }
}
