//! Memory as meanings see it: blocks of bytes, pointers into them, and loads and stores of cells.
//!
//! A cell holds one scalar, or one pointer, and takes a whole number of bytes.

use std::sync::Arc;

use foldcheck_ir::Op;
use foldcheck_numbers::Bits;

use crate::command::Command;
use crate::layout::BLOCK_WIDTH;
use crate::symbolic::CellKind;
use crate::term::{Prim, Term};
use crate::{Datum, Element, Extent, Lane, Layout, OpenPoint, Step, Unsupported};

/// A place in memory. Block 0 does not exist, so a null pointer is all zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pointer {
    pub block: Term,
    /// In bytes from the start of the block, and as wide as `index`.
    pub offset: Term,
}

/// How long a new block lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    /// Until it is freed.
    Heap,
    /// Until its function returns, or its [scope](Step::enter_scope) ends.
    Stack,
}

/// A block that belongs to a symbol.
#[derive(Clone, Debug)]
pub struct Global {
    /// The op that defines the symbol. The two sides share a global if its name is the same.
    pub symbol: Op,
    pub element: Element,
    pub cells: u64,
    /// What the cells hold when the program starts, where that is known. One value stands for all.
    pub initial: Option<Arc<[Bits]>>,
    /// Unless it is constant, a function may find anything in it.
    pub is_constant: bool,
}

/// Why an access to a block is undefined behaviour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessFault {
    Dead,
    OutsideBlock,
    ReadOnly,
    /// The pointer is not the start of a block that may be freed.
    BadFree,
    Race,
}

impl AccessFault {
    pub fn reason(self) -> &'static str {
        match self {
            AccessFault::Dead => "the buffer is no longer alive",
            AccessFault::OutsideBlock => "the access is outside its allocation",
            AccessFault::ReadOnly => "a constant is written to",
            AccessFault::BadFree => "what is freed is not a heap allocation",
            AccessFault::Race => "two iterations of a parallel loop race",
        }
    }
}

impl Pointer {
    /// The pointer in a value of the layout [`Extent::Pointer`], or the base of a memref.
    pub fn of(datum: &Datum) -> Pointer {
        Pointer {
            block: datum.lanes()[0].bits,
            offset: datum.lanes()[1].bits,
        }
    }

    pub fn to_datum(self) -> Datum {
        [self.block, self.offset]
            .into_iter()
            .map(Lane::defined)
            .collect()
    }

    /// This pointer, moved by some bytes.
    pub fn advanced(self, step: &mut Step<'_>, bytes: Term) -> Pointer {
        Pointer {
            offset: step.sum(self.offset, bytes),
            ..self
        }
    }
}

impl Step<'_> {
    /// Reads a scalar, a vector of consecutive cells, or a pointer, where `when` holds.
    pub fn load(
        &mut self,
        pointer: Pointer,
        layout: Layout,
        when: Term,
    ) -> Result<Datum, Unsupported> {
        let (bytes, width) = layout.cell()?;
        let cells = self.guarded_by(when, |step| {
            let load = |cell| {
                let pointer = step.nth_cell(pointer, cell, bytes);
                step.load_cell(pointer, bytes, width)
            };
            (0..layout.elements().max(usize::from(layout.is_pointer())))
                .map(load)
                .collect::<Result<Datum, _>>()
        })?;
        if !layout.is_pointer() {
            return Ok(cells);
        }
        let Lane { bits, poison } = cells.scalar();
        let low = width - BLOCK_WIDTH;
        let node = self.node(bits);
        let parts = match node.args() {
            &[block, offset] if node.prim == Prim::Concat && self.width(offset) == low => {
                [block, offset]
            }
            _ => [
                self.extract(bits, low, BLOCK_WIDTH),
                self.extract(bits, 0, low),
            ],
        };
        Ok(parts
            .into_iter()
            .map(|bits| Lane { bits, poison })
            .collect())
    }

    /// Writes what [`Step::load`] reads, where `when` holds.
    pub fn store(
        &mut self,
        pointer: Pointer,
        layout: Layout,
        value: &Datum,
        when: Term,
    ) -> Result<(), Unsupported> {
        let (bytes, _) = layout.cell()?;
        let packed;
        let cells = match *value.lanes() {
            [block, offset] if layout.is_pointer() => {
                packed = [Lane::defined(self.concat(block.bits, offset.bits))
                    .tainted_by(self, &[block, offset])];
                &packed[..]
            }
            _ => value.lanes(),
        };
        self.guarded_by(when, |step| {
            cells.iter().enumerate().try_for_each(|(cell, &value)| {
                let pointer = step.nth_cell(pointer, cell, bytes);
                step.store_cell(pointer, bytes, value)
            })
        })
    }

    fn nth_cell(&mut self, pointer: Pointer, cell: usize, bytes: u32) -> Pointer {
        if cell == 0 {
            return pointer;
        }
        let distance = self.index(cell as i64 * i64::from(bytes));
        pointer.advanced(self, distance)
    }

    fn load_cell(&mut self, pointer: Pointer, bytes: u32, width: u32) -> Result<Lane, Unsupported> {
        self.require_memory()?;
        if self.symbolic.is_some() {
            return self.load_symbolic(pointer, CellKind { bytes, width });
        }
        let (result, is_atomic) = (self.new_lane(width), self.effects.is_atomic);
        self.record(Command::Load {
            pointer,
            bytes,
            is_atomic,
            result,
        });
        Ok(result)
    }

    fn store_cell(&mut self, pointer: Pointer, bytes: u32, value: Lane) -> Result<(), Unsupported> {
        self.require_writing()?;
        if self.symbolic.is_some() {
            return self.store_symbolic(pointer, bytes, value);
        }
        let is_atomic = self.effects.is_atomic;
        self.record(Command::Store {
            pointer,
            bytes,
            is_atomic,
            value,
        });
        Ok(())
    }

    /// The accesses that `work` makes do not race with other atomic ones.
    pub fn atomically<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.effects.is_atomic, true);
        let outcome = work(self);
        self.effects.is_atomic = outer;
        outcome
    }

    /// A new block, whose cells are uninitialised (O18). Allocation always succeeds.
    pub fn allocate(&mut self, bytes: Term, lifetime: Lifetime) -> Result<Pointer, Unsupported> {
        self.require_writing()?;
        let is_fixed = self.takes_alternative(OpenPoint::FixedUninitialised);
        let block = if self.symbolic.is_some() {
            self.allocate_symbolic(bytes, lifetime, is_fixed)
        } else {
            let result = self.variable(BLOCK_WIDTH);
            self.record(Command::Allocate {
                bytes,
                lifetime,
                is_fixed,
                result,
            });
            result
        };
        Ok(Pointer {
            block,
            offset: self.index(0),
        })
    }

    /// Ends the life of the block that `pointer` is the start of.
    pub fn free(&mut self, pointer: Pointer) -> Result<(), Unsupported> {
        self.require_writing()?;
        match self.symbolic {
            Some(_) => self.free_symbolic(pointer),
            None => self.record(Command::Free { pointer }),
        }
        Ok(())
    }

    /// The stack blocks that are made from here to [`Step::leave_scope`] die there.
    pub fn enter_scope(&mut self) -> Result<(), Unsupported> {
        self.require_writing()?;
        match &mut self.symbolic {
            Some(symbolic) => symbolic.heap.enter_scope(),
            None => self.record(Command::EnterScope),
        }
        Ok(())
    }

    pub fn leave_scope(&mut self) {
        match &mut self.symbolic {
            Some(_) => self.leave_scope_symbolic(),
            None => self.record(Command::LeaveScope),
        }
    }

    /// The start of a global's block.
    pub fn global(&mut self, global: Global) -> Result<Pointer, Unsupported> {
        self.require_memory()?;
        let block = if self.symbolic.is_some() {
            self.global_symbolic(&global)?
        } else {
            let result = self.variable(BLOCK_WIDTH);
            self.record(Command::Global { global, result });
            result
        };
        Ok(Pointer {
            block,
            offset: self.index(0),
        })
    }

    /// The address of `pointer`, as an `index`.
    pub fn expose(&mut self, pointer: Pointer) -> Result<Term, Unsupported> {
        self.require_memory()?;
        let start = if self.symbolic.is_some() {
            self.address_symbolic(pointer.block)
        } else {
            let result = self.terms.variable(self.assumptions.index_width);
            self.record(Command::Address {
                block: pointer.block,
                result,
            });
            result
        };
        Ok(self.sum(start, pointer.offset))
    }

    /// Must be called by an op that makes a view which may reach outside the view that it came from.
    /// Until then, proofs take an index within a view's sizes to be within its block. Accesses
    /// through [`Step::load`] and [`Step::store`] are always checked against the block.
    pub fn reinterpret(&mut self, pointer: Pointer) {
        if self.symbolic.is_some() {
            self.reinterpret_symbolic(pointer.block);
        }
    }

    /// Fails where the ops on memory are taken as events, which makes this op one.
    pub fn require_memory(&self) -> Result<(), Unsupported> {
        match self.assumptions.memory_as_events {
            true => Err(Unsupported::no_model("uses memory")),
            false => Ok(()),
        }
    }

    pub(crate) fn require_writing(&self) -> Result<(), Unsupported> {
        match self.effects.is_in_rule {
            true => Err(Unsupported::no_model("writes to memory for each element")),
            false => self.require_memory(),
        }
    }
}

impl Layout {
    fn is_pointer(self) -> bool {
        matches!(self.extent, Extent::Pointer(_))
    }

    /// The bytes and the bits of each cell in which such a value is stored.
    pub fn cell(self) -> Result<(u32, u32), Unsupported> {
        match self.extent {
            Extent::Scalar | Extent::Fixed(_) => Ok((self.element.bytes(), self.element.width())),
            Extent::Pointer(width) => {
                Ok((width.div_ceil(8).next_power_of_two(), BLOCK_WIDTH + width))
            }
            _ => Err(Unsupported::no_model(
                "keeps a value in memory that is not made of scalars",
            )),
        }
    }
}
