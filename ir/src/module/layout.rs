//! The order of ops in a block.

use std::iter::successors;

use crate::{Block, Module, Op, Region};

/// The order number of the first op put in a block, which leaves room on both sides.
const FIRST_ORDER: u64 = 1 << 62;
/// The gap left after an op that is added at either end of a block.
const ORDER_STRIDE: u64 = 1 << 24;

/// A place for an op.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum InsertPoint {
    Before(Op),
    After(Op),
    Start(Block),
    End(Block),
}

impl Module {
    /// The block that an op is in.
    #[inline]
    pub fn parent_block(&self, op: Op) -> Option<Block> {
        self.ops[op].parent.expand()
    }

    /// The region that an op is directly in.
    pub fn parent_region(&self, op: Op) -> Option<Region> {
        self.block_region(self.parent_block(op)?)
    }

    /// The op that an op is directly in.
    pub fn parent_op(&self, op: Op) -> Option<Op> {
        self.region_op(self.parent_region(op)?)
    }

    /// An op and the ops around it, from the inside out.
    pub fn ancestors(&self, op: Op) -> impl Iterator<Item = Op> {
        successors(Some(op), |&op| self.parent_op(op))
    }

    /// Whether `inner` is `outer` or lies inside it.
    pub fn is_ancestor(&self, outer: Op, inner: Op) -> bool {
        self.ancestors(inner).any(|op| op == outer)
    }

    /// The op after this one in its block.
    #[inline]
    pub fn next_op(&self, op: Op) -> Option<Op> {
        self.ops[op].next.expand()
    }

    /// The op before this one in its block.
    #[inline]
    pub fn previous_op(&self, op: Op) -> Option<Op> {
        self.ops[op].previous.expand()
    }

    /// The first op of a block.
    #[inline]
    pub fn first_op(&self, block: Block) -> Option<Op> {
        self.blocks[block].first_op.expand()
    }

    /// The last op of a block, which is its terminator if it has one.
    #[inline]
    pub fn last_op(&self, block: Block) -> Option<Op> {
        self.blocks[block].last_op.expand()
    }

    /// The ops of a block, in order.
    pub fn ops(&self, block: Block) -> impl Iterator<Item = Op> {
        successors(self.first_op(block), |&op| self.next_op(op))
    }

    /// Whether `first` comes before `second` in the block that holds both. Takes constant time.
    #[inline]
    pub fn is_before_in_block(&self, first: Op, second: Op) -> bool {
        debug_assert_eq!(self.parent_block(first), self.parent_block(second));
        self.ops[first].order < self.ops[second].order
    }

    /// The block that a place is in.
    pub(crate) fn insert_block(&self, point: InsertPoint) -> Block {
        match point {
            InsertPoint::Before(op) | InsertPoint::After(op) => {
                self.parent_block(op).expect("the op is in a block")
            }
            InsertPoint::Start(block) | InsertPoint::End(block) => block,
        }
    }

    /// Puts an op at `point`, first taking it out of any block that it is in.
    pub fn insert_op(&mut self, op: Op, point: InsertPoint) {
        if point == InsertPoint::Before(op) || point == InsertPoint::After(op) {
            return;
        }
        self.detach_op(op);
        let block = self.insert_block(point);
        let (previous, next) = match point {
            InsertPoint::Before(next) => (self.previous_op(next), Some(next)),
            InsertPoint::After(previous) => (Some(previous), self.next_op(previous)),
            InsertPoint::Start(_) => (None, self.first_op(block)),
            InsertPoint::End(_) => (self.last_op(block), None),
        };
        self.ops[op].parent = block.into();
        self.join_ops(block, previous, Some(op));
        self.join_ops(block, Some(op), next);
        match (previous, next) {
            (None, None) => self.ops[op].order = FIRST_ORDER,
            (None, Some(next)) => self.ops[op].order = self.ops[next].order - ORDER_STRIDE,
            (Some(previous), _) => self.number_from(op, self.ops[previous].order),
        }
    }

    /// Takes an op out of its block, if it is in one. It keeps its operands and uses.
    pub fn detach_op(&mut self, op: Op) {
        let data = &mut self.ops[op];
        if let Some(block) = data.parent.take() {
            let (previous, next) = (data.previous.take(), data.next.take());
            self.join_ops(block, previous, next);
        }
    }

    fn join_ops(&mut self, block: Block, previous: Option<Op>, next: Option<Op>) {
        match previous {
            Some(previous) => self.ops[previous].next = next.into(),
            None => self.blocks[block].first_op = next.into(),
        }
        match next {
            Some(next) => self.ops[next].previous = previous.into(),
            None => self.blocks[block].last_op = previous.into(),
        }
    }

    /// Gives a new op an order number above `floor`, spreading out as few of the ops after it as
    /// leaves a gap of the square of their count. That rule, Dietz and Sleator's, costs
    /// logarithmic time on average even when every insertion is at one place.
    fn number_from(&mut self, op: Op, floor: u64) {
        let mut count = 1;
        let mut bound = self.next_op(op);
        let stride = loop {
            let Some(next) = bound else {
                break ORDER_STRIDE;
            };
            let gap = self.ops[next].order - floor;
            if gap > count * count {
                break gap / (count + 1);
            }
            count += 1;
            bound = self.next_op(next);
        };
        let mut current = Some(op);
        for step in 1..=count {
            let data = &mut self.ops[current.expect("the ops were just counted")];
            data.order = floor + step * stride;
            current = data.next.expand();
        }
    }
}
