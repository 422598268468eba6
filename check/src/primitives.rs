//! The primitives on integers of one width, for the tests that must cover them all.

use foldcheck_semantics::term::Prim::{self, *};

/// Those whose result is as wide as their arguments.
#[rustfmt::skip]
pub const ARITHMETIC: [Prim; 18] = [
    Not, Neg, And, Or, Xor, Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr,
    LeadingZeros, TrailingZeros, CountOnes,
];

/// Those whose result is one bit.
#[rustfmt::skip]
pub const PREDICATES: [Prim; 8] = [
    Eq, Ult, Slt, UAddOverflows, SAddOverflows, SSubOverflows, UMulOverflows, SMulOverflows,
];
