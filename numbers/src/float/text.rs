//! Floats as text, in two spellings: ours, for arguments and results, and MLIR's, for attributes.

use num_bigint::BigUint;

use super::value::{Finite, Value, WORKING_BITS};
use super::{FloatFormat, Rounding};
use crate::{Bits, Signedness};

/// Ten to this power, and its reciprocal, are beyond the range of every format.
const DECIMAL_RANGE: i64 = 5_000;

/// No boundary between two roundings has this many significant digits, in any format.
const DECISIVE_DIGITS: usize = 12_000;

/// Why text is not a value of a float format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseFloatError {
    /// The text is not a float.
    #[error("expected a decimal number, `inf`, `nan` or a hexadecimal bit pattern")]
    Malformed,
    /// The format has no such value, such as an infinity or a negative number.
    #[error("{0} cannot hold this value")]
    Unrepresentable(FloatFormat),
}

impl FloatFormat {
    /// Reads a decimal number, correctly rounded, or `inf`, `-inf`, `nan`, or `0x` and the bits.
    pub fn parse(self, text: &str) -> Result<Bits, ParseFloatError> {
        let unrepresentable = ParseFloatError::Unrepresentable(self);
        let value = match text {
            "nan" => Value::Nan,
            "inf" => Value::Infinite { negative: false },
            "-inf" => Value::Infinite { negative: true },
            _ if text.starts_with("0x") => {
                return Bits::parse(self.width(), text, Signedness::Unsigned).map_err(|error| {
                    match error {
                        crate::ParseBitsError::Malformed => ParseFloatError::Malformed,
                        crate::ParseBitsError::OutOfRange(_) => unrepresentable,
                    }
                });
            }
            _ => Value::Finite(
                Decimal::parse(text)
                    .ok_or(ParseFloatError::Malformed)?
                    .to_binary(),
            ),
        };
        let rounded = self.encode(value, Rounding::NearestEven);
        if rounded.unrepresentable {
            Err(unrepresentable)
        } else {
            Ok(rounded.bits)
        }
    }

    /// Text that [`FloatFormat::parse`] reads back to the same bits: `1.5`, `-0.0`, `1e-7`, `inf`,
    /// `nan` for the canonical NaN, and hexadecimal for any other.
    pub fn display(self, bits: &Bits) -> String {
        let reads_back = |text: &String| self.parse(text).as_ref() == Ok(bits);
        let text = match self.decode(bits) {
            Value::Nan => Some("nan".to_owned()),
            // Narrow formats get the digits of an `f32`, so that 448 is not shown as 450.
            _ if self.width() <= 32 => Some(format!("{:?}", self.to_f64(bits) as f32)),
            Value::Finite(number) if self.width() > 64 && !number.is_zero() => {
                let (exact, most) = (Decimal::exact(number), self.round_trip_digits());
                (1..=most)
                    .map(|digits| exact.rounded(digits).general(most))
                    .find(reads_back)
            }
            _ => Some(format!("{:?}", self.to_f64(bits))),
        };
        text.filter(reads_back)
            .unwrap_or_else(|| bits.hex().to_string())
    }

    /// Reads a decimal literal as MLIR does: rounded to `f64` first, and then to the format.
    pub fn parse_mlir(self, literal: &str) -> Result<Bits, ParseFloatError> {
        let double = literal.parse().map_err(|_| ParseFloatError::Malformed)?;
        Ok(self.convert_from_f64(double).bits)
    }

    /// The value as MLIR prints it in an attribute: six digits if they are enough, then more, and
    /// hexadecimal when no decimal literal reads back to the same bits.
    pub fn display_mlir(self, bits: &Bits) -> String {
        // MLIR reads a literal through `f64`, but prints wider formats at their own precision.
        let reads_back = |text: &String| {
            self.parse_mlir(text).as_ref() == Ok(bits)
                && (self.width() <= 64 || self.parse(text).as_ref() == Ok(bits))
        };
        let text = match self.decode(bits) {
            Value::Finite(number) => {
                let (exact, most) = (Decimal::exact(number), self.round_trip_digits());
                let short = Some(exact.rounded_as_llvm(6).padded_scientific()).filter(reads_back);
                short.or_else(|| {
                    exact
                        .rounded_as_llvm(most)
                        .mlir_long_form(most)
                        .filter(reads_back)
                })
            }
            _ => None,
        };
        text.unwrap_or_else(|| bits.hex().to_string())
    }

    /// Enough significant digits to tell any two values apart.
    fn round_trip_digits(self) -> usize {
        2 + digits_within(self.precision().into())
    }
}

/// How many decimal digits `bits` binary ones are worth, rounded down. 59/196 is just under log 2.
fn digits_within(bits: u64) -> usize {
    (bits * 59 / 196) as usize
}

fn power(base: u8, exponent: i64) -> BigUint {
    BigUint::from(base).pow(exponent.max(0) as u32)
}

/// `±coefficient × 10^exponent`.
struct Decimal {
    negative: bool,
    coefficient: BigUint,
    exponent: i64,
}

impl Decimal {
    fn parse(text: &str) -> Option<Self> {
        let magnitude = text.strip_prefix('-');
        let unsigned = magnitude.unwrap_or(text);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = format!("{whole}{fraction}");
        let all_digits = |text: &str| !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit());
        if !all_digits(&all) || !all_digits(exponent.strip_prefix(['+', '-']).unwrap_or(exponent)) {
            return None;
        }
        // An exponent too long for an integer saturates on its way through a float.
        let exponent = i64::from(exponent.parse::<f64>().ok()? as i32);
        let significant = all.trim_start_matches('0');
        let (kept, dropped) = significant.split_at(significant.len().min(DECISIVE_DIGITS));
        let sticky = u8::from(dropped.bytes().any(|digit| digit != b'0'));
        let leading = exponent + significant.len() as i64 - fraction.len() as i64;
        Some(Self {
            negative: magnitude.is_some(),
            coefficient: format!("{kept}{sticky}").parse().ok()?,
            exponent: leading.clamp(-DECIMAL_RANGE, DECIMAL_RANGE) - kept.len() as i64 - 1,
        })
    }

    fn to_binary(&self) -> Finite {
        let denominator = power(10, -self.exponent);
        let shift = denominator.bits() + u64::from(WORKING_BITS);
        let numerator = (&self.coefficient * power(10, self.exponent)) << shift;
        let quotient = &numerator / &denominator;
        let sticky = BigUint::from(&quotient * denominator != numerator);
        Finite::from_big(self.negative, &(quotient | sticky), -(shift as i32))
    }

    fn exact(number: Finite) -> Self {
        let zeros = number.significand.trailing_zeros();
        let odd = BigUint::from(number.significand.unbounded_shr(zeros));
        let twos = if number.is_zero() {
            0
        } else {
            i64::from(number.exponent) + i64::from(zeros)
        };
        let coefficient = (odd * power(5, -twos)) << twos.max(0);
        Self {
            negative: number.negative,
            coefficient,
            exponent: twos.min(0),
        }
    }

    /// Drops the last `count` digits.
    fn truncated(&self, count: usize) -> Self {
        let coefficient = &self.coefficient / power(10, count as i64);
        Self {
            coefficient,
            exponent: self.exponent + count as i64,
            ..*self
        }
    }

    /// At most `digits` significant digits, with a half rounded away from zero.
    fn rounded(&self, digits: usize) -> Digits {
        let surplus = digits_within(self.coefficient.bits()).saturating_sub(digits + 2);
        let mut short = self.truncated(surplus);
        let excess = short.coefficient.to_string().len().saturating_sub(digits);
        short.coefficient += power(10, excess as i64) / 2u8;
        let short = short.truncated(excess);
        let all = short.coefficient.to_string();
        Digits {
            sign: if self.negative { "-" } else { "" },
            exponent: short.exponent + all.len() as i64 - 1,
            digits: all[..all.trim_end_matches('0').len().max(1)].to_owned(),
        }
    }

    /// LLVM first cuts the number short by an estimate of its length, so it may round down where
    /// [`Decimal::rounded`] would not. That is why it prints the `f32` 1e-4 as `9.99999974E-5`.
    fn rounded_as_llvm(&self, digits: usize) -> Digits {
        let needed_bits = (digits as u64 * 196).div_ceil(59);
        let spare_bits = self.coefficient.bits().saturating_sub(needed_bits);
        self.truncated(digits_within(spare_bits)).rounded(digits)
    }
}

/// `d.ddd × 10^exponent`, with no trailing zeros.
struct Digits {
    sign: &'static str,
    digits: String,
    exponent: i64,
}

impl Digits {
    fn padded_scientific(&self) -> String {
        let (first, rest) = self.digits.split_at(1);
        format!("{}{first}.{rest:0<6}e{:+03}", self.sign, self.exponent)
    }

    fn mantissa(&self) -> String {
        let (first, rest) = self.digits.split_at(1);
        format!("{}{first}.{rest:0<1}", self.sign)
    }

    fn positional(&self) -> String {
        let Self {
            sign,
            digits,
            exponent,
        } = self;
        if *exponent < 0 {
            return format!("{sign}0.{}{digits}", "0".repeat((-exponent - 1) as usize));
        }
        let point = *exponent as usize + 1;
        let (whole, fraction) = digits.split_at(point.min(digits.len()));
        format!("{sign}{whole:0<point$}.{fraction:0<1}")
    }

    fn general(&self, most_digits: usize) -> String {
        if (-4..most_digits as i64).contains(&self.exponent) {
            return self.positional();
        }
        format!("{}e{}", self.mantissa(), self.exponent)
    }

    /// `None` where LLVM would write an integer, which MLIR does not read as a float.
    fn mlir_long_form(&self, most_digits: usize) -> Option<String> {
        const MOST_PADDING: i64 = 3;
        let trailing_zeros = self.exponent + 1 - self.digits.len() as i64;
        if trailing_zeros > MOST_PADDING
            || !(-MOST_PADDING..most_digits as i64).contains(&self.exponent)
        {
            return Some(format!("{}E{:+}", self.mantissa(), self.exponent));
        }
        (trailing_zeros < 0).then(|| self.positional())
    }
}
