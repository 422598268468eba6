//! Erasing ops and block arguments that only feed each other.
//!
//! Everything is taken to be dead until an op with an effect is found to need it.

use foldcheck_ir::{Block, Module, Op, Rewriter, StepKind, Stopped, Value, ValueOwner};

use super::arguments::{Kept, has_known_inputs, inputs, retain_arguments};
use crate::scope::{Nesting, is_isolated, ops_of_scope};
use crate::side_table::SideTable;

#[derive(Default)]
struct Liveness {
    ops: SideTable<Op, bool>,
    values: SideTable<Value, bool>,
    /// Blocks whose arguments are live only if they are used.
    is_flexible: SideTable<Block, bool>,
    flexible_blocks: Vec<Block>,
    pending: Vec<Value>,
}

impl Liveness {
    fn of(module: &Module, scope: Op) -> Self {
        let mut liveness = Self::default();
        liveness.enter(module, scope);
        while let Some(value) = liveness.pending.pop() {
            if liveness.values.set(value, true) {
                continue;
            }
            // The root of a driver need not be isolated, and what lies outside is not its business.
            if !module.is_defined_in(scope, value) {
                continue;
            }
            match module.value_owner(value) {
                ValueOwner::Result(op, _) => liveness.need(module, op),
                ValueOwner::Argument(block, index) if liveness.is_flexible.get(block) => {
                    liveness
                        .pending
                        .extend(inputs(module, block, index as usize));
                }
                ValueOwner::Argument(..) => {}
            }
        }
        liveness
    }

    fn enter(&mut self, module: &Module, holder: Op) {
        for block in module.child_blocks(holder) {
            if has_known_inputs(module, block) {
                self.is_flexible.set(block, true);
                self.flexible_blocks.push(block);
            }
        }
        for op in module.child_ops(holder) {
            if !module.is_removable_if_unused(op) {
                self.need(module, op);
            }
        }
    }

    fn need(&mut self, module: &Module, op: Op) {
        if self.ops.set(op, true) {
            return;
        }
        let operands = module.operands(op);
        match module.def(op).and_then(|def| def.branch) {
            None => self.pending.extend(operands),
            Some(branch) => {
                let mut is_needed = vec![true; operands.len()];
                for (successor, &block) in module.successors(op).iter().enumerate() {
                    if self.is_flexible.get(block) {
                        is_needed[(branch.successor_operands)(module, op, successor)].fill(false);
                    }
                }
                let needed = operands
                    .iter()
                    .zip(is_needed)
                    .filter(|&(_, is_needed)| is_needed);
                self.pending.extend(needed.map(|(&operand, _)| operand));
            }
        }
        if !is_isolated(module, op) {
            self.enter(module, op);
        }
    }
}

pub(super) fn erase_dead_code(rewriter: &mut Rewriter, scope: Op) -> Result<(), Stopped> {
    let liveness = Liveness::of(rewriter, scope);
    let mut changed = false;
    for op in ops_of_scope(rewriter, scope, Nesting::OuterFirst) {
        if !liveness.ops.get(op) && !rewriter.is_erased(op) {
            rewriter.erase_unchecked(op);
            changed = true;
        }
    }
    let mut kept = Kept::new();
    for &block in &liveness.flexible_blocks {
        let arguments = rewriter.block_arguments(block).iter();
        let keep: Vec<bool> = arguments
            .map(|&argument| liveness.values.get(argument))
            .collect();
        if keep.contains(&false) {
            kept.insert(block, keep);
        }
    }
    retain_arguments(rewriter, &kept);
    if changed || !kept.is_empty() {
        rewriter.finish_step(StepKind::Driver, "erase-dead-code", scope)?;
    }
    Ok(())
}
