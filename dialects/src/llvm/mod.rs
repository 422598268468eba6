//! The `llvm` dialect. Its ops mean what LLVM's language reference says.
//!
//! Most are rows that name the op of which they are the lowering, and share its meaning. So the two
//! sides of a lowering build the same terms.
//!
//! Attributes that add UB or poison and have no
//! model are declared too, so that none passes for a discardable one.

mod arithmetic;
mod control;
mod flags;
mod intrinsics;
mod syntax;
mod types;
mod values;

use foldcheck_ir::{Dialect, OpDef, RegistryError, Trait};
use foldcheck_semantics::Semantics;

pub use control::{CALL, FUNC, RETURN};
pub use flags::FAST_MATH;

const DIALECT: Dialect = Dialect::new("llvm")
    .enums(flags::ENUMS)
    .type_syntax(types::SYNTAX)
    .not_generated();

/// Ops, each with the name of the op whose meaning it has.
type Lowerings = &'static [(&'static OpDef, &'static str)];

pub(crate) fn register(semantics: &mut Semantics) -> Result<(), RegistryError> {
    semantics.add_dialect(DIALECT, &[])?;
    semantics.registry_mut().add_op(&FUNC)?;
    for ops in [arithmetic::OPS, control::OPS, intrinsics::OPS, values::OPS] {
        semantics.add_ops(ops)?;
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
