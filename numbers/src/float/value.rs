//! From bit patterns to the numbers they stand for, and back by rounding.

use std::cmp::Ordering;

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::{FloatFormat, NonFinite, Rounded, Rounding};
use crate::Bits;

/// The kind of a float value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatClass {
    /// Zero of either sign.
    Zero,
    /// Not zero, and below the smallest normal value in magnitude.
    Subnormal,
    /// Any other finite value.
    Normal,
    /// Infinity of either sign.
    Infinite,
    /// Not a number. As in LLVM, this includes `f80` patterns that lack their integer bit.
    Nan,
}

#[derive(Clone, Copy)]
pub(super) enum Value {
    Nan,
    Infinite { negative: bool },
    Finite(Finite),
}

/// `±significand × 2^exponent`.
///
/// A result with too many bits keeps at least two more than the precision, and sets the lowest if
/// any dropped bit was set. That sticky bit is enough for rounding to come out right.
#[derive(Clone, Copy)]
pub(super) struct Finite {
    pub negative: bool,
    pub significand: u128,
    pub exponent: i32,
}

/// The length of an intermediate significand: above any precision, with room for carries.
pub(super) const WORKING_BITS: u32 = 124;

impl Finite {
    pub fn zero(negative: bool) -> Self {
        Self {
            negative,
            significand: 0,
            exponent: 0,
        }
    }

    /// A number of any length, shortened with a sticky bit.
    pub fn from_big(negative: bool, magnitude: &BigUint, exponent: i32) -> Self {
        let dropped = magnitude.bits().saturating_sub(WORKING_BITS.into());
        let sticky = magnitude
            .trailing_zeros()
            .is_some_and(|zeros| zeros < dropped);
        let kept = (magnitude >> dropped)
            .to_u128()
            .expect("the working length fits");
        Self {
            negative,
            significand: kept | u128::from(sticky),
            exponent: exponent + dropped as i32,
        }
    }

    pub fn is_zero(self) -> bool {
        self.significand == 0
    }

    pub fn length(self) -> u32 {
        u128::BITS - self.significand.leading_zeros()
    }

    /// The same number, with its significand shifted left to `length` bits.
    pub fn with_length(self, length: u32) -> Self {
        let shift = length - self.length();
        Self {
            significand: self.significand << shift,
            exponent: self.exponent - shift as i32,
            ..self
        }
    }

    /// The magnitude rounded to a count of `2^unit`, and whether that changed it. The count must
    /// fit.
    pub fn in_units(self, unit: i32, rounding: Rounding) -> (u128, bool) {
        if self.is_zero() {
            return (0, false);
        }
        if unit <= self.exponent {
            return (self.significand << (self.exponent - unit), false);
        }
        let shift = (unit - self.exponent) as u32;
        let kept = self.significand.unbounded_shr(shift);
        let lost = self.significand - kept.unbounded_shl(shift);
        let against_half = 1u128
            .checked_shl(shift - 1)
            .map_or(Ordering::Less, |h| lost.cmp(&h));
        let away = match rounding {
            Rounding::NearestEven => {
                against_half.is_gt() || (against_half.is_eq() && kept & 1 == 1)
            }
            Rounding::NearestAway => against_half.is_ge(),
            _ => lost != 0 && rounding.can_round_away(self.negative),
        };
        (kept + u128::from(away), lost != 0)
    }
}

impl FloatFormat {
    pub(super) fn decode(self, bits: &Bits) -> Value {
        assert!(
            bits.width() == self.width(),
            "a float must have its format's width"
        );
        let pattern = bits.low_u128();
        let negative = self.has_sign() && bits.is_negative();
        let field = pattern >> self.exponent_position() & ((1 << self.exponent_bits()) - 1);
        let fraction = pattern & self.fraction_mask();
        let magnitude = field << self.fraction_bits() | fraction;
        let normal = field != 0 || !self.has_zero();
        let leading = if self.stores_integer_bit() {
            bits.bit(self.fraction_bits())
        } else {
            normal
        };
        let displaced_zero =
            self.non_finite() == NonFinite::NegativeZeroIsNan && bits.is_signed_min();
        if displaced_zero || (normal && !leading) {
            return Value::Nan;
        }
        if magnitude > self.largest_magnitude() {
            let infinite = self.has_infinity() && fraction == 0;
            return if infinite {
                Value::Infinite { negative }
            } else {
                Value::Nan
            };
        }
        let exponent = (field as i32 - self.bias()).max(self.min_exponent());
        Value::Finite(Finite {
            negative,
            significand: u128::from(leading) << self.fraction_bits() | fraction,
            exponent: exponent - self.fraction_bits() as i32,
        })
    }

    pub(super) fn encode(self, value: Value, rounding: Rounding) -> Rounded {
        match value {
            Value::Nan => match self.nan() {
                Some(nan) => Rounded::exact(nan),
                None => Rounded::stand_in(self.zero(false)),
            },
            Value::Infinite { negative } => match self.infinity(negative) {
                Some(infinity) => Rounded::exact(infinity),
                None => Rounded::stand_in(self.beyond_range(negative)),
            },
            Value::Finite(number) if number.is_zero() && self.has_zero() => {
                Rounded::exact(self.zero(number.negative))
            }
            Value::Finite(number) if number.is_zero() => Rounded::stand_in(self.zero(false)),
            Value::Finite(number) if number.negative && !self.has_sign() => {
                Rounded::stand_in(self.beyond_range(true))
            }
            Value::Finite(number) => self.round(number, rounding),
        }
    }

    /// What an overflow gives when it rounds away from zero.
    pub fn beyond_range(self, negative: bool) -> Bits {
        self.infinity(negative)
            .or_else(|| self.nan())
            .unwrap_or_else(|| self.largest(negative))
    }

    fn round(self, number: Finite, rounding: Rounding) -> Rounded {
        let exponent = (number.exponent + number.length() as i32 - 1).max(self.min_exponent());
        let (significand, inexact) =
            number.in_units(exponent - self.fraction_bits() as i32, rounding);
        // Adding the significand lets its leading bit, and any carry, count into the exponent.
        let binades = (exponent.min(self.max_exponent() + 1) - self.min_exponent()) as u128;
        let magnitude = ((binades << self.fraction_bits()) + significand)
            .saturating_sub(u128::from(!self.has_zero()));
        let overflows = magnitude > self.largest_magnitude();
        let bits = if !overflows {
            self.assemble(number.negative, magnitude)
        } else if rounding.can_round_away(number.negative) {
            self.beyond_range(number.negative)
        } else {
            self.largest(number.negative)
        };
        Rounded {
            bits,
            inexact: inexact || overflows,
            unrepresentable: false,
        }
    }

    /// The kind of value that `bits` is.
    pub fn classify(self, bits: &Bits) -> FloatClass {
        match self.decode(bits) {
            Value::Nan => FloatClass::Nan,
            Value::Infinite { .. } => FloatClass::Infinite,
            Value::Finite(number) if number.is_zero() => FloatClass::Zero,
            Value::Finite(number) if number.length() < self.precision() => FloatClass::Subnormal,
            Value::Finite(_) => FloatClass::Normal,
        }
    }

    /// Whether `bits` is any NaN.
    pub fn is_nan(self, bits: &Bits) -> bool {
        self.classify(bits) == FloatClass::Nan
    }

    /// Whether `bits` is either infinity.
    pub fn is_infinite(self, bits: &Bits) -> bool {
        self.classify(bits) == FloatClass::Infinite
    }

    /// Whether `bits` is either zero.
    pub fn is_zero(self, bits: &Bits) -> bool {
        self.classify(bits) == FloatClass::Zero
    }

    /// Flips the sign bit, even of a NaN. A value with no opposite in the format is unchanged.
    pub fn negate(self, bits: &Bits) -> Bits {
        let flipped = bits.xor(&Bits::signed_min(self.width()));
        let has_opposite = self.has_negative_zero() || !(bits.is_zero() || flipped.is_zero());
        if self.has_sign() && has_opposite {
            flipped
        } else {
            bits.clone()
        }
    }

    /// The order of two values, with the zeros equal; `None` if either is a NaN.
    pub fn compare(self, lhs: &Bits, rhs: &Bits) -> Option<Ordering> {
        Some(self.rank(lhs)?.cmp(&self.rank(rhs)?))
    }

    /// An integer that is ordered as the value is.
    fn rank(self, bits: &Bits) -> Option<i128> {
        let (negative, magnitude) = match self.decode(bits) {
            Value::Nan => return None,
            Value::Infinite { negative } => (negative, i128::MAX),
            Value::Finite(Finite {
                negative,
                significand,
                exponent,
            }) => {
                let binades = exponent + self.fraction_bits() as i32 - self.min_exponent();
                (
                    negative,
                    (i128::from(binades) << self.fraction_bits()) + significand as i128,
                )
            }
        };
        Some(if negative { -magnitude } else { magnitude })
    }
}
