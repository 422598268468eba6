//! And, or and exclusive or.

use foldcheck_ir::Trait::{Commutative, Idempotent, Pure};
use foldcheck_ir::{Fold, FoldRule, Op, OpDef, OpView, Operand, Pattern, Rewriter, TypeConstraint};
use foldcheck_numbers::Bits;
use foldcheck_semantics::Meaning;
use foldcheck_semantics::term::Terms;

use super::compare::predicate;
use super::integer_casts::extended_alike;
use super::{CMPI, CMPI_PREDICATE};
use crate::folding::{
    ONES_ABSORB, ONES_ARE_NEUTRAL, SELF_IS_ZERO, ZERO_ABSORBS, ZERO_IS_NEUTRAL, associate,
    merge_constants, on_constants, other_operand, total, twin,
};
use crate::{Ops, meaning};

/// `a op (a op b)` is `a op b`.
const REPEATED_OPERAND: FoldRule = FoldRule::new("repeated-operand", |op| {
    nested(op).map(|(inner, _)| Fold::to(inner))
});
const BEFORE_EXTENSION: Pattern = Pattern::new("before-extension", before_extension);
const WITH_COMPLEMENT: &str = "with-complement";

const fn bitwise(name: &'static str) -> OpDef {
    OpDef::binary(name, TypeConstraint::IntegerLike).traits(&[Pure, Commutative])
}

/// `arith.andi`.
pub const ANDI: OpDef = bitwise("arith.andi")
    .traits(&[Idempotent])
    .folds(&[
        ZERO_ABSORBS,
        ONES_ARE_NEUTRAL,
        on_constants(|op| total(op, Bits::and)),
        FoldRule::new(WITH_COMPLEMENT, |op| with_complement(op, 0)),
        REPEATED_OPERAND,
    ])
    .patterns(&[
        merge_constants(|at, op| associate(at, op, Bits::and)),
        BEFORE_EXTENSION,
    ]);
/// `arith.ori`.
pub const ORI: OpDef = bitwise("arith.ori")
    .traits(&[Idempotent])
    .folds(&[
        ZERO_IS_NEUTRAL,
        ONES_ABSORB,
        on_constants(|op| total(op, Bits::or)),
        FoldRule::new(WITH_COMPLEMENT, |op| with_complement(op, -1)),
        REPEATED_OPERAND,
    ])
    .patterns(&[
        merge_constants(|at, op| associate(at, op, Bits::or)),
        BEFORE_EXTENSION,
    ]);
/// `arith.xori`.
pub const XORI: OpDef = bitwise("arith.xori")
    .folds(&[
        ZERO_IS_NEUTRAL,
        SELF_IS_ZERO,
        on_constants(|op| total(op, Bits::xor)),
        FoldRule::new("cancel-operand", |op| {
            nested(op).map(|(_, rest)| Fold::to(rest))
        }),
    ])
    .patterns(&[
        merge_constants(|at, op| associate(at, op, Bits::xor)),
        BEFORE_EXTENSION,
        Pattern::new("invert-comparison", invert_comparison),
    ]);

pub(super) const OPS: Ops = &[
    (
        &ANDI,
        Meaning::new(|step| meaning::binary(step, Terms::and)),
    ),
    (&ORI, Meaning::new(|step| meaning::binary(step, Terms::or))),
    (
        &XORI,
        Meaning::new(|step| meaning::binary(step, Terms::xor)),
    ),
];

/// If `value` is `x ^ -1`, then `x`.
pub(crate) fn complemented(value: Operand<'_>) -> Option<Operand<'_>> {
    value
        .defined_by(&XORI)
        .filter(|xor| xor.rhs().is_ones())
        .map(OpView::lhs)
}

/// `x op ~x` is `result`.
fn with_complement(op: OpView<'_>, result: i64) -> Option<Fold> {
    let is_complement =
        complemented(op.lhs()) == Some(op.rhs()) || complemented(op.rhs()) == Some(op.lhs());
    is_complement.then(|| op.to_int(result))?
}

/// For `a op (a op b)` in any order: the inner result, and `b`.
fn nested(op: OpView<'_>) -> Option<(Operand<'_>, Operand<'_>)> {
    [(op.lhs(), op.rhs()), (op.rhs(), op.lhs())]
        .into_iter()
        .find_map(|(inner, repeated)| Some((inner, other_operand(twin(op, inner)?, repeated)?)))
}

/// `ext(a) op ext(b)` is `ext(a op b)`.
fn before_extension(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (extension, sources) = extended_alike(rewriter.view(op))?;
    let narrow = rewriter.build(rewriter.def(op)?, &sources);
    rewriter.new_op(extension, &[narrow]).replacing(op)
}

/// The complement of a comparison is the opposite comparison.
fn invert_comparison(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let comparison =
        complemented(rewriter.view_value(rewriter.result(op, 0)))?.defined_by(&CMPI)?;
    let operands = [comparison.lhs().value(), comparison.rhs().value()];
    let opposite = predicate(comparison).inverted();
    rewriter
        .new_op(&CMPI, &operands)
        .enumerated(&CMPI_PREDICATE, opposite.number())
        .replacing(op)
}
