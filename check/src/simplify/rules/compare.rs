//! Comparisons of two terms, neither of them constant.

use foldcheck_numbers::Bits;
use foldcheck_semantics::term::{Node, Prim, Term};

use super::ranges::lies_in;
use crate::simplify::build::{either_order, operands};
use crate::simplify::sum::Sum;
use crate::simplify::{MAX_TRACKED_WIDTH, Range, Rewriter};

pub fn same_operands(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let [lhs, rhs] = operands(node);
    (lhs == rhs).then(|| rw.boolean(node.prim == Prim::Eq))
}

pub fn equality_by_facts(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let [lhs, rhs] = operands(node);
    let (lhs, rhs) = (rw.facts(lhs)?, rw.facts(rhs)?);
    let bits_clash = lhs.zeros & rhs.ones != 0 || lhs.ones & rhs.zeros != 0;
    (bits_clash || !lhs.range.overlaps(rhs.range)).then_some(Term::FALSE)
}

pub fn order_by_facts(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let [lhs, rhs] = operands(node);
    let (lhs, rhs) = (rw.facts(lhs)?.range, rw.facts(rhs)?.range);
    let bias = if node.prim == Prim::Slt {
        1 << (lhs.width - 1)
    } else {
        0
    };
    let [(lhs_min, lhs_max), (rhs_min, rhs_max)] =
        [lhs, rhs].map(|range| range.shifted(bias).unsigned_bounds());
    (lhs_max < rhs_min || lhs_min >= rhs_max).then(|| rw.boolean(lhs_max < rhs_min))
}

pub fn same_sign(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let [lhs, rhs] = operands(node);
    let same =
        node.prim == Prim::Slt && rw.facts(lhs)?.is_negative()? == rw.facts(rhs)?.is_negative()?;
    same.then(|| rw.test(Prim::Ult, lhs, rhs))
}

/// Compares an extension at its own width, if the other side fits that.
pub fn narrow(rw: &mut Rewriter, node: Node) -> Option<Term> {
    either_order(node)
        .into_iter()
        .find_map(|[extended, other]| {
            let (inner, signed) = rw.extension(extended)?;
            let narrow = rw.width(inner);
            rw.fits(other, narrow, signed).then(|| {
                let [lhs, rhs] = operands(node).map(|arg| rw.truncate(arg, narrow));
                rw.test(
                    if node.prim == Prim::Slt && !signed {
                        Prim::Ult
                    } else {
                        node.prim
                    },
                    lhs,
                    rhs,
                )
            })
        })
}

/// That a value survives a truncation or a left shift, and the way back, says that it is small.
pub fn round_trip(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let width = Some(rw.width(node.args()[0])).filter(|&width| width <= MAX_TRACKED_WIDTH)?;
    either_order(node)
        .into_iter()
        .find_map(|[restored, value]| {
            let back = rw.terms.node(restored);
            let (sent, narrow) = match (back.prim, back.args()) {
                (Prim::ZExt | Prim::SExt, &[inner]) => {
                    (rw.truncate(value, rw.width(inner)), rw.width(inner))
                }
                (Prim::LShr | Prim::AShr, &[_, amount]) => {
                    let lost = rw.amount(amount).filter(|&lost| lost < width)?;
                    (rw.op(Prim::Shl, value, amount), width - lost)
                }
                _ => return None,
            };
            let signed = matches!(back.prim, Prim::SExt | Prim::AShr);
            (sent == back.args()[0])
                .then(|| lies_in(rw, value, Range::of_extension(width, narrow, signed)))
        })
}

/// That the high bits of a value repeat the sign of its low bits says that it is small.
pub fn high_bits_are_sign(rw: &mut Rewriter, node: Node) -> Option<Term> {
    either_order(node).into_iter().find_map(|[high, fill]| {
        let high = rw.terms.node(high);
        let (Prim::Extract { low: narrow @ 1.. }, &[value]) = (high.prim, high.args()) else {
            return None;
        };
        let width = narrow + high.width;
        rw.constant_choice(fill)
            .filter(|_| width == rw.width(value) && width <= MAX_TRACKED_WIDTH)?;
        let low_bits = rw.truncate(value, narrow);
        let is_negative = rw.compare_to_zero(Prim::Slt, low_bits);
        let sign = rw.resize(is_negative, high.width, true);
        (sign == fill).then(|| lies_in(rw, value, Range::of_extension(width, narrow, true)))
    })
}

/// Compares arm by arm, where that decides one arm.
pub fn equal_to_arm(rw: &mut Rewriter, node: Node) -> Option<Term> {
    either_order(node).into_iter().find_map(|[choice, other]| {
        let [condition, then, otherwise] = rw.choice(choice)?;
        let (if_true, if_false) = match rw.choice(other) {
            Some([same, if_true, if_false]) if same == condition => (if_true, if_false),
            _ => (other, other),
        };
        (then == if_true || otherwise == if_false).then(|| {
            let (then, otherwise) = (
                rw.test(Prim::Eq, then, if_true),
                rw.test(Prim::Eq, otherwise, if_false),
            );
            rw.ite(condition, then, otherwise)
        })
    })
}

/// Cancels what both sides of an equation share, and puts each addend on the side where its
/// coefficient is positive.
pub fn balance(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let [lhs, rhs] = operands(node);
    let mut difference = Sum::of(rw, &[(lhs, 1), (rhs, -1)]);
    let Some((_, leading)) = difference.addends.first() else {
        return Some(rw.boolean(difference.constant.is_zero()));
    };
    if leading.is_negative() {
        difference = Sum::of(rw, &[(lhs, -1), (rhs, 1)]);
    }
    let width = rw.width(lhs);
    let (mut left, mut right) = (Sum::zero(width), Sum::zero(width));
    right.constant = difference.constant.wrapping_neg();
    for (atom, coefficient) in difference.addends {
        if coefficient.is_negative() && coefficient != Bits::signed_min(width) {
            right.add_atom(atom, coefficient.wrapping_neg());
        } else {
            left.add_atom(atom, coefficient);
        }
    }
    let (left, right) = (left.build(rw), right.build(rw));
    if width <= MAX_TRACKED_WIDTH && [left, right].iter().any(|&side| rw.value(side).is_some()) {
        return Some(rw.test(Prim::Eq, left, right));
    }
    let sides = if rw.rank(left) < rw.rank(right) {
        [left, right]
    } else {
        [right, left]
    };
    Some(rw.finished(Prim::Eq, &sides, 1))
}
