//! Rewrites that may create ops.

use crate::{Op, Rewriter, StepKind, Stopped};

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
    pub fn attempt(
        &mut self,
        rule: &'static str,
        op: Op,
        body: impl FnOnce(&mut Self) -> Option<()>,
    ) -> Result<bool, Stopped> {
        let start = self.changes.len();
        self.start_at(op);
        let was_inside = std::mem::replace(&mut self.is_inside_step, true);
        let applied = body(self).is_some();
        self.is_inside_step = was_inside;
        if applied {
            self.finish_step(StepKind::Pattern, rule, op)?;
        } else if self.changes.len() > start && !self.discard_created(start) {
            self.finish_step(StepKind::Declined, rule, op)?;
        }
        Ok(applied)
    }
}
