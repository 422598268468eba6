//! `~`, `&`, `|`, `^` and right shifts.

use foldcheck_numbers::Bits;
use foldcheck_semantics::term::{Node, Prim, Term};
use smallvec::SmallVec;

use crate::simplify::Rewriter;
use crate::simplify::build::{either_order, operands};

/// A longer chain counts as one leaf, which keeps the work per node constant.
const MAX_LEAVES: usize = 24;

pub type Leaves = SmallVec<[Term; 2 * MAX_LEAVES]>;

/// Appends the leaves of a left-leaning chain of `prim`.
pub fn gather(rw: &Rewriter, prim: Prim, term: Term, leaves: &mut Leaves) {
    let before = leaves.len();
    let mut rest = term;
    while let Some([earlier, last]) = rw.binary(rest, prim) {
        if leaves.len() - before == MAX_LEAVES - 1 {
            leaves.truncate(before);
            rest = term;
            break;
        }
        leaves.push(last);
        rest = earlier;
    }
    leaves.push(rest);
    leaves[before..].reverse();
}

/// The left-leaning chain of `prim` over the leaves, if there are any.
pub fn chain(rw: &mut Rewriter, prim: Prim, leaves: &[Term]) -> Option<Term> {
    leaves
        .iter()
        .copied()
        .reduce(|chain, leaf| rw.finished(prim, &[chain, leaf], rw.width(leaf)))
}

pub fn double_not(rw: &mut Rewriter, node: Node) -> Option<Term> {
    rw.unary(node.args()[0], Prim::Not)
}

pub fn not_of_extension(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let inner = rw.unary(node.args()[0], Prim::SExt)?;
    let inverted = rw.not(inner);
    Some(rw.resize(inverted, node.width, true))
}

pub fn not_of_xor(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let [value, mask] = rw.binary(node.args()[0], Prim::Xor)?;
    let mask = rw.constant(rw.value(mask)?.not());
    Some(rw.op(Prim::Xor, value, mask))
}

pub fn or_as_and(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let [lhs, rhs] = operands(node).map(|arg| rw.not(arg));
    let neither = rw.op(Prim::And, lhs, rhs);
    Some(rw.not(neither))
}

/// Drops an operand of `&` or `|` that can change no bit of the other.
pub fn redundant_operand(rw: &mut Rewriter, node: Node) -> Option<Term> {
    either_order(node).into_iter().find_map(|[fewer, more]| {
        let is_subset = rw.facts(fewer)?.possible_ones() & !rw.facts(more)?.ones == 0;
        is_subset.then_some(if node.prim == Prim::And { fewer } else { more })
    })
}

/// Combines an extension with a like one, or with a constant that fits, before extending.
pub fn narrow(rw: &mut Rewriter, node: Node) -> Option<Term> {
    either_order(node)
        .into_iter()
        .find_map(|[extended, other]| {
            let (inner, signed) = rw.extension(extended)?;
            let narrow = rw.width(inner);
            let is_simple = rw.value(other).is_some() || rw.extension(other).is_some();
            let is_masked = node.prim == Prim::And && !signed;
            (is_simple && (is_masked || rw.fits(other, narrow, signed))).then(|| {
                let other = rw.truncate(other, narrow);
                let combined = rw.op(node.prim, inner, other);
                rw.resize(combined, node.width, signed)
            })
        })
}

/// The ordered leaves of `args` under `prim`, but for constants, which are merged into `constant`.
fn sorted_leaves(rw: &Rewriter, prim: Prim, args: [Term; 2], constant: &mut Bits) -> Leaves {
    let mut leaves = Leaves::new();
    for arg in args {
        gather(rw, prim, arg, &mut leaves);
    }
    leaves.retain(|&mut leaf| {
        let Some(value) = rw.value(leaf) else {
            return true;
        };
        *constant = match prim {
            Prim::And => constant.and(value),
            Prim::Or => constant.or(value),
            _ => constant.xor(value),
        };
        false
    });
    leaves.sort_unstable();
    leaves
}

/// Orders the leaves of `&` or `|`, and drops those that others make idle.
pub fn flatten_and_or(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let (prim, width) = (node.prim, node.width);
    let (dual, neutral) = match prim {
        Prim::And => (Prim::Or, Bits::ones(width)),
        _ => (Prim::And, Bits::zero(width)),
    };
    let mut constant = neutral.clone();
    let mut leaves = sorted_leaves(rw, prim, operands(node), &mut constant);
    leaves.dedup();
    let has = |leaf: &Term| leaves.binary_search(leaf).is_ok();
    let has_opposite = |leaf: &Term| match rw.unary(*leaf, Prim::Not) {
        Some(inner) => has(&inner),
        None => leaves
            .iter()
            .any(|&other| rw.unary(other, Prim::Not) == Some(*leaf)),
    };
    let (mut kept, mut parts) = (Leaves::new(), Leaves::new());
    for &leaf in &leaves {
        parts.clear();
        let is_idle = if let Some(inner) = rw.unary(leaf, Prim::Not) {
            gather(rw, prim, inner, &mut parts);
            if parts.iter().all(has) {
                constant = neutral.not();
            }
            parts.len() > 1 && parts.iter().any(has_opposite)
        } else {
            gather(rw, dual, leaf, &mut parts);
            parts.len() > 1 && parts.iter().any(has)
        };
        if !is_idle {
            kept.push(leaf);
        }
    }
    if constant == neutral.not() || kept.is_empty() {
        return Some(rw.constant(constant));
    }
    if constant != neutral {
        kept.push(rw.constant(constant));
    }
    chain(rw, prim, &kept)
}

/// Orders the leaves of `^`, cancels pairs, and moves `~` outside.
pub fn flatten_xor(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let [(lhs, lhs_plain), (rhs, rhs_plain)] = operands(node).map(|arg| rw.literal(arg));
    let mut constant = Bits::from_i64(node.width, if lhs_plain == rhs_plain { 0 } else { -1 });
    let mut kept = Leaves::new();
    for leaf in sorted_leaves(rw, Prim::Xor, [lhs, rhs], &mut constant) {
        if kept.last() == Some(&leaf) {
            kept.pop();
        } else {
            kept.push(leaf);
        }
    }
    let Some(variable) = chain(rw, Prim::Xor, &kept) else {
        return Some(rw.constant(constant));
    };
    if constant.is_zero() || constant.is_ones() {
        return Some(rw.not_if(constant.is_ones(), variable));
    }
    let constant = rw.constant(constant);
    chain(rw, Prim::Xor, &[variable, constant])
}

pub fn shift_by_zero(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let [value, amount] = operands(node);
    (rw.amount(amount)? == 0).then_some(value)
}

pub fn shift_non_negative(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let [value, amount] = operands(node);
    (node.prim == Prim::AShr && rw.is_non_negative(value)).then(|| rw.op(Prim::LShr, value, amount))
}

/// A shift that leaves only the sign is a choice on it.
pub fn shift_to_sign(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let [value, amount] = operands(node);
    let amount = rw
        .amount(amount)
        .filter(|&amount| amount >= node.width - 1)?;
    let ones = Bits::ones(node.width);
    let if_negative = if node.prim == Prim::AShr {
        ones
    } else {
        ones.lshr_by(amount)
    };
    let is_negative = rw.compare_to_zero(Prim::Slt, value);
    Some(rw.choose(is_negative, if_negative, Bits::zero(node.width)))
}

pub fn shift_twice(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let [shifted, second] = operands(node);
    let [value, first] = rw.binary(shifted, node.prim)?;
    let total = (rw.amount(first)? + rw.amount(second)?).min(node.width);
    let total = rw.int(node.width, total.into());
    Some(rw.op(node.prim, value, total))
}
