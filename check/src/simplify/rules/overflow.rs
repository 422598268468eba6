//! The overflow predicates.

use foldcheck_semantics::term::{Node, Prim, Term};

use super::ranges::lies_outside;
use crate::simplify::build::{either_order, operands};
use crate::simplify::facts::{signed_corners, signed_product, unsigned_product};
use crate::simplify::range::{as_signed, low_bits};
use crate::simplify::{Range, Rewriter};

/// With one operand constant, the other overflows outside a range.
pub fn with_constant(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let by_constant = |[subject, constant]: [Term; 2]| Some((subject, rw.small_value(constant)?));
    let (subject, unsigned) = either_order(node).into_iter().find_map(by_constant)?;
    let width = rw.width(subject);
    let signed = as_signed(unsigned, width);
    let max = low_bits(width - 1) as i128;
    let min = -max - 1;
    let clamped = |low: i128, high: i128| Range::signed(width, low.max(min), high.min(max));
    let safe = match node.prim {
        Prim::UAddOverflows => Range::between(width, 0, !unsigned),
        Prim::UMulOverflows => Range::between(width, 0, low_bits(width) / unsigned.max(1)),
        Prim::SAddOverflows => clamped(min.saturating_sub(signed), max.saturating_sub(signed)),
        Prim::SSubOverflows if subject == node.args()[0] => {
            clamped(min.saturating_add(signed), max.saturating_add(signed))
        }
        Prim::SSubOverflows => clamped(signed.saturating_sub(max), signed.saturating_sub(min)),
        _ if signed == 0 => Range::full(width),
        _ if signed > 0 => clamped(min / signed, max / signed),
        _ => clamped(max / signed, min.saturating_div(signed)),
    };
    Some(lies_outside(rw, subject, safe))
}

pub fn impossible(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let [lhs, rhs] = operands(node);
    let (lhs, rhs) = (rw.facts(lhs)?.range, rw.facts(rhs)?.range);
    let fits = match node.prim {
        Prim::UAddOverflows => lhs.unsigned_bounds().1 <= lhs.mask() - rhs.unsigned_bounds().1,
        Prim::UMulOverflows => unsigned_product(lhs, rhs).is_some(),
        Prim::SAddOverflows => signed_corners(lhs, rhs, i128::checked_add).is_some(),
        Prim::SSubOverflows => signed_corners(lhs, rhs, i128::checked_sub).is_some(),
        _ => signed_product(lhs, rhs).is_some(),
    };
    fits.then_some(Term::FALSE)
}
