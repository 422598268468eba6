//! Integer arithmetic, shifts and comparisons, on one lane.

use foldcheck_semantics::term::{Term, Terms};
use foldcheck_semantics::{Flow, Lane, Step, Unsupported};

use crate::arith::Overflow;

/// An operation that wraps, unless a flag makes that poison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrapping {
    Add,
    Sub,
    Mul,
}

impl Wrapping {
    /// The wrapped result.
    pub fn bits(self, terms: &mut Terms, lhs: Term, rhs: Term) -> Term {
        match self {
            Self::Add => terms.add(lhs, rhs),
            Self::Sub => terms.sub(lhs, rhs),
            Self::Mul => terms.mul(lhs, rhs),
        }
    }

    /// Whether the exact result does not fit.
    pub fn overflows(self, terms: &mut Terms, signed: bool, lhs: Term, rhs: Term) -> Term {
        match (self, signed) {
            (Self::Add, true) => terms.add_overflows_signed(lhs, rhs),
            (Self::Add, false) => terms.add_overflows_unsigned(lhs, rhs),
            (Self::Sub, true) => terms.sub_overflows_signed(lhs, rhs),
            (Self::Sub, false) => terms.sub_overflows_unsigned(lhs, rhs),
            (Self::Mul, true) => terms.mul_overflows_signed(lhs, rhs),
            (Self::Mul, false) => terms.mul_overflows_unsigned(lhs, rhs),
        }
    }

    /// The flow of an elementwise op that does this.
    pub fn flow(self, step: &mut Step<'_>, flags: Overflow) -> Result<Flow, Unsupported> {
        step.elementwise(|step, [lhs, rhs]| {
            let mut result = Lane::defined(self.bits(step, lhs, rhs));
            for (signed, reason) in flags.promises() {
                let overflows = self.overflows(step, signed, lhs, rhs);
                step.poison_if(&mut result, overflows, reason);
            }
            [result]
        })
    }
}

/// A shift, which is poison if the amount is not below the width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shift {
    Left(Overflow),
    /// With `exact`, it is also poison if it loses a set bit.
    Right {
        signed: bool,
        exact: bool,
    },
}

impl Shift {
    /// The flow of an elementwise op that does this.
    pub fn flow(self, step: &mut Step<'_>) -> Result<Flow, Unsupported> {
        step.elementwise(|step, [value, amount]| [self.lane(step, value, amount)])
    }

    fn lane(self, step: &mut Step<'_>, value: Term, amount: Term) -> Lane {
        let mut result = Lane::defined(match self {
            Self::Left(_) => step.shl(value, amount),
            Self::Right { signed, .. } => shift_right(step, signed, value, amount),
        });
        let width = step.width(value);
        let width = step.int(width, width.into());
        let too_far = step.ule(width, amount);
        step.poison_if(
            &mut result,
            too_far,
            "the shift amount is not below the width",
        );
        match self {
            Self::Left(flags) => {
                for (signed, reason) in flags.promises() {
                    let restored = shift_right(step, signed, result.bits, amount);
                    let changed = step.ne(restored, value);
                    step.poison_if(&mut result, changed, reason);
                }
            }
            Self::Right { exact: true, .. } => {
                let restored = step.shl(result.bits, amount);
                let changed = step.ne(restored, value);
                step.poison_if(&mut result, changed, "an exact shift loses a set bit");
            }
            Self::Right { exact: false, .. } => {}
        }
        result
    }
}

fn shift_right(terms: &mut Terms, signed: bool, value: Term, amount: Term) -> Term {
    if signed {
        terms.ashr(value, amount)
    } else {
        terms.lshr(value, amount)
    }
}

/// A predicate on two integers, in the order in which `arith` and `index` number them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Eq,
    Ne,
    Slt,
    Sle,
    Sgt,
    Sge,
    Ult,
    Ule,
    Ugt,
    Uge,
}

impl Comparison {
    /// Each keyword and its number.
    pub const CASES: &[(&str, u64)] = &[
        ("eq", 0),
        ("ne", 1),
        ("slt", 2),
        ("sle", 3),
        ("sgt", 4),
        ("sge", 5),
        ("ult", 6),
        ("ule", 7),
        ("ugt", 8),
        ("uge", 9),
    ];

    /// The predicate that one of [`Comparison::CASES`] numbers.
    pub fn numbered(number: u64) -> Self {
        use Comparison::*;
        [Eq, Ne, Slt, Sle, Sgt, Sge, Ult, Ule, Ugt, Uge][number as usize]
    }

    /// Whether the predicate holds.
    pub fn holds(self, terms: &mut Terms, lhs: Term, rhs: Term) -> Term {
        match self {
            Self::Eq => terms.eq(lhs, rhs),
            Self::Ne => terms.ne(lhs, rhs),
            Self::Slt => terms.slt(lhs, rhs),
            Self::Sle => terms.sle(lhs, rhs),
            Self::Sgt => terms.slt(rhs, lhs),
            Self::Sge => terms.sle(rhs, lhs),
            Self::Ult => terms.ult(lhs, rhs),
            Self::Ule => terms.ule(lhs, rhs),
            Self::Ugt => terms.ult(rhs, lhs),
            Self::Uge => terms.ule(rhs, lhs),
        }
    }

    /// `lhs` if the predicate holds, else `rhs`: a minimum or a maximum.
    pub fn pick(self, terms: &mut Terms, lhs: Term, rhs: Term) -> Term {
        let holds = self.holds(terms, lhs, rhs);
        terms.ite(holds, lhs, rhs)
    }

    /// The flow of an elementwise op that gives [`Comparison::holds`].
    pub fn flow(self, step: &mut Step<'_>) -> Result<Flow, Unsupported> {
        step.elementwise(|step, [lhs, rhs]| [Lane::defined(self.holds(step, lhs, rhs))])
    }

    /// The flow of an elementwise op that gives [`Comparison::pick`].
    pub fn pick_flow(self, step: &mut Step<'_>) -> Result<Flow, Unsupported> {
        step.elementwise(|step, [lhs, rhs]| [Lane::defined(self.pick(step, lhs, rhs))])
    }
}
