//! Meanings for a dialect's ops that need no Rust: from a file of MLIR functions, or from a
//! compiler's own lowering. Each is a [`Definitions`](foldcheck_semantics::Definitions).

mod casts;
mod declare;
mod file;
mod lowering;
mod probe;
mod regions;
mod template;

pub use file::{SemanticsFile, attribute_argument};
pub use lowering::{LowerWith, LowerWithError};
pub use template::{SAMPLE_TYPES, Template, in_parameter_order, parameter_names};
