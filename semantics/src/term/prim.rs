//! The primitives of the term language.
//!
//! Every term is a bit-vector: a condition is one bit wide and a float is its encoding. Every
//! primitive is total. Poison and undefined behaviour are built on top, as further terms.

use foldcheck_numbers::{FloatFormat, Rounding};

use super::{ConstId, Var};

/// What a term computes from its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Prim {
    /// A constant; see [`Terms::as_constant`](super::Terms::as_constant).
    Const(ConstId),
    /// An unknown.
    Var(Var),
    Not,
    Neg,
    And,
    Or,
    Xor,
    Add,
    Sub,
    Mul,
    /// As in SMT-LIB, a zero divisor gives all ones.
    UDiv,
    /// As in SMT-LIB, a zero divisor gives 1 for a negative dividend and otherwise -1.
    SDiv,
    /// As in SMT-LIB, a zero divisor gives the dividend.
    URem,
    /// Takes the dividend's sign. A zero divisor gives the dividend.
    SRem,
    /// An amount past the width shifts every bit out, here and in the two other shifts.
    Shl,
    LShr,
    AShr,
    Eq,
    Ult,
    Slt,
    UAddOverflows,
    SAddOverflows,
    SSubOverflows,
    UMulOverflows,
    SMulOverflows,
    /// The count has the argument's width, here and in the two other counts.
    LeadingZeros,
    TrailingZeros,
    CountOnes,
    /// `if args[0] { args[1] } else { args[2] }`.
    Ite,
    /// Widens strictly, to the term's width.
    ZExt,
    /// Widens strictly, to the term's width.
    SExt,
    /// The term's width in bits, from bit `low` of a strictly wider argument.
    Extract {
        low: u32,
    },
    /// `args[0]` above `args[1]`.
    Concat,
    /// A float primitive and the format of its float arguments (of its result, if it has none).
    Float(FloatPrim, FloatFormat),
}

/// What a float term computes.
///
/// Only `Neg`, `Abs` and `WithNan` tell one NaN from another. All others read every NaN alike and
/// give the format's canonical NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatPrim {
    Add(Rounding),
    Sub(Rounding),
    Mul(Rounding),
    Div(Rounding),
    /// C's `fmod`.
    Rem,
    /// `args[0] * args[1] + args[2]`, rounded once.
    Fma(Rounding),
    /// Rounded to nearest-even.
    Sqrt,
    RoundToIntegral(Rounding),
    /// Flips the sign bit. A format with no -0 keeps its zero and NaN; one with no sign, all.
    Neg,
    /// Clears the sign bit, with the exceptions of `Neg`.
    Abs,
    /// IEEE equality: false on NaN, and -0 equals +0.
    Eq,
    /// IEEE order: false on NaN.
    Lt,
    IsNan,
    IsInfinite,
    Convert(FloatFormat, Rounding),
    /// From an integer of any width, to nearest-even.
    FromInteger {
        signed: bool,
    },
    /// Toward zero, to an integer of the term's width; 0 unless `FitsInteger` holds.
    ToInteger {
        signed: bool,
    },
    /// Whether the argument, rounded toward zero, is an integer of that width.
    FitsInteger {
        signed: bool,
        width: u32,
    },
    /// The argument, with every NaN replaced by the canonical one.
    Canonical,
    /// `args[1]` if both arguments are NaN, else `args[0]`: the same number in other bits.
    WithNan,
}

impl Prim {
    /// How many arguments the primitive takes.
    pub fn arity(self) -> usize {
        use Prim::*;
        match self {
            Const(_) | Var(_) => 0,
            Not | Neg | LeadingZeros | TrailingZeros | CountOnes | ZExt | SExt | Extract { .. } => {
                1
            }
            And | Or | Xor | Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr
            | Eq | Ult | Slt | UAddOverflows | SAddOverflows | SSubOverflows | UMulOverflows
            | SMulOverflows | Concat => 2,
            Ite => 3,
            Float(prim, _) => prim.arity(),
        }
    }
}

impl FloatPrim {
    /// How many arguments the primitive takes.
    pub fn arity(self) -> usize {
        use FloatPrim::*;
        match self {
            Sqrt
            | RoundToIntegral(_)
            | Neg
            | Abs
            | IsNan
            | IsInfinite
            | Convert(..)
            | FromInteger { .. }
            | ToInteger { .. }
            | FitsInteger { .. }
            | Canonical => 1,
            Add(_) | Sub(_) | Mul(_) | Div(_) | Rem | Eq | Lt | WithNan => 2,
            Fma(_) => 3,
        }
    }
}

/// The primitives on integers of one width whose result is as wide as their arguments.
#[rustfmt::skip]
pub const ARITHMETIC: [Prim; 18] = {
    use Prim::*;
    [Not, Neg, And, Or, Xor, Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr,
     LeadingZeros, TrailingZeros, CountOnes]
};

/// The primitives on integers of one width whose result is one bit.
#[rustfmt::skip]
pub const PREDICATES: [Prim; 8] = {
    use Prim::*;
    [Eq, Ult, Slt, UAddOverflows, SAddOverflows, SSubOverflows, UMulOverflows, SMulOverflows]
};
