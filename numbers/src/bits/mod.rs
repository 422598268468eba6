//! Bit-vectors of any width: construction, inspection and changes of width.

mod arithmetic;
mod corners;
mod text;

use std::borrow::Cow;

use num_bigint::{BigInt, BigUint, Sign};
use num_traits::{One, ToPrimitive, Zero};

pub use text::{ParseBitsError, Signedness};

/// The widest value that needs no allocation.
const INLINE_WIDTH: u32 = 128;

/// A bit-vector of any width, including 0. Each operation chooses whether it reads a sign.
///
/// Operations on two values panic if the widths differ, unless they say otherwise.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Bits(Repr);

/// The width alone decides the variant, and bits past it are clear, so equality is structural.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Repr {
    // Two halves, because a `u128` would pad the type from 24 to 32 bytes.
    Inline { width: u32, low: u64, high: u64 },
    Big { width: u32, value: Box<BigUint> },
}

/// The low `width` bits set, for a width of at most 128.
#[inline]
fn mask(width: u32) -> u128 {
    u128::MAX.checked_shr(INLINE_WIDTH - width).unwrap_or(0)
}

fn big_mask(width: u32) -> BigUint {
    (BigUint::one() << width) - 1u8
}

impl Bits {
    /// Zero.
    #[inline]
    pub fn zero(width: u32) -> Self {
        Self::from_u128(width, 0)
    }

    /// One, which wraps to zero at width 0.
    #[inline]
    pub fn one(width: u32) -> Self {
        Self::from_u128(width, 1)
    }

    /// Every bit set: -1, and the largest unsigned value.
    #[inline]
    pub fn ones(width: u32) -> Self {
        Self::from_i128(width, -1)
    }

    /// The smallest signed value: only the top bit set.
    pub fn signed_min(width: u32) -> Self {
        Self::power_of_two(width, width.saturating_sub(1))
    }

    /// The largest signed value: all but the top bit set.
    pub fn signed_max(width: u32) -> Self {
        Self::signed_min(width).not()
    }

    /// Only bit `index` set; zero if that is past the width.
    pub fn power_of_two(width: u32, index: u32) -> Self {
        Self::one(width).shl_by(index)
    }

    /// A value of width 1.
    #[inline]
    pub fn from_bool(value: bool) -> Self {
        Self::from_u128(1, value.into())
    }

    /// `value` wrapped to `width` bits.
    #[inline]
    pub fn from_u64(width: u32, value: u64) -> Self {
        Self::from_u128(width, value.into())
    }

    /// `value` wrapped or sign-extended to `width` bits.
    #[inline]
    pub fn from_i64(width: u32, value: i64) -> Self {
        Self::from_i128(width, value.into())
    }

    /// `value` wrapped to `width` bits.
    #[inline]
    pub fn from_u128(width: u32, value: u128) -> Self {
        if width > INLINE_WIDTH {
            return Self::from_biguint(width, value.into());
        }
        let value = value & mask(width);
        Self(Repr::Inline {
            width,
            low: value as u64,
            high: (value >> 64) as u64,
        })
    }

    /// `value` wrapped or sign-extended to `width` bits.
    #[inline]
    pub fn from_i128(width: u32, value: i128) -> Self {
        if width > INLINE_WIDTH {
            return Self::from_bigint(width, value.into());
        }
        Self::from_u128(width, value as u128)
    }

    /// `value` wrapped to `width` bits.
    pub fn from_biguint(width: u32, mut value: BigUint) -> Self {
        if width <= INLINE_WIDTH {
            let mut digits = value.iter_u64_digits().map(u128::from);
            let low = digits.next().unwrap_or(0);
            return Self::from_u128(width, digits.next().unwrap_or(0) << 64 | low);
        }
        if value.bits() > width.into() {
            value &= big_mask(width);
        }
        Self(Repr::Big {
            width,
            value: Box::new(value),
        })
    }

    /// `value` wrapped or sign-extended to `width` bits.
    pub fn from_bigint(width: u32, value: BigInt) -> Self {
        let (sign, magnitude) = value.into_parts();
        Self::from_biguint(width, magnitude).negated_if(sign == Sign::Minus)
    }

    /// Little-endian `bytes` wrapped or zero-extended to `width` bits.
    pub fn from_le_bytes(width: u32, bytes: &[u8]) -> Self {
        if width > INLINE_WIDTH {
            return Self::from_biguint(width, BigUint::from_bytes_le(bytes));
        }
        let low_bytes = bytes.iter().take(16).rev();
        Self::from_u128(
            width,
            low_bytes.fold(0, |value, &byte| value << 8 | u128::from(byte)),
        )
    }

    /// The value as little-endian bytes, padded with zero bits to a whole byte.
    pub fn to_le_bytes(&self) -> Vec<u8> {
        let mut bytes = self.big().to_bytes_le();
        bytes.resize(self.width().div_ceil(8) as usize, 0);
        bytes
    }

    /// The number of bits.
    #[inline]
    pub fn width(&self) -> u32 {
        match self.0 {
            Repr::Inline { width, .. } | Repr::Big { width, .. } => width,
        }
    }

    /// The unsigned value, if the width is at most 128.
    #[inline]
    fn inline(&self) -> Option<u128> {
        match self.0 {
            Repr::Inline { low, high, .. } => Some(u128::from(high) << 64 | u128::from(low)),
            Repr::Big { .. } => None,
        }
    }

    fn big(&self) -> Cow<'_, BigUint> {
        match &self.0 {
            Repr::Inline { .. } => Cow::Owned(self.low_u128().into()),
            Repr::Big { value, .. } => Cow::Borrowed(value),
        }
    }

    /// Whether no bit is set.
    #[inline]
    pub fn is_zero(&self) -> bool {
        self.inline()
            .map_or_else(|| self.big().is_zero(), |value| value == 0)
    }

    /// Whether the unsigned value is 1, which it never is at width 0.
    #[inline]
    pub fn is_one(&self) -> bool {
        self.to_u128() == Some(1)
    }

    /// Whether every bit is set, which is vacuously true at width 0.
    #[inline]
    pub fn is_ones(&self) -> bool {
        self.count_ones() == self.width()
    }

    /// Whether the top bit is set.
    #[inline]
    pub fn is_negative(&self) -> bool {
        self.bit(self.width().saturating_sub(1))
    }

    /// Whether only the top bit is set.
    pub fn is_signed_min(&self) -> bool {
        self.is_negative() && self.is_power_of_two()
    }

    /// Whether exactly one bit is set.
    pub fn is_power_of_two(&self) -> bool {
        self.count_ones() == 1
    }

    /// Bit `index`, counted from the least significant; false past the width.
    #[inline]
    pub fn bit(&self, index: u32) -> bool {
        match self.inline() {
            Some(value) => value.checked_shr(index).is_some_and(|rest| rest & 1 == 1),
            None => self.big().bit(index.into()),
        }
    }

    /// The low 128 bits, zero-extended.
    #[inline]
    pub fn low_u128(&self) -> u128 {
        self.inline().unwrap_or_else(|| self.low_u128_of_big())
    }

    #[cold]
    fn low_u128_of_big(&self) -> u128 {
        self.trunc(INLINE_WIDTH).low_u128()
    }

    /// The unsigned value, if it fits.
    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        self.to_u128()?.try_into().ok()
    }

    /// The signed value, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        self.to_i128()?.try_into().ok()
    }

    /// The unsigned value, if it fits.
    #[inline]
    pub fn to_u128(&self) -> Option<u128> {
        self.inline().or_else(|| self.big().to_u128())
    }

    /// The signed value, if it fits.
    #[inline]
    pub fn to_i128(&self) -> Option<i128> {
        match self.inline() {
            Some(value) if self.is_negative() => Some((value | !mask(self.width())) as i128),
            Some(value) => Some(value as i128),
            None => self.to_bigint().to_i128(),
        }
    }

    /// The unsigned value.
    pub fn to_biguint(&self) -> BigUint {
        self.big().into_owned()
    }

    /// The signed value.
    pub fn to_bigint(&self) -> BigInt {
        let sign = if self.is_negative() {
            Sign::Minus
        } else {
            Sign::Plus
        };
        BigInt::from_biguint(sign, self.wrapping_abs().to_biguint())
    }

    /// The number of bits that the unsigned value needs.
    #[inline]
    pub fn active_bits(&self) -> u32 {
        match self.inline() {
            Some(value) => INLINE_WIDTH - value.leading_zeros(),
            None => self.big().bits() as u32,
        }
    }

    /// The number of clear bits above the highest set one; the width for zero.
    #[inline]
    pub fn leading_zeros(&self) -> u32 {
        self.width() - self.active_bits()
    }

    /// The number of clear bits below the lowest set one; the width for zero.
    #[inline]
    pub fn trailing_zeros(&self) -> u32 {
        match self.inline() {
            Some(value) => value.trailing_zeros().min(self.width()),
            None => self
                .big()
                .trailing_zeros()
                .map_or(self.width(), |count| count as u32),
        }
    }

    /// The number of set bits.
    #[inline]
    pub fn count_ones(&self) -> u32 {
        self.inline()
            .map_or_else(|| self.big().count_ones() as u32, u128::count_ones)
    }

    /// Zero-extends or truncates to `width` bits.
    #[inline]
    pub fn resize_unsigned(&self, width: u32) -> Self {
        match self.inline() {
            Some(value) => Self::from_u128(width, value),
            None => Self::from_biguint(width, self.to_biguint()),
        }
    }

    /// Sign-extends or truncates to `width` bits.
    #[inline]
    pub fn resize_signed(&self, width: u32) -> Self {
        match self.to_i128() {
            Some(value) => Self::from_i128(width, value),
            None => Self::from_bigint(width, self.to_bigint()),
        }
    }

    /// Zero-extends to `width` bits. Panics if that is narrower.
    #[inline]
    pub fn zext(&self, width: u32) -> Self {
        assert!(width >= self.width(), "an extension cannot narrow");
        self.resize_unsigned(width)
    }

    /// Sign-extends to `width` bits. Panics if that is narrower.
    #[inline]
    pub fn sext(&self, width: u32) -> Self {
        assert!(width >= self.width(), "an extension cannot narrow");
        self.resize_signed(width)
    }

    /// The low `width` bits. Panics if that is wider.
    #[inline]
    pub fn trunc(&self, width: u32) -> Self {
        assert!(width <= self.width(), "a truncation cannot widen");
        self.resize_unsigned(width)
    }

    /// `width` bits starting at bit `low`. Panics if they are not all inside the value.
    #[inline]
    pub fn extract(&self, low: u32, width: u32) -> Self {
        assert!(low + width <= self.width(), "extracted bits must exist");
        self.lshr_by(low).trunc(width)
    }

    /// The bits of `self` above the bits of `low`, whose width may differ.
    pub fn concat(&self, low: &Self) -> Self {
        let width = self.width() + low.width();
        self.zext(width).shl_by(low.width()).or(&low.zext(width))
    }
}
