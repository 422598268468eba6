//! Meanings for a dialect's ops that need no Rust: from a file of MLIR functions, or from a
//! compiler's own lowering. Each is a [`Definitions`](foldcheck_semantics::Definitions).

mod declare;
mod file;
mod lowering;
mod template;

pub use file::SemanticsFile;
pub use lowering::{LowerWith, LowerWithError};
pub(crate) use template::SAMPLE_TYPES;
pub use template::Template;
