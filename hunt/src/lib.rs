//! Runs campaigns against a compiler, and reduces, blames and reports what they find.
//!
//! Nothing here prints: results are returned, and progress goes to callbacks.

pub mod blame;
pub mod campaign;
pub mod findings;
pub mod reduce;
pub mod runner;
pub mod seeds;
mod shape;
