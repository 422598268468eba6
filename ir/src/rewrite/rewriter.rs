//! The one way in which patterns and drivers change the IR.

use std::ops::Deref;

use smallvec::SmallVec;

use super::undo::Undo;
use crate::{
    Block, Change, InsertPoint, Listener, Module, Op, OpState, Region, RewriteStep, Span, StepKind,
    Stopped, Type, Value, Values,
};

/// Changes a module, and keeps account for the driver, the listener and rollback. It reads as the
/// [`Module`].
pub struct Rewriter<'a> {
    pub(super) module: &'a mut Module,
    pub(super) listener: Option<&'a mut dyn Listener>,
    point: Option<InsertPoint>,
    /// The op being rewritten. New ops take its source position, and its dialect's constants.
    pub(super) origin: Op,
    pub(super) changes: Vec<Change>,
    /// How many of `changes` belong to finished steps.
    pub(super) reported: usize,
    keeps_changes: bool,
    /// Folds made inside a pattern belong to its step, since the IR may be invalid until it ends.
    is_inside_step: bool,
    pub(super) journal: Option<Vec<Undo>>,
}

impl Deref for Rewriter<'_> {
    type Target = Module;

    #[inline]
    fn deref(&self) -> &Module {
        self.module
    }
}

/// What drivers use.
impl<'a> Rewriter<'a> {
    /// A rewriter with no insertion point and no listener.
    pub fn new(module: &'a mut Module) -> Self {
        Self {
            origin: module.root(),
            module,
            listener: None,
            point: None,
            changes: Vec::new(),
            reported: 0,
            keeps_changes: false,
            is_inside_step: false,
            journal: None,
        }
    }

    /// Shows each step to `listener`.
    pub fn with_listener(mut self, listener: &'a mut dyn Listener) -> Self {
        self.listener = Some(listener);
        self
    }

    /// Turns to `op`: new ops go before it, and take its source position.
    #[inline]
    pub fn start_at(&mut self, op: Op) {
        self.origin = op;
        self.point = Some(InsertPoint::Before(op));
    }

    /// Ends a step: `rule` was applied to `op`, and the IR is whole again.
    pub fn finish_step(
        &mut self,
        kind: StepKind,
        rule: &'static str,
        op: Op,
    ) -> Result<(), Stopped> {
        if self.is_inside_step {
            return Ok(());
        }
        let step = RewriteStep {
            kind,
            rule,
            op,
            changes: &self.changes[self.reported..],
        };
        let listener = self.listener.as_mut();
        let verdict = listener.map_or(Ok(()), |listener| listener.step(self.module, &step));
        if !self.keeps_changes {
            self.changes.clear();
        }
        self.reported = self.changes.len();
        verdict
    }

    /// Runs `work` as part of a step that the caller will finish, so the listener sees no folds
    /// in it and cannot stop them.
    #[inline]
    pub fn within_step<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let was_inside = std::mem::replace(&mut self.is_inside_step, true);
        let outcome = work(self);
        self.is_inside_step = was_inside;
        outcome
    }

    /// The ops made since [`Module::op_capacity`] was `capacity`, erased or not, oldest first.
    pub fn ops_since(&self, capacity: usize) -> impl DoubleEndedIterator<Item = Op> + use<> {
        (capacity as u32..self.op_capacity() as u32).map(Op::from_u32)
    }

    /// Runs `work` with new ops going to `point`, then returns to the insertion point before.
    pub fn at<T>(&mut self, point: InsertPoint, work: impl FnOnce(&mut Self) -> T) -> T {
        let saved = self.point.replace(point);
        let outcome = work(self);
        self.point = saved;
        outcome
    }

    /// Says whether changes outlast their step, until [`take_changes`](Self::take_changes).
    /// Gives the setting before.
    pub fn keep_changes(&mut self, keep: bool) -> bool {
        std::mem::replace(&mut self.keeps_changes, keep)
    }

    /// Puts the changes of the finished steps in `changes`, in place of what it held.
    pub fn take_changes(&mut self, changes: &mut Vec<Change>) {
        changes.clear();
        changes.extend(self.changes.drain(..std::mem::take(&mut self.reported)));
    }
}

/// Ops and values.
impl Rewriter<'_> {
    /// Makes an op at the insertion point. Ops follow each other there in the order of their making.
    pub fn create(&mut self, mut state: OpState) -> Op {
        if state.span == Span::NONE {
            state.span = self.span(self.origin);
        }
        let op = self.module.create_op(state);
        self.record(|_| Undo::Created(op));
        self.changes.push(Change::Created(op));
        let point = self.point.expect("an insertion point is set");
        self.module.insert_op(op, point);
        if let InsertPoint::After(_) | InsertPoint::Start(_) = point {
            self.point = Some(InsertPoint::After(op));
        }
        op
    }

    fn nested(&self, op: Op) -> SmallVec<[Op; 4]> {
        if self.regions(op).is_empty() {
            SmallVec::from_slice(&[op])
        } else {
            self.walk(op).collect()
        }
    }

    /// Moves an op.
    pub fn move_op(&mut self, op: Op, point: InsertPoint) {
        self.record(|module| Undo::place(module, op));
        self.module.insert_op(op, point);
        self.changes.push(Change::Moved(op));
    }

    /// Lets `change` set the operands, attributes, successors or result types of `op`. It must
    /// touch nothing else.
    pub fn modify(&mut self, op: Op, change: impl FnOnce(&mut Module)) {
        self.release(op);
        change(self.module);
        self.changes.push(Change::Modified(op));
    }

    /// Notes that `op` is about to change or go.
    fn release(&mut self, op: Op) {
        self.record(|module| Undo::op(module, op));
        let operands = self.module.operands(op).iter();
        self.changes
            .extend(operands.map(|&value| Change::Released(value)));
    }

    /// Changes one operand of an op.
    pub fn set_operand(&mut self, op: Op, index: usize, value: Value) {
        let old = self.operand(op, index);
        self.record(|_| Undo::Operand(op, index, old));
        self.module.set_operand(op, index, value);
        self.changes
            .extend([Change::Released(old), Change::Modified(op)]);
    }

    /// Changes what a known branch passes to each of its successors.
    pub fn set_passed_operands(&mut self, branch: Op, passed: &[Values]) {
        self.modify(branch, |module| module.set_passed_operands(branch, passed));
    }

    /// Changes one successor of an op.
    pub fn set_successor(&mut self, op: Op, index: usize, block: Block) {
        self.record(|module| Undo::Successor(op, index, module.successors(op)[index]));
        self.module.set_successor(op, index, block);
        self.changes.push(Change::Modified(op));
    }

    /// Points every use of `old` at `new`.
    pub fn replace_all_uses(&mut self, old: Value, new: Value) {
        if old == new {
            return;
        }
        for used in self.module.uses(old) {
            let user = self.module.user(used);
            self.changes.push(Change::Modified(user));
            if let Some(journal) = &mut self.journal {
                journal.push(Undo::Operand(user, self.module.operand_index(used), old));
            }
        }
        self.module.replace_all_uses(old, new);
        self.changes.push(Change::Released(old));
    }

    /// Replaces each result of an op by one of `values`, and erases the op.
    ///
    /// Where an op can use its own results, one of `values` may be among them. Then this declines,
    /// and changes nothing. So a pattern can end with it.
    pub fn replace(&mut self, op: Op, values: &[Value]) -> Option<()> {
        let results = self.results(op);
        assert_eq!(results.len(), values.len(), "one value for each result");
        if self.defines_any(op, values) {
            return None;
        }
        for (result, &value) in results.zip(values) {
            self.replace_all_uses(result, value);
        }
        self.erase(op);
        Some(())
    }

    /// Erases an op and everything inside it. An insertion point beside it stays where it was.
    ///
    /// # Panics
    /// If another op still uses one of its results.
    pub fn erase(&mut self, op: Op) {
        self.erase_unchecked(op);
        assert!(
            !self.has_used_results(op),
            "erased `{}` while its results were in use",
            self.op_name(op)
        );
    }

    /// Erases an op whose remaining users are about to be erased too.
    pub fn erase_unchecked(&mut self, op: Op) {
        if let Some(InsertPoint::Before(at) | InsertPoint::After(at)) = self.point
            && at == op
        {
            let before_next = self.next_op(op).map(InsertPoint::Before);
            self.point = before_next.or(self.parent_block(op).map(InsertPoint::End));
        }
        for doomed in self.nested(op) {
            self.release(doomed);
            self.changes.push(Change::Erased(doomed));
        }
        self.record(|module| Undo::place(module, op));
        self.module.erase_op_unchecked(op);
    }
}

/// Blocks and regions.
impl Rewriter<'_> {
    /// Makes an empty region for a new op.
    pub fn create_region(&mut self) -> Region {
        self.module.create_region()
    }

    /// Makes an empty block in a region, before `next` or at the end.
    pub fn create_block(&mut self, region: Region, next: Option<Block>, types: &[Type]) -> Block {
        let block = self.module.create_block(types);
        self.move_block(block, region, next);
        block
    }

    /// Moves a block into a region, before `next` or to the end.
    pub(crate) fn move_block(&mut self, block: Block, region: Region, next: Option<Block>) {
        self.note_block_leaves(block);
        self.module.insert_block_before(block, region, next);
    }

    /// Moves all the blocks of `from` into another region, before `next` or to the end.
    pub fn move_blocks(&mut self, from: Region, to: Region, next: Option<Block>) {
        assert_ne!(from, to, "a region cannot be moved into itself");
        while let Some(block) = self.entry_block(from) {
            self.move_block(block, to, next);
        }
    }

    fn note_block_leaves(&mut self, block: Block) {
        self.record(|module| Undo::block_place(module, block));
        self.changes.push(Change::Block(block));
    }

    /// Erases a block and its ops. Whatever still uses it or its values must be erased too.
    pub fn erase_block(&mut self, block: Block) {
        while let Some(op) = self.last_op(block) {
            self.erase_unchecked(op);
        }
        self.note_block_leaves(block);
        self.module.detach_block(block);
    }

    /// Moves the ops of a block to `point`, with `arguments` in place of its own, and erases it.
    pub fn inline_block(&mut self, block: Block, mut point: InsertPoint, arguments: &[Value]) {
        let count = self.block_arguments(block).len();
        assert_eq!(arguments.len(), count, "one value for each argument");
        assert_ne!(
            self.insert_block(point),
            block,
            "inlined a block into itself"
        );
        for (index, &value) in arguments.iter().enumerate() {
            self.replace_all_uses(self.block_arguments(block)[index], value);
        }
        while let Some(op) = self.first_op(block) {
            self.move_op(op, point);
            point = InsertPoint::After(op);
        }
        self.erase_block(block);
    }

    /// Adds an argument to a block, after the others.
    pub fn add_block_argument(&mut self, block: Block, ty: Type) -> Value {
        let count = self.block_arguments(block).len();
        self.record(|_| Undo::ArgumentAdded(block, count));
        self.changes.push(Change::Block(block));
        self.module.add_block_argument(block, ty)
    }

    /// Keeps only these arguments of a block, in this order. The others must end the step unused.
    pub fn set_block_arguments(&mut self, block: Block, arguments: &[Value]) {
        self.record(|module| Undo::arguments(module, block));
        self.changes.push(Change::Block(block));
        self.module.set_block_arguments(block, arguments);
    }
}
