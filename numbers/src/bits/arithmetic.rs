//! Arithmetic, logic and comparison. Every operation is total, as in SMT-LIB.

use std::cmp::Ordering;

use num_bigint::BigUint;

use super::{Bits, big_mask};

impl Bits {
    #[inline]
    fn common_width(&self, other: &Self) -> u32 {
        assert!(
            self.width() == other.width(),
            "operands must have one width"
        );
        self.width()
    }

    /// Applies whichever form of an operation suits the width, and wraps the result.
    #[inline]
    fn combine(
        &self,
        other: &Self,
        inline: impl FnOnce(u128, u128) -> u128,
        big: fn(&BigUint, &BigUint) -> BigUint,
    ) -> Self {
        let width = self.common_width(other);
        match (self.inline(), other.inline()) {
            (Some(lhs), Some(rhs)) => Self::from_u128(width, inline(lhs, rhs)),
            _ => self.combine_big(other, big),
        }
    }

    #[cold]
    fn combine_big(&self, other: &Self, big: fn(&BigUint, &BigUint) -> BigUint) -> Self {
        Self::from_biguint(self.width(), big(&self.big(), &other.big()))
    }

    /// The sum, wrapped.
    pub fn wrapping_add(&self, other: &Self) -> Self {
        self.combine(other, u128::wrapping_add, |lhs, rhs| lhs + rhs)
    }

    /// The difference, wrapped.
    pub fn wrapping_sub(&self, other: &Self) -> Self {
        self.wrapping_add(&other.wrapping_neg())
    }

    /// The product, wrapped.
    pub fn wrapping_mul(&self, other: &Self) -> Self {
        self.combine(other, u128::wrapping_mul, |lhs, rhs| lhs * rhs)
    }

    /// The negation, wrapped.
    #[inline]
    pub fn wrapping_neg(&self) -> Self {
        match self.inline() {
            Some(value) => Self::from_u128(self.width(), value.wrapping_neg()),
            None => self.not().wrapping_add(&Self::one(self.width())),
        }
    }

    /// The magnitude of the signed value, which is exact when read as unsigned.
    pub fn wrapping_abs(&self) -> Self {
        self.clone().negated_if(self.is_negative())
    }

    pub(crate) fn negated_if(self, negate: bool) -> Self {
        if negate { self.wrapping_neg() } else { self }
    }

    /// The unsigned quotient; all ones for a zero divisor.
    pub fn udiv(&self, divisor: &Self) -> Self {
        if divisor.is_zero() {
            return Self::ones(self.common_width(divisor));
        }
        self.combine(divisor, |lhs, rhs| lhs / rhs, |lhs, rhs| lhs / rhs)
    }

    /// The unsigned remainder; the dividend for a zero divisor.
    pub fn urem(&self, divisor: &Self) -> Self {
        if divisor.is_zero() {
            return self.or(divisor);
        }
        self.combine(divisor, |lhs, rhs| lhs % rhs, |lhs, rhs| lhs % rhs)
    }

    /// The signed quotient, rounded toward zero and wrapped. A zero divisor gives 1 for a
    /// negative dividend, and -1 otherwise.
    pub fn sdiv(&self, divisor: &Self) -> Self {
        let magnitude = self.wrapping_abs().udiv(&divisor.wrapping_abs());
        magnitude.negated_if(self.is_negative() != divisor.is_negative())
    }

    /// The signed remainder, with the dividend's sign; the dividend for a zero divisor.
    pub fn srem(&self, divisor: &Self) -> Self {
        let magnitude = self.wrapping_abs().urem(&divisor.wrapping_abs());
        magnitude.negated_if(self.is_negative())
    }

    /// Bitwise and.
    pub fn and(&self, other: &Self) -> Self {
        self.combine(other, |lhs, rhs| lhs & rhs, |lhs, rhs| lhs & rhs)
    }

    /// Bitwise or.
    pub fn or(&self, other: &Self) -> Self {
        self.combine(other, |lhs, rhs| lhs | rhs, |lhs, rhs| lhs | rhs)
    }

    /// Bitwise exclusive or.
    pub fn xor(&self, other: &Self) -> Self {
        self.combine(other, |lhs, rhs| lhs ^ rhs, |lhs, rhs| lhs ^ rhs)
    }

    /// Every bit flipped.
    pub fn not(&self) -> Self {
        let width = self.width();
        match self.inline() {
            Some(value) => Self::from_u128(width, !value),
            None => Self::from_biguint(width, big_mask(width) ^ &*self.big()),
        }
    }

    /// This value as a shift amount, saturated.
    #[inline]
    fn amount(&self) -> u32 {
        self.to_u128()
            .and_then(|amount| amount.try_into().ok())
            .unwrap_or(u32::MAX)
    }

    /// Shifts left by an unsigned amount of any width; zero past the width.
    pub fn shl(&self, amount: &Self) -> Self {
        self.shl_by(amount.amount())
    }

    /// Shifts right by an unsigned amount of any width; zero past the width.
    pub fn lshr(&self, amount: &Self) -> Self {
        self.lshr_by(amount.amount())
    }

    /// Shifts right by an unsigned amount of any width, filling with the sign bit.
    pub fn ashr(&self, amount: &Self) -> Self {
        self.ashr_by(amount.amount())
    }

    /// [`Bits::shl`] by a plain number.
    pub fn shl_by(&self, amount: u32) -> Self {
        let width = self.width();
        match self.inline() {
            _ if amount >= width => Self::zero(width),
            Some(value) => Self::from_u128(width, value << amount),
            None => Self::from_biguint(width, &*self.big() << amount),
        }
    }

    /// [`Bits::lshr`] by a plain number.
    pub fn lshr_by(&self, amount: u32) -> Self {
        let width = self.width();
        match self.inline() {
            _ if amount >= width => Self::zero(width),
            Some(value) => Self::from_u128(width, value >> amount),
            None => Self::from_biguint(width, &*self.big() >> amount),
        }
    }

    /// [`Bits::ashr`] by a plain number.
    pub fn ashr_by(&self, amount: u32) -> Self {
        if self.is_negative() {
            self.not().lshr_by(amount).not()
        } else {
            self.lshr_by(amount)
        }
    }

    /// The order of the unsigned values.
    #[inline]
    pub fn ucmp(&self, other: &Self) -> Ordering {
        self.common_width(other);
        match (self.inline(), other.inline()) {
            (Some(lhs), Some(rhs)) => lhs.cmp(&rhs),
            _ => self.big().cmp(&other.big()),
        }
    }

    /// The order of the signed values.
    #[inline]
    pub fn scmp(&self, other: &Self) -> Ordering {
        other
            .is_negative()
            .cmp(&self.is_negative())
            .then(self.ucmp(other))
    }

    /// Unsigned `<`.
    pub fn ult(&self, other: &Self) -> bool {
        self.ucmp(other).is_lt()
    }

    /// Unsigned `<=`.
    pub fn ule(&self, other: &Self) -> bool {
        self.ucmp(other).is_le()
    }

    /// Signed `<`.
    pub fn slt(&self, other: &Self) -> bool {
        self.scmp(other).is_lt()
    }

    /// Signed `<=`.
    pub fn sle(&self, other: &Self) -> bool {
        self.scmp(other).is_le()
    }

    /// Whether the exact unsigned sum does not fit.
    pub fn uadd_overflows(&self, other: &Self) -> bool {
        self.wrapping_add(other).ult(self)
    }

    /// Whether the exact signed sum does not fit.
    pub fn sadd_overflows(&self, other: &Self) -> bool {
        self.is_negative() == other.is_negative()
            && self.wrapping_add(other).is_negative() != self.is_negative()
    }

    /// Whether the exact unsigned difference is negative.
    pub fn usub_overflows(&self, other: &Self) -> bool {
        self.ult(other)
    }

    /// Whether the exact signed difference does not fit.
    pub fn ssub_overflows(&self, other: &Self) -> bool {
        self.is_negative() != other.is_negative()
            && self.wrapping_sub(other).is_negative() != self.is_negative()
    }

    /// Whether the exact unsigned product does not fit.
    pub fn umul_overflows(&self, other: &Self) -> bool {
        let width = self.common_width(other);
        match (self.inline(), other.inline()) {
            (Some(lhs), Some(rhs)) => lhs
                .checked_mul(rhs)
                .is_none_or(|product| product > super::mask(width)),
            _ => (&*self.big() * &*other.big()).bits() > width.into(),
        }
    }

    /// Whether the exact signed product does not fit.
    pub fn smul_overflows(&self, other: &Self) -> bool {
        let (lhs, rhs) = (self.wrapping_abs(), other.wrapping_abs());
        let magnitude = lhs.wrapping_mul(&rhs);
        let is_min = self.is_negative() != other.is_negative() && magnitude.is_signed_min();
        lhs.umul_overflows(&rhs) || (magnitude.is_negative() && !is_min)
    }
}
