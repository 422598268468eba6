//! What MLIR ops mean, as terms, and what runs those terms.

pub mod term;
