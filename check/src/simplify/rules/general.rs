//! Rules that serve many primitives.

use foldcheck_numbers::Bits;
use foldcheck_semantics::term::{Node, Term, evaluate_prim};
use smallvec::SmallVec;

use crate::simplify::Rewriter;
use crate::simplify::build::operands;

pub fn fold_constants(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let mut values = [rw.value(node.args()[0])?; 3];
    for (value, &arg) in values.iter_mut().zip(node.args()).skip(1) {
        *value = rw.value(arg)?;
    }
    let value = evaluate_prim(node.prim, &values[..node.args().len()], node.width);
    Some(rw.constant(value))
}

pub fn order_operands(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let [lhs, rhs] = operands(node);
    (rw.rank(lhs) > rw.rank(rhs)).then(|| rw.apply(node.prim, &[rhs, lhs], node.width))
}

/// A node whose arguments depend on two conditions at most, and that takes two values at most, is
/// a choice between constants.
pub fn tabulate(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let mut conditions = SmallVec::<[Term; 3]>::new();
    for &arg in node.args().iter().filter(|&&arg| rw.value(arg).is_none()) {
        let condition = if rw.width(arg) == 1 {
            arg
        } else {
            rw.constant_choice(arg)?.0
        };
        if !conditions.contains(&condition) {
            conditions.push(condition);
        }
    }
    let (first, second) = match conditions[..] {
        [only] => (only, only),
        [first, second] => (first, second),
        _ => return None,
    };
    let row = |rw: &Rewriter, first_holds: bool, second_holds: bool| {
        let holds = |condition| {
            if condition == first {
                first_holds
            } else {
                second_holds
            }
        };
        let value = |&arg: &Term| match (rw.value(arg), rw.constant_choice(arg)) {
            (Some(value), _) => value.clone(),
            _ if rw.width(arg) == 1 => Bits::from_bool(holds(arg)),
            (_, choice) => {
                let (condition, then, otherwise) = choice.expect("checked above");
                if holds(condition) {
                    then.clone()
                } else {
                    otherwise.clone()
                }
            }
        };
        let values: SmallVec<[Bits; 3]> = node.args().iter().map(value).collect();
        evaluate_prim(
            node.prim,
            &values.iter().collect::<SmallVec<[_; 3]>>(),
            node.width,
        )
    };
    if first == second {
        return Some(rw.choose(first, row(rw, true, true), row(rw, false, false)));
    }
    let rows =
        [(true, true), (true, false), (false, true), (false, false)].map(|(a, b)| row(rw, a, b));
    let other = rows
        .iter()
        .find(|&value| *value != rows[0])
        .unwrap_or(&rows[0]);
    if rows.iter().any(|value| *value != rows[0] && value != other) {
        return None;
    }
    let is_first = rows.each_ref().map(|value| rw.boolean(*value == rows[0]));
    let then = rw.ite(second, is_first[0], is_first[1]);
    let otherwise = rw.ite(second, is_first[2], is_first[3]);
    let condition = rw.ite(first, then, otherwise);
    Some(rw.choose(condition, rows[0].clone(), other.clone()))
}
