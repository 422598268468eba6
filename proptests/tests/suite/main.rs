//! The suites that need generated inputs, or more than one crate.

mod primitives;
mod solver;
