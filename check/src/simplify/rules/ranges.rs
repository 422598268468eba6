//! Every comparison with a constant says that a term lies in a range, and takes one form.
//!
//! That form is `x == k` or `x - start <u size`, perhaps negated, where `x` is as bare as it can be
//! made. So all that is known of `x` meets in one place.

use foldcheck_semantics::term::{Node, Prim, Term};

use crate::simplify::build::operands;
use crate::simplify::range::{Steps, as_signed, low_bits};
use crate::simplify::{Facts, MAX_RULE_DEPTH, Range, Rewriter};

pub fn compare_with_constant(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let [lhs, rhs] = operands(node);
    let width = rw.width(lhs);
    let least = if node.prim == Prim::Slt {
        1u128.checked_shl(width - 1)?
    } else {
        0
    };
    let (subject, fails) = match (node.prim, rw.small_value(lhs), rw.small_value(rhs)) {
        (Prim::Eq, _, Some(value)) => return Some(lies_in(rw, lhs, Range::single(width, value))),
        (Prim::Ult | Prim::Slt, _, Some(bound)) => {
            (lhs, Range::between(width, bound, least.wrapping_sub(1)))
        }
        (Prim::Ult | Prim::Slt, Some(bound), _) => (rhs, Range::between(width, least, bound)),
        _ => return None,
    };
    Some(lies_outside(rw, subject, fails))
}

pub fn lies_outside(rw: &mut Rewriter, subject: Term, range: Range) -> Term {
    range
        .complement()
        .map_or(Term::FALSE, |others| lies_in(rw, subject, others))
}

/// The normal form of "`subject` lies in `range`".
pub fn lies_in(rw: &mut Rewriter, subject: Term, range: Range) -> Term {
    let facts = rw.facts(subject).expect("a range has a tracked width");
    let Some(others) = range
        .complement()
        .filter(|&others| rw.may_lie_in(subject, facts, others))
    else {
        return Term::TRUE;
    };
    if !rw.may_lie_in(subject, facts, range) {
        return Term::FALSE;
    }
    if range.width == 1 {
        return rw.not_if(range.start == 0, subject);
    }
    if rw.depth < MAX_RULE_DEPTH {
        rw.depth += 1;
        let inner = look_through(rw, subject, range);
        rw.depth -= 1;
        if let Some(inner) = inner {
            return inner;
        }
    }
    // Of a range and its complement, one is spelled out and the other is its negation.
    let holds_largest = range.contains(facts.range.unsigned_bounds().1);
    let (range, others) = (tightened(range, facts), tightened(others, facts));
    let negate = match (range.span, others.span) {
        (0, 1..) => false,
        (1.., 0) => true,
        _ => holds_largest,
    };
    let check = spell_out(rw, subject, if negate { others } else { range });
    rw.not_if(negate, check)
}

/// The range without the values that the subject cannot take, where that leaves one piece.
fn tightened(range: Range, facts: Facts) -> Range {
    match range.common_pieces(facts.range) {
        [Some(piece), None] | [None, Some(piece)] => piece,
        _ => range,
    }
}

fn spell_out(rw: &mut Rewriter, subject: Term, range: Range) -> Term {
    let width = range.width;
    if range.span == 0 {
        let value = rw.int(width, range.start);
        return rw.finished(Prim::Eq, &[subject, value], 1);
    }
    let mut moved = subject;
    if range.start != 0 {
        let offset = rw.int(width, range.start.wrapping_neg());
        moved = rw.finished(Prim::Add, &[subject, offset], width);
    }
    let size = rw.int(width, range.span + 1);
    rw.finished(Prim::Ult, &[moved, size], 1)
}

/// Moves the question to the operand of `subject`, where the answer is again a range.
fn look_through(rw: &mut Rewriter, subject: Term, range: Range) -> Option<Term> {
    let node = rw.terms.node(subject);
    let constant = node.args().get(1).and_then(|&arg| rw.small_value(arg));
    let operand = *node.args().first()?;
    match (node.prim, constant) {
        (Prim::Not, _) => Some(lies_in(rw, operand, range.inverted())),
        (Prim::Add, Some(offset)) => {
            Some(lies_in(rw, operand, range.shifted(offset.wrapping_neg())))
        }
        (Prim::Xor, Some(mask)) if range.span == 0 => Some(lies_in(
            rw,
            operand,
            Range::single(range.width, range.start ^ mask),
        )),
        (Prim::Mul, Some(factor)) => through_product(rw, operand, factor, range),
        (Prim::Mul, None) => as_overflow(rw, node, range)
            .or_else(|| as_overflow(rw, node, range.complement()?).map(|fits| rw.not(fits))),
        (Prim::Extract { low }, _) if low + range.width == rw.width(operand) => {
            rw.facts(operand)?;
            let span = range.span << low | low_bits(low);
            Some(lies_in(
                rw,
                operand,
                Range::spanning(low + range.width, range.start << low, Some(span)),
            ))
        }
        (Prim::ZExt | Prim::SExt, _) => {
            let image =
                Range::of_extension(range.width, rw.width(operand), node.prim == Prim::SExt);
            let steps = range.steps_inside(image.start, 1, image.span);
            Some(within_steps(rw, operand, image.start, steps))
        }
        (Prim::UDiv, Some(divisor)) if divisor != 0 => {
            Some(through_quotient(rw, operand, divisor, range))
        }
        (Prim::LShr, Some(amount)) if amount < range.width.into() => {
            Some(through_quotient(rw, operand, 1 << amount, range))
        }
        (Prim::Ite, _) => {
            let [condition, then, otherwise] = operands(node);
            rw.value(then).or(rw.value(otherwise))?;
            let [then, otherwise] = [then, otherwise].map(|arm| lies_in(rw, arm, range));
            Some(rw.ite(condition, then, otherwise))
        }
        _ => None,
    }
}

/// Whether `subject - first` is one of the steps.
fn within_steps(rw: &mut Rewriter, subject: Term, first: u128, steps: Steps) -> Term {
    let inside = steps.between.map_or(Term::FALSE, |(low, high)| {
        lies_in(
            rw,
            subject,
            Range::between(rw.width(subject), low, high).shifted(first),
        )
    });
    rw.not_if(steps.inverted, inside)
}

/// Possible when the operand is so small that its multiples do not go all the way round.
fn through_product(rw: &mut Rewriter, operand: Term, factor: u128, range: Range) -> Option<Term> {
    let known = rw.facts(operand)?.range;
    let factor = as_signed(factor, range.width);
    let step = Some(factor.unsigned_abs()).filter(|&step| step != 0)?;
    known
        .span
        .checked_mul(step)
        .filter(|&span| span <= range.mask())?;
    let range = if factor < 0 { range.negated() } else { range };
    let steps = range.steps_inside(known.start.wrapping_mul(step), step, known.span);
    Some(within_steps(rw, operand, known.start, steps))
}

/// That an exact, double-width product fits the width of its factors says that it does not overflow.
fn as_overflow(rw: &mut Rewriter, product: Node, range: Range) -> Option<Term> {
    let (narrow, signed) = (range.span.count_ones(), range.start != 0);
    let is_exact = (1..=range.width / 2).contains(&narrow)
        && range == Range::of_extension(range.width, narrow, signed)
        && product
            .args()
            .iter()
            .all(|&factor| rw.fits(factor, narrow, signed));
    is_exact.then(|| {
        let [lhs, rhs] = operands(product).map(|factor| rw.truncate(factor, narrow));
        let overflows = rw.test(
            if signed {
                Prim::SMulOverflows
            } else {
                Prim::UMulOverflows
            },
            lhs,
            rhs,
        );
        rw.not(overflows)
    })
}

fn through_quotient(rw: &mut Rewriter, dividend: Term, divisor: u128, range: Range) -> Term {
    let largest = low_bits(range.width);
    let mut steps = range.steps_inside(0, 1, largest / divisor);
    steps.between = steps.between.map(|(low, high)| {
        (
            low * divisor,
            (high * divisor).saturating_add(divisor - 1).min(largest),
        )
    });
    within_steps(rw, dividend, 0, steps)
}
