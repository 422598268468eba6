//! What affine expressions mean.

use foldcheck_ir::{AffineExpr, AffineMap, AffineOp};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{Datum, Lane, Step};

use crate::meaning::{self, Comparison, Division, Wrapping};

/// `lhs op rhs`, with its UB.
pub(super) fn combine(step: &mut Step<'_>, op: AffineOp, lhs: Lane, rhs: Lane) -> Lane {
    let bits = match op {
        AffineOp::Add => without_overflow(step, Wrapping::Add, lhs, rhs),
        AffineOp::Mul => without_overflow(step, Wrapping::Mul, lhs, rhs),
        AffineOp::FloorDiv | AffineOp::CeilDiv | AffineOp::Mod => {
            require_positive(step, rhs);
            divide(step, op, lhs.bits, rhs.bits)
        }
    };
    Lane::defined(bits).tainted_by(step, &[lhs, rhs])
}

fn without_overflow(step: &mut Step<'_>, operation: Wrapping, lhs: Lane, rhs: Lane) -> Term {
    let overflows = operation.overflows(step, true, lhs.bits, rhs.bits);
    let poison = step.any([lhs.poison, rhs.poison]);
    let overflows = step.unless(overflows, poison);
    step.ub_if(overflows, "signed overflow in an affine computation");
    // Even MLIR's parser regroups sums, which moves where they overflow.
    step.approximate_if(
        overflows,
        "overflows in an order of evaluation that MLIR does not fix",
    );
    operation.bits(step, lhs.bits, rhs.bits)
}

/// A division or remainder by a positive number.
pub(crate) fn divide(step: &mut Step<'_>, op: AffineOp, lhs: Term, rhs: Term) -> Term {
    match op {
        AffineOp::FloorDiv => Division::FloorSigned.bits(step, lhs, rhs),
        AffineOp::CeilDiv => Division::CeilSigned.bits(step, lhs, rhs),
        _ => {
            let remainder = step.srem(lhs, rhs);
            let (is_negative, raised) = (step.is_negative(remainder), step.add(remainder, rhs));
            step.ite(is_negative, raised, remainder)
        }
    }
}

/// It is UB for a divisor, modulus or basis not to be positive.
pub(super) fn require_positive(step: &mut Step<'_>, divisor: Lane) {
    let zero = step.int_like(divisor.bits, 0);
    let not_positive = step.sle(divisor.bits, zero);
    meaning::note_bad_divisor(
        step,
        divisor,
        not_positive,
        "a divisor, modulus or basis is not positive",
    );
}

pub(super) fn evaluate(
    step: &mut Step<'_>,
    expr: &AffineExpr,
    dims: u32,
    operands: &[Datum],
) -> Lane {
    match expr {
        AffineExpr::Dim(index) => operands[*index as usize].scalar(),
        AffineExpr::Symbol(index) => operands[(dims + index) as usize].scalar(),
        AffineExpr::Constant(value) => {
            let width = step.index_width();
            Lane::defined(step.int(width, *value))
        }
        AffineExpr::Binary(op, lhs, rhs) => {
            let [lhs, rhs] = [lhs, rhs].map(|side| evaluate(step, side, dims, operands));
            combine(step, *op, lhs, rhs)
        }
    }
}

/// Every result of `map`.
pub(crate) fn results(step: &mut Step<'_>, map: &AffineMap, operands: &[Datum]) -> Vec<Lane> {
    let exprs = map.results.iter();
    exprs
        .map(|expr| evaluate(step, expr, map.dims, operands))
        .collect()
}

/// The result of `map` that `wins` against all its others.
pub(super) fn extreme_result(
    step: &mut Step<'_>,
    map: &AffineMap,
    operands: &[Datum],
    wins: Comparison,
) -> Lane {
    let results = results(step, map, operands);
    extreme(step, &results, wins)
}

pub(super) fn extreme(step: &mut Step<'_>, results: &[Lane], wins: Comparison) -> Lane {
    let best = results[1..].iter().fold(results[0].bits, |best, result| {
        wins.pick(step, best, result.bits)
    });
    Lane::defined(best).tainted_by(step, results)
}
