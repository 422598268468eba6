//! The suites that need generated inputs, or more than one crate.

mod audit;
mod back_ends;
mod dialect;
mod drivers;
mod engines;
mod generator;
mod meanings;
mod monotony;
mod notation;
mod op_table;
mod primitives;
mod rules;
mod saved_inputs;
mod solver;
mod syntax;
mod syntax_corpus;
