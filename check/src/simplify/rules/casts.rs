//! Extensions move outward and truncations inward, so that work is done at the narrowest width.

use foldcheck_semantics::term::{Node, Prim, Term};

use crate::simplify::Rewriter;
use crate::simplify::build::operands;

pub fn extend_twice(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let (inner, signed) = rw.extension(node.args()[0])?;
    (node.prim == Prim::SExt || !signed).then(|| rw.resize(inner, node.width, signed))
}

pub fn extend_non_negative(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let [value] = operands(node);
    (node.prim == Prim::SExt && rw.is_non_negative(value))
        .then(|| rw.resize(value, node.width, false))
}

/// Undoes a truncation that lost nothing.
pub fn extend_truncation(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let [narrow] = operands(node);
    let wide = rw.unary(narrow, Prim::Extract { low: 0 })?;
    let signed = node.prim == Prim::SExt;
    rw.fits(wide, rw.width(narrow), signed)
        .then(|| rw.resize(wide, node.width, signed))
}

/// The term that an `Extract` reads, and its lowest bit.
fn source(node: Node) -> Option<(Term, u32)> {
    let Prim::Extract { low } = node.prim else {
        return None;
    };
    Some((node.args()[0], low))
}

pub fn extract_twice(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let (middle, low) = source(node)?;
    let (value, offset) = source(rw.terms.node(middle))?;
    Some(rw.extract(value, offset + low, node.width))
}

pub fn extract_from_extension(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let (extended, low) = source(node)?;
    let (inner, signed) = rw.extension(extended)?;
    let narrow = rw.width(inner);
    if low >= narrow && !signed {
        return Some(rw.int(node.width, 0));
    }
    let low = low.min(narrow - 1);
    let kept = rw.extract(inner, low, node.width.min(narrow - low));
    Some(rw.resize(kept, node.width, signed))
}

pub fn extract_from_concat(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let (joined, low) = source(node)?;
    let [above, below] = rw.binary(joined, Prim::Concat)?;
    let seam = rw.width(below);
    if low >= seam {
        return Some(rw.extract(above, low - seam, node.width));
    }
    (low + node.width <= seam).then(|| rw.extract(below, low, node.width))
}

pub fn extract_from_shift(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let (shifted, low) = source(node)?;
    let [value, amount] = rw
        .binary(shifted, Prim::LShr)
        .or_else(|| rw.binary(shifted, Prim::AShr))?;
    let low = low + rw.amount(amount)?;
    (low + node.width <= rw.width(value)).then(|| rw.extract(value, low, node.width))
}

/// The low bits of these primitives depend only on the low bits of their operands.
pub fn truncate_operands(rw: &mut Rewriter, node: Node) -> Option<Term> {
    use Prim::*;
    let (value, low) = source(node)?;
    let (inner, narrow) = (rw.terms.node(value), low + node.width);
    if narrow == inner.width {
        return None;
    }
    let truncated = match (inner.prim, inner.args()) {
        (Not, &[value]) => {
            let value = rw.truncate(value, narrow);
            rw.not(value)
        }
        (And | Or | Xor | Add | Mul, &[lhs, rhs]) => {
            let [lhs, rhs] = [lhs, rhs].map(|arg| rw.truncate(arg, narrow));
            rw.op(inner.prim, lhs, rhs)
        }
        (Ite, &[condition, then, otherwise]) => {
            let [then, otherwise] = [then, otherwise].map(|arg| rw.truncate(arg, narrow));
            rw.ite(condition, then, otherwise)
        }
        _ => return None,
    };
    Some(rw.extract(truncated, low, node.width))
}

/// Shifts and divisions can be truncated where that loses nothing of their operands.
pub fn truncate_small_operands(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let value = source(node).filter(|&(_, low)| low == 0)?.0;
    let inner = rw.terms.node(value);
    let &[lhs, rhs] = inner.args() else {
        return None;
    };
    let fits = |term, signed| rw.fits(term, node.width, signed);
    let applies = match inner.prim {
        Prim::Shl => fits(rhs, false),
        Prim::LShr | Prim::UDiv | Prim::URem => fits(lhs, false) && fits(rhs, false),
        Prim::AShr => fits(lhs, true) && fits(rhs, false),
        Prim::SDiv | Prim::SRem => fits(lhs, true) && fits(rhs, true),
        _ => false,
    };
    applies.then(|| {
        let [lhs, rhs] = [lhs, rhs].map(|arg| rw.truncate(arg, node.width));
        rw.op(inner.prim, lhs, rhs)
    })
}

pub fn extract_sign(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let (value, low) = source(node)?;
    (low == rw.width(value) - 1).then(|| rw.compare_to_zero(Prim::Slt, value))
}

pub fn concat_zero(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let [above, below] = operands(node);
    rw.value(above)?
        .is_zero()
        .then(|| rw.resize(below, node.width, false))
}

pub fn concat_neighbours(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let [above, below] = operands(node).map(|arg| rw.terms.node(arg));
    let (value, low) = source(below)?;
    (source(above)? == (value, low + below.width)).then(|| rw.extract(value, low, node.width))
}
