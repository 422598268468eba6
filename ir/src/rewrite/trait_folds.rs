//! The folds that follow from an op's traits.

use crate::{Fold, FoldRule, OpDef, OpView, Trait};

const TRAIT_FOLDS: [(Trait, FoldRule); 4] = [
    (Trait::Commutative, FoldRule::new("commutative", commute)),
    (Trait::Cast, FoldRule::new("same-type-cast", skip_cast)),
    (Trait::Idempotent, FoldRule::new("idempotent", apply_once)),
    (Trait::Involution, FoldRule::new("involution", cancel)),
];

impl OpDef {
    /// The folds that its traits bring, in the order in which they are tried.
    pub fn trait_folds(&self) -> impl Iterator<Item = &'static FoldRule> {
        TRAIT_FOLDS
            .iter()
            .filter(|(member, _)| self.has_trait(*member))
            .map(|(_, rule)| rule)
    }
}

/// Moves constants to the right, so that other rules need look only there.
fn commute(op: OpView<'_>) -> Option<Fold> {
    if op.operands().is_sorted_by_key(|each| each.is_constant()) {
        return None;
    }
    let variables = op.operands().filter(|each| !each.is_constant());
    let constants = op.operands().filter(|each| each.is_constant());
    Some(Fold::in_place().set_operands(variables.chain(constants)))
}

fn skip_cast(op: OpView<'_>) -> Option<Fold> {
    let module = op.module();
    let result_types = module.results(op.op()).map(|each| module.value_type(each));
    (op.operands().map(|each| each.ty()).eq(result_types)).then(|| Fold::results(op.operands()))
}

fn apply_once(op: OpView<'_>) -> Option<Fold> {
    let is_repeated = match op.operands().len() {
        1 => inner_twin(op).is_some(),
        2 => op.lhs() == op.rhs(),
        _ => false,
    };
    is_repeated.then(|| Fold::to(op.operand(0)))
}

fn cancel(op: OpView<'_>) -> Option<Fold> {
    Some(Fold::to(inner_twin(op)?.operand(0)))
}

/// The op that makes the first operand, if it computes the same function as `op`.
fn inner_twin(op: OpView<'_>) -> Option<OpView<'_>> {
    let module = op.module();
    op.operand(0).producer().filter(|inner| {
        module.kind(inner.op()) == module.kind(op.op())
            && module.attr_dictionary(inner.op()) == module.attr_dictionary(op.op())
            && inner.operand(0).ty() == op.ty()
            && inner.ty() == op.ty()
    })
}
