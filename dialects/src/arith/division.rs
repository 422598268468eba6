//! Integer division and remainder.

use foldcheck_ir::{Module, Op, OpDef, Trait, TypeConstraint};
use foldcheck_numbers::Bits;
use foldcheck_semantics::{Flow, Meaning, Step, Unsupported};

use super::EXACT;
use crate::Ops;
use crate::meaning::Division;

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
pub const DIVUI: OpDef = unsigned("arith.divui").property(EXACT);
/// `arith.divsi`: the signed quotient, rounded toward zero.
pub const DIVSI: OpDef = signed("arith.divsi").property(EXACT);
/// `arith.ceildivui`: the unsigned quotient, rounded up.
pub const CEILDIVUI: OpDef = unsigned("arith.ceildivui");
/// `arith.ceildivsi`: the signed quotient, rounded up.
pub const CEILDIVSI: OpDef = signed("arith.ceildivsi");
/// `arith.floordivsi`: the signed quotient, rounded down.
pub const FLOORDIVSI: OpDef = signed("arith.floordivsi");
/// `arith.remui`: the unsigned remainder.
pub const REMUI: OpDef = unsigned("arith.remui");
/// `arith.remsi`: the signed remainder, with the dividend's sign.
pub const REMSI: OpDef = signed("arith.remsi");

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

/// Whether the divisor is a constant whose every element `is_safe`.
fn has_safe_divisor(module: &Module, op: Op, is_safe: fn(&Bits) -> bool) -> bool {
    let divisor = module.constant_value(module.operand(op, 1));
    divisor
        .and_then(|divisor| module.context().as_elements(divisor))
        .is_some_and(|elements| elements.iter().all(is_safe))
}
