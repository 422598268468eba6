//! Soundness checks for MLIR dialects, run by cargo test.
//!
//! [`assert_sound`] checks a whole dialect in one line, and [`guide`] takes you through writing one.
//!
//! ```
//! // In a `#[test]`, with your own dialect added to the standard ones.
//! foldcheck_proptests::assert_sound(foldcheck_dialects::standard(), "ub");
//! ```

pub mod audit;
mod cases;
mod dialect;
pub mod drivers;
mod fuzzing;
pub mod nests;
pub mod probe;
mod programs;
pub mod properties;
pub mod rules;
pub mod targets;

pub use cases::{cases, config, seed};
pub use dialect::{DialectFault, DialectTest, Findings, assert_sound};
pub use fuzzing::{ArbitraryProgram, Subject};
pub use programs::{Generated, mutated_pairs, programs, recipe_families};

#[doc = include_str!("../guide.md")]
pub mod guide {}
