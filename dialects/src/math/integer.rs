//! The magnitude of an integer, and counts of its bits.

use foldcheck_ir::{Fold, OpDef, OpView, Trait, TypeConstraint};
use foldcheck_numbers::Bits;
use foldcheck_semantics::Meaning;
use foldcheck_semantics::term::{Term, Terms};

use crate::folding::on_constants;
use crate::{Ops, meaning};

const fn unary(name: &'static str) -> OpDef {
    OpDef::unary(name, TypeConstraint::IntegerLike).traits(&[Trait::Pure])
}

/// `math.absi`: the magnitude, which wraps for the smallest value.
pub const ABSI: OpDef = unary("math.absi").folds(&[on_constants(|op| {
    op.to_computed(|[value]| Some(value.wrapping_abs()))
})]);
/// `math.ctlz`: the number of leading zeros, which for 0 is the width.
pub const CTLZ: OpDef =
    unary("math.ctlz").folds(&[on_constants(|op| fold_count(op, Bits::leading_zeros))]);
/// `math.cttz`: the number of trailing zeros, which for 0 is the width.
pub const CTTZ: OpDef =
    unary("math.cttz").folds(&[on_constants(|op| fold_count(op, Bits::trailing_zeros))]);
/// `math.ctpop`: the number of set bits.
pub const CTPOP: OpDef =
    unary("math.ctpop").folds(&[on_constants(|op| fold_count(op, Bits::count_ones))]);

pub(super) const OPS: Ops = &[
    (&ABSI, Meaning::new(|step| meaning::unary(step, magnitude))),
    (
        &CTLZ,
        Meaning::new(|step| meaning::unary(step, Terms::leading_zeros)),
    ),
    (
        &CTTZ,
        Meaning::new(|step| meaning::unary(step, Terms::trailing_zeros)),
    ),
    (
        &CTPOP,
        Meaning::new(|step| meaning::unary(step, Terms::count_ones)),
    ),
];

pub(crate) fn magnitude(terms: &mut Terms, value: Term) -> Term {
    let (is_negative, negated) = (terms.is_negative(value), terms.neg(value));
    terms.ite(is_negative, negated, value)
}

fn fold_count(op: OpView<'_>, count: fn(&Bits) -> u32) -> Option<Fold> {
    op.to_computed(|[value]| Some(Bits::from_u64(value.width(), count(value).into())))
}
