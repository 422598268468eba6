//! Blocks and regions: their order, their arguments and the branches between them.

use std::iter::successors;

use super::{BlockData, RegionData};
use crate::{Block, Module, Op, Region, Type, Types, Value, ValueOwner, Values};

impl Module {
    /// Makes an empty region that belongs to no op yet.
    pub fn create_region(&mut self) -> Region {
        self.regions.push(RegionData::default())
    }

    /// Makes an empty block that is in no region yet.
    pub fn create_block(&mut self, argument_types: &[Type]) -> Block {
        let block = self.blocks.push(BlockData::default());
        for &ty in argument_types {
            self.add_block_argument(block, ty);
        }
        block
    }

    /// Makes an empty block at the end of a region.
    pub fn append_new_block(&mut self, region: Region, argument_types: &[Type]) -> Block {
        let block = self.create_block(argument_types);
        self.insert_block_before(block, region, None);
        block
    }

    /// The op that a region belongs to.
    pub fn region_op(&self, region: Region) -> Option<Op> {
        self.regions[region].parent.expand()
    }

    /// The position of a region among those of its op.
    pub(super) fn region_index(&self, region: Region) -> usize {
        self.regions[region].index as usize
    }

    pub(super) fn renumber_regions(&mut self, op: Op) {
        for index in 0..self.regions(op).len() {
            let region = self.regions(op)[index];
            self.regions[region].index = index as u32;
        }
    }

    /// Exchanges two regions of an op.
    pub fn swap_regions(&mut self, op: Op, first: usize, second: usize) {
        self.extra_mut(op).regions.swap(first, second);
        self.renumber_regions(op);
    }

    /// The region that a block is in.
    pub fn block_region(&self, block: Block) -> Option<Region> {
        self.blocks[block].parent.expand()
    }

    /// The op that a block is directly in.
    pub fn block_op(&self, block: Block) -> Option<Op> {
        self.region_op(self.block_region(block)?)
    }

    /// The first block of a region.
    pub fn entry_block(&self, region: Region) -> Option<Block> {
        self.regions[region].first_block.expand()
    }

    /// The last block of a region.
    pub fn last_block(&self, region: Region) -> Option<Block> {
        self.regions[region].last_block.expand()
    }

    /// The block after this one in its region.
    pub fn next_block(&self, block: Block) -> Option<Block> {
        self.blocks[block].next.expand()
    }

    /// The blocks of a region, in order.
    pub fn blocks(&self, region: Region) -> impl Iterator<Item = Block> {
        successors(self.entry_block(region), |&block| self.next_block(block))
    }

    /// The block of a region that has exactly one.
    pub fn single_block(&self, region: Region) -> Option<Block> {
        self.entry_block(region)
            .filter(|&block| self.next_block(block).is_none())
    }

    /// Whether a region's ops may use values that are defined after them. As in MLIR, that is
    /// assumed of an unknown op's region if it has one block.
    pub fn is_graph_region(&self, region: Region) -> bool {
        let Some(op) = self.region_op(region) else {
            return false;
        };
        match self.def(op).filter(|_| !self.has_unknown_traits(op)) {
            Some(def) => def
                .region(self.region_index(region))
                .is_some_and(|each| each.is_graph),
            None => self.single_block(region).is_some(),
        }
    }

    /// The arguments of a block.
    #[inline]
    pub fn block_arguments(&self, block: Block) -> &[Value] {
        &self.blocks[block].arguments
    }

    /// The types of a block's arguments.
    pub fn argument_types(&self, block: Block) -> Types {
        self.types_of(self.block_arguments(block))
    }

    /// The arguments of a region's first block. An empty region has none.
    pub fn entry_arguments(&self, region: Region) -> &[Value] {
        let entry = self.entry_block(region);
        entry.map_or(&[], |entry| self.block_arguments(entry))
    }

    /// Adds an argument after the others.
    pub fn add_block_argument(&mut self, block: Block, ty: Type) -> Value {
        let index = self.block_arguments(block).len() as u32;
        let argument = self.create_value(ty, ValueOwner::Argument(block, index));
        self.blocks[block].arguments.push(argument);
        argument
    }

    /// Removes an argument that has no uses.
    pub fn erase_block_argument(&mut self, block: Block, index: usize) {
        let argument = self.blocks[block].arguments.remove(index);
        assert!(
            !self.has_uses(argument),
            "erased a block argument that was in use"
        );
        self.renumber_arguments(block, index);
    }

    /// Replaces the arguments of a block by values that are, or once were, its arguments.
    pub fn set_block_arguments(&mut self, block: Block, arguments: &[Value]) {
        self.blocks[block].arguments = arguments.into();
        self.renumber_arguments(block, 0);
    }

    fn renumber_arguments(&mut self, block: Block, from: usize) {
        for (index, &argument) in self.blocks[block].arguments.iter().enumerate().skip(from) {
            self.values[argument].owner = ValueOwner::Argument(block, index as u32);
        }
    }

    /// Each branch to a block, with the position of the block among that op's successors.
    pub fn predecessors(&self, block: Block) -> impl ExactSizeIterator<Item = (Op, usize)> {
        self.blocks[block]
            .predecessors
            .iter()
            .map(|&(op, index)| (op, index as usize))
    }

    /// The blocks that the last op of a block may branch to.
    pub fn block_successors(&self, block: Block) -> &[Block] {
        self.last_op(block)
            .map_or(&[], |last| self.successors(last))
    }

    /// Changes what a known branch passes to each of its successors.
    pub fn set_passed_operands(&mut self, branch: Op, passed: &[Values]) {
        assert_eq!(
            passed.len(),
            self.successors(branch).len(),
            "one list for each successor"
        );
        let interface = self.def(branch).and_then(|def| def.branch);
        (interface.expect("a known branch").set_successor_operands)(self, branch, passed);
    }

    /// Changes one successor of an op.
    pub fn set_successor(&mut self, op: Op, index: usize, block: Block) {
        self.unlink_edge(op, index);
        let position = self.link_edge(op, index, block);
        let extra = self.extra_mut(op);
        (extra.successors[index], extra.edge_positions[index]) = (block, position);
    }

    /// Replaces all the successors of an op.
    pub fn set_successors(&mut self, op: Op, blocks: &[Block]) {
        for index in 0..self.successors(op).len() {
            self.unlink_edge(op, index);
        }
        let positions = blocks
            .iter()
            .enumerate()
            .map(|(index, &block)| self.link_edge(op, index, block))
            .collect();
        let extra = self.extra_mut(op);
        (extra.successors, extra.edge_positions) = (blocks.into(), positions);
    }

    fn link_edge(&mut self, op: Op, index: usize, block: Block) -> u32 {
        let edges = &mut self.blocks[block].predecessors;
        edges.push((op, index as u32));
        edges.len() as u32 - 1
    }

    fn unlink_edge(&mut self, op: Op, index: usize) {
        let block = self.successors(op)[index];
        let position = self.extra(op).edge_positions[index];
        let edges = &mut self.blocks[block].predecessors;
        edges.swap_remove(position as usize);
        if let Some(&(moved, moved_index)) = edges.get(position as usize) {
            self.extra_mut(moved).edge_positions[moved_index as usize] = position;
        }
    }

    /// Puts a block in a region before `next`, or at the end, first taking it out of any region.
    pub fn insert_block_before(&mut self, block: Block, region: Region, next: Option<Block>) {
        if next == Some(block) {
            return;
        }
        self.detach_block(block);
        let previous = next.map_or(self.last_block(region), |next| {
            self.blocks[next].previous.expand()
        });
        self.blocks[block].parent = region.into();
        self.join_blocks(region, previous, Some(block));
        self.join_blocks(region, Some(block), next);
    }

    /// Takes a block out of its region, if it is in one.
    pub fn detach_block(&mut self, block: Block) {
        let data = &mut self.blocks[block];
        if let Some(region) = data.parent.take() {
            let (previous, next) = (data.previous.take(), data.next.take());
            self.join_blocks(region, previous, next);
        }
    }

    fn join_blocks(&mut self, region: Region, previous: Option<Block>, next: Option<Block>) {
        match previous {
            Some(previous) => self.blocks[previous].next = next.into(),
            None => self.regions[region].first_block = next.into(),
        }
        match next {
            Some(next) => self.blocks[next].previous = previous.into(),
            None => self.regions[region].last_block = previous.into(),
        }
    }
}
