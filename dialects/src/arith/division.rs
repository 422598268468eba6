//! Integer division and remainder.

use foldcheck_ir::{Fold, FoldRule, Module, Op, OpDef, OpView, Trait, Type, TypeConstraint};
use foldcheck_numbers::Bits;
use foldcheck_semantics::{Flow, Meaning, Step, Unsupported};

use super::{EXACT, MULI, Overflow};
use crate::Ops;
use crate::folding::{
    OF_ZERO, ONE_IS_NEUTRAL, SELF_IS_ZERO, integer, on_constants, other_operand, partial,
};
use crate::meaning::Division;

/// `x / x` is 1, unless it is UB.
const SELF_IS_ONE: FoldRule = FoldRule::new("self-is-one", |op| {
    (op.lhs() == op.rhs()).then(|| op.to_int(1))?
});
const ONE_LEAVES_NOTHING: FoldRule = FoldRule::new("one-leaves-nothing", |op| {
    op.rhs().is_one().then(|| op.to_int(0))?
});
const CANCEL_FACTOR: &str = "cancel-factor";

const fn unsigned(name: &'static str) -> OpDef {
    OpDef::binary(name, TypeConstraint::IntegerLike)
        .traits(&[Trait::NoMemoryEffect])
        .speculatable_if(|module, op| has_safe_divisor(module, op, |divisor| !divisor.is_zero()))
}

const fn signed(name: &'static str) -> OpDef {
    unsigned(name).speculatable_if(|module, op| {
        has_safe_divisor(module, op, |divisor| {
            !divisor.is_zero() && !divisor.is_ones()
        })
    })
}

/// `arith.divui`: the unsigned quotient.
pub const DIVUI: OpDef = unsigned("arith.divui").property(EXACT).folds(&[
    on_constants(|op| partial(op, integer::divide_unsigned)),
    ONE_IS_NEUTRAL,
    SELF_IS_ONE,
    OF_ZERO,
    FoldRule::new(CANCEL_FACTOR, |op| cancel_factor(op, |flags| flags.nuw)),
]);
/// `arith.divsi`: the signed quotient, rounded toward zero.
pub const DIVSI: OpDef = signed("arith.divsi").property(EXACT).folds(&[
    on_constants(|op| partial(op, integer::divide_signed)),
    ONE_IS_NEUTRAL,
    SELF_IS_ONE,
    OF_ZERO,
    FoldRule::new(CANCEL_FACTOR, |op| cancel_factor(op, |flags| flags.nsw)),
]);
/// `arith.ceildivui`: the unsigned quotient, rounded up.
pub const CEILDIVUI: OpDef = unsigned("arith.ceildivui").folds(&[
    on_constants(|op| partial(op, integer::ceil_divide_unsigned)),
    ONE_IS_NEUTRAL,
    SELF_IS_ONE,
    OF_ZERO,
]);
/// `arith.ceildivsi`: the signed quotient, rounded up.
pub const CEILDIVSI: OpDef = signed("arith.ceildivsi").folds(&[
    on_constants(|op| partial(op, integer::ceil_divide_signed)),
    ONE_IS_NEUTRAL,
    SELF_IS_ONE,
    OF_ZERO,
]);
/// `arith.floordivsi`: the signed quotient, rounded down.
pub const FLOORDIVSI: OpDef = signed("arith.floordivsi").folds(&[
    on_constants(|op| partial(op, integer::floor_divide_signed)),
    ONE_IS_NEUTRAL,
    SELF_IS_ONE,
    OF_ZERO,
]);
/// `arith.remui`: the unsigned remainder.
pub const REMUI: OpDef = unsigned("arith.remui").folds(&[
    on_constants(|op| partial(op, integer::remainder_unsigned)),
    ONE_LEAVES_NOTHING,
    SELF_IS_ZERO,
    OF_ZERO,
]);
/// `arith.remsi`: the signed remainder, with the dividend's sign.
pub const REMSI: OpDef = signed("arith.remsi").folds(&[
    on_constants(|op| partial(op, integer::remainder_signed)),
    ONE_LEAVES_NOTHING,
    SELF_IS_ZERO,
    OF_ZERO,
]);

pub(super) const OPS: Ops = &[
    (
        &DIVUI,
        Meaning::new(|step| divide(step, Division::Unsigned)),
    ),
    (&DIVSI, Meaning::new(|step| divide(step, Division::Signed))),
    (
        &CEILDIVUI,
        Meaning::new(|step| divide(step, Division::CeilUnsigned)),
    ),
    (
        &CEILDIVSI,
        Meaning::new(|step| divide(step, Division::CeilSigned)),
    ),
    (
        &FLOORDIVSI,
        Meaning::new(|step| divide(step, Division::FloorSigned)),
    ),
    (
        &REMUI,
        Meaning::new(|step| divide(step, Division::RemainderUnsigned)),
    ),
    (
        &REMSI,
        Meaning::new(|step| divide(step, Division::RemainderSigned)),
    ),
];

fn divide(step: &mut Step<'_>, division: Division) -> Result<Flow, Unsupported> {
    division.flow(step, step.property(&EXACT).is_some())
}

/// Whether the divisor is a constant whose every element `is_safe`, at either width of `index`.
fn has_safe_divisor(module: &Module, op: Op, is_safe: fn(&Bits) -> bool) -> bool {
    let divisor = module.constant_value(module.operand(op, 1));
    let is_index = module.context().element_type(module.result_types(op)[0]) == Type::INDEX;
    let is_safe = |bits: &Bits| is_safe(bits) && (!is_index || is_safe(&bits.resize_signed(32)));
    divisor
        .and_then(|divisor| module.context().as_elements(divisor))
        .is_some_and(|elements| elements.iter().all(is_safe))
}

/// `(a * b) / b` is `a`, if the product `is_exact`.
fn cancel_factor(op: OpView<'_>, is_exact: fn(Overflow) -> bool) -> Option<Fold> {
    let product = op.lhs().defined_by(&MULI)?;
    let factor = other_operand(product, op.rhs())?;
    is_exact(Overflow::of(op.module(), product.op())).then(|| Fold::to(factor))
}
