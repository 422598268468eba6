//! The handles. Each works as a key of `cranelift_entity`'s side tables.

use std::ops::Range;

use cranelift_entity::entity_impl;

macro_rules! handle {
    ($(#[$doc:meta])* $name:ident, $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(u32);
        entity_impl!($name, $prefix);

        impl $name {
            /// A small number for side tables.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

handle!(
    /// An operation.
    Op, "op"
);
handle!(
    /// A list of ops, with arguments.
    Block, "block"
);
handle!(
    /// A list of blocks inside an op.
    Region, "region"
);
handle!(
    /// A result of an op or an argument of a block.
    Value, "value"
);
handle!(
    /// One operand of one op. It lasts until that op's number of operands changes.
    Use, "use"
);

/// What defines a value, and the value's position there.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ValueOwner {
    Result(Op, u32),
    Argument(Block, u32),
}

/// An iterator over results of one op. It does not borrow the module.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct ValueRange(pub(super) Range<u32>);

impl ValueRange {
    /// Whether no value is left.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Iterator for ValueRange {
    type Item = Value;

    #[inline]
    fn next(&mut self) -> Option<Value> {
        self.0.next().map(Value)
    }

    fn nth(&mut self, n: usize) -> Option<Value> {
        self.0.nth(n).map(Value)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl DoubleEndedIterator for ValueRange {
    fn next_back(&mut self) -> Option<Value> {
        self.0.next_back().map(Value)
    }
}

impl ExactSizeIterator for ValueRange {}
