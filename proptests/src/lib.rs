//! Soundness checks for MLIR dialects, run by cargo test.
//!
//! [`assert_sound`] checks a whole dialect in one line, and [`guide`] takes you through writing one.

pub mod audit;
mod cases;
mod dialect;
pub mod drivers;
mod fuzzing;
pub mod probe;
mod programs;
pub mod properties;
pub mod rules;
pub mod targets;

pub use cases::{cases, config, seed};
pub use dialect::{DialectFault, DialectTest, Findings, assert_sound};
pub use fuzzing::{ArbitraryProgram, Subject};
pub use programs::{Generated, mutated_pairs, programs};

#[doc = include_str!("../guide.md")]
pub mod guide {}
