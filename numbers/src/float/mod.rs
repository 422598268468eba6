//! Every MLIR float format, as one table and one software implementation over it.

mod arithmetic;
mod format;
mod text;
mod value;

pub use format::{FloatFormat, NonFinite};
pub use text::ParseFloatError;
pub use value::FloatClass;

use crate::Bits;

/// Where a result goes when the format cannot hold it exactly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Rounding {
    /// To the nearest value; a tie goes to the even significand.
    #[default]
    NearestEven,
    /// Toward negative infinity.
    Downward,
    /// Toward positive infinity.
    Upward,
    /// Toward zero.
    TowardZero,
    /// To the nearest value; a tie goes away from zero.
    NearestAway,
}

impl Rounding {
    /// Every mode, indexed by its number in MLIR's `roundingmode` attribute.
    pub const ALL: [Self; 5] = [
        Self::NearestEven,
        Self::Downward,
        Self::Upward,
        Self::TowardZero,
        Self::NearestAway,
    ];

    /// Whether the mode ever makes a number of this sign larger in magnitude.
    pub fn can_round_away(self, negative: bool) -> bool {
        match self {
            Self::NearestEven | Self::NearestAway => true,
            Self::Downward => negative,
            Self::Upward => !negative,
            Self::TowardZero => false,
        }
    }
}

/// The result of a float operation. Every operation is total, and every NaN it gives is canonical.
///
/// A finite result that overflows away from zero gives [`FloatFormat::beyond_range`]: infinity, or
/// else NaN, or else the largest value. A result too small for a format without zero gives its
/// smallest value. Both are merely inexact. The unrepresentable results, and their stand-ins, are:
///
/// | Result | Stand-in |
/// |---|---|
/// | infinity, in a format without it | as for an overflow |
/// | NaN, in a format without it | +0 |
/// | zero, in a format without it | the smallest value |
/// | a negative number, in a format without a sign | NaN |
/// | a float that the integer type cannot hold | 0 |
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rounded {
    /// The value.
    pub bits: Bits,
    /// Whether the value differs from the exact result.
    pub inexact: bool,
    /// Whether the type has no value of the result's kind, so that `bits` is only a stand-in.
    pub unrepresentable: bool,
}

impl Rounded {
    fn exact(bits: Bits) -> Self {
        Self {
            bits,
            inexact: false,
            unrepresentable: false,
        }
    }

    fn stand_in(bits: Bits) -> Self {
        Self {
            bits,
            inexact: true,
            unrepresentable: true,
        }
    }

    /// The value, unless it differs from the exact result.
    pub fn if_exact(self) -> Option<Bits> {
        (!self.inexact).then_some(self.bits)
    }
}
