//! Kernels for the bit-vector primitives.

use super::{Word, each_lane};
use crate::term::Prim;

/// A width within a word.
#[derive(Clone, Copy)]
struct Field<T> {
    mask: T,
    sign: T,
}

impl<T: Word> Field<T> {
    #[inline(always)]
    fn new(width: u32) -> Self {
        Field {
            mask: T::mask(width),
            sign: T::mask(width) ^ T::mask(width.saturating_sub(1)),
        }
    }

    #[inline(always)]
    fn is_negative(self, value: T) -> bool {
        value & self.sign != T::zero()
    }

    #[inline(always)]
    fn negated_if(self, negate: bool, value: T) -> T {
        (if negate { value.wrapping_neg() } else { value }) & self.mask
    }

    #[inline(always)]
    fn abs(self, value: T) -> T {
        self.negated_if(self.is_negative(value), value)
    }
}

/// The quotient, or all ones for a zero divisor.
///
/// No SIMD unit divides integers. A float with over half as many bits again does it exactly, and
/// adding a power of two moves the integer to the low bits, where a cast would not vectorise.
#[inline(always)]
fn quotient<T: Word>(dividend: T, divisor: T) -> T {
    let (lhs, rhs) = (dividend.widen(), divisor.max(T::one()).widen());
    let quotient = match T::BITS {
        0..=16 => ((lhs as f32 / rhs as f32).trunc() + (1 << 23) as f32)
            .to_bits()
            .into(),
        17..=32 => ((lhs as f64 / rhs as f64).trunc() + (1u64 << 52) as f64)
            .to_bits()
            .into(),
        _ => lhs / rhs,
    };
    if divisor == T::zero() {
        T::max_value()
    } else {
        T::truncate(quotient)
    }
}

#[inline(always)]
fn remainder<T: Word>(dividend: T, divisor: T) -> T {
    dividend.wrapping_sub(&quotient(dividend, divisor).wrapping_mul(&divisor))
}

/// A primitive whose result has its arguments' width. A unary one ignores `b`.
#[inline(always)]
pub fn arithmetic<T: Word, const N: usize>(
    prim: Prim,
    width: u32,
    a: &[T; N],
    b: &[T; N],
    out: &mut [T; N],
) {
    let field = Field::<T>::new(width);
    let mask = field.mask;
    let number = |count: u32| T::truncate(count.into());
    let in_range = |i: usize, shifted: T| {
        if b[i] < number(width) {
            shifted
        } else {
            T::zero()
        }
    };
    let shifted_right = |i: usize, value: T| in_range(i, value.wrapping_shr(b[i].widen() as u32));
    match prim {
        Prim::Not => each_lane(out, |i| a[i] ^ mask),
        Prim::Neg => each_lane(out, |i| a[i].wrapping_neg() & mask),
        Prim::And => each_lane(out, |i| a[i] & b[i]),
        Prim::Or => each_lane(out, |i| a[i] | b[i]),
        Prim::Xor => each_lane(out, |i| a[i] ^ b[i]),
        Prim::Add => each_lane(out, |i| a[i].wrapping_add(&b[i]) & mask),
        Prim::Sub => each_lane(out, |i| a[i].wrapping_sub(&b[i]) & mask),
        Prim::Mul => each_lane(out, |i| a[i].wrapping_mul(&b[i]) & mask),
        Prim::UDiv => each_lane(out, |i| quotient(a[i], b[i]) & mask),
        Prim::URem => each_lane(out, |i| remainder(a[i], b[i])),
        Prim::SDiv => each_lane(out, |i| {
            field.negated_if(
                field.is_negative(a[i] ^ b[i]),
                quotient(field.abs(a[i]), field.abs(b[i])),
            )
        }),
        Prim::SRem => each_lane(out, |i| {
            field.negated_if(
                field.is_negative(a[i]),
                remainder(field.abs(a[i]), field.abs(b[i])),
            )
        }),
        Prim::Shl => each_lane(out, |i| {
            in_range(i, a[i].wrapping_shl(b[i].widen() as u32)) & mask
        }),
        Prim::LShr => each_lane(out, |i| shifted_right(i, a[i])),
        Prim::AShr => each_lane(out, |i| {
            let fill = if field.is_negative(a[i]) {
                mask
            } else {
                T::zero()
            };
            shifted_right(i, a[i] ^ fill) ^ fill
        }),
        Prim::LeadingZeros => each_lane(out, |i| number(a[i].leading_zeros() - (T::BITS - width))),
        Prim::TrailingZeros => each_lane(out, |i| number((a[i] | !mask).trailing_zeros())),
        Prim::CountOnes => each_lane(out, |i| number(a[i].count_ones())),
        _ => unreachable!("{prim:?} is not arithmetic"),
    }
}

/// A primitive that gives a condition about two values of `width` bits.
#[inline(always)]
pub fn predicate<T: Word, const N: usize>(
    prim: Prim,
    width: u32,
    a: &[T; N],
    b: &[T; N],
    out: &mut [u8; N],
) {
    let field = Field::<T>::new(width);
    let Field { mask, sign } = field;
    let product_exceeds = |lhs: T, rhs: T, limit: T| {
        (lhs.mul_high(rhs) != T::zero()) | (lhs.wrapping_mul(&rhs) > limit)
    };
    match prim {
        Prim::Eq => each_lane(out, |i| (a[i] == b[i]).into()),
        Prim::Ult => each_lane(out, |i| (a[i] < b[i]).into()),
        Prim::Slt => each_lane(out, |i| (a[i] ^ sign < b[i] ^ sign).into()),
        Prim::UAddOverflows => each_lane(out, |i| (a[i] > b[i] ^ mask).into()),
        Prim::SAddOverflows => each_lane(out, |i| {
            let sum = a[i].wrapping_add(&b[i]);
            field.is_negative((sum ^ a[i]) & (sum ^ b[i])).into()
        }),
        Prim::SSubOverflows => each_lane(out, |i| {
            field
                .is_negative((a[i] ^ b[i]) & (a[i] ^ a[i].wrapping_sub(&b[i])))
                .into()
        }),
        Prim::UMulOverflows => each_lane(out, |i| product_exceeds(a[i], b[i], mask).into()),
        Prim::SMulOverflows => each_lane(out, |i| {
            let limit = if field.is_negative(a[i] ^ b[i]) {
                sign
            } else {
                mask ^ sign
            };
            product_exceeds(field.abs(a[i]), field.abs(b[i]), limit).into()
        }),
        _ => unreachable!("{prim:?} is not a predicate"),
    }
}

/// The sign bit of a width.
#[inline(always)]
pub fn sign<T: Word>(width: u32) -> T {
    Field::new(width).sign
}

/// Takes the bits from `low` up, and extends from the bit `sign`, which may be none.
#[inline(always)]
pub fn resize<S: Word, T: Word>(value: S, low: u32, sign: T, mask: T) -> T {
    (T::truncate(value.wrapping_shr(low).widen()) ^ sign).wrapping_sub(&sign) & mask
}
