//! The tests of the harness, and the suites that need generated inputs.

mod audit;
mod back_ends;
mod composition;
mod dialect;
mod drivers;
mod engines;
mod families;
mod generator;
mod modules;
mod monotony;
mod nests;
mod planted;
mod primitives;
mod solver;
mod syntax;
#[expect(dead_code, reason = "the other suites use the rest")]
mod syntax_corpus;
mod tensors;
