//! Soundness checks for MLIR dialects, run by cargo test.
