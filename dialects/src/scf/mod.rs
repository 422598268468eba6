//! The `scf` dialect: conditionals and loops that hold their bodies as regions.

pub(crate) mod carrying;
pub(crate) mod conditional;
mod counted_loop;
mod execute_region;
mod forall;
mod index_switch;
mod parallel;
pub(crate) mod recipes;
pub(crate) mod regions;
mod shared_outputs;
mod syntax;
mod while_loop;

use foldcheck_ir::{Dialect, RegistryError};
use foldcheck_semantics::Semantics;

pub use conditional::IF;
pub use counted_loop::FOR;
pub use execute_region::EXECUTE_REGION;
pub use forall::{FORALL, IN_PARALLEL};
pub use index_switch::INDEX_SWITCH;
pub use parallel::{PARALLEL, REDUCE, REDUCE_RETURN};
pub use regions::YIELD;
pub use while_loop::{CONDITION, WHILE};

const DIALECT: Dialect = Dialect::new("scf")
    .families(recipes::FAMILIES)
    .depends_on(&["arith"])
    .materialize(crate::arith::materialize);

pub(crate) fn register(semantics: &mut Semantics) -> Result<(), RegistryError> {
    semantics.add_dialect(DIALECT, regions::OPS)?;
    [
        conditional::OPS,
        counted_loop::OPS,
        while_loop::OPS,
        index_switch::OPS,
        execute_region::OPS,
        parallel::OPS,
        forall::OPS,
    ]
    .into_iter()
    .try_for_each(|ops| semantics.add_ops(ops))
}
