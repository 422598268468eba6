//! Functions of real numbers, such as the sine, which each library rounds in its own way.

use foldcheck_numbers::FloatFormat;
use foldcheck_semantics::term::{FloatPrim, Term, Terms};
use foldcheck_semantics::{RealFn, Step};

/// How to compute a function nearly, and where its result is known exactly.
#[derive(Clone, Copy, Debug)]
pub struct RealFunction {
    pub compute: RealFn,
    pub exact: ExactCases,
}

/// The results on which all libraries agree, most of them because Annex F of C says so.
#[derive(Clone, Copy, Debug)]
pub enum ExactCases {
    None,
    /// A function of one operand, with each such operand and its result. NaN gives NaN.
    Points(&'static [(f64, f64)]),
    /// 1 to any power is 1, and so is anything to the power 0.
    Power,
    /// The same, with an integer for the power.
    IntegerPower,
}

impl RealFunction {
    /// The result for a step that wants one, if `f64` can stand in for the format.
    pub(super) fn estimate(
        self,
        step: &mut Step<'_>,
        format: FloatFormat,
        floats: &[Term],
        integer: Option<Term>,
    ) -> Option<Term> {
        if !step.wants_one_result() || !format.has_infinity() || format.width() > u64::BITS {
            return None;
        }
        let mut operands: Vec<_> = floats.iter().map(|&float| (float, format)).collect();
        operands.extend(integer.map(|integer| {
            let wide = FloatFormat::F64;
            (
                step.float(FloatPrim::FromInteger { signed: true }, wide, &[integer]),
                wide,
            )
        }));
        let estimate = step.estimate(self.compute, &operands, format);
        let Some(power) = integer.filter(|&power| step.width(power) > f64::MANTISSA_DIGITS) else {
            return Some(estimate);
        };
        // Rounding a long power to `f64` loses whether it is odd.
        let (is_odd, is_negative) = (step.extract(power, 0, 1), step.is_negative(floats[0]));
        let magnitude = step.float(FloatPrim::Abs, format, &[estimate]);
        let negated = step.float(FloatPrim::Neg, format, &[magnitude]);
        let flips = step.and(is_odd, is_negative);
        Some(step.ite(flips, negated, magnitude))
    }

    /// The exact result where there is one, and elsewhere `unknown`.
    pub(super) fn with_exact_cases(
        self,
        terms: &mut Terms,
        format: FloatFormat,
        operands: &[Term],
        unknown: Term,
    ) -> Term {
        if !format.has_infinity() {
            return unknown;
        }
        let number = |terms: &mut Terms, value| terms.constant(format.convert_from_f64(value).bits);
        let is = |terms: &mut Terms, operand, value| {
            let value = number(terms, value);
            terms.eq(operand, value)
        };
        let cases: Vec<(Term, f64)> = match self.exact {
            ExactCases::None => Vec::new(),
            ExactCases::Points(points) => {
                let points = points.iter().copied().chain([(f64::NAN, f64::NAN)]);
                points
                    .map(|(at, result)| (is(terms, operands[0], at), result))
                    .collect()
            }
            ExactCases::Power => [(0, 1.0), (1, 0.0), (1, -0.0)]
                .map(|(operand, at)| (is(terms, operands[operand], at), 1.0))
                .into(),
            ExactCases::IntegerPower => {
                vec![
                    (is(terms, operands[0], 1.0), 1.0),
                    (terms.eq_int(operands[1], 0), 1.0),
                ]
            }
        };
        cases
            .into_iter()
            .fold(unknown, |otherwise, (applies, result)| {
                let result = number(terms, result);
                terms.ite(applies, result, otherwise)
            })
    }
}
