//! Arithmetic on floats.

use foldcheck_ir::OpDef;
use foldcheck_ir::Trait::{Commutative, Pure};
use foldcheck_ir::TypeConstraint::FloatLike;
use foldcheck_numbers::Rounding;
use foldcheck_semantics::term::FloatPrim;
use foldcheck_semantics::{Flow, Lane, Meaning, Step, Unsupported};

use super::flags::rounding;
use super::{FAST_MATH, ROUNDING};
use crate::Ops;
use crate::meaning::FloatOp;

const fn rounded(name: &'static str) -> OpDef {
    OpDef::binary(name, FloatLike)
        .property(ROUNDING)
        .property(FAST_MATH)
        .traits(&[Pure])
}

/// `arith.addf`.
pub const ADDF: OpDef = rounded("arith.addf").traits(&[Commutative]);
/// `arith.subf`.
pub const SUBF: OpDef = rounded("arith.subf");
/// `arith.mulf`.
pub const MULF: OpDef = rounded("arith.mulf").traits(&[Commutative]);
/// `arith.divf`.
pub const DIVF: OpDef = rounded("arith.divf");
/// `arith.remf`: C's `fmod`, which takes the dividend's sign.
pub const REMF: OpDef = OpDef::binary("arith.remf", FloatLike)
    .property(FAST_MATH)
    .traits(&[Pure]);
/// `arith.negf`: flips the sign bit, even of a NaN.
pub const NEGF: OpDef = OpDef::unary("arith.negf", FloatLike)
    .property(FAST_MATH)
    .traits(&[Pure]);
/// `arith.flush_denormals`: a subnormal becomes the zero of its sign.
pub const FLUSH_DENORMALS: OpDef = OpDef::unary("arith.flush_denormals", FloatLike)
    .property(FAST_MATH)
    .traits(&[Pure]);

pub(super) const OPS: Ops = &[
    (&ADDF, Meaning::new(|step| round(step, FloatPrim::Add))),
    (&SUBF, Meaning::new(|step| round(step, FloatPrim::Sub))),
    (&MULF, Meaning::new(|step| round(step, FloatPrim::Mul))),
    (&DIVF, Meaning::new(|step| round(step, FloatPrim::Div))),
    (
        &REMF,
        Meaning::new(|step| FloatOp::primitive_flow::<2>(step, FloatPrim::Rem)),
    ),
    (
        &NEGF,
        Meaning::new(|step| FloatOp::primitive_flow::<1>(step, FloatPrim::Neg)),
    ),
    (&FLUSH_DENORMALS, Meaning::new(flush_denormals)),
];

fn round(step: &mut Step<'_>, prim: fn(Rounding) -> FloatPrim) -> Result<Flow, Unsupported> {
    FloatOp::primitive_flow::<2>(step, prim(rounding(step.module(), step.op())))
}

fn flush_denormals(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let operation = FloatOp::of(step)?;
    let format = operation.from;
    step.lanewise(|step, operand: [Lane; 1]| {
        [operation.apply(step, &operand, &|step, bits| {
            let value = step.float(FloatPrim::Canonical, format, bits);
            let is_tiny = FloatOp::is_below_normal(step, format, value);
            let [positive, negative] =
                [false, true].map(|negative| step.constant(format.zero(negative)));
            let is_negative = step.is_negative(value);
            let zero = step.ite(is_negative, negative, positive);
            let exact = step.ite(is_tiny, zero, value);
            operation.with_any_nan(step, bits, exact)
        })]
    })
}
