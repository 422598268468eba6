//! Soundness checks for MLIR dialects, run by cargo test.

pub mod audit;
mod cases;
pub mod drivers;
pub mod probe;
mod programs;
pub mod properties;
pub mod rules;
pub mod targets;

pub use cases::{cases, config, seed};
pub use programs::{Generated, mutated_pairs, programs};
