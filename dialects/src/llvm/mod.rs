//! The `llvm` dialect. Its ops mean what LLVM's language reference says.
//!
//! Most are rows that name the op of which they are the lowering, and share its meaning. So the two
//! sides of a lowering build the same terms.
//!
//! Attributes that add UB or poison and have no
//! model are declared too, so that none passes for a discardable one.

mod access;
mod aggregates;
mod arithmetic;
mod bulk;
mod control;
mod data_layout;
mod flags;
mod globals;
mod idioms;
mod intrinsics;
mod library;
mod pointers;
mod stack;
mod syntax;
mod types;
mod values;
mod vectors;

use foldcheck_ir::{Dialect, OpDef, RegistryError, Trait};
use foldcheck_semantics::Semantics;

use crate::Ops;

pub use control::{CALL, FUNC, RETURN};
pub use flags::FAST_MATH;
pub use globals::GLOBAL;

const DIALECT: Dialect = Dialect::new("llvm")
    .enums(flags::ENUMS)
    .type_syntax(types::SYNTAX)
    .not_generated();

/// Ops, each with the name of the op whose meaning it has.
type Lowerings = &'static [(&'static OpDef, &'static str)];

/// Ops with meanings of their own, after the name of the op whose choices they share.
const OWN_LOWERINGS: [(&str, Ops); 4] = [
    ("vector.reduction", vectors::REDUCTIONS),
    ("vector.fma", intrinsics::MULTIPLY_ADD),
    ("arith.truncf", intrinsics::ROUNDING_CASTS),
    ("math.sincos", aggregates::SINE_AND_COSINE),
];

pub(crate) fn register(semantics: &mut Semantics) -> Result<(), RegistryError> {
    semantics.add_dialect(DIALECT, &[])?;
    semantics.add_layouts(aggregates::layout);
    semantics.registry_mut().add_op(&FUNC)?;
    semantics.registry_mut().add_op(&GLOBAL)?;
    for ops in [
        access::OPS,
        aggregates::OPS,
        arithmetic::OPS,
        bulk::OPS,
        control::OPS,
        globals::OPS,
        intrinsics::OPS,
        pointers::OPS,
        stack::OPS,
        values::OPS,
        vectors::OPS,
    ] {
        semantics.add_ops(ops)?;
    }
    for (original, ops) in OWN_LOWERINGS {
        for &(def, meaning) in ops {
            semantics.add_lowered(def, original, Some(meaning))?;
        }
    }
    let lowerings = [
        arithmetic::LOWERINGS,
        control::LOWERINGS,
        intrinsics::LOWERINGS,
    ];
    for &(def, original) in lowerings.into_iter().flatten() {
        semantics.add_lowered(def, original, None)?;
    }
    Ok(())
}

/// One of the common shapes of op, with LLVM's syntax for it.
const fn pure(def: OpDef) -> OpDef {
    def.syntax(syntax::SAME_TYPE).traits(&[Trait::Pure])
}
