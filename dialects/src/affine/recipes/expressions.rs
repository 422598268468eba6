//! Random affine expressions, maps and sets, and subscripts that stay in bounds.

use super::algebra::{Expression, applied};
use crate::writing::{Role, Ty, Var, Writer, list, symbol};

const DIVISIONS: [&str; 3] = ["floordiv", "mod", "ceildiv"];

impl Expression {
    /// A function of `lead`, which is most often `lead` itself.
    pub fn around(w: &Writer, lead: Self) -> Self {
        let bit = || Self::of(&symbol(w, 0, 1));
        match w.below(44) {
            0 | 1 => lead.scaled(w.one_of([2, 2, 3])),
            2 | 3 => lead.scaled(-1),
            4 | 5 => lead.divided(w.one_of(DIVISIONS), Self::constant(w.one_of([2, 2, 3]))),
            6 | 7 => lead.scaled(w.one_of([1, 1, 2])).plus(Self::any_operand(w)),
            8 => lead.plus(bit()),
            9 => match w.below(3) {
                0 => lead.times(bit()),
                1 => lead.divided(w.one_of(DIVISIONS), Self::of(&symbol(w, 1, 3))),
                _ => lead.plus(bit().times(bit())),
            },
            _ => lead,
        }
    }

    /// A dimension in scope, or else a symbol.
    pub fn any_operand(w: &Writer) -> Self {
        let dimension = w
            .find(|value| value.role == Role::Dimension)
            .filter(|_| w.chance(85));
        Self::of(&dimension.unwrap_or_else(|| symbol(w, w.one_of([0, 0, -2]), 3)))
    }

    /// An expression with a few operators, for the ops that only compute an index.
    pub fn compound(w: &Writer) -> Self {
        (0..w.between(1, 3)).fold(Self::any_operand(w), |expression, _| {
            let number = w.one_of([2, 2, 3, 4]);
            match w.below(6) {
                0 => expression.shifted(w.between(-3, 3)),
                1 => expression.scaled(number),
                2 => expression.plus(Self::any_operand(w).scaled(w.one_of([1, -1, 2]))),
                3 => Self::around(w, expression),
                _ => expression.divided(w.one_of(DIVISIONS), Self::constant(number)),
            }
        })
    }

    /// A symbol that is 0, though no analysis of dependences can tell.
    pub fn opaque_zero(w: &Writer) -> Self {
        let bit = Self::of(&symbol(w, 0, 1));
        bit.clone()
            .times(bit)
            .divided("floordiv", Self::constant(2))
    }

    /// This expression, moved or wrapped so that it lies from 0 to `size - 1`.
    pub fn fitted(self, w: &Writer, size: i64) -> Self {
        let (low, high) = self.range();
        let span = high - low;
        if span < size {
            let stays = low >= 0 && high < size && w.chance(35);
            return self.shifted(if stays {
                0
            } else {
                w.between(0, size - 1 - span) - low
            });
        }
        match w.below(3) {
            _ if size == 1 => Self::constant(0),
            0 => self
                .shifted(-low)
                .divided("floordiv", Self::constant(span / size + 1)),
            _ => self.divided("mod", Self::constant(size)),
        }
    }
}

/// A map with these results, applied to its operands.
pub(super) fn applied_map(results: &[Expression]) -> String {
    applied("affine_map", results, &format!("-> ({})", list(results)))
}

/// A set of one or two constraints that mostly hold for some iterations, applied to its operands.
pub(super) fn applied_set(w: &Writer) -> String {
    let side = |_| {
        let side = Expression::around(w, Expression::any_operand(w)).scaled(w.one_of([1, 1, -1]));
        let (low, high) = side.range();
        side.shifted(-w.between(low, high + 1))
    };
    let sides = Vec::from_iter((0..w.one_of([1, 1, 2])).map(side));
    let constraints = sides
        .iter()
        .map(|side| format!("{side} {} 0", w.one_of([">=", ">=", ">=", "=="])));
    applied("affine_set", &sides, &format!(": ({})", list(constraints)))
}

/// Subscripts below `shape`. Its last dimensions mostly follow the innermost loops, in their order.
pub(super) fn subscripts(w: &Writer, shape: &[i64]) -> Vec<Expression> {
    let mut leads = w.all(|value| value.role == Role::Dimension);
    if w.chance(20) {
        leads = crate::writing::at_positions(&leads, &w.permutation(leads.len()));
    }
    let subscript = |(axis, &size): (usize, &i64)| {
        let lead = (leads.len() + axis)
            .checked_sub(shape.len())
            .filter(|_| !w.chance(10));
        match lead {
            Some(lead) => Expression::around(w, Expression::of(&leads[lead])).fitted(w, size),
            None if w.chance(15) => {
                Expression::around(w, Expression::any_operand(w)).fitted(w, size)
            }
            None => Expression::constant(w.one_of([0, w.between(0, size - 1)])),
        }
    };
    shape.iter().enumerate().map(subscript).collect()
}

/// The result of `affine.apply`. It has no role, so that subscripts still follow the loops.
pub(super) fn apply(w: &Writer, expression: &Expression) -> Var {
    let (low, high) = expression.range();
    let map = applied_map(std::slice::from_ref(expression));
    w.define(
        w.fresh(&Ty::INDEX).within(low, high),
        format!("affine.apply {map}"),
    )
}
