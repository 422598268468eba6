//! The `cf` dialect: branches between blocks, and assertions.

mod assert;
mod branch;
mod recipes;
mod successors;
mod switch;
mod syntax;

use foldcheck_ir::{Dialect, RegistryError};
use foldcheck_semantics::Semantics;

pub use assert::ASSERT;
pub(crate) use branch::branch_on_condition;
pub use branch::{BR, COND_BR};
pub(crate) use successors::edge;
pub use switch::SWITCH;
pub(crate) use switch::layout_attributes;
pub(crate) use syntax::parse_destination;

const DIALECT: Dialect = Dialect::new("cf")
    .depends_on(&["arith"])
    .materialize(crate::arith::materialize);

pub(crate) fn register(semantics: &mut Semantics) -> Result<(), RegistryError> {
    semantics.add_dialect(DIALECT, branch::OPS)?;
    semantics.add_ops(switch::OPS)?;
    semantics.add_ops(assert::OPS)
}
