//! An op with two results, one of which can fold while the other stays.

use foldcheck_ir::Trait::{Commutative, Pure};
use foldcheck_ir::TypeConstraint::IntegerLike;
use foldcheck_ir::{Fold, FoldRule, OpDef, OpView, Replacement, Slot, ValueDef};
use foldcheck_semantics::{Flow, Lane, Meaning, Step, Unsupported};

/// `%sum, %carry = standalone.half_add %a, %b : i8`: a half adder for each bit.
pub const HALF_ADD: OpDef = OpDef::binary("standalone.half_add", IntegerLike)
    .result(ValueDef::single("carry", IntegerLike).same_as(Slot::Operand(0)))
    .traits(&[Pure, Commutative])
    .folds(&[
        FoldRule::new("half-add-zero", add_zero),
        FoldRule::new("half-add-ones", add_ones),
        #[cfg(feature = "planted-bug")]
        FoldRule::new("half-add-one", add_one),
    ]);

pub(crate) const OPS: &[(&OpDef, Meaning)] = &[(&HALF_ADD, Meaning::new(half_add))];

fn half_add(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    step.elementwise(|step, [lhs, rhs]| [step.xor(lhs, rhs), step.and(lhs, rhs)].map(Lane::defined))
}

fn add_zero(op: OpView<'_>) -> Option<Fold> {
    op.rhs().is_zero().then(|| Fold::pair(op.lhs(), op.rhs()))
}

/// The sum is `!lhs`, which is no value yet, and a fold cannot make ops. So the op stays for it.
fn add_ones(op: OpView<'_>) -> Option<Fold> {
    op.rhs()
        .is_ones()
        .then(|| Fold::pair(Replacement::Keep, op.lhs()))
}

/// Wrong: 1 has every bit set only in `i1`.
#[cfg(feature = "planted-bug")]
fn add_one(op: OpView<'_>) -> Option<Fold> {
    op.rhs()
        .is_one()
        .then(|| Fold::pair(Replacement::Keep, op.lhs()))
}
