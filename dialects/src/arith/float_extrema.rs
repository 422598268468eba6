//! The minimum and maximum of floats.

use std::cmp::Ordering;

use foldcheck_ir::Trait::{Commutative, Idempotent, Pure};
use foldcheck_ir::{Fold, FoldRule, OpDef, OpView, Release, TypeConstraint};
use foldcheck_semantics::{Flow, Meaning, Step, Unsupported};

use super::FAST_MATH;
use crate::Ops;
use crate::folding::on_constants;
use crate::meaning::Extremum::{self, Maximum, Minimum};
use crate::meaning::{FloatOp, NanRule};

const INFINITY_LOSES: &str = "infinity-loses";
const NAN_LOSES: FoldRule = FoldRule::new("nan-loses", |op| {
    op.float_format()?
        .is_nan(op.rhs().splat()?)
        .then(|| Fold::to(op.lhs()))
});

const fn extremum(name: &'static str) -> OpDef {
    OpDef::binary(name, TypeConstraint::FloatLike)
        .property(FAST_MATH)
        .traits(&[Pure, Commutative, Idempotent])
}

/// `arith.maximumf`: NaN if either operand is; -0 is below +0.
pub const MAXIMUMF: OpDef = extremum("arith.maximumf").folds(&[
    FoldRule::new(INFINITY_LOSES, |op| skip_infinity(op, true)),
    on_constants(|op| fold_constants(op, Ordering::Greater, true)),
]);
/// `arith.minimumf`: NaN if either operand is; -0 is below +0.
pub const MINIMUMF: OpDef = extremum("arith.minimumf").folds(&[
    FoldRule::new(INFINITY_LOSES, |op| skip_infinity(op, false)),
    on_constants(|op| fold_constants(op, Ordering::Less, true)),
]);
/// `arith.maxnumf`: ignores a quiet NaN; either zero may win.
pub const MAXNUMF: OpDef = extremum("arith.maxnumf").folds(&[
    NAN_LOSES,
    on_constants(|op| fold_constants(op, Ordering::Greater, false)),
]);
/// `arith.minnumf`: ignores a quiet NaN; either zero may win.
pub const MINNUMF: OpDef = extremum("arith.minnumf").folds(&[
    NAN_LOSES,
    on_constants(|op| fold_constants(op, Ordering::Less, false)),
]);
/// `arith.maximumnumf`: ignores any NaN; -0 is below +0.
pub const MAXIMUMNUMF: OpDef = extremum("arith.maximumnumf")
    .folds(&[
        NAN_LOSES,
        on_constants(|op| fold_constants(op, Ordering::Greater, false)),
    ])
    .since(Release::Main);
/// `arith.minimumnumf`: ignores any NaN; -0 is below +0.
pub const MINIMUMNUMF: OpDef = extremum("arith.minimumnumf")
    .folds(&[
        NAN_LOSES,
        on_constants(|op| fold_constants(op, Ordering::Less, false)),
    ])
    .since(Release::Main);

pub(super) const OPS: Ops = &[
    (
        &MAXIMUMF,
        Meaning::new(|step| pick(step, Maximum, NanRule::Propagate)),
    ),
    (
        &MINIMUMF,
        Meaning::new(|step| pick(step, Minimum, NanRule::Propagate)),
    ),
    (
        &MAXNUMF,
        Meaning::new(|step| pick(step, Maximum, NanRule::IgnoreLoosely)),
    ),
    (
        &MINNUMF,
        Meaning::new(|step| pick(step, Minimum, NanRule::IgnoreLoosely)),
    ),
    (
        &MAXIMUMNUMF,
        Meaning::new(|step| pick(step, Maximum, NanRule::Ignore)),
    ),
    (
        &MINIMUMNUMF,
        Meaning::new(|step| pick(step, Minimum, NanRule::Ignore)),
    ),
];

fn pick(step: &mut Step<'_>, end: Extremum, rule: NanRule) -> Result<Flow, Unsupported> {
    let operation = FloatOp::of(step)?;
    step.lanewise(|step, operands| [operation.extremum(step, end, rule, operands)])
}

fn skip_infinity(op: OpView<'_>, negative: bool) -> Option<Fold> {
    (*op.rhs().splat()? == op.float_format()?.infinity(negative)?).then(|| Fold::to(op.lhs()))
}

/// Picks the operand that compares with the other as `winner`.
fn fold_constants(op: OpView<'_>, winner: Ordering, nan_wins: bool) -> Option<Fold> {
    op.to_computed(|[lhs, rhs]| {
        let format = op.float_format()?;
        let lhs_wins = match format.compare(lhs, rhs) {
            Some(order) => order.then(rhs.is_negative().cmp(&lhs.is_negative())) == winner,
            None => format.is_nan(lhs) == nan_wins,
        };
        Some(if lhs_wins { lhs } else { rhs }.clone())
    })
}
