//! `Ite`.

use foldcheck_semantics::term::{Node, Prim, Term};

use crate::simplify::Rewriter;
use crate::simplify::build::operands;

pub fn decided(_: &mut Rewriter, node: Node) -> Option<Term> {
    match operands(node) {
        [Term::TRUE, arm, _] | [Term::FALSE, _, arm] => Some(arm),
        [_, then, otherwise] => (then == otherwise).then_some(then),
    }
}

pub fn negated_condition(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let [negated, then, otherwise] = operands(node);
    let condition = rw.unary(negated, Prim::Not)?;
    Some(rw.ite(condition, otherwise, then))
}

/// Inside an arm, the condition is known.
pub fn repeated_condition(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let [condition, then, otherwise] = operands(node);
    let given = |arm, holds: bool| match (rw.choice(arm), rw.literal(arm)) {
        (Some([inner, then, otherwise]), _) if inner == condition => {
            if holds {
                then
            } else {
                otherwise
            }
        }
        (_, (atom, plain)) if atom == condition => rw.boolean(holds == plain),
        _ => arm,
    };
    let arms = (given(then, true), given(otherwise, false));
    (arms != (then, otherwise)).then(|| rw.ite(condition, arms.0, arms.1))
}

pub fn as_connective(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let [condition, then, otherwise] = operands(node);
    let (prim, negate, other) = match (then, otherwise) {
        (Term::TRUE, other) => (Prim::Or, false, other),
        (Term::FALSE, other) => (Prim::And, true, other),
        (other, Term::TRUE) => (Prim::Or, true, other),
        (other, Term::FALSE) => (Prim::And, false, other),
        _ if node.width == 1 && rw.literal(then).0 == rw.literal(otherwise).0 => {
            (Prim::Xor, false, otherwise)
        }
        _ => return None,
    };
    let condition = rw.not_if(negate, condition);
    Some(rw.op(prim, condition, other))
}

/// `x == y ? x : y` is `y`.
pub fn between_equals(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let [condition, then, otherwise] = operands(node);
    rw.binary(condition, Prim::Eq)?;
    (rw.test(Prim::Eq, then, otherwise) == condition).then_some(otherwise)
}

/// Two nested choices between the same two values are one.
pub fn shared_arm(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let [outer, then, otherwise] = operands(node);
    [(then, otherwise, false), (otherwise, then, true)]
        .into_iter()
        .find_map(|(nested, shared, flip)| {
            let [inner, first, second] = rw.choice(nested)?;
            if first != shared && second != shared {
                return None;
            }
            let (outer, inner) = (rw.not_if(flip, outer), rw.not_if(first == shared, inner));
            let both = rw.op(Prim::And, outer, inner);
            Some(rw.ite(both, if first == shared { second } else { first }, shared))
        })
}

/// A minimum or maximum may break ties either way. This picks one.
pub fn extremum(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let [condition, then, otherwise] = operands(node);
    let orders: &[Prim] = match rw.terms.node(condition).prim {
        Prim::Slt => &[Prim::Slt],
        Prim::Ult | Prim::Eq => &[Prim::Ult, Prim::Slt],
        _ => return None,
    };
    let (first, second) = if rw.rank(then) < rw.rank(otherwise) {
        (then, otherwise)
    } else {
        (otherwise, then)
    };
    if rw.value(first).is_some() {
        return None;
    }
    orders.iter().find_map(|&less| {
        let descending = rw.test(less, second, first);
        let (atom, plain) = rw.literal(descending);
        if atom != condition {
            return None;
        }
        let (if_descending, if_not) = if plain {
            (then, otherwise)
        } else {
            (otherwise, then)
        };
        let ascending = rw.test(less, first, second);
        (rw.literal(ascending).0 != condition).then(|| rw.ite(ascending, if_not, if_descending))
    })
}
