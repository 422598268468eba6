//! The `index` ops of two operands. They mean what the `arith` ops do, with no flags.

use foldcheck_ir::Trait::{self, Commutative, Idempotent, NoMemoryEffect, Pure};
use foldcheck_ir::{Fold, OpDef, OpView, Syntax, TypeConstraint};
use foldcheck_numbers::Bits;
use foldcheck_semantics::term::Terms;

use super::{narrow, portable};
use crate::arith::Overflow;
use crate::folding::{
    ONE_IS_NEUTRAL, SELF_IS_ZERO, ZERO_ABSORBS, ZERO_IS_NEUTRAL, associate, integer,
    merge_constants, on_constants,
};
use crate::meaning::{Comparison, Division, Shift, Wrapping};
use crate::{Ops, meaning};

const fn binary(name: &'static str, traits: &[Trait]) -> OpDef {
    OpDef::binary(name, TypeConstraint::Index)
        .traits(traits)
        .syntax(Syntax::NO_TYPE)
}

/// `index.add`: the wrapping sum.
pub const ADD: OpDef = binary("index.add", &[Pure, Commutative])
    .folds(&[
        ZERO_IS_NEUTRAL,
        on_constants(|op| total(op, Bits::wrapping_add)),
    ])
    .patterns(&[merge_constants(|at, op| {
        associate(at, op, Bits::wrapping_add)
    })]);
/// `index.sub`: the wrapping difference.
pub const SUB: OpDef = binary("index.sub", &[Pure]).folds(&[
    ZERO_IS_NEUTRAL,
    SELF_IS_ZERO,
    on_constants(|op| total(op, Bits::wrapping_sub)),
]);
/// `index.mul`: the wrapping product.
pub const MUL: OpDef = binary("index.mul", &[Pure, Commutative])
    .folds(&[
        ZERO_ABSORBS,
        ONE_IS_NEUTRAL,
        on_constants(|op| total(op, Bits::wrapping_mul)),
    ])
    .patterns(&[merge_constants(|at, op| {
        associate(at, op, Bits::wrapping_mul)
    })]);
/// `index.divs`: the signed quotient, rounded toward zero.
pub const DIVS: OpDef = binary("index.divs", &[NoMemoryEffect]).folds(&[
    ONE_IS_NEUTRAL,
    on_constants(|op| partial(op, integer::divide_signed)),
]);
/// `index.divu`: the unsigned quotient.
pub const DIVU: OpDef = binary("index.divu", &[NoMemoryEffect]).folds(&[
    ONE_IS_NEUTRAL,
    on_constants(|op| partial(op, integer::divide_unsigned)),
]);
/// `index.ceildivs`: the signed quotient, rounded up.
pub const CEILDIVS: OpDef = binary("index.ceildivs", &[NoMemoryEffect]).folds(&[
    ONE_IS_NEUTRAL,
    on_constants(|op| partial(op, integer::ceil_divide_signed)),
]);
/// `index.ceildivu`: the unsigned quotient, rounded up.
pub const CEILDIVU: OpDef = binary("index.ceildivu", &[NoMemoryEffect]).folds(&[
    ONE_IS_NEUTRAL,
    on_constants(|op| partial(op, integer::ceil_divide_unsigned)),
]);
/// `index.floordivs`: the signed quotient, rounded down.
pub const FLOORDIVS: OpDef = binary("index.floordivs", &[NoMemoryEffect]).folds(&[
    ONE_IS_NEUTRAL,
    on_constants(|op| partial(op, integer::floor_divide_signed)),
]);
/// `index.rems`: the signed remainder, with the dividend's sign.
pub const REMS: OpDef = binary("index.rems", &[NoMemoryEffect])
    .folds(&[on_constants(|op| partial(op, integer::remainder_signed))]);
/// `index.remu`: the unsigned remainder.
pub const REMU: OpDef = binary("index.remu", &[NoMemoryEffect])
    .folds(&[on_constants(|op| partial(op, integer::remainder_unsigned))]);
/// `index.maxs`: the signed maximum.
pub const MAXS: OpDef = binary("index.maxs", &[Pure, Commutative, Idempotent])
    .folds(&[on_constants(|op| total(op, integer::max_signed))]);
/// `index.maxu`: the unsigned maximum.
pub const MAXU: OpDef = binary("index.maxu", &[Pure, Commutative, Idempotent])
    .folds(&[on_constants(|op| total(op, integer::max_unsigned))]);
/// `index.mins`: the signed minimum.
pub const MINS: OpDef = binary("index.mins", &[Pure, Commutative, Idempotent])
    .folds(&[on_constants(|op| total(op, integer::min_signed))]);
/// `index.minu`: the unsigned minimum.
pub const MINU: OpDef = binary("index.minu", &[Pure, Commutative, Idempotent])
    .folds(&[on_constants(|op| total(op, integer::min_unsigned))]);
/// `index.shl`: a left shift.
pub const SHL: OpDef = binary("index.shl", &[Pure]).folds(&[
    ZERO_IS_NEUTRAL,
    on_constants(|op| partial(op, integer::shift_left)),
]);
/// `index.shrs`: a right shift that fills with the sign.
pub const SHRS: OpDef = binary("index.shrs", &[Pure]).folds(&[
    ZERO_IS_NEUTRAL,
    on_constants(|op| partial(op, integer::shift_right_signed)),
]);
/// `index.shru`: a right shift that fills with zeros.
pub const SHRU: OpDef = binary("index.shru", &[Pure]).folds(&[
    ZERO_IS_NEUTRAL,
    on_constants(|op| partial(op, integer::shift_right_unsigned)),
]);
/// `index.and`: bitwise and.
pub const AND: OpDef = binary("index.and", &[Pure, Commutative, Idempotent])
    .folds(&[ZERO_ABSORBS, on_constants(|op| total(op, Bits::and))])
    .patterns(&[merge_constants(|at, op| associate(at, op, Bits::and))]);
/// `index.or`: bitwise or.
pub const OR: OpDef = binary("index.or", &[Pure, Commutative, Idempotent])
    .folds(&[ZERO_IS_NEUTRAL, on_constants(|op| total(op, Bits::or))])
    .patterns(&[merge_constants(|at, op| associate(at, op, Bits::or))]);
/// `index.xor`: bitwise exclusive or.
pub const XOR: OpDef = binary("index.xor", &[Pure, Commutative])
    .folds(&[
        ZERO_IS_NEUTRAL,
        SELF_IS_ZERO,
        on_constants(|op| total(op, Bits::xor)),
    ])
    .patterns(&[merge_constants(|at, op| associate(at, op, Bits::xor))]);

pub(super) const OPS: Ops = &[
    (
        &ADD,
        portable(|step| Wrapping::Add.flow(step, Overflow::default())),
    ),
    (
        &SUB,
        portable(|step| Wrapping::Sub.flow(step, Overflow::default())),
    ),
    (
        &MUL,
        portable(|step| Wrapping::Mul.flow(step, Overflow::default())),
    ),
    (&DIVS, portable(|step| Division::Signed.flow(step, false))),
    (&DIVU, portable(|step| Division::Unsigned.flow(step, false))),
    (
        &CEILDIVS,
        portable(|step| Division::CeilSigned.flow(step, false)),
    ),
    (
        &CEILDIVU,
        portable(|step| Division::CeilUnsigned.flow(step, false)),
    ),
    (
        &FLOORDIVS,
        portable(|step| Division::FloorSigned.flow(step, false)),
    ),
    (
        &REMS,
        portable(|step| Division::RemainderSigned.flow(step, false)),
    ),
    (
        &REMU,
        portable(|step| Division::RemainderUnsigned.flow(step, false)),
    ),
    (&MAXS, portable(|step| Comparison::Sgt.pick_flow(step))),
    (&MAXU, portable(|step| Comparison::Ugt.pick_flow(step))),
    (&MINS, portable(|step| Comparison::Slt.pick_flow(step))),
    (&MINU, portable(|step| Comparison::Ult.pick_flow(step))),
    (
        &SHL,
        portable(|step| Shift::Left(Overflow::default()).flow(step)),
    ),
    (
        &SHRS,
        portable(|step| {
            Shift::Right {
                signed: true,
                exact: false,
            }
            .flow(step)
        }),
    ),
    (
        &SHRU,
        portable(|step| {
            Shift::Right {
                signed: false,
                exact: false,
            }
            .flow(step)
        }),
    ),
    (&AND, portable(|step| meaning::binary(step, Terms::and))),
    (&OR, portable(|step| meaning::binary(step, Terms::or))),
    (&XOR, portable(|step| meaning::binary(step, Terms::xor))),
];

/// Folds two constants, if the result at 32 bits is the low half of the result at 64.
fn partial(op: OpView<'_>, compute: impl Fn(&Bits, &Bits) -> Option<Bits>) -> Option<Fold> {
    op.to_computed(|[lhs, rhs]| {
        let wide = compute(lhs, rhs)?;
        (compute(&narrow(lhs), &narrow(rhs))? == narrow(&wide)).then_some(wide)
    })
}

fn total(op: OpView<'_>, compute: fn(&Bits, &Bits) -> Bits) -> Option<Fold> {
    partial(op, |lhs, rhs| Some(compute(lhs, rhs)))
}
