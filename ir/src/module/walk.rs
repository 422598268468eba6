//! Visiting nested ops, without recursion or allocation.

use std::iter::successors;

use crate::{Block, Module, Op, Region, Value};

impl Module {
    /// The blocks of an op's regions.
    pub fn child_blocks(&self, op: Op) -> impl Iterator<Item = Block> {
        let regions = self.regions(op).iter();
        regions.flat_map(|&region| self.blocks(region))
    }

    /// Every block inside `root`, at any depth.
    pub fn walk_blocks(&self, root: Op) -> impl Iterator<Item = Block> {
        self.walk(root).flat_map(|op| self.child_blocks(op))
    }

    /// Every block argument inside `root`, and then every result.
    pub fn walk_values(&self, root: Op) -> impl Iterator<Item = Value> {
        let arguments = self
            .walk_blocks(root)
            .flat_map(|block| self.block_arguments(block));
        arguments
            .copied()
            .chain(self.walk(root).flat_map(|op| self.results(op)))
    }

    /// Whether `root`, or an op inside it, uses a value that is not defined inside it.
    pub fn uses_outer_values(&self, root: Op) -> bool {
        let is_inside = |&value| {
            let holder = self
                .value_block(value)
                .and_then(|block| self.block_op(block));
            holder.is_some_and(|holder| self.is_ancestor(root, holder))
        };
        !self
            .walk(root)
            .flat_map(|op| self.operands(op))
            .all(is_inside)
    }

    /// The ops directly inside an op's regions.
    pub fn child_ops(&self, op: Op) -> impl Iterator<Item = Op> {
        self.child_blocks(op).flat_map(|block| self.ops(block))
    }

    /// An op and every op inside it, in the order in which they are printed.
    pub fn walk(&self, root: Op) -> impl Iterator<Item = Op> {
        successors(Some(root), move |&op| self.next_in_walk(op, root))
    }

    /// An op and every op inside it, each after the ops inside it.
    pub fn walk_post_order(&self, root: Op) -> impl Iterator<Item = Op> {
        successors(Some(self.first_leaf(root)), move |&op| {
            if op == root {
                return None;
            }
            self.next_child(op)
                .map(|next| self.first_leaf(next))
                .or_else(|| self.parent_op(op))
        })
    }

    pub(super) fn next_in_walk(&self, op: Op, root: Op) -> Option<Op> {
        self.first_op_in(self.regions(op)).or_else(|| {
            self.ancestors(op)
                .take_while(|&op| op != root)
                .find_map(|op| self.next_child(op))
        })
    }

    fn first_leaf(&self, mut op: Op) -> Op {
        while let Some(child) = self.first_op_in(self.regions(op)) {
            op = child;
        }
        op
    }

    fn first_op_in(&self, regions: &[Region]) -> Option<Op> {
        regions
            .iter()
            .find_map(|&region| self.first_op_from(self.entry_block(region)))
    }

    fn first_op_from(&self, block: Option<Block>) -> Option<Op> {
        successors(block, |&block| self.next_block(block)).find_map(|block| self.first_op(block))
    }

    /// The next op with the same parent op, in any block or region.
    fn next_child(&self, op: Op) -> Option<Op> {
        self.next_op(op).or_else(|| {
            let block = self.parent_block(op)?;
            self.first_op_from(self.next_block(block)).or_else(|| {
                let region = self.block_region(block)?;
                let regions = self.regions(self.region_op(region)?);
                self.first_op_in(&regions[self.region_index(region) + 1..])
            })
        })
    }
}
