//! Rewrites that may create ops.

use crate::{Change, Op, Rewriter, StepKind, Stopped};

/// A named rewrite of one kind of op.
///
/// It starts with the insertion point just before the op, and gives `None` to decline. Ops that it
/// created before declining are removed for it, but it must not have changed anything else.
#[derive(Clone, Copy, Debug)]
pub struct Pattern {
    /// Distinct among the rules of one op. Several ops may share a pattern.
    pub name: &'static str,
    /// Higher benefits are tried first, and equal ones in the order given.
    pub benefit: u16,
    pub apply: fn(&mut Rewriter<'_>, Op) -> Option<()>,
}

impl Pattern {
    /// A pattern with a benefit of 1.
    pub const fn new(name: &'static str, apply: fn(&mut Rewriter<'_>, Op) -> Option<()>) -> Self {
        Self {
            name,
            benefit: 1,
            apply,
        }
    }

    /// Sets the benefit.
    pub const fn benefit(self, benefit: u16) -> Self {
        Self { benefit, ..self }
    }
}

impl Rewriter<'_> {
    /// Runs the body of the pattern called `rule` on `op` as one step, and says whether it applied.
    /// While a checkpoint is held, whatever it did before declining is undone.
    #[inline]
    pub fn attempt(
        &mut self,
        rule: &'static str,
        op: Op,
        body: impl FnOnce(&mut Self) -> Option<()>,
    ) -> Result<bool, Stopped> {
        let (first_change, first_new_op) = (self.changes.len(), self.op_capacity());
        let checkpoint = self.journal.is_some().then(|| self.checkpoint());
        self.start_at(op);
        if self.within_step(body).is_some() {
            self.finish_step(StepKind::Pattern, rule, op)?;
            return Ok(true);
        }
        if let Some(checkpoint) = checkpoint {
            self.roll_back(checkpoint);
        } else if self.changes.len() > first_change && !self.discard(first_change, first_new_op) {
            self.finish_step(StepKind::Declined, rule, op)?;
        }
        Ok(false)
    }

    /// If the latest changes touched only new ops, erases those and forgets the changes.
    fn discard(&mut self, first_change: usize, first_new_op: usize) -> bool {
        let is_harmless = |change: &Change| match *change {
            Change::Created(op) | Change::Modified(op) | Change::Moved(op) | Change::Erased(op) => {
                op.index() >= first_new_op
            }
            Change::Released(_) => true,
            Change::Block(_) => false,
        };
        if !self.changes[first_change..].iter().all(is_harmless) {
            return false;
        }
        for op in self.ops_since(first_new_op) {
            self.module.erase_op_alone(op);
        }
        self.changes.truncate(first_change);
        true
    }
}
