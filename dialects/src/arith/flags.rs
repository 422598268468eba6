//! The flags and modes that `arith` ops carry.

use foldcheck_ir::{
    AttrConstraint, EnumDef, EnumStorage, Module, Op, OpView, PropertyDef, Release, Type,
};
use foldcheck_numbers::Rounding;

pub(super) const OVERFLOW_FLAGS: EnumDef = EnumDef::flags(
    "arith.overflow",
    ", ",
    &[("none", 0), ("nsw", 1), ("nuw", 2)],
);

const FAST_MATH_FLAGS: EnumDef = EnumDef::flags(
    "arith.fastmath",
    ",",
    &[
        ("none", 0),
        ("reassoc", 1),
        ("nnan", 2),
        ("ninf", 4),
        ("nsz", 8),
        ("arcp", 16),
        ("contract", 32),
        ("afn", 64),
        ("fast", 127),
    ],
);

const ROUNDING_MODES: EnumDef = EnumDef::cases(
    "arith.roundingmode",
    EnumStorage::Integer(Type::I32),
    &[
        ("to_nearest_even", 0),
        ("downward", 1),
        ("upward", 2),
        ("toward_zero", 3),
        ("to_nearest_away", 4),
    ],
);

pub(super) const ENUMS: &[&EnumDef] = &[&OVERFLOW_FLAGS, &FAST_MATH_FLAGS];

/// `overflow<nsw, nuw>`.
pub const OVERFLOW: PropertyDef = PropertyDef::flags("overflowFlags", "overflow", &OVERFLOW_FLAGS);
/// `fastmath<nnan,nsz>`.
pub const FAST_MATH: PropertyDef = PropertyDef::flags("fastmath", "fastmath", &FAST_MATH_FLAGS);
/// `exact`: the result is poison if a division or shift loses anything.
pub const EXACT: PropertyDef = PropertyDef::unit("isExact", "exact");
/// `nneg`: the result is poison if the operand's top bit is set.
pub const NON_NEGATIVE: PropertyDef = PropertyDef::unit("nonNeg", "nneg").since(Release::Main);
/// A rounding mode, such as `upward`.
pub const ROUNDING: PropertyDef =
    PropertyDef::optional("roundingmode", AttrConstraint::Enum(&ROUNDING_MODES)).keyword("");

/// The rounding mode of an op, which is to nearest-even if it has none.
pub(crate) fn rounding(module: &Module, op: Op) -> Rounding {
    Rounding::ALL[module.flags(op, &ROUNDING) as usize]
}

/// Which kinds of overflow make a result poison.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Overflow {
    /// Signed overflow does.
    pub nsw: bool,
    /// Unsigned overflow does.
    pub nuw: bool,
}

impl Overflow {
    /// The flags of an op.
    pub fn of(module: &Module, op: Op) -> Self {
        let flags = module.flags(op, &OVERFLOW);
        Self {
            nsw: flags & 1 != 0,
            nuw: flags & 2 != 0,
        }
    }

    /// The value of the property [`OVERFLOW`].
    pub fn bits(self) -> u64 {
        u64::from(self.nsw) | u64::from(self.nuw) << 1
    }

    /// The flags that both sets have.
    pub fn and(self, other: Self) -> Self {
        Self {
            nsw: self.nsw && other.nsw,
            nuw: self.nuw && other.nuw,
        }
    }

    /// The flags that both ops have.
    pub(super) fn shared(first: OpView<'_>, second: OpView<'_>) -> Self {
        Self::of(first.module(), first.op()).and(Self::of(second.module(), second.op()))
    }

    /// For each flag that is set, whether it is the signed one, and what breaking it is called.
    pub fn promises(self) -> impl Iterator<Item = (bool, &'static str)> {
        let signed = self.nsw.then_some((true, "signed overflow"));
        signed
            .into_iter()
            .chain(self.nuw.then_some((false, "unsigned overflow")))
    }
}

/// A set of fast-math flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FastMath(pub u64);

impl FastMath {
    /// A NaN operand or result is poison.
    pub const NNAN: Self = Self(2);
    /// An infinite operand or result is poison.
    pub const NINF: Self = Self(4);
    /// A zero may count as the other zero.
    pub const NSZ: Self = Self(8);
    /// Operations may be fused, which leaves out a rounding.
    pub const CONTRACT: Self = Self(32);
    /// The flags that have no exact meaning: `reassoc`, `arcp`, `contract` and `afn`.
    pub const INEXACT: Self = Self(1 | 16 | 32 | 64);

    /// Whether all of `flags` are set.
    pub fn contains(self, flags: Self) -> bool {
        self.0 & flags.0 == flags.0
    }

    /// Whether any of `flags` is set.
    pub fn intersects(self, flags: Self) -> bool {
        self.0 & flags.0 != 0
    }
}
