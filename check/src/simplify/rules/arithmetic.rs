//! Sums, products, quotients and remainders.

use foldcheck_numbers::Bits;
use foldcheck_semantics::term::{Node, Prim, Term};
use smallvec::SmallVec;

use super::bitwise::{Leaves, chain, gather};
use crate::simplify::Rewriter;
use crate::simplify::build::{either_order, operands};
use crate::simplify::sum::Sum;

pub fn linear(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let sum = match (node.prim, node.args()) {
        (Prim::Add, &[lhs, rhs]) => Sum::of(rw, &[(lhs, 1), (rhs, 1)]),
        (Prim::Sub, &[lhs, rhs]) => Sum::of(rw, &[(lhs, 1), (rhs, -1)]),
        (Prim::Neg, &[value]) => Sum::of(rw, &[(value, -1)]),
        (Prim::Not, &[value]) => {
            let mut sum = Sum::of(rw, &[(value, -1)]);
            sum.constant = sum.constant.wrapping_sub(&Bits::one(node.width));
            sum
        }
        _ => return None,
    };
    Some(sum.build(rw))
}

fn scaled(rw: &mut Rewriter, value: Term, factor: &Bits) -> Term {
    let mut sum = Sum::zero(factor.width());
    sum.add(rw, value, factor);
    sum.build(rw)
}

pub fn scale(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let by_constant = |[value, factor]: [Term; 2]| Some((value, rw.value(factor)?.clone()));
    let (value, factor) = either_order(node).into_iter().find_map(by_constant)?;
    Some(scaled(rw, value, &factor))
}

pub fn shift_as_product(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let [value, amount] = operands(node);
    let factor = Bits::power_of_two(node.width, rw.amount(amount)?);
    Some(scaled(rw, value, &factor))
}

/// Orders the factors of a product, and moves their coefficients outside.
pub fn product(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let mut coefficient = Bits::one(node.width);
    let mut factors = Leaves::new();
    for &(mut arg) in node.args() {
        if let Some([inner, factor]) = rw.binary(arg, Prim::Mul)
            && let Some(factor) = rw.value(factor)
        {
            coefficient = coefficient.wrapping_mul(factor);
            arg = inner;
        }
        gather(rw, Prim::Mul, arg, &mut factors);
    }
    factors.sort_unstable_by_key(|&factor| rw.rank(factor));
    let product = chain(rw, Prim::Mul, &factors)?;
    Some(scaled(rw, product, &coefficient))
}

/// `x / y * y` is `x - x % y`, even for a zero divisor. Solvers do not see that.
pub fn quotient_times_divisor(rw: &mut Rewriter, node: Node) -> Option<Term> {
    either_order(node)
        .into_iter()
        .find_map(|[quotient, factor]| {
            let division = rw.terms.node(quotient);
            let remainder = match division.prim {
                Prim::UDiv => Prim::URem,
                Prim::SDiv => Prim::SRem,
                _ => return None,
            };
            let [dividend, divisor] = operands(division);
            (divisor == factor).then(|| {
                let remainder = rw.op(remainder, dividend, divisor);
                rw.op(Prim::Sub, dividend, remainder)
            })
        })
}

fn is_signed(division: Prim) -> bool {
    matches!(division, Prim::SDiv | Prim::SRem)
}

fn is_remainder(division: Prim) -> bool {
    matches!(division, Prim::URem | Prim::SRem)
}

pub fn divide_by_constant(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let [dividend, divisor] = operands(node);
    let divisor = rw.value(divisor)?.clone();
    let is_unit = divisor.is_one() || divisor.is_ones();
    Some(match node.prim {
        Prim::URem | Prim::SRem if divisor.is_zero() => dividend,
        Prim::UDiv if divisor.is_zero() => rw.constant(Bits::ones(node.width)),
        Prim::SDiv if is_unit => scaled(rw, dividend, &divisor),
        Prim::SRem if is_unit => rw.int(node.width, 0),
        Prim::UDiv if divisor.is_power_of_two() => {
            let amount = rw.int(node.width, divisor.trailing_zeros().into());
            rw.op(Prim::LShr, dividend, amount)
        }
        Prim::URem if divisor.is_power_of_two() => {
            let mask = rw.constant(divisor.wrapping_neg().not());
            rw.op(Prim::And, dividend, mask)
        }
        _ => return None,
    })
}

/// `0 / y`, `x / x`, and the remainder of a dividend that is below its divisor.
pub fn divide_trivially(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let [dividend, divisor] = operands(node);
    if dividend != divisor && !rw.value(dividend).is_some_and(Bits::is_zero) {
        let largest = rw.facts(dividend)?.range.unsigned_bounds().1;
        let is_below = largest < rw.facts(divisor)?.range.unsigned_bounds().0;
        return (node.prim == Prim::URem && is_below).then_some(dividend);
    }
    if is_remainder(node.prim) {
        return Some(rw.int(node.width, 0));
    }
    let by_zero = rw.compare_to_zero(Prim::Eq, divisor);
    let quotient = Bits::from_u64(node.width, (dividend == divisor).into());
    Some(rw.choose(by_zero, Bits::ones(node.width), quotient))
}

/// `x * y / y`, where the product is known not to overflow.
pub fn divide_product(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let [dividend, divisor] = operands(node);
    let [lhs, rhs] = rw.binary(dividend, Prim::Mul)?;
    let other = [(lhs, rhs), (rhs, lhs)]
        .into_iter()
        .find(|&(_, factor)| factor == divisor)?
        .0;
    let overflows = if is_signed(node.prim) {
        Prim::SMulOverflows
    } else {
        Prim::UMulOverflows
    };
    if rw.test(overflows, lhs, rhs) != Term::FALSE {
        return None;
    }
    if is_remainder(node.prim) {
        return Some(rw.int(node.width, 0));
    }
    let by_zero = rw.compare_to_zero(Prim::Eq, divisor);
    let all_ones = rw.constant(Bits::ones(node.width));
    Some(rw.ite(by_zero, all_ones, other))
}

pub fn divide_non_negative(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let applies = is_signed(node.prim) && node.args().iter().all(|&arg| rw.is_non_negative(arg));
    let unsigned = if is_remainder(node.prim) {
        Prim::URem
    } else {
        Prim::UDiv
    };
    applies.then(|| rw.apply(unsigned, node.args(), node.width))
}

/// Divides extended operands at their own width.
pub fn narrow_division(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let [dividend, divisor] = operands(node);
    let signed = is_signed(node.prim);
    let extended = node.args().iter().filter_map(|&arg| rw.extension(arg));
    let narrow = extended.map(|(inner, _)| rw.width(inner)).max()?;
    let same_result = match node.prim {
        Prim::UDiv => rw.never_equals(divisor, 0),
        Prim::SDiv => rw.never_equals(divisor, !0) && narrow > 1,
        _ => true,
    };
    if !same_result || !rw.fits(dividend, narrow, signed) || !rw.fits(divisor, narrow, signed) {
        return None;
    }
    let args: SmallVec<[Term; 2]> = node
        .args()
        .iter()
        .map(|&arg| rw.truncate(arg, narrow))
        .collect();
    let result = rw.apply(node.prim, &args, narrow);
    Some(rw.resize(result, node.width, signed))
}
