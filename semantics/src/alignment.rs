//! What pointer arithmetic needs to know of a block: its alignment and its bounds.

use crate::command::Command;
use crate::term::Term;
use crate::{Pointer, Step, Unsupported};

impl Step<'_> {
    /// Promises that a block which this step made or named starts at a multiple of `bytes`.
    pub fn set_alignment(&mut self, pointer: Pointer, bytes: u64) {
        if self.symbolic.is_some() {
            self.set_alignment_symbolic(pointer.block, bytes);
        }
    }

    /// When the address of `pointer` is not a multiple of `bytes`. A block from outside is taken to be
    /// aligned for the scalars that are accessed, which have `cell` bytes.
    ///
    /// A run takes every block to be aligned enough, and so judges only the offset.
    pub fn is_misaligned(
        &mut self,
        pointer: Pointer,
        bytes: u64,
        cell: u64,
    ) -> Result<Term, Unsupported> {
        self.require_memory()?;
        if bytes <= 1 {
            return Ok(Term::FALSE);
        }
        if !bytes.is_power_of_two() || bytes.ilog2() >= self.index_width() {
            return Err(Unsupported::no_model(
                "has an alignment that no address has",
            ));
        }
        let address = match self.symbolic {
            Some(_) => self.low_address_symbolic(pointer, bytes, cell),
            None => pointer.offset,
        };
        let (low, zero) = (
            self.extract(address, 0, bytes.ilog2()),
            self.int(bytes.ilog2(), 0),
        );
        let is_aligned = self.equal(low, zero);
        Ok(self.negation(is_aligned))
    }

    /// When `pointer` is neither in its block nor at its end.
    pub fn is_outside_block(&mut self, pointer: Pointer) -> Result<Term, Unsupported> {
        self.require_memory()?;
        if self.known(pointer.offset) == Some(0) {
            return Ok(Term::FALSE);
        }
        let size = if self.symbolic.is_some() {
            self.block_size_symbolic(pointer.block)
        } else {
            let result = self.terms.variable(self.assumptions.index_width);
            self.record(Command::Size {
                block: pointer.block,
                result,
            });
            result
        };
        let is_outside = self.ult(size, pointer.offset);
        Ok(self.folded(is_outside))
    }
}
