//! Makes and changes MLIR programs, in process.
//!
//! A [`Generator`] draws random programs and mutates them, a [`sweep`] lists every small one, and
//! [`reduce`] makes one smaller. All work from op definitions and recipes, so no op is named here.

mod form;
mod profile;
mod random;
pub mod reduce;
mod retype;
mod scaffold;
pub mod specimen;
pub mod sweep;
mod type_class;

pub use foldcheck_ir::Construct;
pub use profile::Profile;
pub use random::{BYTES_PER_FUNCTION, Generator, SeedOp, numbers_to_try};
pub use type_class::TypeClass;
