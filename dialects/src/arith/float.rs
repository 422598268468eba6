//! Arithmetic on floats.

use foldcheck_ir::Trait::{Commutative, Pure};
use foldcheck_ir::TypeConstraint::FloatLike;
use foldcheck_ir::{Fold, FoldRule, OpDef, OpView, Operand, Release};
use foldcheck_numbers::{Bits, FloatClass, FloatFormat, Rounded, Rounding};
use foldcheck_semantics::term::FloatPrim;
use foldcheck_semantics::{Flow, Lane, Meaning, Step, Unsupported};

use super::flags::rounding;
use super::{FAST_MATH, FastMath, ROUNDING};
use crate::Ops;
use crate::folding::on_constants;
use crate::meaning::FloatOp;

const ZERO_IS_NEUTRAL: &str = "zero-is-neutral";
const ONE_IS_NEUTRAL: FoldRule = FoldRule::new("one-is-neutral", |op| {
    (*op.rhs().splat()? == op.float_format()?.one(false)).then(|| Fold::to(op.lhs()))
});
const BOTH_NEGATED: FoldRule = FoldRule::new("both-negated", |op| {
    Some(Fold::in_place().set_operands([negated(op.lhs())?, negated(op.rhs())?]))
});

const fn rounded(name: &'static str) -> OpDef {
    OpDef::binary(name, FloatLike)
        .property(ROUNDING.since(Release::Main))
        .property(FAST_MATH)
        .traits(&[Pure])
}

/// `arith.addf`.
pub const ADDF: OpDef = rounded("arith.addf").traits(&[Commutative]).folds(&[
    FoldRule::new(ZERO_IS_NEUTRAL, |op| skip_zero(op, true)),
    on_constants(|op| fold_constants(op, FloatFormat::add)),
]);
/// `arith.subf`.
pub const SUBF: OpDef = rounded("arith.subf").folds(&[
    FoldRule::new(ZERO_IS_NEUTRAL, |op| skip_zero(op, false)),
    on_constants(|op| fold_constants(op, FloatFormat::sub)),
]);
/// `arith.mulf`.
pub const MULF: OpDef = rounded("arith.mulf").traits(&[Commutative]).folds(&[
    ONE_IS_NEUTRAL,
    on_constants(|op| fold_constants(op, FloatFormat::mul)),
    FoldRule::new("zero-absorbs", multiply_by_zero),
    BOTH_NEGATED,
]);
/// `arith.divf`.
pub const DIVF: OpDef = rounded("arith.divf").folds(&[
    ONE_IS_NEUTRAL,
    on_constants(|op| fold_constants(op, FloatFormat::div)),
    BOTH_NEGATED,
]);
/// `arith.remf`: C's `fmod`, which takes the dividend's sign.
pub const REMF: OpDef = OpDef::binary("arith.remf", FloatLike)
    .property(FAST_MATH)
    .traits(&[Pure])
    .folds(&[on_constants(|op| {
        fold_constants(op, |format, lhs, rhs, _| format.fmod(lhs, rhs))
    })]);
/// `arith.negf`: flips the sign bit, even of a NaN.
pub const NEGF: OpDef = OpDef::unary("arith.negf", FloatLike)
    .property(FAST_MATH)
    .traits(&[Pure])
    .folds(&[
        FoldRule::new("double-negation", |op| negated(op.operand(0)).map(Fold::to)),
        on_constants(|op| {
            op.to_computed(|[value]| {
                Some(
                    op.float_format()
                        .filter(|format| format.has_sign())?
                        .negate(value),
                )
            })
        }),
    ]);
/// `arith.flush_denormals`: a subnormal becomes the zero of its sign.
pub const FLUSH_DENORMALS: OpDef = OpDef::unary("arith.flush_denormals", FloatLike)
    .property(FAST_MATH)
    .traits(&[Pure])
    .folds(&[on_constants(flush_constant)])
    .since(Release::Main);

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

/// The value, unless it only stands in for one that the type cannot hold.
pub(crate) fn representable(rounded: Rounded) -> Option<Bits> {
    (!rounded.unrepresentable).then_some(rounded.bits)
}

fn fold_constants(
    op: OpView<'_>,
    compute: fn(FloatFormat, &Bits, &Bits, Rounding) -> Rounded,
) -> Option<Fold> {
    op.to_computed(|[lhs, rhs]| {
        representable(compute(
            op.float_format()?,
            lhs,
            rhs,
            rounding(op.module(), op.op()),
        ))
    })
}

fn flush_constant(op: OpView<'_>) -> Option<Fold> {
    let format = op.float_format()?;
    op.to_computed(|[value]| match format.classify(value) {
        FloatClass::Subnormal => Some(format.zero(value.is_negative())),
        _ => Some(value.clone()),
    })
}

/// The op of this kind that gives `value`, if a rule may use its operand instead. Flags can leave
/// its result open, and all who use that must see the same one.
pub(super) fn see_through<'a>(value: Operand<'a>, def: &OpDef) -> Option<OpView<'a>> {
    value.defined_by(def).filter(|op| {
        let flags = FastMath(op.flags(&FAST_MATH));
        value.has_one_use()
            || !(flags.contains(FastMath::NSZ) || flags.intersects(FastMath::INEXACT))
    })
}

/// If `value` is `-x` in a format with a sign, then `x`.
fn negated(value: Operand<'_>) -> Option<Operand<'_>> {
    let negation = see_through(value, &NEGF)?;
    value
        .float_format()?
        .has_sign()
        .then(|| negation.operand(0))
}

/// `x + -0` and `x - +0` are `x`. Rounding downward would turn +0 into -0.
fn skip_zero(op: OpView<'_>, negative: bool) -> Option<Fold> {
    let (constant, format) = (op.rhs().splat()?, op.float_format()?);
    let is_neutral = format.has_zero() && *constant == format.zero(negative);
    (is_neutral && rounding(op.module(), op.op()) != Rounding::Downward).then(|| Fold::to(op.lhs()))
}

/// `x * 0` is 0, once the flags rule out a NaN and excuse the sign.
fn multiply_by_zero(op: OpView<'_>) -> Option<Fold> {
    let zero = op
        .rhs()
        .splat()
        .filter(|zero| op.float_format().is_some_and(|format| format.is_zero(zero)))?;
    let flags = FastMath(op.flags(&FAST_MATH));
    (flags.contains(FastMath::NNAN) && flags.contains(FastMath::NSZ))
        .then(|| op.to_splat(zero.clone()))?
}
