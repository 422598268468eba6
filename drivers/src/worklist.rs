//! Ops that wait to be visited.

use foldcheck_ir::Op;

use crate::side_table::SideTable;

/// A stack that holds no op twice.
#[derive(Default)]
pub(crate) struct Worklist {
    stack: Vec<Op>,
    is_waiting: SideTable<Op, bool>,
}

impl Worklist {
    /// Adds an op, unless it is waiting already.
    pub fn push(&mut self, op: Op) {
        if !self.is_waiting.set(op, true) {
            self.stack.push(op);
        }
    }

    pub fn pop(&mut self) -> Option<Op> {
        let op = self.stack.pop()?;
        self.is_waiting.set(op, false);
        Some(op)
    }
}
