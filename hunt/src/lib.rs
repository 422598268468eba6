//! Generates MLIR programs, runs compilers on them and reduces what fails.
//!
//! Nothing here prints: results are returned, and progress goes to callbacks.

pub mod generate;
pub mod meanings;
pub mod outline;
pub mod process;
pub mod rules;
pub mod tool;
