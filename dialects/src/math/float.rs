//! The `math` ops on floats that are defined exactly.

use foldcheck_ir::TypeConstraint::{BoolLike, FloatLike};
use foldcheck_ir::{
    Fold, OpDef, OpView, Release, Slot, Syntax, Trait, TypeRelation, ValueDef, assembly_format,
};
use foldcheck_numbers::Rounding::{self, Downward, NearestAway, NearestEven, TowardZero, Upward};
use foldcheck_numbers::{Bits, FloatClass, FloatFormat};
use foldcheck_semantics::term::{FloatPrim, Term, Terms};
use foldcheck_semantics::{Flow, Lane, Meaning, Step, Unsupported};

use super::{binary, unary};
use crate::Ops;
use crate::arith::{FAST_MATH, ROUNDING, representable, rounding};
use crate::folding::on_constants;
use crate::meaning::FloatOp;

const fn classifier(name: &'static str) -> OpDef {
    unary(name)
        .results(&[])
        .result(
            ValueDef::single("result", BoolLike)
                .related(TypeRelation::BoolOfShape(Slot::Operand(0))),
        )
        .syntax(CLASSIFIER_SYNTAX)
}

/// Unlike the other ops, these write their flags among the attributes.
const CLASSIFIER_SYNTAX: Syntax = assembly_format! {
    Operands, AttrDict, ":", TypeOf(Operand(0)),
};

/// `math.absf`: clears the sign bit, even of a NaN.
pub const ABSF: OpDef = unary("math.absf").folds(&[on_constants(|op| {
    op.to_computed(|[value]| Some(with_sign(op.float_format()?, value, false)))
})]);
/// `math.copysign`: the first operand with the sign bit of the second.
pub const COPYSIGN: OpDef = binary("math.copysign").folds(&[on_constants(|op| {
    op.to_computed(|[value, sign]| Some(with_sign(op.float_format()?, value, sign.is_negative())))
})]);
/// `math.ceil`.
pub const CEIL: OpDef = unary("math.ceil").folds(&[on_constants(|op| fold_rounding(op, Upward))]);
/// `math.floor`.
pub const FLOOR: OpDef =
    unary("math.floor").folds(&[on_constants(|op| fold_rounding(op, Downward))]);
/// `math.trunc`: rounds toward zero.
pub const TRUNC: OpDef =
    unary("math.trunc").folds(&[on_constants(|op| fold_rounding(op, TowardZero))]);
/// `math.round`: a tie goes away from zero.
pub const ROUND: OpDef =
    unary("math.round").folds(&[on_constants(|op| fold_rounding(op, NearestAway))]);
/// `math.roundeven`: a tie goes to the even integer.
pub const ROUNDEVEN: OpDef =
    unary("math.roundeven").folds(&[on_constants(|op| fold_rounding(op, NearestEven))]);
/// `math.sqrt`, correctly rounded.
pub const SQRT: OpDef = unary("math.sqrt").folds(&[on_constants(|op| {
    op.to_computed(|[value]| representable(op.float_format()?.sqrt(value, NearestEven)))
})]);
/// `math.fma`: `a * b + c`, rounded once.
pub const FMA: OpDef = OpDef::ternary("math.fma", FloatLike)
    .property(ROUNDING.since(Release::Main))
    .property(FAST_MATH)
    .traits(&[Trait::Pure]);
/// `math.isnan`.
pub const ISNAN: OpDef =
    classifier("math.isnan").folds(&[on_constants(|op| fold_class(op, &[FloatClass::Nan]))]);
/// `math.isinf`.
pub const ISINF: OpDef =
    classifier("math.isinf").folds(&[on_constants(|op| fold_class(op, &[FloatClass::Infinite]))]);
/// `math.isfinite`.
pub const ISFINITE: OpDef = classifier("math.isfinite").folds(&[on_constants(|op| {
    fold_class(
        op,
        &[FloatClass::Zero, FloatClass::Subnormal, FloatClass::Normal],
    )
})]);
/// `math.isnormal`: finite, and neither zero nor subnormal.
pub const ISNORMAL: OpDef =
    classifier("math.isnormal").folds(&[on_constants(|op| fold_class(op, &[FloatClass::Normal]))]);

pub(super) const OPS: Ops = &[
    (&ABSF, Meaning::new(absolute)),
    (&COPYSIGN, Meaning::new(copy_sign)),
    (&CEIL, Meaning::new(|step| round(step, Upward))),
    (&FLOOR, Meaning::new(|step| round(step, Downward))),
    (&TRUNC, Meaning::new(|step| round(step, TowardZero))),
    (&ROUND, Meaning::new(|step| round(step, NearestAway))),
    (&ROUNDEVEN, Meaning::new(|step| round(step, NearestEven))),
    (
        &SQRT,
        Meaning::new(|step| FloatOp::primitive_flow::<1>(step, FloatPrim::Sqrt)),
    ),
    (
        &FMA,
        Meaning::new(|step| {
            let prim = FloatPrim::Fma(rounding(step.module(), step.op()));
            FloatOp::primitive_flow::<3>(step, prim)
        }),
    ),
    (
        &ISNAN,
        Meaning::new(|step| {
            classify(step, |terms, format, value| {
                terms.float(FloatPrim::IsNan, format, &[value])
            })
        }),
    ),
    (
        &ISINF,
        Meaning::new(|step| {
            classify(step, |terms, format, value| {
                terms.float(FloatPrim::IsInfinite, format, &[value])
            })
        }),
    ),
    (&ISFINITE, Meaning::new(|step| classify(step, is_finite))),
    (&ISNORMAL, Meaning::new(|step| classify(step, is_normal))),
];

fn absolute(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    FloatOp::primitive_flow::<1>(step, FloatPrim::Abs)
}

fn round(step: &mut Step<'_>, rounding: Rounding) -> Result<Flow, Unsupported> {
    FloatOp::primitive_flow::<1>(step, FloatPrim::RoundToIntegral(rounding))
}

fn copy_sign(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let operation = FloatOp::of(step)?;
    step.lanewise(|step, operands: [Lane; 2]| {
        [operation.apply(step, &operands, &|step, bits| {
            let positive = step.float(FloatPrim::Abs, operation.from, &bits[..1]);
            let is_negative = step.is_negative(bits[1]);
            let negative = step.float(FloatPrim::Neg, operation.from, &[positive]);
            step.ite(is_negative, negative, positive)
        })]
    })
}

fn classify(
    step: &mut Step<'_>,
    test: fn(&mut Terms, FloatFormat, Term) -> Term,
) -> Result<Flow, Unsupported> {
    let operation = FloatOp::of(step)?;
    step.lanewise(|step, operand: [Lane; 1]| {
        [operation.apply(step, &operand, &|step, bits| {
            test(step, operation.from, bits[0])
        })]
    })
}

fn is_finite(terms: &mut Terms, format: FloatFormat, value: Term) -> Term {
    let others =
        [FloatPrim::IsNan, FloatPrim::IsInfinite].map(|test| terms.float(test, format, &[value]));
    let is_other = terms.any(others);
    terms.not(is_other)
}

fn is_normal(terms: &mut Terms, format: FloatFormat, value: Term) -> Term {
    let is_finite = is_finite(terms, format, value);
    let is_tiny = FloatOp::is_below_normal(terms, format, value);
    terms.unless(is_finite, is_tiny)
}

fn with_sign(format: FloatFormat, value: &Bits, negative: bool) -> Bits {
    if value.is_negative() == negative {
        value.clone()
    } else {
        format.negate(value)
    }
}

fn fold_rounding(op: OpView<'_>, rounding: Rounding) -> Option<Fold> {
    let format = op.float_format().filter(|format| format.has_zero())?;
    op.to_computed(|[value]| representable(format.round_to_integral(value, rounding)))
}

fn fold_class(op: OpView<'_>, classes: &[FloatClass]) -> Option<Fold> {
    op.to_computed(|[value]| {
        Some(Bits::from_bool(
            classes.contains(&op.operand(0).float_format()?.classify(value)),
        ))
    })
}
