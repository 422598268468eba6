//! How control and values pass through an op, and what it does to memory, for
//! code that does not know the op.
//!
//! Where a hook takes `constants`, that has one entry for each operand, or is empty if none is known.

use std::ops::Range;

use smallvec::SmallVec;

use crate::{Attribute, Module, Op, Value, Values};

/// An op that calls a function by name, passing all its operands.
#[derive(Clone, Copy)]
pub struct CallInterface {
    /// The property that holds the symbol reference.
    pub callee: &'static str,
}

/// A terminator that passes operands to its successors.
#[derive(Clone, Copy)]
pub struct BranchInterface {
    /// Which of the op's operands become the arguments of the successor at this position.
    pub successor_operands: fn(&Module, Op, successor: usize) -> Range<usize>,
    /// The position of the successor that is taken, if the constants decide it.
    pub taken_successor: fn(&Module, Op, constants: &[Option<Attribute>]) -> Option<usize>,
    /// Replaces what is passed to every successor, and updates any segment sizes. It takes them
    /// all at once, so that a branch with many successors is rebuilt only once.
    pub set_successor_operands: fn(&mut Module, Op, &[Values]),
}

/// One way for control to move into, between or out of an op's regions.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct RegionEdge {
    /// The position of the region entered, or `None` if the op finishes.
    pub target: Option<usize>,
    /// Which operands of the op that control leaves are passed on.
    pub operands: Range<usize>,
    /// The first entry argument, or result, that receives them.
    pub first_input: usize,
}

/// An op whose regions run in a known order.
#[derive(Clone, Copy)]
pub struct RegionBranchInterface {
    /// Where control may go after `from`: the op itself on entry, or a terminator that leaves one
    /// of its regions. `constants` describes the operands of `from`.
    pub edges: RegionEdgesFn,
}

type RegionEdgesFn =
    fn(&Module, Op, from: Op, constants: &[Option<Attribute>]) -> SmallVec<[RegionEdge; 2]>;

/// An op that runs regions repeatedly.
#[derive(Clone, Copy)]
pub struct LoopInterface {
    /// The positions of the regions that repeat.
    pub regions: &'static [usize],
}

/// What an op does to memory.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Effect {
    Read,
    Write,
    Allocate,
    Free,
}

/// One effect of one op.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct MemoryEffect {
    pub kind: Effect,
    /// The operand or result that names the memory. Without one, it may be any memory.
    pub on: Option<Value>,
}

impl Effect {
    /// This effect on the memory that `value` names.
    pub fn on(self, value: Value) -> MemoryEffect {
        MemoryEffect {
            kind: self,
            on: Some(value),
        }
    }
}

/// A short list of effects.
pub type MemoryEffects = SmallVec<[MemoryEffect; 2]>;

/// One size of a shaped result, in terms of what its op is given.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum ResultSize {
    Fixed(i64),
    /// An operand of type `index`.
    Value(Value),
    /// The size of a tensor or memref along a dimension.
    Dim(Value, usize),
    Sum(Vec<ResultSize>),
    Product(Vec<ResultSize>),
}

/// Gives a size that the type of a result leaves open.
pub type ResultSizeFn = fn(&Module, Op, result: usize, dimension: usize) -> Option<ResultSize>;
