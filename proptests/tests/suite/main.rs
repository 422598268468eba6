//! The suites that need generated inputs, or more than one crate.

mod audit;
mod primitives;
mod solver;
