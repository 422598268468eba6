//! The suites that need generated inputs, or more than one crate.

mod back_ends;
mod engines;
mod generator;
mod primitives;
mod solver;
mod sweep;
