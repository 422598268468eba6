//! Integers of any width and every MLIR float format.
//!
//! A [`Bits`] is a bit pattern and nothing more. Its methods read it as an integer, and the
//! methods of a [`FloatFormat`] read it as a float.
//!
//! ```
//! use foldcheck_numbers::Bits;
//!
//! let hundred = Bits::from_i64(8, 100);
//! assert!(hundred.sadd_overflows(&hundred));
//! assert_eq!(hundred.wrapping_add(&hundred).to_i64(), Some(-56));
//! ```

mod bits;
mod float;

pub use bits::{Bits, ParseBitsError, Signedness};
pub use float::{FloatClass, FloatFormat, NonFinite, ParseFloatError, Rounded, Rounding};
pub use num_bigint::{BigInt, BigUint};

/// Keeps the first of each value in a short list.
fn without_repeats(values: Vec<Bits>) -> Vec<Bits> {
    let mut distinct = Vec::with_capacity(values.len());
    for value in values {
        if !distinct.contains(&value) {
            distinct.push(value);
        }
    }
    distinct
}
