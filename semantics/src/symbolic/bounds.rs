//! The alignments and sizes of blocks, for the symbolic executor.

use super::memory::Origin;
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
        let offset = self.normal_address(pointer.offset);
        let is_multiple = u32::try_from(bytes).is_ok_and(|bytes| offset.is_multiple_of(bytes));
        let mut address = if is_multiple {
            self.index(0)
        } else {
            pointer.offset
        };
        for (when, block) in self.targets(pointer.block).0 {
            let block_at = &self.environment().blocks[block];
            match (block_at.origin, block_at.alignment) {
                (Origin::Outside, _) if bytes > cell => {
                    let number = self.block_number(block);
                    let start = self.address_symbolic(number);
                    let own = self.sum(start, pointer.offset);
                    address = select_term(self, when, own, address);
                }
                (Origin::Global | Origin::New(_), alignment) if alignment < bytes => {
                    self.unmodelled_if(when)
                }
                _ => {}
            }
        }
        address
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
