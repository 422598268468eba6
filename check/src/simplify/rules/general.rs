//! Rules that serve many primitives.

use foldcheck_numbers::Bits;
use foldcheck_semantics::term::{Node, Prim, Term, evaluate_prim};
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

/// How far below a node its conditions are looked for.
const MAX_TABLE_DEPTH: u32 = 3;

/// Collects the conditions that alone decide a node. False if something else has a say.
fn find_conditions(rw: &Rewriter, node: Node, depth: u32, found: &mut SmallVec<[Term; 2]>) -> bool {
    let is_decided = |&arg: &Term| {
        let inner = rw.terms.node(arg);
        if matches!(inner.prim, Prim::Const(_)) || found.contains(&arg) {
            return true;
        }
        if inner.width == 1 && found.len() < 2 {
            found.push(arg);
            return true;
        }
        inner.width > 1 && depth < MAX_TABLE_DEPTH && find_conditions(rw, inner, depth + 1, found)
    };
    !node.args().is_empty() && node.args().iter().all(is_decided)
}

/// The value of such a node, given those of its conditions.
fn value_given(rw: &Rewriter, node: Node, holds: &dyn Fn(Term) -> bool) -> Bits {
    let value = |&arg: &Term| match rw.value(arg) {
        Some(value) => value.clone(),
        None if rw.width(arg) == 1 => Bits::from_bool(holds(arg)),
        None => value_given(rw, rw.terms.node(arg), holds),
    };
    let values: SmallVec<[Bits; 3]> = node.args().iter().map(value).collect();
    evaluate_prim(
        node.prim,
        &values.iter().collect::<SmallVec<[_; 3]>>(),
        node.width,
    )
}

/// A node that depends on two conditions at most, and takes two values at most, is a choice
/// between constants.
pub fn tabulate(rw: &mut Rewriter, node: Node) -> Option<Term> {
    let mut conditions = SmallVec::new();
    if !find_conditions(rw, node, 0, &mut conditions) {
        return None;
    }
    let (first, second) = (*conditions.first()?, *conditions.last()?);
    let row = |rw: &Rewriter, first_holds: bool, second_holds: bool| {
        value_given(rw, node, &|condition| {
            if condition == first {
                first_holds
            } else {
                second_holds
            }
        })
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
