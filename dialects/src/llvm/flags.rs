//! The flags of LLVM's ops. They have the numbers of those in `arith`, whose meanings read them.

use foldcheck_ir::{AttrConstraint, EnumDef, EnumStorage, PropertyDef, Type};
use foldcheck_semantics::Step;

use crate::arith;

const FAST_MATH_FLAGS: EnumDef = EnumDef::flags(
    "llvm.fastmath",
    ", ",
    &[
        ("none", 0),
        ("nnan", 2),
        ("ninf", 4),
        ("nsz", 8),
        ("arcp", 16),
        ("contract", 32),
        ("afn", 64),
        ("reassoc", 1),
        ("fast", 127),
    ],
);

const OVERFLOW_FLAGS: EnumDef = EnumDef::flags(
    "llvm.overflow",
    ", ",
    &[("none", 0), ("nsw", 1), ("nuw", 2)],
);

/// Release 19 prints `#llvm.overflow<nsw>`, and 22 a number. This accepts both.
const NUMBERED_OVERFLOW_FLAGS: EnumDef = EnumDef {
    storage: EnumStorage::Integer(Type::I32),
    ..OVERFLOW_FLAGS
};

pub(super) const ENUMS: &[&EnumDef] = &[&FAST_MATH_FLAGS, &OVERFLOW_FLAGS];

/// `#llvm.fastmath<nnan, nsz>`.
pub const FAST_MATH: PropertyDef =
    PropertyDef::flags("fastmathFlags", "fastmath", &FAST_MATH_FLAGS);

/// It has no default, which would be printed in a form that only some releases read.
pub(super) const OVERFLOW: PropertyDef = PropertyDef::optional(
    arith::OVERFLOW.name,
    AttrConstraint::Enum(&NUMBERED_OVERFLOW_FLAGS),
)
.keyword("overflow");

/// A property that may hold anything, since its type differs between releases or is never read.
pub(super) const fn any(name: &'static str) -> PropertyDef {
    PropertyDef::optional(name, AttrConstraint::Any)
}

/// Whether the op has the attribute called `name`, and that is not 0, false or an empty list.
pub(super) fn is_set(step: &Step<'_>, name: &str) -> bool {
    let context = step.context();
    step.module().attr(step.op(), name).is_some_and(|value| {
        context.as_enum(value) != Some(0) && context.as_array(value) != Some(&[])
    })
}

/// The name of the first of `properties` that [is set](is_set).
pub(super) fn first_set(step: &Step<'_>, properties: &[PropertyDef]) -> Option<&'static str> {
    let mut names = properties.iter().map(|property| property.name);
    names.find(|name| is_set(step, name))
}
