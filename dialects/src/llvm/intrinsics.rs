//! The intrinsics on numbers.

use foldcheck_ir::TypeConstraint::{Any, Bool, BoolLike, Integer};
use foldcheck_ir::{
    AttrConstraint, Context, EnumDef, EnumStorage, OpDef, PropertyDef, Slot, Type, TypeRelation,
    ValueDef,
};
use foldcheck_numbers::{Bits, FloatFormat, Rounding};
use foldcheck_semantics::term::{FloatPrim, Term, Terms};
use foldcheck_semantics::{Data, Flow, Lane, Meaning, Step, Unsupported};

use super::access::require_alignment;
use super::arithmetic::{binary_float, integer, unary_float};
use super::flags::{FAST_MATH, any, is_set};
use super::pointers::Address;
use super::types::{FLOATS, INTEGERS};
use super::{Lowerings, idioms, pure, syntax};
use crate::meaning::{FloatOp, Wrapping};
use crate::{Ops, meaning};

const ZERO_IS_POISON: PropertyDef = any("is_zero_poison");
const MIN_IS_POISON: PropertyDef = any("is_int_min_poison");
const CLASSES: PropertyDef = PropertyDef::required("bit", AttrConstraint::Integer(Integer));

const fn unary(name: &'static str) -> OpDef {
    pure(OpDef::unary(name, INTEGERS))
}

/// Release 16 has an operand in place of the flag.
const fn flagged(name: &'static str, flag: PropertyDef) -> OpDef {
    unary(name)
        .operand(ValueDef::optional("flag", Bool))
        .property(flag)
}

const fn ternary_float(name: &'static str) -> OpDef {
    pure(OpDef::ternary(name, FLOATS)).property(FAST_MATH)
}

const fn funnel_shift(name: &'static str) -> OpDef {
    pure(OpDef::ternary(name, INTEGERS))
}

const IS_CLASS: OpDef = pure(OpDef::unary("llvm.intr.is.fpclass", FLOATS))
    .results(&[])
    .result(ValueDef::single("res", BoolLike).related(TypeRelation::BoolOfShape(Slot::Operand(0))))
    .property(CLASSES);

const ROUNDING_MODES: EnumDef = EnumDef::cases(
    "llvm.rounding",
    EnumStorage::Integer(Type::I64),
    &[
        ("towardzero", 0),
        ("tonearest", 1),
        ("upward", 2),
        ("downward", 3),
        ("tonearestaway", 4),
        ("dynamic", 7),
    ],
);
const EXCEPTION_MODES: EnumDef = EnumDef::cases(
    "llvm.exceptions",
    EnumStorage::Integer(Type::I64),
    &[("ignore", 0), ("maytrap", 1), ("strict", 2)],
);
const ROUNDING: PropertyDef =
    PropertyDef::required("roundingmode", AttrConstraint::Enum(&ROUNDING_MODES)).keyword("");
const EXCEPTIONS: PropertyDef = PropertyDef::required(
    "fpExceptionBehavior",
    AttrConstraint::Enum(&EXCEPTION_MODES),
)
.keyword("");

/// It is not pure, since it may raise an exception.
const ROUNDED_TRUNCATION: OpDef =
    OpDef::cast("llvm.intr.experimental.constrained.fptrunc", FLOATS, FLOATS)
        .properties(&[ROUNDING, EXCEPTIONS])
        .syntax(syntax::CAST);

const ASSUME: OpDef = OpDef::new("llvm.intr.assume")
    .operand(ValueDef::single("cond", Bool))
    .operand(ValueDef::variadic("op_bundle_operands", Any))
    .properties(&[any("op_bundle_sizes"), any("op_bundle_tags")])
    .syntax(syntax::ASSUME);

#[rustfmt::skip]
pub(super) const LOWERINGS: Lowerings = &[
    (&integer("llvm.intr.smax"), "arith.maxsi"),
    (&integer("llvm.intr.smin"), "arith.minsi"),
    (&integer("llvm.intr.umax"), "arith.maxui"),
    (&integer("llvm.intr.umin"), "arith.minui"),
    (&unary("llvm.intr.ctpop"), "math.ctpop"),
    (&binary_float("llvm.intr.maximum"), "arith.maximumf"),
    (&binary_float("llvm.intr.minimum"), "arith.minimumf"),
    (&binary_float("llvm.intr.maxnum"), "arith.maxnumf"),
    (&binary_float("llvm.intr.minnum"), "arith.minnumf"),
    (&binary_float("llvm.intr.maximumnum"), "arith.maximumnumf"),
    (&binary_float("llvm.intr.minimumnum"), "arith.minimumnumf"),
    (&binary_float("llvm.intr.copysign"), "math.copysign"),
    (&binary_float("llvm.intr.pow"), "math.powf"),
    (&binary_float("llvm.intr.atan2"), "math.atan2"),
    (&unary_float("llvm.intr.powi").operand(ValueDef::single("power", INTEGERS)), "math.fpowi"),
    (&ternary_float("llvm.intr.fma"), "math.fma"),
    (&unary_float("llvm.intr.fabs"), "math.absf"),
    (&unary_float("llvm.intr.sqrt"), "math.sqrt"),
    (&unary_float("llvm.intr.ceil"), "math.ceil"),
    (&unary_float("llvm.intr.floor"), "math.floor"),
    (&unary_float("llvm.intr.trunc"), "math.trunc"),
    (&unary_float("llvm.intr.round"), "math.round"),
    (&unary_float("llvm.intr.roundeven"), "math.roundeven"),
    (&unary_float("llvm.intr.rint"), "math.roundeven"),
    (&unary_float("llvm.intr.nearbyint"), "math.roundeven"),
    (&unary_float("llvm.intr.exp"), "math.exp"),
    (&unary_float("llvm.intr.exp2"), "math.exp2"),
    (&unary_float("llvm.intr.log"), "math.log"),
    (&unary_float("llvm.intr.log2"), "math.log2"),
    (&unary_float("llvm.intr.log10"), "math.log10"),
    (&unary_float("llvm.intr.sin"), "math.sin"),
    (&unary_float("llvm.intr.cos"), "math.cos"),
    (&unary_float("llvm.intr.tan"), "math.tan"),
    (&unary_float("llvm.intr.asin"), "math.asin"),
    (&unary_float("llvm.intr.acos"), "math.acos"),
    (&unary_float("llvm.intr.atan"), "math.atan"),
    (&unary_float("llvm.intr.sinh"), "math.sinh"),
    (&unary_float("llvm.intr.cosh"), "math.cosh"),
    (&unary_float("llvm.intr.tanh"), "math.tanh"),
];

#[rustfmt::skip]
pub(super) const OPS: Ops = &[
    (&flagged("llvm.intr.abs", MIN_IS_POISON), Meaning::new(magnitude)),
    (&flagged("llvm.intr.ctlz", ZERO_IS_POISON), Meaning::new(|step| count(step, Terms::leading_zeros))),
    (&flagged("llvm.intr.cttz", ZERO_IS_POISON), Meaning::new(|step| count(step, Terms::trailing_zeros))),
    (&unary("llvm.intr.bitreverse"), Meaning::new(|step| reverse(step, 1))),
    (&unary("llvm.intr.bswap"), Meaning::new(|step| reverse(step, 8))),
    (&funnel_shift("llvm.intr.fshl"), Meaning::new(|step| funnel(step, true))),
    (&funnel_shift("llvm.intr.fshr"), Meaning::new(|step| funnel(step, false))),
    (&integer("llvm.intr.sadd.sat"), Meaning::new(|step| saturate(step, Wrapping::Add, true))),
    (&integer("llvm.intr.uadd.sat"), Meaning::new(|step| saturate(step, Wrapping::Add, false))),
    (&integer("llvm.intr.ssub.sat"), Meaning::new(|step| saturate(step, Wrapping::Sub, true))),
    (&integer("llvm.intr.usub.sat"), Meaning::new(|step| saturate(step, Wrapping::Sub, false))),
    (&integer("llvm.intr.expect"), Meaning::new(|step| meaning::result(step.operand(0).clone()))),
    (&IS_CLASS, Meaning::new(classify)),
    (&ASSUME, Meaning::new(assume)),
];

pub(super) const MULTIPLY_ADD: Ops = &[(
    &ternary_float("llvm.intr.fmuladd"),
    Meaning::new(multiply_add),
)];

pub(super) const ROUNDING_CASTS: Ops = &[(&ROUNDED_TRUNCATION, Meaning::new(truncate))];

/// It may be fused or not. Lowerings use it for what must be fused, and targets with such an instruction
/// do fuse it, so a counterexample stands only where the two agree.
fn multiply_add(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    if step.is_under_test() {
        return FloatOp::primitive_flow::<3>(step, FloatPrim::Fma(Rounding::NearestEven));
    }
    let (operation, nearest) = (FloatOp::of(step)?, Rounding::NearestEven);
    step.lanewise(|step, lanes: [Lane; 3]| {
        let [lhs, rhs, addend] = lanes.map(|lane| lane.bits);
        let (format, mut result) = (
            operation.from,
            operation.primitive(step, FloatPrim::Fma(Rounding::NearestEven), &lanes),
        );
        let fused = step.float(
            FloatPrim::Fma(Rounding::NearestEven),
            format,
            &[lhs, rhs, addend],
        );
        let product = step.float(FloatPrim::Mul(nearest), format, &[lhs, rhs]);
        let unfused = step.float(FloatPrim::Add(nearest), format, &[product, addend]);
        let differs = step.ne(fused, unfused);
        let differs = step.unless(differs, result.poison);
        step.approximate_if(differs, "may be fused or not");
        if !step.wants_one_result() {
            let is_unfused = step.choose(1, fused);
            let product = FloatOp {
                stage: 1,
                ..operation
            }
            .primitive(step, FloatPrim::Mul(nearest), &lanes[..2]);
            let sum = FloatOp {
                stage: 2,
                ..operation
            }
            .primitive(step, FloatPrim::Add(nearest), &[product, lanes[2]]);
            result = Lane::select(step, is_unfused, sum, result);
        }
        [result]
    })
}

/// The mode is obeyed (O8).
fn truncate(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    use Rounding::*;
    let mode = [TowardZero, NearestEven, Upward, Downward, NearestAway]
        .get(step.flags(&ROUNDING) as usize);
    match mode.filter(|_| !is_set(step, &EXCEPTIONS)) {
        Some(&mode) => {
            FloatOp::primitive_flow::<1>(step, FloatPrim::Convert(step.result_format(0)?, mode))
        }
        None => Ok(Flow::Event),
    }
}

fn assume(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (module, context) = (step.module(), step.context());
    let tags = module
        .attr_as(step.op(), "op_bundle_tags", Context::as_array)
        .unwrap_or_default();
    match (tags, module.operands(step.op())) {
        ([], [_]) => {}
        (&[tag], &[_, _, bytes])
            if context.as_str(tag) == Some("align")
                && let Some(bytes) = idioms::number(module, bytes) =>
        {
            let pointer = Address::of(step, 1)?.accessed(step);
            require_alignment(step, pointer, bytes as u64, 1)?;
        }
        _ => return Err(Unsupported::no_model("has an operand bundle with no model")),
    }
    let condition = step.operand(0).scalar();
    let fails = step.negation(condition.bits);
    let fails = step.any([fails, condition.poison]);
    step.ub_if(fails, "the assumption does not hold");
    Ok(Flow::Results(Data::new()))
}

/// The flow of an op that `flag` makes poison for one operand, which `corner` gives for a width.
fn unless_flagged(
    step: &mut Step<'_>,
    flag: &PropertyDef,
    corner: fn(u32) -> Bits,
    reason: &'static str,
    compute: fn(&mut Terms, Term) -> Term,
) -> Result<Flow, Unsupported> {
    let lane = move |step: &mut Step<'_>, value: Term, flag: Term| {
        let mut result = Lane::defined(compute(step, value));
        if flag != Term::FALSE {
            let corner = corner(step.width(value));
            let corner = step.constant(corner);
            let is_corner = step.eq(value, corner);
            let is_poison = step.all([flag, is_corner]);
            step.poison_if(&mut result, is_poison, reason);
        }
        [result]
    };
    if step.operands().len() == 2 {
        return step.elementwise(move |step, [value, flag]| lane(step, value, flag));
    }
    let flag = if is_set(step, flag) {
        Term::TRUE
    } else {
        Term::FALSE
    };
    step.elementwise(move |step, [value]| lane(step, value, flag))
}

fn magnitude(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let reason = "the magnitude of the smallest value";
    unless_flagged(
        step,
        &MIN_IS_POISON,
        Bits::signed_min,
        reason,
        crate::math::magnitude,
    )
}

fn count(step: &mut Step<'_>, zeros: fn(&mut Terms, Term) -> Term) -> Result<Flow, Unsupported> {
    let zero = |width| Bits::from_u64(width, 0);
    unless_flagged(step, &ZERO_IS_POISON, zero, "the operand is zero", zeros)
}

/// Reverses the order of the groups of `group` bits.
fn reverse(step: &mut Step<'_>, group: u32) -> Result<Flow, Unsupported> {
    let width = step.result_layout(0)?.element.width();
    if width % group != 0 {
        return Ok(Flow::Event);
    }
    step.elementwise(move |step, [value]| {
        let mut reversed = step.int(0, 0);
        for low in (0..width).step_by(group as usize) {
            let part = step.extract(value, low, group);
            reversed = step.concat(reversed, part);
        }
        [Lane::defined(reversed)]
    })
}

/// Shifts two values as one, by an amount that is taken modulo their width.
fn funnel(step: &mut Step<'_>, is_left: bool) -> Result<Flow, Unsupported> {
    step.elementwise(move |step, [high, low, amount]| {
        let width = step.width(amount);
        let width = step.int(width, width.into());
        let amount = step.urem(amount, width);
        let rest = step.sub(width, amount);
        let (up, down) = if is_left {
            (amount, rest)
        } else {
            (rest, amount)
        };
        let (high, low) = (step.shl(high, up), step.lshr(low, down));
        [Lane::defined(step.or(high, low))]
    })
}

fn saturate(step: &mut Step<'_>, operation: Wrapping, signed: bool) -> Result<Flow, Unsupported> {
    step.elementwise(move |step, [lhs, rhs]| {
        let limit = if signed {
            let width = step.width(lhs);
            let [min, max] =
                [Bits::signed_min, Bits::signed_max].map(|end| step.constant(end(width)));
            let is_negative = step.is_negative(lhs);
            step.ite(is_negative, min, max)
        } else {
            step.int_like(lhs, if operation == Wrapping::Add { -1 } else { 0 })
        };
        let overflows = operation.overflows(step, signed, lhs, rhs);
        let wrapped = operation.bits(step, lhs, rhs);
        [Lane::defined(step.ite(overflows, limit, wrapped))]
    })
}

fn classify(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (format, classes) = (step.operand_format(0)?, step.flags(&CLASSES));
    step.elementwise(move |step, [value]| {
        [Lane::defined(is_in_class(step, format, value, classes))]
    })
}

/// From bit 0 up, `classes` has the signalling and quiet NaNs, and then the negative infinity, normal
/// numbers, subnormal numbers and zero, and the positive ones in the opposite order.
fn is_in_class(terms: &mut Terms, format: FloatFormat, value: Term, classes: u64) -> Term {
    let [is_nan, is_infinite] =
        [FloatPrim::IsNan, FloatPrim::IsInfinite].map(|test| terms.float(test, format, &[value]));
    let zero = terms.constant(format.zero(false));
    let is_zero = terms.float(FloatPrim::Eq, format, &[value, zero]);
    let is_tiny = FloatOp::is_below_normal(terms, format, value);
    let is_abnormal = terms.any([is_nan, is_infinite, is_tiny]);
    let is_signaling = meaning::is_signaling(terms, format, value);
    let is_negative = terms.is_negative(value);
    let kinds = [
        (is_nan, is_signaling, 0, 1),
        (is_infinite, is_negative, 2, 9),
        (terms.not(is_abnormal), is_negative, 3, 8),
        (terms.unless(is_tiny, is_zero), is_negative, 4, 7),
        (is_zero, is_negative, 5, 6),
    ];
    let cases = kinds.map(|(is_kind, is_first, first, second)| {
        match [first, second].map(|bit| classes >> bit & 1 == 1) {
            [true, true] => is_kind,
            [true, false] => terms.and(is_kind, is_first),
            [false, true] => terms.unless(is_kind, is_first),
            [false, false] => Term::FALSE,
        }
    });
    terms.any(cases)
}
