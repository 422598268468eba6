//! The `affine` dialect: indices, accesses, conditions and loops that are given by affine maps.
//!
//! Signed overflow is UB in all of them, and so is a divisor, modulus or basis that is not positive.
//! None is therefore speculatable.

mod access;
mod arithmetic;
mod basis;
mod basis_syntax;
mod conditional;
mod counted_loop;
mod inputs;
mod loop_folds;
mod maps;
mod parallel;
pub(crate) mod recipes;
pub(crate) mod subscripts;

use foldcheck_ir::{Dialect, RegistryError};
use foldcheck_semantics::Semantics;

pub use crate::memref::dma::{AFFINE_DMA_START as DMA_START, AFFINE_DMA_WAIT as DMA_WAIT};
pub(crate) use access::indices;
pub use access::{LOAD, PREFETCH, STORE, VECTOR_LOAD, VECTOR_STORE};
pub(crate) use arithmetic::divide;
pub(crate) use arithmetic::results;
pub use basis::{DELINEARIZE_INDEX, LINEARIZE_INDEX};
pub use conditional::IF;
pub use counted_loop::{FOR, YIELD};
pub use maps::{APPLY, MAX, MIN};
pub use parallel::PARALLEL;

const DIALECT: Dialect = Dialect::new("affine")
    .families(recipes::FAMILIES)
    .depends_on(&["arith"])
    .materialize(crate::arith::materialize);

pub(crate) fn register(semantics: &mut Semantics) -> Result<(), RegistryError> {
    semantics.add_dialect(DIALECT, maps::OPS)?;
    [
        basis::OPS,
        counted_loop::OPS,
        access::OPS,
        conditional::OPS,
        parallel::OPS,
        crate::memref::dma::AFFINE_OPS,
    ]
    .into_iter()
    .try_for_each(|ops| semantics.add_ops(ops))
}
