//! The order of a float reduction (O20).
//!
//! By default it is the order of the indices. The alternative allows any order, fused or not, and
//! either zero as the start. That is not enumerated: the reduction still runs in index order, and a
//! step is marked approximate unless every order is certain to give the same result. So a
//! counterexample stands only if it is made of small integers, on which nothing rounds.

use foldcheck_ir::{Module, Op, TypeKind, Value};
use foldcheck_numbers::{FloatFormat, Rounding};
use foldcheck_semantics::term::{FloatPrim, Term, Terms};
use foldcheck_semantics::{Element, Lane, OpenPoint, Step};
use rustc_hash::FxHashSet;

use crate::arith::{
    DIVF, MAXIMUMF, MAXIMUMNUMF, MAXNUMF, MINIMUMF, MINIMUMNUMF, MINNUMF, MULF, SELECT,
};

/// How a reduction that may round takes in each element. A minimum or a maximum never rounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accumulation {
    Sum,
    Product,
}

/// A float reduction under the alternative, which leaves its order open.
#[derive(Clone, Copy)]
pub struct OpenOrder {
    accumulation: Accumulation,
    /// How many elements are combined, as an unsigned integer.
    count: Term,
}

/// The ops of its own block whose results depend on a block argument.
pub(super) fn dependent_ops(module: &Module, argument: Value) -> Vec<Op> {
    let mut dependent = FxHashSet::from_iter([argument]);
    let ops = module.value_block(argument).into_iter();
    let mut ops = Vec::from_iter(ops.flat_map(|block| module.ops(block)));
    ops.pop();
    ops.retain(|&op| {
        let mut operands = module.walk(op).flat_map(|inner| module.operands(inner));
        let depends = operands.any(|operand| dependent.contains(operand));
        if depends {
            dependent.extend(module.results(op));
        }
        depends
    });
    ops
}

impl Accumulation {
    /// What a region does to its argument `total`, unless that cannot round.
    pub fn of(module: &Module, total: Value) -> Option<Self> {
        let context = module.context();
        let is_float = |ty| {
            let element = context.type_kind(context.element_type(ty));
            matches!(element, TypeKind::Float(_) | TypeKind::Complex(_))
        };
        let picks = [
            &MAXIMUMF,
            &MAXIMUMNUMF,
            &MAXNUMF,
            &MINIMUMF,
            &MINIMUMNUMF,
            &MINNUMF,
            &SELECT,
        ];
        let mut ops = dependent_ops(module, total);
        ops.retain(|&op| {
            module.result_types(op).into_iter().any(is_float)
                && !picks.iter().any(|pick| module.is(op, pick))
        });
        let multiplies =
            |&op: &Op| [MULF.name, DIVF.name, "complex.mul"].contains(&module.op_name(op));
        let accumulation = match ops.iter().any(multiplies) {
            true => Self::Product,
            false => Self::Sum,
        };
        (is_float(module.value_type(total)) && !ops.is_empty()).then_some(accumulation)
    }

    /// Set if the order in which `count` elements are combined is open. A rule must not ask.
    pub fn open_order(self, step: &mut Step<'_>, count: Term) -> Option<OpenOrder> {
        step.takes_alternative(OpenPoint::ReductionOrder)
            .then_some(OpenOrder {
                accumulation: self,
                count,
            })
    }
}

impl OpenOrder {
    /// Notes one step, which took `total` and `inputs` and gave `next`. The total and the result
    /// are `element`s. A reduction with no start should note its first element as added to a zero,
    /// or multiplied by 1.
    pub fn note(
        self,
        step: &mut Step<'_>,
        element: Element,
        [total, next]: [Lane; 2],
        inputs: &[(Element, Lane)],
    ) {
        let (mut certain, mut signs) = (Vec::new(), Vec::new());
        for &(element, input) in inputs {
            for (format, part) in float_parts(step, element, input.bits) {
                let is_small = is_small_integer(step, format, part);
                certain.push(step.any([is_small, input.poison]));
                signs.push(step.is_negative(part));
            }
            if matches!(element, Element::Integer(2..)) {
                signs.push(step.is_negative(input.bits));
            }
        }
        let has_sign = step.any(signs);
        let [totals, results] = [total, next].map(|lane| float_parts(step, element, lane.bits));
        for ((format, total), (_, next)) in totals.into_iter().zip(results) {
            certain.extend([total, next].map(|value| is_small_integer(step, format, value)));
            certain.push(self.is_order_free(step, format, [total, next], has_sign));
        }
        let certain = step.all(certain);
        let excused = step.any([certain, next.poison]);
        let may_differ = step.not(excused);
        step.approximate_if(may_differ, "may round in another order");
    }

    /// Whether a step between two small integers is exact wherever it comes in the order.
    fn is_order_free(
        self,
        terms: &mut Terms,
        format: FloatFormat,
        [total, next]: [Term; 2],
        has_sign: Term,
    ) -> Term {
        if !format.has_zero() {
            return Term::FALSE;
        }
        let zero = terms.constant(format.zero(false));
        let [was_zero, is_zero] =
            [total, next].map(|value| terms.float(FloatPrim::Eq, format, &[value, zero]));
        if self.accumulation == Accumulation::Product {
            // No part of a product of integers is larger than the whole, unless that is 0.
            return terms.not(is_zero);
        }
        // Any part of the sum is then within twice the limit, and so is exact.
        let nearest = Rounding::NearestEven;
        let term = terms.float(FloatPrim::Sub(nearest), format, &[next, total]);
        let from_integer = FloatPrim::FromInteger { signed: false };
        let count = terms.float(from_integer, format, &[self.count]);
        let share = terms.float(FloatPrim::Mul(nearest), format, &[term, count]);
        let is_bounded = is_small_integer(terms, format, share);
        // The zero that a sum starts from shows only if every term is -0, the first among them.
        let is_negative = terms.is_negative(next);
        let may_be_negative = terms.any([is_negative, has_sign]);
        let shows_start = terms.all([was_zero, is_zero, may_be_negative]);
        terms.unless(is_bounded, shows_start)
    }
}

fn float_parts(terms: &mut Terms, element: Element, bits: Term) -> Vec<(FloatFormat, Term)> {
    let (Element::Float(format) | Element::Complex(format)) = element else {
        return Vec::new();
    };
    let starts = (0..element.width()).step_by(format.width() as usize);
    Vec::from_iter(starts.map(|low| (format, terms.extract(bits, low, format.width()))))
}

/// Whether `value` is an integer below half the first one whose successor the format lacks.
fn is_small_integer(terms: &mut Terms, format: FloatFormat, value: Term) -> Term {
    let exponent = (format.precision() as i32).min(format.max_exponent()) - 1;
    let limit = terms.constant(format.convert_from_f64(2f64.powi(exponent)).bits);
    let magnitude = terms.float(FloatPrim::Abs, format, &[value]);
    let truncate = FloatPrim::RoundToIntegral(Rounding::TowardZero);
    let whole = terms.float(truncate, format, &[value]);
    let tests = [
        terms.float(FloatPrim::Eq, format, &[value, whole]),
        terms.float(FloatPrim::Lt, format, &[magnitude, limit]),
    ];
    terms.all(tests)
}
