//! The table of formats, and the special values of each.

use crate::Bits;

/// A float type of MLIR. Its methods read and produce [`Bits`] of the format's width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum FloatFormat {
    /// IEEE half precision.
    F16,
    /// The range of `f32` with 8 bits of precision.
    BF16,
    /// IEEE single precision.
    F32,
    /// IEEE double precision.
    F64,
    /// x87 extended precision, which stores its integer bit.
    F80,
    /// IEEE quadruple precision.
    F128,
    /// The range of `f32` with the precision of `f16`, in 19 bits.
    TF32,
    /// IEEE layout.
    F8E5M2,
    /// IEEE layout.
    F8E4M3,
    /// IEEE layout.
    F8E3M4,
    /// No infinity; NaN is all ones with either sign.
    F8E4M3FN,
    /// No infinity; the only NaN takes the place of -0.
    F8E5M2FNUZ,
    /// No infinity; the only NaN takes the place of -0.
    F8E4M3FNUZ,
    /// [`FloatFormat::F8E4M3FNUZ`] with a bias of 11.
    F8E4M3B11FNUZ,
    /// No infinity or NaN.
    F6E2M3FN,
    /// No infinity or NaN.
    F6E3M2FN,
    /// No infinity or NaN.
    F4E2M1FN,
    /// Unsigned powers of two and one NaN; no zero.
    F8E8M0FNU,
}

/// Which bit patterns of a format are not finite numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NonFinite {
    /// The largest exponent: infinity with a zero fraction, else NaN.
    Ieee,
    /// A NaN has every exponent and fraction bit set.
    AllOnesIsNan,
    /// The pattern of -0 is the only NaN.
    NegativeZeroIsNan,
    /// Every pattern is a finite number.
    None,
}

struct Layout {
    name: &'static str,
    exponent_bits: u32,
    fraction_bits: u32,
    bias: i32,
    non_finite: NonFinite,
}

const fn row(
    name: &'static str,
    exponent_bits: u32,
    fraction_bits: u32,
    bias: i32,
    non_finite: NonFinite,
) -> Layout {
    Layout {
        name,
        exponent_bits,
        fraction_bits,
        bias,
        non_finite,
    }
}

/// In the order of the enum.
static LAYOUTS: [Layout; 18] = [
    row("f16", 5, 10, 15, NonFinite::Ieee),
    row("bf16", 8, 7, 127, NonFinite::Ieee),
    row("f32", 8, 23, 127, NonFinite::Ieee),
    row("f64", 11, 52, 1023, NonFinite::Ieee),
    row("f80", 15, 63, 16383, NonFinite::Ieee),
    row("f128", 15, 112, 16383, NonFinite::Ieee),
    row("tf32", 8, 10, 127, NonFinite::Ieee),
    row("f8E5M2", 5, 2, 15, NonFinite::Ieee),
    row("f8E4M3", 4, 3, 7, NonFinite::Ieee),
    row("f8E3M4", 3, 4, 3, NonFinite::Ieee),
    row("f8E4M3FN", 4, 3, 7, NonFinite::AllOnesIsNan),
    row("f8E5M2FNUZ", 5, 2, 16, NonFinite::NegativeZeroIsNan),
    row("f8E4M3FNUZ", 4, 3, 8, NonFinite::NegativeZeroIsNan),
    row("f8E4M3B11FNUZ", 4, 3, 11, NonFinite::NegativeZeroIsNan),
    row("f6E2M3FN", 2, 3, 1, NonFinite::None),
    row("f6E3M2FN", 3, 2, 3, NonFinite::None),
    row("f4E2M1FN", 2, 1, 1, NonFinite::None),
    row("f8E8M0FNU", 8, 0, 127, NonFinite::AllOnesIsNan),
];

impl FloatFormat {
    /// Every format, indexed by `format as usize`.
    pub const ALL: [Self; 18] = [
        Self::F16,
        Self::BF16,
        Self::F32,
        Self::F64,
        Self::F80,
        Self::F128,
        Self::TF32,
        Self::F8E5M2,
        Self::F8E4M3,
        Self::F8E3M4,
        Self::F8E4M3FN,
        Self::F8E5M2FNUZ,
        Self::F8E4M3FNUZ,
        Self::F8E4M3B11FNUZ,
        Self::F6E2M3FN,
        Self::F6E3M2FN,
        Self::F4E2M1FN,
        Self::F8E8M0FNU,
    ];

    #[inline]
    fn layout(self) -> &'static Layout {
        &LAYOUTS[self as usize]
    }

    /// The type's name in MLIR.
    pub fn name(self) -> &'static str {
        self.layout().name
    }

    /// The format that MLIR calls `name`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|format| format.name() == name)
    }

    /// The number of bits in a value.
    #[inline]
    pub fn width(self) -> u32 {
        u32::from(self.has_sign()) + self.exponent_bits() + self.exponent_position()
    }

    /// The number of bits in the exponent field.
    #[inline]
    pub fn exponent_bits(self) -> u32 {
        self.layout().exponent_bits
    }

    /// The number of significand bits after the binary point. They are the lowest bits.
    #[inline]
    pub fn fraction_bits(self) -> u32 {
        self.layout().fraction_bits
    }

    /// The index of the exponent field's lowest bit.
    #[inline]
    pub fn exponent_position(self) -> u32 {
        self.fraction_bits() + u32::from(self.stores_integer_bit())
    }

    /// The number of significand bits, the one before the binary point included.
    #[inline]
    pub fn precision(self) -> u32 {
        self.fraction_bits() + 1
    }

    /// The exponent field of 1.0.
    #[inline]
    pub fn bias(self) -> i32 {
        self.layout().bias
    }

    /// The exponent of the smallest normal value.
    #[inline]
    pub fn min_exponent(self) -> i32 {
        i32::from(self.has_zero()) - self.bias()
    }

    /// The exponent of the largest finite value.
    pub fn max_exponent(self) -> i32 {
        (self.largest_magnitude() >> self.fraction_bits()) as i32 - self.bias()
    }

    /// Which patterns are infinities and NaNs.
    #[inline]
    pub fn non_finite(self) -> NonFinite {
        self.layout().non_finite
    }

    /// Whether some pattern is a NaN.
    #[inline]
    pub fn has_nan(self) -> bool {
        self.non_finite() != NonFinite::None
    }

    /// Whether the format has infinities. Exactly these formats follow IEEE 754, with quiet and
    /// signalling NaNs.
    #[inline]
    pub fn has_infinity(self) -> bool {
        self.non_finite() == NonFinite::Ieee
    }

    /// Whether -0 exists apart from +0.
    #[inline]
    pub fn has_negative_zero(self) -> bool {
        self.has_zero() && self.non_finite() != NonFinite::NegativeZeroIsNan
    }

    /// Whether the format has zero, and with it subnormals.
    #[inline]
    pub fn has_zero(self) -> bool {
        self != Self::F8E8M0FNU
    }

    /// Whether the top bit is a sign.
    #[inline]
    pub fn has_sign(self) -> bool {
        self != Self::F8E8M0FNU
    }

    /// Whether the significand's leading bit is stored, between the exponent and the fraction.
    #[inline]
    pub fn stores_integer_bit(self) -> bool {
        self == Self::F80
    }

    // A magnitude is the exponent field directly above the fraction. Magnitudes are ordered as
    // the values are, and neighbouring values have neighbouring magnitudes.

    #[inline]
    pub(super) fn all_ones_magnitude(self) -> u128 {
        (1 << (self.exponent_bits() + self.fraction_bits())) - 1
    }

    #[inline]
    pub(super) fn fraction_mask(self) -> u128 {
        (1 << self.fraction_bits()) - 1
    }

    #[inline]
    pub(super) fn infinite_magnitude(self) -> u128 {
        self.all_ones_magnitude() - self.fraction_mask()
    }

    #[inline]
    pub(super) fn largest_magnitude(self) -> u128 {
        match self.non_finite() {
            NonFinite::Ieee => self.infinite_magnitude() - 1,
            NonFinite::AllOnesIsNan => self.all_ones_magnitude() - 1,
            NonFinite::NegativeZeroIsNan | NonFinite::None => self.all_ones_magnitude(),
        }
    }

    /// The pattern of a sign and a magnitude. The sign is dropped where it cannot be held.
    #[inline]
    pub(super) fn assemble(self, negative: bool, magnitude: u128) -> Bits {
        let signed = if magnitude == 0 {
            self.has_negative_zero()
        } else {
            self.has_sign()
        };
        let mut pattern = magnitude;
        if self.stores_integer_bit() {
            let exponent = magnitude >> self.fraction_bits();
            let leading = exponent << 1 | u128::from(exponent != 0);
            pattern = leading << self.fraction_bits() | magnitude & self.fraction_mask();
        }
        let width = self.width();
        Bits::from_u128(
            width,
            u128::from(negative && signed) << (width - 1) | pattern,
        )
    }

    /// The canonical NaN: positive and quiet where the format has a choice.
    pub fn nan(self) -> Option<Bits> {
        let quiet = 1 << self.fraction_bits() >> 1;
        match self.non_finite() {
            NonFinite::Ieee => Some(self.assemble(false, self.infinite_magnitude() | quiet)),
            NonFinite::AllOnesIsNan => Some(self.assemble(false, self.all_ones_magnitude())),
            NonFinite::NegativeZeroIsNan => Some(Bits::signed_min(self.width())),
            NonFinite::None => None,
        }
    }

    /// The infinity of a sign, if the format has one.
    pub fn infinity(self, negative: bool) -> Option<Bits> {
        self.has_infinity()
            .then(|| self.assemble(negative, self.infinite_magnitude()))
    }

    /// The finite value furthest from zero; positive in a format without a sign.
    pub fn largest(self, negative: bool) -> Bits {
        self.assemble(negative, self.largest_magnitude())
    }

    /// Zero; +0 in a format without -0, and the smallest value in a format without zero.
    pub fn zero(self, negative: bool) -> Bits {
        self.assemble(negative, 0)
    }

    /// One; positive in a format without a sign.
    pub fn one(self, negative: bool) -> Bits {
        self.assemble(negative, (self.bias() as u128) << self.fraction_bits())
    }

    /// The interesting values, simplest first and without repeats: zeros, small numbers and their
    /// neighbours, the ends of each range, the edges of integer types, and each kind of NaN.
    pub fn corners(self) -> Vec<Bits> {
        let binade = 1u128 << self.fraction_bits();
        let one = self.bias() as u128 * binade;
        let (half, two, largest) = (one - binade, one + binade, self.largest_magnitude());
        let mut magnitudes = vec![0, one, two, half, one + binade / 2, two + binade / 2];
        magnitudes.extend([
            largest,
            1,
            binade - 1,
            binade,
            one + 1,
            one - 1,
            two + binade / 4,
        ]);
        let edges = [self.precision(), 7, 8, 31, 32, 63, 64];
        magnitudes.extend(edges.map(|exponent| one + u128::from(exponent) * binade));
        // Adding a half rounds these two the wrong way: just below a half, and the first odd number with no fraction.
        magnitudes.extend([
            half.saturating_sub(1),
            one + u128::from(self.fraction_bits()) * binade + 1,
        ]);
        magnitudes.retain(|&magnitude| magnitude <= largest);

        let both_signs = |magnitude| [false, true].map(|sign| self.assemble(sign, magnitude));
        let mut values: Vec<Bits> = magnitudes.into_iter().flat_map(both_signs).collect();
        let specials = [self.infinity(false), self.infinity(true), self.nan()];
        values.splice(4..4, specials.into_iter().flatten());
        if self.has_infinity() {
            values.push(self.assemble(false, self.infinite_magnitude() | 1));
        }
        if matches!(self.non_finite(), NonFinite::Ieee | NonFinite::AllOnesIsNan) {
            values.push(self.assemble(true, self.all_ones_magnitude()));
        }
        crate::without_repeats(values)
    }
}

impl std::fmt::Display for FloatFormat {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}
