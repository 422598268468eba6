//! Taking back what a rewriter did.

use smallvec::SmallVec;

use crate::{Block, InsertPoint, Module, Op, OpSnapshot, Region, Rewriter, Value};

/// How things stood before one change.
pub(super) enum Undo {
    Created(Op),
    Op(Op, Box<OpSnapshot>),
    Operand(Op, usize, Value),
    Successor(Op, usize, Block),
    Place(Op, Option<InsertPoint>),
    /// The block's region, and the block that followed it there.
    BlockPlace(Block, Option<Region>, Option<Block>),
    Arguments(Block, SmallVec<[Value; 4]>),
    ArgumentAdded(Block, usize),
}

impl Undo {
    pub fn op(module: &Module, op: Op) -> Self {
        Self::Op(op, Box::new(module.snapshot(op)))
    }

    pub fn place(module: &Module, op: Op) -> Self {
        let before_next = module.next_op(op).map(InsertPoint::Before);
        Self::Place(
            op,
            before_next.or(module.parent_block(op).map(InsertPoint::End)),
        )
    }

    pub fn block_place(module: &Module, block: Block) -> Self {
        Self::BlockPlace(block, module.block_region(block), module.next_block(block))
    }

    pub fn arguments(module: &Module, block: Block) -> Self {
        Self::Arguments(block, module.block_arguments(block).into())
    }

    fn apply(self, module: &mut Module) {
        match self {
            Self::Created(op) => module.erase_op_alone(op),
            Self::Op(op, snapshot) => module.restore(op, &snapshot),
            Self::Operand(op, index, value) => module.set_operand(op, index, value),
            Self::Successor(op, index, block) => module.set_successor(op, index, block),
            Self::Place(op, Some(point)) => module.insert_op(op, point),
            Self::Place(op, None) => module.detach_op(op),
            Self::BlockPlace(block, Some(region), next) => {
                module.insert_block_before(block, region, next);
            }
            Self::BlockPlace(block, None, _) => module.detach_block(block),
            Self::Arguments(block, arguments) => module.set_block_arguments(block, &arguments),
            Self::ArgumentAdded(block, index) => module.erase_block_argument(block, index),
        }
    }
}

/// A state of the IR that a rewriter can return to. Release checkpoints newest first.
#[must_use = "a checkpoint makes the rewriter record every change until it is released"]
#[derive(Debug)]
pub struct Checkpoint {
    position: usize,
    change_count: usize,
    is_outermost: bool,
}

impl Rewriter<'_> {
    /// Starts recording changes, so that they can be undone.
    pub fn checkpoint(&mut self) -> Checkpoint {
        Checkpoint {
            is_outermost: self.journal.is_none(),
            change_count: self.changes.len(),
            position: self.journal.get_or_insert_default().len(),
        }
    }

    /// Keeps the changes since a checkpoint. An earlier one can still undo them.
    pub fn commit(&mut self, checkpoint: Checkpoint) {
        if checkpoint.is_outermost {
            self.journal = None;
        }
    }

    /// Undoes the changes since a checkpoint. Handles from before it are good again.
    pub fn roll_back(&mut self, checkpoint: Checkpoint) {
        let journal = self.journal.as_mut().expect("a checkpoint is held");
        if journal.len() > checkpoint.position {
            for undo in journal.drain(checkpoint.position..).rev() {
                undo.apply(self.module);
            }
            self.changes
                .truncate(self.reported.max(checkpoint.change_count));
            if let Some(listener) = &mut self.listener {
                listener.rolled_back(self.module);
            }
        }
        self.commit(checkpoint);
    }

    #[inline]
    pub(super) fn record(&mut self, undo: impl FnOnce(&Module) -> Undo) {
        if let Some(journal) = &mut self.journal {
            journal.push(undo(self.module));
        }
    }
}
