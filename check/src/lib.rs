//! Decides whether one MLIR function refines another.

pub mod prover;
#[cfg(test)]
mod random_terms;
mod simplify;
pub mod smt;
