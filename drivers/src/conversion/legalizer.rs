//! The search for a chain of folds and patterns that makes an op legal.

use foldcheck_ir::{Module, Op, OpKind, Rewriter, StepKind};
use rustc_hash::FxHashMap;

use super::rewriter::Remapping;
use super::{
    Conversion, ConversionError, ConversionPattern, ConversionReport, ConversionRewriter, Legality,
    Mode,
};
use crate::folder::erase_if_dead;
use crate::limits::MAX_CONVERSION_DEPTH;
use crate::plan::redirect;
use crate::{Builder, FoldApplyMode};

/// Whether the op ended up legal.
type Legalized = Result<bool, ConversionError>;

pub(super) fn convert(
    conversion: &Conversion,
    rewriter: &mut Rewriter,
    root: Op,
    mode: Mode,
) -> Result<ConversionReport, ConversionError> {
    let mut legalizer = Legalizer {
        conversion,
        legalities: FxHashMap::default(),
        remapping: Remapping::default(),
        active: Vec::new(),
        depth: 0,
    };
    let mut report = ConversionReport::default();
    for op in rewriter.walk(root).skip(1).collect::<Vec<_>>() {
        if legalizer.legalize(rewriter, op)? {
            report.legalized.push(op);
        } else {
            report.remaining.push(op);
        }
    }
    legalizer.erase_unused_materializations(rewriter)?;
    // A later rewrite may have removed an op that was in the way, or made a legal one illegal.
    let is_in_the_way = |&op: &Op| match mode {
        Mode::Analysis => false,
        Mode::Partial => legalizer.is_legal(rewriter, op) == Some(false),
        Mode::Full => legalizer.is_legal(rewriter, op) != Some(true),
    };
    match rewriter.walk(root).skip(1).find(is_in_the_way) {
        Some(op) => Err(ConversionError::Illegal(op)),
        None => Ok(report),
    }
}

struct Legalizer<'c, 'a> {
    conversion: &'c Conversion<'a>,
    /// The target's word on each kind of op met so far, which it looks up by name.
    legalities: FxHashMap<OpKind, Option<&'c Legality<'a>>>,
    remapping: Remapping,
    /// The patterns whose ops are being legalised.
    active: Vec<usize>,
    depth: usize,
}

impl Legalizer<'_, '_> {
    /// `None` if the target does not say.
    fn is_legal(&mut self, module: &Module, op: Op) -> Option<bool> {
        let target = &self.conversion.target;
        if self.remapping.is_materialization.get(op) || target.is_inside_legal_op(module, op) {
            return Some(true);
        }
        let legality = self.legalities.entry(module.kind(op));
        let legality = legality.or_insert_with(|| target.legality(module.op_name(op)));
        legality.map(|legality| legality.holds(module, op))
    }

    fn legalize(&mut self, rewriter: &mut Rewriter, op: Op) -> Legalized {
        if rewriter.is_erased(op) || self.is_legal(rewriter, op) == Some(true) {
            return Ok(true);
        }
        if self.depth == MAX_CONVERSION_DEPTH {
            return Ok(false);
        }
        self.depth += 1;
        let mut is_done =
            self.undoing_failure(rewriter, |this, rewriter| this.fold(rewriter, op))?;
        for (index, pattern) in self.conversion.patterns.iter().enumerate() {
            if !is_done
                && rewriter.is(op, pattern.root)
                && (pattern.has_bounded_recursion || !self.active.contains(&index))
            {
                self.active.push(index);
                is_done = self.undoing_failure(rewriter, |this, rewriter| {
                    this.apply(rewriter, pattern, op)
                })?;
                self.active.pop();
            }
        }
        self.depth -= 1;
        Ok(is_done)
    }

    fn undoing_failure(
        &mut self,
        rewriter: &mut Rewriter,
        work: impl FnOnce(&mut Self, &mut Rewriter) -> Legalized,
    ) -> Legalized {
        let checkpoint = self.conversion.rollback.then(|| rewriter.checkpoint());
        let remapped = self.remapping.len();
        let succeeded = work(self, rewriter)?;
        if !succeeded {
            self.remapping.truncate(remapped);
        }
        match checkpoint {
            Some(checkpoint) if succeeded => rewriter.commit(checkpoint),
            Some(checkpoint) => rewriter.roll_back(checkpoint),
            None => {}
        }
        Ok(succeeded)
    }

    fn fold(&mut self, rewriter: &mut Rewriter, op: Op) -> Legalized {
        // Rollback takes an op as replaced or not, so it has no use for a partial fold.
        let mode = match self.conversion.rollback {
            true => FoldApplyMode::AllOrNothing,
            false => FoldApplyMode::PartialLiveOnly,
        };
        let (first_new, before) = (rewriter.op_capacity(), rewriter.snapshot(op));
        rewriter.start_at(op);
        let Some(tried) = rewriter.try_fold(op, mode) else {
            if self.conversion.rollback || rewriter.snapshot(op) == before {
                return Ok(false);
            }
            // With no way back, changes in place stand although the fold failed.
            rewriter.finish_step(StepKind::Fold, "unfinished-fold", op)?;
            return Ok(self.is_legal(rewriter, op) == Some(true));
        };
        if !redirect(rewriter, op, tried.rule, &tried.values, tried.is_full)? {
            if !tried.in_place {
                return Ok(false);
            }
            rewriter.finish_step(StepKind::Fold, tried.rule, op)?;
        }
        Ok(self.legalize_new_ops(rewriter, tried.rule, first_new)?
            && self.legalize(rewriter, op)?)
    }

    fn apply(&mut self, rewriter: &mut Rewriter, pattern: &ConversionPattern, op: Op) -> Legalized {
        let first_new = rewriter.op_capacity();
        let body = |rewriter: &mut Rewriter| {
            let mut rewriter = ConversionRewriter {
                rewriter,
                types: self.conversion.types,
                remapping: &mut self.remapping,
            };
            (pattern.apply)(&mut rewriter, op)
        };
        Ok(rewriter.attempt(pattern.name, op, body)?
            && self.legalize_new_ops(rewriter, pattern.name, first_new)?
            && self.legalize_all(rewriter, pattern.name, [op])?)
    }

    fn legalize_new_ops(
        &mut self,
        rewriter: &mut Rewriter,
        rule: &'static str,
        first_new: usize,
    ) -> Legalized {
        let new_ops = rewriter.ops_since(first_new);
        self.legalize_all(rewriter, rule, new_ops)
    }

    fn legalize_all(
        &mut self,
        rewriter: &mut Rewriter,
        rule: &'static str,
        ops: impl IntoIterator<Item = Op>,
    ) -> Legalized {
        for op in ops {
            match self.legalize(rewriter, op)? {
                true => {}
                false if self.conversion.rollback => return Ok(false),
                false => return Err(ConversionError::IllegalResult { rule, op }),
            }
        }
        Ok(true)
    }

    fn erase_unused_materializations(
        &mut self,
        rewriter: &mut Rewriter,
    ) -> Result<(), ConversionError> {
        while let Some(op) = self.remapping.materializations.pop() {
            let operands = crate::Values::from_slice(rewriter.operands(op));
            if !rewriter.is_erased(op) && erase_if_dead(rewriter, op)? {
                let producers = operands
                    .iter()
                    .filter_map(|&value| rewriter.defining_op(value));
                let is_materialization = &self.remapping.is_materialization;
                self.remapping
                    .materializations
                    .extend(producers.filter(|&op| is_materialization.get(op)));
            }
        }
        Ok(())
    }
}
