//! The MLIR dialects that foldcheck models.
//!
//! Each op's definition and meaning are registered as a pair, with its folds and patterns beside
//! them. Everything here uses the same public API as an out-of-tree dialect, which starts from
//! [`standard`] and calls [`Semantics::add_dialect`].
//!
//! ```
//! let semantics = foldcheck_dialects::standard();
//! assert!(semantics.registry().kind_named("arith.addi").is_some());
//! ```

pub mod arith;
pub mod builtin;
mod checks;
mod folding;
pub mod func;
pub mod meaning;
pub mod passes;
pub mod pdl;
pub mod ub;

use foldcheck_ir::{OpDef, RegistryError};
use foldcheck_semantics::{Meaning, Semantics};

/// The ops of one family, each with what it means.
type Ops = &'static [(&'static OpDef, Meaning)];

/// Every dialect of this crate, with its meanings.
pub fn standard() -> Semantics {
    let mut semantics = Semantics::default();
    register_all(&mut semantics).expect("the standard dialects have distinct names");
    semantics
}

fn register_all(semantics: &mut Semantics) -> Result<(), RegistryError> {
    builtin::register(semantics)?;
    ub::register(semantics)?;
    func::register(semantics)?;
    pdl::register(semantics)?;
    arith::register(semantics)
}
