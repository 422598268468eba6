//! Integers as text.

use std::fmt;

use num_bigint::BigUint;

use super::Bits;

/// Which numbers a literal of some width may denote.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    /// From the smallest signed value to the largest unsigned one.
    Signless,
    /// The two's complement range.
    Signed,
    /// From zero to the largest unsigned value.
    Unsigned,
}

/// Why text is not an integer of the wanted width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseBitsError {
    /// The text is not a number.
    #[error("expected a decimal or hexadecimal integer")]
    Malformed,
    /// The number is outside the range of the width.
    #[error("the integer does not fit in {0} bits")]
    OutOfRange(u32),
}

impl Bits {
    /// Reads an optional `-`, then decimal digits or `0x` and hexadecimal digits.
    pub fn parse(width: u32, text: &str, signedness: Signedness) -> Result<Self, ParseBitsError> {
        let unsigned = text.strip_prefix('-');
        let magnitude = Self::parse_magnitude(width, unsigned.unwrap_or(text))?;
        let negative = unsigned.is_some() && !magnitude.is_zero();
        let value = magnitude.negated_if(negative);
        let fits = match signedness {
            Signedness::Signless => !negative || value.is_negative(),
            Signedness::Signed => negative == value.is_negative(),
            Signedness::Unsigned => !negative,
        };
        fits.then_some(value)
            .ok_or(ParseBitsError::OutOfRange(width))
    }

    fn parse_magnitude(width: u32, text: &str) -> Result<Self, ParseBitsError> {
        let (digits, radix) = text
            .strip_prefix("0x")
            .map_or((text, 10), |digits| (digits, 16));
        if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
            return Err(ParseBitsError::Malformed);
        }
        let out_of_range = ParseBitsError::OutOfRange(width);
        if let Ok(value) = u128::from_str_radix(digits, radix) {
            let fits = u128::BITS - value.leading_zeros() <= width;
            return fits
                .then(|| Self::from_u128(width, value))
                .ok_or(out_of_range);
        }
        // Conversion is quadratic, so refuse by length first: a digit is worth over three bits.
        if digits.trim_start_matches('0').len() > width as usize / 3 + 1 {
            return Err(out_of_range);
        }
        let value = BigUint::parse_bytes(digits.as_bytes(), radix);
        let value = value
            .filter(|value| value.bits() <= width.into())
            .ok_or(out_of_range)?;
        Ok(Self::from_biguint(width, value))
    }

    /// Displays the signed value in decimal.
    pub fn signed(&self) -> impl fmt::Display {
        fmt::from_fn(|f| match self.to_i128() {
            Some(value) => fmt::Display::fmt(&value, f),
            None => fmt::Display::fmt(&self.to_bigint(), f),
        })
    }

    /// Displays the unsigned value in decimal.
    pub fn unsigned(&self) -> impl fmt::Display {
        fmt::from_fn(|f| match self.to_u128() {
            Some(value) => fmt::Display::fmt(&value, f),
            None => fmt::Display::fmt(&self.big(), f),
        })
    }

    /// Displays `0x` and the upper-case digits of the unsigned value.
    pub fn hex(&self) -> impl fmt::Display {
        fmt::from_fn(|f| write!(f, "0x{:X}", self.big().as_ref()))
    }
}

impl fmt::Debug for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:i{}", self.hex(), self.width())
    }
}
