//! Decides whether one MLIR function refines another.

pub mod smt;
