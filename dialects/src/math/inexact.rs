//! The `math` ops that are not computed exactly, and the integer power.
//!
//! To a proof each float op here is an unknown pure function with a few exact cases. The
//! interpreter computes it with `libm`.

use foldcheck_ir::TypeConstraint::{FloatLike, IntegerLike};
use foldcheck_ir::{OpDef, Slot, Trait, ValueDef, assembly_format};
use foldcheck_semantics::term::{FloatPrim, Term, Terms};
use foldcheck_semantics::{Flow, Lane, Meaning, Step, Unsupported};

use super::{binary, unary};
use crate::Ops;
use crate::arith::FAST_MATH;
use crate::meaning::{ExactCases, FloatOp, RealFunction};

/// A wider integer power is an unknown function, since it takes two products for each bit.
const MAX_EXACT_POWER_WIDTH: u32 = 128;

const INF: f64 = f64::INFINITY;

/// The exact cases that several functions share, as operands and results.
type Points = &'static [(f64, f64)];
const KEEPS_ZEROS: Points = &[(0.0, 0.0), (-0.0, -0.0)];
const KEEPS_ZEROS_AND_INFINITIES: Points = &[(0.0, 0.0), (-0.0, -0.0), (INF, INF), (-INF, -INF)];
const SIGMOID: Points = &[(0.0, 0.0), (-0.0, -0.0), (INF, 1.0), (-INF, -1.0)];
const EXPONENTIAL: Points = &[(0.0, 1.0), (-0.0, 1.0), (INF, INF), (-INF, 0.0)];
const LOGARITHM: Points = &[(1.0, 0.0), (0.0, -INF), (-0.0, -INF), (INF, INF)];

/// A function of one operand, from how to compute it and its exact cases.
macro_rules! real {
    ($compute:expr, $points:expr) => {
        RealFunction {
            compute: |x, _| $compute(x),
            exact: ExactCases::Points($points),
        }
    };
}

/// The row of an op that is one such function.
macro_rules! row {
    ($name:literal, $($real:tt)+) => {
        (&unary($name), Meaning::new(|step| flow::<1, 1>(step, [real!($($real)+)])))
    };
}

pub(crate) const EXP: RealFunction = real!(libm::exp, EXPONENTIAL);
pub(crate) const SIN: RealFunction = real!(libm::sin, KEEPS_ZEROS);
pub(crate) const COS: RealFunction = real!(libm::cos, &[(0.0, 1.0), (-0.0, 1.0)]);
const ATAN2: RealFunction = RealFunction {
    compute: libm::atan2,
    exact: ExactCases::None,
};
const POWER: RealFunction = RealFunction {
    compute: libm::pow,
    exact: ExactCases::Power,
};

const SINCOS: OpDef = unary("math.sincos")
    .result(ValueDef::single("cos", FloatLike).same_as(Slot::Operand(0)))
    .result_name(|_, _, result| Some(["sin", "cos"][result].into()));

const FPOWI: OpDef = OpDef::unary("math.fpowi", FloatLike)
    .operand(ValueDef::single("rhs", IntegerLike))
    .property(FAST_MATH)
    .traits(&[Trait::Pure])
    .verify(|module, op| {
        let [base, power] = [0, 1].map(|index| {
            module
                .context()
                .shape(module.value_type(module.operand(op, index)))
        });
        crate::checks::require(base == power, "needs operands of one shape")
    })
    .syntax(assembly_format! {
        Operands, Modifiers, AttrDict, ":", TypeOf(Operand(0)), ",", TypeOf(Operand(1)),
    });

/// Its document gives the bounds in the opposite order to its name, so neither reading is taken.
const CLAMPF: OpDef = OpDef::ternary("math.clampf", FloatLike)
    .property(FAST_MATH)
    .traits(&[Trait::Pure])
    .syntax(assembly_format! {
        OperandGroup(0), "to", Space, "[", OperandGroup(1), ",", OperandGroup(2), "]", Modifiers,
        AttrDict, ":", TypeOf(Operand(0)),
    });

const IPOWI: OpDef = OpDef::binary("math.ipowi", IntegerLike).traits(&[Trait::Pure]);

pub(super) const OPS: Ops = &[
    row!("math.acos", libm::acos, &[(1.0, 0.0)]),
    row!("math.acosh", libm::acosh, &[(1.0, 0.0), (INF, INF)]),
    row!("math.asin", libm::asin, KEEPS_ZEROS),
    row!("math.asinh", libm::asinh, KEEPS_ZEROS_AND_INFINITIES),
    row!("math.atan", libm::atan, KEEPS_ZEROS),
    row!(
        "math.atanh",
        libm::atanh,
        &[(0.0, 0.0), (-0.0, -0.0), (1.0, INF), (-1.0, -INF)]
    ),
    row!("math.cbrt", libm::cbrt, KEEPS_ZEROS_AND_INFINITIES),
    (
        &unary("math.cos"),
        Meaning::new(|step| flow::<1, 1>(step, [COS])),
    ),
    row!(
        "math.cosh",
        libm::cosh,
        &[(0.0, 1.0), (-0.0, 1.0), (INF, INF), (-INF, INF)]
    ),
    row!("math.erf", libm::erf, SIGMOID),
    row!(
        "math.erfc",
        libm::erfc,
        &[(0.0, 1.0), (-0.0, 1.0), (INF, 0.0), (-INF, 2.0)]
    ),
    (
        &unary("math.exp"),
        Meaning::new(|step| flow::<1, 1>(step, [EXP])),
    ),
    row!("math.exp2", libm::exp2, EXPONENTIAL),
    row!(
        "math.expm1",
        libm::expm1,
        &[(0.0, 0.0), (-0.0, -0.0), (INF, INF), (-INF, -1.0)]
    ),
    row!("math.log", libm::log, LOGARITHM),
    row!("math.log10", libm::log10, LOGARITHM),
    row!(
        "math.log1p",
        libm::log1p,
        &[(0.0, 0.0), (-0.0, -0.0), (-1.0, -INF), (INF, INF)]
    ),
    row!("math.log2", libm::log2, LOGARITHM),
    row!(
        "math.rsqrt",
        reciprocal_root,
        &[(1.0, 1.0), (0.0, INF), (-0.0, -INF), (INF, 0.0)]
    ),
    (
        &unary("math.sin"),
        Meaning::new(|step| flow::<1, 1>(step, [SIN])),
    ),
    row!("math.sinh", libm::sinh, KEEPS_ZEROS_AND_INFINITIES),
    row!("math.tan", libm::tan, KEEPS_ZEROS),
    row!("math.tanh", libm::tanh, SIGMOID),
    (
        &binary("math.atan2"),
        Meaning::new(|step| flow::<2, 1>(step, [ATAN2])),
    ),
    (
        &binary("math.powf"),
        Meaning::new(|step| flow::<2, 1>(step, [POWER])),
    ),
    (&CLAMPF, Meaning::new(clamp)),
    (&SINCOS, Meaning::new(|step| flow::<1, 2>(step, [SIN, COS]))),
    (&FPOWI, Meaning::new(float_to_integer_power)),
    (&IPOWI, Meaning::new(integer_power)),
];

fn reciprocal_root(x: f64) -> f64 {
    x.sqrt().recip()
}

/// The flow of an op that has one function for each result.
fn flow<const OPERANDS: usize, const RESULTS: usize>(
    step: &mut Step<'_>,
    functions: [RealFunction; RESULTS],
) -> Result<Flow, Unsupported> {
    let operation = FloatOp::of(step)?;
    step.lanewise(|step, operands: [Lane; OPERANDS]| -> [Lane; RESULTS] {
        std::array::from_fn(|result| {
            let stage = result as u32;
            FloatOp { stage, ..operation }.transcendental(
                step,
                Some(functions[result]),
                &operands,
                None,
            )
        })
    })
}

/// Bounds with `min > max` give poison on LLVM's main branch, and a value in 22. So whether they
/// do is unknown too, and no proof can rest on either.
fn clamp(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let operation = FloatOp::of(step)?;
    step.lanewise(|step, operands: [Lane; 3]| {
        let mut result = operation.transcendental(step, None, &operands, None);
        let [_, min, max] = operands.map(|operand| operand.bits);
        let is_reversed = step.float(FloatPrim::Lt, operation.from, &[max, min]);
        let is_poison = step.opaque(2, &[], 1, is_reversed, "has bounds in reverse order");
        let is_poison = step.and(is_reversed, is_poison);
        step.poison_if(&mut result, is_poison, "the lower bound is above the upper");
        [result]
    })
}

fn float_to_integer_power(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let operation = FloatOp::of(step)?;
    let power = RealFunction {
        exact: ExactCases::IntegerPower,
        ..POWER
    };
    step.lanewise(|step, [base, exponent]| {
        [operation.transcendental(step, Some(power), &[base], Some(exponent))]
    })
}

/// Both operands are signed, and products wrap. A negative power is rounded toward zero. For a base
/// of 0 the lowering then divides by zero, though the op may be speculated, so nothing is assumed.
fn integer_power(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    step.lanewise(|step, operands: [Lane; 2]| {
        let [base, power] = operands.map(|operand| operand.bits);
        let width = step.width(base);
        let bits = if (1..=MAX_EXACT_POWER_WIDTH).contains(&width) {
            let (is_zero, is_negative) = (step.eq_int(base, 0), step.is_negative(power));
            let divides_by_zero = step.and(is_zero, is_negative);
            let poison = step.any(operands.map(|operand| operand.poison));
            let used = step.unless(divides_by_zero, poison);
            let unknown = step.opaque(0, &[power], width, used, "raises 0 to a negative power");
            let exact = exact_power(step, base, power);
            step.ite(used, unknown, exact)
        } else {
            step.opaque(
                0,
                &[base, power],
                width,
                Term::TRUE,
                "is not computed exactly",
            )
        };
        [Lane::defined(bits).tainted_by(step, &operands)]
    })
}

fn exact_power(terms: &mut Terms, base: Term, power: Term) -> Term {
    let (zero, one) = (terms.int_like(base, 0), terms.int_like(base, 1));
    let (mut product, mut square) = (one, base);
    for bit in 0..terms.width(power) - 1 {
        let is_set = terms.extract(power, bit, 1);
        let factor = terms.ite(is_set, square, one);
        (product, square) = (terms.mul(product, factor), terms.mul(square, square));
    }
    // The product is right for 1 and -1 under a negative power too, which has the same low bit.
    let is_unit = [terms.eq(base, one), terms.eq_int(base, -1)];
    let (is_unit, is_negative) = (terms.any(is_unit), terms.is_negative(power));
    let vanishes = terms.unless(is_negative, is_unit);
    terms.ite(vanishes, zero, product)
}
