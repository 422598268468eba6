//! Every MLIR float format, as one table and one software implementation over it.

mod format;

pub use format::{FloatFormat, NonFinite};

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
}
