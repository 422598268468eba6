//! Arithmetic on complex numbers.
//!
//! Sums, differences, negations and comparisons work on each part, exactly as `arith` does. A product
//! is the textbook one. MLIR's lowerings differ in how they round everything else, so to a proof each
//! part of such a result is an unknown pure function, and a run estimates the principal value.

use foldcheck_ir::TypeConstraint::Bool;
use foldcheck_ir::{OpDef, Trait, ValueDef};
use foldcheck_numbers::FloatFormat;
use foldcheck_numbers::Rounding::NearestEven;
use foldcheck_semantics::term::{FloatPrim, Term};
use foldcheck_semantics::{Flow, Lane, Meaning, RealFn, Step, Unsupported};
use libm::{atan2, cos, cosh, exp, hypot, log, sin, sinh};

use super::COMPLEX;
use crate::Ops;
use crate::arith::FAST_MATH;
use crate::meaning::{ExactCases, FloatOp, RealFunction};

const ADD: FloatPrim = FloatPrim::Add(NearestEven);
const SUB: FloatPrim = FloatPrim::Sub(NearestEven);
const MUL: FloatPrim = FloatPrim::Mul(NearestEven);

/// The real part, then the imaginary one.
type Parts = [Lane; 2];

const fn unary(name: &'static str) -> OpDef {
    super::unary(name).not_generated()
}

const fn real_valued(name: &'static str) -> OpDef {
    super::real_valued(name).not_generated()
}

const fn binary(name: &'static str) -> OpDef {
    OpDef::binary(name, COMPLEX)
        .property(FAST_MATH)
        .traits(&[Trait::Pure])
        .not_generated()
}

const fn comparison(name: &'static str) -> OpDef {
    OpDef::binary(name, COMPLEX)
        .results(&[])
        .result(ValueDef::single("result", Bool))
        .traits(&[Trait::Pure])
        .not_generated()
}

/// The row of a function of one number, from each part of its result.
macro_rules! function {
    ($name:literal, $real:expr, $imaginary:expr) => {
        (
            &unary($name),
            Meaning::new(|step| estimated(step, [$real, $imaginary])),
        )
    };
}

pub(super) const OPS: Ops = &[
    (
        &binary("complex.add"),
        Meaning::new(|step| on_each_part(step, ADD)),
    ),
    (
        &binary("complex.sub"),
        Meaning::new(|step| on_each_part(step, SUB)),
    ),
    (
        &binary("complex.mul"),
        Meaning::new(|step| on_parts(step, multiply)),
    ),
    (
        &binary("complex.div"),
        Meaning::new(|step| on_parts(step, divide)),
    ),
    (
        &binary("complex.pow"),
        Meaning::new(|step| on_parts(step, unknown)),
    ),
    (
        &binary("complex.atan2"),
        Meaning::new(|step| on_parts(step, unknown)),
    ),
    (&unary("complex.neg"), Meaning::new(|step| negate(step, 0))),
    (&unary("complex.conj"), Meaning::new(|step| negate(step, 1))),
    (
        &comparison("complex.eq"),
        Meaning::new(|step| compare(step, true)),
    ),
    (
        &comparison("complex.neq"),
        Meaning::new(|step| compare(step, false)),
    ),
    (
        &real_valued("complex.abs"),
        Meaning::new(|step| estimated(step, [hypot])),
    ),
    (
        &real_valued("complex.angle"),
        Meaning::new(|step| estimated(step, [|x, y| atan2(y, x)])),
    ),
    function!("complex.exp", |x, y| exp(x) * cos(y), |x, y| exp(x)
        * sin(y)),
    function!(
        "complex.expm1",
        |x, y| libm::expm1(x) * cos(y) - 2.0 * sin(y / 2.0).powi(2),
        |x, y| exp(x) * sin(y)
    ),
    function!("complex.log", |x, y| log(hypot(x, y)), |x, y| atan2(y, x)),
    function!(
        "complex.log1p",
        |x, y| libm::log1p(x * (x + 2.0) + y * y) / 2.0,
        |x, y| atan2(y, x + 1.0)
    ),
    function!("complex.sqrt", |x, y| power(x, y, 0.5, cos), |x, y| power(
        x, y, 0.5, sin
    )),
    function!(
        "complex.rsqrt",
        |x, y| power(x, y, -0.5, cos),
        |x, y| power(x, y, -0.5, sin)
    ),
    function!("complex.sign", direction, |x, y| direction(y, x)),
    function!("complex.sin", |x, y| sin(x) * cosh(y), |x, y| cos(x)
        * sinh(y)),
    function!("complex.cos", |x, y| cos(x) * cosh(y), |x, y| -sin(x)
        * sinh(y)),
    function!("complex.tan", |x, y| tangent(sin(2.0 * x), x, y), |x, y| {
        tangent(sinh(2.0 * y), x, y)
    }),
    function!(
        "complex.tanh",
        |x, y| tangent(sinh(2.0 * x), y, x),
        |x, y| tangent(sin(2.0 * y), y, x)
    ),
];

/// One part of a real power, where `part` is the cosine or the sine.
fn power(x: f64, y: f64, exponent: f64, part: fn(f64) -> f64) -> f64 {
    libm::pow(hypot(x, y), exponent) * part(atan2(y, x) * exponent)
}

fn direction(part: f64, other: f64) -> f64 {
    if part == 0.0 {
        part
    } else {
        part / hypot(part, other)
    }
}

fn tangent(numerator: f64, circular: f64, hyperbolic: f64) -> f64 {
    numerator / (cos(2.0 * circular) + cosh(2.0 * hyperbolic))
}

fn split(step: &mut Step<'_>, number: Lane) -> Parts {
    let width = step.width(number.bits) / 2;
    [0, width].map(|low| Lane {
        bits: step.extract(number.bits, low, width),
        ..number
    })
}

/// The number with these parts, or the one part itself.
fn join(step: &mut Step<'_>, parts: &[Lane]) -> Lane {
    let bits = parts[1..]
        .iter()
        .fold(parts[0].bits, |low, high| step.concat(high.bits, low));
    Lane::defined(bits).tainted_by(step, parts)
}

fn on_parts(
    step: &mut Step<'_>,
    compute: impl Fn(&mut Step<'_>, FloatOp, [Parts; 2]) -> Parts + 'static,
) -> Result<Flow, Unsupported> {
    let operation = FloatOp::of(step)?;
    step.lanewise(move |step, numbers: [Lane; 2]| {
        let numbers = numbers.map(|number| split(step, number));
        let parts = compute(step, operation, numbers);
        [join(step, &parts)]
    })
}

fn on_each_part(step: &mut Step<'_>, prim: FloatPrim) -> Result<Flow, Unsupported> {
    on_parts(step, move |step, operation, [lhs, rhs]| {
        [0, 1].map(|part| {
            FloatOp {
                stage: part as u32,
                ..operation
            }
            .primitive(step, prim, &[lhs[part], rhs[part]])
        })
    })
}

/// Negates the parts from `first` on.
fn negate(step: &mut Step<'_>, first: usize) -> Result<Flow, Unsupported> {
    let operation = FloatOp::of(step)?;
    step.lanewise(move |step, [number]| {
        let mut parts = split(step, number);
        for part in &mut parts[first..] {
            *part = operation.primitive(step, FloatPrim::Neg, &[*part]);
        }
        [join(step, &parts)]
    })
}

fn compare(step: &mut Step<'_>, if_equal: bool) -> Result<Flow, Unsupported> {
    let format = step.operand_format(0)?;
    step.elementwise(move |step, numbers: [Term; 2]| {
        let [lhs, rhs] = numbers.map(|number| split(step, Lane::defined(number)));
        let equal =
            [0, 1].map(|part| step.float(FloatPrim::Eq, format, &[lhs[part].bits, rhs[part].bits]));
        let equal = step.all(equal);
        [Lane::defined(if if_equal {
            equal
        } else {
            step.not(equal)
        })]
    })
}

/// Where both parts come out as NaN, MLIR 19 looks for an infinite product as C does, and 22 does not.
fn multiply(step: &mut Step<'_>, operation: FloatOp, [[a, b], [c, d]]: [Parts; 2]) -> Parts {
    let mut stage = 0;
    let mut apply = |step: &mut Step<'_>, prim, operands: [Lane; 2]| {
        stage += 1;
        FloatOp { stage, ..operation }.primitive(step, prim, &operands)
    };
    let [ac, bd, bc, ad] =
        [[a, c], [b, d], [b, c], [a, d]].map(|factors| apply(step, MUL, factors));
    let mut parts = [apply(step, SUB, [ac, bd]), apply(step, ADD, [bc, ad])];
    let format = operation.from;
    let are_nan = parts.map(|part| step.float(FloatPrim::IsNan, format, &[part.bits]));
    let are_nan = step.all(are_nan);
    let reason = "may give an infinity in place of a NaN";
    if step.wants_one_result() {
        step.approximate_if(are_nan, reason);
        return parts;
    }
    let chosen = step.choose(1, are_nan);
    let recovers = step.and(are_nan, chosen);
    let arguments = [a, b, c, d].map(|part| step.float(FloatPrim::Canonical, format, &[part.bits]));
    for (part, function) in parts.iter_mut().zip([1, 3]) {
        let recovered = step.opaque(function, &arguments, format.width(), recovers, reason);
        part.bits = step.ite(recovers, recovered, part.bits);
    }
    parts
}

/// Each part is an unknown function, which a run cannot compute.
fn unknown(step: &mut Step<'_>, operation: FloatOp, numbers: [Parts; 2]) -> Parts {
    [0, 1].map(|stage| {
        FloatOp { stage, ..operation }.transcendental(step, None, numbers.as_flattened(), None)
    })
}

/// A run takes the textbook quotient in `f64` as its estimate. The ways of dividing differ where a
/// part is large, small or not finite.
fn divide(step: &mut Step<'_>, operation: FloatOp, numbers: [Parts; 2]) -> Parts {
    let (format, wide) = (operation.from, FloatFormat::F64);
    if !step.wants_one_result() {
        return unknown(step, operation, numbers);
    }
    let [[a, b], [c, d]] = numbers.map(|parts| {
        parts.map(|part| step.float(FloatPrim::Convert(wide, NearestEven), format, &[part.bits]))
    });
    let [zero, least, most] =
        [0.0, 1.0 / 64.0, 64.0].map(|value| step.constant(wide.convert_from_f64(value).bits));
    let mut apply = |prim, operands: &[Term]| step.float(prim, wide, operands);
    let tests = [a, b, c, d].map(|part| {
        let size = apply(FloatPrim::Abs, &[part]);
        [
            (FloatPrim::Eq, [zero, size]),
            (FloatPrim::Lt, [least, size]),
            (FloatPrim::Lt, [size, most]),
        ]
        .map(|(test, operands)| apply(test, &operands))
    });
    let [norm, real, imaginary] = [
        (ADD, [c, c], [d, d]),
        (ADD, [a, c], [b, d]),
        (SUB, [b, c], [a, d]),
    ]
    .map(|(prim, first, second)| {
        let products = [apply(MUL, &first), apply(MUL, &second)];
        apply(prim, &products)
    });
    let quotient = [real, imaginary].map(|part| {
        let part = apply(FloatPrim::Div(NearestEven), &[part, norm]);
        apply(FloatPrim::Convert(format, NearestEven), &[part])
    });
    for [is_zero, is_above, is_below] in tests {
        let is_moderate = step.and(is_above, is_below);
        let is_ordinary = step.or(is_zero, is_moderate);
        let is_extreme = step.not(is_ordinary);
        step.approximate_if(
            is_extreme,
            "divides numbers on which the ways of dividing differ",
        );
    }
    quotient.map(|part| {
        let part = Lane::defined(part).tainted_by(step, numbers.as_flattened());
        operation.transcendental(step, Some(real_function(|x, _| x)), &[part], None)
    })
}

fn real_function(compute: RealFn) -> RealFunction {
    RealFunction {
        compute,
        exact: ExactCases::None,
    }
}

/// The flow of an op of one number, with a function of its parts for each part of the result.
fn estimated<const PARTS: usize>(
    step: &mut Step<'_>,
    functions: [RealFn; PARTS],
) -> Result<Flow, Unsupported> {
    let operation = FloatOp::of(step)?;
    step.lanewise(move |step, [number]| {
        let operands = split(step, number);
        let parts: [Lane; PARTS] = std::array::from_fn(|part| {
            let (stage, function) = (part as u32, real_function(functions[part]));
            FloatOp { stage, ..operation }.transcendental(step, Some(function), &operands, None)
        });
        [join(step, &parts)]
    })
}
