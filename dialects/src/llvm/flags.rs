//! The flags of LLVM's ops. They have the numbers of those in `arith`, whose meanings read them.

use foldcheck_ir::{
    AttrConstraint, AttrKind, Attribute, Context, EnumDef, EnumStorage, Module, NamedAttrs, Op,
    PropertyDef, Type,
};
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

/// Release 19 prints `#llvm.overflow<nsw>`, and 22 a number. Both are read, and held as the number.
const NUMBERED_OVERFLOW_FLAGS: EnumDef = EnumDef {
    storage: EnumStorage::Integer(Type::I32),
    ..OVERFLOW_FLAGS
};

/// The flags of `llvm.getelementptr`, of which `inbounds` includes `nusw`.
pub(super) const POINTER_FLAGS: EnumDef = EnumDef {
    storage: EnumStorage::Integer(Type::I32),
    ..EnumDef::flags(
        "llvm.gep_flags",
        "|",
        &[("none", 0), ("inbounds", 1), ("nusw", 2), ("nuw", 4)],
    )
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

/// `#llvm.BODY`, which is kept as text.
pub(super) fn keyword_attr(context: &Context, body: &str) -> Attribute {
    let (dialect, body, ty) = (context.ident("llvm"), body.into(), None);
    context.intern_attr(AttrKind::Opaque { dialect, body, ty })
}

/// Gives an op the same attributes whichever release printed it, in whichever form.
pub(super) fn normalise(context: &Context, _: usize, attributes: &mut NamedAttrs) {
    const ZERO_BY_DEFAULT: [&str; 7] = [
        "overflowFlags",
        "noWrapFlags",
        "ordering",
        "visibility_",
        "unnamed_addr",
        "addr_space",
        "tls_mode",
    ];
    attributes.retain(|entry| {
        let flags = |flags: u64| context.i64_attr(Type::I32, flags as i64);
        match (context.ident_str(entry.name), context.as_enum(entry.value)) {
            (name, Some(0)) if ZERO_BY_DEFAULT.contains(&name) => return false,
            ("overflowFlags", Some(set)) => entry.value = flags(set),
            ("noWrapFlags", Some(set)) => entry.value = flags(set | (set & 1) << 1),
            ("inbounds", None) => *entry = context.named("noWrapFlags", flags(3)),
            _ => {}
        }
        true
    });
}

/// A property that may hold anything, since its type differs between releases or is never read.
pub(super) const fn any(name: &'static str) -> PropertyDef {
    PropertyDef::optional(name, AttrConstraint::Any)
}

/// Whether the running op has `property` [set](first_set).
pub(super) fn is_set(step: &Step<'_>, property: &PropertyDef) -> bool {
    first_set(step.module(), step.op(), [property]).is_some()
}

/// The name of the first of `properties` that `op` has, and that is not 0, false or an empty list.
pub(super) fn first_set<'p>(
    module: &Module,
    op: Op,
    properties: impl IntoIterator<Item = &'p PropertyDef>,
) -> Option<&'static str> {
    let context = module.context();
    let counts = |value| context.as_enum(value) != Some(0) && context.as_array(value) != Some(&[]);
    let mut names = properties.into_iter().map(|property| property.name);
    names.find(|name| module.attr(op, name).is_some_and(counts))
}
