//! Integer arithmetic on constants. Where an op has UB or gives poison, there is no result.

use std::cmp::{self, Ordering};

use foldcheck_numbers::Bits;

pub(crate) fn divide_unsigned(lhs: &Bits, rhs: &Bits) -> Option<Bits> {
    (!rhs.is_zero()).then(|| lhs.udiv(rhs))
}

pub(crate) fn remainder_unsigned(lhs: &Bits, rhs: &Bits) -> Option<Bits> {
    (!rhs.is_zero()).then(|| lhs.urem(rhs))
}

pub(crate) fn ceil_divide_unsigned(lhs: &Bits, rhs: &Bits) -> Option<Bits> {
    let rounds_up = !remainder_unsigned(lhs, rhs)?.is_zero();
    Some(
        lhs.udiv(rhs)
            .wrapping_add(&Bits::from_u64(lhs.width(), rounds_up.into())),
    )
}

pub(crate) fn divide_signed(lhs: &Bits, rhs: &Bits) -> Option<Bits> {
    let is_undefined = rhs.is_zero() || lhs.is_signed_min() && rhs.is_ones();
    (!is_undefined).then(|| lhs.sdiv(rhs))
}

pub(crate) fn remainder_signed(lhs: &Bits, rhs: &Bits) -> Option<Bits> {
    Some(lhs.wrapping_sub(&divide_signed(lhs, rhs)?.wrapping_mul(rhs)))
}

pub(crate) fn ceil_divide_signed(lhs: &Bits, rhs: &Bits) -> Option<Bits> {
    divide_signed_toward(lhs, rhs, 1)
}

pub(crate) fn floor_divide_signed(lhs: &Bits, rhs: &Bits) -> Option<Bits> {
    divide_signed_toward(lhs, rhs, -1)
}

/// The quotient, rounded up if `direction` is 1 and down if it is -1.
fn divide_signed_toward(lhs: &Bits, rhs: &Bits, direction: i64) -> Option<Bits> {
    let remainder = remainder_signed(lhs, rhs)?;
    let lost_fraction = match remainder.is_zero() {
        true => 0,
        false if remainder.is_negative() == rhs.is_negative() => 1,
        false => -1,
    };
    let correction = if lost_fraction == direction {
        direction
    } else {
        0
    };
    Some(
        lhs.sdiv(rhs)
            .wrapping_add(&Bits::from_i64(lhs.width(), correction)),
    )
}

fn shift_amount(amount: &Bits) -> Option<u32> {
    u32::try_from(amount.to_u64()?)
        .ok()
        .filter(|&bits| bits < amount.width())
}

pub(crate) fn shift_left(value: &Bits, amount: &Bits) -> Option<Bits> {
    Some(value.shl_by(shift_amount(amount)?))
}

pub(crate) fn shift_right_unsigned(value: &Bits, amount: &Bits) -> Option<Bits> {
    Some(value.lshr_by(shift_amount(amount)?))
}

pub(crate) fn shift_right_signed(value: &Bits, amount: &Bits) -> Option<Bits> {
    Some(value.ashr_by(shift_amount(amount)?))
}

pub(crate) fn max_signed(lhs: &Bits, rhs: &Bits) -> Bits {
    cmp::max_by(lhs, rhs, |lhs, rhs| lhs.scmp(rhs)).clone()
}

pub(crate) fn min_signed(lhs: &Bits, rhs: &Bits) -> Bits {
    cmp::min_by(lhs, rhs, |lhs, rhs| lhs.scmp(rhs)).clone()
}

pub(crate) fn max_unsigned(lhs: &Bits, rhs: &Bits) -> Bits {
    cmp::max_by(lhs, rhs, |lhs, rhs| lhs.ucmp(rhs)).clone()
}

pub(crate) fn min_unsigned(lhs: &Bits, rhs: &Bits) -> Bits {
    cmp::min_by(lhs, rhs, |lhs, rhs| lhs.ucmp(rhs)).clone()
}

/// Sign-extends, zero-extends or truncates.
pub(crate) fn resize(value: &Bits, signed: bool, width: u32) -> Bits {
    if signed {
        value.resize_signed(width)
    } else {
        value.resize_unsigned(width)
    }
}

/// An integer predicate, as the orderings for which it holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Predicate {
    /// Never set for `eq` and `ne`.
    pub signed: bool,
    pub less: bool,
    pub equal: bool,
    pub greater: bool,
}

impl Predicate {
    /// The predicate that `arith` and `index` give this number.
    pub fn numbered(number: u64) -> Self {
        Self {
            signed: matches!(number, 2..=5),
            less: matches!(number, 1 | 2 | 3 | 6 | 7),
            equal: matches!(number, 0 | 3 | 5 | 7 | 9),
            greater: matches!(number, 1 | 4 | 5 | 8 | 9),
        }
    }

    /// The inverse of [`Predicate::numbered`].
    pub fn number(self) -> u64 {
        let signed = self.signed && !self.is_equality();
        (0..10)
            .find(|&number| Self::numbered(number) == Self { signed, ..self })
            .expect("the predicate depends on its operands")
    }

    /// Whether it is `eq` or `ne`.
    pub fn is_equality(self) -> bool {
        self.less == self.greater
    }

    /// The predicate for the operands the other way round.
    pub fn swapped(self) -> Self {
        Self {
            less: self.greater,
            greater: self.less,
            ..self
        }
    }

    /// The predicate that holds where this one does not.
    pub fn inverted(self) -> Self {
        Self {
            less: !self.less,
            equal: !self.equal,
            greater: !self.greater,
            ..self
        }
    }

    pub fn holds(self, lhs: &Bits, rhs: &Bits) -> bool {
        match if self.signed {
            lhs.scmp(rhs)
        } else {
            lhs.ucmp(rhs)
        } {
            Ordering::Less => self.less,
            Ordering::Equal => self.equal,
            Ordering::Greater => self.greater,
        }
    }
}
