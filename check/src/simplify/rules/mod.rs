//! The rules, and which are tried on which primitive.
//!
//! A rule sees a node whose arguments are normal, and gives an equal term in normal form. The first
//! that answers wins, so one that always answers comes last in its list.
//!
//! Normal forms have no `Neg`, `Sub` or `Shl` by a constant. On one bit they have no arithmetic and
//! no `Or`, and an extended condition is an `Ite` between constants.

mod arithmetic;
mod bitwise;
mod casts;
mod choice;
mod compare;
mod float;
mod general;
mod overflow;
mod ranges;

use foldcheck_semantics::term::{Node, Prim, Term, Terms};

use super::Rewriter;

/// A named rewrite.
pub(super) struct Rule {
    #[cfg(test)]
    pub name: &'static str,
    pub apply: fn(&mut Rewriter, Node) -> Option<Term>,
}

/// A list of rules, each named after its function.
macro_rules! rules {
    ($($function:path),* $(,)?) => {
        &[$(Rule { #[cfg(test)] name: stringify!($function), apply: $function }),*]
    };
}
use rules;

/// The rules to try on a node, in order.
pub(super) fn for_node(terms: &Terms, node: Node) -> impl Iterator<Item = &'static Rule> + use<> {
    let on_one_bit = terms.width(node.args()[node.args().len() - 1]) == 1;
    let is_connective = matches!(node.prim, Prim::Not | Prim::And | Prim::Or | Prim::Xor);
    let general: &[Rule] = if node.prim == Prim::Ite || (is_connective && on_one_bit) {
        rules![general::fold_constants]
    } else {
        rules![general::fold_constants, general::tabulate]
    };
    general.iter().chain(for_prim(node.prim, on_one_bit))
}

pub(super) fn for_prim(prim: Prim, on_one_bit: bool) -> &'static [Rule] {
    use Prim::*;
    match prim {
        Not if on_one_bit => rules![bitwise::double_not],
        And if on_one_bit => rules![bitwise::flatten_and_or],
        Or if on_one_bit => rules![bitwise::or_as_and],
        Xor if on_one_bit => rules![bitwise::flatten_xor],
        Not => rules![
            bitwise::not_of_extension,
            bitwise::not_of_xor,
            arithmetic::linear
        ],
        And | Or => rules![
            bitwise::redundant_operand,
            bitwise::narrow,
            bitwise::flatten_and_or
        ],
        Xor => rules![bitwise::narrow, bitwise::flatten_xor],
        Neg | Add | Sub => rules![arithmetic::linear],
        Mul => rules![
            arithmetic::quotient_times_divisor,
            arithmetic::scale,
            arithmetic::product
        ],
        UDiv | URem | SDiv | SRem => rules![
            arithmetic::divide_by_constant,
            arithmetic::divide_trivially,
            arithmetic::divide_product,
            arithmetic::divide_non_negative,
            arithmetic::narrow_division,
        ],
        Shl => rules![arithmetic::shift_as_product],
        LShr | AShr => rules![
            bitwise::shift_by_zero,
            bitwise::shift_non_negative,
            bitwise::shift_to_sign,
            bitwise::shift_twice,
        ],
        Eq => rules![
            general::order_operands,
            ranges::compare_with_constant,
            compare::same_operands,
            compare::equality_by_facts,
            compare::round_trip,
            compare::high_bits_are_sign,
            compare::narrow,
            compare::equal_to_arm,
            compare::balance,
        ],
        Ult | Slt => rules![
            ranges::compare_with_constant,
            compare::same_operands,
            compare::order_by_facts,
            compare::same_sign,
            compare::narrow,
        ],
        UAddOverflows | SAddOverflows | UMulOverflows | SMulOverflows => {
            rules![
                general::order_operands,
                overflow::with_constant,
                overflow::impossible
            ]
        }
        SSubOverflows => rules![
            compare::same_operands,
            overflow::with_constant,
            overflow::impossible
        ],
        Ite => rules![
            choice::decided,
            choice::negated_condition,
            choice::repeated_condition,
            choice::as_connective,
            choice::between_equals,
            choice::shared_arm,
            choice::extremum,
        ],
        ZExt | SExt => rules![
            casts::extend_twice,
            casts::extend_non_negative,
            casts::extend_truncation
        ],
        Extract { .. } => rules![
            casts::extract_twice,
            casts::extract_from_extension,
            casts::extract_from_concat,
            casts::extract_from_shift,
            casts::truncate_operands,
            casts::truncate_small_operands,
            casts::extract_sign,
            float::truncate_float,
        ],
        Concat => rules![casts::concat_zero, casts::concat_neighbours],
        Float(prim, _) => float::for_prim(prim),
        Const(_) | Var(_) | LeadingZeros | TrailingZeros | CountOnes => &[],
    }
}
