//! Folding ops as they are made.

use foldcheck_ir::{Folded, InsertPoint, Op, OpDef, OpState, Rewriter, Stopped, Value};

use crate::Values;
use crate::limits::MAX_IN_PLACE_FOLDS;
use crate::plan::{Plan, Wanted};

/// What [`Builder::try_fold`] does with a fold that keeps some results.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum FoldApplyMode {
    /// Ignores its replacements, so it counts as in place if it changed the op, else as failed.
    #[default]
    AllOrNothing,
    /// Materialises every replaced result.
    Partial,
    /// Materialises only the replaced results that are used, also in a full fold.
    PartialLiveOnly,
}

/// A fold that [`Builder::try_fold`] found.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct TriedFold {
    /// The rule that decided last.
    pub rule: &'static str,
    /// Empty if the op only changed in place. Otherwise a value for each result, which is that
    /// result itself where it was kept or skipped.
    pub values: Values,
    /// Whether the op may be erased once its uses are redirected to `values`.
    pub is_full: bool,
    /// Whether the op was changed.
    pub in_place: bool,
}

/// Folds an op until it no longer just changes in place. Gives `None` if it never folded, or was
/// still changing at the limit.
pub(crate) fn fold_repeatedly(rewriter: &mut Rewriter, op: Op) -> Result<Option<Folded>, Stopped> {
    let mut latest = None;
    for _ in 0..MAX_IN_PLACE_FOLDS {
        let Some(mut folded) = rewriter.fold(op)? else {
            return Ok(latest);
        };
        folded.in_place |= latest.is_some();
        if !folded.replacements.is_empty() {
            return Ok(Some(folded));
        }
        latest = Some(folded);
    }
    Ok(None)
}

/// Folding for those who build IR. What it changes belongs to the caller's step.
pub trait Builder {
    /// Folds an op, and makes the constants for its results just before it. It never erases the op
    /// or redirects a use.
    ///
    /// Gives `None` if no fold applies, if a constant cannot be materialised, or if the op does
    /// not stop changing in place. Changes in place stay even then.
    fn try_fold(&mut self, op: Op, mode: FoldApplyMode) -> Option<TriedFold>;

    /// Makes an op and folds it, giving a value for each result. The op stays unless the fold
    /// was full.
    fn create_or_fold(&mut self, state: OpState) -> Values;

    /// [`create_or_fold`](Self::create_or_fold) for an op with no attributes, whose result types
    /// are inferred.
    fn build_or_fold(&mut self, def: &OpDef, operands: &[Value]) -> Values;
}

impl Builder for Rewriter<'_> {
    fn try_fold(&mut self, op: Op, mode: FoldApplyMode) -> Option<TriedFold> {
        let folded = self
            .within_step(|rewriter| fold_repeatedly(rewriter, op))
            .ok()??;
        let mut tried = TriedFold {
            rule: folded.rule,
            values: Values::new(),
            is_full: folded.is_full(),
            in_place: folded.in_place,
        };
        if folded.replacements.is_empty() || (mode == FoldApplyMode::AllOrNothing && !tried.is_full)
        {
            return tried.in_place.then_some(tried);
        }
        let wanted = match mode {
            FoldApplyMode::PartialLiveOnly => Wanted::Used,
            FoldApplyMode::AllOrNothing | FoldApplyMode::Partial => Wanted::All,
        };
        let plan = Plan::new(self, op, &folded, wanted)?;
        tried.values = self.at(InsertPoint::Before(op), |rewriter| {
            plan.materialize(|constant| rewriter.create_constant(constant))
        });
        Some(tried)
    }

    fn create_or_fold(&mut self, state: OpState) -> Values {
        let op = self.create(state);
        match self.try_fold(op, FoldApplyMode::Partial) {
            Some(tried) if !tried.values.is_empty() => {
                if tried.is_full {
                    self.erase(op);
                }
                tried.values
            }
            _ => self.results(op).collect(),
        }
    }

    fn build_or_fold(&mut self, def: &OpDef, operands: &[Value]) -> Values {
        let state = self.new_op(def, operands).state();
        self.create_or_fold(state)
    }
}
