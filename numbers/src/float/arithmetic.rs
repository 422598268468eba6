//! Arithmetic and conversions: compute on decoded values, then round once.

use num_bigint::{BigInt, BigUint};

use super::value::{Finite, Value, WORKING_BITS};
use super::{FloatFormat, Rounded, Rounding};
use crate::Bits;

impl FloatFormat {
    /// `lhs + rhs`.
    pub fn add(self, lhs: &Bits, rhs: &Bits, rounding: Rounding) -> Rounded {
        self.encode(sum(self.decode(lhs), self.decode(rhs), rounding), rounding)
    }

    /// `lhs - rhs`.
    pub fn sub(self, lhs: &Bits, rhs: &Bits, rounding: Rounding) -> Rounded {
        self.encode(
            sum(self.decode(lhs), self.decode(rhs).negated(), rounding),
            rounding,
        )
    }

    /// `lhs × rhs`.
    pub fn mul(self, lhs: &Bits, rhs: &Bits, rounding: Rounding) -> Rounded {
        self.encode(product(self.decode(lhs), self.decode(rhs)), rounding)
    }

    /// `lhs / rhs`.
    pub fn div(self, lhs: &Bits, rhs: &Bits, rounding: Rounding) -> Rounded {
        let (lhs, rhs) = (self.decode(lhs), self.decode(rhs));
        let negative = lhs.is_negative() != rhs.is_negative();
        let quotient = match (lhs, rhs) {
            (Value::Finite(_), Value::Infinite { .. }) => Value::Finite(Finite::zero(negative)),
            (Value::Infinite { .. }, Value::Finite(_)) => Value::Infinite { negative },
            (Value::Finite(lhs), Value::Finite(rhs)) if !rhs.is_zero() => {
                Value::Finite(finite_quotient(lhs, rhs))
            }
            (Value::Finite(lhs), Value::Finite(_)) if !lhs.is_zero() => {
                Value::Infinite { negative }
            }
            _ => Value::Nan,
        };
        self.encode(quotient, rounding)
    }

    /// C's `fmod`: the remainder with the sign of `lhs`, which never needs rounding.
    pub fn fmod(self, lhs: &Bits, rhs: &Bits) -> Rounded {
        let remainder = match (self.decode(lhs), self.decode(rhs)) {
            (lhs @ Value::Finite(_), Value::Infinite { .. }) => lhs,
            (Value::Finite(lhs), Value::Finite(rhs)) if !rhs.is_zero() => {
                Value::Finite(finite_remainder(lhs, rhs))
            }
            _ => Value::Nan,
        };
        self.encode(remainder, Rounding::NearestEven)
    }

    /// `lhs × rhs + addend`, rounded once.
    pub fn fma(self, lhs: &Bits, rhs: &Bits, addend: &Bits, rounding: Rounding) -> Rounded {
        let result = match [lhs, rhs, addend].map(|bits| self.decode(bits)) {
            [
                Value::Finite(lhs),
                Value::Finite(rhs),
                Value::Finite(addend),
            ] if lhs.length() + rhs.length() > WORKING_BITS - 2 => {
                Value::Finite(long_fma(lhs, rhs, addend, rounding))
            }
            [lhs, rhs, addend] => sum(product(lhs, rhs), addend, rounding),
        };
        self.encode(result, rounding)
    }

    /// The square root.
    pub fn sqrt(self, operand: &Bits, rounding: Rounding) -> Rounded {
        let root = match self.decode(operand) {
            zero @ Value::Finite(number) if number.is_zero() => zero,
            value if value.is_negative() => Value::Nan,
            Value::Finite(number) => Value::Finite(finite_root(number, self.precision())),
            other => other,
        };
        self.encode(root, rounding)
    }

    /// The integer that `rounding` picks, as a float.
    pub fn round_to_integral(self, operand: &Bits, rounding: Rounding) -> Rounded {
        let (integral, changed) = match self.decode(operand) {
            Value::Finite(number) => {
                let (integral, changed) = number.to_integral(rounding);
                (Value::Finite(integral), changed)
            }
            other => (other, false),
        };
        let result = self.encode(integral, rounding);
        Rounded {
            inexact: result.inexact || changed,
            ..result
        }
    }

    /// `operand` in the format `target`.
    pub fn convert(self, operand: &Bits, target: Self, rounding: Rounding) -> Rounded {
        target.encode(self.decode(operand), rounding)
    }

    /// The float for an integer of any width.
    pub fn convert_from_int(self, integer: &Bits, signed: bool, rounding: Rounding) -> Rounded {
        let negative = signed && integer.is_negative();
        let magnitude = integer.clone().negated_if(negative);
        let number = match magnitude.to_u128() {
            Some(significand) => Finite {
                negative,
                significand,
                exponent: 0,
            },
            None => Finite::from_big(negative, &magnitude.to_biguint(), 0),
        };
        self.encode(Value::Finite(number), rounding)
    }

    /// The integer of `width` bits that `rounding` picks. A NaN, an infinity and an integer out of
    /// range are unrepresentable, and give 0.
    pub fn to_int(self, operand: &Bits, width: u32, signed: bool, rounding: Rounding) -> Rounded {
        let out_of_range = || Rounded::stand_in(Bits::zero(width));
        let Value::Finite(number) = self.decode(operand) else {
            return out_of_range();
        };
        let (integral, inexact) = number.to_integral(rounding);
        let shift = integral.exponent as u32;
        if integral.length() + shift > width {
            return out_of_range();
        }
        let negative = integral.negative && !integral.is_zero();
        let bits = Bits::from_u128(width, integral.significand)
            .shl_by(shift)
            .negated_if(negative);
        if negative != (signed && bits.is_negative()) {
            return out_of_range();
        }
        Rounded {
            bits,
            inexact,
            unrepresentable: false,
        }
    }

    /// The nearest value to a host float.
    pub fn convert_from_f64(self, value: f64) -> Rounded {
        Self::F64.convert(
            &Bits::from_u64(64, value.to_bits()),
            self,
            Rounding::NearestEven,
        )
    }

    /// The nearest host float.
    pub fn to_f64(self, operand: &Bits) -> f64 {
        let double = self.convert(operand, Self::F64, Rounding::NearestEven).bits;
        f64::from_bits(double.low_u128() as u64)
    }
}

impl Value {
    fn is_negative(self) -> bool {
        matches!(
            self,
            Self::Infinite { negative: true } | Self::Finite(Finite { negative: true, .. })
        )
    }

    fn negated(self) -> Self {
        match self {
            Self::Nan => Self::Nan,
            Self::Infinite { negative } => Self::Infinite {
                negative: !negative,
            },
            Self::Finite(number) => Self::Finite(Finite {
                negative: !number.negative,
                ..number
            }),
        }
    }
}

impl Finite {
    /// An integer, whose exponent is not negative, and whether rounding changed the number.
    fn to_integral(self, rounding: Rounding) -> (Self, bool) {
        let exponent = if self.is_zero() {
            0
        } else {
            self.exponent.max(0)
        };
        let (significand, changed) = self.in_units(exponent, rounding);
        (
            Self {
                significand,
                exponent,
                ..self
            },
            changed,
        )
    }
}

/// The sum of two opposite numbers.
fn cancelled(rounding: Rounding) -> Finite {
    Finite::zero(rounding == Rounding::Downward)
}

fn sum(lhs: Value, rhs: Value, rounding: Rounding) -> Value {
    match (lhs, rhs) {
        (Value::Finite(lhs), Value::Finite(rhs)) => Value::Finite(finite_sum(lhs, rhs, rounding)),
        (Value::Finite(_), other) | (other, Value::Finite(_)) => other,
        (Value::Infinite { negative }, Value::Infinite { negative: other })
            if negative == other =>
        {
            lhs
        }
        _ => Value::Nan,
    }
}

/// Both operands are exact, and at least two bits shorter than the working length.
fn finite_sum(lhs: Finite, rhs: Finite, rounding: Rounding) -> Finite {
    match (lhs.is_zero(), rhs.is_zero()) {
        (true, true) if lhs.negative != rhs.negative => return cancelled(rounding),
        (_, true) => return lhs,
        (true, _) => return rhs,
        _ => {}
    }
    let (mut large, mut small) = (lhs.with_length(WORKING_BITS), rhs.with_length(WORKING_BITS));
    if (large.exponent, large.significand) < (small.exponent, small.significand) {
        std::mem::swap(&mut large, &mut small);
    }
    let (aligned, sticky) = small.in_units(large.exponent, Rounding::TowardZero);
    let aligned = aligned | u128::from(sticky);
    if large.negative == small.negative {
        Finite {
            significand: large.significand + aligned,
            ..large
        }
    } else if large.significand == aligned {
        cancelled(rounding)
    } else {
        Finite {
            significand: large.significand - aligned,
            ..large
        }
    }
}

fn product(lhs: Value, rhs: Value) -> Value {
    let negative = lhs.is_negative() != rhs.is_negative();
    match (lhs, rhs) {
        (Value::Finite(lhs), Value::Finite(rhs)) => {
            let exponent = lhs.exponent + rhs.exponent;
            Value::Finite(match lhs.significand.checked_mul(rhs.significand) {
                Some(significand) => Finite {
                    negative,
                    significand,
                    exponent,
                },
                None => {
                    let magnitude = BigUint::from(lhs.significand) * rhs.significand;
                    Finite::from_big(negative, &magnitude, exponent)
                }
            })
        }
        (Value::Nan, _) | (_, Value::Nan) => Value::Nan,
        (Value::Finite(number), _) | (_, Value::Finite(number)) if number.is_zero() => Value::Nan,
        _ => Value::Infinite { negative },
    }
}

/// A fused multiply-add whose product is too long for [`finite_sum`].
fn long_fma(lhs: Finite, rhs: Finite, addend: Finite, rounding: Rounding) -> Finite {
    let signed =
        |number: Finite| BigInt::from(number.significand) * if number.negative { -1 } else { 1 };
    let product_exponent = lhs.exponent + rhs.exponent;
    let exponent = product_exponent.min(addend.exponent);
    let total: BigInt = ((signed(lhs) * signed(rhs)) << (product_exponent - exponent))
        + (signed(addend) << (addend.exponent - exponent));
    if total == BigInt::ZERO {
        return cancelled(rounding);
    }
    Finite::from_big(total < BigInt::ZERO, total.magnitude(), exponent)
}

/// The low bits of `(dividend << shift) / divisor`, and the remainder.
fn long_division(dividend: u128, mut shift: u32, divisor: u128) -> (u128, u128) {
    let (mut quotient, mut remainder) = (dividend / divisor, dividend % divisor);
    while shift > 0 {
        let step = shift.min(divisor.leading_zeros());
        remainder <<= step;
        quotient = quotient << step | (remainder / divisor);
        remainder %= divisor;
        shift -= step;
    }
    (quotient, remainder)
}

fn finite_quotient(lhs: Finite, rhs: Finite) -> Finite {
    let shift = WORKING_BITS + rhs.length() - lhs.length();
    let (quotient, remainder) = long_division(lhs.significand, shift, rhs.significand);
    Finite {
        negative: lhs.negative != rhs.negative,
        significand: quotient | u128::from(remainder != 0),
        exponent: lhs.exponent - rhs.exponent - shift as i32,
    }
}

/// Both operands come straight from one format, so a smaller exponent means a smaller magnitude.
fn finite_remainder(lhs: Finite, rhs: Finite) -> Finite {
    let Ok(shift) = u32::try_from(lhs.exponent - rhs.exponent) else {
        return lhs;
    };
    let (_, significand) = long_division(lhs.significand, shift, rhs.significand);
    Finite {
        negative: lhs.negative,
        significand,
        exponent: rhs.exponent,
    }
}

/// The root of a positive number, to two bits more than `precision` or better.
fn finite_root(number: Finite, precision: u32) -> Finite {
    let shift = 2 * (precision + 2) - number.length();
    let shift = shift as i32 + (number.exponent - shift as i32).rem_euclid(2);
    let radicand = BigUint::from(number.significand) << shift;
    let root = radicand.sqrt();
    let sticky = BigUint::from(&root * &root != radicand);
    Finite::from_big(false, &(root | sticky), (number.exponent - shift) / 2)
}
