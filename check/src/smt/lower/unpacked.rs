//! Circuits that take a float apart, and that round a number into one.

use foldcheck_numbers::{Bits, FloatFormat, NonFinite, Rounding};

use super::word::Word;

/// A NaN, else an infinity, else `±significand × 2^exponent` with the binary point just below the
/// significand's top bit, which need not be set. The exponent of a zero means nothing.
#[derive(Clone, Copy)]
pub(super) struct Unpacked<'a> {
    pub nan: Word<'a>,
    pub infinite: Word<'a>,
    pub negative: Word<'a>,
    /// Signed.
    pub exponent: Word<'a>,
    pub significand: Word<'a>,
}

/// Enough for the exponent of any product, quotient or cancelled sum.
fn exponent_width(format: FloatFormat) -> u32 {
    format.exponent_bits() + 4
}

impl<'a> Unpacked<'a> {
    pub fn new(format: FloatFormat, bits: Word<'a>) -> Self {
        let (never, always) = (bits.truth(false), bits.truth(true));
        let field = bits.bits(format.exponent_position(), format.exponent_bits());
        let fraction = bits.bits(0, format.fraction_bits());
        let normal = if format.has_zero() {
            !field.is_zero()
        } else {
            always
        };
        let leading = if format.stores_integer_bit() {
            bits.bit(format.fraction_bits())
        } else {
            normal
        };
        let (mut nan, infinite) = match format.non_finite() {
            NonFinite::Ieee => (
                field.is_ones() & !fraction.is_zero(),
                field.is_ones() & fraction.is_zero() & leading,
            ),
            NonFinite::AllOnesIsNan => (field.is_ones() & fraction.is_ones(), never),
            NonFinite::NegativeZeroIsNan => (
                bits.equals(bits.constant(Bits::signed_min(format.width()))),
                never,
            ),
            NonFinite::None => (never, never),
        };
        if format.stores_integer_bit() {
            nan = nan | (normal & !leading);
        }
        let field = field.resize(exponent_width(format));
        Unpacked {
            nan,
            infinite,
            negative: if format.has_sign() {
                bits.top(1)
            } else {
                never
            },
            exponent: normal.choose(
                field - field.int(format.bias()),
                field.int(format.min_exponent()),
            ),
            significand: leading.above(fraction),
        }
    }

    /// Whether the value is a zero. Of a NaN or an infinity this means nothing.
    pub fn is_zero(self) -> Word<'a> {
        self.significand.is_zero()
    }

    /// The same number, with the significand's top bit set unless it is zero.
    pub fn normalized(self) -> Self {
        let (significand, count) = self.significand.normalized();
        Unpacked {
            significand,
            exponent: self.exponent - count.resize(self.exponent.width()),
            ..self
        }
    }

    /// The same number, with zeros appended to make the significand at least `width` bits.
    pub fn lengthened(self, width: u32) -> Self {
        let significand = self
            .significand
            .padded(width.saturating_sub(self.significand.width()));
        Unpacked {
            significand,
            ..self
        }
    }

    /// Whether the magnitude is below `other`'s. Both are normalized and not zero, or both come
    /// straight from one format.
    pub fn is_smaller(self, other: Self) -> Word<'a> {
        self.exponent
            .above(self.significand)
            .slt(other.exponent.above(other.significand))
    }

    /// `if condition { self } else { other }`.
    pub fn or_else(self, condition: Word<'a>, other: Self) -> Self {
        Unpacked {
            nan: condition.choose(self.nan, other.nan),
            infinite: condition.choose(self.infinite, other.infinite),
            negative: condition.choose(self.negative, other.negative),
            exponent: condition.choose(self.exponent, other.exponent),
            significand: condition.choose(self.significand, other.significand),
        }
    }

    /// Drops the guard and sticky bits at the end of `extended`, and rounds. The result has one
    /// more bit at the top, for the carry.
    pub fn round(self, extended: Word<'a>, rounding: Rounding) -> Word<'a> {
        let (odd, guard, sticky) = (extended.bit(2), extended.bit(1), extended.bit(0));
        let away = match rounding {
            Rounding::NearestEven => guard & (sticky | odd),
            Rounding::NearestAway => guard,
            _ => (guard | sticky) & self.can_round_away(rounding),
        };
        let width = extended.width() - 1;
        extended.top(width - 1).resize(width) + away.resize(width)
    }

    fn can_round_away(self, rounding: Rounding) -> Word<'a> {
        self.by_sign(|negative| Bits::from_bool(rounding.can_round_away(negative)))
    }

    fn by_sign(self, value: impl Fn(bool) -> Bits) -> Word<'a> {
        let sign = self.negative;
        sign.choose(sign.constant(value(true)), sign.constant(value(false)))
    }

    /// The bits of the value, rounded into `format`.
    pub fn pack(self, format: FloatFormat, rounding: Rounding) -> Word<'a> {
        let (magnitude, overflows) = self.rounded_magnitude(format, rounding);
        let beyond_range = self.by_sign(|negative| format.beyond_range(negative));
        let largest = self.by_sign(|negative| format.largest(negative));
        let overflowed = self.can_round_away(rounding).choose(beyond_range, largest);
        let mut bits = overflows.choose(overflowed, self.assemble(format, magnitude));
        if !format.has_sign() {
            bits = self.negative.choose(beyond_range, bits);
        }
        bits = self
            .is_zero()
            .choose(self.by_sign(|negative| format.zero(negative)), bits);
        bits = self.infinite.choose(beyond_range, bits);
        self.nan.choose(
            bits.constant(format.nan().unwrap_or(format.zero(false))),
            bits,
        )
    }

    /// The exponent field above the fraction, and whether the value is too large for them.
    fn rounded_magnitude(self, format: FloatFormat, rounding: Rounding) -> (Word<'a>, Word<'a>) {
        let length = format.precision() + 2;
        let number = self.normalized().lengthened(length);
        let exponent = number
            .exponent
            .resize_signed(number.exponent.width().max(exponent_width(format)));
        let binades = exponent - exponent.int(format.min_exponent());
        let (subnormal, none) = (binades.top(1), binades.int(0));
        let extended = number.significand.top_sticky(length);
        let extended = extended.shift_right_sticky(subnormal.choose(none - binades, none));

        // Adding the significand lets its leading bit, and any carry, count into the exponent.
        let base = subnormal
            .choose(none, binades)
            .padded(format.fraction_bits());
        let mut magnitude = base + self.round(extended, rounding).resize(base.width());
        if !format.has_zero() {
            magnitude = magnitude - (!magnitude.is_zero()).resize(base.width());
        }
        let largest = format.largest(false);
        let largest = largest
            .extract(format.exponent_position(), format.exponent_bits())
            .concat(&largest.trunc(format.fraction_bits()));
        (
            magnitude.resize(largest.width()),
            base.constant(largest.zext(base.width())).ult(magnitude),
        )
    }

    fn assemble(self, format: FloatFormat, magnitude: Word<'a>) -> Word<'a> {
        let mut unsigned = magnitude;
        if format.stores_integer_bit() {
            let field = magnitude.top(format.exponent_bits());
            unsigned = field
                .above(!field.is_zero())
                .above(magnitude.bits(0, format.fraction_bits()));
        }
        if format.has_negative_zero() {
            self.negative.above(unsigned)
        } else if format.has_sign() {
            (self.negative & !magnitude.is_zero()).above(unsigned)
        } else {
            unsigned
        }
    }
}
