//! Generates MLIR programs, runs compilers on them and reduces what fails.
//!
//! Nothing here prints: results are returned, and progress goes to callbacks.

pub mod blame;
pub mod campaign;
pub mod findings;
pub mod generate;
pub mod harness;
pub mod lit;
pub mod meanings;
mod names;
pub mod outline;
pub mod process;
pub mod reduce;
pub mod rules;
pub mod specimen;
pub mod sweep;
pub mod tool;
pub mod trace;

pub use names::file_name;
use names::stable_hash;
