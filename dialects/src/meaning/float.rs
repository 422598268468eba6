//! Float operations on one lane, with their fast-math flags and their NaNs.

use foldcheck_numbers::{Bits, FloatFormat, Rounding};
use foldcheck_semantics::term::{FloatPrim, Prim, Term, Terms};
use foldcheck_semantics::{Flow, Lane, OpenPoint, Step, Unsupported};
use smallvec::SmallVec;

use super::RealFunction;
use super::nan::{is_signaling, with_any_nan};
use crate::arith::{FAST_MATH, FastMath};
use crate::llvm;

const NO_EXACT_MEANING: &str = "has fast-math flags with no exact meaning";
const UNREPRESENTABLE: &str = "has a result that its type cannot hold";

type Operands = SmallVec<[Term; 3]>;

/// Computes a result from the bits of the operands.
type Compute<'f> = &'f dyn Fn(&mut Step<'_>, &[Term]) -> Term;

/// One float operation, of which an op may be made of several.
#[derive(Clone, Copy, Debug)]
pub struct FloatOp {
    /// The format of the operands.
    pub from: FloatFormat,
    /// The format of the result, if that is a float.
    pub to: Option<FloatFormat>,
    pub flags: FastMath,
    /// Whether the order of the first two operands does not matter.
    pub commutes: bool,
    /// Tells apart the operations of one op.
    pub stage: u32,
}

/// Which end of the order an operation picks. -0 is below +0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extremum {
    Minimum,
    Maximum,
}

/// What a minimum or maximum gives when just one operand is NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NanRule {
    /// A NaN.
    Propagate,
    /// The other operand.
    Ignore,
    /// The other operand, or perhaps a NaN if this one signals (O5). Either zero may win.
    IgnoreLoosely,
}

impl FloatOp {
    /// The operation of an op, from its first operand, its first result and its flags.
    pub fn of(step: &Step<'_>) -> Result<Self, Unsupported> {
        let flags = FastMath(step.flags(&FAST_MATH) | step.flags(&llvm::FAST_MATH));
        Ok(Self {
            from: step.operand_format(0)?,
            to: step.result_format(0).ok(),
            flags,
            commutes: false,
            stage: 0,
        })
    }

    /// The flow of an elementwise op of `N` operands that is one primitive.
    pub fn primitive_flow<const N: usize>(
        step: &mut Step<'_>,
        prim: FloatPrim,
    ) -> Result<Flow, Unsupported> {
        let operation = Self::of(step)?;
        step.lanewise(|step, lanes: [Lane; N]| [operation.primitive(step, prim, &lanes)])
    }

    /// A primitive that gives a float.
    pub fn primitive(self, step: &mut Step<'_>, prim: FloatPrim, operands: &[Lane]) -> Lane {
        let commutes = matches!(
            prim,
            FloatPrim::Add(_) | FloatPrim::Mul(_) | FloatPrim::Fma(_)
        );
        let operation = Self { commutes, ..self };
        operation.apply(step, operands, &|step, bits| {
            let mut result = step.float(prim, self.from, bits);
            if !matches!(prim, FloatPrim::Neg | FloatPrim::Abs) {
                result = self.with_any_nan(step, bits, result);
            }
            let unrepresentable = is_unrepresentable(step, prim, self.from, bits);
            if unrepresentable == Term::FALSE {
                return result;
            }
            let poison = step.any(operands.iter().map(|operand| operand.poison));
            let (arguments, used) = (
                operation.arguments(step, bits),
                step.unless(unrepresentable, poison),
            );
            step.unspecified_if(
                used,
                result,
                Prim::Float(prim, self.from),
                &arguments,
                UNREPRESENTABLE,
            )
        })
    }

    /// `operand` in the format `to`.
    pub fn convert(
        self,
        step: &mut Step<'_>,
        operand: Lane,
        to: FloatFormat,
        rounding: Rounding,
    ) -> Lane {
        Self {
            to: Some(to),
            ..self
        }
        .primitive(step, FloatPrim::Convert(to, rounding), &[operand])
    }

    /// The float of format `to` that is nearest to an integer.
    pub fn from_integer(step: &mut Step<'_>, integer: Lane, signed: bool, to: FloatFormat) -> Lane {
        let prim = FloatPrim::FromInteger { signed };
        let mut bits = step.float(prim, to, &[integer.bits]);
        if !to.has_zero() {
            let zero = step.int_like(integer.bits, 0);
            let not_positive = if signed {
                step.sle(integer.bits, zero)
            } else {
                step.eq(integer.bits, zero)
            };
            let used = step.unless(not_positive, integer.poison);
            bits = step.unspecified_if(
                used,
                bits,
                Prim::Float(prim, to),
                &[integer.bits],
                UNREPRESENTABLE,
            );
        }
        Lane {
            bits,
            poison: integer.poison,
        }
    }

    /// The minimum or maximum of two operands. As in LLVM, `nsz` only lets either of two opposite
    /// zeros win, so two zeros of one sign keep it.
    pub fn extremum(
        self,
        step: &mut Step<'_>,
        end: Extremum,
        rule: NanRule,
        operands: [Lane; 2],
    ) -> Lane {
        let either_zero = self.flags.contains(FastMath::NSZ);
        let bits = operands.iter().map(|operand| operand.bits).collect();
        Self {
            commutes: true,
            ..self
        }
        .apply_to_bits(step, &operands, bits, &|step, bits| {
            let exact = extremum(step, self.from, end, rule, either_zero, [bits[0], bits[1]]);
            self.with_any_nan(step, bits, exact)
        })
    }

    /// A function of `operands`, and perhaps of an integer, that has no exact meaning. Each stage
    /// has its own.
    ///
    /// A proof sees an unknown pure function, but for the exact cases of `real`. Those never count
    /// against a rewrite, since an approximation may miss them. A run computes `real`.
    pub fn transcendental(
        self,
        step: &mut Step<'_>,
        real: Option<RealFunction>,
        operands: &[Lane],
        integer: Option<Lane>,
    ) -> Lane {
        // Each set of flags has its own unknown function, which covers any approximation.
        let is_loose = self.flags.intersects(FastMath::INEXACT);
        let flags = FastMath(self.flags.0 & !FastMath::INEXACT.0);
        let (format, integer_bits) = (self.from, integer.map(|integer| integer.bits));
        let result = Self { flags, ..self }.apply(step, operands, &|step, bits| {
            let estimate = real.and_then(|real| real.estimate(step, format, bits, integer_bits));
            if estimate.is_some() && is_loose {
                step.approximate_if(Term::TRUE, NO_EXACT_MEANING);
            }
            let exact = estimate.unwrap_or_else(|| {
                let mut arguments = self.arguments(step, bits);
                arguments.extend(integer_bits);
                let (function, reason) = (2 * self.stage + 1, "is not computed exactly");
                let unknown = step.opaque(function, &arguments, format.width(), Term::TRUE, reason);
                match real {
                    Some(real) if !is_loose => {
                        real.with_exact_cases(step, format, &arguments, unknown)
                    }
                    _ => unknown,
                }
            });
            self.with_any_nan(step, bits, exact)
        });
        result.tainted_by(step, integer.as_slice())
    }

    /// Whether `value` is zero or subnormal.
    pub fn is_below_normal(terms: &mut Terms, format: FloatFormat, value: Term) -> Term {
        if !format.has_zero() {
            return Term::FALSE;
        }
        // A stored integer bit lies just above the fraction, and is set in a normal number.
        let normal = 1 << format.exponent_position() | 1 << format.fraction_bits();
        let normal = terms.constant(Bits::from_u128(format.width(), normal));
        let magnitude = terms.float(FloatPrim::Abs, format, &[value]);
        terms.float(FloatPrim::Lt, format, &[magnitude, normal])
    }

    /// `exact`, with any NaN that `operands` allow in place of the canonical one.
    pub fn with_any_nan(self, step: &mut Step<'_>, operands: &[Term], exact: Term) -> Term {
        self.to.map_or(exact, |to| {
            with_any_nan(step, self.from, operands, to, exact)
        })
    }

    /// What `compute` gives, as loosened by the flags. A poison operand makes it poison.
    pub fn apply(self, step: &mut Step<'_>, operands: &[Lane], compute: Compute<'_>) -> Lane {
        let mut bits: Operands = operands.iter().map(|operand| operand.bits).collect();
        if self.flags.contains(FastMath::NSZ) {
            bits.iter_mut()
                .for_each(|bits| *bits = with_either_zero(step, self.from, *bits));
        }
        self.apply_to_bits(step, operands, bits, compute)
    }

    /// As [`FloatOp::apply`], once `nsz` has had its effect on the operands, which gave `bits`.
    fn apply_to_bits(
        self,
        step: &mut Step<'_>,
        operands: &[Lane],
        mut bits: Operands,
        compute: Compute<'_>,
    ) -> Lane {
        if self.from.stores_integer_bit() {
            for operand in operands {
                approximate_second_encoding(step, self.from, operand.bits);
            }
        }
        // Canonicalizing moves constants to the right, and both sides should build the same terms.
        // An order by age would not do that, since ages differ between the sides of a rewrite.
        let is_constant = |bits| step.as_constant(bits).is_some();
        if self.commutes && is_constant(bits[0]) && !is_constant(bits[1]) {
            bits.swap(0, 1);
        }
        let mut result = compute(step, &bits);
        if self.flags.intersects(FastMath::INEXACT) {
            step.approximate_if(Term::TRUE, NO_EXACT_MEANING);
        }
        if self.flags.intersects(FastMath::INEXACT) && !step.wants_one_result() {
            let (arguments, deviates) = (self.arguments(step, &bits), step.choose(1, result));
            let unknown = step.opaque(
                2 * self.stage,
                &arguments,
                step.width(result),
                deviates,
                NO_EXACT_MEANING,
            );
            result = step.ite(deviates, unknown, result);
        }
        if let Some(to) = self.to
            && self.flags.contains(FastMath::NSZ)
            && step.takes_alternative(OpenPoint::SignedZeroResults)
        {
            result = with_either_zero(step, to, result);
        }
        let mut result = Lane::defined(result);
        self.poison_non_finite(step, operands, &mut result);
        result.tainted_by(step, operands)
    }

    fn poison_non_finite(self, step: &mut Step<'_>, operands: &[Lane], result: &mut Lane) {
        let promises = [
            (FastMath::NNAN, FloatPrim::IsNan, "a NaN under nnan"),
            (
                FastMath::NINF,
                FloatPrim::IsInfinite,
                "an infinity under ninf",
            ),
        ];
        for (_, test, reason) in promises
            .into_iter()
            .filter(|promise| self.flags.contains(promise.0))
        {
            let values = operands.iter().map(|operand| (self.from, operand.bits));
            let values = values.chain(self.to.map(|to| (to, result.bits)));
            let tests: SmallVec<[Term; 4]> = values
                .map(|(format, bits)| step.float(test, format, &[bits]))
                .collect();
            let broken = step.any(tests);
            step.poison_if(result, broken, reason);
        }
    }

    /// What an opaque function may depend on: not the bits of a NaN, nor an order that commutes.
    fn arguments(self, terms: &mut Terms, bits: &[Term]) -> Operands {
        let mut arguments: Operands = bits
            .iter()
            .map(|&bits| terms.float(FloatPrim::Canonical, self.from, &[bits]))
            .collect();
        if self.commutes {
            let (lhs, rhs) = (arguments[0], arguments[1]);
            let in_order = terms.ult(lhs, rhs);
            (arguments[0], arguments[1]) =
                (terms.ite(in_order, lhs, rhs), terms.ite(in_order, rhs, lhs));
        }
        arguments
    }
}

/// A number whose integer bit is set and whose exponent field is 0 also has a proper encoding.
/// Nothing says which of the two an op gives.
fn approximate_second_encoding(step: &mut Step<'_>, format: FloatFormat, value: Term) {
    let exponent_and_integer_bit =
        step.extract(value, format.fraction_bits(), format.exponent_bits() + 1);
    let is_improper = step.eq_int(exponent_and_integer_bit, 1);
    step.approximate_if(is_improper, "has a pseudo-denormal operand");
}

fn is_zero(terms: &mut Terms, format: FloatFormat, value: Term) -> Term {
    let zero = terms.constant(format.zero(false));
    terms.float(FloatPrim::Eq, format, &[value, zero])
}

fn is_at_most(terms: &mut Terms, format: FloatFormat, lhs: Term, rhs: Term) -> Term {
    let tests = [FloatPrim::Lt, FloatPrim::Eq].map(|test| terms.float(test, format, &[lhs, rhs]));
    terms.any(tests)
}

/// `value`, or the other zero if it is one.
fn with_either_zero(step: &mut Step<'_>, format: FloatFormat, value: Term) -> Term {
    if !format.has_negative_zero() {
        return value;
    }
    let (is_zero, chosen) = (is_zero(step, format, value), step.choose(1, value));
    let (flips, flipped) = (
        step.and(is_zero, chosen),
        step.float(FloatPrim::Neg, format, &[value]),
    );
    step.ite(flips, flipped, value)
}

fn extremum(
    step: &mut Step<'_>,
    format: FloatFormat,
    end: Extremum,
    rule: NanRule,
    either_zero: bool,
    operands: [Term; 2],
) -> Term {
    let [lhs, rhs] = operands.map(|operand| step.float(FloatPrim::Canonical, format, &[operand]));
    let (equal, less) = (
        step.float(FloatPrim::Eq, format, &[lhs, rhs]),
        step.float(FloatPrim::Lt, format, &[lhs, rhs]),
    );
    let mut lower_of_equals = step.is_negative(lhs);
    let mut nan_wins = if rule == NanRule::Propagate {
        Term::TRUE
    } else {
        Term::FALSE
    };
    if either_zero || rule == NanRule::IgnoreLoosely {
        let about = step.xor(lhs, rhs);
        let deviates = step.choose(1, about);
        lower_of_equals = step.xor(lower_of_equals, deviates);
        if rule == NanRule::IgnoreLoosely {
            let signals = operands.map(|operand| is_signaling(step, format, operand));
            let signals = step.any(signals);
            nan_wins = step.and(signals, deviates);
        }
    }
    let is_lower = step.ite(equal, lower_of_equals, less);
    let ordered = match end {
        Extremum::Minimum => step.ite(is_lower, lhs, rhs),
        Extremum::Maximum => step.ite(is_lower, rhs, lhs),
    };
    [(rhs, lhs), (lhs, rhs)]
        .into_iter()
        .fold(ordered, |result, (operand, other)| {
            let is_nan = step.float(FloatPrim::IsNan, format, &[operand]);
            let if_nan = match nan_wins {
                Term::TRUE => operand,
                Term::FALSE => other,
                _ => step.ite(nan_wins, operand, other),
            };
            step.ite(is_nan, if_nan, result)
        })
}

/// When the result is an infinity, a NaN, zero or negative, and its format has no such value (O15).
fn is_unrepresentable(
    terms: &mut Terms,
    prim: FloatPrim,
    format: FloatFormat,
    operands: &[Term],
) -> Term {
    let first = operands[0];
    match prim {
        FloatPrim::Convert(to, _) => is_missing_from(terms, to, format, first),
        _ if format.has_infinity() => Term::FALSE,
        FloatPrim::Div(_) if format.has_zero() && format.has_nan() => {
            let by_zero = is_zero(terms, format, operands[1]);
            let gives_nan = [
                is_zero(terms, format, first),
                terms.float(FloatPrim::IsNan, format, &[first]),
            ];
            let gives_nan = terms.any(gives_nan);
            terms.unless(by_zero, gives_nan)
        }
        FloatPrim::Div(_) | FloatPrim::Rem if !format.has_nan() => {
            is_zero(terms, format, operands[1])
        }
        FloatPrim::Sqrt if !format.has_nan() => {
            let zero = terms.constant(format.zero(false));
            terms.float(FloatPrim::Lt, format, &[first, zero])
        }
        _ if format.has_zero() => Term::FALSE,
        // Only powers of two are left.
        FloatPrim::Neg => Term::TRUE,
        FloatPrim::Sub(_) => is_at_most(terms, format, first, operands[1]),
        FloatPrim::Rem => is_at_most(terms, format, operands[1], first),
        FloatPrim::RoundToIntegral(_) => {
            let one = terms.constant(format.one(false));
            terms.float(FloatPrim::Lt, format, &[first, one])
        }
        _ => Term::FALSE,
    }
}

/// Whether the format `to` has no value of the kind of `value`.
fn is_missing_from(terms: &mut Terms, to: FloatFormat, from: FloatFormat, value: Term) -> Term {
    let mut kinds = Operands::new();
    if from.has_infinity() && !to.has_infinity() {
        kinds.push(terms.float(FloatPrim::IsInfinite, from, &[value]));
    }
    if from.has_nan() && !to.has_nan() {
        kinds.push(terms.float(FloatPrim::IsNan, from, &[value]));
    }
    if from.has_zero() && !to.has_zero() {
        let zero = terms.constant(from.zero(false));
        kinds.push(is_at_most(terms, from, value, zero));
    }
    terms.any(kinds)
}
