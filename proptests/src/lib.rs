//! Soundness checks for MLIR dialects, run by cargo test.

pub mod audit;
mod cases;

pub use cases::{cases, config, seed};
