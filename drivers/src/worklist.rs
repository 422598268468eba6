//! Ops that wait to be visited.

use foldcheck_ir::Op;

use crate::side_table::SideTable;

/// A stack in which no op waits twice.
#[derive(Default)]
pub(crate) struct Worklist {
    stack: Vec<Op>,
    is_waiting: SideTable<Op, bool>,
    was_promoted: SideTable<Op, bool>,
}

impl Worklist {
    /// Adds an op, unless it is waiting already.
    pub fn push(&mut self, op: Op) {
        if !self.is_waiting.set(op, true) {
            self.stack.push(op);
        }
    }

    /// Whether an op is waiting and has never been promoted. Allowing that once keeps two ops from
    /// taking turns for ever.
    pub fn can_promote(&self, op: Op) -> bool {
        self.is_waiting.get(op) && !self.was_promoted.get(op)
    }

    /// Puts a waiting op on top.
    pub fn promote(&mut self, op: Op) {
        self.was_promoted.set(op, true);
        self.stack.push(op);
    }

    pub fn is_empty(&self) -> bool {
        self.stack.is_empty()
    }

    pub fn pop(&mut self) -> Option<Op> {
        // A promoted op leaves its old entry behind.
        std::iter::from_fn(|| self.stack.pop()).find(|&op| self.is_waiting.set(op, false))
    }
}
