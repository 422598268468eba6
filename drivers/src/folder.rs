//! Folding one op at a time, with shared constants and no patterns.

use foldcheck_ir::{Constant, Folded, Op, Rewriter, StepKind, Stopped};

use crate::builder::fold_repeatedly;
use crate::constants::ConstantPool;
use crate::limits::MAX_SWEEPS;
use crate::plan::{Plan, Wanted, redirect};
use crate::scope::{Nesting, ops_of_scope, scopes};

/// What became of an op.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FoldStatus {
    /// No use was redirected, and the op did not settle in a new form.
    Failed,
    /// The op stays, but it changed or some of its results lost their uses.
    Updated,
    Erased,
}

/// Folds ops, keeping one op for each constant at the top of its function.
pub struct OperationFolder {
    constants: ConstantPool,
}

impl OperationFolder {
    /// A folder for the ops inside `root`.
    pub fn new(root: Op) -> Self {
        Self {
            constants: ConstantPool::new(root),
        }
    }

    /// Folds an op as far as it goes. A constant is merged with its twin, or lifted to the top.
    pub fn try_fold(&mut self, rewriter: &mut Rewriter, op: Op) -> Result<FoldStatus, Stopped> {
        let mut progress = false;
        if let Some(constant) = Constant::of(rewriter, op) {
            self.constants.adopt(rewriter, op, constant)?;
        } else if let Some(folded) = fold_repeatedly(rewriter, op)? {
            let wanted = if folded.is_full() {
                Wanted::All
            } else {
                Wanted::Used
            };
            progress = replace_results(rewriter, Some(&mut self.constants), op, &folded, wanted)?;
            progress |= folded.in_place;
        }
        Ok(match progress {
            _ if rewriter.is_erased(op) => FoldStatus::Erased,
            true => FoldStatus::Updated,
            false => FoldStatus::Failed,
        })
    }
}

/// Carries out a fold's replacements with constants from `pool`, or else new ones before the op.
/// Says whether the op was erased or a use redirected.
pub(crate) fn replace_results(
    rewriter: &mut Rewriter,
    mut pool: Option<&mut ConstantPool>,
    op: Op,
    folded: &Folded,
    wanted: Wanted,
) -> Result<bool, Stopped> {
    let Some(plan) = Plan::new(rewriter, op, folded, wanted) else {
        return Ok(false);
    };
    rewriter.start_at(op);
    let values = plan.materialize(|constant| match &mut pool {
        Some(pool) => pool.value(rewriter, constant, op),
        None => rewriter.create_constant(constant),
    });
    redirect(rewriter, op, folded.rule, &values, folded.is_full())
}

/// Folds every op inside `root` until none folds, then erases the constants that are unused.
pub fn fold_all(rewriter: &mut Rewriter, root: Op) -> Result<(), Stopped> {
    for scope in scopes(rewriter, root) {
        let mut folder = OperationFolder::new(scope);
        for _ in 0..MAX_SWEEPS {
            let mut changed = false;
            for op in ops_of_scope(rewriter, scope, Nesting::InnerFirst) {
                changed |= folder.try_fold(rewriter, op)? != FoldStatus::Failed;
            }
            if !changed {
                break;
            }
        }
        for op in ops_of_scope(rewriter, scope, Nesting::InnerFirst) {
            if !rewriter.has_used_results(op) && Constant::of(rewriter, op).is_some() {
                erase_if_dead(rewriter, op)?;
            }
        }
    }
    Ok(())
}

/// Erases an op that is unused and has no effect, as a step of its own. Says whether it did.
pub(crate) fn erase_if_dead(rewriter: &mut Rewriter, op: Op) -> Result<bool, Stopped> {
    if !rewriter.is_trivially_dead(op) {
        return Ok(false);
    }
    rewriter.erase(op);
    rewriter.finish_step(StepKind::Driver, "erase-dead-op", op)?;
    Ok(true)
}
