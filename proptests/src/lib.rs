//! Soundness checks for MLIR dialects, run by cargo test.

mod cases;

pub use cases::{cases, config, seed};
