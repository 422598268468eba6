//! Meanings for a dialect's ops that need no Rust: from a file of MLIR functions, or from a
//! compiler's own lowering. Each is a [`Definitions`](foldcheck_semantics::Definitions).

mod attributes;
mod casts;
mod conversions;
mod declare;
mod file;
mod fit;
mod header;
mod instance;
mod lowering;
mod pattern;
mod probe;
mod regions;
mod syntax;
mod template;
mod validate;
mod variables;

use foldcheck_ir::{OPERAND_SEGMENT_SIZES, RESULT_SEGMENT_SIZES};

pub use attributes::attribute_argument;
pub use file::SemanticsFile;
pub use lowering::{LowerWith, LowerWithError};
pub use template::{SAMPLE_TYPES, Template, in_parameter_order, parameter_names};

/// The attributes that divide an op's operands and results into groups.
const SEGMENT_SIZES: [&str; 2] = [OPERAND_SEGMENT_SIZES, RESULT_SEGMENT_SIZES];
