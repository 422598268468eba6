//! The `memref` dialect: buffers, views of them, and their cells.
//!
//! MLIR marks the view ops as pure, yet documents UB for a view that does not fit its source. Here
//! those have no memory effect, and are not speculatable.

mod access;
mod allocation;
pub(crate) mod atomic;
mod casts;
pub(crate) mod dma;
pub(crate) mod folds;
mod global;
mod metadata;
pub(crate) mod recipes;
pub(crate) mod types;
mod views;

use foldcheck_ir::{Dialect, Module, Op, RegistryError};
use foldcheck_semantics::Semantics;

pub use access::{COPY, LOAD, PREFETCH, STORE};
pub(crate) use access::{HINTS, parse_hints, print_hints};
pub use allocation::{ALLOC, ALLOCA, ALLOCA_SCOPE, ALLOCA_SCOPE_RETURN, DEALLOC, REALLOC};
pub use atomic::{ATOMIC_RMW, ATOMIC_YIELD, GENERIC_ATOMIC_RMW};
pub use casts::{CAST, MEMORY_SPACE_CAST, REINTERPRET_CAST, RESHAPE, VIEW};
pub use dma::{DMA_START, DMA_WAIT};
pub use global::{GET_GLOBAL, GLOBAL};
pub use metadata::{
    ASSUME_ALIGNMENT, DIM, DISTINCT_OBJECTS, EXTRACT_ALIGNED_POINTER, EXTRACT_STRIDED_METADATA,
    RANK,
};
pub use views::{COLLAPSE_SHAPE, EXPAND_SHAPE, SUBVIEW, TRANSPOSE};

const DIALECT: Dialect = Dialect::new("memref")
    .not_generated()
    .families(recipes::FAMILIES)
    .depends_on(&["arith"])
    .materialize(crate::arith::materialize);

pub(crate) fn register(semantics: &mut Semantics) -> Result<(), RegistryError> {
    semantics.add_dialect(DIALECT, access::OPS)?;
    semantics.registry_mut().add_op(&GLOBAL)?;
    [
        allocation::OPS,
        atomic::OPS,
        casts::OPS,
        dma::OPS,
        global::OPS,
        metadata::OPS,
        views::OPS,
    ]
    .into_iter()
    .try_for_each(|ops| semantics.add_ops(ops))
}

/// Names a result as MLIR names most of them: `%subview` for that of `memref.subview`.
fn named_after_op(module: &Module, op: Op, _result: usize) -> Option<String> {
    Some(module.op_name(op).strip_prefix("memref.")?.into())
}
