//! Generates MLIR programs, runs compilers on them and reduces what fails.
//!
//! Nothing here prints: results are returned, and progress goes to callbacks.

pub mod blame;
pub mod campaign;
pub mod findings;
pub mod generate;
pub mod meanings;
pub mod reduce;
pub mod rules;
pub mod specimen;
pub mod sweep;
