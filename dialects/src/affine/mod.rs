//! The `affine` ops that compute indices, and `affine.for`.
//!
//! Signed overflow is UB in all of them, and so is a divisor, modulus or basis that is not positive.
//! None is therefore speculatable.

mod arithmetic;
mod basis;
mod basis_syntax;
mod counted_loop;
mod maps;

use foldcheck_ir::{Dialect, RegistryError};
use foldcheck_semantics::Semantics;

pub(crate) use arithmetic::divide;
pub use basis::{DELINEARIZE_INDEX, LINEARIZE_INDEX};
pub use counted_loop::{FOR, YIELD};
pub use maps::{APPLY, MAX, MIN};

const DIALECT: Dialect = Dialect::new("affine")
    .depends_on(&["arith"])
    .materialize(crate::arith::materialize);

pub(crate) fn register(semantics: &mut Semantics) -> Result<(), RegistryError> {
    semantics.add_dialect(DIALECT, maps::OPS)?;
    semantics.add_ops(basis::OPS)?;
    semantics.add_ops(counted_loop::OPS)
}
