//! The order in which the folds of one op are tried.

use smallvec::SmallVec;

use crate::{
    Attribute, Fold, FoldRule, Module, Op, OpView, Replacement, Replacements, Rewriter, StepKind,
    Stopped, Trait,
};

/// Where rules come from. Entries from different stages are never merged.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Own,
    Traits,
    Dialect,
}

const STAGES: [Stage; 3] = [Stage::Own, Stage::Traits, Stage::Dialect];

/// The outcome of folding an op once. Changes in place are made; replacements are not yet.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Folded {
    /// The rule that decided last.
    pub rule: &'static str,
    /// Empty, or one entry for each result, not all of them [`Replacement::Keep`].
    pub replacements: Replacements,
    /// Whether the op was changed.
    pub in_place: bool,
}

impl Folded {
    /// Whether every result is replaced, and there is at least one. Only then may the op go.
    pub fn is_full(&self) -> bool {
        !self.replacements.is_empty() && !self.replacements.contains(&Replacement::Keep)
    }
}

impl<'a> OpView<'a> {
    fn first_fold(self, stage: Stage) -> Option<(&'static str, Fold)> {
        let (module, op) = (self.module(), self.op());
        let apply =
            |rule: &FoldRule| Some((rule.name, (rule.apply)(self)?.normalised(module, op)?));
        match stage {
            Stage::Own => module.def(op)?.folds.iter().find_map(apply),
            Stage::Traits => module.def(op)?.trait_folds().find_map(apply),
            Stage::Dialect => {
                let dialect = module.context().registry().dialect_of(module.kind(op))?;
                dialect.folds.iter().find_map(apply)
            }
        }
    }
}

impl Module {
    /// What the results of `op` would be if its operands were `constants`, which has an entry for
    /// each. The list is empty if no fold replaces a result. Nothing changes.
    pub fn fold_speculatively(&self, op: Op, constants: &[Option<Attribute>]) -> Replacements {
        let view = self.view(op).assuming(constants);
        STAGES
            .into_iter()
            .filter_map(|stage| Some(view.first_fold(stage)?.1.replacements))
            .find(|replacements| !replacements.is_empty())
            .unwrap_or_default()
    }

    /// For each operand of `op`, the constant that it is.
    pub(crate) fn constant_operands(&self, op: Op) -> SmallVec<[Option<Attribute>; 4]> {
        let operands = self.operands(op).iter();
        operands.map(|&value| self.constant_value(value)).collect()
    }
}

impl Rewriter<'_> {
    /// Folds an op once: by the first of its own rules that applies; then, unless that replaced a
    /// result, by the first of its traits'; and by its dialect's only if neither did anything.
    ///
    /// Gives `None` if nothing applied, which is always so for a constant.
    pub fn fold(&mut self, op: Op) -> Result<Option<Folded>, Stopped> {
        if self
            .def(op)
            .is_none_or(|def| def.has_trait(Trait::ConstantLike))
        {
            return Ok(None);
        }
        let mut constants = self.constant_operands(op);
        let mut outcome: Option<Folded> = None;
        for stage in STAGES {
            if stage == Stage::Dialect && outcome.is_some() {
                break;
            }
            let Some((rule, fold)) = self.view(op).assuming(&constants).first_fold(stage) else {
                continue;
            };
            let folded = outcome.get_or_insert_default();
            folded.rule = rule;
            if fold.is_in_place() {
                folded.in_place = true;
                fold.edit(self, op);
                self.finish_step(StepKind::Fold, rule, op)?;
                constants = self.constant_operands(op);
            }
            if !fold.replacements.is_empty() {
                folded.replacements = fold.replacements;
                break;
            }
        }
        Ok(outcome)
    }
}
