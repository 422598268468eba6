//! The rules and the constant arithmetic that several dialects have in common. They never use
//! [`meaning`](crate::meaning), which judges them.

pub(crate) mod integer;

use foldcheck_ir::{Fold, FoldRule, Op, OpView, Operand, Pattern, Rewriter, Value};
use foldcheck_numbers::Bits;

/// `x op 0` is `x`.
pub(crate) const ZERO_IS_NEUTRAL: FoldRule = FoldRule::new("zero-is-neutral", |op| {
    op.rhs().is_zero().then(|| Fold::to(op.lhs()))
});
/// `x op 1` is `x`.
pub(crate) const ONE_IS_NEUTRAL: FoldRule = FoldRule::new("one-is-neutral", |op| {
    op.rhs().is_one().then(|| Fold::to(op.lhs()))
});
/// `x op -1` is `x`.
pub(crate) const ONES_ARE_NEUTRAL: FoldRule = FoldRule::new("ones-are-neutral", |op| {
    op.rhs().is_ones().then(|| Fold::to(op.lhs()))
});
/// `x op 0` is 0.
pub(crate) const ZERO_ABSORBS: FoldRule = FoldRule::new("zero-absorbs", |op| {
    op.rhs().is_zero().then(|| op.to_int(0))?
});
/// `x op -1` is -1.
pub(crate) const ONES_ABSORB: FoldRule = FoldRule::new("ones-absorb", |op| {
    op.rhs().is_ones().then(|| op.to_int(-1))?
});
/// `0 op x` is 0, or else poison or UB.
pub(crate) const OF_ZERO: FoldRule =
    FoldRule::new("of-zero", |op| op.lhs().is_zero().then(|| op.to_int(0))?);
/// `x op x` is 0, or else UB.
pub(crate) const SELF_IS_ZERO: FoldRule = FoldRule::new("self-is-zero", |op| {
    (op.lhs() == op.rhs()).then(|| op.to_int(0))?
});
/// For an op that any poison operand poisons.
pub(crate) const POISON_OPERAND: FoldRule = FoldRule::new("poison-operand", |op| {
    op.operands()
        .any(Operand::is_poison)
        .then(|| op.to_poison())
});

/// The rule that computes an op on constants.
pub(crate) const fn on_constants(apply: fn(OpView<'_>) -> Option<Fold>) -> FoldRule {
    FoldRule::new("constants", apply)
}

/// The pattern that makes one op with a constant out of two.
pub(crate) const fn merge_constants(apply: fn(&mut Rewriter<'_>, Op) -> Option<()>) -> Pattern {
    Pattern::new("merge-constants", apply)
}

/// Folds an op of two constants that always has a result.
pub(crate) fn total(op: OpView<'_>, compute: fn(&Bits, &Bits) -> Bits) -> Option<Fold> {
    op.to_computed(|[lhs, rhs]| Some(compute(lhs, rhs)))
}

/// Folds an op of two constants that may have no result.
pub(crate) fn partial(op: OpView<'_>, compute: fn(&Bits, &Bits) -> Option<Bits>) -> Option<Fold> {
    op.to_computed(|[lhs, rhs]| compute(lhs, rhs))
}

/// The op that gives `operand`, if it is of the same kind as `op`.
pub(crate) fn twin<'a>(op: OpView<'a>, operand: Operand<'a>) -> Option<OpView<'a>> {
    let module = op.module();
    operand
        .producer()
        .filter(|inner| module.kind(inner.op()) == module.kind(op.op()))
}

/// If `known` is one operand of a binary op, the other.
pub(crate) fn other_operand<'a>(op: OpView<'a>, known: Operand<'a>) -> Option<Operand<'a>> {
    if op.rhs() == known {
        Some(op.lhs())
    } else {
        (op.lhs() == known).then(|| op.rhs())
    }
}

/// Lets a cast read the operand of the cast before it.
pub(crate) fn bypass(inner: OpView<'_>) -> Fold {
    Fold::in_place().set_operand(0, inner.operand(0))
}

/// The operand of `inner` that a merged op would read, unless it is defined no earlier than `inner`.
/// A graph region or an unreachable block may hold a cycle, around which merging would never end.
pub(crate) fn earlier_operand(inner: OpView<'_>, operand: Operand<'_>) -> Option<Value> {
    let (module, user) = (inner.module(), inner.op());
    let is_earlier = |producer| {
        module.parent_block(producer) != module.parent_block(user)
            || module.is_before_in_block(producer, user)
    };
    module
        .defining_op(operand.value())
        .is_none_or(is_earlier)
        .then(|| operand.value())
}

/// Rewrites `(x op a) op b` to `x op (a op b)`, for an associative op with no flags, if that saves one.
pub(crate) fn associate(
    rewriter: &mut Rewriter<'_>,
    op: Op,
    combine: fn(&Bits, &Bits) -> Bits,
) -> Option<()> {
    let outer = rewriter.view(op);
    let second = outer.rhs().splat()?;
    let inner = twin(outer, outer.lhs()).filter(|_| outer.lhs().has_one_use())?;
    let value = earlier_operand(inner, inner.lhs())?;
    let merged = combine(inner.rhs().splat()?, second);
    let (def, ty) = (rewriter.def(op)?, outer.ty());
    let merged = rewriter.splat(ty, merged)?;
    rewriter.new_op(def, &[value, merged]).replacing(op)
}
