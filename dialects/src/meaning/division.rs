//! Integer division and remainder, on one lane.

use foldcheck_numbers::Bits;
use foldcheck_semantics::term::{Term, Terms};
use foldcheck_semantics::{Flow, Lane, OpenPoint, Step, Unsupported};

/// A kind of division.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Division {
    Unsigned,
    /// Rounds toward zero.
    Signed,
    CeilUnsigned,
    CeilSigned,
    FloorSigned,
    RemainderUnsigned,
    /// Takes the dividend's sign.
    RemainderSigned,
}

impl Division {
    fn is_signed(self) -> bool {
        !matches!(
            self,
            Self::Unsigned | Self::CeilUnsigned | Self::RemainderUnsigned
        )
    }

    /// The result, where it is defined.
    pub fn bits(self, terms: &mut Terms, lhs: Term, rhs: Term) -> Term {
        match self {
            Self::Unsigned => terms.udiv(lhs, rhs),
            Self::Signed => terms.sdiv(lhs, rhs),
            Self::RemainderUnsigned => terms.urem(lhs, rhs),
            Self::RemainderSigned => terms.srem(lhs, rhs),
            // Lowerings use this form, which a solver is slow to match with one that has a remainder.
            Self::CeilUnsigned => {
                let (zero, one) = (terms.int_like(lhs, 0), terms.int_like(lhs, 1));
                let (is_zero, below) = (terms.eq(lhs, zero), terms.sub(lhs, one));
                let quotient = terms.udiv(below, rhs);
                let rounded = terms.add(quotient, one);
                terms.ite(is_zero, zero, rounded)
            }
            Self::CeilSigned | Self::FloorSigned => {
                let (quotient, inexact) = (terms.sdiv(lhs, rhs), self.is_inexact(terms, lhs, rhs));
                // The remainder's sign would do as well, but solvers are far slower with it.
                let signs = (terms.is_negative(lhs), terms.is_negative(rhs));
                let (truncated_wrongly, correction) = match self {
                    Self::CeilSigned => (terms.eq(signs.0, signs.1), 1),
                    _ => (terms.ne(signs.0, signs.1), -1),
                };
                let needs_correction = terms.and(inexact, truncated_wrongly);
                add_if(terms, needs_correction, quotient, correction)
            }
        }
    }

    fn is_inexact(self, terms: &mut Terms, lhs: Term, rhs: Term) -> Term {
        let remainder = if self.is_signed() {
            terms.srem(lhs, rhs)
        } else {
            terms.urem(lhs, rhs)
        };
        let exact = terms.eq_int(remainder, 0);
        terms.not(exact)
    }

    /// The flow of an elementwise op that does this. With `exact`, a remainder makes it poison.
    pub fn flow(self, step: &mut Step<'_>, exact: bool) -> Result<Flow, Unsupported> {
        step.lanewise(|step, [lhs, rhs]| {
            let is_zero = step.eq_int(rhs.bits, 0);
            note_bad_divisor(step, rhs, is_zero, "division by zero");
            if self.is_signed() {
                self.note_overflow(step, lhs, rhs);
            }
            let mut result = Lane::defined(self.bits(step, lhs.bits, rhs.bits));
            if exact {
                let inexact = self.is_inexact(step, lhs.bits, rhs.bits);
                step.poison_if(&mut result, inexact, "an exact division has a remainder");
            }
            [result.tainted_by(step, &[lhs, rhs])]
        })
    }

    fn note_overflow(self, step: &mut Step<'_>, lhs: Lane, rhs: Lane) {
        let can_overflow = step.as_constant(rhs.bits).is_none_or(Bits::is_ones);
        if !can_overflow
            || self == Self::RemainderSigned
                && takes_alternative(step, OpenPoint::RemainderOverflow)
        {
            return;
        }
        let min = Bits::signed_min(step.width(lhs.bits));
        let min = step.constant(min);
        let (is_min, mut by_minus_one) = (step.eq(lhs.bits, min), step.eq_int(rhs.bits, -1));
        if poison_propagates(step, lhs) || poison_propagates(step, rhs) {
            let poison = step.any([lhs.poison, rhs.poison]);
            by_minus_one = step.unless(by_minus_one, poison);
        } else if lhs.poison != Term::FALSE {
            let may_overflow = step.and(lhs.poison, by_minus_one);
            step.ub_if(may_overflow, "signed division of poison by -1");
        }
        let overflows = step.and(is_min, by_minus_one);
        step.ub_if(overflows, "signed division of the smallest value by -1");
    }
}

/// It is UB to divide by a value that `is_bad`, or by poison, which may be such a value (O1).
pub fn note_bad_divisor(
    step: &mut Step<'_>,
    divisor: Lane,
    mut is_bad: Term,
    reason: &'static str,
) {
    if poison_propagates(step, divisor) {
        is_bad = step.unless(is_bad, divisor.poison);
    } else {
        step.ub_if(divisor.poison, "division by poison");
    }
    step.ub_if(is_bad, reason);
}

/// Whether `operand` may be poison, under the reading in which that is not UB.
fn poison_propagates(step: &mut Step<'_>, operand: Lane) -> bool {
    operand.poison != Term::FALSE && takes_alternative(step, OpenPoint::PoisonDivision)
}

/// LLVM's language reference settles these points for its own ops.
fn takes_alternative(step: &mut Step<'_>, point: OpenPoint) -> bool {
    !step.module().op_name(step.op()).starts_with("llvm.") && step.takes_alternative(point)
}

fn add_if(terms: &mut Terms, condition: Term, value: Term, addend: i64) -> Term {
    let addend = terms.int_like(value, addend);
    let sum = terms.add(value, addend);
    terms.ite(condition, sum, value)
}
